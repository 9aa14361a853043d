"""The evidence table as an Excel workbook: the facts in view, and the rest grouped behind them."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

import xlsxwriter
from xlsxwriter.exceptions import FileCreateError

from pico_allen.errors import InputError
from pico_allen.formats.own_table import CHECKSUMS
from pico_allen.formats.writers.shared.evidence_row import ELEMENTS, TRAILING_COLUMNS
from pico_allen.formats.writers.shared.evidence_table import Cell, Column, evidence_table
from pico_allen.formats.writers.shared.legend_sheet import write_legend
from pico_allen.formats.writers.shared.merges_sheet import MergesSheet
from pico_allen.record.document import Document
from pico_allen.record.facts import COLUMNS, PHRASE_LABELS
from pico_allen.record.schemes import PHRASES, ROLES
from pico_allen.scratch import temporary_directory

# Excel's limits.
CELL_LENGTH = 32_767
ROWS_PER_SHEET = 1_048_575
COLUMNS_PER_SHEET = 16_384
LINKS_PER_SHEET = 65_530
LINK_LENGTH = 2_000

_LINE_HEIGHT = 13.5
_MOST_LINES = 12
_GROUPED = {"level": 1, "hidden": True}
_WIDTHS = {"Study": 13, "Title": 28, "Study design": 13, "Sample size": 8, "Population": 22}
_WIDTHS |= {"Intervention": 19, "Comparator": 15, "Arms": 17, "Primary outcome": 20, "Outcome": 26}
_WIDTHS |= {"Effect": 18, "Follow-up": 10, "Registration": 13, "Flags": 11, "Link": 10}
_TINTS = {
    COLUMNS[kind]: label.colours.tint
    for kind, name in PHRASE_LABELS.items()
    if (label := PHRASES.get(name)) and label.colours
}
_ROLES = {label.title for label in ROLES.labels}
_BEHIND = {*TRAILING_COLUMNS, CHECKSUMS, *(f"{name} sentence" for name in ELEMENTS.values())}
_BEHIND -= {"Flags"}


class _Slot(NamedTuple):
    """A column of the sheet. Text too long for one cell runs on into further parts."""

    column: Column
    source: int
    part: int
    width: int
    is_shown: bool


def write(documents: Iterable[Document], path: Path) -> None:
    """Write the table, on as many sheets as its rows need."""
    merges = MergesSheet()
    documents = merges.noting(documents)
    with evidence_table(documents) as (columns, rows), temporary_directory() as folder:
        slots = _slots(columns)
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
        write_legend(book, [slot.column for slot in slots if not slot.part], _write_text)
        try:
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None


def _slots(columns: list[Column]) -> list[_Slot]:
    """The columns in view, which end with the link, and then the rest."""
    # Where a model finds no phrases, its sentence labels are what the user came for.
    has_phrases = any(column.is_ours and column.key == "Comparator" for column in columns)
    behind = _BEHIND | _ROLES if has_phrases else _BEHIND
    slots = [
        _Slot(column, source, part, _width(column), column.is_ours and column.key not in behind)
        for source, column in enumerate(columns)
        for part in range(max(1, math.ceil(column.longest / (CELL_LENGTH - 1))))
    ]
    return sorted(slots, key=lambda slot: (not slot.is_shown, _is_link(slot)))


def _is_link(slot: _Slot) -> bool:
    return slot.column.is_ours and slot.column.key == "Link"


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
    link_style = book.add_format(
        look | {"font_color": "#0563C1", "underline": 1, "text_wrap": False}
    )

    sheet.freeze_panes(1, 2)
    sheet.set_landscape()
    sheet.repeat_rows(0)
    sheet.fit_to_pages(1, 0)
    # The button that opens the group goes on its left, beside the last column in view.
    sheet.outline_settings(True, True, False, False)
    last_shown = sum(slot.is_shown for slot in slots) - 1
    sheet.set_row(0, 30)
    for index, slot in enumerate(slots):
        column = slot.column
        tint = _TINTS.get(column.key.removesuffix(" sentence"), "#E4E7EB")
        fill = {"bg_color": tint if column.is_ours else "#F6F1E7"}
        style = book.add_format(look | fill | {"bold": True, "valign": "vcenter"})
        heading = f"{column.heading} (part {slot.part + 1})" if slot.part else column.heading
        grouping = {"collapsed": index == last_shown} if slot.is_shown else _GROUPED
        sheet.set_column(index, index, slot.width, plain_style, grouping)
        _write_text(sheet, 0, index, heading, style)

    number = links = 0
    shown = [slot for slot in slots if slot.is_shown and not _is_link(slot)]
    for number, row in enumerate(rows, 1):
        sheet.set_row(number, _height(shown, row))
        for index, slot in enumerate(slots):
            if (cell := row[slot.source]) == "" or (cell := _part(cell, slot.part)) == "":
                continue
            if not isinstance(cell, str):
                sheet.write_number(number, index, cell, plain_style)
            elif (
                _is_link(slot)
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
    # Words are not broken, so a line holds a little less than its width.
    lines = (math.ceil(len(str(row[slot.source])) / (slot.width - 1)) for slot in slots)
    return _LINE_HEIGHT * min(max(2, *lines), _MOST_LINES) + 4
