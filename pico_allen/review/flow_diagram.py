"""PRISMA's flow diagram, as SVG that needs no fonts, styles or scripts from elsewhere."""

from __future__ import annotations

import os
import unicodedata
from collections.abc import Iterator, Sequence
from html import escape
from typing import NamedTuple

from pico_allen.formats.writers.shared.characters import printable
from pico_allen.review.flow import Flow

_WIDTH, _BOX_WIDTH, _LEFT, _RIGHT = 840, 350, 66, 470
_LINE, _PADDING, _GAP, _TOP, _INDENT = 19, 12, 34, 20, 14
#: The room for a line, in the widths of average letters.
_LINE_LENGTH = 46
_MOST_ITEMS = 15


class _Line(NamedTuple):
    text: str
    is_item: bool = False


def flow_diagram(flow: Flow) -> str:
    """The diagram. Each box is the sum of the one beside it and the one below it."""
    parts: list[str] = []
    y = _TOP
    stages = _stages(flow)
    for stage, rows in stages:
        top = y
        for row in rows:
            main, aside = row
            height = max(2, len(main), len(aside)) * _LINE + 2 * _PADDING
            parts += _box(_LEFT, y, height, main)
            if aside:
                middle = y + height // 2
                parts += [
                    *_box(_RIGHT, y, height, aside),
                    _arrow(_LEFT + _BOX_WIDTH, middle, _RIGHT, middle),
                ]
            if row is not stages[-1][1][-1]:
                centre = _LEFT + _BOX_WIDTH // 2
                parts.append(_arrow(centre, y + height, centre, y + height + _GAP))
            y += height + _GAP
        parts += _stage_label(stage, top - 13, y - _GAP + 13)
    for note in _notes(flow):
        parts.append(f'<text x="{_LEFT}" y="{y}" font-size="12">{escape(note)}</text>')
        y += _LINE
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" role="img" width="{_WIDTH}" height="{y}" '
        f'viewBox="0 0 {_WIDTH} {y}" font-family="Arial, Helvetica, sans-serif" font-size="13">\n'
        "<title>PRISMA flow diagram</title>\n"
        f'<rect width="{_WIDTH}" height="{y}" fill="#fff"/>\n' + "\n".join(parts) + "\n</svg>\n"
    )


def _stages(flow: Flow) -> list[tuple[str, list[tuple[list[_Line], list[_Line]]]]]:
    names = [os.path.basename(file["name"]) for file in flow["files"]]
    files = [
        (name if names.count(name) == 1 else file["name"], file["identified"])
        for name, file in zip(names[: 2 * _MOST_ITEMS], flow["files"], strict=False)
    ] + [(file["name"], file["identified"]) for file in flow["files"][2 * _MOST_ITEMS :]]
    removed = [("Duplicate records", flow["duplicates"])]
    removed += [("Withdrawn by PubMed", flow["withdrawn"])] * bool(flow["withdrawn"])
    identification = (
        _lines("Records identified", flow["identified"], files, "files"),
        _lines("Records removed before screening", flow["duplicates"] + flow["withdrawn"], removed),
    )
    waiting = (
        _lines("Records to screen", flow["studies"]),
        _lines("Not yet screened", flow["undecided"]),
    )
    screened = (
        _lines("Records screened", flow["screened"]),
        _lines("Records excluded", flow["excluded"], list(flow["reasons"].items()), "reasons"),
    )
    kept = (
        _lines("Records not excluded", flow["included"] + flow["maybe"]),
        _lines("Marked as maybe", flow["maybe"]),
    )
    return [
        ("Identification", [identification]),
        (
            "Screening",
            [waiting] * bool(flow["undecided"]) + [screened] + [kept] * bool(flow["maybe"]),
        ),
        ("Included", [(_lines("Records included on title and abstract", flow["included"]), [])]),
    ]


def _notes(flow: Flow) -> Iterator[str]:
    if unfinished := sum(not file["finished"] for file in flow["files"]):
        yield f"{unfinished:,} file(s) were not read to their end, so these counts are too low."
    if skipped := sum(file["skipped"] for file in flow["files"]):
        yield f"{skipped:,} damaged record(s) could not be read, and are not counted."
    if flow["unsure"]:
        yield f"{flow['unsure']:,} possible duplicate(s) are unsettled, and count separately."


def _lines(
    heading: str, count: int, items: Sequence[tuple[str, int]] = (), kind: str = ""
) -> list[_Line]:
    if len(items) > _MOST_ITEMS:
        rest = items[_MOST_ITEMS - 1 :]
        items = [
            *items[: _MOST_ITEMS - 1],
            (f"{len(rest):,} other {kind}", sum(n for _, n in rest)),
        ]
    lines = [_Line(text) for text in _wrapped(heading, count)]
    return lines + [_Line(text, True) for item in items for text in _wrapped(*item)]


def _wrapped(text: str, count: int) -> list[str]:
    """The text and its count in lines that fit a box. A word that is too long is broken."""
    lines = [""]
    for word in (*printable(text).split(), f"(n = {count:,})"):
        if lines[-1] and _length(f"{lines[-1]} {word}") > _LINE_LENGTH:
            lines.append("")
        for character in " " * bool(lines[-1]) + word:
            if _length(lines[-1] + character) > _LINE_LENGTH:
                lines.append("")
            lines[-1] += character
    return lines


def _length(text: str) -> float:
    return sum(
        2
        if unicodedata.east_asian_width(each) in "WF" or each in "MWmw@%"
        else 1.4
        if each.isupper()
        else 0.6
        if each in " il.,:;()tfjr"
        else 1.1
        for each in text
    )


def _box(x: int, y: int, height: int, lines: list[_Line]) -> Iterator[str]:
    size = f'width="{_BOX_WIDTH}" height="{height}"'
    yield f'<rect x="{x}" y="{y}" {size} fill="#fff" stroke="#222"/>'
    baseline = y + (height - len(lines) * _LINE) // 2 + 14
    for number, (text, is_item) in enumerate(lines):
        place = f'x="{x + _PADDING + _INDENT * is_item}" y="{baseline + number * _LINE}"'
        weight = "" if is_item else ' font-weight="bold"'
        yield f"<text {place}{weight}>{escape(text)}</text>"


def _arrow(x1: int, y1: int, x2: int, y2: int) -> str:
    # The head is a plain shape, which any program that takes SVG can draw.
    head = "l-9 -4v8z" if y1 == y2 else "l-4 -9h8z"
    return f'<path d="M{x1} {y1}L{x2} {y2}M{x2} {y2}{head}" stroke="#222" fill="#222"/>'


def _stage_label(stage: str, top: int, bottom: int) -> Iterator[str]:
    yield f'<rect x="20" y="{top}" width="30" height="{bottom - top}" rx="6" fill="#d6e9f5"/>'
    turned = f'transform="translate(39 {(top + bottom) // 2}) rotate(-90)"'
    yield f'<text {turned} text-anchor="middle" font-size="12" font-weight="bold">{stage}</text>'
