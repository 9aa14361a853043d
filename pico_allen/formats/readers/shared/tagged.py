"""One reader for the formats made of tagged lines. Each format's own file gives its `Dialect`."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from pico_allen.formats.readers.shared.reading import BLANK, TOO_LARGE, Entry, Reading
from pico_allen.record.document import Document
from pico_allen.streams import MAX_RECORD_SIZE, TextStream

_TYPOGRAPHY = str.maketrans("\xa0\u202f‐‑–—", "  ----")


class Fields(dict[str, list[str]]):
    """Each tag's values, in the order of the file."""

    def every(self, *tags: str) -> list[str]:
        """The values of all of `tags`."""
        return [value for tag in tags for value in self.get(tag, ()) if value]

    def best(self, *tags: str) -> list[str]:
        """The values of the first of `tags` that has any."""
        return next((values for tag in tags if (values := self.every(tag))), [])

    def first(self, *tags: str) -> str:
        """The first value of `tags`, or `""`."""
        return next(iter(self.best(*tags)), "")


@dataclass(frozen=True)
class Dialect:
    """
    How a tagged format marks its fields and records.

    # Parameters

    line : `re.Pattern`
        Matches a line that starts a field, with the tag and the value as its groups.
    to_document : `Callable[[Fields], Document]`
        Makes the tidy fields.
    content : `frozenset[str]`
        The tags of title and abstract. Stray tags between records are told by having none.
    start, end : `str`, optional
        The tags that open and close a record.
    once : `frozenset[str]`
        Tags that a record has only once, so that a repeat after a blank line reveals the next.
    separator : `re.Pattern`, optional
        Matches a line, such as a counter, that lies between records.
    loose_line : `re.Pattern`, optional
        Like `line`, for spellings that count only in a record whose first line is spelled so.
    glued : `re.Pattern`, optional
        Finds where a record starts in mid-line, as it does when files are joined.
    wrapped : `bool`
        Whether the format wraps long values, so that a line break stands for a space.
    lists : `frozenset[str]`
        Tags for which each line is a value of its own.
    is_cut : `Callable[[Fields, Fields], bool]`, optional
        In a format without a closing tag, whether the last record lacks what should end it.
        It is also given the record before.
    """

    line: re.Pattern[str]
    to_document: Callable[[Fields], Document]
    content: frozenset[str]
    start: str | None = None
    end: str | None = None
    once: frozenset[str] = frozenset()
    separator: re.Pattern[str] | None = None
    loose_line: re.Pattern[str] | None = None
    glued: re.Pattern[str] | None = None
    wrapped: bool = False
    lists: frozenset[str] = frozenset()
    is_cut: Callable[[Fields, Fields], bool] | None = None

    def read_entries(self, stream: TextStream, reading: Reading) -> Iterator[Entry]:
        """The records of a file in this dialect."""
        line, last, previous = 0, Fields(), Fields()
        for block in _blocks(self._lines(stream, reading), self):
            if entry := self._entry(block, reading):
                line, last, previous = entry.line, Fields(entry.fields or {}), last
                yield entry
        if last and self.is_cut and self.is_cut(last, previous):
            reading.warn("the last record is incomplete, so the file may be cut short", line)

    def _lines(self, stream: TextStream, reading: Reading) -> Iterator[tuple[int, str | None]]:
        for number, line in reading.lines_or_gaps(stream):
            if line is not None:
                line = line.rstrip(" \t\n\x1a\0\xa0")
                if not line[:8].isascii():
                    line = self._undo_typography(line)
                if self.glued and (found := self.glued.search(line, 1)):
                    yield number, line[: found.start()].rstrip()
                    line = line[found.start() :]
            yield number, line

    def _undo_typography(self, line: str) -> str:
        """A word processor may have changed the spaces and the dash after the tag."""
        plain = line[:8].translate(_TYPOGRAPHY) + line[8:]
        found = self.line.match(plain)
        if not found or found.start(2) < 0:
            return plain if found else line
        return plain[: found.start(2)] + line[found.start(2) :]

    def _entry(self, block: _Block, reading: Reading) -> Entry | None:
        opened = self.start is None or self.start in block.seen
        if not (opened and self.start) and self.content.isdisjoint(block.seen):
            stray = not block.closed if self.end else len(block.seen) < 3
            if stray:
                return None
        line = block.items[0][1]
        if block.size > MAX_RECORD_SIZE:
            reading.skip(TOO_LARGE, line)
            return None
        last = block.items[-1][2]
        while len(last) > 1 and not last[-1]:
            last.pop()
        # A bare closing tag counts only here: further up, "ER" may be a keyword.
        if not block.closed and len(last) > 1 and last[-1] == self.end:
            last.pop()
            block.closed = True
        fields = Fields()
        for tag, _, lines in block.items:
            values = fields.setdefault(tag, [])
            if tag in self.lists:
                values += filter(None, lines)
            elif self.wrapped:
                values.append(" ".join(filter(None, lines)))
            else:
                values.append("\n".join(lines).strip())
        document = self.to_document(fields)
        if document.is_blank:
            reading.skip(BLANK, line)
            return None
        if self.end and not opened:
            reading.warn(f"the record has no {self.start} line; it was read anyway", line)
        elif self.end and not block.closed:
            reading.warn(f"the record has no {self.end} line, so it may be cut short", line)
        return Entry(document, line, dict(fields))


