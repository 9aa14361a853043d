"""MEDLINE text: PubMed's `.nbib` and "PubMed" formats, and PMC's and ERIC's variants."""

from __future__ import annotations

import re

from pico_allen.formats.readers.shared import citations
from pico_allen.formats.readers.shared.reading import register
from pico_allen.formats.readers.shared.tagged import Dialect, Fields
from pico_allen.record.document import Document


def _to_document(fields: Fields) -> Document:
    dois = [value for value in fields.every("LID", "AID") if "[pii]" not in value]
    return citations.make_document(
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
    to_document=_to_document,
    content=frozenset({"TI", "BTI", "AB"}),
    start="PMID",
    once=frozenset({"PMID", "TI", "OWN"}),
    separator=re.compile(r"</?(?:pre|html|body)>"),
    glued=re.compile(r"(?<=\S)PMID- [0-9]+$"),
    wrapped=True,
)

register(
    "medline",
    MEDLINE.read_entries,
    # PubMed's page in this format, saved by a browser.
    opens=re.compile(r"<[A-Za-z?!](?s:.*?)\nPMID- ").match,
    signature=r"PMID ?- *[0-9]|PMC - PMC|OWN - |STAT- ",
    # RIS has these tags too, but closes its records.
    hint=r"(?m)\A(?!(?s:.*)^ER {1,2}-[ \t]*$)(?s:.*?)^(?:TI|AB)  - ",
)
