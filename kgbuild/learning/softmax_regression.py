"""Softmax regression on sparse features, fast enough to fit during a build."""

import numpy as np

from kgbuild.jit import jit
from kgbuild.learning.groups import compute_row_softmax
from kgbuild.learning.matrices import Floats, Indices, Matrix

FOLD_COUNT = 4
EPOCHS = 3
LEARNING_RATE = 2.0  # for unit-norm rows


def predict_out_of_fold(
    features: Matrix, example_rows: Indices, labels: Indices, class_count: int
) -> Floats:
    """Return cross-validated probabilities of `class_count` classes per row of `features`.

    Row `example_rows[i]` has the class `labels[i]`. No row is predicted by a model trained on it.
    """
    probabilities = np.empty((features.shape[0], class_count), np.float32)
    order = np.random.default_rng(0).permutation(np.tile(np.arange(len(example_rows)), EPOCHS))
    csr_arrays = features.indptr.astype(np.int64), features.indices.astype(np.int64), features.data
    for fold in range(FOLD_COUNT):
        training = order[example_rows[order] % FOLD_COUNT != fold]
        weights = np.zeros((features.shape[1], class_count), np.float32)
        _run_sgd(
            *csr_arrays,
            example_rows[training].astype(np.int64),
            labels[training].astype(np.int64),
            weights,
        )
        probabilities[fold::FOLD_COUNT] = compute_row_softmax(features[fold::FOLD_COUNT] @ weights)
    return probabilities


@jit
def _run_sgd(
    offsets: Indices,
    columns: Indices,
    values: Floats,
    example_rows: Indices,
    labels: Indices,
    weights: Floats,
) -> None:
    """Update `weights` by one stochastic gradient descent step per example."""
    class_count = weights.shape[1]
    errors = np.zeros(class_count, np.float32)
    for example_index, row in enumerate(example_rows):
        for k in range(class_count):
            errors[k] = 0
        for index in range(offsets[row], offsets[row + 1]):
            value, feature_weights = values[index], weights[columns[index]]
            for k in range(class_count):
                errors[k] += value * feature_weights[k]
        total = np.float32(0)
        for k in range(class_count):
            errors[k] = np.exp(errors[k])
            total += errors[k]
        for k in range(class_count):
            errors[k] /= total
        errors[labels[example_index]] -= 1
        for index in range(offsets[row], offsets[row + 1]):
            step = np.float32(LEARNING_RATE) * values[index]
            feature_weights = weights[columns[index]]
            for k in range(class_count):
                feature_weights[k] -= step * errors[k]
