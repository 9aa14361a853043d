"""Where a record came from, and how its study is cited."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

LAST_YEAR = 9999


class Source(NamedTuple):
    """The export that first gave a record, its place there, and its fields as they stood."""

    file: str | None
    format: str | None
    position: int | None
    line: int | None
    fields: Mapping[str, Any]

    @property
    def is_table(self) -> bool:
        """Whether its fields are columns, whose names a person may have chosen."""
        return self.format in ("csv", "tsv", "xlsx", "xls", "xlsb", "ods")

    def flat_fields(self) -> dict[str, Any]:
        """
        The fields, with an XML record's values listed under paths such as `"titles/title"`. So
        are a web service's, except for its lists of objects, such as every reference.
        """
        if str(self.format).endswith("-json"):
            return dict(_plain_values("", self.fields))
        if not str(self.format).endswith("-xml"):
            return dict(self.fields)
        found: dict[str, Any] = {}
        for path, value in _leaves("", self.fields):
            found.setdefault(path, []).append(value)
        return found


class Citation(NamedTuple):
    """
    A study's bibliographic details.

    # Parameters

    year : `int | str`
        Text where it was given so, as "in press" is.
    journal : `str`
        Or the book, meeting or registry that the study is part of.
    keywords : `tuple[str, ...]`
        The authors' keywords, and subject headings such as MeSH.
    pages : `str`
        `"101-108"` with both numbers in full, or one page, or an article number such as `"e77"`.
    publication_types : `tuple[str, ...]`
        As the export spells them, such as `"Randomized Controlled Trial"` or `"book-chapter"`.
    pmid_version : `int`
        From 2, where PubMed has several versions of the paper under one PMID, and otherwise 0.
    """

    id: str | int = ""
    title: str = ""
    pmid: str = ""
    doi: str = ""
    authors: tuple[str, ...] = ()
    year: int | str = ""
    journal: str = ""
    keywords: tuple[str, ...] = ()
    language: str = ""
    volume: str = ""
    issue: str = ""
    pages: str = ""
    publication_types: tuple[str, ...] = ()
    pmid_version: int = 0

    @property
    def year_number(self) -> int | None:
        """The year, which other tools' JSON may give as "2020" or "2020-05-01"."""
        found = re.search(r"(?<![0-9])[0-9]{4}(?![0-9])", str(self.year))
        return int(found[0]) or None if found else None


class Original(NamedTuple):
    """The earlier record that a duplicate repeats, and what showed them to be one study."""

    file: str | None
    position: int | None
    id: str | int | None
    by: str | None


class Withdrawal(NamedTuple):
    """A PMID that a PubMed update file deletes. It travels among the documents, in file order."""

    pmid: str
    file: str = ""


def as_text(value: Any) -> str:
    """Any JSON value as one cell's text; a list of plain values is joined with semicolons."""
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, list | tuple) and not any(isinstance(item, list | dict) for item in value):
        return "; ".join(as_text(item) for item in value)
    return json.dumps(value, ensure_ascii=False, default=str)


def _plain_values(path: str, fields: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    for name, value in fields.items():
        if isinstance(value, dict):
            yield from _plain_values(f"{path}{name}/", value)
        elif value not in (None, []) and not (type(value) is list and type(value[0]) is dict):
            yield path + name, value


def _leaves(path: str, value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, list):
        for item in value:
            yield from _leaves(path, item)
    elif isinstance(value, dict):
        for name, child in value.items():
            yield from _leaves(path if name == "#text" else f"{path}/{name}", child)
    elif value != "":
        yield path[1:], value
