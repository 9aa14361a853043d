"""The routes that make, list, fill and remove reviews."""

from __future__ import annotations

import uuid
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Request
from starlette.concurrency import run_in_threadpool

from pico_allen.errors import InputError
from pico_allen.record.reporter import CallbackReporter
from pico_allen.server import bodies
from pico_allen.server.review_schemas import (
    ColumnChoice,
    Imported,
    ReviewChanges,
    ReviewStatus,
    ReviewSummary,
)
from pico_allen.server.schemas import FILE_BODY, refusals
from pico_allen.server.settings import Limits
from pico_allen.server.shelf import Shelf

_MOST_MESSAGES = 20
FileName = Annotated[
    str, Query(min_length=1, max_length=255, description="What messages call the file.")
]


def review_router(tag: str, path: str = "/{review}") -> APIRouter:
    """An empty router for routes under `/reviews`."""
    return APIRouter(
        prefix=f"/reviews{path}",
        tags=[tag],
        route_class=bodies.LimitedRoute,
        responses=refusals(404, 408, 409, 413, 415),
    )


def review_routes(shelf: Shelf, scratch: Path, limits: Limits) -> APIRouter:
    """The routes of reviews and their files. Uploads are received into `scratch`."""
    router = review_router("review", "")

    @router.get("")
    def list_reviews(
        known: Annotated[
            str, Query(description="Ids, between commas. A shared server lists no others.")
        ] = "",
    ) -> list[ReviewSummary]:
        """The reviews that are kept, the last changed first."""
        return shelf.summaries(known.split(","))

    @router.post("", status_code=201, responses=refusals(429))
    def start_review(name: Annotated[str, Query(max_length=255)] = "") -> ReviewStatus:
        """Start a review, which is kept until it is removed. Whoever has its `id` can use it."""
        return shelf.status(shelf.create(_printable(name).strip() or "Untitled review"))

    @router.get("/{review}")
    def review_status(review: str) -> ReviewStatus:
        """Each file's progress, counts and problems."""
        return shelf.status(shelf.get(review))

    @router.patch("/{review}")
    def change_review(review: str, changes: ReviewChanges) -> ReviewStatus:
        """Change the name, the question or the keywords."""
        served = shelf.get(review)
        with served.opened() as opened:
            if changes.name and changes.name.strip():
                opened.name = _printable(changes.name).strip()
            if changes.question is not None:
                opened.question = changes.question
            for name, keywords in (("include", changes.include), ("exclude", changes.exclude)):
                if keywords is not None:
                    opened.set_setting(name, keywords)
        return shelf.status(served)

    @router.delete("/{review}", status_code=204)
    def remove_review(review: str) -> None:
        """Stop labelling, and remove the review with its records and decisions."""
        shelf.remove(shelf.get(review))

    @asynccontextmanager
    async def received(request: Request, note: Callable[[int], None]) -> AsyncIterator[Path]:
        if request.headers.get("content-type", "").lower().startswith("multipart/"):
            raise HTTPException(415, "send the file itself as the body, not a form")
        path = scratch / f"upload-{uuid.uuid4().hex}"
        try:
            with path.open("xb") as stream:
                async for chunk in bodies.chunks_of(request, limits.upload_bytes, limits):
                    note(len(chunk))
                    await run_in_threadpool(stream.write, chunk)
            yield path
        except OSError as error:
            raise HTTPException(409, f"the server cannot keep the file: {error.strerror}") from None
        finally:
            path.unlink(missing_ok=True)

    @router.post(
        "/{review}/files", status_code=202, openapi_extra=FILE_BODY, responses=refusals(429)
    )
    async def upload_file(request: Request, review: str, name: FileName = "upload") -> ReviewStatus:
        """Add an export, sent as the raw body. It is labelled in the background."""
        served = await run_in_threadpool(shelf.get, review)
        await run_in_threadpool(served.uploads.check_room)
        sizes = []

        def reserve(size: int) -> None:
            served.uploads.reserve(size)
            sizes.append(size)

        try:
            async with received(request, reserve) as path:
                await run_in_threadpool(served.uploads.add, path, _printable(name))
        except BaseException:
            served.uploads.reserve(-sum(sizes))
            raise
        return await run_in_threadpool(shelf.status, served)

    @router.put("/{review}/files/{file}/columns", status_code=202)
    def choose_columns(review: str, file: str, choice: ColumnChoice) -> ReviewStatus:
        """Read a table whose status lists `columns`, with these for its abstracts and titles."""
        served = shelf.get(review)
        served.uploads.choose_columns(file, choice.abstract_column, choice.title_column)
        return shelf.status(served)

    @router.delete("/{review}/files/{file}")
    def remove_file(review: str, file: str) -> ReviewStatus:
        """Take one file out. Studies that another file has too stay, with their decisions."""
        served = shelf.get(review)
        served.uploads.remove(file)
        return shelf.status(served)

    @router.post("/{review}/decisions", openapi_extra=FILE_BODY)
    async def import_decisions(
        request: Request, review: str, name: FileName = "upload"
    ) -> Imported:
        """Take the decisions from one of our own downloads, sent as the raw body."""
        served = await run_in_threadpool(shelf.get, review)
        messages: list[str] = []

        def note(error: InputError) -> None:
            if len(messages) < _MOST_MESSAGES:
                messages.append(str(error))

        def take(path: Path) -> int:
            with served.opened() as opened:
                reporter = CallbackReporter(note, note)
                return opened.import_decisions([path], name=_printable(name), reporter=reporter)

        async with received(request, lambda size: None) as path:
            return Imported(decisions=await run_in_threadpool(take, path), messages=messages)

    return router


def _printable(text: str) -> str:
    return "".join(each if each.isprintable() else " " for each in text)
