"""The `###id` blocks of the labelled corpora, as records with `sentences` and `labels`."""

from __future__ import annotations

from collections.abc import Iterator

from pico_allen.errors import InputError
from pico_allen.formats.corpora import text_records
from pico_allen.formats.reading import TOO_LARGE, Entry, Reading
from pico_allen.formats.streams import MAX_RECORD_SIZE, TextStream


def read_entries(stream: TextStream, reading: Reading) -> Iterator[Entry]:
    """Each block is parsed alone, so that a damaged one does not end the file."""
    head = stream.peek(0)
    reading.format = "pubmed_rct" if 2 * head.count("\t") >= head.count("|") else "pubmed_pico"
    block: list[tuple[int, str]] = []
    size = 0
    for number, line in reading.lines(stream):
        if line.lstrip().startswith("###"):
            yield from _entry(block, size, reading)
            block, size = [], 0
        size += len(line)
        if line.strip() and (size <= MAX_RECORD_SIZE or not block):
            block.append((number, line.rstrip("\n")))
    yield from _entry(block, size, reading)


def _entry(block: list[tuple[int, str]], size: int, reading: Reading) -> list[Entry]:
    if size > MAX_RECORD_SIZE and block:
        reading.skip(TOO_LARGE, block[0][0])
        return []
    try:
        records = list(text_records(iter(block), reading.format))
    except InputError as error:
        reading.position += 1
        reading.report(error.at(reading.name))
        return []
    return [Entry(record, line, None) for record, line in records]
