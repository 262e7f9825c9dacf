"""A column store of memory-mapped NumPy files, which open in constant time at any size.

Column NAME is the file `NAME.npy`. The values of a string or list column are concatenated, and
`NAME_starts.npy` holds the start offset of each row followed by the total length.
"""

import os
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, fields
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO, Self, get_args

import numpy as np
import polars as pl
from numpy.typing import NDArray

from kgbuild.errors import make_file_error

Array = NDArray[Any]
_MAX_BYTE = b"\xff"  # sorts after every UTF-8 byte


def read_column(directory: Path, name: str) -> Array:
    """Return column `name` of `directory` as a read-only memory map.

    Raises KgbuildError if its file is missing or damaged.
    """
    path = directory / f"{name}.npy"
    try:
        # Given a Path, NumPy resolves it, which doubles the time.
        return np.asarray(np.lib.format.open_memmap(str(path), "r"))
    except (OSError, ValueError, EOFError) as error:
        message = f"the file is missing or damaged ({error}); build again"
        raise make_file_error(path, message) from None


def write_column(directory: Path, name: str, values: Array) -> None:
    """Write `values` as column `name` of `directory`."""
    np.save(directory / f"{name}.npy", np.ascontiguousarray(values))


def write_table(directory: Path, batches: Iterable[pl.DataFrame]) -> None:
    """Write each column of a table to `directory`, holding one of `batches` in memory at a time.

    There must be at least one batch, and no column may contain a null.
    """
    with _ColumnAppender(directory) as appender:
        for column in chain.from_iterable(batches):
            if column.dtype == pl.String:
                lines = column + "\n"
                values = np.frombuffer(lines.str.join().cast(pl.Binary)[0], np.uint8)
                appender.append_ragged(column.name, values, lines.str.len_bytes())
            elif column.dtype == pl.List:
                values = column.explode().drop_nulls().to_numpy()
                appender.append_ragged(column.name, values, column.list.len())
            else:
                appender.append_rows(column.name, column.to_numpy())


def concat_partitions(partitions: Sequence[Path], directory: Path) -> None:
    """Concatenate the columns of `partitions` into `directory`, shifting `*_offsets` columns."""
    with _ColumnAppender(directory) as appender:
        for name in (path.stem for path in partitions[0].glob("*.npy")):
            end = 0
            for index, partition in enumerate(partitions):
                values = read_column(partition, name)
                if name.endswith("_offsets"):
                    values, end = values[min(index, 1) :] + end, end + values[-1]
                appender.append_rows(name, values)


@dataclass(frozen=True)
class MappedColumns:
    """A typed group of columns. Each field of a subclass is `Annotated` with its column name."""

    @classmethod
    def read_columns(cls, directory: Path) -> Self:
        return cls(*(read_column(directory, get_args(field.type)[1]) for field in fields(cls)))

    def write_columns(self, directory: Path) -> None:
        for field in fields(self):
            write_column(directory, get_args(field.type)[1], getattr(self, field.name))


class StringColumn:
    """A string column that `write_table` wrote."""

    def __init__(self, directory: Path, name: str) -> None:
        self._bytes = read_column(directory, name)
        self._starts = read_column(directory, f"{name}_starts")
        # Indexing a memoryview is faster than indexing an array.
        self._bytes_view, self._starts_view = self._bytes.data, self._starts.data

    def __len__(self) -> int:
        return len(self._starts) - 1

    def __getitem__(self, row: int) -> str:
        return self._get_bytes(row).decode()

    def get_many(self, rows: Array) -> list[str]:
        """Return the strings at `rows`. None of them may contain a newline."""
        starts = self._starts[rows]
        sizes = self._starts[rows + 1] - starts
        offsets = np.arange(sizes.sum()) + np.repeat(starts - (sizes.cumsum() - sizes), sizes)
        return str(self._bytes[offsets].data, "utf-8").split("\n")[:-1]

    def find_equal(self, text: str) -> slice:
        """Return the rows that equal `text`. The column must be sorted."""
        return self._find_range(text, b"\0")

    def find_prefix(self, text: str) -> slice:
        """Return the rows that start with `text`. The column must be sorted."""
        return self._find_range(text, _MAX_BYTE)

    def _find_range(self, text: str, upper_suffix: bytes) -> slice:
        rows, key = range(len(self)), text.encode(errors="replace")
        start = bisect_left(rows, key, key=self._get_bytes)
        return slice(start, bisect_left(rows, key + upper_suffix, start, key=self._get_bytes))

    def _get_bytes(self, row: int) -> bytes:
        return self._bytes_view[self._starts_view[row] : self._starts_view[row + 1] - 1].tobytes()


class _ColumnAppender(ExitStack):
    """Appends rows to column files, and closes the files on exit."""

    def __init__(self, directory: Path) -> None:
        super().__init__()
        self._directory = directory
        self._files: dict[str, BinaryIO] = {}
        self._row_counts: dict[str, int] = {}

    def append_rows(self, name: str, values: Array) -> None:
        if name not in self._files:
            self._files[name] = self.enter_context((self._directory / f"{name}.npy").open("wb"))
        file, values = self._files[name], np.ascontiguousarray(values)
        self._row_counts[name] = self._row_counts.get(name, 0) + len(values)
        header = np.lib.format.header_data_from_array_1_0(values)
        header["shape"] = (self._row_counts[name], *values.shape[1:])
        # NumPy pads the header, so rewriting it with a larger row count keeps its length.
        file.seek(0)
        np.lib.format.write_array_header_1_0(file, header)
        file.seek(0, os.SEEK_END)
        file.write(values)

    def append_ragged(self, name: str, values: Array, lengths: pl.Series) -> None:
        if name not in self._files:
            self.append_rows(f"{name}_starts", np.zeros(1, np.int64))
        start = self._row_counts.get(name, 0)
        self.append_rows(name, values)
        self.append_rows(f"{name}_starts", start + lengths.to_numpy().cumsum(dtype=np.int64))
