"""The indexing job: from exports and labelled JSONL to an index, in file order."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import groupby
from typing import Any

from pico_allen.errors import InputError
from pico_allen.formats import read
from pico_allen.formats.duplicates import DuplicateFinder
from pico_allen.formats.streams import display_name
from pico_allen.labelling import label_records
from pico_allen.labelling.report import Report
from pico_allen.labelling.settings import Settings
from pico_allen.labelling.stream import Labels, is_our_output
from pico_allen.search.index import Index
from pico_allen.search.passages import check_labelled

Record = dict[str, Any]
#: A record to add, or the PMID of one to delete.
Change = Record | str


class IndexingJob:
    """
    Adds files to an index.

    # Parameters

    settings : `Settings`
        How to read the files.
    report : `Report`
        Gets the counts, the progress, and unless the settings are strict, the faults.
    load_labeller : `Callable[[], Labels]`
        Called once, and only if some record needs labelling.
    relabel : `bool`, optional (default = `False`)
        Whether even the records that `allennlp label` wrote need it.

    # Attributes

    already_labelled : `int`
        How many records were indexed as they came.
    """

    def __init__(
        self,
        settings: Settings,
        report: Report,
        load_labeller: Callable[[], Labels],
        *,
        relabel: bool = False,
    ) -> None:
        self._settings = settings
        self._report = report
        self._labeller = cache(load_labeller)
        self._relabel = relabel
        self.already_labelled = 0

    def run(self, index: Index, files: Sequence[str]) -> None:
        """Make the additions and deletions of `files`, in order."""
        stream: Iterator[Any] = self._changes(files)
        for action, changes in groupby(stream, self._action):
            if action == "delete":
                index.delete(changes)
            elif action == "add":
                self.already_labelled += index.add(self._with_progress(changes))
            else:
                labelled = label_records(changes, self._labeller(), on_problem=self._skip)
                index.add(self._with_progress(labelled))

    def _action(self, change: Any) -> str:
        if isinstance(change, str):
            return "delete"
        # `labels` alone prove nothing, since a training file has them too.
        return "add" if is_our_output(change) and not self._relabel else "label"

    def _with_progress(self, records: Iterable[Record]) -> Iterator[Record]:
        for record in records:
            self._report.counts.read += 1
            self._report.counts.without_abstract += not record["abstract"].strip()
            self._report.counts.not_english += record.get("not_english") is True
            self._report.advance(1)
            yield record

    def _skip(self, error: InputError) -> None:
        if self._settings.strict:
            raise error
        self._report.counts.skipped += 1
        self._report.problem(error)

    def _changes(self, files: Sequence[str]) -> Iterator[Change]:
        finder = DuplicateFinder() if self._settings.deduplicate else None
        for file in files:
            deletions: deque[str] = deque()
            try:
                for record in self._sound_records(file, deletions.append):
                    while deletions:
                        yield deletions.popleft()
                    if finder is not None and finder.mark(dict(record)):
                        self._report.counts.read += 1
                        self._report.counts.duplicate += 1
                    else:
                        yield record
            except InputError as error:
                if self._settings.strict:
                    raise
                self._report.failure(error)
            yield from deletions

    def _sound_records(self, file: str, on_delete: Callable[[str], None]) -> Iterator[Record]:
        position = 0

        def skip(error: InputError) -> None:
            nonlocal position
            position += 1
            self._skip(error)

        records = read(
            file,
            on_problem=skip,
            on_warning=self._report.warning,
            on_delete=on_delete,
            abstract_column=self._settings.abstract_column,
            title_column=self._settings.title_column,
        )
        for record in records:
            try:
                if self._action(record) == "add":
                    check_labelled(record)
            except InputError as error:
                # The record's own `source` names the export that it first came from.
                skip(error.at(display_name(file), f"record {position + 1}"))
            else:
                position += 1
                yield record
