"""The field that holds an abstract's sentences."""

import hashlib
from collections.abc import Hashable
from typing import Any

from allennlp.data import Field, Token, TokenIndexer, Tokenizer, Vocabulary
from allennlp.data.fields import MetadataField
from overrides import overrides

from pico_allen.dataset_readers.batching import IndexedSentences, SentenceBatch, batch_sentences
from pico_allen.dataset_readers.tokenizers import (
    WordPieceIndexer,
    WordPieceTokenizer,
    WordTokenizer,
)
from pico_allen.dataset_readers.vector_indexer import NAMESPACE, VectorIndexer


class SentenceIndexer:
    """
    Runs a tokenizer and token indexers over sentences.

    Word pieces and pretrained vectors take fast paths: the same ids, with no `Token` objects.
    """

    def __init__(self, tokenizer: Tokenizer, token_indexers: dict[str, TokenIndexer]) -> None:
        self.tokenizer = tokenizer
        self.token_indexers = token_indexers
        kinds = [type(indexer) for indexer in token_indexers.values()]
        only_pieces = kinds == [WordPieceIndexer]
        self._only_vectors = kinds == [VectorIndexer] and type(tokenizer) is WordTokenizer
        self.pieces = (
            tokenizer.pieces if only_pieces and type(tokenizer) is WordPieceTokenizer else None
        )

    @property
    def signature(self) -> Hashable:
        """Equal for two indexers only if they give the same ids whatever the vocabulary."""
        return (self.pieces, *self.token_indexers) if self.pieces else self

    def signature_with(self, vocab: Vocabulary) -> Hashable:
        """As `signature`, but models on the same word vectors have the same one too."""
        if not self._only_vectors:
            return self.signature
        names = "\n".join(vocab.get_token_to_index_vocabulary(NAMESPACE))
        return (hashlib.sha256(names.encode()).digest(), *self.token_indexers)

    def count(self, texts: list[str], counter: dict[str, dict[str, int]]) -> None:
        if self.pieces or self._only_vectors or not self.token_indexers:
            return
        for text in texts:
            for token in self._tokenize(text):
                for indexer in self.token_indexers.values():
                    indexer.count_vocab_items(token, counter)

    def index(
        self, texts: list[str], vocab: Vocabulary, known: dict[str, list[int]] | None = None
    ) -> IndexedSentences:
        """`known` remembers sentences' ids for other indexers of the same signature."""
        if not self.token_indexers:
            return IndexedSentences(texts, [], {})
        known = {} if known is None else known
        if self.pieces:
            ids = [
                known.get(text) or known.setdefault(text, self.pieces.ids(text)) for text in texts
            ]
            (name,) = self.token_indexers
            return IndexedSentences(texts, list(map(len, ids)), {name: {"tokens": ids}})
        if self._only_vectors:
            ((name, indexer),) = self.token_indexers.items()
            ids = [known.get(t) or known.setdefault(t, indexer.ids(t, vocab)) for t in texts]
            return IndexedSentences(texts, list(map(len, ids)), {name: {"tokens": ids}})
        lengths = []
        rows: dict[str, dict[str, list]] = {name: {} for name in self.token_indexers}
        for text in texts:
            tokens = self._tokenize(text)
            length = len(tokens)
            for name, indexer in self.token_indexers.items():
                indexed = indexer.tokens_to_indices(tokens, vocab)
                tensors = indexer.as_padded_tensor_dict(
                    indexed, indexer.get_padding_lengths(indexed)
                )
                for key, tensor in tensors.items():
                    rows[name].setdefault(key, []).append(tensor.numpy())
                # Indexers may add start and end tokens.
                length = len(tensors.get("mask", next(iter(tensors.values()))))
            lengths.append(length)
        for_transformer = any("token_ids" in keys for keys in rows.values())
        return IndexedSentences(texts, lengths, rows, for_transformer)

    def _tokenize(self, text: str) -> list[Token]:
        return self.tokenizer.tokenize(text) or self.tokenizer.tokenize(".")


class SizedMetadataField(MetadataField):
    """Metadata with a length, since AllenNLP's samplers ask every field for one."""

    def __init__(self, metadata: Any, length: int = 0) -> None:
        super().__init__(metadata)
        self._length = length

    def __len__(self) -> int:
        return self._length


def abstract_field(abstract: Any, texts: list[str]) -> SizedMetadataField:
    """Carries an abstract. Its length is in words, so samplers sort and fill batches by those."""
    return SizedMetadataField(abstract, sum(text.count(" ") + 1 for text in texts))


class UnpaddedField(Field[Any]):
    """A field that does its own padding, when it sees the whole batch."""

    @overrides
    def get_padding_lengths(self) -> dict[str, int]:
        return {}


class SentencesField(UnpaddedField):
    """
    An abstract's sentences. A batch of them becomes a `SentenceBatch`.

    Unlike a `ListField` of `TextField`s it makes no padding sentences, and it turns text into
    arrays once, not once an epoch.
    """

    def __init__(self, texts: list[str], indexer: SentenceIndexer | None = None) -> None:
        self.texts = texts
        self.indexer = indexer
        self._indexed: IndexedSentences | None = None

    @overrides
    def count_vocab_items(self, counter: dict[str, dict[str, int]]) -> None:
        self._required_indexer().count(self.texts, counter)

    @overrides
    def index(self, vocab: Vocabulary) -> None:
        self._indexed = self._required_indexer().index(self.texts, vocab)

    @overrides
    def as_tensor(self, padding_lengths: dict[str, int]) -> Any:
        if self._indexed is None:
            raise ValueError("Index the field with a vocabulary before batching it.")
        return self._indexed

    @overrides(check_signature=False)
    def batch_tensors(self, tensor_list: list[IndexedSentences]) -> SentenceBatch:
        return batch_sentences(tensor_list)

    @overrides
    def human_readable_repr(self) -> Any:
        return self.texts

    @overrides
    def duplicate(self) -> "SentencesField":
        twin = SentencesField(list(self.texts), self.indexer)
        twin._indexed = self._indexed
        return twin

    def __len__(self) -> int:
        return len(self.texts)

    def _required_indexer(self) -> SentenceIndexer:
        if self.indexer is None:
            raise ValueError("Call the reader's apply_token_indexers on the instance first.")
        return self.indexer
