"""Sparse matrices with one row per text or synset, and dot products of selected rows."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from kgbuild.jit import jit

type Matrix = Any  # a csr_array of float32; SciPy's stubs lose the type in most operations
type Floats = NDArray[np.floating[Any]]
type Indices = NDArray[np.integer[Any]]


def build_csr_matrix(rows: Any, columns: Any, shape: tuple[int, int], values: Any = 1.0) -> Matrix:
    """Return a matrix of `shape` with `values` at `rows` and `columns`; duplicates are summed."""
    coordinates = np.asarray(rows, np.int32), np.asarray(columns, np.int32)
    data = np.broadcast_to(np.asarray(values, np.float32), len(rows))
    return sparse.csr_array((data, coordinates), shape=shape)


def binarize_matrix(matrix: Matrix) -> Matrix:
    """Return a matrix with 1 where `matrix` is positive."""
    result = (matrix > 0).astype(np.float32).tocsr()
    result.sort_indices()
    return result


def remove_entries(matrix: Matrix, mask: Matrix) -> Matrix:
    """Return `matrix` with 0 where `mask` is positive."""
    return matrix - matrix.multiply(binarize_matrix(mask))


def drop_empty_columns(matrix: Matrix) -> tuple[Matrix, Indices]:
    """Return `matrix` with only the columns that have an entry, and their original indices."""
    columns, positions = np.unique(matrix.indices, return_inverse=True)
    csr_arrays = matrix.data, positions.astype(np.int32), matrix.indptr
    return sparse.csr_array(csr_arrays, shape=(matrix.shape[0], len(columns))), columns


def scale_columns(matrix: Matrix, factors: Floats) -> Matrix:
    """Return `matrix` with each column multiplied by its entry in `factors`."""
    return _replace_values(matrix, matrix.data * factors[matrix.indices])


def normalize_rows(matrix: Matrix, power: int = 2) -> Matrix:
    """Scale each row of `matrix` to unit norm: L2 by default, L1 if `power` is 1."""
    powers = sparse.csr_array(
        (matrix.data**power, matrix.indices, matrix.indptr), shape=matrix.shape
    )
    norms = (powers @ np.ones(matrix.shape[1], matrix.dtype)) ** (1 / power)
    norms[norms == 0] = 1
    return _replace_values(matrix, matrix.data / np.repeat(norms, np.diff(matrix.indptr)))


def _replace_values(matrix: Matrix, values: Floats) -> Matrix:
    csr_arrays = values.astype(np.float32, copy=False), matrix.indices.copy(), matrix.indptr.copy()
    return sparse.csr_array(csr_arrays, shape=matrix.shape)


def divide_or_default(numerator: ArrayLike, denominator: ArrayLike, default: float = 0.0) -> Floats:
    """Return `numerator / denominator`, or `default` where `denominator` is not positive."""
    result = np.full(np.broadcast(numerator, denominator).shape, default, np.float32)
    np.divide(numerator, denominator, out=result, where=np.asarray(denominator) > 0)
    return result


def compute_row_dots(
    short_matrix: Matrix,
    short_rows: Indices,
    long_matrix: Matrix,
    long_rows: Indices,
    order: Indices | None = None,
) -> Floats:
    """Return `short_matrix[short_rows[i]] @ long_matrix[long_rows[i]]` for each i.

    `order` is `argsort(long_rows)`, which a caller may precompute for repeated calls.
    """

    def get_csr_arrays(matrix: Matrix) -> tuple[Indices, Indices, Floats]:
        offsets = matrix.indptr.astype(np.int64)
        columns = matrix.indices.astype(np.int32, copy=False)
        return offsets, columns, matrix.data.astype(np.float32, copy=False)

    products = np.zeros(len(short_rows), np.float32)
    dense = np.zeros(long_matrix.shape[1], np.float32)
    pairs = short_rows.astype(np.int64), long_rows.astype(np.int64)
    order = np.argsort(long_rows) if order is None else order
    _accumulate_row_dots(
        get_csr_arrays(short_matrix), get_csr_arrays(long_matrix), *pairs, order, dense, products
    )
    return products


@jit
def _accumulate_row_dots(
    short_matrix: tuple[Indices, Indices, Floats],
    long_matrix: tuple[Indices, Indices, Floats],
    short_rows: Indices,
    long_rows: Indices,
    order: Indices,
    dense: Floats,
    products: Floats,
) -> None:
    """Scatter each long row into `dense` once, for all the pairs that use it."""
    (offsets, columns, values) = short_matrix
    (long_offsets, long_columns, long_values) = long_matrix
    dense_row = -1
    for pair in order:
        if long_rows[pair] != dense_row:
            if dense_row >= 0:
                for index in range(long_offsets[dense_row], long_offsets[dense_row + 1]):
                    dense[long_columns[index]] = 0
            dense_row = long_rows[pair]
            for index in range(long_offsets[dense_row], long_offsets[dense_row + 1]):
                dense[long_columns[index]] = long_values[index]
        for index in range(offsets[short_rows[pair]], offsets[short_rows[pair] + 1]):
            products[pair] += values[index] * dense[columns[index]]
