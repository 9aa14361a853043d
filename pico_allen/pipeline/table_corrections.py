"""What a person changed in an evidence table of ours, when that table is labelled again."""

from __future__ import annotations

from collections.abc import Iterator

from pico_allen.formats.own_table import CHECKSUMS, MARKS, checksum_of, is_ours, plain_cell
from pico_allen.formats.writers.shared.evidence_row import NOT_FINDINGS, OUR_FLAG, evidence_row
from pico_allen.record.annotator import FactAnnotator
from pico_allen.record.document import Document
from pico_allen.record.facts import CELL, Fact, typed_facts
from pico_allen.record.source import as_text


class TableCorrections(FactAnnotator):
    """
    A cell that no longer matches its row's checksums is a person's, whichever models wrote the row.

    In a row without checksums nothing is taken for a correction. Its old findings stay among the
    record's own fields, where tables show those that differ from the new ones.
    """

    def find(self, document: Document) -> Iterator[Fact]:
        source = document.source
        if document.came_labelled or not (source and is_ours(source.fields)):
            return
        fields = dict(source.fields)
        flags, citation, file, position = (plain_cell(as_text(fields.pop(name))) for name in MARKS)
        checksums = as_text(fields.pop(CHECKSUMS, ""))
        if not (citation or file):  # A row that the person added has no findings to correct.
            return
        for flag in flags.split("; "):
            if flag and not OUR_FLAG.fullmatch(flag):
                yield Fact(CELL, flag, "user", details={"column": "Flags"})
        for column in evidence_row(document) if checksums else ():
            if column in fields and column not in NOT_FINDINGS:
                text = plain_cell(as_text(fields.pop(column)))
                is_untouched, was = checksum_of(column, text, checksums)
                # A blank may be a column that other models, or other rows, had no use for.
                if not is_untouched and (text or was):
                    replaces = {"replaces": was} if was else {}
                    for fact in typed_facts(column, text):
                        yield fact._replace(details={**fact.details, **replaces})
        if file and position.isdecimal():
            source = source._replace(file=file, position=int(position[:18]), line=None)
        document.source = source._replace(fields=fields)
