"""Tokenizers for the light models: whole words, and a Hub model's word pieces."""

from collections.abc import Callable
from itertools import chain, repeat
from typing import Any, Generic, TypeVar
from weakref import WeakValueDictionary

import tokenizers
from allennlp.data import Token, TokenIndexer, Tokenizer
from allennlp.data.token_indexers import SingleIdTokenIndexer
from overrides import overrides

from pico_allen import hub_files
from pico_allen.vectors.words import NUMBER, WORD, word_edges

_MOST_REMEMBERED = 150_000

Value = TypeVar("Value")


@Tokenizer.register("words")
class WordTokenizer(Tokenizer):
    """
    Splits text into words, numbers and single punctuation marks. Registered as "words".

    It gives the same tokens whether or not the text has spaces around its punctuation.
    """

    @overrides
    def tokenize(self, text: str) -> list[Token]:
        return [Token(word.group(), word.start(), word.end()) for word in WORD.finditer(text)]

    def words(self, text: str) -> list[tuple[int, int, int]]:
        """The start, end and number of tokens of each word."""
        return list(zip(*word_edges(text), repeat(1)))


class Memo(dict[str, Value], Generic[Value]):
    """A bounded cache whose hits cost one dictionary lookup and no Python call."""

    def __init__(self, compute: Callable[[str], Value]) -> None:
        super().__init__()
        self._compute = compute

    def __missing__(self, key: str) -> Value:
        if len(self) >= _MOST_REMEMBERED:
            self.clear()
        value = self[key] = self._compute(key)
        return value


class WordPieces:
    """
    Text to word-piece ids, a word at a time, remembering the words that it has seen.

    A *run* is the text between two spaces, such as `(n=40),`. It holds one or more words.
    """

    _in_use: "WeakValueDictionary[tuple[str, bool], WordPieces]" = WeakValueDictionary()

    def __init__(self, definition: str, fold_numbers: bool) -> None:
        self._arguments = (definition, fold_numbers)
        self.backend = tokenizers.Tokenizer.from_str(definition)
        self.backend.no_padding()
        self.backend.no_truncation()
        self._fold_numbers = fold_numbers
        self._blank = tuple(self.backend.encode(" .", add_special_tokens=False).ids)
        self.of_word = Memo(self._encode_word)
        self._of_run = Memo(self._encode_run)
        self._layout_of_run = Memo(self._lay_out_run)

    @classmethod
    def shared(cls, definition: str, fold_numbers: bool) -> "WordPieces":
        """One object for all models that tokenise alike, so that they share its caches."""
        pieces = cls._in_use.get((definition, fold_numbers))
        if pieces is None:
            pieces = cls._in_use[definition, fold_numbers] = cls(definition, fold_numbers)
        return pieces

    def __reduce__(self) -> tuple[Any, ...]:
        return WordPieces.shared, self._arguments

    def ids(self, text: str) -> list[int]:
        """The ids of all the pieces of `text`. Blank text is read as a full stop."""
        return list(chain.from_iterable(map(self._of_run.__getitem__, text.split() or ".")))

    def words(self, text: str) -> list[tuple[int, int, int]]:
        """The start, end and number of pieces of each word of `text`, in step with `ids`."""
        found = []
        position = 0
        for run in text.split():
            position = text.find(run, position)
            for start, end, count in self._layout_of_run[run]:
                found.append((position + start, position + end, count))
            position += len(run)
        return found

    def _encode_word(self, word: str) -> tuple[int, ...]:
        if self._fold_numbers and (folded := NUMBER.sub("0", word)) != word:
            return self.of_word[folded]
        # Byte-level vocabularies mark a word's start by its space. An invisible character has
        # no pieces, and gets a full stop's so that every word has a vector.
        return tuple(self.backend.encode(" " + word, add_special_tokens=False).ids) or self._blank

    def _encode_run(self, run: str) -> tuple[int, ...]:
        return tuple(chain.from_iterable(map(self.of_word.__getitem__, WORD.findall(run))))

    def _lay_out_run(self, run: str) -> tuple[tuple[int, int, int], ...]:
        return tuple(
            (word.start(), word.end(), len(self.of_word[word.group()]))
            for word in WORD.finditer(run)
        )


@Tokenizer.register("word_pieces")
class WordPieceTokenizer(WordTokenizer):
    """
    A transformer's word pieces, without special tokens and without importing `transformers`.
    Registered as "word_pieces"; use it with the indexer and embedder of that name.

    # Parameters

    model_name : `str`
        A Hub name or local folder. Its tokenizer files travel in the archive.
    fold_numbers : `bool`, optional (default = `False`)
        Read every number as `0`, which shortens sentences and leaves less to overfit.
    """

    def __init__(self, model_name: str, fold_numbers: bool = False) -> None:
        definition = (hub_files.locate(model_name) / "tokenizer.json").read_text(encoding="utf-8")
        self.pieces = WordPieces.shared(definition, fold_numbers)

    @overrides
    def tokenize(self, text: str) -> list[Token]:
        """One token a piece. Its offsets are those of the whole word."""
        return [
            Token(self.pieces.backend.id_to_token(piece), word.idx, word.idx_end, text_id=piece)
            for word in super().tokenize(text)
            for piece in self.pieces.of_word[word.ensure_text()]
        ]

    @overrides
    def words(self, text: str) -> list[tuple[int, int, int]]:
        return self.pieces.words(text)


@TokenIndexer.register("word_pieces")
class WordPieceIndexer(SingleIdTokenIndexer):
    """Takes the ids that the "word_pieces" tokenizer gave. Registered as "word_pieces"."""

    def __init__(self) -> None:
        super().__init__(namespace=None, feature_name="text_id")
