"""What counts as a word, for the models and for word vectors alike."""

import re

WORD = re.compile(r"\d+(?:[.,]\d+)+\w*|\w[\w\u0300-\u036f]*|\S")
NUMBER = re.compile(r"\d+(?:[.,]\d+)*")


def fold(word: str) -> str:
    """The form under which a word's vector is kept: lower case, with `0` for each number."""
    return NUMBER.sub("0", word.lower())


def split_words(text: str) -> list[str]:
    """The words, numbers and punctuation marks of `text`, folded."""
    return [word.lower() if word.isalpha() else fold(word) for word in WORD.findall(text)]
