"""RIS for Zotero and EndNote: each record's own fields, and our findings in a note."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from pico_allen.formats.readers.ris import RIS
from pico_allen.formats.readers.shared.cells import simplify
from pico_allen.formats.readers.shared.columns import Columns
from pico_allen.formats.readers.shared.markup import collapse, tidy
from pico_allen.formats.readers.shared.pagination import split_pages
from pico_allen.formats.readers.shared.reading import Reading
from pico_allen.formats.writers.shared.characters import printable
from pico_allen.formats.writers.shared.evidence_row import (
    LEADING_COLUMNS,
    TRAILING_COLUMNS,
    evidence_row,
)
from pico_allen.formats.writers.shared.names import surname_first
from pico_allen.record.document import Document
from pico_allen.record.reporter import Reporter
from pico_allen.record.screening import DECISION_COLUMNS
from pico_allen.record.source import Citation, as_text

Tags = list[tuple[str, str]]

#: Starts each line of our note, so that the next labelling replaces it and nothing else.
_MARK = "[pico_allen]"
_OUR_LINE = re.compile(rf"(?:<p>)?{re.escape(_MARK)} [^\n]*?(?:\n|</p>|<br ?/?>|$)")
_TAG = re.compile("[A-Z][A-Z0-9]{1,4}")
_FINDINGS = [*(name for name in LEADING_COLUMNS if name not in ("Study", "Title", "Link")), "Flags"]
_FIXED_COLUMNS = {*LEADING_COLUMNS, *TRAILING_COLUMNS}

# Each type of reference, and the publication types that show it, without case or punctuation.
# The first that fits is taken, so a meeting's abstract in a journal stays an article.
_TYPES = {
    "CHAP": "chap echap chapter bookchapter booksection bookpart incollection inbook",
    "JOUR": "journalarticle articlejournal article academicjournal j",
    "CONF": "conf cpaper inproceedings conference conferencepaper conferenceproceedings "
    "paperconference proceedingsarticle proceedingspaper conferenceproceedingsarticle c",
    "BOOK": "book ebook edbook editedbook bookwhole monograph referencebook b",
    "THES": "thes thesis phdthesis mastersthesis dissertation dissertationthesis",
    "RPRT": "rprt report techreport",
    "PAT": "pat patent",
    "DATA": "data dataset",
    "ELEC": "elec webpage online trialregistration",
}
# What other formats call the details that the record itself does not hold.
_DETAILS = {
    "SN": ("issn", "issns", "isbn", "issnisbn", "sn", "%@"),
    "PB": ("publisher", "publishername", "pu", "pb", "school", "institution", "%i"),
}
_ET_AL = ("et al", "et al.", "others")
_LENT = ("TI", "AU", "PY", "DO", "UR", "KW")
_SAME_AS = {"T1": "TI", "A1": "AU", "Y1": "PY"}


def write(documents: Iterable[Document], path: Path) -> None:
    """Write one reference for each record."""
    with path.open("w", encoding="utf-8", newline="\r\n") as file:
        for document in documents:
            file.writelines(_lines(tag, value) for tag, value in _tags(document))
            file.write("ER  - \n\n")


def _tags(document: Document) -> Tags:
    row = evidence_row(document)
    fields = document.own_fields()
    tags: Tags = []
    if (document.source and document.source.format) == "ris":
        for tag in [name for name in fields if _TAG.fullmatch(name) and name != "ER"]:
            for value in _values(fields.pop(tag)):
                if (kept := _OUR_LINE.sub("", value)) or not value:
                    tags.append((tag, kept))
    if not tags:
        tags = [
            (tag, collapse(value)) for tag, value in _standard_tags(document, row, fields) if value
        ]
    elif any(each.merged for each in document.other_copies):  # Another copy may have lent these.
        present = {_SAME_AS.get(tag, tag) for tag, value in tags if value}
        lent = [pair for pair in _standard_tags(document, row, fields) if pair[0] not in present]
        tags += [(tag, collapse(value)) for tag, value in lent if value and tag in _LENT]
    kind = next((value for tag, value in tags if tag == "TY"), "JOUR")

    is_bibtex = (document.source and document.source.format) == "bibtex"
    written = {collapse(value) for _, value in tags}
    others = [
        f"{collapse(name)}: {text}"
        for name, value in fields.items()
        # With a tag in it, Zotero would take the whole note for HTML.
        if (text := _plain(_OUR_LINE.sub("", as_text(value))))
        and not (is_bibtex and name in ("title", "author", "pages"))
        # A short value, such as a screening decision of 1, may equal the volume by chance.
        and (text not in written or len(text) < 20)
    ]
    shown = {*_FINDINGS, *DECISION_COLUMNS, *(fact.column for fact in document.facts or ())}
    if document.phrases is None:  # The sentence labels are all that this model found.
        shown |= row.keys() - _FIXED_COLUMNS
    names = [name for name in row if name in shown]
    findings = [f"{_MARK} {name}: {collapse(str(row[name]))}" for name in names if row.get(name)]
    # Zotero takes a note that opens with "Language:" or the like for that one field.
    others = ["From the export:", *others] if others else []
    notes = [("N1", "\n".join(lines)) for lines in (others, findings) if lines]
    return [("TY", kind), *(pair for pair in tags if pair[0] != "TY"), *notes]


def _standard_tags(
    document: Document, row: dict[str, str | int], fields: dict[str, Any]
) -> Iterator[tuple[str, str]]:
    citation = document.citation
    names = {re.sub(r".*[/.]|[ _-]", "", name.lower()): name for name in reversed(fields)}
    if not (citation.volume or citation.pages or citation.publication_types):
        citation = _completed(citation, {name: fields[key] for name, key in names.items()})
    types = {simplify(name) for name in citation.publication_types}
    kind = next((kind for kind, words in _TYPES.items() if types & set(words.split())), "JOUR")
    yield "TY", kind
    yield "TI", "[Untitled]" if document.is_blank else str(row["Title"])
    yield from (("AU", surname_first(name)) for name in citation.authors if name not in _ET_AL)
    for tag, column in {"PY": "Year", "T2": "Journal", "AB": "Abstract", "DO": "DOI"}.items():
        yield tag, "" if tag == "T2" and row[column] == row["Title"] else str(row[column])
    yield "VL", citation.volume
    # Zotero reads a chapter's IS as its number of volumes, and a book's SP as its length.
    yield "IS", "" if kind == "CHAP" else citation.issue
    if kind not in ("BOOK", "THES"):
        yield from zip(("SP", "EP"), split_pages(citation.pages), strict=True)
    for tag, known in _DETAILS.items():
        texts = (text for name in known if name in names for text in _values(fields[names[name]]))
        yield tag, next((text for text in texts if text.strip()), "")
    yield "M3", "; ".join(citation.publication_types)
    yield from (("KW", word) for word in document.citation.keywords)
    yield "LA", document.citation.language
    yield "UR", str(row["Link"])
    yield "ID", str(row["ID"])
    if pmid := str(row["PMID"]):
        yield "AN", pmid
        yield "DB", "PubMed"
        yield "M2", f"PMID: {pmid}"  # Zotero's Extra, where its styles and plugins look for it.


def _completed(citation: Citation, fields: dict[str, Any]) -> Citation:
    """A user's JSON, or an earlier release's, has the volume and so on among its other fields."""
    columns = Columns(list(fields), Reading("", Reporter()))
    found = columns.to_document(list(map(as_text, fields.values()))).citation
    details = ("volume", "issue", "pages", "publication_types")
    return citation._replace(**{name: getattr(found, name) for name in details})


def _plain(text: str) -> str:
    return tidy(text) if "</" in text else collapse(text)


def _values(value: Any) -> list[str]:
    return [as_text(item) for item in (value if isinstance(value, list) else [value])]


def _lines(tag: str, value: str) -> str:
    """One field. Its line breaks are kept, except where the next line would read as a tag."""
    first, *rest = printable(value).strip().replace("TY  -", "TY -").split("\n")
    text = f"{tag}  - {first}"
    for line in map(str.strip, rest):
        patterns = (RIS.line, RIS.loose_line, RIS.separator)
        text += " " if any(pattern and pattern.match(line) for pattern in patterns) else "\n"
        text += line
    return text + "\n"
