"""Label one review's uploads into its file, one after another, in the background."""

from __future__ import annotations

import re
import threading
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from fastapi import HTTPException
from pydantic import BaseModel

from pico_allen.errors import ColumnError, InputError
from pico_allen.pipeline.ingest import ingest
from pico_allen.record.annotator import Annotator
from pico_allen.record.document import Document
from pico_allen.record.reporter import Counts, Reporter
from pico_allen.review.listings import FileCounts
from pico_allen.review.review import Review
from pico_allen.server.inference import turns
from pico_allen.server.refusals import GONE, log_fault
from pico_allen.server.review_schemas import FileStatus
from pico_allen.server.settings import Limits
from pico_allen.server.spool import Spool, Upload

_MOST_MESSAGES = 100
# The page has no command line. It offers a choice of columns instead.
_FLAG_ADVICE = re.compile(r"[.;] [^.;]*--(?:abstract|title)-column.*")
_NO_SUCH_FILE = "this review has no such file"


class _Reading(BaseModel):
    """What came to light while a file was read. The review keeps it, to be shown again."""

    messages: list[str] = []
    message_count: int = 0
    characters: int = 0
    counts: dict[str, int] = {}


class _Job(Reporter):
    """An upload's progress, as its reader and the pipeline report it."""

    def __init__(self, upload: Upload) -> None:
        super().__init__()
        self.upload = upload
        self.reading = _Reading()
        self.state = "failed" if upload.error else "waiting"
        self.total: int | None = None
        self.done = 0
        #: The review's id for the file, once it is all in.
        self.stored: int | None = None
        self.stopped = self.removed = False

    def check_wanted(self) -> None:
        if self.stopped:
            raise CancelledError

    def advance(self, records: int) -> None:
        self.check_wanted()
        self.done += records

    def say(self, message: str) -> None:
        self.check_wanted()
        if len(self.reading.messages) < _MOST_MESSAGES:
            self.reading.messages.append(_FLAG_ADVICE.sub("", message))
        self.reading.message_count += 1

    def warning(self, error: InputError) -> None:
        self.say(str(error.at(self.upload.name)))

    def problem(self, error: InputError) -> None:
        self.counts.skipped += 1
        self.warning(error)

    def failure(self, error: InputError) -> None:
        raise error


class _WhileWanted(Annotator):
    """Asks before each of the models' turns whether the job should go on."""

    def __init__(self, models: Annotator, job: _Job) -> None:
        self._models, self._job = models, job

    def annotate(self, documents: Sequence[Document]) -> None:
        for turn in turns(documents):
            self._job.check_wanted()
            self._models.annotate(turn)


