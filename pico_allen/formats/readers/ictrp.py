"""The XML of the WHO's trials platform, ICTRP, whose elements are the columns of its CSV."""

from __future__ import annotations

from collections.abc import Iterator

from pico_allen.formats.readers.shared.cells import simplify
from pico_allen.formats.readers.shared.reading import Entry, Reading, register
from pico_allen.formats.readers.shared.trials import trial_document
from pico_allen.formats.readers.shared.xml_records import (
    Element,
    elements,
    fields_of,
    has_element,
    text_of,
)
from pico_allen.record.document import Document
from pico_allen.streams import TextStream


def read_entries(stream: TextStream, reading: Reading) -> Iterator[Entry]:
    """The trials of a file."""
    for element, line in elements(stream, reading, ("Trial",)):
        yield from reading.unless_blank(_to_document(element), line, fields_of(element))


def _to_document(trial: Element) -> Document:
    row = {simplify(child.tag): text_of(child) for child in trial}
    return trial_document(lambda names: [row[n] for n in names.split() if row.get(n)], "")


register("ictrp-xml", read_entries, opens=has_element("Trials_downloaded_from_ICTRP|TrialID"))
