"""What a cell holds, once what spreadsheets do to it is undone."""

from __future__ import annotations

import re
import unicodedata
from datetime import date, timedelta
from functools import lru_cache

_ACCENTS = str.maketrans("éí", "ei")
# What a reviewer types under "Abstract?" or "Text", where the question is whether there is one.
_ANSWER = re.compile(
    r"(?:y|n|yes|no|true|false|x|ok|maybe|unsure|unclear|(?:in|ex)cluded?|(?:un|not )?available"
    r"|missing|s[ií]|oui|non|ja|nein|[\W0-9]+|https?://\S+|\S+\.pdf)",
    re.IGNORECASE,
)


@lru_cache(maxsize=4096)
def simplify(name: str) -> str:
    """A column's name without its case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", name.lower().translate(_ACCENTS))


def whole_number(cell: str) -> str:
    """Plain digits, if a spreadsheet has formatted them. A rounded number stays as it is."""
    if cell.isascii() and (cell.isdecimal() or not cell):
        return cell
    text = unicodedata.normalize("NFKC", cell).lstrip("'")
    if re.fullmatch(r"[0-9]{1,3}(?:[,. '’][0-9]{3})+", text):
        return re.sub("[^0-9]", "", text)
    if found := re.fullmatch(r"([0-9])[.,]([0-9]+)[eE]\+?([0-9]{1,2})", text):
        digits = found[2].rstrip("0").ljust(min(int(found[3]), len(found[2])), "0")
        return found[1] + digits if len(digits) == int(found[3]) else ""
    return re.sub(r"^([0-9]+)[.,]0{1,2}$", r"\1", text)


def as_date(cell: str) -> str:
    """A year or a date, also where a spreadsheet has left its count of days in its place."""
    text = whole_number(cell)
    if re.fullmatch(r"[2-5][0-9]{4}(?:\.[0-9]+)?", text):
        return str(date(1899, 12, 30) + timedelta(days=int(text[:5])))
    return text


def unwrap(cell: str) -> str:
    """A cell's value without the `="..."` that keeps Excel's hands off it, or a mark for none."""
    cell = cell.strip()
    if cell.startswith('="') and cell.endswith('"'):
        return cell[2:-1]
    return "" if cell in ("NA", "N/A", "#N/A", "nan", "NaN", "NULL", "null") else cell


def is_answer(cell: str) -> bool:
    """Whether `cell` is a yes, a no, a number or a link, and so no text of a study's."""
    return bool(_ANSWER.fullmatch(cell))


def is_wordy(cell: str) -> bool:
    """Whether `cell` has more than a few words."""
    return len(cell) > 15 and (cell.count(" ") > 2 or not cell.isascii())


def is_prose(cell: str) -> bool:
    """Whether `cell` reads as an abstract might."""
    return cell.count(" ") > 20 or bool(re.search(r"\w \w+ [a-z]+\.$", cell[-80:]))
