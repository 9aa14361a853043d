"""Finds where a query matches in a record that the index returned."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from pico_allen.record.document import Document
from pico_allen.review.passages import passages_of
from pico_allen.review.query import And, Node, Not, Or, Term
from pico_allen.review.words import find_words, words_and_stems

Span = tuple[int, int]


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


def wanted_terms(node: Node, negated: bool = False) -> Iterator[Term]:
    """The terms of a query whose presence counts in a record's favour."""
    if isinstance(node, Term) and not negated:
        yield node
    elif isinstance(node, Not):
        yield from wanted_terms(node.part, not negated)
    elif isinstance(node, And | Or):
        for part in node.parts:
            yield from wanted_terms(part, negated)


def make_hit(document: Document, score: float, terms: list[Term]) -> Hit:
    """The hit for `document`, with every place where one of `terms` occurs in its own field."""
    sentences = set()
    matches: list[Span] = []
    title_matches: list[Span] = []
    for passage in passages_of(document):
        applicable = [term for term in terms if term.covers(passage.layer)]
        if not applicable:
            continue
        texts, stems = words_and_stems(passage.text)
        places = [place for term in applicable for place in _occurrences(term, texts, stems)]
        if not places:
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


def _occurrences(term: Term, texts: list[str], stems: list[str]) -> Iterator[Span]:
    """The indices of the first and the last word of each occurrence."""
    wanted = [word.stem for word in term.words]
    has_star = any(term.starred)
    if not has_star and wanted[0] not in stems:
        return
    for first in range(len(stems) - len(wanted) + 1):
        end = first + len(wanted)
        if stems[first:end] == wanted or (has_star and _fits_as_written(term, texts[first:end])):
            yield first, end - 1


def _fits_as_written(term: Term, texts: list[str]) -> bool:
    return all(
        text.startswith(word.text) if starred else text == word.text
        for text, word, starred in zip(texts, term.words, term.starred, strict=True)
    )


def _merged(spans: Iterable[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start < merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged
