"""
Decides whether two records are the same study.

In doubt they are not: a study listed twice is a nuisance, but one overwritten is lost.
"""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Mapping
from typing import NamedTuple

from pico_allen.search.passages import Record, year_of
from pico_allen.search.words import words_and_stems

_TELLING_TITLE = 4  # Fewer words than this cannot outweigh a DOI.


class Identity(NamedTuple):
    """
    What a stored record is found by; each is a column of the `studies` table.

    Exports number their rows, and JSONL ids may repeat, so an `id` counts only together with
    the title (or failing that the abstract) in `text_key`, or with its place in `place_key`.
    """

    pmid: str | None
    doi: str | None
    text_key: bytes
    place_key: bytes | None

    def contradicts(self, other: Identity) -> bool:
        """Whether the two have different PMIDs, or different DOIs."""
        pairs = ((self.pmid, other.pmid), (self.doi, other.doi))
        return any(ours and theirs and ours != theirs for ours, theirs in pairs)


def clean_pmid(value: object) -> str | None:
    """A PMID as bare digits, or `None` for anything else, such as "" and "NA"."""
    match = re.fullmatch(r"(?i)\s*(?:pmid:?\s*)?0*([1-9][0-9]*)(?:\.0)?\s*", str(value))
    return match[1] if match else None


def identity_of(record: Record) -> Identity:
    """The identity of a labelled record."""
    doi = re.search(r"10\.[0-9.]+/[!-~]+", str(record.get("doi")).lower())
    names = (record.get(key) for key in ("id", "abstract_id"))
    name = next((str(value) for value in names if value not in (None, "")), None)
    title, abstract = (" ".join((record.get(key) or "").split()) for key in ("title", "abstract"))
    text: list[object] = [name, title.casefold(), year_of(record)]
    if not (name and title):
        text.append(abstract or [record.get("authors"), record.get("journal")])
    source = record.get("source")
    source = source if isinstance(source, Mapping) else {}
    place = [name, source.get("file"), source.get("position")]
    return Identity(
        clean_pmid(record.get("pmid")),
        doi[0].rstrip(".") if doi else None,
        _digest(text),
        _digest(place) if name and source.get("file") not in (None, "-") else None,
    )


def same_study(column: str, record: Record, stored: Record) -> bool:
    """Whether `record` is a copy of `stored`, given that their identities agree in `column`."""
    if column in ("pmid", "text_key"):
        return True
    if column == "place_key":  # A new export may take an old one's file name.
        ours, theirs = (
            _stems(copy, "title") | _stems(copy, "abstract") for copy in (record, stored)
        )
        return _mostly_shared(ours, theirs)
    # A supplement's conference abstracts may all bear its DOI.
    ours, theirs = _stems(record, "title"), _stems(stored, "title")
    return (
        min(len(ours), len(theirs)) < _TELLING_TITLE
        or ours <= theirs
        or theirs <= ours
        or 4 * len(ours & theirs) >= 3 * len(ours | theirs)
        or _mostly_shared(_stems(record, "abstract"), _stems(stored, "abstract"))
    )


def _stems(record: Record, key: str) -> set[str]:
    return set(words_and_stems(record.get(key) or "")[1])


def _mostly_shared(ours: set[str], theirs: set[str]) -> bool:
    return 2 * len(ours & theirs) > len(ours | theirs)


def _digest(parts: list[object]) -> bytes:
    return hashlib.sha256(json.dumps(parts, default=str).encode()).digest()[:16]
