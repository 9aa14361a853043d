"""The formats that can be read, and how each is told from its content."""

from __future__ import annotations

import re
from collections.abc import Iterator
from importlib import import_module
from operator import attrgetter
from typing import Any

from pico_allen.formats.decoding import decode, wide_encoding, with_head
from pico_allen.formats.reading import Entry, Reading
from pico_allen.formats.streams import TextStream

#: How many characters are looked at to tell the format.
_HEAD_SIZE = 2**16

# Each format's module and the reader in it. A module is imported only when a file needs it.
_READERS = {
    "jsonl": ("jsonl", "read_entries"),
    "json": ("json_array", "read_entries"),
    "pubmed-xml": ("pubmed_xml", "read_entries"),
    "endnote-xml": ("endnote", "read_entries"),
    "endnote-tagged": ("endnote", "TAGGED.read_entries"),
    "ris": ("ris", "RIS.read_entries"),
    "refworks-tagged": ("ris", "REFWORKS.read_entries"),
    "medline": ("medline", "MEDLINE.read_entries"),
    "ovid-tagged": ("ovid", "OVID.read_entries"),
    "ovid-text": ("ovid", "OVID_NAMED.read_entries"),
    "cochrane-text": ("ovid", "COCHRANE.read_entries"),
    "wos-tagged": ("web_of_science", "WEB_OF_SCIENCE.read_entries"),
    "pubmed-abstract-text": ("pubmed_text", "read_entries"),
    "bibtex": ("bibtex", "read_entries"),
    "corpus": ("labelled_blocks", "read_entries"),
    "csv": ("delimited", "read_entries"),
    "embase-rows": ("embase_rows", "read_entries"),
    "xlsx": ("workbook", "read_entries"),
    "xls": ("workbook", "read_entries"),
    "text": ("plain_text", "read_entries"),
}

# A line that gives a format away. The one nearest to the start of the file wins.
_SIGNATURES = {
    "ris": r"[ \t]*TY\s{0,3}[-–][ \t\xa0]*\w*[ \t]*$|[ \t]*TY  - ",
    "medline": r"PMID ?- *[0-9]|PMC - PMC|OWN - |STAT- ",
    "ovid-tagged": r"<[0-9]+\.? ?>\s*\n[A-Z]{2} {1,2}- |VN {1,2}- Ovid",
    "ovid-text": r"<[0-9]+\.? ?>\s*\n[A-Z][\w ]+\n[ \t]+\S",
    "cochrane-text": r"Record #[0-9]+ of [0-9]+\s*\n[A-Z]{2}: ",
    "wos-tagged": r"FN (?:Clarivate|Thomson|ISI)|VR 1\.0|PT [A-Z][ \t]*\n+[A-Z][A-Z0-9] \S",
    "refworks-tagged": r"RT [A-Z][\w ,/]+\n+[A-Z][A-Z0-9] \S",
    "endnote-tagged": r"%0 [A-Z]",
    "bibtex": r"[ \t]*@[A-Za-z][A-Za-z ]{1,30}(?:\{|\([^\s,]*,)",
    "embase-rows": r'"?TITLE"?,.*\n(?:"?ORIGINAL TITLE.*\n)?"?AUTHOR NAMES"?,',
    "pubmed-xml": r"[ \t]*<(?:PubmedArticle|MedlineCitation)(?:Set)?[ >]",
    "corpus": r"###[^\s#]\S*[ \t]*\n+.*[\t|]",
    "jsonl": r'\{[ \t]*"[^"\n]*"[ \t]*:.*\}[ \t]*$',
}
# Signs that count only if nothing above does.
_WEAK_SIGNATURES = {
    "pubmed-abstract-text": r"\A(?:[0-9]+\. |.{2,100}\. [12][0-9]{3}\b[\w -]*[;:.])"
    r"(?s:.*)\nPMID: [0-9]+(?: +\[.*|[ \t]*)(?:\n|\Z)"
    r"|\A1\. .{2,100}\. [12][0-9]{3}\b.*[;:].*\n(?:.+\n){0,2}\s*\n",
    "ris": r"(?m)^ER {1,2}-[ \t]*$",
    "medline": r"(?m)^(?:TI|AB)  - ",
}

