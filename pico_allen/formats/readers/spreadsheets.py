"""Excel and OpenDocument workbooks. Unlike the other formats, these are read into memory."""

from __future__ import annotations

import datetime
import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from pico_allen.errors import InputError
from pico_allen.formats.readers.shared.header_rows import (
    HEADER_SEARCH,
    Row,
    filled,
    find_header,
    table_entries,
)
from pico_allen.formats.readers.shared.reading import Entry, Reading, register

#: The most bytes that a workbook may have, packed or unpacked, and the most cells in a sheet.
MAX_WORKBOOK_SIZE = 2**30
MAX_CELLS = 20_000_000

_CELL = re.compile(rb"""\br=["']([A-Za-z]{1,7})([0-9]{1,12})["']""")
_SAVE_AS_CSV = "save the sheet as CSV, which has no such limit"


def read_entries(chunks: Iterator[bytes], reading: Reading) -> Iterator[Entry]:
    """The rows of every visible sheet with a column of abstracts. A row's number is its line."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    data = io.BytesIO()
    for chunk in chunks:
        data.write(chunk)
        _check_size(data.tell(), reading)
    with _refusing_damage(reading):
        reading.format = _check_archive(data, reading) if reading.format == "xlsx" else "xls"
        data.seek(0)
        workbook = CalamineWorkbook.from_filelike(data)
        sheets = {
            sheet.name: rows
            for sheet in workbook.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
            if (rows := _rows(workbook.get_sheet_by_name(sheet.name)))
            if rows[0][1][:3] != ["Evidence row", "Status", "Reason"]  # Our own list of merges.
        }
    headers = {
        name: find_header([cells for _, cells in rows[:HEADER_SEARCH]], reading)
        for name, rows in sheets.items()
    }
    chosen = [name for name in sheets if headers[name][1].has_abstract]
    chosen = chosen or sorted(sheets, key=lambda name: -headers[name][1].score)[:1]
    for name, rows in sheets.items():
        index, columns = headers[name]
        if name in chosen:
            reading.unit = f"sheet {name!r}, row" if len(sheets) > 1 else "row"
            yield from table_entries(columns, rows[index][0], rows[index + 1 :], reading)
        else:
            reading.warn(f"the sheet {name!r} has no column of abstracts and was not read")


@contextmanager
def _refusing_damage(reading: Reading) -> Iterator[None]:
    try:
        yield
    except (InputError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic in the Rust library is not an `Exception`
        raise reading.error(
            f"is not a workbook that can be read: it is damaged, has a password, or is another "
            f"kind of document ({str(error)[:100]})"
        ) from None


def _check_size(size: int, reading: Reading) -> None:
    if size > MAX_WORKBOOK_SIZE:
        limit = f"{MAX_WORKBOOK_SIZE:,} bytes"
        raise reading.error(f"the workbook is larger than the limit of {limit}; {_SAVE_AS_CSV}")


def _check_archive(data: io.BytesIO, reading: Reading) -> str:
    """The format of a zip archive that is a workbook within the limits."""
    with zipfile.ZipFile(data) as archive:
        names = archive.namelist()
        _check_size(sum(member.file_size for member in archive.infolist()), reading)
        if "content.xml" in names and b"spreadsheet" in archive.read("mimetype"):
            return "ods"
        if "word/document.xml" in names or "content.xml" in names:
            raise reading.error("is a word processor's document; save it as plain text")
        if not any(name.startswith("xl/") for name in names):
            raise reading.error("is a zip archive; unpack it and give the files or their folder")
        for name in names:
            # Reading each part also proves its stated size and its checksum.
            cells = _CELL.findall(archive.read(name))
            if cells and _extent(cells) > MAX_CELLS:
                raise reading.error(f"a sheet spans more than {MAX_CELLS:,} cells; {_SAVE_AS_CSV}")
    return "xlsx"


def _extent(cells: list[tuple[bytes, bytes]]) -> int:
    """The area that the library would allocate: one far cell makes it huge."""
    last = max({letters.upper() for letters, _ in cells}, key=lambda name: (len(name), name))
    width = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(last)))
    return width * max(int(row) for _, row in cells)


def _rows(sheet: Any) -> list[Row]:
    rows = ([_text(cell) for cell in row] for row in sheet.to_python(skip_empty_area=False))
    return [(number, cells) for number, cells in enumerate(rows, 1) if filled(cells)]


def _text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, datetime.datetime):
        return str(cell).removesuffix(" 00:00:00")
    return str(cell).replace("_x000D_", "").replace("\r\n", "\n")


register("xlsx", read_entries, magic=(b"PK\x03\x04",))
register("xls", read_entries, magic=(b"\xd0\xcf\x11\xe0",))
