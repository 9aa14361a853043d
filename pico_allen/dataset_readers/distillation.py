"""Readers that mix gold corpora with other models' `predict` output."""

import logging
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy
from allennlp.common import FromParams
from allennlp.common.checks import ConfigurationError
from allennlp.data import DatasetReader, Instance
from overrides import overrides

from pico_allen.dataset_readers.abstracts import PlacedAbstract
from pico_allen.dataset_readers.labels_field import check_labels
from pico_allen.dataset_readers.mixed import CorpusUse, MixedReader
from pico_allen.dataset_readers.phrases import PhraseReader
from pico_allen.dataset_readers.soft_labels import (
    SoftLabels,
    SoftLabelsField,
    check_probability,
    read_probabilities,
)
from pico_allen.errors import InputError
from pico_allen.text.abstract import Abstract
from pico_allen.text.phrase_spans import gold_phrases

logger = logging.getLogger(__name__)


@dataclass
class _Taught(Abstract):
    """An abstract with what its teacher said."""

    soft: Any = None

    @classmethod
    def of(cls, abstract: Abstract, **changes: Any) -> "_Taught":
        return cls(
            **{each.name: getattr(abstract, each.name) for each in fields(abstract)} | changes
        )

    @overrides
    def keeping(self, indices: Sequence[int]) -> Abstract:
        rows = numpy.searchsorted(self.content_indices(), indices)
        soft = self.soft._replace(probabilities=self.soft.probabilities[rows])
        return self.of(super().keeping(indices), soft=soft)


class Teacher(FromParams):
    """
    How one file of `predict` output is used.

    # Parameters

    weight : `float`, optional (default = `1.0`)
        What each of its abstracts counts for in the loss, where a gold one counts for 1.
    key : `str`, optional (default = `"probabilities"`)
        Where the sentences' probabilities are. `allennlp label` also has "pico_probabilities".
    """

    def __init__(self, weight: float = 1.0, key: str = "probabilities") -> None:
        if not 0 < weight < math.inf:
            raise ConfigurationError(f"a teacher needs a weight above 0, not {weight}")
        self.weight = weight
        self.key = key


class _DistillationReader(MixedReader):
    """
    A `MixedReader` in which some names of the data path are teachers' files.

    Gold files are read first, so an abstract that has gold labels loses its teacher's. A plain
    path is read as gold, which lets the same reader score dev and test files.
    """

    def __init__(self, teachers: dict[str, Teacher], **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._teachers = teachers

    @overrides
    def _names_in_order(self, paths: Mapping[str, Any]) -> list[str]:
        # A misspelt name would otherwise pass its teacher's labels off as gold.
        if absent := sorted(self._teachers.keys() - paths.keys()):
            raise ConfigurationError(
                f"dataset_reader.teachers names {absent[0]!r}, but the data path has only "
                + ", ".join(map(repr, paths))
            )
        return sorted(paths, key=lambda name: (name in self._teachers, name))

    @overrides
    def _relabel(self, abstract: Abstract, name: str, use: CorpusUse) -> Abstract:
        if name in self._teachers and self._has_text(abstract):
            abstract = self._taught(abstract, self._teachers[name], use)
        return super()._relabel(abstract, name, use)

    def _taught(self, abstract: Abstract, teacher: Teacher, use: CorpusUse) -> Abstract:
        """The abstract with its soft labels, checked."""
        raise NotImplementedError


@DatasetReader.register("distillation")
class SentenceDistillationReader(_DistillationReader):
    """
    Gold and soft labels for "abstract_tagger". Registered as "distillation".

    # Parameters

    labels : `list[str]`
        The model's labels. A teacher with other labels needs a `label_map` in `corpora`.
    teachers : `dict[str, Teacher]`
        The names in the data path that are `predict` output.
    draws : `int`, optional (default = `8`)
        Label sequences drawn from a teacher's probabilities for each abstract at each step.

    The other parameters are `MixedReader`'s.
    """

    def __init__(self, labels: list[str], draws: int = 8, **kwargs: Any) -> None:
        super().__init__(labels=labels, **kwargs)
        if draws < 1:
            raise ConfigurationError(f"draws must be at least 1, not {draws}")
        self._draws = draws
        for name, use in self._corpora.items():
            if name in self._teachers and (use.from_phrases or use.confusable):
                raise ConfigurationError(f"teacher {name!r} takes no from_phrases or confusable")

    @overrides
    def _taught(self, abstract: Abstract, teacher: Teacher, use: CorpusUse) -> Abstract:
        meanings = use.label_map or {label: [label] for label in self._labels}
        check_labels(list(map(tuple, meanings.values())), self._labels)
        names = list(meanings)
        table = read_probabilities(abstract.record, teacher.key, len(abstract.sentences), names)
        likeliest = [(names[row.argmax()],) if row.any() else None for row in table]
        soft = SoftLabels(table[abstract.content_indices()], [*meanings.values()], teacher.weight)
        # The record's copy of the probabilities would take several times the table's memory.
        record = {key: value for key, value in abstract.record.items() if key != teacher.key}
        return _Taught.of(abstract, labels=likeliest, record=record, soft=soft)

    @overrides(check_signature=False)
    def text_to_instance(
        self, abstract: Abstract | dict | str, file: str | None = None, place: str | None = None
    ) -> Instance:
        instance = super().text_to_instance(abstract, file, place)
        if "labels" in instance.fields:
            instance.fields["labels"] = SoftLabelsField(
                instance["labels"].labels,
                abstract.soft if isinstance(abstract, _Taught) else None,
                self._draws,
                scheme=self._labels,
                file=file,
                place=place,
            )
        return instance


@DatasetReader.register("phrase_distillation")
class PhraseDistillationReader(_DistillationReader, PhraseReader):
    """
    Gold and soft phrases for "phrase_tagger". Registered as "phrase_distillation".

    The target of a word inside a teacher's phrase is that phrase's `probability`, and of any
    other word 0. It takes `teachers`, `corpora` and `PhraseReader`'s parameters.
    """

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        for name, use in self._corpora.items():
            if use.label_map or use.from_phrases or use.confusable:
                raise ConfigurationError(
                    f"phrase corpus {name!r} takes no label_map, from_phrases or confusable"
                )

    @overrides
    def read_abstracts(self, file_path: Any) -> Iterator[PlacedAbstract]:
        unseen: dict[str, set[str]] = {}
        for placed in super().read_abstracts(file_path):
            if isinstance(placed.abstract, _Taught):
                labels = unseen.setdefault(placed.file, set(self._labels))
                labels -= {each.label for each in gold_phrases(placed.abstract, self._labels) or ()}
            yield placed
        for file, labels in unseen.items():
            if labels:
                names = ", ".join(sorted(labels))
                logger.warning("%s: has no %s phrase, so it teaches that none exist", file, names)

    @overrides
    def _taught(self, abstract: Abstract, teacher: Teacher, use: CorpusUse) -> Abstract:
        if gold_phrases(abstract, self._labels) is None:
            raise InputError('has no "phrases"; a teacher\'s file is the output of a phrase model')
        probabilities = []
        for key in ("phrases", "title_phrases"):
            for number, phrase in enumerate(abstract.record.get(key, []), start=1):
                check_probability(phrase.get("probability"), f'item {number} of "{key}"')
                probabilities.append(phrase["probability"])
        soft = numpy.array(probabilities, dtype=numpy.float32), teacher.weight
        return _Taught.of(abstract, soft=soft)

    @overrides
    def _certainty(self, abstract: Abstract) -> tuple[numpy.ndarray | None, float]:
        return abstract.soft if isinstance(abstract, _Taught) else (None, 1.0)
