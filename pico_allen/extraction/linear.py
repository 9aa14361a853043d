"""Linear models over named features. `pico_allen.fact_training` makes them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import repeat
from pathlib import Path

import numpy

from pico_allen.files import PathLike, whole_file

WEIGHTS = Path(__file__).with_name("weights")


class Linear:
    """
    A weight for each feature and output.

    # Parameters

    features, outputs : `Sequence[str]`
    weights : `numpy.ndarray`
        Shape: (num_features, num_outputs).
    """

    def __init__(
        self, features: Sequence[str], outputs: Sequence[str], weights: numpy.ndarray
    ) -> None:
        self.features, self.outputs = list(features), list(outputs)
        # Row 0 is for unknown features.
        self._rows = {name: row for row, name in enumerate(features, 1)}
        self._weights = numpy.pad(weights.astype(numpy.float32), ((1, 0), (0, 0)))

    def score(self, features: Iterable[str]) -> numpy.ndarray:
        """Shape: (num_outputs,). The sum of the features' weights."""
        return self._weights.take(self._indices(features), axis=0).sum(axis=0)

    def score_each(self, items: Sequence[Sequence[str]]) -> numpy.ndarray:
        """Shape: (num_items, num_outputs). There is an item, and each has a feature."""
        rows = self._indices([name for item in items for name in item])
        starts = numpy.cumsum([0, *map(len, items[:-1])])
        return numpy.add.reduceat(self._weights.take(rows, axis=0), starts)

    def _indices(self, features: Iterable[str]) -> numpy.ndarray:
        return numpy.fromiter(map(self._rows.get, features, repeat(0)), numpy.intp)

    def save(self, path: PathLike) -> None:
        """Write the model, with its weights in half precision."""
        features, outputs = (
            numpy.frombuffer("\n".join(names).encode(), numpy.uint8)
            for names in (self.features, self.outputs)
        )
        weights = self._weights[1:].astype(numpy.float16)
        with whole_file(path) as scratch, scratch.open("wb") as file:
            numpy.savez_compressed(file, features=features, outputs=outputs, weights=weights)


@cache
def bundled(name: str) -> Linear:
    """The bundled model with this name."""
    with numpy.load(WEIGHTS / f"{name}.npz") as file:
        names = (file[key].tobytes().decode().split("\n") for key in ("features", "outputs"))
        return Linear(next(names), next(names), file["weights"])


def softmax(scores: numpy.ndarray) -> numpy.ndarray:
    """Probabilities along the first axis."""
    shares = numpy.exp(scores - scores.max(axis=0))
    return shares / shares.sum(axis=0)
