"""A teacher's probabilities for an abstract's sentences, and the field that batches them."""

import math
import random
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy
import torch
from allennlp.data import Vocabulary
from overrides import overrides

from pico_allen.dataset_readers.labels_field import (
    NAMESPACE,
    LabelBatch,
    LabelSets,
    LabelSetsField,
)
from pico_allen.errors import InputError

# Probabilities may have been saved with two decimals.
_SUM_TOLERANCE = 0.03


class SoftLabels(NamedTuple):
    """What a teacher said of one abstract."""

    # Shape: (num_sentences, teacher_labels). A row of zeros is a sentence that it did not label.
    probabilities: numpy.ndarray
    # For each of the teacher's labels, the model's labels that it may stand for; none means all.
    meanings: list[list[str]]
    weight: float


def read_probabilities(
    record: Mapping[str, Any], key: str, sentences: int, labels: Sequence[str]
) -> numpy.ndarray:
    """`record[key]`, checked, as (sentences, labels). A label that a sentence omits has 0."""
    rows = record.get(key)
    if rows is None:
        raise InputError(f'has no "{key}"; a teacher\'s file is the output of `allennlp predict`')
    if not isinstance(rows, list) or len(rows) != sentences:
        raise InputError(f'"{key}" must be a list with an item for each of {sentences} sentences')
    table = numpy.zeros((sentences, len(labels)), dtype=numpy.float32)
    for index, row in enumerate(rows):
        if row is not None:
            table[index] = _checked(row, f'item {index + 1} of "{key}"', labels)
    return table


def _checked(row: Any, name: str, labels: Sequence[str]) -> list[float]:
    if not isinstance(row, Mapping):
        raise InputError(f"{name} must be null, or an object of labels and their probabilities")
    for label, value in row.items():
        if label not in labels:
            known = ", ".join(labels)
            raise InputError(f"{name} has unknown label {label!r}; the labels are {known}")
        check_probability(value, f"{label!r} in {name}")
    total = math.fsum(row.values())
    if abs(total - 1) > _SUM_TOLERANCE:
        raise InputError(f"{name} sums to {total:.3g}, not 1")
    return [row.get(label, 0) / total for label in labels]


def check_probability(value: Any, name: str) -> None:
    if type(value) not in (int, float) or not 0 <= value <= 1:
        raise InputError(f"{name} needs a probability from 0 to 1, not {value!r}")


class SoftLabelsField(LabelSetsField):
    """
    Labels that may be soft. A batch with any soft ones also has `draws` and `weights`.

    # Parameters

    labels : `LabelSets`
        The gold labels, or the teacher's likeliest. Scoring uses these.
    soft : `SoftLabels`, optional
    draws : `int`
        How many label sequences stand for the soft labels at each step.
    """

    def __init__(
        self, labels: LabelSets, soft: SoftLabels | None, draws: int, **kwargs: Any
    ) -> None:
        super().__init__(labels, **kwargs)
        self._soft = soft
        self._draws = draws
        self._masks = numpy.empty(0, dtype=bool)

    @overrides
    def index(self, vocab: Vocabulary) -> None:
        super().index(vocab)
        if self._soft is not None:
            known = vocab.get_token_to_index_vocabulary(NAMESPACE)
            # Shape: (teacher_labels + 1, num_labels). The last row is for no label at all.
            self._masks = numpy.array(
                [[not each or label in each for label in known] for each in self._soft.meanings]
                + [[True] * len(known)]
            )

    def _draw(self) -> torch.Tensor:
        """Allowed labels of shape (draws, num_sentences, num_labels)."""
        if self._soft is None:
            return self._allowed.expand(self._draws, -1, -1)
        # Evenly spaced quantiles give each label its share of the draws, to within one. All
        # sentences use the same ones, so that doubt about a whole segment is not taught as a
        # flicker between labels. Python's generator is the one that --recover replays.
        quantiles = (numpy.arange(self._draws) + random.random()) / self._draws
        edges = self._soft.probabilities.cumsum(axis=1, dtype=float)
        edges /= edges[:, -1:].clip(min=0.5)
        return torch.from_numpy(self._masks[(edges <= quantiles[:, None, None]).sum(axis=2)])

    @overrides(check_signature=False)
    def batch_tensors(self, tensor_list: list["SoftLabelsField"]) -> LabelBatch:  # type: ignore[override]
        batch = super().batch_tensors(list(tensor_list))
        if all(field._soft is None for field in tensor_list):
            return batch
        draws = torch.ones(self._draws, *batch["allowed"].shape, dtype=torch.bool)
        for index, field in enumerate(tensor_list):
            draws[:, index, : len(field)] = field._draw()
        batch["draws"] = draws
        batch["weights"] = torch.tensor(
            [1.0 if field._soft is None else field._soft.weight for field in tensor_list]
        )
        return batch
