"""What our predictors share: the JSON contract, batching and precision."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice
from typing import Any

import torch
from allennlp.common.util import JsonDict
from allennlp.data import DatasetReader, Instance
from allennlp.models import Model
from allennlp.nn.util import move_to_device
from allennlp.predictors import Predictor
from overrides import overrides

from pico_allen.dataset_readers.batching import SentenceBatch, batch_sentences
from pico_allen.errors import InputError
from pico_allen.extraction import Facts
from pico_allen.modules.sentence_embedders import FrozenTransformer
from pico_allen.notebooks.frames import is_frame, records_of
from pico_allen.notebooks.results import Result, Results
from pico_allen.predictors.loading import model_id
from pico_allen.predictors.precision import set_precision
from pico_allen.record.annotations import Annotation, ModelId
from pico_allen.record.annotator import Annotator
from pico_allen.record.contract import write_annotation
from pico_allen.record.document import Document
from pico_allen.text.abstract import Abstract

BATCH_SIZE = 256
DECIMALS = 6
# One long abstract pads all its batch to its length, so a pass has a budget of sentence slots.
_MOST_SLOTS = 8192
# Smaller passes stay in a CPU's cache, and larger ones share more work between repeated words.
_MOST_CPU_SLOTS = 1024
# On a CPU, a pass of this many slots also ends where its abstracts are half as long as its first.
_ENOUGH_SLOTS = 768

# Lets predictors that are given the same abstracts share their tokenising.
SharedBatches = dict[Hashable, Any]


class AbstractPredictor(Predictor, Annotator):
    """
    Labels abstracts in the JSON contract.

    # Parameters

    ignore_headings : `bool`, optional (default = `False`)
        Do not let authors' headings limit the labels.
    precision : `str`, optional (default = `"full"`)
        For transformer archives, "int8" on a CPU or "half" on a GPU.
    cache_vectors : `bool`, optional (default = `False`)
        Use a frozen transformer's vector cache. New text is seldom seen twice, and would grow
        it without end.
    """

    #: The key of the annotation that it makes.
    slot = "labels"
    #: The archive that it was loaded from, where that is known.
    archive: str | None = None

    def __init__(
        self,
        model: Model,
        dataset_reader: DatasetReader,
        frozen: bool = True,
        ignore_headings: bool = False,
        precision: str = "full",
        cache_vectors: bool = False,
    ) -> None:
        super().__init__(model, dataset_reader, frozen)
        self._ignore_headings = ignore_headings
        for module in model.modules():
            if isinstance(module, FrozenTransformer):
                module.caching = cache_vectors
        self._autocast = set_precision(model, precision)

    @property
    def label_names(self) -> list[str]:
        return list(self._model.labels)

    @cached_property
    def model_id(self) -> ModelId | None:
        """The archive's name and checksum."""
        return None if self.archive is None else model_id(self.archive)

    @cached_property
    def _signature(self) -> Hashable:
        """Equal for predictors that give the same text the same ids."""
        return self._dataset_reader.indexer.signature_with(self._model.vocab)

    def inherits(self, *methods: str) -> bool:
        """Whether these methods are ours, and not a subclass's that may give JSON of its own."""
        return all(
            getattr(type(self), name) is getattr(AbstractPredictor, name) for name in methods
        )

    def annotations_of(
        self,
        abstracts: Sequence[Abstract],
        ignore_headings: bool = False,
        shared: SharedBatches | None = None,
    ) -> Sequence[Annotation]:
        """What this model finds in each abstract."""
        with torch.inference_mode(), self._autocast():
            use_headings = not (ignore_headings or self._ignore_headings)
            return self._label(abstracts, use_headings, {} if shared is None else shared)

    def annotate(self, documents: Sequence[Document]) -> None:
        """Give each document this model's annotation, and keep those of other kinds."""
        found = self.annotations_of([document.text for document in documents])
        for document, annotation in zip(documents, found, strict=True):
            model = self.model_id if document.came_labelled else None
            annotations = {self.slot: annotation.by_model(model) if model else annotation}
            document.relabel(annotations, [], alone=True)
        Facts().annotate(
            [each for each in documents if each.came_labelled and each.facts is not None]
        )

    def label_abstracts(
        self,
        abstracts: Sequence[Abstract],
        *,
        ignore_headings: bool = False,
        shared: SharedBatches | None = None,
    ) -> list[JsonDict]:
        """For each abstract, the keys that this model adds to its record."""
        found = self.annotations_of(abstracts, ignore_headings, shared)
        records: list[JsonDict] = [{} for _ in found]
        for record, annotation in zip(records, found, strict=True):
            write_annotation(record, self.slot, annotation)
        return records

    def _label(
        self, abstracts: Sequence[Abstract], use_headings: bool, shared: SharedBatches
    ) -> Sequence[Annotation]:
        raise NotImplementedError

    def _batches(
        self, texts: list[list[str]], shared: SharedBatches
    ) -> Iterator[tuple[list[int], SentenceBatch]]:
        """Batch the abstracts that have sentences; yield each batch with its members' indices."""
        indexer = self._dataset_reader.indexer
        known = shared.setdefault(self._signature, {})
        waiting = sorted(filter(texts.__getitem__, range(len(texts))), key=lambda i: -len(texts[i]))
        while waiting:
            longest = len(texts[waiting[0]])
            size = max(1, _MOST_SLOTS // longest)
            if self.cuda_device < 0:
                fitting = waiting[: max(1, _MOST_CPU_SLOTS // longest)]
                alike = sum(2 * len(texts[index]) > longest for index in fitting)
                size = max(alike, _ENOUGH_SLOTS // longest)
            members, waiting = waiting[:size], waiting[size:]
            batch = batch_sentences(
                [indexer.index(texts[i], self._model.vocab, known) for i in members]
            )
            yield (
                members,
                batch if self.cuda_device < 0 else move_to_device(batch, self.cuda_device),
            )

    def predict_abstracts(self, abstracts: Sequence[Abstract]) -> list[JsonDict]:
        """The whole output record of each abstract."""
        if self.inherits("label_abstracts"):
            self.annotate(documents := [Document.from_text(each) for each in abstracts])
            return [document.to_json() for document in documents]
        found = self.label_abstracts(abstracts)
        return [each.to_record() | added for each, added in zip(abstracts, found, strict=True)]

    def predict(self, text_or_records: str | Mapping | Iterable[str | Mapping]) -> Any:
        """
        Label one text or record, giving a record; or many, giving a list of records. Many may be
        a pandas DataFrame or a Hugging Face Dataset.
        """
        if not is_frame(text_or_records) and isinstance(text_or_records, str | Mapping):
            return Result(self.predict_abstracts([Abstract.from_record(text_or_records)])[0])
        if not isinstance(text_or_records, Iterable) or isinstance(text_or_records, bytes):
            kind = type(text_or_records).__name__
            raise InputError(f"expected text, a record, or several of them, not {kind}")
        return Results(map(Result, self.stream(text_or_records)))

    def stream(
        self, records: Iterable[str | Mapping], batch_size: int = BATCH_SIZE
    ) -> Iterator[JsonDict]:
        """Label texts or records lazily and in order, a batch at a time."""
        abstracts = _abstracts_of(records_of(records) if is_frame(records) else records)
        while batch := list(islice(abstracts, batch_size)):
            yield from self.predict_abstracts(batch)

    @overrides
    def predict_json(self, inputs: JsonDict) -> JsonDict:
        return self.predict_abstracts([Abstract.from_record(inputs)])[0]

    @overrides
    def predict_batch_json(self, inputs: list[JsonDict]) -> list[JsonDict]:
        return list(self.stream(inputs))

    @overrides
    def predict_instance(self, instance: Instance) -> JsonDict:
        return self.predict_batch_instance([instance])[0]

    @overrides
    def predict_batch_instance(self, instances: list[Instance]) -> list[JsonDict]:
        return self.predict_abstracts([instance["abstract"].metadata for instance in instances])

    @overrides
    def _json_to_instance(self, json_dict: JsonDict) -> Instance:
        return self._dataset_reader.text_to_instance(Abstract.from_record(json_dict))


def _abstracts_of(records: Iterable[str | Mapping]) -> Iterator[Abstract]:
    for number, record in enumerate(records, start=1):
        try:
            yield Abstract.from_record(record)
        except InputError as error:
            raise error.at(None, f"record {number}") from None
