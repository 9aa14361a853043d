"""Read one file as documents. Each module here registers a format, which its content tells."""

from __future__ import annotations

from collections.abc import Iterator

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
    exported = with_abstract = withdrawn = 0
    with open_chunks(file, reading.name) as chunks:
        for entry in read_entries(_while_wanted(chunks, reading), reading):
            if isinstance(entry, Withdrawal):
                withdrawn += 1
                yield entry._replace(file=reading.name)
                continue
            document, line, fields = entry
            reading.position += 1
            document.file, document.place = reading.name, f"{reading.unit} {line}"
            if document.names_a_source:
                document.place = f"record {reading.position}"
            elif fields is not None or with_source:
                place = (reading.name, reading.format, reading.position, line)
                document.source = Source(*place, fields or {})
            if fields is not None:
                exported += 1
                with_abstract += bool(document.abstract)
            yield document
    if not reading.position and not withdrawn:
        raise reading.error("holds no records")
    if exported > 1 and not with_abstract and not reading.lacks_abstracts:
        reading.warn("none of its records has an abstract; export them again with abstracts")


def _while_wanted(chunks: Iterator[bytes], reading: Reading) -> Iterator[bytes]:
    for chunk in chunks:
        reading.reporter.check_wanted()
        yield chunk
