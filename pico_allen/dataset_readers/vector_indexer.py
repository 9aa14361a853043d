"""Words as rows of a pretrained table, known or not."""

from functools import partial
from itertools import chain
from typing import Any

from allennlp.common.checks import ConfigurationError
from allennlp.data import Token, TokenIndexer, Vocabulary
from overrides import overrides

from pico_allen.dataset_readers.tokenizers import Memo
from pico_allen.vectors.spelling import Speller
from pico_allen.vectors.words import WORD, fold

NAMESPACE = "vector_rows"
#: An unknown word is spelled by three rows. They share one id, with this many bits for each, so
#: that a sentence stays a plain list of ids.
ROW_BITS = 21
_UNKNOWN = 1


def _id_of(rows: dict[str, int], speller: Speller, word: str) -> int:
    parts = enumerate(speller.parts(fold(word)))
    return sum(rows[name] << (ROW_BITS * slot) for slot, name in parts if name) or _UNKNOWN


@TokenIndexer.register("pretrained_vectors")
class VectorIndexer(TokenIndexer):
    """
    Gives the ids that the embedder "pretrained_vectors" takes. Registered under that name too.

    It counts nothing: the embedder puts its own words in the vocabulary.
    """

    def __init__(self) -> None:
        super().__init__()
        self._rows: dict[str, int] | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return VectorIndexer, ()

    def ids(self, text: str, vocabulary: Vocabulary) -> list[int]:
        """The ids of the tokenizer "words", with no `Token` objects. Blank text is a full stop."""
        self._prepare(vocabulary)
        return list(chain.from_iterable(map(self._of_run.__getitem__, text.split() or ".")))

    def _prepare(self, vocabulary: Vocabulary) -> None:
        rows = vocabulary.get_token_to_index_vocabulary(NAMESPACE)
        if rows is not self._rows:
            if len(rows) <= _UNKNOWN + 1:
                raise ConfigurationError(
                    'the token indexer "pretrained_vectors" needs the embedder of that name'
                )
            self._id_of = id_of = partial(_id_of, rows, Speller(rows))
            # A run is the text between two spaces, such as "(n=40),".
            self._of_run = Memo(lambda run: tuple(map(id_of, WORD.findall(run))))
            self._rows = rows

    @overrides
    def count_vocab_items(self, token: Token, counter: dict[str, dict[str, int]]) -> None:
        pass

    @overrides(check_signature=False)
    def tokens_to_indices(self, tokens: list[Token], vocabulary: Vocabulary) -> dict[str, list]:
        self._prepare(vocabulary)
        return {"tokens": [self._id_of(token.ensure_text()) for token in tokens]}

    @overrides(check_signature=False)
    def get_empty_token_list(self) -> dict[str, list]:
        return {"tokens": []}
