"""Excel and OpenDocument workbooks. Another process unpacks them, and is stopped at a limit."""

from __future__ import annotations

import json
import os
import re
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import IO, NamedTuple

from pico_allen.formats.own_table import LEGEND_HEADINGS
from pico_allen.formats.readers.shared import workbook_cells
from pico_allen.formats.readers.shared.header_rows import (
    HEADER_SEARCH,
    Row,
    filled,
    find_header,
    table_entries,
)
from pico_allen.formats.readers.shared.reading import Entry, Reading, register
from pico_allen.scratch import no_room
from pico_allen.streams import check_expansion

#: The most bytes that a workbook may have, packed or unpacked.
MAX_WORKBOOK_SIZE = 2**30
#: Unpacking one may take this many bytes of memory, and this many more for each of its own.
FREE_MEMORY = 384 * 2**20
MEMORY_PER_BYTE = 50
MAX_MEMORY = 3 * 2**30
#: Likewise, the seconds of processor time.
FREE_SECONDS = 10
SECONDS_PER_BYTE = 3e-6

_SAVE_AS_CSV = "save the sheet as CSV, which has no such limit"
_DAMAGED = (
    "is not a workbook that can be read: it is damaged, has a password, or is another kind of "
    "document"
)


class _Sheet(NamedTuple):
    """A sheet that has rows, and where they start in the unpacked file."""

    name: str
    offset: int
    first_rows: list[Row]


def read_entries(chunks: Iterator[bytes], reading: Reading) -> Iterator[Entry]:
    """The rows of every visible sheet with a column of abstracts. A row's number is its line."""
    with tempfile.TemporaryFile() as cells:
        with tempfile.TemporaryFile(buffering=0) as book:
            _copy(chunks, book, reading)
            reading.format = _check_archive(book, reading) if reading.format == "xlsx" else "xls"
            _unpack(book, cells, reading)
        sheets = [sheet for sheet in _sheets(cells) if not _is_our_appendix(sheet)]
        headers = [find_header([row.cells for row in each.first_rows], reading) for each in sheets]
        chosen = [columns for _, columns in headers if columns.has_abstract]
        chosen = chosen or sorted((each for _, each in headers), key=lambda each: -each.score)[:1]
        for sheet, (index, columns) in zip(sheets, headers, strict=True):
            if columns not in chosen:
                reading.warn(
                    f"the sheet {sheet.name!r} has no column of abstracts and was not read"
                )
                continue
            reading.unit = f"sheet {sheet.name!r}, row" if len(sheets) > 1 else "row"
            cells.seek(sheet.offset)
            rows, line = (
                islice(_rows(cells, reading), index + 1, None),
                sheet.first_rows[index].line,
            )
            is_as_written = sheet.name.partition(" ")[0] == "Evidence"
            yield from table_entries(columns, line, rows, reading, may_be_guarded=not is_as_written)


def _is_our_appendix(sheet: _Sheet) -> bool:
    cells = tuple(sheet.first_rows[0].cells)
    return cells[:3] == ("Evidence row", "Status", "Reason") or cells[:4] == LEGEND_HEADINGS


def _copy(chunks: Iterator[bytes], book: IO[bytes], reading: Reading) -> None:
    for chunk in chunks:
        try:
            while chunk:
                chunk = chunk[book.write(chunk) :]
        except OSError as error:
            raise no_room(error.strerror) from None
        _check_size(book.tell(), reading)


def _check_size(size: int, reading: Reading) -> None:
    if size > MAX_WORKBOOK_SIZE:
        limit = f"{MAX_WORKBOOK_SIZE:,} bytes"
        raise reading.error(f"the workbook is larger than the limit of {limit}; {_SAVE_AS_CSV}")


def _check_archive(book: IO[bytes], reading: Reading) -> str:
    """The format of a zip archive that is a workbook within the limits."""
    packed = book.tell()
    try:
        with zipfile.ZipFile(book) as archive:
            sizes = {member.filename: member.file_size for member in archive.infolist()}
            is_ods = "mimetype" in sizes and b"spreadsheet" in archive.open("mimetype").read(99)
    except Exception as error:  # A damaged archive gives errors of many kinds.
        raise reading.error(f"{_DAMAGED} ({str(error)[:100]})") from None
    if not is_ods and ("word/document.xml" in sizes or "content.xml" in sizes):
        raise reading.error("is a word processor's document; save it as plain text")
    if not is_ods and not any(name.startswith("xl/") for name in sizes):
        raise reading.error("is a zip archive; unpack it and give the files or their folder")
    _check_size(sum(sizes.values()), reading)
    check_expansion(packed, sum(sizes.values()), reading.name, _SAVE_AS_CSV)
    return "ods" if is_ods else "xlsx"


def _unpack(book: IO[bytes], cells: IO[bytes], reading: Reading) -> None:
    import psutil

    size = book.seek(0, os.SEEK_END)
    memory = min(FREE_MEMORY + MEMORY_PER_BYTE * size, MAX_MEMORY)
    seconds = FREE_SECONDS + SECONDS_PER_BYTE * size
    too_much = reading.error(
        f"the workbook needs more than the limit of {memory >> 20:,} MiB and {seconds:.0f} "
        f"seconds, perhaps for a stray far-off cell or one text repeated; {_SAVE_AS_CSV}"
    )
    book.seek(0)
    command = [sys.executable, "-P", workbook_cells.__file__]
    with psutil.Popen(command, stdin=book, stdout=cells, stderr=subprocess.PIPE) as process:
        try:
            while True:
                with suppress(subprocess.TimeoutExpired):
                    complaint = process.communicate(timeout=0.01)[1].decode(errors="replace")
                    break
                reading.reporter.check_wanted()
                with suppress(psutil.NoSuchProcess):
                    if process.memory_info().rss > memory or sum(process.cpu_times()) > seconds:
                        raise too_much
        except BaseException:
            with suppress(psutil.NoSuchProcess):
                process.kill()
            raise
    if not process.returncode:
        return
    reason = complaint.strip().rpartition("\n")[2].rpartition("Error: ")[2][:100]
    if re.search("memory allocation|MemoryError|capacity overflow|(?i:limit exceeded)", complaint):
        raise too_much
    if "OSError: [Errno" in complaint:
        raise no_room(reason)
    if reading.format == "ods":  # The library gives one message for all of these.
        raise reading.error(
            f"is damaged, has a password, or has a stray far-off cell that is over the limit; "
            f"if it opens, {_SAVE_AS_CSV}"
        )
    raise reading.error(f"{_DAMAGED} ({reason})")


def _sheets(cells: IO[bytes]) -> list[_Sheet]:
    sheets: list[_Sheet] = []
    cells.seek(0)
    for line in cells:
        if line.startswith(b'"'):
            sheets.append(_Sheet(json.loads(line), cells.tell(), []))
        elif len(rows := sheets[-1].first_rows) < HEADER_SEARCH:
            rows += [row] if filled((row := Row(*json.loads(line))).cells) else []
    return [sheet for sheet in sheets if sheet.first_rows]


def _rows(cells: IO[bytes], reading: Reading) -> Iterator[Row]:
    while (line := cells.readline()).startswith(b"["):
        reading.reporter.check_wanted()
        if filled((row := Row(*json.loads(line))).cells):
            yield row


register("xlsx", read_entries, magic=(b"PK\x03\x04",))
register("xls", read_entries, magic=(b"\xd0\xcf\x11\xe0",))
