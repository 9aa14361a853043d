"""Labelled corpora: PubMed RCT and NICTA, PubMed-PICO, JSONL, tables of sentences and CoNLL."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Any

from pico_allen.errors import InputError
from pico_allen.formats.readers import conll, delimited
from pico_allen.formats.readers.jsonl import parse_object
from pico_allen.formats.readers.shared import detection
from pico_allen.formats.readers.shared.reading import TOO_LARGE, Entry, Reading, register
from pico_allen.record.document import Document
from pico_allen.record.reporter import CallbackReporter
from pico_allen.streams import (
    MAX_RECORD_SIZE,
    Location,
    TextStream,
    decode,
    display_name,
    open_chunks,
    with_head,
)
from pico_allen.text.abstract import Abstract
from pico_allen.text.input_checks import MAX_SENTENCES

CORPUS_FORMATS = ("pubmed_rct", "pubmed_pico", "jsonl")

_LAYOUTS = {"pubmed_rct": "LABEL<TAB>sentence", "pubmed_pico": "HEADING|label|sentence"}
_LABEL = re.compile(r"\S{1,60}(?: \S{1,60}){0,3}")
_MIDDLE_COLUMN = re.compile(r"\w{1,20}\t+\S")
_SEPARATOR = re.compile(r"[\t|]")

_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_HEAD_SIZE = 2**16

_Lines = Iterator[tuple[int, str]]


def read_corpus(path_or_url: Location, format: str | None = None) -> Iterator[tuple[Abstract, str]]:
    """
    Yield each abstract of a corpus with its place, such as `"line 12"`.

    # Parameters

    path_or_url : `str` or `os.PathLike`
        It may be compressed with gzip.
    format : `str`, optional
        `"pubmed_rct"` (also NICTA), `"pubmed_pico"` or `"jsonl"`. By default it is told from the
        content, as a table with a header and CoNLL always are. PubMed-PICO's headings are kept in
        the record, under `section_headings`.
    """
    if format is not None and format not in CORPUS_FORMATS:
        raise InputError(f"unknown corpus format {format!r}; use {', '.join(CORPUS_FORMATS)}")
    name = display_name(path_or_url)
    is_empty = True
    reading = Reading(name, CallbackReporter(), is_corpus=True)
    with open_chunks(path_or_url) as chunks:
        try:
            for record, number in _records(chunks, format, reading):
                place = f"{reading.unit} {number}"
                try:
                    abstract = Abstract.from_record(record)
                except InputError as error:
                    raise error.at(place=place) from None
                is_empty = False
                yield abstract, place
        except InputError as error:
            raise error.at(name) from None
    if is_empty:
        raise InputError("the corpus is empty", name)


def _records(
    chunks: Iterator[bytes], format: str | None, reading: Reading
) -> Iterator[tuple[Any, int]]:
    start, chunks = with_head(chunks, b"", lambda start: len(start) >= 4)
    if start.startswith(_WORKBOOKS):
        return _of_entries(detection.read_entries(chunks, reading))
    pieces = decode(chunks, reading.name, reading.reporter.warning)
    head, pieces = with_head(pieces, "", lambda head: len(head) >= _HEAD_SIZE)
    stream = TextStream(pieces, reading.name, head := head[:_HEAD_SIZE])
    if conll.is_conll(head):
        return _of_entries(conll.read_entries(stream, reading))
    if _is_table(head, reading):
        return _of_entries(delimited.read_entries(stream, reading))
    lines: _Lines = enumerate((line.rstrip("\n") for line in stream), 1)
    if format is None:
        format, lines = _detect(lines)
    return _json_records(lines) if format == "jsonl" else text_records(lines, format)


def _is_table(head: str, reading: Reading) -> bool:
    """Whether it has a header. Read as lines of sentences, a table would be one huge abstract."""
    if head.lstrip().startswith(("###", "{")) or not (
        layout := delimited.find_layout(head, reading)
    ):
        return False
    columns = layout.columns
    is_headed = layout.line == 1 and len(columns.header) > 1 and layout.regularity >= 0.8
    is_named = all(len(name) < 40 and not name.endswith(".") for name in columns.header)
    has_more_columns = len(columns.header) > 2 or layout.separator in ",;"
    looks_headed = is_headed and is_named and has_more_columns and layout.separator != "|"
    return columns.sentences.fit or looks_headed or (is_headed and columns.score >= 3 and is_named)


def _of_entries(entries: Iterable[Any]) -> Iterator[tuple[Any, int]]:
    return ((entry.document.to_json(), entry.line) for entry in entries)


def read_entries(stream: TextStream, reading: Reading) -> Iterator[Entry]:
    """A text corpus as an export. Each block is parsed alone, so damage does not end the file."""
    head = stream.head
    reading.format = "pubmed_rct" if 2 * head.count("\t") >= head.count("|") else "pubmed_pico"
    block: list[tuple[int, str]] = []
    size = 0
    for number, line in chain(reading.lines(stream), [(0, "###")]):
        if block and line.lstrip().startswith("###"):
            yield from _entries(block, size, reading)
            block, size = [], 0
        size += len(line)
        if line.strip() and (size <= MAX_RECORD_SIZE or not block):
            block.append((number, line.rstrip("\n")))


def _entries(block: list[tuple[int, str]], size: int, reading: Reading) -> list[Entry]:
    try:
        if size > MAX_RECORD_SIZE:
            raise reading.error(TOO_LARGE, block[0][0])
        records = list(text_records(iter(block), reading.format))
    except InputError as error:
        reading.position += 1
        reading.reporter.problem(error.at(reading.name))
        return []
    return [Entry(Document(record), line, None) for record, line in records]


def _detect(lines: _Lines) -> tuple[str, _Lines]:
    """The format of the first line of data, and all the lines again."""
    head = []
    for number, line in lines:
        content = line.strip()
        if not content:
            continue
        head.append((number, line))
        if content.startswith("###") and len(head) == 1:
            continue
        separator = _SEPARATOR.search(line)
        if content.startswith(("{", "[")) and len(head) == 1 and not _is_bracketed(content):
            format = "jsonl"
        elif separator is not None:
            format = "pubmed_rct" if separator[0] == "\t" else "pubmed_pico"
        elif content.startswith("###"):
            break
        else:
            layouts = ", ".join(_LAYOUTS.values())
            cause = f"expected {layouts} or a JSON object, but found {_excerpt(line)}"
            raise InputError(cause, place=f"line {number}")
        return format, chain(head, lines)
    return "pubmed_rct", iter(head)


def _is_bracketed(line: str) -> bool:
    """Whether the line starts like `[PURPOSE]|A|`, and so is not JSON."""
    return re.match(r"\[[A-Za-z][^\"]{0,80}\|", line) is not None


def _excerpt(line: str) -> str:
    return repr(line if len(line) <= 50 else f"{line[:50]}...")


def _json_records(lines: _Lines) -> Iterator[tuple[Any, int]]:
    for number, line in lines:
        if not line.strip():
            continue
        try:
            record = parse_object(line)
        except InputError as error:
            raise error.at(place=f"line {number}") from None
        yield record, number


def text_records(lines: _Lines, format: str) -> Iterator[tuple[dict[str, Any], int]]:
    """The records of numbered `pubmed_rct` or `pubmed_pico` lines, with their first lines."""
    parse: Callable[[str], tuple[str, ...]] = (
        _rct_columns if format == "pubmed_rct" else _pico_columns
    )
    for identifier, first, block in _blocks(lines):
        rows = []
        for number, line in block:
            row = parse(line)
            if not row or not _LABEL.fullmatch(row[-2]):
                cause = f"expected {_LAYOUTS[format]}, but found {_excerpt(line)}"
                raise InputError(cause, place=f"line {number}")
            rows.append(row)
        record: dict[str, Any] = {"id": identifier} if identifier else {}
        record["sentences"] = [row[-1] for row in rows]
        record["labels"] = [row[-2] for row in rows]
        if format == "pubmed_pico":
            record["section_headings"] = [row[0] or None for row in rows]
        yield record, first


def _rct_columns(line: str) -> tuple[str, ...]:
    label, tab, sentence = line.partition("\t")
    return _cells([label, sentence]) if tab and not _MIDDLE_COLUMN.match(sentence) else ()


def _pico_columns(line: str) -> tuple[str, ...]:
    columns = line.split("|", 2)
    return _cells(columns) if len(columns) == 3 else ()


def _cells(columns: list[str]) -> tuple[str, ...]:
    """The columns, without the quotes that a spreadsheet may have put around every one."""
    cells = tuple(column.strip() for column in columns)
    if all(len(cell) > 1 and cell[0] == cell[-1] == '"' for cell in cells):
        return tuple(cell[1:-1].replace('""', '"') for cell in cells)
    return cells


def _blocks(lines: _Lines) -> Iterator[tuple[str | None, int, list[tuple[int, str]]]]:
    """
    Each abstract's id, first line number and sentence lines.

    Where abstracts start with `###id`, only that starts one. Otherwise a blank line does. A blank
    line within an abstract means that an id line is missing, unless the file is double-spaced.
    """
    identifier: str | None = None
    first = 0
    block: list[tuple[int, str]] = []
    for number, line in lines:
        content = line.strip().strip("|")
        starts_abstract = content.startswith("###")
        if starts_abstract or (not content and identifier is None):
            if first:
                yield _checked(identifier, first, block)
            first, block = 0, []
            if starts_abstract:
                identifier, first = content.lstrip("#").strip(" \t:"), number
        elif content:
            if block and number - block[-1][0] > block[0][0] - first > 0:
                cause = f"expected ### and an id after the blank line, but found {_excerpt(line)}"
                raise InputError(cause, place=f"line {number}")
            first = first or number
            block.append((number, line))
            if len(block) > MAX_SENTENCES:
                cause = f"the abstract has more than the limit of {MAX_SENTENCES:,} sentences"
                raise InputError(cause, place=f"line {first}")
    if first:
        yield _checked(identifier, first, block)


def _checked(
    identifier: str | None, first: int, block: list[tuple[int, str]]
) -> tuple[str | None, int, list[tuple[int, str]]]:
    if not block:
        raise InputError(f"abstract {identifier} has no sentences", place=f"line {first}")
    return identifier, first, block


register("corpus", read_entries, signature=r"###[^\s#]\S*[ \t]*\n+.*[\t|]")