@dataclass
class _Block:
    """The lines of one record: for each field its tag, line number and lines."""

    items: list[tuple[str, int, list[str]]] = field(default_factory=list)
    #: The index in `items` of each tag's first use, and of the first item after a blank line.
    seen: dict[str, int] = field(default_factory=dict)
    gap: int = 0
    size: int = 0
    closed: bool = False

    def add(self, tag: str, number: int, lines: list[str]) -> None:
        if self.size <= MAX_RECORD_SIZE or not self.items:
            self.seen.setdefault(tag, len(self.items))
            self.items.append((tag, number, lines))

    def cut(self, index: int) -> _Block:
        """Move the items from `index` on into a new block."""
        rest = _Block()
        for item in self.items[index:]:
            rest.add(*item)
        del self.items[index:]
        self.seen = {tag: first for tag, first in self.seen.items() if first < index}
        return rest


_COUNTER = re.compile(r"[0-9]+\.")


def _blocks(lines: Iterator[tuple[int, str | None]], dialect: Dialect) -> Iterator[_Block]:
    block, loose = _Block(), False
    for number, line in lines:
        if line is None:
            block.size += MAX_RECORD_SIZE + 1
            block.add(dialect.start or min(dialect.content), number, [""])
            continue
        found = dialect.line.match(line)
        if not found and dialect.loose_line and (found := dialect.loose_line.match(line)):
            if found[1] == dialect.start:
                loose = True
            elif not loose:
                found = None
        if found is None:
            if dialect.separator and dialect.separator.match(line):
                if block.items:
                    yield block
                block = _Block()
            elif block.items and block.size <= MAX_RECORD_SIZE:
                block.size += len(line) + 1
                block.items[-1][2].append(line.strip())
                if not line:
                    block.gap = len(block.items)
            continue
        tag = found[1]
        if tag == dialect.end:
            block.closed = True
            if block.items:
                yield block
            block = _Block()
            continue
        if block.items and (index := _next_record_at(block, tag, dialect)) is not None:
            rest = block.cut(index)
            last = block.items[-1][2]
            if len(last) > 2 and not last[-2] and _COUNTER.fullmatch(last[-1]):
                last.pop()
            yield block
            block = rest
        block.size += len(line) + 1
        block.add(tag, number, [(found[2] or "").strip()])
    if block.items:
        yield block


def _next_record_at(block: _Block, tag: str, dialect: Dialect) -> int | None:
    """The index among the block's items where the next record starts, if `tag` shows one."""
    if tag in dialect.once and tag in block.seen and block.gap > block.seen[tag]:
        return block.gap
    if tag != dialect.start:
        return None
    end = len(block.items)
    if tag in block.seen or block.gap == end:
        return end
    # Where records have a closing tag, lines before the opening tag may belong to no record.
    return end if dialect.end and dialect.content.isdisjoint(block.seen) else None
