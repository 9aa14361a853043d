"""MEDLINE text: PubMed's `.nbib` and "PubMed" formats, and PMC's and ERIC's variants."""

from __future__ import annotations

import re
from collections.abc import Iterator

from pico_allen.formats.readers.pubmed_xml import newest_first
from pico_allen.formats.readers.shared import citations
from pico_allen.formats.readers.shared.pagination import pagination
from pico_allen.formats.readers.shared.reading import Entry, Reading, register
from pico_allen.formats.readers.shared.tagged import Dialect, Fields
from pico_allen.record.document import Document
from pico_allen.record.source import Withdrawal
from pico_allen.streams import TextStream

_RELATIONS = {
    "RIN": "Retraction in",
    "PRIN": "Partial retraction in",
    "RRI": "Retracted and republished in",
    "ECI": "Expression of concern in",
    "EIN": "Erratum in",
    "CRI": "Corrected and republished in",
    "ROF": "Retraction of",
    "PROF": "Partial retraction of",
    "ECF": "Expression of concern for",
    "EFR": "Erratum for",
}
_SUPPLIER = re.compile(
    r"^(?:Publisher|Plain[ -]Language[ -]Summary|PIP|KIE|NASA|AAMC): ", re.IGNORECASE
)


def _to_document(fields: Fields) -> Document:
    dois = [value for value in fields.every("LID", "AID") if "[pii]" not in value]
    pmid, _, version = fields.first("PMID").partition(".")
    book = ["Book Chapter" if "TI" in fields else "Book"] if "BTI" in fields else []
    others = sorted(fields.every("OAB"), key=lambda text: text[:5].lower() == "plain")
    numbers = [each.removesuffix(" [pii]") for each in fields.every("LID") if "10." not in each]
    return citations.make_document(
        title=citations.best_title(*fields.every("TI", "TT", "BTI")),
        abstract=citations.choose_abstract(
            fields.every("AB"), *([_SUPPLIER.sub("", text, count=1)] for text in others)
        ),
        identifier=fields.first("PMC", "OID"),
        pmid=citations.as_pmid(pmid),
        pmid_version=int(version[:4]) if version.isdecimal() else 0,
        doi=citations.find_doi(*dois, fields.first("SO").partition("doi:")[2]),
        authors=fields.best("FAU", "AU") + fields.every("CN"),
        year=citations.find_year(*fields.every("DP", "DEP")),
        journal=fields.first("JT", "TA", "BTI"),
        keywords=fields.every("OT", "MH"),
        language="; ".join(fields.every("LA")),
        place=pagination(
            fields.first("VI"),
            fields.first("IP"),
            fields.first("PG") or next((each for each in numbers if len(each) < 12), ""),
        ),
        publication_types=fields.every("PT") + book,
        relations=[words for tag, words in _RELATIONS.items() if tag in fields],
    )


def _is_cut(last: Fields, previous: Fields) -> bool:
    """PubMed opens an article with its status, and closes it with its source."""
    if "SO" in last or "BTI" in last:
        return False
    in_mid_sentence = next(reversed(last)) == "AB" and last.first("AB")[-1:].isalnum()
    return "STAT" in last or "SO" in previous or "TI" not in last or in_mid_sentence


def read_entries(stream: TextStream, reading: Reading) -> Iterator[Entry | Withdrawal]:
    """The records of a file."""
    return newest_first(MEDLINE.read_entries(stream, reading))


MEDLINE = Dialect(
    line=re.compile(r"([A-Z]{4}(?= ?-)|[A-Z]{2,3}(?= {1,2}-)) *-(?:\s(.*)|$)"),
    to_document=_to_document,
    content=frozenset({"TI", "BTI", "AB"}),
    start="PMID",
    once=frozenset({"PMID", "TI", "OWN"}),
    separator=re.compile(r"</?(?:pre|html|body)>"),
    glued=re.compile(r"(?<=\S)PMID- [0-9]+$"),
    wrapped=True,
    is_cut=_is_cut,
)

register(
    "medline",
    read_entries,
    # PubMed's page in this format, saved by a browser.
    opens=re.compile(r"<[A-Za-z?!](?s:.*?)\nPMID- ").match,
    signature=r"PMID ?- *[0-9]|PMC - PMC|OWN - |STAT- ",
    # RIS has these tags too, but closes its records.
    hint=r"(?m)\A(?!(?s:.*)^ER {1,2}-[ \t]*$)(?s:.*?)^(?:TI|AB)  - ",
)
