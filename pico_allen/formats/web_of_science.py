"""Web of Science's plain text (`.ciw`, `savedrecs.txt`)."""

from __future__ import annotations

import re

from pico_allen.formats import citations
from pico_allen.formats.reading import Record
from pico_allen.formats.tagged import Dialect, Fields


def _to_record(fields: Fields) -> Record:
    return citations.make_record(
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
    )


WEB_OF_SCIENCE = Dialect(
    line=re.compile(r"(?!FN |VR |EF)([A-Z][A-Z0-9])(?: (.*)|$)"),
    to_record=_to_record,
    content=frozenset({"TI", "AB"}),
    start="PT",
    end="ER",
    separator=re.compile(r"FN |VR |EF(?:$|FN )"),
    wrapped=True,
    lists=frozenset({"AU", "AF", "BA", "BF", "BE", "CA", "C1", "CR"}),
)