class Uploads:
    """The files of the review at `path`: those that are in it, and those on their way."""

    def __init__(self, path: Path, annotator: Annotator, limits: Limits) -> None:
        self._path = path
        self._annotator = annotator
        self._limits = limits
        self._spool = Spool(path)
        self._jobs: list[_Job] = []
        self._waiting_bytes = 0
        self._lock = threading.RLock()
        self._closed = False
        self._worker = ThreadPoolExecutor(1, "review")
        for upload in self._spool.uploads():
            self._jobs.append(job := _Job(upload))
            if not upload.error:
                self._waiting_bytes += upload.size
                self._worker.submit(self._take_in, job)

    @property
    def busy(self) -> bool:
        """Whether any file is still to be labelled, or to be taken out."""
        return any(job.state in ("waiting", "labelling") for job in self._jobs)

    def files(self, review: Review) -> tuple[list[FileStatus], Counter[str]]:
        """Each file's status in order of arrival, and the sum of their counts."""
        # The jobs are looked at first, so that none is called done before its numbers are final.
        jobs = [(job, job.state, job.stored) for job in list(self._jobs)]
        rest = {file.id: file for file in review.files()}
        counts = Counter(asdict(Counts()) | {"merged": 0})
        readings = {file.id: _reading_of(review, file) for file in rest.values()}
        for file in rest.values():
            counts.update(readings[file.id].counts | _counts_of(file))
        newer = []
        for job, state, stored in jobs:
            if state == "done" and stored is not None:
                if stored in rest:
                    newer.append(_stored_status(rest.pop(stored), readings[stored]))
                continue
            part = _part_of(job, list(rest.values()))
            if part is not None:
                del rest[part.id]
            if not job.removed:
                newer.append(_job_status(job, state, part))
        return [
            *(_stored_status(file, readings[key]) for key, file in rest.items()),
            *newer,
        ], counts

    def reserve(self, size: int) -> None:
        """Count `size` more bytes as waiting to be read, or with a negative `size`, fewer."""
        with self._lock:
            if size > 0 and self._waiting_bytes + size > self._limits.waiting_bytes:
                limit = f"{self._limits.waiting_bytes:,} bytes"
                raise HTTPException(429, f"over {limit} are waiting; let those files finish first")
            self._waiting_bytes += size

    def check_room(self) -> None:
        """Refuse if no more files can be added."""
        if self._closed:
            raise HTTPException(404, GONE)
        with Review(self._path) as review:
            if len(self.files(review)[0]) >= self._limits.review_files:
                limit = self._limits.review_files
                raise HTTPException(413, f"a review is limited to {limit} files")

    def add(self, received: Path, name: str) -> None:
        """Queue an upload, whose size has been reserved."""
        with self._lock:
            self.check_room()
            self._jobs.append(job := _Job(self._spool.take(received, name)))
            self._worker.submit(self._take_in, job)

    def choose_columns(self, file: str, abstract: str | None, title: str | None) -> None:
        """Read a table again that is waiting for its columns to be named."""
        with self._lock:
            old = self._job(file)
            if old is None or self._closed or not (old.state == "failed" and old.upload.columns):
                raise HTTPException(404, "no such file is waiting for a choice of columns")
            choice = {"abstract_column": abstract, "title_column": title}
            upload = old.upload.model_copy(update=choice | {"error": None, "columns": []})
            self._spool.save(upload)
            self._waiting_bytes += upload.size
            self._jobs[self._jobs.index(old)] = job = _Job(upload)
            self._worker.submit(self._take_in, job)

    def remove(self, file: str) -> None:
        """Take one file out of the review, whether it is waiting, being read, failed or done."""
        with self._lock:
            job = self._job(file)
            if job is not None:
                job.removed = job.stopped = True
                if job.state == "labelling":
                    return  # Its thread takes it out, as soon as it has stopped.
        if job is not None:
            self._take_out(job)
        elif re.fullmatch("[0-9]{1,18}", file):
            with Review(self._path) as review:
                self._remove_stored(review, int(file))
        else:
            raise HTTPException(404, _NO_SUCH_FILE)

    def stop(self) -> None:
        """Stop labelling. What is unfinished stays in the spool."""
        with self._lock:
            self._closed = True
            for job in self._jobs:
                job.stopped = True

    def join(self) -> None:
        """Wait for the thread, after `stop`."""
        self._worker.shutdown()

    def _job(self, key: str) -> _Job | None:
        return next((job for job in self._jobs if job.upload.key == key), None)

    def _remove_stored(self, review: Review, file: int) -> None:
        review.remove_file(file)
        review.set_setting(f"reading {file}", "")
        with self._lock:
            self._jobs = [job for job in self._jobs if job.stored != file]

    def _take_out(self, job: _Job) -> None:
        self._spool.drop(job.upload)
        try:
            with Review(self._path) as review:
                # One that has not begun may share its name with another that is being read.
                part = None if job.total is None else _part_of(job, review.files())
                if (file := part.id if part else job.stored) is not None:
                    self._remove_stored(review, file)
        finally:
            with self._lock:
                self._jobs = [other for other in self._jobs if other is not job]

    def _take_in(self, job: _Job) -> None:
        upload = job.upload
        try:
            with self._lock:
                job.check_wanted()
                job.state = "labelling"
            with Review(self._path) as review:
                self._measure(job, review)
                self._label(job, review)
            self._spool.drop(upload)
        except CancelledError:
            job.stopped = True
        except ColumnError as error:
            upload.error = f"{upload.name}: it is not clear which column holds the abstracts"
            upload.columns = error.columns
        except InputError as error:
            upload.error = _FLAG_ADVICE.sub("", str(error.at(upload.name)))
        except Exception as error:
            upload.error = log_fault(error)
        self.reserve(-upload.size)
        with self._lock:
            if not job.removed:
                if upload.error:
                    with suppress(InputError, OSError):  # Unnoted, it is tried again next time.
                        self._spool.save(upload)
                job.state = "failed" if upload.error or job.stopped else "done"
                return
        if job.state == "labelling":
            self._take_out(job)

    def _measure(self, job: _Job, review: Review) -> None:
        """Read the file once without labelling, to refuse it whole or to know its length."""
        limits, upload, total = self._limits, job.upload, 0
        earlier = [file for file in review.files() if file.finished]
        records = sum(file.read for file in earlier)
        characters = sum(_reading_of(review, file).characters for file in earlier)
        columns = (upload.abstract_column, upload.title_column)
        path = self._spool.bytes_of(upload)
        for item in ingest([path], job, *columns, required=True, name=upload.name):
            job.check_wanted()
            if isinstance(item, Document):
                total += 1
                job.reading.characters += len(str(item.to_json()))
            if (
                records + total > limits.review_records
                or characters + job.reading.characters > limits.review_characters
            ):
                raise InputError(
                    f"would take this review over its limit of {limits.review_records:,} records "
                    f"and {limits.review_characters:,} characters; use `allennlp index`, then "
                    "`allennlp serve --review`"
                )
        # The second reading finds the same faults again.
        job.reading, job.counts = _Reading(characters=job.reading.characters), Counts()
        job.total = total

    def _label(self, job: _Job, review: Review) -> None:
        upload = job.upload
        known = {file.id for file in review.files() if file.finished}
        [file] = review.add_files(
            [self._spool.bytes_of(upload)],
            name=upload.name,
            annotator=_WhileWanted(self._annotator, job),
            reporter=job,
            abstract_column=upload.abstract_column,
            title_column=upload.title_column,
        )
        if file.id in known:
            job.done, job.reading = 0, _Reading()
            job.say(f"{upload.name}: this file is in the review already, and is counted once")
        else:
            job.stored, job.reading.counts = file.id, asdict(job.counts)
            review.set_setting(f"reading {file.id}", job.reading.model_dump_json())


