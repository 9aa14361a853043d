"""Hits as text for a terminal."""

from __future__ import annotations

import re
from collections.abc import Sequence

from pico_allen.record.schemes import spell_out
from pico_allen.record.source import Citation
from pico_allen.review.hits import Hit, Span
from pico_allen.review.index import Wider

# A record must not be able to move the cursor, recolour the screen or reverse the text.
_UNPRINTABLE = re.compile(r"[\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]+")
_BOLD, _PLAIN = "\x1b[1m", "\x1b[0m"


def describe(hit: Hit, rank: int, *, bold: bool) -> str:
    """A hit's title, citation and matching sentences, with the matches in bold if `bold`."""
    document = hit.document
    title = document.citation.title
    heading = _marked(title, (0, len(title)), hit.title_matches if bold else [])
    lines = [f"{rank}. {heading or '(no title)'}", _citation(document.citation)]
    labels = document.label_rows("labels")
    for sentence in hit.sentences:
        text = _marked(document.abstract, document.offsets[sentence], hit.matches if bold else [])
        role = _printable(", ".join(map(spell_out, labels[sentence])))
        headed = text.casefold().startswith(f"{role.casefold()}:")
        lines.append(f"{role}: {text}" if role and not headed else text)
    return "\n   ".join(filter(None, lines))


def describe_wider(wider: Wider) -> str:
    """How many more records match without the fields, and the query that shows them."""
    if not wider.more:
        return "No more records match without the fields"
    records = "record matches" if wider.more == 1 else "records match"
    return f"{wider.more} more {records} without the fields: {_printable(wider.query)}"


def _citation(citation: Citation) -> str:
    authors = "".join(citation.authors[:1]) + " et al." * (len(citation.authors) > 1)
    given = {"PMID": citation.pmid, "DOI": citation.doi}
    identifiers = [f"{name} {value}" for name, value in given.items() if value]
    if not identifiers and citation.id != "":
        identifiers = [f"id {citation.id}"]
    parts = [authors, citation.year_number, citation.journal, *identifiers]
    return _printable(" | ".join(str(part) for part in parts if part))


def _marked(text: str, within: Sequence[int], matches: list[Span]) -> str:
    position, last = within
    pieces = []
    for start, end in matches:
        if position <= start and end <= last:
            pieces += [_printable(text[position:start]), _BOLD, _printable(text[start:end]), _PLAIN]
            position = end
    return "".join([*pieces, _printable(text[position:last])]).strip()


def _printable(text: str) -> str:
    return _UNPRINTABLE.sub(" ", text)
