"""RIS, in its vendors' dialects, and RefWorks' tagged format, which has much the same tags."""

from __future__ import annotations

import re

from pico_allen.formats.readers.shared import citations
from pico_allen.formats.readers.shared.notices import relations_in_notes
from pico_allen.formats.readers.shared.pagination import pagination
from pico_allen.formats.readers.shared.reading import register
from pico_allen.formats.readers.shared.tagged import Dialect, Fields
from pico_allen.record.document import Document

_LINKS = ("UR", "L1", "L2", "L3", "LK", "UL")
# Ovid names its MEDLINE segments med1, medl, medp, prem, mesx and so on.
_OVID_MEDLINE_LINK = re.compile(r"[?&]D=(?:med\w*|p?prem\w*|mes[xz]|pmnm\w*)&\S*?\bAN=([0-9]+)\b")
_MAIN_TAGS = "TI|T1|AB|N2|AU|A1|PY|Y1|DO|KW|JO|JF|T2"


def _pmid(fields: Fields) -> str:
    database = " ".join(fields.every("DB", "DP", "DS"))
    links = fields.every(*_LINKS)
    known = fields.every("PMID", "PM")
    if citations.is_medline(database):
        # EndNote puts its own record number in ID, where Ovid puts the PMID.
        known += fields.every("AN")
        if "ovid medline" in database.lower() and not fields.every("AN"):
            known += [value for value in fields.every("ID") if len(value) > 5]
    if "scopus" in database.lower():
        known += fields.every("C2")
    if "embase" in database.lower() or fields.first("U2").startswith("L"):
        known += fields.every("C5")
    known += _OVID_MEDLINE_LINK.findall(" ".join(links))
    return (
        citations.as_pmid(*known)
        or citations.marked_pmid(*fields.every("AN", "C3", "C2", "ID"), *links)
        or citations.pmid_in_notes(*fields.every("N1", "M2", "NO"))
    )


def _to_document(fields: Fields) -> Document:
    other_dois = [value for value in fields.every("L3", "M3", "N1") if _is_doi(value)]
    title = fields.first("TI", "T1", "CT", "BT", "TT", "ST")
    kinds = [kind for kind in fields.every("TY", "RT") if kind != "JOUR"]
    kinds += [kind for kind in fields.every("PT", "M3") if not _is_doi(kind) and "/10." not in kind]
    journals = fields.every("JF", "T2", "JO", "JA", "J2", "J1", "SO", "BT")
    return citations.make_document(
        title=citations.best_title(title, *fields.every("TT", "OP" if "TY" in fields else "OT")),
        abstract=citations.choose_abstract(fields.every("AB"), fields.every("N2")),
        identifier=fields.first("AN", "ID"),
        pmid=_pmid(fields),
        doi=citations.find_doi(*fields.every("DO", "DOI", "DI"), *other_dois)
        or citations.doi_in_links(*fields.every(*_LINKS)),
        # A final comma tells EndNote that the name is a group's.
        authors=[
            n.rstrip(",") for value in fields.best("AU", "A1") for n in re.split("[\n;]", value)
        ],
        year=citations.find_year(*fields.every("PY", "Y1", "YR", "DA")),
        journal=next((journal for journal in journals if journal != title), ""),
        keywords=citations.split_keywords(fields.every("KW", "K1")),
        language=fields.first("LA"),
        place=pagination(
            fields.first("VL", "VO"),
            fields.first("IS"),
            fields.first("SP", "C7"),
            fields.first("EP" if "TY" in fields else "OP"),
        ),
        publication_types=kinds,
        relations=relations_in_notes(*fields.every("N1", "NO", "CM")),
    )


def _is_doi(value: str) -> bool:
    return value[:4].lower().startswith(("10.", "doi:"))


RIS = Dialect(
    line=re.compile(
        rf"\s*([A-Z][A-Z0-9]{{1,4}}(?=  -)|(?:{_MAIN_TAGS})(?=\s+-(?:\s|$))|ER(?=\s*-$))"
        r"\s*-?(.*)"
    ),
    loose_line=re.compile(r"\s*([A-Z][A-Z0-9])\s*[-–](?:\s(.*)|$)"),
    to_document=_to_document,
    content=frozenset({"TI", "T1", "AB", "N2"}),
    start="TY",
    end="ER",
    once=frozenset({"TI", "T1"}),
    separator=re.compile(r"Record #[0-9]+ of [0-9]+$|Link to the Ovid Full Text"),
    glued=re.compile(r"TY  - +[A-Z]{3,7}$"),
)

REFWORKS = Dialect(
    line=re.compile(r"([A-Z][A-Z0-9]|PMC?ID) (.*)"),
    to_document=_to_document,
    content=frozenset({"T1", "AB"}),
    start="RT",
)

register(
    "ris",
    RIS.read_entries,
    signature=r"[ \t]*TY\s{0,3}[-–][ \t\xa0]*\w*[ \t]*$|[ \t]*TY  - ",
    hint=r"(?m)^ER {1,2}-[ \t]*$",
)
register("refworks-tagged", REFWORKS.read_entries, signature=r"RT [A-Z][\w ,/]+\n+[A-Z][A-Z0-9] \S")
