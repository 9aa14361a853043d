"""RIS for Zotero and EndNote: each record's own fields, and our findings in a note."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from pico_allen.formats.readers.ris import RIS
from pico_allen.formats.readers.shared.citations import collapse
from pico_allen.formats.writers.shared.characters import printable
from pico_allen.formats.writers.shared.evidence_row import (
    LEADING_COLUMNS,
    TRAILING_COLUMNS,
    evidence_row,
)
from pico_allen.record.document import Document
from pico_allen.record.screening import DECISION_COLUMNS
from pico_allen.record.source import as_text

Tags = list[tuple[str, str]]

#: Starts each line of our note, so that the next labelling replaces it and nothing else.
_MARK = "[pico_allen]"
_OUR_LINE = re.compile(rf"(?:<p>)?{re.escape(_MARK)} [^\n]*?(?:\n|</p>|<br ?/?>|$)")
_TAG = re.compile("[A-Z][A-Z0-9]{1,4}")
_FINDINGS = [*(name for name in LEADING_COLUMNS if name not in ("Study", "Title", "Link")), "Flags"]
_FIXED_COLUMNS = {*LEADING_COLUMNS, *TRAILING_COLUMNS}

# What other formats call the details that a reference manager needs, without case or punctuation.
_DETAILS = {
    "VL": ("volume", "vi", "vl", "vo", "%v"),
    "IS": ("issue", "ip", "number", "%n"),
    "SP": ("pages", "pg", "medlinepgn", "pagestart", "startpage", "firstpage", "bp", "sp", "%p"),
    "EP": ("pageend", "endpage", "lastpage", "ep"),
    "SN": ("issn", "sn", "%@"),
}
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

    written = {collapse(value) for _, value in tags}
    others = [
        f"{collapse(name)}: {text}"
        for name, value in fields.items()
        if (text := collapse(_OUR_LINE.sub("", as_text(value))))
        # A short value, such as a screening decision of 1, may equal the volume by chance.
        and (text not in written or len(text) < 20)
    ]
    shown = {*_FINDINGS, *DECISION_COLUMNS, *(fact.column for fact in document.facts or ())}
    if document.phrases is None:  # The sentence labels are all that this model found.
        shown |= row.keys() - _FIXED_COLUMNS
    names = [name for name in row if name in shown]
    findings = [f"{_MARK} {name}: {collapse(str(row[name]))}" for name in names if row.get(name)]
    notes = [("N1", "\n".join(lines)) for lines in (others, findings) if lines]
    return [("TY", kind), *(pair for pair in tags if pair[0] != "TY"), *notes]


def _standard_tags(
    document: Document, row: dict[str, str | int], fields: dict[str, Any]
) -> Iterator[tuple[str, str]]:
    yield "TI", "[Untitled]" if document.is_blank else str(row["Title"])
    yield from (("AU", name) for name in document.citation.authors)
    for tag, column in {"PY": "Year", "T2": "Journal", "AB": "Abstract", "DO": "DOI"}.items():
        yield tag, str(row[column])
    simple = {re.sub(r".*[/.]|[ _-]", "", name.lower()): name for name in reversed(fields)}
    for tag, names in _DETAILS.items():
        texts = (text for name in names if name in simple for text in _values(fields[simple[name]]))
        yield tag, next((text for text in texts if text.strip()), "")
    yield from (("KW", word) for word in document.citation.keywords)
    yield "LA", document.citation.language
    yield "UR", str(row["Link"])
    yield "ID", str(row["ID"])
    if pmid := str(row["PMID"]):
        yield "AN", pmid
        yield "DB", "PubMed"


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
