"""The evidence table as CSV."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterable
from pathlib import Path

from pico_allen.formats.writers.shared.evidence_table import Cell, evidence_table
from pico_allen.record.document import Document

_FORMULA = re.compile(r"\t|\s*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"[+-]?[0-9]+(?:[.,][0-9]+)?")


def write(documents: Iterable[Document], path: Path) -> None:
    """Write the table in UTF-8, with the byte-order mark by which Excel knows that."""
    with (
        evidence_table(documents) as (columns, rows),
        path.open("w", encoding="utf-8-sig", newline="") as file,
    ):
        writer = csv.writer(file)
        writer.writerow(_inert(column.heading) for column in columns)
        writer.writerows(map(_inert, row) for row in rows)


def _inert(cell: Cell) -> Cell:
    """The cell, behind an apostrophe if a spreadsheet would take it for a formula."""
    if isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell):
        return f"'{cell}"
    return cell
