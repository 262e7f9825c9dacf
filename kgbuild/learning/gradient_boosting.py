"""A gradient-boosted tree classifier, stored as nested lists and evaluated with Numba."""

from collections.abc import Collection, Mapping
from itertools import chain, compress
from operator import not_
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from kgbuild.jit import jit_if_large
from kgbuild.learning.tree_builder import BIN_COUNT, TreeBuilder, TreeNode

Array = NDArray[Any]
Columns = Mapping[str, Array]
# A leaf is its value. A split is [feature, threshold, mean value, left subtree, right subtree].
Tree = float | list[Any]
MAX_DEPTH = 8
BATCH_SIZE = 1 << 14


class _TreeLevel(NamedTuple):
    """The nodes of all trees at one depth, from left to right."""

    is_split: Array
    leaf_values: Array
    split_fields: list[tuple[Any, ...]]  # one tuple for each field of a split


class GradientBoostedTrees:
    """A binary classifier. The constructor's parameters are keys in model files."""

    def __init__(self, features: list[str], bias: float, trees: list[Tree]) -> None:
        self.features, self.bias, self.trees = features, float(bias), trees
        # All trees are padded to the same depth, so that traversal is branch-free.
        levels = _split_into_levels(trees)
        self._depth = len(levels) - 1
        shape = (len(trees), 2 << self._depth)
        self._split_features = np.zeros(shape, np.uint16)
        self._thresholds = np.full(shape, np.inf, np.float32)
        self._values = np.zeros(shape, np.float32)
        self._store_levels(levels)
        if self._split_features.max(initial=0) >= max(len(features), 1):
            raise ValueError(
                f"a split's feature index is out of range for {len(features)} features"
            )

    @classmethod
    def fit_classifier(
        cls,
        columns: Columns,
        labels: Array,
        *,
        tree_count: int,
        max_depth: int,
        learning_rate: float,
        min_leaf_size: int,
        monotonic_features: Collection[str] = (),
        feature_fraction: float = 0.3,
        sample_weights: Array | None = None,
        initial_logits: Array | None = None,
    ) -> Self:
        """Fit a classifier to the features in `columns` and the binary `labels`.

        `tree_count` trees of at most `max_depth`, with at least `min_leaf_size` rows per leaf, are
        scaled by `learning_rate`. The output is non-decreasing in `monotonic_features`. Each split
        considers `feature_fraction` of the features. `sample_weights` weights the rows. With
        `initial_logits`, the trees learn an additive correction to them.
        """
        if initial_logits is None and len(np.unique(labels)) < 2:
            return cls(
                list(columns), float(np.log((labels.sum() + 1) / ((1 - labels).sum() + 1))), []
            )
        sample_weights = (
            np.ones(len(labels)) if sample_weights is None else sample_weights.astype(np.float64)
        )
        bin_edges = [_compute_bin_edges(column) for column in columns.values()]
        bins = np.empty((len(labels), len(columns)), np.uint8)
        for feature_index, column in enumerate(columns.values()):
            bins[:, feature_index] = np.searchsorted(
                bin_edges[feature_index], column.astype(np.float32)
            )
        is_monotonic = np.array([name in monotonic_features for name in columns])
        builder = TreeBuilder(
            bins, is_monotonic, max_depth, min_leaf_size, feature_fraction, np.random.default_rng(0)
        )
        bias = 0.0
        if initial_logits is None:
            bias = round(
                float(np.log((sample_weights @ labels) / (sample_weights @ (1 - labels)))), 4
            )
        logits = np.full(len(labels), bias) + (0 if initial_logits is None else initial_logits)
        trees = []
        for _ in range(tree_count):
            probabilities = apply_sigmoid(logits)
            root, leaves = builder.build_tree(
                sample_weights * (probabilities - labels),
                sample_weights * probabilities * (1 - probabilities),
            )
            for node in leaves:
                logits[node.rows] += learning_rate * node.value
            trees.append(_serialize_tree(root, bin_edges, learning_rate))
        return cls(list(columns), bias, trees)

    def to_dict(self) -> dict[str, Any]:
        return {"features": self.features, "bias": self.bias, "trees": self.trees}

    def predict_logits(self, columns: Columns) -> Array:
        """Return the logit of each row of `columns`."""
        return self.compute_contributions(columns, [0] * len(self.features), 0)[:, -1]

    def predict_probabilities(self, columns: Columns) -> Array:
        """Return the probability of the positive class for each row of `columns`."""
        return apply_sigmoid(self.predict_logits(columns))

    def compute_contributions(
        self, columns: Columns, family_indices: list[int], family_count: int
    ) -> Array:
        """Return each feature family's contribution per row of `columns`, and last the logit.

        `family_indices` assigns each feature to one of `family_count` families.
        """
        row_count = len(next(iter(columns.values())))
        result = np.zeros((row_count, family_count + 1), np.float32)
        tree_arrays = self._split_features, self._thresholds, self._values
        for start in range(0, row_count, BATCH_SIZE):
            batch = slice(start, start + BATCH_SIZE)
            rows = _stack_columns(columns, self.features, batch)
            _evaluate_trees(
                rows, *tree_arrays, self._depth, np.array(family_indices, np.int64), result[batch]
            )
        result[:, -1] += self.bias
        return result

    def _store_levels(self, levels: list[_TreeLevel]) -> None:
        """Fill the arrays in heap order: the children of node `n` are `2n` and `2n + 1`."""
        tree_indices: Array = np.arange(len(self.trees))
        nodes: Array = np.ones(len(self.trees), np.int64)
        arrays: list[Array] = [self._split_features, self._thresholds, self._values]
        for depth, (is_split, leaf_values, split_fields) in enumerate(levels):
            for shift in range(len(levels) - depth):
                self._values[tree_indices[~is_split], nodes[~is_split] << shift] = leaf_values
            index = tree_indices[is_split], nodes[is_split]
            for array, values in zip(arrays, split_fields, strict=False):
                array[index] = values
            tree_indices, nodes = index[0].repeat(2), (2 * index[1][:, None] + [0, 1]).ravel()


