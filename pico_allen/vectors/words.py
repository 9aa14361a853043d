"""What counts as a word, for the models and for word vectors alike."""

import re
from itertools import accumulate

WORD = re.compile(r"\d+(?:[.,]\d+)+\w*|\w[\w\u0300-\u036f]*|\S")
NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_AROUND_WORDS = re.compile(f"({WORD.pattern})")


def word_edges(text: str) -> tuple[list[int], list[int]]:
    """Where the words of `text` start, and where they end. It makes no match objects."""
    edges = list(accumulate(map(len, _AROUND_WORDS.split(text))))
    return edges[:-1:2], edges[1::2]


def fold(word: str) -> str:
    """The form under which a word's vector is kept: lower case, with `0` for each number."""
    return NUMBER.sub("0", word.lower())


def split_words(text: str) -> list[str]:
    """The words, numbers and punctuation marks of `text`, folded."""
    return [word.lower() if word.isalpha() else fold(word) for word in WORD.findall(text)]
