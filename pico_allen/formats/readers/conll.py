"""CoNLL columns: a token a line with its tag last, and a blank line after each sentence."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

from pico_allen.formats.readers.shared.reading import Entry, Reading, register
from pico_allen.record.document import Document
from pico_allen.streams import TextStream

_TAG = re.compile(r"O|([BIESLU])[-_](\S.*)")
_DOCUMENT = re.compile(r"-DOCSTART-|#+ ?newdoc\b|###(?=\s*\w)")
_ID = re.compile(r"(?:#+ ?newdoc(?: id)? ?= ?|###\s*|-DOCSTART- *\()([^\s)]+)")
_COMMENT = re.compile(r"# ?\w[\w ]*[=:] ")
_FEWEST_TAGGED = 0.9


def _columns(line: str) -> list[str]:
    return [cell.strip() for cell in line.strip().split("\t")] if "\t" in line else line.split()


def is_conll(head: str) -> bool:
    """Whether nearly all of the first lines are a token and a tag."""
    lines = [line for line in head.split("\n", 2000)[:2000] if line.strip()]
    rows = [_columns(line) for line in lines if not (_DOCUMENT.match(line) or _COMMENT.match(line))]
    tags = [row[-1] for row in rows if 1 < len(row) <= 12 and " " not in row[0]]
    tags = list(filter(_TAG.fullmatch, tags))
    has_phrases = set(tags) != {"O"} or "-DOCSTART-" in head
    return bool(tags) and has_phrases and len(tags) >= _FEWEST_TAGGED * (len(rows) - 1)


@dataclass
class _Text:
    """One document so far. Its tokens are joined by spaces."""

    line: int
    name: str | None = None
    is_damaged: bool = False
    sentences: list[list[str]] = field(default_factory=lambda: [[]])
    phrases: list[dict[str, Any]] = field(default_factory=list)
    size: int = 0
    #: The label of the phrase that the next token may go on with.
    is_open: str | None = None

    def add(self, token: str, prefix: str | None, label: str | None) -> None:
        start, end = self.size, self.size + len(token)
        self.sentences[-1].append(token)
        self.size = end + 1
        if label is not None and label == self.is_open and prefix in ("I", "E", "L"):
            self.phrases[-1]["end"] = end
        elif label is not None:
            self.phrases.append({"label": label, "start": start, "end": end})
        self.is_open = label if prefix in ("B", "I") else None

    def end_sentence(self) -> None:
        self.sentences.append([])
        self.is_open = None

    def entries(self) -> list[Entry]:
        sentences = [" ".join(tokens) for tokens in self.sentences if tokens]
        record: dict[str, Any] = {"id": self.name} if self.name else {}
        record |= {"abstract": " ".join(sentences), "phrases": self.phrases}
        if len(sentences) > 1:  # A lone block may be a whole abstract, which we then split.
            record["sentences"] = sentences
        return [Entry(Document(record), self.line, None)] * (
            bool(sentences) and not self.is_damaged
        )


def read_entries(stream: TextStream, reading: Reading) -> Iterator[Entry]:
    """`-DOCSTART-` opens each abstract. Until one does, each block is an abstract."""
    text, has_documents = _Text(1), False
    for number, line in chain(reading.lines(stream), [(0, "-DOCSTART-")]):
        columns = _columns(line)
        tag = _TAG.fullmatch(columns[-1]) if len(columns) > 1 else None
        if _DOCUMENT.match(line):
            yield from text.entries()
            named = _ID.match(line)
            text, has_documents = _Text(number, named[1] if named else None), True
        elif not line.strip():
            text.end_sentence()
            if not has_documents:
                yield from text.entries()
                text = _Text(number + 1)
        elif tag:
            text.add(columns[0], *tag.groups())
        elif not _COMMENT.match(line) and not text.is_damaged:
            text.is_damaged = True
            found = line.strip()[:50]
            reading.skip(
                f"expected a token and a tag such as O or B-P, but found {found!r}", number
            )


register("conll", read_entries, opens=is_conll)
