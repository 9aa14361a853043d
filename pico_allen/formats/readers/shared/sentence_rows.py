"""Tables with a row for each sentence: an abstract's id, the sentence and its label."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from pico_allen.formats.readers.shared.cells import simplify, unwrap, whole_number
from pico_allen.formats.readers.shared.reading import Entry, Reading
from pico_allen.record.document import Document
from pico_allen.text.label_spelling import label_key, usual_spellings

#: So many rows are looked at to tell sentences from whole abstracts.
SAMPLE_ROWS = 5000

_PLAINLY_SENTENCES = "sentence sentences sentencetext senttext sent"
# Names as `simplify` leaves them, the best first.
_NAMES = {
    "sentence": f"{_PLAINLY_SENTENCES} text abstracttext",
    "label": "goldlabel goldlabels label labels sentencelabel gold target tag class category role "
    "annotation section labelid",
    "id": "abstractid docid documentid paperid articleid studyid recordid pmid pubmedid abstractno "
    "abstractnumber doi id doc document paper article study abstract title",
    "position": "sentencenumber sentenceno sentencenum sentenceindex sentenceidx sentenceposition "
    "sentenceorder sentno sentnum sentidx linenumber lineno position order sentenceid sentid line",
    "title": "title",
}
_MOST_ROWS_NAMED = 10
_LIST = re.compile(r"\[(.*)\]")
_ALWAYS_BETWEEN_LABELS = re.compile("[;|\n]")
_PERHAPS_BETWEEN_LABELS = re.compile("[,+/&]")


@dataclass
class _Sentence:
    line: int
    text: str
    cell: str
    position: tuple[int, ...] = ()
    labels: list[str] = field(default_factory=list)


class SentenceColumns:
    """Which columns of a header row would hold a sentence, its label and its abstract's id."""

    def __init__(self, header: Sequence[str], reading: Reading) -> None:
        self._reading = reading
        self._header = [name.strip() for name in header]
        simple = [simplify(name[:200]) for name in header]
        self._at = {
            role: found[0]
            for role, names in _NAMES.items()
            if (found := [simple.index(name) for name in names.split() if name in simple])
        }
        name = simple[self._at["sentence"]] if "sentence" in self._at else None
        self._is_plain = name in _PLAINLY_SENTENCES.split() and "abstract" not in simple
        others = self._at.keys() & ({"id", "label"} if self._is_plain else {"label"})
        #: Whether the names alone allow this reading.
        self.fit = bool(name and others and reading.abstract_column is None)

    def hold_sentences(self, rows: Sequence[Sequence[str]]) -> bool:
        """Whether `rows` are sentences. A "text" and a "label" may also be an abstract's."""
        if not self.fit or self._is_plain or self._reading.is_corpus:
            return self.fit
        if "id" not in self._at:
            return False
        ids = [cell for cells in rows if (cell := self._cell(cells, "id"))]
        return 0 < len(set(ids)) <= len(rows) / 2

    def _cell(self, cells: Sequence[str], role: str) -> str:
        index = self._at.get(role, len(cells))
        return unwrap(cells[index]) if index < len(cells) else ""

    def entries(
        self, rows: Iterable[tuple[int, list[str]]], header_line: int | None
    ) -> Iterator[Entry]:
        """An entry for each id, in the order that ids first appear. The table is held in memory."""
        reading = self._reading
        wanted = {"id": "say which abstract each sentence is from, such as abstract_id"}
        if reading.is_corpus:
            wanted["label"] = "give each sentence's label, such as label"
        for role, job in wanted.items():
            if role not in self._at:
                names = ", ".join(repr(name[:60]) for name in self._header[:80] if name)
                raise reading.error(f"needs a column to {job}; it has {names}", header_line)
        abstracts, titles = self._gather(rows)
        if "label" in self._at:
            self._read_labels(sorted((s for each in abstracts.values() for s in each), key=_line))
        for name, sentences in abstracts.items():
            record: dict[str, Any] = {"id": name}
            if titles.get(name):
                record["title"] = titles[name]
            first = sentences[0].line
            if "position" in self._at and not (sentences := self._in_order(sentences, name)):
                continue
            record["sentences"] = [each.text for each in sentences]
            if "label" in self._at:
                record["labels"] = [
                    each.labels[0] if len(each.labels) == 1 else each.labels or None
                    for each in sentences
                ]
            yield Entry(Document(record), first, None)

    def _gather(
        self, rows: Iterable[tuple[int, list[str]]]
    ) -> tuple[dict[str, list[_Sentence]], dict[str, str]]:
        abstracts: dict[str, list[_Sentence]] = {}
        titles: dict[str, str] = {}
        continued, strays, last = [], [], ""
        for line, cells in rows:
            text, label, given = (self._cell(cells, role) for role in ("sentence", "label", "id"))
            # Merged cells, and people, give the id on an abstract's first row only.
            name = _as_whole(given) or last
            position = tuple(
                map(int, re.findall(r"\d{1,18}", _as_whole(self._cell(cells, "position"))))
            )
            if not text:
                if label:
                    self._reading.skip("the row has a label but no sentence", line)
                else:
                    self._reading.warn("the row has no sentence, and was left out", line)
            elif not name:
                self._reading.skip("the row does not say which abstract it is from", line)
            elif "position" in self._at and not position:
                column = self._header[self._at["position"]]
                self._reading.skip(f"the row needs a number under {column!r}", line)
            else:
                continued += [line] * (not given)
                strays += [line] * (name != last and name in abstracts)
                abstracts.setdefault(name, []).append(_Sentence(line, text, label, position))
                titles[name] = titles.get(name) or self._cell(cells, "title")
            last = name
        self._warn("has no id, and was taken to go on with the abstract above", continued)
        if "position" not in self._at:
            self._warn(
                "is apart from its abstract's earlier rows, and was put after them; if that is "
                "not its place, add a column sentence_number",
                strays,
            )
        return abstracts, titles

    def _read_labels(self, sentences: Sequence[_Sentence]) -> None:
        alone = {label_key(each.cell) for each in sentences}
        for each in sentences:
            each.labels = _labels_in(each.cell, alone)
        usual = usual_spellings(Counter(label for each in sentences for label in each.labels))
        odd: dict[str, list[int]] = {}
        for each in sentences:
            for label in each.labels:
                if usual[label] != label:
                    odd.setdefault(label, []).append(each.line)
            each.labels = list(dict.fromkeys(usual[label] for label in each.labels))
        for label, lines in odd.items():
            self._warn(f"has the label {label!r}, which was read as {usual[label]!r}", lines)
        if self._reading.is_corpus:
            unlabelled = [each.line for each in sentences if not each.labels]
            self._warn("has no label, so its sentence is neither learned nor scored", unlabelled)

    def _in_order(self, sentences: list[_Sentence], name: str) -> list[_Sentence]:
        """Sorted by position, or none if two claim one place. A sentence may have a row a label."""
        placed: dict[tuple[int, ...], _Sentence] = {}
        for each in sentences:
            first = placed.setdefault(each.position, each)
            if first.text != each.text:
                other = f"{self._reading.unit} {first.line}"
                cause = f"abstract {name[:60]} has another sentence in this place, at {other}"
                self._reading.skip(cause, each.line)
                return []
            first.labels = list(dict.fromkeys([*first.labels, *each.labels]))
        return [placed[position] for position in sorted(placed)]

    def _warn(self, cause: str, lines: Sequence[int]) -> None:
        if lines:
            named, more = lines[1:_MOST_ROWS_NAMED], len(lines) - _MOST_ROWS_NAMED
            others = ", ".join(map(str, named)) + f" and {more:,} more" * (more > 0)
            self._reading.warn(f"the row {cause}" + f" (also {others})" * bool(named), lines[0])


def _line(sentence: _Sentence) -> int:
    return sentence.line


def _as_whole(cell: str) -> str:
    """A table with gaps in it saves 3 as 3.0."""
    return digits if (digits := whole_number(cell)).isdecimal() else cell


def _labels_in(cell: str, alone: set[str]) -> list[str]:
    """A comma may be part of a name, so it parts labels only where each is also used `alone`."""
    if listed := _LIST.fullmatch(cell):
        parts = [part.strip(" '\"") for part in re.split(r""",|(?<=['"]) (?=['"])""", listed[1])]
    else:
        parts = _ALWAYS_BETWEEN_LABELS.split(cell)
        pieces = _PERHAPS_BETWEEN_LABELS.split(cell := _as_whole(cell))
        if len(parts) == 1 and all(label_key(piece) in alone for piece in pieces if piece.strip()):
            parts = pieces
    return [_as_whole(" ".join(part.split())) for part in parts if part.strip()]
