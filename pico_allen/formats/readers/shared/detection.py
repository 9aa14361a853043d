"""Tell a file's format from its content, or say what the file is instead."""

from __future__ import annotations

import pkgutil
import re
from collections.abc import Iterable, Iterator
from functools import cache
from importlib import import_module

from pico_allen.formats.readers.shared.reading import FORMATS, Entry, Format, Reading
from pico_allen.record.source import Withdrawal
from pico_allen.streams import TextStream, decode, with_head

#: How many characters are looked at to tell the format.
_HEAD_SIZE = 2**16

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


def read_entries(chunks: Iterator[bytes], reading: Reading) -> Iterable[Entry | Withdrawal]:
    """Tell the format of `chunks` and read them with its reader."""
    start, chunks = with_head(chunks, b"", lambda start: len(start) >= 4)
    for binary in _formats():
        if start.startswith(binary.magic):
            reading.format = binary.name
            return binary.read(chunks, reading)
    _refuse_other_files(start, reading)
    pieces = decode(chunks, reading.name, reading.reporter.warning)
    # JSONL is told from its first line, so that a pipe is answered without waiting for more.
    head, pieces = with_head(pieces, "", lambda head: len(head) >= _HEAD_SIZE or _is_jsonl(head))
    if _is_long_wrapper(head.lstrip().partition("\n")[0]):
        reading.format = "json"
    else:
        reading.format = "jsonl" if _is_jsonl(head + "\n") else _text_format(head, reading)
    return FORMATS[reading.format].read(TextStream(pieces, reading.name, head), reading)


@cache
def _import_readers() -> None:
    package = import_module("pico_allen.formats.readers")
    for module in pkgutil.iter_modules(package.__path__):
        import_module(f"{package.__name__}.{module.name}")


def _formats() -> list[Format]:
    _import_readers()
    return list(FORMATS.values())


def _refuse_other_files(start: bytes, reading: Reading) -> None:
    for magic, cause in _OTHER_FILES.items():
        if start.startswith(magic):  # type: ignore[arg-type]
            raise reading.error(cause)
    if start[257:262] == b"ustar":
        raise reading.error("is a tar archive; unpack it and give the files or their folder")
    text = "".join(decode(iter([start[:4096]]), reading.name, None))
    sample = text.rstrip("\0\x1a") or text
    if len(re.findall("[\x00-\x08\x0e-\x1f]", sample)) > 2 + len(sample) // 50:
        raise reading.error(f"is not text, a workbook or gzip; {_EXPORT_AGAIN}")


def _is_jsonl(head: str) -> bool:
    first, line_end, _ = head.lstrip().partition("\n")
    return bool(line_end) and first.startswith("{") and first.rstrip().endswith("}")


def _is_long_wrapper(line: str) -> bool:
    """A web service's answer may be one line of any length, which has to be streamed."""
    from pico_allen.formats.readers.json_array import WRAPPED

    return len(line) >= _HEAD_SIZE and bool(WRAPPED.match(line, 0, _HEAD_SIZE))


def _text_format(untrimmed: str, reading: Reading) -> str:
    if not (head := untrimmed[: 2 * _HEAD_SIZE].lstrip()):
        raise reading.error("is empty")
    for each in _formats():
        if each.opens is not None and each.opens(head):
            return each.name
    if re.match(r"<[A-Za-z?!]", head):
        _refuse_other_markup(head, reading)
    return _line_format(head, untrimmed, reading)


def _refuse_other_markup(head: str, reading: Reading) -> None:
    root = re.search(r"<([A-Za-z][\w:.-]*)", head)
    is_page = root and root[1].lower() in ("head", "body", "script", "meta", "div")
    if is_page or re.search(r"(?i)<(?:!doctype html|html)[\s>]", head):
        raise reading.error(f"is a web page, perhaps a login or error page; {_EXPORT_AGAIN}")
    if not (root and root[1].lower() in ("p", "i", "b", "sup", "sub")):
        kind = f"<{root[1][:60]}>" if root else "no element"
        raise reading.error(f"is XML with {kind}, and of no kind that is known; {_EXPORT_AGAIN}")


def _line_format(head: str, untrimmed: str, reading: Reading) -> str:
    from pico_allen.formats.readers.delimited import find_layout, is_table

    found = [
        (match.start(), each.name)
        for each in _formats()
        if each.signature and (match := re.search(f"(?m)^(?:{each.signature})", head))
    ]
    start, name = min(found, default=(None, None))
    if start != 0 and name != "embase-rows" and is_table(untrimmed, reading):
        # A cell may quote a record in another format, and a record's line may list "title".
        layout = find_layout(untrimmed, reading)
        if start is None or (layout and layout.line <= head.count("\n", 0, start)):
            return "csv"
    if name is not None:
        return name
    for pattern, cause in _OTHER_TEXTS.items():
        if re.search(pattern, head):
            raise reading.error(cause)
    for each in _formats():
        if each.hint and re.search(each.hint, head):
            return each.name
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
