"""Finds where a query matches in a record that the index returned."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from pico_allen.record.document import Document
from pico_allen.review.matcher import Matcher, Span
from pico_allen.review.passages import text_passages
from pico_allen.review.query import parse_keywords
from pico_allen.review.query_tree import Near, Term, wanted_terms
from pico_allen.review.search_fields import COMPARATOR
from pico_allen.review.words import find_words

__all__ = ["Hit", "Span", "find_keywords", "make_hit", "wanted_terms"]


@dataclass(frozen=True)
class Hit:
    """
    A record that satisfies a query.

    # Parameters

    record : `dict`
        The labelled record, as it was added.
    score : `float`
        Its BM25 score; higher is better. Years and words after NOT add nothing.
    sentences : `list[int]`
        The indices of the sentences with a match, in order.
    matches : `list[tuple[int, int]]`
        Start and end of each matched word or phrase in the abstract, in code points. They are
        in order and do not overlap.
    title_matches : `list[tuple[int, int]]`
        The same for the title.
    study : `int`, optional
        The study's key in its review.
    """

    record: dict[str, Any]
    score: float
    sentences: list[int]
    matches: list[Span]
    title_matches: list[Span]
    study: int | None = None

    @property
    def document(self) -> Document:
        """The record as a `Document`."""
        return Document.from_json(self.record)


def make_hit(document: Document, score: float, terms: Iterable[Term | Near] | Matcher) -> Hit:
    """The hit for `document`, with every place where one of `terms` occurs in its own field."""
    matcher = terms if isinstance(terms, Matcher) else Matcher(terms)
    sentences = set()
    matches: list[Span] = []
    title_matches: list[Span] = []
    for passage in text_passages(document, COMPARATOR in matcher.fields):
        if passage.start is None or not (places := matcher.places(passage)):
            continue
        words, start = find_words(passage.text), passage.start
        spans = [(start + words[first].start, start + words[last].end) for first, last in places]
        if passage.sentence is None:
            title_matches += spans
        else:
            matches += spans
            sentences.add(passage.sentence)
    spans_found = _merged(matches), _merged(title_matches)
    return Hit(document.to_json(), score, sorted(sentences), *spans_found, document.study)


def find_keywords(document: Document, keywords: str) -> Hit:
    """Where a search would find each of `keywords`, such as "zinc, honey*, heart failure"."""
    return make_hit(document, 0.0, parse_keywords(keywords))


def _merged(spans: Iterable[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start < merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged
