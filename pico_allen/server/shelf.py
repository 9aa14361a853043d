"""The reviews that a server keeps: those in its data folder, and the one that it was given."""

from __future__ import annotations

import hashlib
import re
import secrets
import shutil
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

import platformdirs
from fastapi import HTTPException

from pico_allen.errors import InputError
from pico_allen.record.annotator import Annotator
from pico_allen.review.review import Review
from pico_allen.server.guard import is_shared
from pico_allen.server.refusals import GONE, about_the_file
from pico_allen.server.review_schemas import ReviewStatus, ReviewSummary
from pico_allen.server.settings import Limits, Settings
from pico_allen.server.spool import Spool
from pico_allen.server.uploads import Uploads

_ID = re.compile("[0-9a-f]{32}")


def default_folder() -> Path:
    """Where reviews that are started on the page are kept."""
    return platformdirs.user_data_path("pico_allen", appauthor=False) / "reviews"


class ServedReview:
    """A review's file and its uploads. Each request has a connection of its own."""

    def __init__(self, id: str, path: Path, annotator: Annotator, limits: Limits) -> None:
        self.id = id
        self.path = path
        self.uploads = Uploads(path, annotator, limits)
        self.last_used = time.monotonic()
        #: Whether each study had corrected labels, by the study and its revision then.
        self.corrected: dict[tuple[int, int], bool] = {}
        self._ranking: Review | None = None
        self._ranking_lock = threading.Lock()

    @contextmanager
    def opened(self) -> Iterator[Review]:
        """A new connection."""
        with about_the_file(), Review(self.path) as review:
            yield review

    @contextmanager
    def ranking(self) -> Iterator[Review]:
        """The one connection that ranks, since it remembers the records that it has read."""
        with self._ranking_lock, about_the_file():
            if self._ranking is None:
                self._ranking = Review(self.path)
            yield self._ranking

    def release(self) -> None:
        """Give back the ranking's memory."""
        with self._ranking_lock:
            if self._ranking is not None:
                self._ranking.close()
                self._ranking = None


class Shelf:
    """Reviews by their unguessable ids. Nothing is written until a review is started."""

    def __init__(self, annotator: Annotator, settings: Settings) -> None:
        self._annotator = annotator
        self._limits = settings.limits
        self._shared = is_shared(settings)
        self._folder = Path(settings.review_dir or default_folder()).absolute()
        self._open: dict[str, ServedReview] = {}
        self._removed: dict[str, threading.Thread] = {}
        self._lock = threading.RLock()
        #: The id of the `--review`.
        self.given: str | None = None
        if settings.review is not None:
            path = Path(settings.review).resolve()
            Review(path, create=True).close()
            in_folder = path.parent == self._folder.resolve() and _ID.fullmatch(path.stem)
            # The same file has the same address after a restart.
            self.given = path.stem if in_folder else hashlib.sha256(bytes(path)).hexdigest()[:32]
            self._open[self.given] = ServedReview(self.given, path, annotator, self._limits)

    def create(self, name: str) -> ServedReview:
        """Start an empty review."""
        with self._lock:
            if len(self._kept()) >= self._limits.reviews:
                reason = f"the limit of {self._limits.reviews} reviews is reached"
                raise HTTPException(429, f"{reason}; remove one")
            try:
                self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            except OSError as error:
                reason = f"the folder for reviews cannot be made: {error.strerror}"
                raise HTTPException(409, f"{reason}; name another with --review-dir") from None
            path = self._path(id := secrets.token_hex(16))
            with about_the_file(), Review(path, create=True) as review:
                review.name = name
            return self.get(id)

    def get(self, id: str) -> ServedReview:
        """The review, which now counts as used. Uploads that a restart cut short go on."""
        with self._lock:
            if id not in self._open:
                if id in self._removed or not (_ID.fullmatch(id) and self._path(id).is_file()):
                    raise HTTPException(404, GONE)
                self._open[id] = ServedReview(id, self._path(id), self._annotator, self._limits)
            self._open[id].last_used = time.monotonic()
            return self._open[id]

    def summaries(self, known: Sequence[str]) -> list[ReviewSummary]:
        """The reviews, last changed first. A shared server lists only those `known` already."""
        kept = [id for id in self._kept() if not self._shared or id in known]
        ids = dict.fromkeys([*filter(None, [self.given]), *kept])
        return sorted(map(self._summary, ids), key=lambda each: each.changed, reverse=True)

    def status(self, served: ServedReview) -> ReviewStatus:
        """The review and its files. Once `busy` is false, the other numbers are final."""
        busy = served.uploads.busy
        with served.opened() as review:
            files, counts = served.uploads.files(review)
            return ReviewStatus(
                id=served.id,
                busy=busy,
                records=len(review),
                counts=counts,
                files=files,
                name=review.name,
                question=review.question,
                include=review.setting("include"),
                exclude=review.setting("exclude"),
                unsure=review.unsure_count(),
                path=None if self._shared else str(served.path),
                removable=served.id != self.given,
            )

    def remove(self, served: ServedReview) -> None:
        """Forget the review at once; its files go as soon as its thread stops."""
        if served.id == self.given:
            raise HTTPException(409, "this review is the file given to --review; it is left alone")
        with self._lock:
            if self._open.pop(served.id, None):
                served.uploads.stop()
                self._removed[served.id] = threading.Thread(target=_delete, args=(served,))
                self._removed[served.id].start()

    def release_idle(self) -> None:
        """Give back the memory of reviews that have been left alone. Their files stay."""
        oldest = time.monotonic() - self._limits.review_idle_seconds
        for served in list(self._open.values()):
            if served.last_used <= oldest:
                served.release()

    def stop(self) -> None:
        """Ask all labelling to stop."""
        for served in list(self._open.values()):
            served.uploads.stop()

    def close(self) -> None:
        """Wait until every file is closed, after `stop`."""
        for served in list(self._open.values()):
            served.uploads.join()
            served.release()
        for thread in self._removed.values():
            thread.join()

    def _path(self, id: str) -> Path:
        return self._folder / f"{id}.db"

    def _kept(self) -> list[str]:
        stems = (path.stem for path in self._folder.glob("*.db"))
        return [stem for stem in stems if _ID.fullmatch(stem) and stem not in self._removed]

    def _summary(self, id: str) -> ReviewSummary:
        served = self.get(id)
        summary = ReviewSummary(id=id, name=served.path.name, removable=id != self.given)
        try:
            summary.changed = datetime.fromtimestamp(served.path.stat().st_mtime, UTC)
            with Review(served.path) as review:
                summary.name, summary.question = review.name, review.question
                summary.records, summary.screened = len(review), len(review.decisions())
        except (InputError, OSError) as error:  # One damaged file must not hide the others.
            summary.error = f"{served.path.name}: {getattr(error, 'cause', 'cannot be read')}"
        return summary


def _delete(served: ServedReview) -> None:
    served.uploads.join()
    served.release()
    shutil.rmtree(Spool(served.path).folder, ignore_errors=True)
    for suffix in ("", "-journal", "-wal", "-shm"):
        Path(f"{served.path}{suffix}").unlink(missing_ok=True)
