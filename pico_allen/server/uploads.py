"""One reviewer's uploaded exports, labelled into a temporary index."""

from __future__ import annotations

import shutil
import threading
import time
import uuid
from collections.abc import Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path

from fastapi import HTTPException

from pico_allen.errors import InputError
from pico_allen.pipeline.duplicates import Duplicates
from pico_allen.pipeline.ingest import Item, ingest
from pico_allen.pipeline.job import run_pipeline
from pico_allen.pipeline.pools import Pool
from pico_allen.pipeline.settings import Settings
from pico_allen.record.annotator import Annotator
from pico_allen.record.document import Document
from pico_allen.record.reporter import CallbackReporter, Counts
from pico_allen.review.index import Index
from pico_allen.server.refusals import log_fault
from pico_allen.server.schemas import FileStatus, ReviewStatus
from pico_allen.server.settings import Limits

GONE = "there is no such review; it may have expired, or the server restarted. Upload again"
_MOST_MESSAGES = 100


class Review:
    """
    A folder with an index, and a thread that labels uploaded files into it, one after another.

    An upload's name is only ever shown. Its bytes lie in a file that we name.
    """

    def __init__(self, folder: Path, annotator: Annotator, limits: Limits) -> None:
        self.id = folder.name
        self.index_path = folder / "index.db"
        self.last_used = time.monotonic()
        self.files: list[FileStatus] = []
        self._folder = folder
        self._annotator = annotator
        self._limits = limits
        self._counts = Counts()
        self._duplicates = Duplicates()
        self._records = self._merged = self._characters = self._waiting_bytes = 0
        self._lock = threading.Lock()
        self._closed = False
        Index(self.index_path, create=True).close()
        self._worker = ThreadPoolExecutor(1, "review")

    @property
    def busy(self) -> bool:
        """Whether any file is still to be labelled."""
        return any(file.state in ("waiting", "labelling") for file in self.files)

    def status(self) -> ReviewStatus:
        """The progress so far. Once `busy` is false, the other numbers are final."""
        return ReviewStatus(
            id=self.id,
            busy=self.busy,
            files=[file.model_copy(deep=True) for file in self.files],
            records=self._records,
            counts=asdict(self._counts) | {"merged": self._merged},
        )

    def new_path(self) -> Path:
        """Where to put the bytes of an upload."""
        return self._folder / f"upload-{uuid.uuid4().hex}"

    def reserve(self, size: int) -> None:
        """Count `size` more bytes as waiting to be read, or with a negative `size`, fewer."""
        with self._lock:
            if self._waiting_bytes + size > self._limits.waiting_bytes:
                limit = f"{self._limits.waiting_bytes:,} bytes"
                raise HTTPException(429, f"over {limit} are waiting; let those files finish first")
            self._waiting_bytes += size

    def check_room(self) -> None:
        """Refuse if no more files can be added."""
        if self._closed:
            raise HTTPException(404, GONE)
        if len(self.files) >= self._limits.review_files:
            raise HTTPException(413, f"a review is limited to {self._limits.review_files} files")

    def add(self, path: Path, name: str, size: int) -> None:
        """Queue an upload, whose `size` has been reserved."""
        with self._lock:
            self.check_room()
            self.files.append(FileStatus(name=name))
            self._worker.submit(self._take_in, path, self.files[-1], size)

    def close(self, *, wait: bool = False) -> None:
        """Stop labelling, and then remove the folder."""
        with self._lock:
            if not self._closed:
                self._closed = True
                self._worker.submit(shutil.rmtree, self._folder, ignore_errors=True)
        self._worker.shutdown(wait=wait)

    def _take_in(self, path: Path, file: FileStatus, size: int) -> None:
        file.state = "labelling"
        try:
            self._measure(path, file)
            self._label(path, file)
        except CancelledError:
            file.error = "the review was closed"
        except InputError as error:
            file.error = str(error.at(file.name))
        except Exception as error:
            file.error = log_fault(error)
        finally:
            path.unlink(missing_ok=True)
            self.reserve(-size)
            file.state = "failed" if file.error else "done"

    def _stop_if_closed(self, *_: object) -> None:
        if self._closed:
            raise CancelledError

    def _measure(self, path: Path, file: FileStatus) -> None:
        """Read the file once without labelling, to refuse it whole or to know its length."""
        limits, total, characters = self._limits, 0, self._characters
        self._stop_if_closed()
        quiet = CallbackReporter(self._stop_if_closed, self._stop_if_closed)
        for item in ingest([path], quiet, required=True, name=file.name):
            self._stop_if_closed()
            if isinstance(item, Document):
                total += 1
                characters += len(str(item.to_json()))
            if (
                self._counts.read + total > limits.review_records
                or characters > limits.review_characters
            ):
                raise InputError(
                    f"would take this review over its limit of {limits.review_records:,} records "
                    f"and {limits.review_characters:,} characters; use `allennlp index`, then "
                    "`allennlp serve --index`"
                )
        file.total, self._characters = total, characters

    def _label(self, path: Path, file: FileStatus) -> None:
        def warn(error: InputError) -> None:
            self._stop_if_closed()
            if len(file.messages) < _MOST_MESSAGES:
                file.messages.append(str(error.at(file.name)))
            file.message_count += 1

        reporter = CallbackReporter(warn, warn)
        reporter.counts, pool = self._counts, Pool(self._annotator)
        items = run_pipeline([str(path)], Settings(), pool, reporter, self._duplicates, file.name)
        with Index(self.index_path) as index:
            earlier = len(index)

            def with_progress() -> Iterator[Item]:
                for item in items:
                    self._stop_if_closed()
                    file.done += isinstance(item, Document)
                    self._records = earlier + index.changes["added"] - index.changes["deleted"]
                    yield item

            try:
                index.take(with_progress())
                if removed := index.changes["deleted"]:
                    warn(InputError(f"PubMed withdraws {removed} record(s), which were removed"))
            finally:
                self._records = len(index)
                self._merged += index.changes["updated"] + index.changes["kept"]
