"""A document's title and sentences, made ready once for every finder of facts."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

from pico_allen.extraction.own_work import is_own
from pico_allen.record.document import Document
from pico_allen.record.facts import Fact, Origin
from pico_allen.record.schemes import spell_out
from pico_allen.text.pdf_text import CleanText, clean

#: A number with its separators, a word, or one mark.
TOKEN = re.compile(r"[a-z]\w*|\d{1,3}(?: \d{3})+(?![\w%]|[.,]\d)|\d+(?:[.,]\d+)*|\w+|\S")

_SPACE = re.compile(r"[^\S ]")
# One character for one, so that offsets hold. İ is the one letter whose lower case is longer.
_FOLDED = {"-": "[\u2010-\u2015\u2212]", ".": "[·∙•](?<=\\d.)(?=\\d)", "'": "’", "i": "İ"}
_FOLDS = [(re.compile(pattern), plain) for plain, pattern in _FOLDED.items()]


class Line:
    """
    The title, or one sentence.

    # Attributes

    text : `str`
        As it would be typed: without a PDF's ligatures and hyphens at line ends.
    lower : `str`
        `text` in lower case with plain dashes and decimal points, character for character.
    tokens : `list[str]`
        The words, numbers and marks of `lower`.
    role : `str`
        Such as `"methods"`; `"title"` for the title, and `""` if it has none.
    is_own : `bool`
        Whether it tells of this study, and not of earlier or future ones.
    field, start, end
        Where it is in the text as given.
    """

    def __init__(self, whole: CleanText, field: str, span: Sequence[int], role: str) -> None:
        self.field, self.role, (self.start, self.end) = field, role, span
        self._whole = whole
        self._shift, stop = whole.clean_span(*span)
        text = folded = whole.text[self._shift : stop]
        if not (text.isascii() and text.isprintable()):
            folded = text = _SPACE.sub(" ", text)
            for pattern, plain in _FOLDS:
                folded = pattern.sub(plain, folded)
        self.text, self.lower = text, folded.lower()
        self.tokens: list[str] = TOKEN.findall(self.lower)
        self.is_own = field == "title" or is_own(self.lower.replace("-", " "), role, self.tokens)

    @classmethod
    def of(cls, text: str, field: str = "abstract", role: str = "") -> Line:
        """The whole of a text as one line."""
        return cls(clean(text), field, (0, len(text)), role)

    @cached_property
    def spans(self) -> list[tuple[int, int]]:
        """Where each token is in `text`."""
        return [match.span() for match in TOKEN.finditer(self.lower)]

    def given_span(self, start: int, end: int) -> tuple[int, int]:
        """Where `text[start:end]` is in the title or abstract as it was given."""
        return self._whole.given_span(self._shift + start, self._shift + end)

    def own_span(self, start: int, end: int) -> tuple[int, int]:
        """Where a span of the title or abstract is in `text`, cut to fit."""
        start, end = self._whole.clean_span(start, end)
        return max(start - self._shift, 0), min(end - self._shift, len(self.text))

    def words(self, start: int, end: int) -> str:
        """`text[start:end]`, with single spaces."""
        return " ".join(self.text[start:end].split())

    def fact(
        self,
        kind: str,
        value: Any,
        span: tuple[int, int],
        origin: Origin = "rule",
        probability: float | None = None,
        **details: Any,
    ) -> Fact:
        """A fact that points at `span` of `text`."""
        return Fact(kind, value, origin, self.field, *self.given_span(*span), probability, details)


class Prose:
    """A title, and the sentences of its abstract."""

    def __init__(self, title: Line, sentences: list[Line]) -> None:
        self.title, self.sentences = title, sentences
        self.lines = [title, *sentences]
        #: The sentences about this study.
        self.own = [line for line in sentences if line.is_own]

    @classmethod
    def of(cls, document: Document) -> Prose:
        """The prose of a labelled document."""
        abstract, offsets = clean(document.abstract), document.offsets
        labels = document.labels.best if document.labels else ()
        names = {label: spell_out(label or "").lower() for label in set(labels)}
        roles = [names[label] for label in labels] + [""] * len(offsets)
        sentences = [
            Line(abstract, "abstract", span, role)
            for span, role in zip(offsets, roles, strict=False)
        ]
        return cls(Line.of(document.citation.title, "title", "title"), sentences)


class Cue:
    """A pattern that is tried only near one of its `needles`, since plain search is far quicker."""

    #: How far before its first needle a match may start.
    _REACH = 90

    def __init__(self, needles: str, pattern: str) -> None:
        self._needles, self._pattern = needles.split("|"), re.compile(pattern)

    def _start(self, text: str) -> int | None:
        first = -1
        for needle in self._needles:
            if needle in text and (first < 0 or text.find(needle) < first):
                first = text.find(needle)
        return None if first < 0 else max(first - self._REACH, 0)

    def search(self, text: str) -> re.Match[str] | None:
        """The first match."""
        start = self._start(text)
        return None if start is None else self._pattern.search(text, start)

    def finditer(self, text: str) -> Iterator[re.Match[str]]:
        """Every match."""
        start = self._start(text)
        return iter(()) if start is None else self._pattern.finditer(text, start)
