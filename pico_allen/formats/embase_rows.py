"""Embase's CSV with "fields by row": each line is a field's name and then its values."""

from __future__ import annotations

from collections.abc import Iterator

from pico_allen.formats.citations import is_blank
from pico_allen.formats.columns import Columns
from pico_allen.formats.delimited import Rows
from pico_allen.formats.reading import BLANK, Entry, Reading
from pico_allen.formats.streams import TextStream


def read_entries(stream: TextStream, reading: Reading) -> Iterator[Entry]:
    """Each record starts with its TITLE row."""
    fields: dict[str, str] = {}
    start = 0
    for line, (name, *values) in Rows(reading.lines(stream), ",", None, reading):
        if name == "TITLE":
            yield from _entry(fields, start, reading)
            fields, start = {}, line
        if start:
            fields[name] = "; ".join(filter(None, [fields.get(name), *values]))
    yield from _entry(fields, start, reading)


def _entry(fields: dict[str, str], line: int, reading: Reading) -> Iterator[Entry]:
    if fields:
        record = Columns(list(fields), reading).to_record(list(fields.values()))
        if is_blank(record):
            reading.skip(BLANK, line)
        else:
            yield Entry(record, line, fields)
