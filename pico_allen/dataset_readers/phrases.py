"""Readers for JSONL with labelled phrases, such as EBM-NLP."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy
from allennlp.common.checks import ConfigurationError
from allennlp.data import DatasetReader, Field, Instance
from allennlp.data.fields import MetadataField, SequenceLabelField, TextField
from overrides import overrides

from pico_allen.dataset_readers.abstracts import AbstractReader
from pico_allen.dataset_readers.answers import Matches, find_matches, read_answers
from pico_allen.dataset_readers.labels_field import LabelSetsField
from pico_allen.dataset_readers.sentences_field import SentencesField, abstract_field
from pico_allen.dataset_readers.tokenizers import WordTokenizer
from pico_allen.errors import InputError
from pico_allen.text.abstract import Abstract
from pico_allen.text.phrase_spans import Line, Phrase, gold_phrases, lines_of
from pico_allen.vectors.words import WORD


class PhraseExample(NamedTuple):
    """An abstract as a phrase model sees it."""

    abstract: Abstract
    lines: list[Line]
    words: list[list[tuple[int, int, int]]]  # For each line: start, end and number of tokens
    gold: list[Phrase] | None = None
    targets: numpy.ndarray | None = None  # Shape: (total_tokens, num_labels)
    weight: float | numpy.ndarray = 1.0  # What its tokens count for in the loss, or for each label
    output_layer: int = 0
    answers: Sequence[Matches] = ()


@DatasetReader.register("phrases")
class PhraseReader(AbstractReader):
    """
    Reads records with `phrases`, and perhaps `title_phrases`: lists of `{"label", "start",
    "end"}`. Registered as "phrases".

    It takes `AbstractReader`'s `tokenizer` ("words" or "word_pieces"), `token_indexers`,
    `exclude` and `labels`, which are P, I and O by default.

    # Parameters

    ranked_labels : `list[str]`, optional
        The model's `ranked_labels`. A record's `answers` may then give each a list of texts, which
        need not be in the abstract word for word.
    """

    corpus_format = "jsonl"

    def __init__(
        self, labels: list[str] | None = None, ranked_labels: list[str] | None = None, **kwargs: Any
    ) -> None:
        super().__init__(labels=labels or ["P", "I", "O"], **kwargs)
        self._ranked_labels = ranked_labels or []
        if not isinstance(self.indexer.tokenizer, WordTokenizer):
            raise ConfigurationError('phrases need the tokenizer "words" or "word_pieces"')
        if kwargs.get("normalisation") or kwargs.get("unlabelled"):
            raise ConfigurationError("phrase readers take no normalisation or unlabelled data")
        self._tokenizer = self.indexer.tokenizer

    def example_of(self, abstract: Abstract) -> PhraseExample:
        lines = lines_of(abstract)
        return PhraseExample(abstract, lines, [self._tokenizer.words(line.text) for line in lines])

    @overrides
    def _has_text(self, abstract: Abstract) -> bool:
        return bool(lines_of(abstract))

    @overrides
    def _check_gold(self, abstract: Abstract) -> None:
        if gold_phrases(abstract, self._labels) is None:
            raise InputError('has no "phrases", which training and scoring need')
        if self._ranked_labels:
            read_answers(abstract.record, self._ranked_labels)

    @overrides(check_signature=False)
    def text_to_instance(
        self, abstract: Abstract | dict | str, file: str | None = None, place: str | None = None
    ) -> Instance:
        if not isinstance(abstract, Abstract):
            abstract = Abstract.from_record(abstract)
        example = self.example_of(abstract)
        gold = gold_phrases(abstract, self._labels)
        if gold is not None and example.lines:
            probabilities, weight = self._certainty(abstract)
            targets = [
                self._inside(line, words, gold, probabilities).repeat([w[2] for w in words], axis=0)
                for line, words in zip(example.lines, example.words, strict=True)
            ]
            example = example._replace(gold=gold, targets=numpy.concatenate(targets), weight=weight)
        texts = [line.text for line in example.lines]
        if self._ranked_labels and texts and abstract.record.get("answers"):
            answers = read_answers(abstract.record, self._ranked_labels)
            matches = find_matches(list(map(WORD.findall, texts)), answers)
            example = example._replace(answers=list(matches))
        return Instance(
            {
                "sentences": SentencesField(texts),
                "abstract": abstract_field(abstract, texts),
                "example": _ExampleField(example, self._labels),
            }
        )

    def _certainty(self, abstract: Abstract) -> tuple[numpy.ndarray | None, float]:
        """The probability of each phrase, or `None` if they are gold; and the abstract's weight."""
        return None, 1.0

    def _inside(
        self,
        line: Line,
        words: Sequence[tuple[int, int, int]],
        gold: list[Phrase],
        probabilities: numpy.ndarray | None = None,
    ) -> numpy.ndarray:
        """
        Whether each word touches a phrase of each label, as (num_words, num_labels). Given the
        phrases' `probabilities`, it is that of the likeliest phrase that the word touches.
        """
        values = numpy.ones(len(gold), dtype=bool) if probabilities is None else probabilities
        starts, ends, _ = numpy.array(words).T + line.start
        inside = numpy.zeros((len(words), len(self._labels)), dtype=values.dtype)
        for (label, start, end, in_title), value in zip(gold, values, strict=True):
            start, end = line.source.clean_span(start, end)
            if in_title == line.in_title and start < ends[-1] and end > starts[0]:
                column = inside[:, self._labels.index(label)]
                numpy.maximum(column, value * ((starts < end) & (ends > start)), out=column)
        return inside


