"""The open reviews, and the routes that make, fill and remove them."""

from __future__ import annotations

import secrets
import tempfile
import threading
import time
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Request
from starlette.concurrency import run_in_threadpool

from pico_allen.record.annotator import Annotator
from pico_allen.server import bodies
from pico_allen.server.schemas import FILE_BODY, ReviewStatus, refusals
from pico_allen.server.settings import Limits
from pico_allen.server.uploads import GONE, Review


class Reviews:
    """Reviews by their unguessable ids, in a temporary folder that only this user can read."""

    def __init__(self, annotator: Annotator, limits: Limits) -> None:
        self._annotator = annotator
        self._limits = limits
        self._temporary = tempfile.TemporaryDirectory(
            prefix="pico_allen-", ignore_cleanup_errors=True
        )
        self.folder = Path(self._temporary.name)
        self._open: dict[str, Review] = {}
        self._lock = threading.Lock()

    def create(self) -> Review:
        """Start an empty review."""
        self.expire()
        with self._lock:
            if len(self._open) >= self._limits.reviews:
                reason = f"the limit of {self._limits.reviews} open reviews is reached"
                raise HTTPException(429, f"{reason}; remove one, or wait for one to expire")
            review = Review(self.folder / secrets.token_hex(16), self._annotator, self._limits)
            self._open[review.id] = review
        return review

    def get(self, review_id: str) -> Review:
        """The review, which now counts as used."""
        review = self._open.get(review_id)
        if review is None:
            raise HTTPException(404, GONE)
        review.last_used = time.monotonic()
        return review

    def remove(self, review: Review) -> None:
        """Forget the review at once; its files go as soon as its thread stops."""
        self._open.pop(review.id, None)
        review.close()

    def expire(self) -> None:
        """Remove the reviews that have been left idle."""
        oldest = time.monotonic() - self._limits.review_idle_seconds
        for review in list(self._open.values()):
            if review.last_used <= oldest and not review.busy:
                self.remove(review)

    def close(self) -> None:
        """Remove everything."""
        for review in list(self._open.values()):
            review.close(wait=True)
        self._temporary.cleanup()


def review_routes(reviews: Reviews, limits: Limits) -> APIRouter:
    """The routes under `/reviews`."""
    router = APIRouter(prefix="/reviews", tags=["review"])

    @router.post("", status_code=201, responses=refusals(429))
    def start_review() -> ReviewStatus:
        """Start a temporary index. Whoever has its `id` can use it."""
        return reviews.create().status()

    @router.get("/{review}", responses=refusals(404))
    async def review_status(review: str) -> ReviewStatus:
        """Each file's progress and problems, and the counts."""
        return reviews.get(review).status()

    @router.delete("/{review}", status_code=204, responses=refusals(404))
    async def remove_review(review: str) -> None:
        """Stop labelling, and remove the review's records."""
        reviews.remove(reviews.get(review))

    @router.post(
        "/{review}/files",
        status_code=202,
        openapi_extra=FILE_BODY,
        responses=refusals(404, 408, 413, 415, 429),
    )
    async def upload_file(
        request: Request,
        review: str,
        name: Annotated[
            str, Query(min_length=1, max_length=255, description="What messages call the file.")
        ] = "upload",
    ) -> ReviewStatus:
        """Add an export, sent as the raw body. It is labelled in the background."""
        target = reviews.get(review)
        if request.headers.get("content-type", "").lower().startswith("multipart/"):
            raise HTTPException(415, "send the file itself as the body, not a form")
        target.check_room()
        path, size = target.new_path(), 0
        try:
            with path.open("xb") as stream:
                async for chunk in bodies.chunks_of(request, limits.upload_bytes, limits):
                    target.reserve(len(chunk))
                    size += len(chunk)
                    await run_in_threadpool(stream.write, chunk)
            target.add(path, "".join(each if each.isprintable() else " " for each in name), size)
        except BaseException:
            path.unlink(missing_ok=True)
            target.reserve(-size)
            raise
        return target.status()

    return router
