"""A source of nested records, JSON or XML, described by where it keeps each field."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from pico_allen.formats.readers.shared import citations
from pico_allen.formats.readers.shared.languages import best_abstract
from pico_allen.formats.readers.shared.markup import sections_of, tidy
from pico_allen.formats.readers.shared.pagination import pagination
from pico_allen.record.document import Document

_FAMILY = "non-dropping-particle family lastName"
_GIVEN = "given firstName dropping-particle"
_WHOLE_NAME = "literal name display_name fullName collectiveName #text"


class FieldTable(NamedTuple):
    """
    Each field's paths, separated by spaces, the best first.

    A path such as `authorships/author/display_name` passes through lists. A step such as
    `ui[@type=doi]` takes only the objects that have that value.
    """

    title: str
    abstract: str = ""
    identifier: str = ""
    pmid: str = ""
    doi: str = ""
    authors: str = ""
    year: str = ""
    journal: str = ""
    keywords: str = ""
    language: str = ""
    volume: str = ""
    issue: str = ""
    pages: str = ""
    last_page: str = ""
    publication_types: str = ""
    relations: str = ""

    def to_document(self, record: object, **known: Iterable[str]) -> Document:
        """The tidy fields of `record`. `known` has the values that no path can give."""
        found = {
            name: [*filter(None, known.get(name, ())), *texts(record, paths)]
            for name, paths in self._asdict().items()
        }
        first = {name: next(iter(each), "") for name, each in found.items()}
        authors = next(filter(None, (values(record, path) for path in self.authors.split())), [])
        wholes = [citations.join_abstract([text]) for text in found["abstract"]] or [""]
        abstract = wholes[best := best_abstract(wholes)]
        # Sections stand for the abstract only if no translation or notice was taken out of it.
        is_whole = abstract and abstract == tidy(found["abstract"][best])
        sections = sections_of(found["abstract"][best]) if is_whole else []
        headed = any(section["heading"] for section in sections)
        return citations.make_document(
            title=citations.best_title(*found["title"]),
            abstract=" ".join(str(each["text"]) for each in sections) if headed else abstract,
            sections=sections if headed else (),
            identifier=first["identifier"],
            pmid=citations.as_pmid(*found["pmid"]) or citations.marked_pmid(*found["pmid"]),
            doi=citations.find_doi(*found["doi"]),
            authors=map(person, authors) if authors else known.get("authors", ()),
            year=citations.find_year(*found["year"]),
            journal=first["journal"],
            keywords=map(tidy, found["keywords"]),
            language=first["language"],
            place=pagination(first["volume"], first["issue"], first["pages"], first["last_page"]),
            publication_types=found["publication_types"],
            relations=found["relations"],
        )


def values(record: Any, paths: str) -> list[Any]:
    """Whatever lies at `paths`, with no list left in it."""
    found = []
    for path in paths.split():
        level = list(_flat([record]))
        for step in path.split("/"):
            name, _, condition = step.rstrip("]").partition("[")
            level = list(_flat(each.get(name) for each in level if isinstance(each, Mapping)))
            if condition:
                key, _, value = condition.partition("=")
                level = [e for e in level if isinstance(e, Mapping) and e.get(key) == value]
        found += level
    return found


def texts(record: Any, paths: str) -> list[str]:
    """The texts and numbers at `paths`."""
    plain = (
        each.get("#text") if isinstance(each, Mapping) else each for each in values(record, paths)
    )
    whole = (int(each) if type(each) is float and each.is_integer() else each for each in plain)
    return [text for each in whole if type(each) in (str, int) and (text := str(each).strip())]


def person(author: Any) -> str:
    """An author's name, from a text or from an object with its parts."""
    if not isinstance(author, Mapping):
        return str(author)
    family = " ".join(texts(author, _FAMILY))
    given = " ".join(texts(author, _GIVEN) or texts(author, "initials"))
    if not family:
        return next(iter(texts(author, _WHOLE_NAME)), given)
    return ", ".join(filter(None, (family, given, *texts(author, "suffix"))))


def _flat(items: Iterable[Any]) -> Iterator[Any]:
    for item in items:
        if isinstance(item, list):
            yield from _flat(item)
        elif item is not None:
            yield item
