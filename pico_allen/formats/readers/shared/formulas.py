"""The apostrophe that keeps a spreadsheet from running a CSV cell, put on and taken off."""

from __future__ import annotations

import re

_SIGN = "[=+\\-@＝＋－＠]"
_NUMBER = re.compile(r"[+-]?[0-9]+(?:[.,][0-9]+)?")
# Text that has apostrophes there already gets one more, so that taking one off restores it.
_FORMULA = rf"'*(?:\t|\s*{_SIGN})"
# Opened with ";" or a tab as the separator, a cell comes apart at these and at its line breaks.
_PIECE = r"""[;\t\n](?:[^\S\t\n]|")*+"""
# Such as the bound in "(95% CI; -2.1 to 0.3)": after a space, and followed by no operator.
_PLAIN_VALUE = r"(?<= )[+-][0-9][0-9.]*+%?(?:[);]|,? [a-z]{2,}+[ ,.;)]|, [-+]?[0-9.]++\))"

_TO_GUARD = re.compile(rf"({_PIECE})(?!{_PLAIN_VALUE})(?='*{_SIGN})")
_GUARDED = re.compile(rf"({_PIECE})'(?='*{_SIGN})")
_STARTS = re.compile(_FORMULA)


def guard(cell: str) -> str:
    """`cell` with an apostrophe before whatever a spreadsheet could take for a formula."""
    if _NUMBER.fullmatch(cell):
        return cell
    return "'" * bool(_STARTS.match(cell)) + _TO_GUARD.sub(r"\1'", cell)


def unguard(cell: str) -> str:
    """The text that `guard` was given."""
    if "'" not in cell:
        return cell
    cell = _GUARDED.sub(r"\1", cell)
    return cell[1:] if cell.startswith("'") and _STARTS.match(cell, 1) else cell
