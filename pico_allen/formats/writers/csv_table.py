"""The evidence table as CSV."""

from __future__ import annotations

import csv
from collections.abc import Iterable
from pathlib import Path

from pico_allen.formats.readers.shared.formulas import guard
from pico_allen.formats.writers.shared.evidence_table import evidence_table
from pico_allen.record.document import Document

_EXCEL_CELL_LENGTH = 32_767


def write(documents: Iterable[Document], path: Path) -> str | None:
    """
    Write the table in UTF-8, with the byte-order mark by which Excel knows that. Return a
    warning if Excel could not show it.
    """
    with (
        evidence_table(documents) as (columns, rows),
        path.open("w", encoding="utf-8-sig", newline="") as file,
    ):
        writer = csv.writer(file)
        writer.writerow(guard(column.heading) for column in columns)
        watched = [
            i for i, column in enumerate(columns) if column.longest > _EXCEL_CELL_LENGTH // 2
        ]
        too_long = []
        for number, row in enumerate(rows, 2):
            cells = [guard(cell) if cell and isinstance(cell, str) else cell for cell in row]
            writer.writerow(cells)
            too_long += [
                f"row {number}, column {columns[index].heading[:60]!r}"
                for index in watched
                if len(str(cells[index]).encode("utf-16-le")) > 2 * _EXCEL_CELL_LENGTH
            ]
    if not too_long:
        return None
    return (
        f"{len(too_long)} cell(s) are longer than the {_EXCEL_CELL_LENGTH:,} characters that Excel "
        f"will hold, the first in {too_long[0]}. The file is whole, but for Excel write .xlsx"
    )
