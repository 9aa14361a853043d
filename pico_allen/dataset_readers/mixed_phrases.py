"""A reader that joins phrase corpora that follow different guidelines."""

from dataclasses import dataclass, replace
from typing import Any

import numpy
from allennlp.data import DatasetReader, Instance
from overrides import overrides

from pico_allen.dataset_readers.mixed import CorpusUse, MixedReader
from pico_allen.dataset_readers.phrases import PhraseReader
from pico_allen.text.abstract import Abstract
from pico_allen.text.phrase_spans import gold_phrases


class PhraseCorpusUse(CorpusUse):
    """
    How one phrase corpus joins a mix. It also takes `CorpusUse`'s `repeat` and `tenths`.

    # Parameters

    phrase_labels : `dict[str, str]`
        The model's label for each of the corpus's. Its other phrases are ignored, and it teaches
        nothing about the model's other labels.
    output_layer : `int`, optional (default = `0`)
        0 is the layer that predicts. A corpus with other guidelines takes one of the model's
        `extra_output_layers`, from 1 on.
    weight : `float`, optional (default = `1.0`)
        What its words count for in the loss.
    answers : `dict[str, str]`, optional
        For each of the reader's `ranked_labels` that it teaches, where its answers are: a key of
        its records that holds a list of texts, or else one of its phrase labels. A corpus of
        answers alone has `phrase_labels: {}`.
    """

    def __init__(
        self,
        phrase_labels: dict[str, str],
        output_layer: int = 0,
        weight: float = 1.0,
        answers: dict[str, str] | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.phrase_labels = phrase_labels
        self.output_layer = output_layer
        self.weight = weight
        self.answers = answers or {}


@dataclass
class _Mapped(Abstract):
    """An abstract whose record has the model's labels."""

    use: PhraseCorpusUse | None = None


@DatasetReader.register("mixed_phrases")
class MixedPhraseReader(MixedReader, PhraseReader):
    """
    Reads several phrase corpora as one, as "mixed" does. Registered as "mixed_phrases".

    # Parameters

    corpora : `dict[str, PhraseCorpusUse]`
        Settings for the names in the data path. The other parameters are `PhraseReader`'s.
    """

    def __init__(self, corpora: dict[str, PhraseCorpusUse], **kwargs: Any) -> None:
        super().__init__(corpora=dict(corpora), **kwargs)

    @overrides
    def _relabel(self, abstract: Abstract, name: str, use: CorpusUse) -> Abstract:
        if not isinstance(use, PhraseCorpusUse):
            return abstract
        given = gold_phrases(abstract, None) if use.phrase_labels else []
        if given is None:
            return abstract
        kept = [each for each in given if each.label in use.phrase_labels]
        mapped = [each._replace(label=use.phrase_labels[each.label]) for each in kept]
        record: dict[str, Any] = abstract.record | {
            "phrases": [each._asdict() for each in mapped if not each.in_title],
            "title_phrases": [each._asdict() for each in mapped if each.in_title],
        }
        for label, source in use.answers.items():
            marked = [
                (abstract.title if each.in_title else abstract.text)[each.start : each.end]
                for each in given
                if each.label == source
            ]
            record["answers"] = record.get("answers", {}) | {label: record.get(source, marked)}
        return replace(_Mapped(**vars(abstract)), record=record, use=use)

    @overrides(check_signature=False)
    def text_to_instance(
        self, abstract: Abstract | dict | str, file: str | None = None, place: str | None = None
    ) -> Instance:
        instance = super().text_to_instance(abstract, file, place)
        if not isinstance(abstract, _Mapped) or (use := abstract.use) is None:
            return instance
        field: Any = instance["example"]
        field.example = field.example._replace(
            weight=use.weight * numpy.isin(self._labels, list(use.phrase_labels.values())),
            output_layer=use.output_layer,
        )
        return instance
