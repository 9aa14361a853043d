"""A workbook's list of the records that were merged, and of those that may be duplicates."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from pico_allen.formats.writers.shared.characters import printable
from pico_allen.record.document import Document
from pico_allen.record.source import as_text

SHEET = "Merges"
#: Each column's heading and width.
COLUMNS = {"Evidence row": 10, "Status": 20, "Reason": 44, "Copy's title": 70}
COLUMNS |= {"Copy's file": 26, "Copy's record": 10, "Copy's ID": 16}

_MOST_ROWS = 1_048_575
_LONGEST_CELL = 2_000


class MergesSheet:
    """Notes each document's other copies as it goes by, and then writes them."""

    def __init__(self) -> None:
        self._rows: list[tuple[object, ...]] = []

    def noting(self, documents: Iterable[Document]) -> Iterator[Document]:
        for row, document in enumerate(documents, 2):
            if first := document.duplicate_of:
                rest = (document.citation.title, first.file, first.position, first.id)
                self._rows.append((row, "Duplicate of", f"Same {first.by}", *rest))
            for merged, reason, file, position, name, title in document.other_copies:
                status = (
                    "Unsure, kept apart" if not merged else "Merged" if reason else "First copy"
                )
                self._rows.append((row, status, reason, title, file, position, name))
            yield document

    def write(self, book: Any, write_text: Callable[[Any, int, int, str, Any], None]) -> None:
        """Add the sheet, if there is anything to list."""
        look = {"font_size": 10, "valign": "top", "text_wrap": True, "align": "left"}
        plain = book.add_format(look)
        bold = book.add_format(look | {"bold": True, "bg_color": "#E4E7EB"})
        for part, start in enumerate(range(0, len(self._rows), _MOST_ROWS), 1):
            sheet = book.add_worksheet(SHEET if part == 1 else f"{SHEET} {part}")
            rows = self._rows[start : start + _MOST_ROWS]
            for column, (heading, width) in enumerate(COLUMNS.items()):
                sheet.set_column(column, column, width)
                write_text(sheet, 0, column, heading, bold)
            for number, row in enumerate(rows, 1):
                for column, cell in enumerate(row):
                    if type(cell) is int and abs(cell) < 10**15:
                        sheet.write_number(number, column, cell, plain)
                    elif text := printable(as_text(cell))[:_LONGEST_CELL]:
                        write_text(sheet, number, column, text, plain)
            sheet.freeze_panes(1, 0)
            sheet.autofilter(0, 0, len(rows), len(COLUMNS) - 1)
            sheet.ignore_errors({"number_stored_as_text": "G1:G1048576"})
