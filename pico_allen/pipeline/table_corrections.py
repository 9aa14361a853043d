"""What a person changed in an evidence table of ours, when that table is labelled again."""

from __future__ import annotations

from collections.abc import Iterator

from pico_allen.formats.writers.shared.characters import printable
from pico_allen.formats.writers.shared.evidence_row import CITATION_COLUMNS, OUR_FLAG, evidence_row
from pico_allen.record.annotator import FactAnnotator
from pico_allen.record.document import Document
from pico_allen.record.facts import CELL, Fact, typed_facts
from pico_allen.record.source import as_text

#: No other tool's table has all these columns.
_OUR_MARKS = ("Flags", "Citation", "Source file", "Source record")
#: The reader has taken these into the citation, corrections and all.
_READ_ALREADY = {"Title", *CITATION_COLUMNS}


class TableCorrections(FactAnnotator):
    """A cell that differs from what the models and rules give is taken to be a person's."""

    def find(self, document: Document) -> Iterator[Fact]:
        source = document.source
        if document.came_labelled or not (source and source.fields.keys() >= {*_OUR_MARKS}):
            return
        fields = dict(source.fields)
        flags, citation, file, position = (_plain(fields.pop(name)) for name in _OUR_MARKS)
        if not (citation or file):  # A row that the person added has no findings to correct.
            return
        for flag in flags.split("; "):
            if flag and not OUR_FLAG.fullmatch(flag):
                yield Fact(CELL, flag, "user", details={"column": "Flags"})
        for column, ours in evidence_row(document).items():
            if column in fields and column not in _READ_ALREADY:
                theirs = _plain(fields.pop(column))
                # A row that had no abstract was blank for that reason.
                if theirs != _plain(ours) and (theirs or "No abstract" not in flags):
                    yield from typed_facts(column, theirs)
        if file and position.isdecimal():
            source = source._replace(file=file, position=int(position[:18]), line=None)
        document.source = source._replace(fields=fields)


def _plain(cell: object) -> str:
    """A cell's text, without the apostrophe that keeps a spreadsheet from running it."""
    text = " ".join(printable(as_text(cell)).split())
    return text[1:] if text[:1] == "'" and text[1:2] in tuple("=+-@＝＋－＠") else text
