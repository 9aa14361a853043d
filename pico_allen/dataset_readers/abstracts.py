"""Readers for corpora with a label on each sentence."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from allennlp.common import FromParams
from allennlp.data import DatasetReader, Field, Instance, TokenIndexer, Tokenizer
from allennlp.data.fields import MetadataField
from allennlp.data.token_indexers import SingleIdTokenIndexer
from overrides import overrides

from pico_allen.dataset_readers.held_out import HeldOut
from pico_allen.dataset_readers.labels_field import LabelSetsField, check_labels, respelled
from pico_allen.dataset_readers.sentences_field import (
    SentenceIndexer,
    SentencesField,
    abstract_field,
)
from pico_allen.dataset_readers.tokenizers import WordTokenizer
from pico_allen.dataset_readers.unlabelled import UnlabelledAbstracts, UnlabelledField
from pico_allen.errors import InputError
from pico_allen.formats.readers.corpus import read_corpus
from pico_allen.text.abstract import Abstract
from pico_allen.text.normalise import Normaliser

logger = logging.getLogger(__name__)


class Normalisation(Normaliser, FromParams):
    """A `Normaliser` that a config can describe."""


class PlacedAbstract(NamedTuple):
    abstract: Abstract
    file: str
    place: str


@DatasetReader.register("abstracts")
class AbstractReader(DatasetReader):
    """
    Reads any corpus format, told from the content. Registered as "abstracts".

    An instance is one abstract. It holds the sentences without their headings, so a heading
    never becomes a feature.

    # Parameters

    tokenizer : `Tokenizer`, optional (default = `WordTokenizer()`)
    token_indexers : `dict[str, TokenIndexer]`, optional
        By default, lower-cased single ids under "tokens". Give `{}` for an embedder that takes
        the sentences' text.
    normalisation : `Normalisation`, optional
        How the corpus's text was processed. Text at prediction is treated alike.
    labels : `list[str]`, optional
        The label set, in order. Any other label is then an error.
    exclude : `list[str]`, optional
        Corpus files whose abstracts are dropped from every other file that this reader reads,
        unlabelled data included. Name the dev and test files of all the corpora in use.
    unlabelled : `UnlabelledAbstracts`, optional
        Extra text for the virtual adversarial loss.
    """

    corpus_format: str | None = None

    def __init__(
        self,
        tokenizer: Tokenizer | None = None,
        token_indexers: dict[str, TokenIndexer] | None = None,
        normalisation: Normalisation | None = None,
        labels: list[str] | None = None,
        exclude: list[str] | None = None,
        unlabelled: UnlabelledAbstracts | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(
            manual_distributed_sharding=True, manual_multiprocess_sharding=True, **kwargs
        )
        if token_indexers is None:
            token_indexers = {"tokens": SingleIdTokenIndexer(lowercase_tokens=True)}
        self.indexer = SentenceIndexer(tokenizer or WordTokenizer(), token_indexers)
        self.normalise = normalisation or Normalisation()
        self._labels = labels or []
        self._held_out = HeldOut(exclude or [])
        self._unlabelled = unlabelled

    def sentences_of(self, abstract: Abstract) -> list[str]:
        """The text that the model sees."""
        return list(map(self.normalise, abstract.bodies()))

    def read_abstracts(self, file_path: Any) -> Iterator[PlacedAbstract]:
        """Every abstract of a corpus, labelled or not."""
        if not isinstance(file_path, str) and not hasattr(file_path, "__fspath__"):
            raise InputError(f"expected the path of one corpus, not {file_path!r}")
        for abstract, place in read_corpus(file_path, self.corpus_format):
            yield PlacedAbstract(abstract, str(file_path), place)

    @overrides
    def _read(self, file_path: Any) -> Iterable[Instance]:
        for abstract, file, place in self.shard_iterable(self._usable(file_path)):
            instance = self.text_to_instance(abstract, file, place)
            if self._unlabelled:
                instance.add_field("unlabelled", MetadataField(None))
            yield instance

    @overrides(check_signature=False)
    def text_to_instance(
        self, abstract: Abstract | dict | str, file: str | None = None, place: str | None = None
    ) -> Instance:
        if not isinstance(abstract, Abstract):
            abstract = Abstract.from_record(abstract)
        texts = self.sentences_of(abstract)
        fields: dict[str, Field] = {
            "sentences": SentencesField(texts),
            "abstract": abstract_field(abstract, texts),
        }
        if abstract.labels is not None:
            gold = [abstract.labels[index] for index in abstract.content_indices()]
            fields["labels"] = LabelSetsField(gold, self._labels, file, place)
        return Instance(fields)

    @overrides
    def apply_token_indexers(self, instance: Instance) -> None:
        instance["sentences"].indexer = self.indexer  # type: ignore[attr-defined]
        # Like the indexers, the stream is attached here so that workers never pickle it.
        if isinstance(instance.fields.get("unlabelled"), MetadataField):
            instance.fields["unlabelled"] = UnlabelledField(self._take_unlabelled, self.indexer)

    def _take_unlabelled(self, labelled: int) -> list[list[str]]:
        assert self._unlabelled is not None
        return self._unlabelled.take(
            labelled, lambda each: [] if each in self._held_out else self.sentences_of(each)
        )

    def _has_text(self, abstract: Abstract) -> bool:
        return bool(abstract.content_indices())

    def _check_gold(self, abstract: Abstract) -> None:
        if abstract.labels is None:
            raise InputError('has no "labels", which training and scoring need')
        if self._labels:
            check_labels(respelled(abstract.labels, self._labels), self._labels)

    def _usable(self, file_path: Any) -> Iterator[PlacedAbstract]:
        kept = 0
        dropped: Counter[tuple[str, str]] = Counter()
        for placed in self.read_abstracts(file_path):
            abstract, file, place = placed
            if not self._has_text(abstract):
                dropped[file, "have no text"] += 1
            elif file not in self._held_out.paths and abstract in self._held_out:
                dropped[file, "are also in an excluded file"] += 1
            else:
                try:
                    self._check_gold(abstract)
                except InputError as error:
                    raise error.at(file, place) from None
                kept += 1
                yield placed
        for (file, reason), count in dropped.items():
            logger.warning("%s: left out %d abstracts that %s", file, count, reason)
        if not kept:
            raise InputError("has no usable abstracts", str(file_path))


@DatasetReader.register("pubmed_rct")
class PubMedRctReader(AbstractReader):
    """`LABEL<TAB>sentence` lines, as in PubMed RCT and NICTA. Registered as "pubmed_rct"."""

    corpus_format = "pubmed_rct"


@DatasetReader.register("pubmed_pico")
class PubMedPicoReader(AbstractReader):
    """`HEADING|label|sentence` lines, as in PubMed-PICO. Registered as "pubmed_pico"."""

    corpus_format = "pubmed_pico"


@DatasetReader.register("jsonl")
class JsonLinesReader(AbstractReader):
    """One JSON abstract a line, as in CSAbstruct and BIORC800. Registered as "jsonl"."""

    corpus_format = "jsonl"
