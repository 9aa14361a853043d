"""Bring raw text and a corpus's processed text to one form."""

import re
import unicodedata
from dataclasses import dataclass

_TREEBANK = {
    "-LRB-": "(",
    "-RRB-": ")",
    "-LSB-": "[",
    "-RSB-": "]",
    "-LCB-": "{",
    "-RCB-": "}",
    "``": '"',
    "''": '"',
    "`": "'",
    "“": '"',
    "”": '"',
    "‘": "'",
    "’": "'",
    " n't": "n't",
    "can not": "cannot",
}
_TREEBANK_FORM = re.compile("|".join(map(re.escape, _TREEBANK)))
_NUMBER = re.compile(r"(?:(?<![\w.])\.)?\d+(?:[.,]\d+)*")
_NUMBER_MARKS = re.compile(r"@(?:[.,]@)+")
_TOKEN = re.compile(r"\d+(?:[.,]\d+)+\w*|[\w@]+|\S")


@dataclass(frozen=True)
class Normaliser:
    """
    Rewrites a sentence as a corpus's makers rewrote theirs.

    It runs on training and prediction text alike, and changes nothing on a second pass.

    # Parameters

    pretokenised : `bool`, optional (default = `False`)
        The corpus has spaces around punctuation. Tokenisers disagree on where, so every mark
        is set apart, and Penn Treebank escapes such as `-LRB-` are undone.
    numbers_as_at : `bool`, optional (default = `False`)
        The corpus has `@` for each number.
    ascii_only : `bool`, optional (default = `False`)
        The corpus lost its characters outside ASCII.
    """

    pretokenised: bool = False
    numbers_as_at: bool = False
    ascii_only: bool = False

    def __call__(self, sentence: str) -> str:
        text = sentence
        if self.pretokenised:
            text = _TREEBANK_FORM.sub(lambda match: _TREEBANK[match.group()], text)
        if self.ascii_only and not text.isascii():
            spaced = unicodedata.normalize("NFC", " ".join(text.split()))
            text = spaced.encode("ascii", "ignore").decode()
        if self.numbers_as_at:
            text = _NUMBER_MARKS.sub("@", _NUMBER.sub("@", text))
        if self.pretokenised:
            text = " ".join(_TOKEN.findall(text))
        return text if text.strip() else sentence
