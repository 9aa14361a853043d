"""The names of the fields that a query can search."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Collection, Iterable
from functools import lru_cache

from pico_allen.record.schemes import PHRASES, ROLES

TITLE = "title"
YEAR = "year"
UNLABELLED = ""
COMPARATOR = "comparator"
DESIGN, AUTHOR, JOURNAL, KEYWORD = "design", "author", "journal", "keyword"
PMID, DOI, DECISION = "pmid", "doi", "decision"
#: The fields that are no part of the title or the abstract.
RECORD_FIELDS = (DESIGN, AUTHOR, JOURNAL, KEYWORD, PMID, DOI, DECISION)
ROLE_FIELDS = tuple(label.field for label in ROLES.labels)
PICO_FIELDS = {label.name: label.field for label in PHRASES.labels}
USUAL_FIELDS = (*ROLE_FIELDS, *PICO_FIELDS.values(), COMPARATOR, *RECORD_FIELDS)

# A name that is not a field of the index stands for one in its group that is.
_SYNONYMS = [(label.field, *label.aliases) for label in (*ROLES.labels, *PHRASES.labels)]
_SYNONYMS += [
    (COMPARATOR, "comparators", "comparison", "control"),
    (DESIGN, "study_design"),
    (AUTHOR, "authors"),
    (KEYWORD, "keywords", "mesh"),
]
_DOI = re.compile(r"10\.\d{4,9}/\S+")


def _plain(name: str) -> str:
    return "_".join(re.findall(r"[^\W_]+", name.casefold()))


@lru_cache(maxsize=1024)
def field_of(label: str) -> str:
    """The field that holds the sentences labelled `label`: "Study design" is `study_design`."""
    name = _plain(label)
    if name in (TITLE, YEAR) or name.isdigit() or not name:
        return f"label_{name}".rstrip("_")
    return name


def in_order(names: Iterable[str]) -> list[str]:
    """`names` as they are shown to users, with the parts of the abstract first."""
    first = [*ROLE_FIELDS, *PICO_FIELDS.values(), COMPARATOR]
    last = [TITLE, YEAR, *RECORD_FIELDS]
    present = {*names, TITLE, YEAR} - {UNLABELLED}
    return [n for n in (*first, *sorted(present - {*first, *last}), *last) if n in present]


def doi_word(text: str) -> str | None:
    """The DOI in `text` as one word, so that it cannot match the start of a longer DOI."""
    if not (match := _DOI.search(text.lower())):
        return None
    doi = match[0].rstrip(".,;").encode(errors="replace")
    return str(int.from_bytes(hashlib.sha256(doi).digest()[:8]))


def resolve_field(name: str, fields: Collection[str]) -> str | None:
    """The one of `fields` that a user means by `name`, if any."""
    name = _plain(name)
    synonyms = next((group for group in _SYNONYMS if name in group), ())
    # One letter is too easily an accident, as in "I:E ratio", to stand for anything else.
    candidates = (name, *synonyms) if len(name) > 1 else (name,)
    return next((candidate for candidate in candidates if candidate in fields), None)
