"""Text pasted from a PDF, read as if it had been typed: no ligatures, and no broken words."""

from __future__ import annotations

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

_SIGN = re.compile(r"[-‐\u00adﬀ-ﬆ\n](?:(?<![-‐])|(?<=[^\W_].)\s)")
_ARTEFACT = re.compile(
    r"[ﬀ-ﬆ]|\u00ad(?:[ \t]*+[\r\n]\s*+)?"
    r"|(?<=[^\W_])[-‐](?:(?P<line>[ \t]*+(?:\r\n?|\n)[ \t]*+)|[ ])(?=[^\W_])"
)
# A heading that starts in mid-line, and goes on in the next.
_WRAPPED_HEADING = re.compile(r"[.?] \[?[A-Z][A-Za-z ,&/]{1,40}?( ?\r?\n)[A-Za-z ,&/]{1,40}[:\]]")
_LETTERS = re.compile(r"[^\W\d_]{0,40}")
# In "pre- and postoperative", the hyphen waits for a later word.
_AFTER_SUSPENDED = frozenset({"and", "or", "to", "nor", "but", "versus", "vs", "through", "than"})
# "Outcome" is about as common as "come", while "followup" is far rarer than "follow" and "up".
_MOST_RANK_RATIO = 4
# Where line ends have become spaces, one "treat- ment" may be a slip, but several are a pattern.
_FEWEST_SPACED = 2


class CleanText(NamedTuple):
    """The clean form of some text, and the way between its offsets and those of the original."""

    text: str
    # For each change, where it starts and ends in the original and in `text`.
    given_starts: tuple[int, ...] = ()
    given_ends: tuple[int, ...] = ()
    starts: tuple[int, ...] = ()
    ends: tuple[int, ...] = ()

    def given_span(self, start: int, end: int) -> tuple[int, int]:
        """Where `text[start:end]` lies in the original. It takes in the whole of a ligature."""
        if not self.starts:
            return start, end
        return _moved(start, end, self.starts, self.ends, self.given_starts, self.given_ends)

    def clean_span(self, start: int, end: int) -> tuple[int, int]:
        """Where a span of the original lies in `text`."""
        if not self.starts:
            return start, end
        return _moved(start, end, self.given_starts, self.given_ends, self.starts, self.ends)

    def part(self, start: int, end: int) -> str:
        """The clean form of a span of the original."""
        return self.text[slice(*self.clean_span(start, end))]


def clean(text: str) -> CleanText:
    """
    Spell out ligatures, drop soft hyphens, and join the words that a line's end broke.

    "treat-⏎ment" becomes "treatment", and "placebo-⏎controlled" keeps its hyphen. The text's own
    spelling elsewhere decides between the two, or else how common the words are in abstracts.
    """
    return _cleaned(text) if _SIGN.search(text) else CleanText(text)


@lru_cache(maxsize=512)
def _cleaned(text: str) -> CleanText:
    pieces, changes = [], []
    position = length = 0
    for start, end, replacement in sorted(_changes(text)):
        pieces += [text[position:start], replacement]
        length += start - position
        changes.append((start, end, length, length + len(replacement)))
        position, length = end, length + len(replacement)
    return CleanText("".join([*pieces, text[position:]]), *zip(*changes, strict=True))


def _changes(text: str) -> Iterator[tuple[int, int, str]]:
    """The start, end and replacement of each artefact."""
    found = [(match, *_words_around(match)) for match in _ARTEFACT.finditer(text)]
    spaced = [(a, b) for match, a, b in found if _is_spaced(match) and b not in _AFTER_SUSPENDED]
    mends_spaced = len(spaced) >= _FEWEST_SPACED and (
        sum(_is_surely_broken(*pair) for pair in spaced) >= _FEWEST_SPACED
    )
    yield from ((*match.span(1), " ") for match in _WRAPPED_HEADING.finditer(text))
    own_words = None
    for match, before, after in found:
        start, end = match.span()
        if text[start] not in "-‐":
            yield start, end, "" if text[start] == "\u00ad" else _spelled(text[start])
        elif match["line"] or mends_spaced:
            own_words = own_words or _words_and_pairs(text)
            # A change of case, as in "non-Hodgkin", shows a real hyphen.
            is_one_word = text[start - 1].isupper() == text[end].isupper() and _is_one_word(
                before, after, own_words
            )
            if is_one_word:
                yield start, end, ""
            elif after not in _AFTER_SUSPENDED or text.startswith("-", end + len(after)):
                yield start + 1, end, ""


def _is_spaced(match: re.Match[str]) -> bool:
    return match[0][0] in "-‐" and not match["line"]


def _spelled(text: str) -> str:
    return unicodedata.normalize("NFKC", text).lower()


def _words_around(match: re.Match[str]) -> tuple[str, str]:
    text, (start, end) = match.string, match.span()
    backwards = _LETTERS.findall(text[max(start - 40, 0) : start][::-1])[0]
    return _spelled(backwards[::-1]), _spelled(_LETTERS.findall(text, end, end + 40)[0])


def _words_and_pairs(text: str) -> set[str]:
    pairs = re.findall(r"\b(?=(\w++-\w++))", spelled := _spelled(text).replace("‐", "-"))
    return {*pairs, *re.findall(r"\w+", spelled)}


def _is_surely_broken(before: str, after: str) -> bool:
    return bool(before and after) and before + after in _ranks() and _is_one_word(before, after, ())


def _is_one_word(before: str, after: str, own_words: set[str] | tuple[()]) -> bool:
    if len(before) < 2 or len(after) < 2 or f"{before}-{after}" in own_words:
        return False
    if before + after in own_words:
        return True
    ranks = _ranks()
    rarer_half = max(ranks.get(before, len(ranks)), ranks.get(after, len(ranks)))
    if before + after in ranks:
        return ranks[before + after] < _MOST_RANK_RATIO * rarer_half
    return rarer_half == len(ranks) and after not in _AFTER_SUSPENDED


@cache
def _ranks() -> dict[str, int]:
    """Each word's place in the bundled vectors, which list the commonest first."""
    from pico_allen.vectors.table import bundled_words

    return {word: rank for rank, word in enumerate(bundled_words())}


def _moved(start: int, end: int, *edges: tuple[int, ...]) -> tuple[int, int]:
    """A span in the other text, given the changes' starts and ends in this one and in that."""
    starts, ends, other_starts, other_ends = edges
    # The last change that the span starts at or after, and the last that it ends after.
    first, last = bisect_right(starts, start) - 1, bisect_left(starts, end) - 1
    if first >= 0:
        inside = start < ends[first]
        start = other_starts[first] if inside else other_ends[first] + start - ends[first]
    if last >= 0:
        end = other_ends[last] + max(end - ends[last], 0)
    return start, max(start, end)
