"""The field that holds the acceptable labels of each sentence."""

from collections.abc import Iterable, Sequence
from typing import Any, NotRequired, TypedDict

import torch
from allennlp.common.checks import ConfigurationError
from allennlp.data import Vocabulary
from overrides import overrides
from torch.nn.utils.rnn import pad_sequence

from pico_allen.dataset_readers.sentences_field import UnpaddedField
from pico_allen.errors import InputError
from pico_allen.text.label_spelling import respeller

LabelSets = list[tuple[str, ...] | None]
NAMESPACE = "labels"


class LabelBatch(TypedDict):
    names: list[LabelSets]
    allowed: torch.Tensor  # Shape: (batch_size, num_sentences, num_labels)
    # Only with soft labels. Shapes: (draws, batch_size, num_sentences, num_labels); (batch_size,)
    draws: NotRequired[torch.Tensor]
    weights: NotRequired[torch.Tensor]


def check_labels(labels: LabelSets, known: Sequence[str]) -> None:
    """Raise on the first label that is not among `known`."""
    for label in (label for acceptable in labels for label in acceptable or ()):
        if label not in known:
            raise InputError(f"unknown label {label!r}; the labels are {', '.join(known)}")


def respelled(labels: LabelSets, known: Sequence[str]) -> LabelSets:
    """The labels, with a spreadsheet's "Methods" as the METHODS that is `known`."""
    if all(label in known for each in labels for label in each or ()):
        return labels
    respell = respeller(known)
    return [each and tuple(map(respell, each)) for each in labels]


def check_named_labels(key: str, named: Iterable[str], known: Sequence[str]) -> None:
    """The same for the labels that a model's setting `key` names."""
    try:
        check_labels([tuple(named)], known)
    except InputError as error:
        raise ConfigurationError(f"model.{key}: {error.cause}") from None


class LabelSetsField(UnpaddedField):
    """
    For each sentence, the labels that count as right, or `None` where any will do.

    # Parameters

    labels : `LabelSets`
    scheme : `Sequence[str]`, optional
        All the labels, in the order that the vocabulary should have them.
    file, place : `str`, optional
        Where the abstract was read, for error messages.
    """

    def __init__(
        self,
        labels: LabelSets,
        scheme: Sequence[str] = (),
        file: str | None = None,
        place: str | None = None,
    ) -> None:
        self.labels = labels
        self._scheme = scheme
        self._origin = (file, place)
        self._allowed = torch.empty(0)

    @overrides
    def count_vocab_items(self, counter: dict[str, dict[str, int]]) -> None:
        if self._scheme:
            # The vocabulary sorts by count.
            for rank, label in enumerate(reversed(self._scheme), start=1):
                counter[NAMESPACE][label] = rank
            return
        for acceptable in self.labels:
            for label in acceptable or ():
                counter[NAMESPACE][label] += 1

    @overrides
    def index(self, vocab: Vocabulary) -> None:
        known = list(vocab.get_token_to_index_vocabulary(NAMESPACE))
        self.labels = respelled(self.labels, known)
        try:
            check_labels(self.labels, known)
        except InputError as error:
            raise error.at(*self._origin) from None
        self._allowed = torch.tensor(
            [[not each or label in each for label in known] for each in self.labels]
        )

    @overrides
    def as_tensor(self, padding_lengths: dict[str, int]) -> Any:
        return self

    @overrides(check_signature=False)
    def batch_tensors(self, tensor_list: list["LabelSetsField"]) -> LabelBatch:
        return {
            "names": [field.labels for field in tensor_list],
            "allowed": pad_sequence(
                [field._allowed for field in tensor_list], batch_first=True, padding_value=True
            ),
        }

    @overrides
    def human_readable_repr(self) -> Any:
        return self.labels

    def __len__(self) -> int:
        return len(self.labels)
