"""Hits as text for a terminal."""

from __future__ import annotations

import re

from pico_allen.search.hits import Hit, Span
from pico_allen.search.passages import Record, year_of
from pico_allen.text.labels import spell_out

# A record must not be able to move the cursor, recolour the screen or reverse the text.
_UNPRINTABLE = re.compile(r"[\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]+")
_BOLD, _PLAIN = "\x1b[1m", "\x1b[0m"


def describe(hit: Hit, rank: int, *, bold: bool) -> str:
    """A hit's title, citation and matching sentences, with the matches in bold if `bold`."""
    record = hit.record
    title = record.get("title") or ""
    heading = _marked(title, (0, len(title)), hit.title_matches if bold else [])
    lines = [f"{rank}. {heading or '(no title)'}", _citation(record)]
    for sentence in hit.sentences:
        text = _marked(record["abstract"], record["offsets"][sentence], hit.matches if bold else [])
        label = record["labels"][sentence] if record.get("labels") else None
        names = [label] if isinstance(label, str) else label or []
        role = _printable(", ".join(map(spell_out, names)))
        headed = text.casefold().startswith(f"{role.casefold()}:")
        lines.append(f"{role}: {text}" if role and not headed else text)
    return "\n   ".join(filter(None, lines))


def _citation(record: Record) -> str:
    authors = record.get("authors")
    if isinstance(authors, list) and authors:
        authors = f"{authors[0]} et al." if len(authors) > 1 else authors[0]
    names = {"pmid": "PMID", "doi": "DOI"}
    identifiers = [f"{name} {record[key]}" for key, name in names.items() if record.get(key)]
    if not identifiers and record.get("id") is not None:
        identifiers = [f"id {record['id']}"]
    parts = [authors, year_of(record), record.get("journal"), *identifiers]
    return _printable(" | ".join(str(part) for part in parts if part))


def _marked(text: str, within: Span, matches: list[Span]) -> str:
    position, last = within
    pieces = []
    for start, end in matches:
        if position <= start and end <= last:
            pieces += [_printable(text[position:start]), _BOLD, _printable(text[start:end]), _PLAIN]
            position = end
    return "".join([*pieces, _printable(text[position:last])]).strip()


def _printable(text: str) -> str:
    return _UNPRINTABLE.sub(" ", text)
