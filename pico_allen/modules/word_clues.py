"""What a word's vector cannot say: how it is written, and where else its abstract has it."""

from itertools import chain
from typing import NamedTuple

import numpy
import torch
from allennlp.common.checks import ConfigurationError

from pico_allen.dataset_readers.batching import SentenceBatch
from pico_allen.dataset_readers.tokenizers import Memo
from pico_allen.vectors.words import WORD

_CASES = ("lower", "Initial", "UPPER", "miXed", "A", "X1")
#: The width of `WordClues.features`.
NUM_CLUES = len(_CASES) + 2
#: The features of every kind of token: its case, and whether it or else its word is in the title.
CLUE_TABLE = torch.cat(
    [torch.eye(len(_CASES)).repeat(3, 1), torch.eye(3)[:, 1:].repeat_interleave(len(_CASES), 0)], 1
)


def _case_of(word: str) -> int:
    if word == word.lower():
        return _CASES.index("lower")
    if not word.isalpha():
        return _CASES.index("X1")
    if len(word) == 1:
        return _CASES.index("A")
    return _CASES.index("UPPER" if word.isupper() else "Initial" if word.istitle() else "miXed")


# For the text between two spaces, a byte for each of its words.
_CASES_OF = Memo(lambda run: bytes(map(_case_of, WORD.findall(run))))


class WordClues(NamedTuple):
    """Clues to each token of a batch, in the order in which its groups hold them."""

    #: Shape: (total_tokens,). Each one's row of `CLUE_TABLE`.
    kinds: torch.Tensor
    #: Shape: (total_tokens,). Equal for the tokens of one word in one abstract.
    words: torch.Tensor

    @property
    def features(self) -> torch.Tensor:
        """Shape: (total_tokens, NUM_CLUES)."""
        return CLUE_TABLE.to(self.kinds.device)[self.kinds]

    @classmethod
    def of(cls, batch: SentenceBatch, slots: torch.Tensor) -> "WordClues":
        """`slots` says where each token's sentence lies in the flattened `batch["mask"]`."""
        texts = list(chain.from_iterable(batch["texts"]))
        runs = " ".join([texts[index] for index in batch["order"].argsort().tolist()]).split()
        cases = numpy.frombuffer(b"".join(map(_CASES_OF.__getitem__, runs)), "u1").astype("i8")
        if len(cases) != len(slots):
            raise ConfigurationError('word_clues needs the tokenizer "words"')
        ids = torch.cat(
            [next(iter(g["tokens"].values()))["tokens"][g["mask"]] for g in batch["groups"]]
        )
        distinct, numbers = ids.unique(return_inverse=True)
        width = batch["mask"].size(1)
        _, same = (slots // width * len(distinct) + numbers).unique(return_inverse=True)
        # Where a record has no title, its first sentence stands in.
        in_title = slots % width == 0
        is_title_word = torch.zeros_like(in_title).index_fill_(0, same[in_title], True)[same]
        place = 2 * is_title_word.long() - in_title.long()
        return cls(torch.from_numpy(cases).to(place) + len(_CASES) * place, same)

    def shared_states(self, states: torch.Tensor) -> torch.Tensor:
        """The mean state of each distinct word of each abstract. `words` indexes its rows."""
        counts = self.words.bincount().unsqueeze(1)
        totals = states.new_zeros(len(counts), states.size(1)).index_add_(0, self.words, states)
        return totals.div_(counts)
