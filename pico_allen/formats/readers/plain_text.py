"""Plain text: an abstract a paragraph or, where every line is a whole abstract, a line."""

from __future__ import annotations

import re
from collections.abc import Iterator

from pico_allen.formats.readers.shared.citations import collapse, make_document
from pico_allen.formats.readers.shared.reading import TOO_LARGE, Entry, Reading, register
from pico_allen.streams import MAX_RECORD_SIZE, TextStream

# Headings, in the order in which they come in an abstract.
_STAGES = (
    "abstract|summary",
    "background|introduction|context|importance|rationale",
    "(?:study )?(?:objectives?|aims?|purpose|hypothesis)",
    "(?:materials?|patients|subjects|study|research|main|primary|secondary|key) "
    "(?:and )?(?:methods?|design|outcomes?|results|findings)|methods?|methodology|design|settings?"
    "|participants|patients|subjects|interventions?|outcomes?|measurements?|results?|findings"
    "|data|search|selection|limitations?|exposures?|case",
    "(?:authors['’] )?conclusions?|discussion|interpretation|implications?|significance",
    "(?:clinical )?(?:trials? )?registration|funding|key ?words|level of evidence",
)
_BODY, _CLOSING = 3, 4
_WORDS = "|".join(f"({words})" for words in _STAGES)
_HEADING = re.compile(
    rf"(?m)(?:^|(?<=[.!?] ))(?=[A-Z])(?i:{_WORDS})\b(?:[A-Za-z ,/&()]{{0,40}}:|[ \t]*$)"
)
_SENTENCE_END = re.compile(r"[.!?。][)\]\"”']*$")
_SENTENCE_BREAK = re.compile(r"[.!?] +[A-Z0-9]|。.")


def read_entries(stream: TextStream, reading: Reading) -> Iterator[Entry]:
    """A paragraph that opens with a later heading, such as RESULTS, joins the one before."""
    parts: list[str] = []
    title, start, size, stage = "", 0, 0, -1
    for line, text in _units(stream, reading):
        stages = [(found.lastindex or 0) - 1 for found in _HEADING.finditer(text)]
        # A paragraph that runs from a heading through two more stages is an abstract of its own.
        opening = stages[0] if _HEADING.match(text) and len(set(stages)) < 3 else -1
        if len(parts) == 1 and not title and stage < 0 and _is_title(parts[0]):
            title = parts.pop()
        elif parts and not _continues(parts[-1], stage, opening):
            yield from _entry(title, parts, start, size, reading)
            parts, title, size, stage = [], "", 0, -1
        start = start if parts or title else line
        size += len(text)
        if size > MAX_RECORD_SIZE:
            del parts[:-1]
        parts.append(text)
        stage = max([stage, *stages])
    if parts:
        yield from _entry(title, parts, start, size, reading)


def _continues(previous: str, stage: int, opening: int) -> bool:
    if _HEADING.fullmatch(previous):
        return True
    if opening >= _BODY:
        return stage < _CLOSING or opening >= stage
    return 0 <= stage < opening


def _is_title(text: str) -> bool:
    if text.startswith("Title:"):
        return True
    return len(text) < 300 and not text.endswith(".") and not _SENTENCE_BREAK.search(text)


def _entry(title: str, parts: list[str], line: int, size: int, reading: Reading) -> Iterator[Entry]:
    if size > MAX_RECORD_SIZE:
        reading.skip(TOO_LARGE, line)
        return
    text = re.sub(r"\A(?:Abstract|ABSTRACT)(?::|\n)", "", "\n".join(parts))
    # A heading on a line of its own would be lost in the running text without a colon.
    text = "\n".join(
        f"{part}:" if _HEADING.fullmatch(part) and ":" not in part else part
        for part in text.split("\n")
    )
    title = collapse(title.removeprefix("Title:"))
    yield Entry(make_document(title=title, abstract=collapse(text)), line, {})


def _units(stream: TextStream, reading: Reading) -> Iterator[tuple[int, str]]:
    by_line = _has_an_abstract_a_line(stream.head)
    lines: list[str] = []
    start = size = 0
    for number, line in reading.lines(stream):
        line = line.replace("\x1a", "").strip()
        if line and size <= MAX_RECORD_SIZE:
            start = start if lines else number
            size += len(line)
            lines.append(line)
        if lines and (by_line or not line):
            yield start, "\n".join(lines)
            lines, size = [], 0
    if lines:
        yield start, "\n".join(lines)


def _has_an_abstract_a_line(head: str) -> bool:
    """Whether the lines are whole and hold several sentences, with hardly a blank between them."""
    lines = [line.strip() for line in head.strip().split("\n")]
    full = [line for line in lines if line]
    ended = sum(bool(_SENTENCE_END.search(line[-8:])) or len(line) > 400 for line in full)
    several = sum(bool(_SENTENCE_BREAK.search(line)) for line in full)
    paragraphs = len(re.split(r"\n\s*\n", head.strip()))
    return (
        paragraphs <= 1 + len(full) // 8 and ended >= 0.8 * len(full) and 2 * several >= len(full)
    )


register("text", read_entries)
