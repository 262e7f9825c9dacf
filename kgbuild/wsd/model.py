"""The bundled parameters. `tools/fit_annotator` writes them.

Synsets are identified by ILI and sense key, so the model applies to any wordnet that has either.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from kgbuild.io.checksums import compute_checksum
from kgbuild.storage.columns import Array

DATA_DIRECTORY = Path(__file__).parent / "data"
DEFAULT_MODEL = "default"
MODEL_LANGUAGE = "en"
# The first two rows of the vocabulary.
UNKNOWN_WORD, SENTENCE_BOUNDARY = 0, 1


@dataclass(frozen=True)
class Perceptron:
    """A network with one hidden layer of rectified linear units."""

    hidden_weights: Array
    hidden_bias: Array
    output_weights: Array

    def compute_outputs(self, inputs: Array) -> Array:
        hidden = inputs @ self.hidden_weights
        hidden += self.hidden_bias
        outputs: Array = np.maximum(hidden, 0, out=hidden) @ self.output_weights
        return outputs


class QuantizedArray(NamedTuple):
    values: Array
    scale: float


class ModelParameters:
    """Named arrays, each read on first use.

    An integer array `NAME` is quantized if there is an array `NAME.scale`.
    """

    def __init__(self, arrays: Mapping[str, Array], checksum: int = 0) -> None:
        self.arrays, self.checksum = arrays, checksum
        self._decoded: dict[str, Array] = {}
        self._quantized: dict[str, QuantizedArray] = {}

    @classmethod
    def read_file(cls, path: Path) -> Self:
        return cls(np.load(path), compute_checksum(path))

    def get_array(self, name: str) -> Array:
        if name not in self._decoded:
            values = self.arrays[name]
            if f"{name}.scale" in self.arrays:
                values = values * self.arrays[f"{name}.scale"]
            self._decoded[name] = (
                values.astype(np.float32, copy=False) if values.dtype.kind == "f" else values
            )
        return self._decoded[name]

    def get_quantized(self, name: str) -> QuantizedArray:
        """Return the array `name` as stored, which is smaller and so faster to access at random."""
        if name not in self._quantized:
            scale = float(self.arrays.get(f"{name}.scale", 1))
            self._quantized[name] = QuantizedArray(self.arrays[name], scale)
        return self._quantized[name]

    def get_strings(self, name: str) -> list[str]:
        return self.get_array(name).tobytes().decode().split("\n")

    def get_perceptron(self, name: str) -> Perceptron:
        layers = ("hidden_weights", "hidden_bias", "output_weights")
        return Perceptron(*(self.get_array(f"{name}.{layer}") for layer in layers))


@cache
def load_bundled_model(name: str = DEFAULT_MODEL) -> ModelParameters:
    return ModelParameters.read_file(DATA_DIRECTORY / f"{name}.npz")