_WORKBOOKS = {b"PK\x03\x04": "xlsx", b"\xd0\xcf\x11\xe0": "xls"}
_EXPORT_AGAIN = "export the records as RIS, PubMed format or CSV, with their abstracts"
_OTHER_FILES = {
    b"%PDF": f"is a PDF, which cannot be read; {_EXPORT_AGAIN}",
    b"{\\rtf": "is a rich text document; save it as plain text",
    b"SQLite format": f"is a database or a reference manager's library; {_EXPORT_AGAIN}",
    (b"BZh91AY", b"\xfd7zXZ", b"7z\xbc\xaf", b"Rar!\x1a", b"\x28\xb5\x2f\xfd"): (
        "is compressed with something other than gzip; unpack it first"
    ),
    b"version https://git-lfs": "is a Git LFS pointer, not the file itself; run git lfs pull",
}
_OTHER_TEXTS = {
    r"\A1: .*(?:\n.+)*PMID:\s[0-9]+": (
        'is PubMed\'s "Summary (text)", which has no abstracts; save in the format "PubMed"'
    ),
    r"\A(?:[0-9]{4,9}[ \t]*(?:\n+|\Z))++[0-9]*\Z": (
        'is a list of PMIDs, which has no abstracts; in PubMed save in the format "PubMed"'
    ),
    r"(?m)\AScopus\s+EXPORT DATE|^RECORD 1\s+TITLE$|^Document 1 of [0-9]+|^Record: 1$": (
        f"is a database's printout for people to read; {_EXPORT_AGAIN}"
    ),
}
_NOT_PLAIN_TEXT = (".ris", ".nbib", ".bib", ".xml", ".ciw", ".enw", ".xlsx", ".xls", ".pdf")


def read_entries(chunks: Iterator[bytes], reading: Reading) -> Iterator[Entry]:
    """Tell the format of `chunks` and read them with its reader."""
    head, chunks = with_head(chunks, 4)
    source: Any = chunks
    reading.format = _WORKBOOKS.get(head[:4], "")
    if not reading.format:
        _refuse_binary(head, reading)
        source = TextStream(decode(chunks, reading.name, reading.pass_warning), reading.name)
        reading.format = _text_format(source, reading)
    module, reader = _READERS[reading.format]
    return attrgetter(reader)(import_module(f"{__package__}.{module}"))(source, reading)


def _refuse_binary(head: bytes, reading: Reading) -> None:
    for magic, cause in _OTHER_FILES.items():
        if head.startswith(magic):  # type: ignore[arg-type]
            raise reading.error(cause)
    if head[257:262] == b"ustar":
        raise reading.error("is a tar archive; unpack it and give the files or their folder")
    sample = head[:4096].rstrip(b"\0\x1a") or head[:4096]
    controls = len(re.findall(rb"[\x00-\x08\x0e-\x1f]", sample))
    if controls > 2 + len(sample) // 50 and not wide_encoding(head):
        raise reading.error(f"is not text, a workbook or gzip; {_EXPORT_AGAIN}")


