"""NumPy helpers: column tables, offsets and packed keys."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from kgbuild.storage.columns import Array

# Cumulative sums use fixed-point values, so that their rounding is independent of the batch.
FIXED_POINT_SCALE = 1 << 16
# `pack_pairs` packs two integers below 2**31 into one int64, which sorts and groups quickly.
_HALF_BITS = 32


@dataclass(frozen=True)
class ArrayTable:
    """A table whose fields are arrays or nested tables of equal length."""

    def __len__(self) -> int:
        return len(next(iter(vars(self).values())))

    def take_rows(self, rows: Array) -> Self:
        """Return the `rows` selected by an index array or a boolean mask."""
        rows = rows.nonzero()[0] if rows.dtype == bool else rows
        return type(self)(
            *(
                column.take_rows(rows) if isinstance(column, ArrayTable) else column.take(rows)
                for column in vars(self).values()
            )
        )

    @classmethod
    def concat_tables(cls, tables: Sequence[Self]) -> Self:
        """Return the rows of all `tables`, concatenated in order."""
        columns = zip(*(vars(table).values() for table in tables), strict=True)
        return cls(
            *(
                arrays[0].concat_tables(arrays)
                if isinstance(arrays[0], ArrayTable)
                else np.concatenate(arrays)
                for arrays in columns
            )
        )


def compute_offsets(lengths: Array) -> Array:
    """Return the start offset of each of `lengths`, followed by their total."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    offsets[1:] = lengths
    return offsets.cumsum(out=offsets)


def find_unique(values: Array) -> Array:
    """Return the sorted unique `values`. Sorting is faster than `np.unique`'s hash table."""
    return count_runs(np.sort(values))[0]


def find_sorted_rows(sorted_keys: Array, queries: Array) -> Array:
    """Return the first row of each of `queries` in `sorted_keys`, or -1."""
    rows = np.searchsorted(sorted_keys, queries)
    if not len(sorted_keys):
        return rows - 1
    return np.where(sorted_keys.take(rows, mode="clip") == queries, rows, -1)


def find_run_offsets(values: Array) -> Array:
    """Return the start of each run of equal `values`, followed by their length."""
    is_start = np.ones(len(values) + 1, bool)
    np.not_equal(values[1:], values[:-1], out=is_start[1:-1])
    return is_start.nonzero()[0]


def count_runs(sorted_values: Array) -> tuple[Array, Array]:
    """Return the unique values of `sorted_values` and the count of each."""
    offsets = find_run_offsets(sorted_values)
    return sorted_values[offsets[:-1]], offsets[1:] - offsets[:-1]


def expand_ranges(starts: Array, ends: Array) -> tuple[Array, Array]:
    """Return the range index and the position of every element of the ranges."""
    lengths = ends - starts
    range_indices = np.repeat(np.arange(len(starts)), lengths)
    shifts = starts - compute_offsets(lengths)[:-1]
    return range_indices, np.arange(len(range_indices)) + shifts[range_indices]


def gather_or_zero(column: Array, rows: Array) -> Array:
    """Return `column[rows]`, with zeros where a row index is -1."""
    if not len(column):
        return np.zeros((len(rows), *column.shape[1:]), column.dtype)
    values = column.take(rows, axis=0)
    values[(rows < 0).nonzero()] = 0
    return values


def sum_columns(matrix: Array) -> Array:
    """Return `matrix.sum(axis=1)` for a few integer columns, on which that method is slow."""
    sums = matrix[:, 0].astype(np.int64)
    for column in matrix.T[1:]:
        sums += column
    return sums


def pack_pairs(major: Array, minor: Array | int) -> Array:
    """Pack `major` and `minor` into int64 keys that sort by `major`, then `minor`."""
    pairs: Array = major.astype(np.int64, copy=False) << _HALF_BITS | minor
    return pairs


def unpack_pairs(pairs: Array) -> tuple[Array, Array]:
    """Return the major and minor components of the packed `pairs`."""
    return pairs >> _HALF_BITS, pairs & (1 << _HALF_BITS) - 1
