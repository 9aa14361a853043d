"""Unlabelled abstracts for virtual adversarial training, streamed beside the labelled ones."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

from allennlp.common import FromParams
from allennlp.common.checks import ConfigurationError
from allennlp.common.util import is_distributed, shuffle_iterable
from allennlp.data import Vocabulary
from overrides import overrides
from torch import distributed

from pico_allen.dataset_readers.batching import SentenceBatch, batch_sentences
from pico_allen.dataset_readers.sentences_field import SentenceIndexer, UnpaddedField
from pico_allen.errors import InputError
from pico_allen.pipeline.ingest import read_abstracts
from pico_allen.text.abstract import Abstract

_SHUFFLE_POOL = 512


class UnlabelledAbstracts(FromParams):
    """
    An endless stream over a file of abstracts, of which a few hundred are in memory at a time.

    # Parameters

    path : `str`
        Anything that `allennlp predict` reads.
    ratio : `float`, optional (default = `1.0`)
        Unlabelled abstracts in a batch for each labelled one.
    limit : `int`, optional
        Use only the file's first so many abstracts.
    """

    def __init__(self, path: str, ratio: float = 1.0, limit: int | None = None) -> None:
        if ratio <= 0:
            raise ConfigurationError(f"unlabelled.ratio must be above 0, not {ratio}")
        self.path = path
        self.ratio = ratio
        self.limit = limit
        self._stream: Iterator[list[str]] | None = None

    def take(self, labelled: int, prepare: Callable[[Abstract], list[str]]) -> list[list[str]]:
        """
        The abstracts that go with a batch of `labelled` ones.

        `prepare` gives an abstract's sentences, or none if it is not to be used.
        """
        self._stream = self._stream or self._endless(prepare)
        return list(islice(self._stream, max(1, round(labelled * self.ratio))))

    def _endless(self, prepare: Callable[[Abstract], list[str]]) -> Iterator[list[str]]:
        while True:
            empty = True
            for texts in shuffle_iterable(map(prepare, self._shard()), _SHUFFLE_POOL):
                if texts:
                    empty = False
                    yield texts
            if empty:
                raise InputError("has no abstracts to use as unlabelled data", self.path)

    def _shard(self) -> Iterator[Abstract]:
        rank, workers = 0, 1
        if is_distributed():
            rank, workers = distributed.get_rank(), distributed.get_world_size()
        return islice(read_abstracts(self.path), rank, self.limit, workers)

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_stream": None}


class UnlabelledField(UnpaddedField):
    """
    Draws fresh unlabelled abstracts whenever its instance is batched.

    The data loader so keeps only the labelled instances, and each epoch sees new text.
    """

    def __init__(self, take: Callable[[int], list[list[str]]], indexer: SentenceIndexer) -> None:
        self._take = take
        self._indexer = indexer
        self._vocab: Vocabulary | None = None

    @overrides
    def index(self, vocab: Vocabulary) -> None:
        self._vocab = vocab

    @overrides
    def as_tensor(self, padding_lengths: dict[str, int]) -> Any:
        return None

    @overrides(check_signature=False)
    def batch_tensors(self, tensor_list: list[None]) -> SentenceBatch:
        if self._vocab is None:
            raise ValueError("Index the field with a vocabulary before batching it.")
        drawn = self._take(len(tensor_list))
        return batch_sentences([self._indexer.index(texts, self._vocab) for texts in drawn])

    @overrides
    def human_readable_repr(self) -> Any:
        return None

    def __len__(self) -> int:
        return 0
