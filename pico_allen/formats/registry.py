"""The formats that can be read, and how each is told from its content."""

from __future__ import annotations

from collections.abc import Iterator

from pico_allen.formats import jsonl
from pico_allen.formats.decoding import decode
from pico_allen.formats.reading import Entry, Reading
from pico_allen.formats.streams import TextStream


def read_entries(chunks: Iterator[bytes], reading: Reading) -> Iterator[Entry]:
    """Tell the format of `chunks` and read them with its reader."""
    reading.format = "jsonl"
    stream = TextStream(decode(chunks, reading.name, reading.pass_warning), reading.name)
    return jsonl.read_entries(stream, reading)
