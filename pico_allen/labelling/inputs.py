"""Read a job's files as one stream, going on past what is damaged."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from pico_allen.errors import InputError
from pico_allen.formats import read
from pico_allen.formats.duplicates import DuplicateFinder
from pico_allen.formats.labelled import source_of
from pico_allen.formats.streams import display_name
from pico_allen.labelling.report import Report
from pico_allen.labelling.settings import Settings
from pico_allen.labelling.stream import PlacedRecord, is_our_output


def read_files(
    files: Sequence[str], settings: Settings, report: Report
) -> Iterator[dict[str, Any]]:
    """
    The records of `files`, with repeats among them marked or dropped.

    Unless the settings are strict, damaged records and unreadable files go to `report`.
    """
    duplicates = DuplicateFinder()
    for file in files:
        try:
            for record in _read_file(file, settings, report):
                if is_our_output(record):
                    record.pop("duplicate_of", None)
                if duplicates.mark(record) and settings.deduplicate:
                    report.counts.read += 1
                    report.counts.duplicate += 1
                else:
                    yield record
        except InputError as error:
            if settings.strict:
                raise
            report.failure(error)


def _read_file(file: str, settings: Settings, report: Report) -> Iterator[dict[str, Any]]:
    name = display_name(file)
    position = deletions = 0

    def skip(error: InputError) -> None:
        nonlocal position
        position += 1
        report.counts.skipped += 1
        report.problem(error)

    def delete(pmid: str) -> None:
        nonlocal deletions
        deletions += 1

    for record in read(
        file,
        on_problem=None if settings.strict else skip,
        on_warning=report.warning,
        on_delete=delete,
        abstract_column=settings.abstract_column,
        title_column=settings.title_column,
    ):
        position += 1
        if source_of(record).get("file") != name:  # It came with a `source` of its own.
            record = PlacedRecord(record)
            record.file, record.place = name, f"record {position}"
        yield record
    if deletions:
        cause = f"PubMed withdraws {deletions} PMID(s) here; their earlier records are not removed"
        report.warning(InputError(cause, name))
