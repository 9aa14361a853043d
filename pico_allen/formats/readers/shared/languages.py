"""The English abstract, where an export gives it in several languages."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import accumulate

from pico_allen.text.language import is_plainly_english, language_marks, looks_english

_SENTENCE_START = re.compile(r"(?<=[.!?])(?=\s+[^\sa-z0-9])|(?<=[。！？])|(?<=[a-z]\.)(?=[A-Z]\w)")
#: A translation is at least this share of the other text's size. Anything less is a copyright
#: line, a funder's name or a quotation.
_LEAST_SHARE = 0.3


def english_parts(parts: Sequence[str]) -> Sequence[str]:
    """Of a repeated field's values, the English ones, if they and the rest are two abstracts."""
    english = [part for part in parts if len(parts) < 2 or not _is_foreign(part)]
    return english if _are_alike(_size(*english), _size(*parts) - _size(*english)) else parts


def _are_alike(size: int, other: int) -> bool:
    return min(size, other) >= _LEAST_SHARE * max(size, other)


def _is_foreign(text: str) -> bool:
    english, foreign = language_marks(text[:1500])
    return foreign > english and (not looks_english(text) or (foreign > 1 and not english))


def english_run(text: str) -> str:
    """`text` without the translations that come before or after its English sentences."""
    if is_plainly_english(text):
        return text
    sentences = _SENTENCE_START.split(text)
    marks = [language_marks(sentence) for sentence in sentences]
    # The run with most English over foreign marks. Sentences with neither stay on its side.
    totals = list(accumulate((english - foreign for english, foreign in marks), initial=0))
    start = end = lowest = 0
    for index, total in enumerate(totals):
        lowest = index if total < totals[lowest] else lowest
        if total - totals[lowest] >= totals[end] - totals[start]:
            start, end = lowest, index
    if totals[end] - totals[start] < 2:
        return text
    # Where the two texts are glued together, one sentence has some of each, and must stay.
    start -= start > 0 and marks[start - 1][0] > 2
    end += end < len(marks) and marks[end][0] > 2
    size = _size(*sentences[start:end])

    def is_translation(side: slice) -> bool:
        english, foreign = (sum(mark[kind] for mark in marks[side]) for kind in (0, 1))
        alike = _are_alike(size, _size(*sentences[side]))
        return alike and foreign >= max(4, 3 * english) and _is_foreign("".join(sentences[side]))

    start = start if is_translation(slice(start)) else 0
    end = end if is_translation(slice(end, None)) else len(sentences)
    english = "".join(sentences[start:end]).strip()
    return re.sub("^(?i:abstract)[:.] ", "", english) if start else english


def best_abstract(abstracts: Sequence[str]) -> int:
    """The index of the first English abstract, or else of the first that is not empty."""
    filled = [index for index, text in enumerate(abstracts) if text]
    if len(filled) < 2:
        return filled[0] if filled else 0
    least = _LEAST_SHARE * _size(abstracts[filled[0]])
    english = (i for i in filled if _size(abstracts[i]) >= least and not _is_foreign(abstracts[i]))
    return next(english, filled[0])


def _size(*texts: str) -> int:
    """In bytes, which weigh Chinese and English about alike."""
    return sum(len(text.encode(errors="replace")) for text in texts)
