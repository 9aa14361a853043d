"""The evidence table as an Excel workbook."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

import xlsxwriter
from xlsxwriter.exceptions import FileCreateError

from pico_allen.errors import InputError
from pico_allen.formats.writers.shared.evidence_row import ELEMENTS, TRAILING_COLUMNS
from pico_allen.formats.writers.shared.evidence_table import Cell, Column, evidence_table
from pico_allen.formats.writers.shared.merges_sheet import MergesSheet
from pico_allen.record.document import Document
from pico_allen.record.schemes import PHRASES
from pico_allen.scratch import temporary_directory

# Excel's limits.
CELL_LENGTH = 32_767
ROWS_PER_SHEET = 1_048_575
COLUMNS_PER_SHEET = 16_384
LINKS_PER_SHEET = 65_530
LINK_LENGTH = 2_000

_LINE_HEIGHT = 13.5
_MOST_LINES = 12
_WIDTHS = {"Study": 15, "Title": 38, "Link": 20, "Study design": 17, "Sample size": 10}
_WIDTHS |= dict.fromkeys(ELEMENTS.values(), 36)
_TINTS = {label.title: label.colours.tint for label in PHRASES.labels if label.colours}


class _Slot(NamedTuple):
    """A column of the sheet. Text too long for one cell runs on into further parts."""

    column: Column
    source: int
    part: int
    width: int


def write(documents: Iterable[Document], path: Path) -> None:
    """Write the table, on as many sheets as its rows need."""
    merges = MergesSheet()
    documents = merges.noting(documents)
    with evidence_table(documents) as (columns, rows), temporary_directory() as folder:
        slots = [
            _Slot(column, source, part, _width(column))
            for source, column in enumerate(columns)
            for part in range(max(1, math.ceil(column.longest / (CELL_LENGTH - 1))))
        ]
        if len(slots) > COLUMNS_PER_SHEET:
            raise InputError(
                f"the table has {len(slots):,} columns and Excel allows {COLUMNS_PER_SHEET:,}; "
                "write .csv or .jsonl instead"
            )
        options = {"constant_memory": True, "tmpdir": folder, "use_zip64": True}
        book = xlsxwriter.Workbook(str(path), options)
        _write_sheet(book, "Evidence", slots, islice(rows, ROWS_PER_SHEET))
        for number, first in enumerate(rows, 2):
            rest = islice(rows, ROWS_PER_SHEET - 1)
            _write_sheet(book, f"Evidence {number}", slots, chain([first], rest))
        merges.write(book, _write_text)
        try:
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None


def _width(column: Column) -> int:
    if column.is_ours and column.key in _WIDTHS:
        return _WIDTHS[column.key]
    widest = 56 if column.is_ours else 32
    return min(max(column.longest + 2, len(column.heading) + 4), widest)


def _write_sheet(book: Any, name: str, slots: list[_Slot], rows: Iterator[list[Cell]]) -> None:
    sheet = book.add_worksheet(name)
    look = {"font_size": 10, "valign": "top", "text_wrap": True, "border": 1}
    look |= {"border_color": "#D9D9D9", "align": "left"}
    # Typing in a cell without the text format would turn "=..." into a formula.
    text_style = book.add_format(look | {"num_format": "@"})
    plain_style = book.add_format(look)
    link_style = book.add_format(look | {"font_color": "#0563C1", "underline": 1})

    sheet.freeze_panes(1, 2)
    sheet.set_landscape()
    sheet.repeat_rows(0)
    sheet.set_row(0, 30)
    for index, slot in enumerate(slots):
        column = slot.column
        tint = _TINTS.get(column.key.removesuffix(" sentence"), "#E4E7EB")
        fill = {"bg_color": tint if column.is_ours else "#F6F1E7"}
        style = book.add_format(look | fill | {"bold": True, "valign": "vcenter"})
        heading = f"{column.heading} (part {slot.part + 1})" if slot.part else column.heading
        sheet.set_column(index, index, slot.width, None if column.is_ours else plain_style)
        _write_text(sheet, 0, index, heading, style)

    number = links = 0
    for number, row in enumerate(rows, 1):
        sheet.set_row(number, _height(slots, row))
        for index, slot in enumerate(slots):
            if row[slot.source] == "" and not slot.column.is_ours:
                continue
            cell = _part(row[slot.source], slot.part)
            is_link = slot.column.is_ours and slot.column.key == "Link"
            if not isinstance(cell, str):
                sheet.write_number(number, index, cell, plain_style)
            elif not cell:
                sheet.write_blank(number, index, None, plain_style)
            elif (
                is_link
                and not slot.part
                and len(cell) * 3 < LINK_LENGTH
                and links < LINKS_PER_SHEET
            ):
                sheet.write_url(number, index, cell, link_style, cell)
                links += 1
            else:
                # Older Excels show a long cell with the text format as "####".
                style = text_style if len(cell) <= 255 else plain_style
                _write_text(sheet, number, index, cell, style)
    sheet.autofilter(0, 0, number, len(slots) - 1)
    sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})


def _write_text(sheet: Any, row: int, column: int, text: str, style: Any) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would copy this into the sheet as XML. In pieces, it is escaped.
        sheet.write_rich_string(row, column, text[0], text[1], text[2:], style)
    else:
        sheet.write_string(row, column, text, style)


def _part(cell: Cell, part: int) -> Cell:
    """The share of a cell that belongs in its column's `part`, counted from 0."""
    if not isinstance(cell, str) or len(cell) <= CELL_LENGTH // 2:
        return "" if part else cell
    units = cell.encode("utf-16-le")

    def edge(part: int) -> int:
        offset = 2 * part * (CELL_LENGTH - 1)
        splits_a_pair = offset < len(units) and 0xDC <= units[offset + 1] <= 0xDF
        return offset + 2 * splits_a_pair

    return units[edge(part) : edge(part + 1)].decode("utf-16-le")


def _height(slots: list[_Slot], row: list[Cell]) -> float:
    """Enough for the findings to be read without a click, yet a few studies to a screen."""
    lines = (
        math.ceil(len(str(row[slot.source])) / slot.width)
        for slot in slots
        if slot.column.is_ours and slot.column.key not in TRAILING_COLUMNS
    )
    return _LINE_HEIGHT * min(max(2, *lines), _MOST_LINES) + 4
