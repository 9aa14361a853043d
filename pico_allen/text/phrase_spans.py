"""Labelled phrases: reading gold ones, and making them from the probabilities of words."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy

from pico_allen.errors import InputError
from pico_allen.text.abstract import Abstract
from pico_allen.text.pdf_text import CleanText, clean

_CLOSERS = {"(": ")", "[": "]"}
_HYPHENS = "-\u2010\u2011"
_ARTICLES = frozenset({"a", "an", "the"})
_PARTICIPLES = frozenset({"controlled", "treated", "related", "associated", "matched"})
# In lower case only, so that "vitamin A" keeps its last word.
FUNCTION_WORDS = frozenset(
    {"a", "an", "the", "and", "or", "but", "of", "in", "on", "at", "to", "for", "from", "by"}
    | {"with", "as", "than", "that", "which", "who", "whom", "was", "were", "is", "are", "be"}
    | {"been", "had", "has", "have", "their", "its", "per"}
)


class Phrase(NamedTuple):
    """Code points `start` to `end` of the title, or else of the abstract."""

    label: str
    start: int
    end: int
    in_title: bool = False


class Line(NamedTuple):
    """What a phrase model reads in one go: the title, or a sentence without its heading."""

    text: str
    start: int  # In `source.text`
    in_title: bool
    source: CleanText

    def given_span(self, start: int, end: int) -> tuple[int, int]:
        """Where `text[start:end]` lies in the title or the abstract as it was given."""
        return self.source.given_span(self.start + start, self.start + end)


def lines_of(abstract: Abstract) -> list[Line]:
    """The title, if there is one, and then each sentence that models see."""
    title, body = clean(abstract.title), clean(abstract.text)
    lines = [Line(title.text, 0, True, title)]
    for sentence in abstract.sentences:
        if sentence.is_content:
            start, end = body.clean_span(sentence.body_start, sentence.end)
            lines.append(Line(body.text[start:end], start, False, body))
    return [line for line in lines if line.text.strip()]


def gold_phrases(abstract: Abstract, labels: Sequence[str] | None) -> list[Phrase] | None:
    """
    A record's `phrases` and `title_phrases`, checked; `None` if it has neither key.

    Without `labels`, any text is a label.
    """
    if "phrases" not in abstract.record and "title_phrases" not in abstract.record:
        return None
    found = []
    for key, text in (("phrases", abstract.text), ("title_phrases", abstract.title)):
        given = abstract.record.get(key, [])
        if not isinstance(given, list):
            raise InputError(f'"{key}" must be a list')
        for number, phrase in enumerate(given, start=1):
            label, start, end = _checked(phrase, f'item {number} of "{key}"', text, labels)
            found.append(Phrase(label, start, end, key == "title_phrases"))
    return found


def _checked(
    phrase: Any, name: str, text: str, labels: Sequence[str] | None
) -> tuple[str, int, int]:
    if not isinstance(phrase, Mapping) or not {"label", "start", "end"} <= phrase.keys():
        raise InputError(f'{name} must be an object with "label", "start" and "end"')
    label, start, end = phrase["label"], phrase["start"], phrase["end"]
    if labels is None and not (isinstance(label, str) and label.strip()):
        raise InputError(f'{name} needs some text as its "label", not {label!r}')
    if labels is not None and label not in labels:
        raise InputError(f"{name} has unknown label {label!r}; the labels are {', '.join(labels)}")
    # Tables with gaps in them save whole numbers as 5.0.
    if not all(type(edge) in (int, float) and edge % 1 == 0 for edge in (start, end)):
        raise InputError(f'{name} needs whole numbers as "start" and "end", not {start!r}, {end!r}')
    if not 0 <= start < end <= len(text):
        raise InputError(f"{name} runs from {start} to {end} in {len(text)} characters")
    return label, int(start), int(end)


def join_words(
    text: str, words: Sequence[tuple[int, ...]], chosen: numpy.ndarray, noun_phrases: bool = False
) -> Iterator[tuple[int, int]]:
    """
    The first and last word of each phrase in a line, given the sorted indices of chosen words.

    A phrase takes in the whole of a hyphenated word. It loses the punctuation and function words
    at its ends, but keeps a `%` and closes its brackets. With `noun_phrases`, it keeps a leading
    article, and "placebo" does not take in the rest of "placebo-controlled".
    """

    def word(index: int) -> str:
        return text[words[index][0] : words[index][1]].lower()

    def is_loose(index: int) -> bool:
        start, end = words[index][:2]
        is_function_word = text[start:end] in FUNCTION_WORDS
        hyphenated = is_hyphen(index - 1) or is_hyphen(index + 1)
        return not text[start].isalnum() or (is_function_word and not hyphenated)

    def is_hyphen(index: int) -> bool:
        if not 0 < index < len(words) - 1:
            return False
        at = words[index][0]
        return text[at] in _HYPHENS and text[at - 1].isalnum() and text[at + 1].isalnum()

    runs: list[list[int]] = []
    for first in chosen.tolist():
        if (runs and runs[-1][1] >= first) or is_hyphen(first):
            continue
        last = first
        while is_hyphen(last + 1) and not (noun_phrases and word(last + 2) in _PARTICIPLES):
            last += 2
        while is_hyphen(first - 1):
            first -= 2
        if runs and runs[-1][1] >= first - 1:
            runs[-1][1] = last
        else:
            runs.append([first, last])
    for first, last in runs:
        while first <= last and is_loose(first) and not (noun_phrases and word(first) in _ARTICLES):
            first += 1
        while first <= last and is_loose(last):
            last -= 1
        if first > last or (noun_phrases and first == last and word(first) in _ARTICLES):
            continue
        while last + 1 < len(words):
            so_far, following = text[words[first][0] : words[last][1]], text[words[last + 1][0]]
            closes = any(
                following == closer and so_far.count(opener) > so_far.count(closer)
                for opener, closer in _CLOSERS.items()
            )
            if not closes and following != "%":
                break
            last += 1
        yield first, last
