"""Make a stretch of a sentence fit for a cell, and tell when two cells say the same."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache

from pico_allen.extraction.prose import Line
from pico_allen.extraction.word_lists import any_of, word_set

#: Words that only join others.
JOINING = word_set(
    "a an the and or but of in on at to for from by with as than that which who whom was were "
    "is are be been had has have their its per either both vs versus"
)
# No phrase starts or ends with one of these.
_EDGES = JOINING | word_set("during among our into upon while where when after before")
# Nor does one end with one of these.
_DANGLING = _EDGES | word_set("caused combined successfully until")
_WORD = re.compile(r"[^\W_]+(?:[.'][^\W_]+)*")
_OPENING = re.compile(
    rf"(?:[\s,;:.\-/)\]\"“”']+(?![0-9])|\s+|{any_of(_EDGES - {'after', 'before'})} )*"
)
_LOOSE = ' ,;:.-/(["“”'
_QUOTES = '"“”'
_BRACKET = re.compile(r"[()\[\]]")
_DEFINITION = re.compile(r"[(\[](\w[\w+/-]{1,11})[)\];,]")
#: A bracket that closes within this many characters is completed, and any other is cut off.
_NEAR = 14


def tidy(line: Line, start: int, end: int) -> tuple[int, int] | None:
    """The span without broken brackets, or marks and joining words at its ends, if any is left."""
    text, lower = line.text, line.lower
    words = lower[start:end]
    if _is_tidy(words):
        return start, end
    while True:
        before = start, end
        opening = _OPENING.match(lower, start, end)
        # "A" may name something, and "AS" or "IN" be an abbreviation.
        if opening and not text[start : opening.end()].strip(" ,")[1:].isupper():
            start = opening.end()
        while start < end and lower[end - 1] in _LOOSE:
            end -= 1
        last = text[start:end].rpartition(" ")[2]
        if last in _DANGLING:
            end -= len(last)
        # A quotation mark that was trimmed goes back if its partner is inside.
        if sum(map(text[start:end].count, _QUOTES)) % 2:
            if start > before[0] and text[start - 1] in _QUOTES:
                start -= 1
            elif end < before[1] and text[end] in _QUOTES:
                end += 1
        start, end = _balanced(text, start, end)
        if start >= end:
            return None
        if (start, end) == before:
            return start, end


def _is_tidy(words: str) -> bool:
    """A quick test that most phrases pass."""
    return (
        words[:1].isalnum()
        and words[-1].isalnum()
        and words.partition(" ")[0] not in _EDGES
        and words.rpartition(" ")[2] not in _DANGLING
        and not _BRACKET.search(words)
    )


def _balanced(text: str, start: int, end: int) -> tuple[int, int]:
    opened: list[int] = []
    for match in _BRACKET.finditer(text, start, end):
        if match[0] in "([":
            opened.append(match.start())
        elif not opened:
            is_early = match.start() - start < end - match.end()
            return (match.end(), end) if is_early else (start, match.start())
        elif text[inner := opened.pop()] + match[0] not in ("()", "[]"):
            return start, inner
        elif (inner, match.end()) == (start, end):
            return start + 1, end - 1
    if not opened:
        return start, end
    if opened[0] == start:
        return start + 1, end
    closing = _BRACKET.search(text, end, end + _NEAR)
    if len(opened) == 1 and closing and text[opened[0]] + closing[0] in ("()", "[]"):
        return start, closing.end()
    return start, opened[0]


@lru_cache(maxsize=4096)
def stems(text: str) -> tuple[str, ...]:
    """The words of lower-case `text`, apart from plurals and words that only join others."""
    words = _WORD.findall(text)
    # "Vitamin A" is not "vitamin".
    kept = [word for word in words if word not in JOINING or (word == "a" and word is words[-1])]
    return tuple(word.removesuffix("s") if len(word) > 3 else word for word in kept)


def abbreviations(lines: Iterable[Line]) -> dict[str, tuple[str, Line, int, int]]:
    """Each abbreviation defined as in "heart rate (HR)", by its stem: its long form and place."""
    found: dict[str, tuple[str, Line, int, int]] = {}
    for line in lines:
        for match in _DEFINITION.finditer(line.text):
            short = match[1]
            if short.islower() or not short[0].isalnum() or sum(map(str.isalpha, short)) < 2:
                continue
            end = len(line.lower[: match.start()].rstrip())
            start = _long_form(line.lower, end, short.removesuffix("s").lower())
            if start is not None:
                key = " ".join(stems(short.lower()))
                found.setdefault(key, (line.lower[start:end], line, start, end))
    return found


def _long_form(text: str, end: int, short: str) -> int | None:
    """Schwartz and Hearst's search: the letters in order, and the first one starting a word."""
    letters = [letter for letter in short if letter.isalnum()]
    least = max(end - 16 * len(letters), *(text.rfind(mark, 0, end) + 1 for mark in "();:"))
    at = end
    for letter in reversed(letters[1:]):
        if (at := text.rfind(letter, least, at)) < 0:
            return None
    while (at := text.rfind(letters[0], least, at)) > 0 and text[at - 1].isalnum():
        pass
    is_sound = at >= 0 and text.count(" ", at, end) <= len(letters) + 2
    return at if is_sound and end - at > len(short) else None
