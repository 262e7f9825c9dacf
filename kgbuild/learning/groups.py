"""Reductions over groups of rows in NumPy arrays."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


class RowGroups:
    """Rows grouped by `keys`. Groups are indexed in sorted key order."""

    def __init__(self, keys: Array) -> None:
        self.keys, self.group_indices = np.unique(keys, return_inverse=True)

    def compute_sums(self, values: Array | None = None) -> Array:
        """Return each group's sum of `values`, or its row count if `values` is None."""
        return np.bincount(self.group_indices, values, len(self.keys))

    def compute_maxima(self, values: Array) -> Array:
        """Return each group's maximum of `values`."""
        maxima = np.full(len(self.keys), values.min(initial=0), values.dtype)
        np.maximum.at(maxima, self.group_indices, values)
        return maxima

    def find_first_rows(self, mask: Array | None = None) -> Array:
        """Return the index of each group's first row, among those in `mask` if given."""
        rows = np.arange(len(self.group_indices)) if mask is None else np.flatnonzero(mask)
        first_rows = np.full(len(self.keys), len(self.group_indices))
        np.minimum.at(first_rows, self.group_indices[rows], rows)
        return first_rows

    def find_best_rows(self, values: Array) -> Array:
        """Return the index of each group's first row with the maximum of `values`."""
        return self.find_first_rows(values == self.compute_maxima(values)[self.group_indices])

    def compute_competitor_maxima(self, values: Array) -> Array:
        """Return for each row the maximum of `values` over its group's other rows, or 0."""
        best_rows, without_best = self.find_best_rows(values), values.copy()
        without_best[best_rows] = 0
        maxima: Array = values[best_rows][self.group_indices]
        maxima[best_rows] = self.compute_maxima(without_best)
        return maxima

    def compute_margins(self, values: Array) -> Array:
        """Return each of `values` minus the maximum of its group's other rows."""
        margins: Array = values - self.compute_competitor_maxima(values)
        return margins

    def compute_fractions(self, values: Array) -> Array:
        """Return each of `values` divided by its group's sum, or 0 if that is not positive."""
        totals = self.compute_sums(values)[self.group_indices]
        fractions: Array = np.divide(values, totals, out=np.zeros(len(values)), where=totals > 0)
        return fractions

    def compute_group_sizes(self) -> Array:
        """Return for each row the number of rows in its group."""
        sizes: Array = self.compute_sums()[self.group_indices]
        return sizes


def compute_row_softmax(logits: Array) -> Array:
    """Return the softmax of each row of `logits`. SciPy's takes a tenth of a second to import."""
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


def compute_grouped_softmax(
    logits: Array,
    group_indices: Array,
    *,
    max_logit: float | None = None,
    outside_option: bool = False,
) -> Array:
    """Return the softmax of `logits` within the groups given by `group_indices`.

    To avoid overflow, logits are clipped to ±`max_logit` or, if that is None, shifted by their
    group's maximum. With `outside_option`, each group has an extra alternative with logit 0.
    """
    outside_logit = 0.0 if outside_option else -np.inf
    shifts: Array | float = 0.0
    if max_logit is None:
        maxima = np.full(group_indices.max(initial=0) + 1, outside_logit, logits.dtype)
        np.maximum.at(maxima, group_indices, logits)
        shifts = maxima[group_indices]
    else:
        logits = logits.clip(-max_logit, max_logit)
    odds = np.exp(logits - shifts)
    totals = np.exp(outside_logit - shifts) + np.bincount(group_indices, odds)[group_indices]
    return np.asarray(odds / totals)
