"""One run of adding files: which file each record came from, and what was wrong with it."""

from __future__ import annotations

import json
import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from pico_allen.errors import InputError
from pico_allen.files import checksum
from pico_allen.record.document import Document
from pico_allen.record.reporter import Reporter
from pico_allen.review.holdings import Holdings
from pico_allen.streams import display_name

MOST_MESSAGES = 100
#: The outcome, besides the usual one, of a record that an earlier run labelled.
CAME_LABELLED = "came labelled"


def file_name_of(document: Document) -> str:
    """The file that this run read it from, or else the one that it first came from."""
    return document.file or (document.source and document.source.file) or "(no file)"


class Intake(Reporter):
    """
    A reporter that passes everything on, and keeps each file's faults to be stored with it.

    # Parameters

    files : `Iterable[str]`
        A file is known again by its name and its bytes, so that adding it twice counts it once.
    name : `str`, optional
        What to call them.
    options : `object`
        Whatever else decides which records they hold.
    reporter : `Reporter`, optional
    keep_first : `bool`
        Whether a study's first copy is preferred to its latest.
    """

    def __init__(
        self,
        files: Iterable[str] = (),
        name: str | None = None,
        options: object = None,
        reporter: Reporter | None = None,
        keep_first: bool = False,
    ) -> None:
        self._reporter = reporter or Reporter()
        super().__init__(self._reporter.strict)
        self.counts = self._reporter.counts
        self._paths = {name or display_name(file): file for file in files}
        self._options = options
        self._keep_first = keep_first
        self._skipped: Counter[str] = Counter()
        self._faults: defaultdict[str, list[str]] = defaultdict(list)
        self._current: str | None = None
        #: The id of each file that has given a record.
        self.file_ids: dict[str, int] = {}

    def say(self, message: str) -> None:
        self._reporter.say(message)

    def advance(self, records: int) -> None:
        self._reporter.advance(records)

    def check_wanted(self) -> None:
        self._reporter.check_wanted()

    def warning(self, error: InputError) -> None:
        self._reporter.warning(error)
        self._note(error)

    def problem(self, error: InputError) -> None:
        self._reporter.problem(error)
        self._skipped[self._note(error)] += 1

    def failure(self, error: InputError) -> None:
        self._reporter.failure(error)

    def put(self, holdings: Holdings, batch: Sequence[tuple[Document, bytes]]) -> list[str]:
        """Store documents with their packed forms, and say what became of each."""
        outcomes: list[str] = []
        for document, body in batch:
            name = self._input_of(file_name_of(document))
            if name != self._current:
                self.finish(holdings)
                self._current = name
                self.file_ids[name] = self._open(holdings, name)
            if not outcomes:
                holdings.check_file(self.file_ids[name])
            outcomes += holdings.put(document, body, self.file_ids[name], self._keep_first)
            outcomes += [CAME_LABELLED] * bool(self._paths and document.came_labelled)
        return outcomes

    def finish(self, holdings: Holdings) -> None:
        """Note that the file which was being read has been read to its end."""
        if (name := self._current) in self._paths and name is not None:
            holdings.store.connection.execute(
                "UPDATE files SET finished = 1, skipped = ?, messages = ? WHERE id = ?",
                (self._skipped[name], json.dumps(self._faults[name]), self.file_ids[name]),
            )

    def _open(self, holdings: Holdings, name: str) -> int:
        if (path := self._paths.get(name)) is None:
            return holdings.file_id(name)
        content = checksum(path) if path != "-" and os.path.isfile(path) else name
        identity = json.dumps([os.path.basename(name), content, self._options])
        return holdings.file_id(name, identity)

    def _input_of(self, name: str) -> str:
        """A member of an archive counts with the archive."""
        if name in self._paths:
            return name
        return max(filter(name.startswith, self._paths), key=len, default=name)

    def _note(self, error: InputError) -> str:
        name = self._input_of(error.file or self._current or "")
        if len(self._faults[name]) < MOST_MESSAGES:
            self._faults[name].append(str(error))
        return name
