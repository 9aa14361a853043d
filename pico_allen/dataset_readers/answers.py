"""Find the spans of an abstract that say what an answer in free text says."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy
from numpy.lib.stride_tricks import sliding_window_view

from pico_allen.errors import InputError
from pico_allen.text.phrase_spans import FUNCTION_WORDS
from pico_allen.vectors.words import WORD

#: The most words and marks in a span.
MOST_WORDS = 12
#: The F1 over words from which a span names what an answer names.
ENOUGH = 0.5
# A span's weight is its F1 to this power, so that the whole answer counts far more than half.
_SHARPNESS = 4
_WORD = re.compile(r"[^\W_]+")


class Matches(NamedTuple):
    """The spans that match one answer. Each is `first word * MOST_WORDS + length - 1`."""

    label: int
    spans: numpy.ndarray
    weights: numpy.ndarray


def agreement(text: str, answers: Iterable[str]) -> float:
    """The best F1 over words between `text` and one of `answers`."""
    ours = set(_WORD.findall(text.lower()))
    theirs = (set(_WORD.findall(answer.lower())) for answer in answers)
    return max(
        (2 * len(ours & each) / (len(ours) + len(each)) for each in theirs if each), default=0
    )


def read_answers(record: Mapping[str, Any], labels: Sequence[str]) -> list[list[str]]:
    """For each label, the texts that a record's `answers` gives."""
    given = record.get("answers", {})
    if not isinstance(given, Mapping):
        raise InputError('"answers" must be an object of labels and their lists of texts')
    for label, texts in given.items():
        if label not in labels:
            known = ", ".join(labels)
            raise InputError(f'"answers" has unknown label {label!r}; the labels are {known}')
        if not (isinstance(texts, list) and all(isinstance(text, str) for text in texts)):
            raise InputError(f'{label!r} in "answers" must be a list of texts')
    return [given.get(label, []) for label in labels]


def find_matches(
    lines: Sequence[Sequence[str]], answers: Sequence[Sequence[str]]
) -> Iterator[Matches]:
    """
    The matches of each label's `answers` among the words of `lines`. An answer that no span
    matches is passed over.
    """
    words = [word.lower() for line in lines for word in line]
    is_word = numpy.array([word[0].isalnum() for word in words])
    # Shape: (num_words, MOST_WORDS)
    is_span = _are_whole(lines, is_word)
    counts = _windows(is_word).cumsum(axis=1)
    # How far back the same word last stood. A span gains nothing by having it twice.
    seen: dict[str, int] = {}
    gaps = numpy.empty(len(words), int)
    for at, word in enumerate(words):
        gaps[at], seen[word] = at - seen.get(word, -MOST_WORDS), at
    is_new = _windows(gaps) > numpy.arange(MOST_WORDS)
    for label, texts in enumerate(answers):
        for wanted in dict.fromkeys(frozenset(_tokens(text)) for text in texts):
            hits = (_windows(numpy.array([word in wanted for word in words])) & is_new).cumsum(1)
            f1 = (2 * hits / (counts + len(wanted)).clip(min=1) * is_span).ravel()
            if len(spans := numpy.flatnonzero(f1 >= ENOUGH)):
                yield Matches(label, spans, (f1[spans] / f1.max()) ** _SHARPNESS)


def _are_whole(lines: Sequence[Sequence[str]], is_word: numpy.ndarray) -> numpy.ndarray:
    """Whether each span keeps to its clause, closes its brackets and has no loose end."""
    words, sizes = [word for line in lines for word in line], list(map(len, lines))
    room = numpy.cumsum(sizes).repeat(sizes) - numpy.arange(len(words))
    is_firm = is_word & numpy.array([word not in FUNCTION_WORDS for word in words])
    steps = numpy.array([(word in ("(", "[")) - (word in (")", "]")) for word in words])
    depths = _windows(steps).cumsum(axis=1)
    parts = _windows(numpy.array([word == ";" for word in words])) & (depths == 0)
    return (
        is_firm[:, None]
        & _windows(is_firm | numpy.array([word in (")", "]", "%") for word in words]))
        & (room[:, None] > numpy.arange(MOST_WORDS))
        & (depths == 0)
        & ~numpy.logical_or.accumulate(parts | (depths < 0), axis=1)
    )


def _tokens(text: str) -> list[str]:
    return [word for word in WORD.findall(text.lower()) if word[0].isalnum()]


def _windows(values: numpy.ndarray) -> numpy.ndarray:
    return sliding_window_view(numpy.pad(values, (0, MOST_WORDS - 1)), MOST_WORDS)