class Examples:
    """A batch's examples, wrapped so that AllenNLP does not walk them looking for tensors."""

    def __init__(self, examples: list[PhraseExample]) -> None:
        self.examples = examples


class _ExampleField(LabelSetsField):
    """Carries an example to the model, and puts the labels in the vocabulary."""

    def __init__(self, example: PhraseExample, labels: Sequence[str]) -> None:
        super().__init__([], labels)
        self.example = example

    @overrides(check_signature=False)
    def batch_tensors(self, tensor_list: list["_ExampleField"]) -> Examples:  # type: ignore[override]
        return Examples([field.example for field in tensor_list])


@DatasetReader.register("phrase_tags")
class PhraseTagReader(PhraseReader):
    """
    The same files as one BIO-tagged instance a sentence, for allennlp-models' `crf_tagger`.
    Registered as "phrase_tags".

    A token has one tag, so where phrases overlap the later of `labels` wins.
    """

    @overrides
    def _read(self, file_path: Any) -> Iterable[Instance]:
        for placed in self.shard_iterable(self._usable(file_path)):
            yield from self._sentence_instances(placed.abstract)

    def _sentence_instances(self, abstract: Abstract) -> Iterator[Instance]:
        example = self.example_of(abstract)
        gold = gold_phrases(abstract, self._labels) or []
        for line, words in zip(example.lines, example.words, strict=True):
            tags, previous = [], None
            for row in self._inside(line, words, gold).repeat([w[2] for w in words], axis=0):
                label = self._labels[row.nonzero()[0][-1]] if row.any() else None
                tags.append(f"{'I' if label == previous else 'B'}-{label}" if label else "O")
                previous = label
            yield self.text_to_instance(line.text, tags)

    @overrides(check_signature=False)
    def text_to_instance(self, sentence: Any, tags: list[str] | None = None) -> Instance:  # type: ignore[override]
        tokens = self._tokenizer.tokenize(sentence) if isinstance(sentence, str) else sentence
        text = TextField(tokens)
        fields: dict[str, Field] = {
            "tokens": text,
            "metadata": MetadataField({"words": [token.text for token in tokens]}),
        }
        if tags is not None:
            fields["tags"] = SequenceLabelField(tags, text)
        return Instance(fields)

    @overrides
    def apply_token_indexers(self, instance: Instance) -> None:
        instance["tokens"].token_indexers = self.indexer.token_indexers  # type: ignore[attr-defined]