def _text_format(stream: TextStream, reading: Reading) -> str:
    # JSONL is told from its first line, so that a pipe is answered without waiting for more.
    head = stream.peek(1)
    while "\n" not in head.lstrip() and len(head) < _HEAD_SIZE:
        if len(head) == len(head := stream.peek(len(head) + 1)):
            break
    first = head.lstrip().partition("\n")[0].strip()
    if first.startswith("{") and first.endswith("}"):
        return "jsonl"
    head = stream.peek(_HEAD_SIZE)[: 2 * _HEAD_SIZE].lstrip()
    if not head:
        stream.read()  # raises if the text ended with a fault
        raise reading.error("is empty")
    if re.match(r"\[.*[^\s,][ \t]*\n\{.*\}[ \t]*(?:\n|\Z)", head):
        return "jsonl"  # whose first line is not an object
    if re.match(r'\{\s*\n\s*"|\[\s*(?:\{|\]\s*\Z)', head) or _is_spread_object(head):
        return "json"
    if head[0] == "{":
        return "jsonl"
    if re.match(r"<[A-Za-z?!]", head) and (name := _xml_format(head, reading)):
        return name
    return _line_format(head, stream.peek(0), reading)


def _is_spread_object(head: str) -> bool:
    """Whether `head` opens an object that goes on in indented lines, with none starting anew."""
    lines = head.split("\n", 2)
    return head[0] == "{" and len(lines) > 1 and bool(re.match(r'\s+["{]', lines[1]))


def _xml_format(head: str, reading: Reading) -> str | None:
    if re.search(r"<(?:Pubmed(?:Book)?Article|MedlineCitation|BookDocument|DeleteCitation)", head):
        return "pubmed-xml"
    if re.search(r"<records[\s>/]", head) and re.search(r"<(?:xml|titles|ref-type)[\s>]", head):
        return "endnote-xml"
    if re.search(r"(?m)^PMID- ", head):
        return "medline"  # PubMed's page in that format, saved by a browser
    if re.search(r"(?i)<(?:!doctype html|html|head|body)[\s>]", head):
        raise reading.error(f"is a web page, perhaps a login or error page; {_EXPORT_AGAIN}")
    root = re.search(r"<([A-Za-z][\w:.-]*)", head)
    if root and root[1].lower() in ("p", "i", "b", "sup", "sub"):
        return None
    kind = f"<{root[1][:60]}>" if root else "no element"
    raise reading.error(f"is XML with {kind}, but not PubMed's or EndNote's; {_EXPORT_AGAIN}")


def _line_format(head: str, untrimmed: str, reading: Reading) -> str:
    from pico_allen.formats.delimited import find_layout, is_table

    found = [
        (match.start(), name)
        for name, pattern in _SIGNATURES.items()
        if (match := re.search(f"(?m)^(?:{pattern})", head))
    ]
    if found and min(found)[0] == 0:
        return min(found)[1]
    if is_table(untrimmed, reading):
        # A cell may quote a record in another format, and a record's line may list "title".
        layout = find_layout(untrimmed, reading)
        if not found or (
            min(found)[1] != "embase-rows"
            and layout
            and layout.line <= head.count("\n", 0, min(found)[0])
        ):
            return "csv"
    if found:
        return min(found)[1]
    for pattern, cause in _OTHER_TEXTS.items():
        if re.search(pattern, head):
            raise reading.error(cause)
    for name, pattern in _WEAK_SIGNATURES.items():
        if re.search(pattern, head):
            return name
    return _last_resort(head, reading)


def _last_resort(head: str, reading: Reading) -> str:
    """The content names no format. Only now is the extension heard, to choose the message."""
    name = reading.name.lower().removesuffix(".gz")
    if name.endswith((".jsonl", ".ndjson", ".json")) or re.match(
        r'\[\s*["\[]|\[[0-9, ]*\]\n', head
    ):
        return "jsonl"
    if name.endswith((".csv", ".tsv")):
        return "csv"
    letters = sum(map(str.isalpha, head))
    prose = 2 * letters > len(head) - head.count(" ") and head.count("\ufffd") < 0.01 * len(head)
    if name.endswith(_NOT_PLAIN_TEXT) or not prose:
        raise reading.error(
            f"is in no known format (it starts with {head[:40]!r}); {_EXPORT_AGAIN}, "
            "or give plain abstracts in a .txt file"
        )
    return "text"
