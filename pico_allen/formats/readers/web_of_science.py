"""Web of Science's plain text (`.ciw`, `savedrecs.txt`)."""

from __future__ import annotations

import re

from pico_allen.formats.readers.shared import citations
from pico_allen.formats.readers.shared.pagination import pagination
from pico_allen.formats.readers.shared.reading import register
from pico_allen.formats.readers.shared.tagged import Dialect, Fields
from pico_allen.record.document import Document

_KINDS = {"B": "Book", "C": "Conference Paper", "S": "Book in Series", "P": "Patent"}


def _to_document(fields: Fields) -> Document:
    return citations.make_document(
        title=citations.tidy(fields.first("TI")),
        abstract=citations.join_abstract(fields.every("AB")),
        identifier=fields.first("UT"),
        pmid=citations.as_pmid(*fields.every("PM")) or citations.marked_pmid(*fields.every("UT")),
        doi=citations.find_doi(*fields.every("DI")),
        authors=fields.best("AF", "AU", "CA"),
        year=citations.find_year(*fields.every("PY", "PD", "EA")),
        journal=fields.first("SO", "JI"),
        keywords=citations.split_keywords(fields.every("DE", "ID")),
        language=fields.first("LA"),
        # PG is the number of pages.
        place=pagination(
            fields.first("VL"), fields.first("IS"), fields.first("BP", "AR"), fields.first("EP")
        ),
        publication_types=fields.every("DT") or [_KINDS.get(fields.first("PT"), "")],
    )


WEB_OF_SCIENCE = Dialect(
    line=re.compile(r"(?!FN |VR |EF)([A-Z][A-Z0-9])(?: (.*)|$)"),
    to_document=_to_document,
    content=frozenset({"TI", "AB"}),
    start="PT",
    end="ER",
    separator=re.compile(r"FN |VR |EF(?:$|FN )"),
    wrapped=True,
    lists=frozenset({"AU", "AF", "BA", "BF", "BE", "CA", "C1", "CR"}),
)

register(
    "wos-tagged",
    WEB_OF_SCIENCE.read_entries,
    signature=r"FN (?:Clarivate|Thomson|ISI)|VR 1\.0|PT [A-Z][ \t]*\n+[A-Z][A-Z0-9] \S",
)