def _part_of(job: _Job, files: list[FileCounts]) -> FileCounts | None:
    """What the review holds of an upload that has not finished."""
    if job.state == "done":
        return None
    return next((f for f in files if f.name == job.upload.name and not f.finished), None)


def _reading_of(review: Review, file: FileCounts) -> _Reading:
    if kept := review.setting(f"reading {file.id}"):
        return _Reading.model_validate_json(kept)
    # It was added by a command.
    return _Reading(messages=list(file.messages), message_count=len(file.messages))


def _counts_of(file: FileCounts) -> dict[str, int]:
    copies = dict.fromkeys(("duplicate", "merged"), file.duplicates)
    return {"read": file.read, "skipped": file.skipped} | copies


def _numbers(file: FileCounts | None) -> dict[str, Any]:
    names = ("read", "new", "duplicates", "withdrawn", "skipped")
    return {name: getattr(file, name, 0) for name in names}


def _stored_status(file: FileCounts, reading: _Reading) -> FileStatus:
    return FileStatus(
        id=str(file.id),
        name=file.name,
        state="done" if file.finished else "failed",
        total=file.read if file.finished else None,
        done=file.read,
        error=None if file.finished else f"{file.name}: only a part was read; add it again",
        messages=reading.messages,
        message_count=reading.message_count,
        **_numbers(file),
    )


def _job_status(job: _Job, state: str, part: FileCounts | None) -> FileStatus:
    told = job.total is not None
    return FileStatus(
        id=job.upload.key,
        name=job.upload.name,
        state=state,
        total=job.total,
        done=job.done,
        error=job.upload.error if state == "failed" else None,
        columns=job.upload.columns if state == "failed" else [],
        messages=list(job.reading.messages) if told else [],
        message_count=job.reading.message_count if told else 0,
        **_numbers(part),
    )
