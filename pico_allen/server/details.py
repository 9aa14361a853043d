"""What the page shows of a document beyond its record."""

from __future__ import annotations

from typing import Any, NamedTuple

from pico_allen.extraction import with_facts
from pico_allen.record.document import Document
from pico_allen.record.facts import DESIGN, NOTICE, SAMPLE_SIZE, Fact, by_column
from pico_allen.review.hits import Hit, find_keywords
from pico_allen.review.query import QueryError


class Keywords(NamedTuple):
    """The reviewer's words for inclusion and for exclusion, each list between commas."""

    include: str = ""
    exclude: str = ""


def details_of(document: Document) -> dict[str, Any]:
    """Its facts as the evidence table has them, and the length of each inline heading."""
    facts = with_facts(document).facts or ()
    columns = by_column(fact for fact in facts if fact.kind != NOTICE)
    return {
        "study_design": document.value_of(DESIGN),
        "sample_size": document.value_of(SAMPLE_SIZE),
        "heading_lengths": document.heading_lengths(),
        "cells": [_cell(column, found) for column, found in columns.items()],
        "notices": [fact.text for fact in facts if fact.kind == NOTICE and fact.text],
    }


def without_matches(document: Document) -> Hit:
    """A stored document, in the shape of a search's hit."""
    return Hit(document.to_json(), 0.0, [], [], [], document.study)


def described(hit: Hit, keywords: Keywords) -> dict[str, Any]:
    """A hit with its details, and where the keywords are in it."""
    document = hit.document
    lists = {name: words for name, words in keywords._asdict().items() if words.strip()}
    marks = {name: _marks(document, words) for name, words in lists.items()}
    return vars(hit) | {"details": details_of(document), "keywords": marks}


def _marks(document: Document, words: str) -> dict[str, Any]:
    try:
        found = find_keywords(document, words)
    except QueryError as error:  # A slip in the keywords must not hide the record.
        return {"matches": [], "title_matches": [], "error": error.cause}
    return {"matches": found.matches, "title_matches": found.title_matches}


def _cell(column: str, facts: list[Fact]) -> dict[str, Any]:
    items = [fact.to_json() | {"text": fact.text} for fact in facts if fact.text]
    return {"column": column, "origin": facts[0].origin, "facts": items}