def apply_sigmoid(logits: Array) -> Array:
    """Convert `logits` to probabilities."""
    probabilities: Array = 1 / (1 + np.exp(-logits.clip(-30, 30)))
    return probabilities


def _stack_columns(columns: Columns, names: list[str], batch: slice) -> Array:
    row_count = len(next(iter(columns.values()))[batch])
    rows = np.zeros((row_count, max(len(names), 1)), np.float32)
    for feature_index, name in enumerate(names):
        rows[:, feature_index] = columns[name][batch]
    return rows


def _split_into_levels(trees: list[Any]) -> list[_TreeLevel]:
    """Return the nodes of `trees` at each depth."""
    levels = []
    for _ in range(MAX_DEPTH + 1):
        is_split = [type(tree) is list for tree in trees]
        leaf_values = np.fromiter(compress(trees, map(not_, is_split)), np.float32)
        fields = list(zip(*compress(trees, is_split), strict=True))
        levels.append(_TreeLevel(np.array(is_split, bool), leaf_values, fields))
        if not fields:
            return levels
        _, _, _, left, right = fields
        trees = list(chain.from_iterable(zip(left, right, strict=True)))
    raise ValueError(f"tree depth must be at most {MAX_DEPTH}")


def _compute_bin_edges(column: Array) -> Array:
    """Return the upper bound of each bin of `column` except the last."""
    column = column.astype(np.float32).astype(np.float64)
    values = np.unique(column)
    if len(values) <= BIN_COUNT:
        return np.asarray((values[:-1] + values[1:]) / 2)
    quantiles = np.arange(1, BIN_COUNT) / BIN_COUNT
    return np.unique(np.quantile(column, quantiles, method="averaged_inverted_cdf"))


def _serialize_tree(node: TreeNode, bin_edges: list[Array], learning_rate: float) -> Tree:
    if not node.children:
        return round(float(learning_rate * node.value), 4)
    subtrees = [_serialize_tree(child, bin_edges, learning_rate) for child in node.children]
    values = [tree[2] if isinstance(tree, list) else tree for tree in subtrees]
    mean = np.average(values, weights=[len(child.rows) for child in node.children])
    # Raise the threshold slightly, so that a value equal to it still goes left after rounding.
    threshold = float(bin_edges[node.feature][node.last_bin])
    return [
        node.feature,
        float(f"{threshold + abs(threshold) * 1e-5:.6g}"),
        round(float(mean), 4),
        *subtrees,
    ]


@jit_if_large("rows", 60)
def _evaluate_trees(
    rows: Array,
    split_features: Array,
    thresholds: Array,
    values: Array,
    depth: int,
    family_indices: Array,
    result: Array,
) -> None:
    logit_column, nodes = result.shape[1] - 1, np.empty(64, np.uint32)
    # A block of rows traverses each tree together, which avoids dependent memory loads.
    for start in range(0, len(rows), len(nodes)):
        block, sums = rows[start : start + len(nodes)], result[start : start + len(nodes)]
        for tree in range(len(split_features)):
            tree_features = split_features[tree]
            tree_thresholds = thresholds[tree]
            tree_values = values[tree]
            nodes[:] = 1
            for _ in range(depth):
                for row in range(len(block)):
                    node = nodes[row]
                    nodes[row] = 2 * node + (
                        block[row, tree_features[node]] > tree_thresholds[node]
                    )
            for row in range(len(block)):
                node = nodes[row]
                sums[row, logit_column] += tree_values[node]
                while logit_column and node > 1:
                    sums[row, family_indices[tree_features[node >> 1]]] += (
                        tree_values[node] - tree_values[node >> 1]
                    )
                    node >>= 1
