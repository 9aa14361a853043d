"""EndNote's XML, which Zotero and Mendeley write too, and its tagged format (`.enw`)."""

from __future__ import annotations

import re
from collections.abc import Iterator

from pico_allen.formats.readers.shared import citations
from pico_allen.formats.readers.shared.notices import relations_in_notes
from pico_allen.formats.readers.shared.pagination import pagination
from pico_allen.formats.readers.shared.reading import Entry, Reading, register
from pico_allen.formats.readers.shared.tagged import Dialect, Fields
from pico_allen.formats.readers.shared.xml_records import Element, elements, fields_of
from pico_allen.record.document import Document
from pico_allen.streams import TextStream

_PATHS_BY_TAG = {
    "%T": ["titles/title"],
    "%X": ["abstract"],
    "%A": ["contributors/authors/author"],
    "%J": ["periodical/full-title", "titles/secondary-title"],
    "%D": ["dates/year"],
    "%8": ["dates/pub-dates/date"],
    "%K": ["keywords/keyword"],
    "%M": ["accession-num"],
    "%F": ["rec-number"],
    "%R": ["electronic-resource-num"],
    "%U": ["urls/related-urls/url", "urls/web-urls/url"],
    "%G": ["language"],
    "%W": ["remote-database-provider"],
    "%~": ["remote-database-name"],
    "%V": ["volume"],
    "%N": ["number", "issue"],
    "%P": ["pages"],
    "%9": ["work-type"],
    "%Z": ["notes"],
    "%Q": ["titles/translated-title"],
    "%(": ["orig-pub"],
}


def _to_document(fields: Fields) -> Document:
    medline = citations.is_medline(*fields.every("%W", "%~"))
    return citations.make_document(
        title=citations.best_title(*fields.every("%T"), *fields.every("%Q", "%(")),
        abstract=citations.join_abstract(fields.every("%X")),
        identifier=fields.first("%M", "%F"),
        pmid=(citations.as_pmid(*fields.every("%M")) if medline else "")
        or citations.marked_pmid(*fields.every("%M", "%U")),
        doi=citations.find_doi(*fields.every("%R")) or citations.doi_in_links(*fields.every("%U")),
        authors=fields.every("%A"),
        year=citations.find_year(*fields.every("%D", "%8")),
        journal=fields.first("%J", "%B"),
        keywords=citations.split_keywords(fields.every("%K")),
        language=fields.first("%G"),
        place=pagination(fields.first("%V"), fields.first("%N"), fields.first("%P")),
        publication_types=fields.every("%0", "%9"),
        relations=relations_in_notes(*fields.every("%Z")),
    )


TAGGED = Dialect(
    line=re.compile(r"(%\S)(?: (.*)|$)"),
    to_document=_to_document,
    content=frozenset({"%T", "%X"}),
    start="%0",
    once=frozenset({"%T"}),
)


def read_entries(stream: TextStream, reading: Reading) -> Iterator[Entry]:
    """The records of an EndNote XML file."""
    for element, line in elements(stream, reading, ("record",)):
        tagged = Fields({tag: _texts(element, paths) for tag, paths in _PATHS_BY_TAG.items()})
        tagged["%0"] = list(map(str, element.xpath("ref-type/@name")))
        yield from reading.unless_blank(_to_document(tagged), line, fields_of(element))


def _texts(element: Element, paths: list[str]) -> list[str]:
    return ["".join(found.itertext()).strip() for path in paths for found in element.findall(path)]


def _opens(head: str) -> bool:
    marks = (r"\A<[A-Za-z?!]", r"<records[\s>/]", r"<(?:xml|titles|ref-type)[\s>]")
    return all(re.search(mark, head) for mark in marks)


register("endnote-xml", read_entries, opens=_opens)
register("endnote-tagged", TAGGED.read_entries, signature="%0 [A-Z]")
