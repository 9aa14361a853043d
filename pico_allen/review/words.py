"""
Cuts text into the words that are indexed and searched for.

Records and queries go through the same steps, so these rules are part of the index format:
a change to them needs a new format version.
"""

from __future__ import annotations

import re
import threading
import unicodedata
from functools import lru_cache
from typing import NamedTuple

import Stemmer

_GREEK_NAMES = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho "
    "sigma tau upsilon phi chi psi omega"
)
_GREEK = dict(zip("αβγδεζηθικλμνξοπρστυφχψω", _GREEK_NAMES.split(), strict=True))
# What Unicode's own decompositions and case folding get wrong for our purpose.
_FOLDS = {
    **dict.fromkeys("‘’‛ʼʹ´`′", "'"),
    **dict(zip("øłđðıɑ∆", "olddiαδ", strict=True)),
    **{"æ": "ae", "œ": "oe", "þ": "th", "ß": "ß", "\u200b": " "},
}
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # Kana and Chinese characters: each is a word.
_LETTER = rf"[^\W\d_α-ω{_UNSPACED}]"
_WORD = re.compile(
    rf"""
    (?<=\w)'s(?!{_LETTER})                               # a possessive, which is left out
    | (?P<word>
        \d+
        | [α-ω]{{3,}} | [α-ω{_UNSPACED}]                 # a Greek word, or a letter as a symbol
        | [a-z]{{2,4}}(?=(?:alpha|beta|gamma|kappab)(?!{_LETTER}))   # TNFalpha
        | kappa(?=b(?!{_LETTER}))
        | {_LETTER}+
    )
    """,
    re.VERBOSE,
)
_BRITISH_ENDING = re.compile(r"(?<=[a-z]{3}[iy])s(?=(?:e|ed|es|ing|ation|ations)$)")
_LONGEST_WORD = 100
_stemmers = threading.local()  # A stemmer must not be shared between threads.


class Word(NamedTuple):
    """A folded word, its stem, and its place in the original text, in code points."""

    text: str
    stem: str
    start: int
    end: int


def find_words(text: str) -> list[Word]:
    """The words of `text`, in order."""
    words = []
    position = 0
    for chunk in text.split():
        position = text.index(chunk, position)
        for folded, stem, start, end in _chunk_words(chunk):
            words.append(Word(folded, stem, position + start, position + end))
        position += len(chunk)
    return words


def words_and_stems(text: str) -> tuple[list[str], list[str]]:
    """The texts and the stems of `find_words(text)`. Quicker, as it works out no places."""
    words = [word for chunk in map(_chunk_words, text.split()) for word in chunk]
    return [word[0] for word in words], [word[1] for word in words]


@lru_cache(maxsize=1 << 17)
def _chunk_words(chunk: str) -> tuple[Word, ...]:
    """The words of a stretch of text that has no white space."""
    if chunk.isascii():
        folded, origins = chunk.lower().replace("`", "'"), list(range(len(chunk)))
    else:
        pieces = [_fold(character) for character in chunk]
        folded = "".join(pieces)
        origins = [place for place, piece in enumerate(pieces) for _ in piece]
    origins.append(len(chunk))
    words = []
    for match in _WORD.finditer(folded):
        if text := match["word"]:
            # A lone sharp s is a common stand-in for a beta.
            text = "beta" if text == "ß" else _GREEK.get(text, text.replace("ß", "ss"))
            text = text[:_LONGEST_WORD]
            # A word ends where the next character starts, so that it keeps a trailing accent.
            end = max(origins[match.end()], origins[match.end() - 1] + 1)
            words.append(Word(text, stem_of(text), origins[match.start()], end))
    return tuple(words)


@lru_cache(maxsize=4096)
def _fold(character: str) -> str:
    """`character` without case or accent: no, one or several characters."""
    if character.lower() in _FOLDS:
        return _FOLDS[character.lower()]
    if unicodedata.category(character) == "So":  # Else "Botox™" would become "botoxtm".
        return " "
    parts = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", character).casefold())
    return "".join(
        _FOLDS.get(part, part)
        for part in parts
        if unicodedata.category(part) not in ("Mn", "Mc", "Cf")
    )


def stem_of(word: str) -> str:
    """The stem of a folded word."""
    # Short words are mostly abbreviations: "MS" and "ALS" are not plurals.
    if len(word) < 3 or (len(word) == 3 and word.endswith("s")):
        return word
    if not hasattr(_stemmers, "porter"):
        # Porter's first algorithm is frozen, whereas its successor changes between releases.
        _stemmers.porter = Stemmer.Stemmer("porter", 0)
    return _stemmers.porter.stemWord(_BRITISH_ENDING.sub("z", word))
