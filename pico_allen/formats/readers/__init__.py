"""Read one file as documents. Each module here registers a format, which its content tells."""

from __future__ import annotations

from collections.abc import Iterator

from pico_allen.formats.readers.shared.blank_files import refusing_blanks
from pico_allen.formats.readers.shared.detection import read_entries
from pico_allen.formats.readers.shared.reading import Entry, Reading, register
from pico_allen.record.document import Document
from pico_allen.record.source import Source, Withdrawal
from pico_allen.streams import Location, open_chunks

__all__ = ["Entry", "Reading", "read_file", "register"]


def read_file(
    file: Location, reading: Reading, *, with_source: bool = True
) -> Iterator[Document | Withdrawal]:
    """
    The file's documents, and the PMIDs that it withdraws, in order.

    Without `with_source`, JSON records are not given a `source`, and so are wholly untouched.
    """
    reading.keeps_json = not with_source
    with open_chunks(file, reading.name) as chunks:
        yield from refusing_blanks(_placed(_while_wanted(chunks, reading), reading), reading)


def _placed(chunks: Iterator[bytes], reading: Reading) -> Iterator[Entry | Withdrawal]:
    withdrawn = 0
    for entry in read_entries(chunks, reading):
        if isinstance(entry, Withdrawal):
            withdrawn += 1
            yield entry._replace(file=reading.name)
            continue
        document, line, fields = entry
        reading.position += 1
        document.file, document.place = reading.name, f"{reading.unit} {line}"
        if document.names_a_source:
            document.place = f"record {reading.position}"
        elif fields is not None or not reading.keeps_json:
            place = (reading.name, reading.format, reading.position, line)
            document.source = Source(*place, fields or {})
        yield entry
    if not reading.position and not withdrawn:
        raise reading.error("holds no records")


def _while_wanted(chunks: Iterator[bytes], reading: Reading) -> Iterator[bytes]:
    for chunk in chunks:
        reading.reporter.check_wanted()
        yield chunk
