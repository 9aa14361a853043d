"""Undo what spreadsheets do to a cell."""

from __future__ import annotations

import re
import unicodedata

_ACCENTS = str.maketrans("éí", "ei")


def simplify(name: str) -> str:
    """A column's name without its case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", name.lower().translate(_ACCENTS))


def whole_number(cell: str) -> str:
    """Plain digits, if a spreadsheet has formatted them. A rounded number stays as it is."""
    text = unicodedata.normalize("NFKC", cell).lstrip("'")
    if re.fullmatch(r"[0-9]{1,3}(?:[,. '’][0-9]{3})+", text):
        return re.sub("[^0-9]", "", text)
    if found := re.fullmatch(r"([0-9])[.,]([0-9]+)[eE]\+?([0-9]{1,2})", text):
        return found[1] + found[2] if len(found[2]) == int(found[3]) else ""
    return re.sub(r"^([0-9]+)[.,]0{1,2}$", r"\1", text)


def unwrap(cell: str) -> str:
    """A cell's value without the `="..."` that keeps Excel's hands off it, or a mark for none."""
    cell = cell.strip()
    if cell.startswith('="') and cell.endswith('"'):
        return cell[2:-1]
    return "" if cell in ("NA", "N/A", "#N/A", "nan", "NaN", "NULL", "null") else cell
