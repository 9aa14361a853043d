"""MEDLINE text: PubMed's `.nbib` and "PubMed" formats, and PMC's and ERIC's variants."""

from __future__ import annotations

import re

from pico_allen.formats import citations
from pico_allen.formats.reading import Record
from pico_allen.formats.tagged import Dialect, Fields


def _to_record(fields: Fields) -> Record:
    dois = [value for value in fields.every("LID", "AID") if "[pii]" not in value]
    return citations.make_record(
        title=citations.tidy(fields.first("TI", "BTI", "TT")),
        abstract=citations.join_abstract(fields.every("AB")),
        identifier=fields.first("PMC", "OID"),
        pmid=citations.as_pmid(*fields.every("PMID")),
        doi=citations.find_doi(*dois, fields.first("SO").partition("doi:")[2]),
        authors=fields.best("FAU", "AU") + fields.every("CN"),
        year=citations.find_year(*fields.every("DP", "DEP")),
        journal=fields.first("JT", "TA", "BTI"),
        keywords=fields.every("OT", "MH"),
        language="; ".join(fields.every("LA")),
    )


MEDLINE = Dialect(
    line=re.compile(r"([A-Z]{4}(?= ?-)|[A-Z]{2,3}(?= {1,2}-)) *-(?:\s(.*)|$)"),
    to_record=_to_record,
    content=frozenset({"TI", "BTI", "AB"}),
    start="PMID",
    once=frozenset({"PMID", "TI", "OWN"}),
    separator=re.compile(r"</?(?:pre|html|body)>"),
    glued=re.compile(r"(?<=\S)PMID- [0-9]+$"),
    wrapped=True,
)
