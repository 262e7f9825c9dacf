"""Overlaps between token ranges."""

import numpy as np

from kgbuild.storage.columns import Array


def select_leftmost_spans(first: Array, end: Array) -> Array:
    """Return a mask of the sorted spans that overlap no earlier selected span."""
    is_selected = np.ones(len(first), bool)
    # Only a span that overlaps another needs a decision.
    overlaps_previous = first[1:] < np.maximum.accumulate(end[:-1])
    rows = np.flatnonzero(np.append(overlaps_previous, False) | np.append(False, overlaps_previous))
    covered_end = 0
    for row in rows.tolist():
        if first[row] < covered_end:
            is_selected[row] = False
        else:
            covered_end = end[row]
    return is_selected


def count_overlaps(
    first: Array, end: Array, other_first: Array, other_end: Array, token_count: int
) -> Array:
    """Return how many of the other token ranges overlap each range."""
    started = np.cumsum(np.bincount(other_first, minlength=token_count + 1))
    ended = np.cumsum(np.bincount(other_end, minlength=token_count + 1))
    counts: Array = started[end - 1] - ended[first]
    return counts
