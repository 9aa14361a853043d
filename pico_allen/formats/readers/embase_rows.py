"""Embase's CSV with "fields by row": each line is a field's name and then its values."""

from __future__ import annotations

from collections.abc import Iterator

from pico_allen.formats.readers.delimited import Rows
from pico_allen.formats.readers.shared.columns import Columns
from pico_allen.formats.readers.shared.reading import Entry, Reading, register
from pico_allen.streams import TextStream


def read_entries(stream: TextStream, reading: Reading) -> Iterator[Entry]:
    """Each record starts with its TITLE row."""
    fields: dict[str, str] = {}
    start = 0
    for row in Rows(reading.lines_or_gaps(stream), ",", None, reading):
        row.report(reading)
        if not row.cells:
            continue
        name, *values = row.cells
        if name == "TITLE":
            yield from _entry(fields, start, reading)
            fields, start = {}, row.line
        if start:
            fields[name] = "; ".join(filter(None, [fields.get(name), *values]))
    yield from _entry(fields, start, reading)


def _entry(fields: dict[str, str], line: int, reading: Reading) -> Iterator[Entry]:
    if fields:
        document = Columns(list(fields), reading).to_document(list(fields.values()))
        yield from reading.unless_blank(document, line, fields)


register(
    "embase-rows",
    read_entries,
    signature=r'"?TITLE"?,.*\n(?:"?ORIGINAL TITLE.*\n)?"?AUTHOR NAMES"?,',
)
