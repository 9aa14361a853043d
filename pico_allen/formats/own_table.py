"""How an evidence table of ours is known when it is read again, and which cells were edited."""

from __future__ import annotations

import zlib
from collections.abc import Container

from pico_allen.formats.writers.shared.characters import printable

#: No other tool's table has all these columns.
MARKS = ("Flags", "Citation", "Source file", "Source record")
#: The column with a checksum of each finding in its row, as a model or a rule gave it.
CHECKSUMS = "Checksums"
#: The first row of a workbook's legend, which holds no records.
LEGEND_HEADINGS = ("Column", "What it holds", "What made it", "How often it is right")

NO_CHECKSUMS = (
    f"this evidence table has no {CHECKSUMS} column, so your edits cannot be told from other "
    "models' findings. Its findings are worked out anew, and any that differ are kept beside "
    'them in columns headed "NAME (original)"'
)


def is_ours(headings: Container[str]) -> bool:
    """Whether a table with these columns was written by pico_allen."""
    return all(name in headings for name in MARKS)


def plain_cell(cell: object) -> str:
    """A cell's text, without the spacing that a spreadsheet may have changed."""
    return " ".join(printable(str(cell)).split())


def checksum(column: str, cell: object) -> str:
    """A letter, four characters for the column, and six for the cell's text."""
    name, text = (zlib.crc32(each.encode(errors="replace")) for each in (column, plain_cell(cell)))
    # The letter keeps a spreadsheet from reading a number.
    return f"c{name % 2**16:04x}{text % 2**24:06x}"


def checksum_of(column: str, cell: object, checksums: str) -> tuple[bool, str]:
    """Whether `checksums` vouch for the cell, and the one among them that is for its column."""
    now, listed = checksum(column, cell), checksums.split()
    return now in listed, next((each for each in listed if each[:5] == now[:5]), "")
