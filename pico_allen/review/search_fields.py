"""The names of the fields that a query can search."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable
from functools import lru_cache

from pico_allen.record.schemes import PHRASES, ROLES

TITLE = "title"
YEAR = "year"
UNLABELLED = ""
ROLE_FIELDS = tuple(label.field for label in ROLES.labels)
PICO_FIELDS = {label.name: label.field for label in PHRASES.labels}

# A name that is not a field of the index stands for one in its group that is.
_SYNONYMS = [(label.field, *label.aliases) for label in (*ROLES.labels, *PHRASES.labels)]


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
    """`names` as they are shown to users, with the title and the year at the end."""
    usual = [*ROLE_FIELDS, *PICO_FIELDS.values()]
    present = set(names) - {TITLE, UNLABELLED}
    return [*(name for name in usual if name in present), *sorted(present - {*usual}), TITLE, YEAR]


def resolve_field(name: str, fields: Collection[str]) -> str | None:
    """The one of `fields` that a user means by `name`, if any."""
    name = _plain(name)
    synonyms = next((group for group in _SYNONYMS if name in group), ())
    # One letter is too easily an accident, as in "I:E ratio", to stand for anything else.
    candidates = (name, *synonyms) if len(name) > 1 else (name,)
    return next((candidate for candidate in candidates if candidate in fields), None)
