"""Ovid's tagged files, with two-letter tags or field names, and the Cochrane Library's text."""

from __future__ import annotations

import re

from pico_allen.formats.readers.shared import citations
from pico_allen.formats.readers.shared.notices import relations_in_notes
from pico_allen.formats.readers.shared.pagination import pagination
from pico_allen.formats.readers.shared.reading import register
from pico_allen.formats.readers.shared.tagged import Dialect, Fields
from pico_allen.record.document import Document

_COUNTER = re.compile(r"\s*<[0-9]+\.? ?>$|Link to the Ovid Full Text")
_TAGS_BY_NAME = {
    "Title": "TI",
    "Abstract": "AB",
    "Author": "AU",
    "Authors": "AU",
    "Authors Full Name": "FA",
    "Source": "SO",
    "Database": "DB",
    "Unique Identifier": "UI",
    "Accession Number": "AN",
    "PMID": "PM",
    "Digital Object Identifier": "DO",
    "DOI": "DO",
    "Year of Publication": "YR",
    "Keyword Heading": "KW",
    "MeSH Subject Headings": "MH",
    "Subject Headings": "MH",
    "Language": "LG",
    "Publication Type": "PT",
    "Original Title": "OT",
    "Other Abstract": "OA",
    "Comments": "CM",
}


def _to_document(fields: Fields) -> Document:
    pmids = [value.partition(" [")[0] for value in fields.every("PM")]
    if citations.is_medline(*fields.every("DB", "ST")):
        pmids += fields.every("UI")
    source = citations.collapse(fields.first("SO"))
    authors = [re.split(r"\n|;|\s{2,}", value) for value in fields.best("FA", "AU")]
    title = re.sub(r" ?\[(?:References|Review)\]\.?$", "", citations.tidy(fields.first("TI")))
    is_untitled = title.startswith("[Not Available]")  # Its language may follow.
    return citations.make_document(
        title=citations.best_title(fields.first("OT") * is_untitled, title),
        abstract=citations.choose_abstract(
            fields.every("AB"), *([text.removeprefix("Publisher:")] for text in fields.every("OA"))
        ),
        identifier=fields.first("UI", "AN", "ID"),
        pmid=citations.as_pmid(*pmids) or citations.marked_pmid(*pmids),
        doi=citations.find_doi(*fields.every("DO", "DOI", "DI")),
        authors=[name for names in authors for name in names],
        year=citations.find_year(*fields.every("YR", "PY", "DP"), source.rpartition(", ")[2]),
        journal=fields.first("JN") or source.partition(". ")[0],
        keywords=citations.split_keywords(fields.every("KW", "KY", "MH", "SH")),
        language=fields.first("LG", "LA"),
        place=pagination(
            fields.first("VO", "VL"), fields.first("IP", "NO"), fields.first("PG"), cited=source
        ),
        publication_types=[
            kind.rstrip(".") for each in fields.every("PT") for kind in re.split(r"\n|\. +", each)
        ],
        relations=relations_in_notes(*fields.every("CM")),
    )


def _from_names(fields: Fields) -> Document:
    tagged = Fields()
    for name, values in fields.items():
        tagged.setdefault(_TAGS_BY_NAME.get(name, name), []).extend(values)
    # This layout need not name its database, but only MEDLINE has a "Unique Identifier".
    tagged.setdefault("DB", ["MEDLINE"])
    return _to_document(tagged)


OVID = Dialect(
    line=re.compile(r"([A-Z][A-Z0-9]{1,3}) {1,2}-(?:\s(.*)|$)"),
    to_document=_to_document,
    content=frozenset({"TI", "AB"}),
    once=frozenset({"VN", "UI", "TI"}),
    separator=_COUNTER,
)

OVID_NAMED = Dialect(
    line=re.compile(r"(?!Link to )([A-Z][\w /&'()-]{1,45}(?<!\.))()$"),
    to_document=_from_names,
    content=frozenset({"Title", "Abstract"}),
    separator=_COUNTER,
)

COCHRANE = Dialect(
    line=re.compile(r"([A-Z]{2}|DOI):(?:\s(.*)|$)"),
    to_document=_to_document,
    content=frozenset({"TI", "AB"}),
    separator=re.compile(r"Record #[0-9]+ of [0-9]+$"),
)

_FIRST = r"<[0-9]+\.? ?>\s*\n"
register("ovid-tagged", OVID.read_entries, signature=_FIRST + "[A-Z]{2} {1,2}- |VN {1,2}- Ovid")
register("ovid-text", OVID_NAMED.read_entries, signature=_FIRST + r"[A-Z][\w ]+\n[ \t]+\S")
register(
    "cochrane-text", COCHRANE.read_entries, signature=r"Record #[0-9]+ of [0-9]+\s*\n[A-Z]{2}: "
)
