"""The routes that search a review, or the index that the server was given."""

from __future__ import annotations

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Response
from fastapi.responses import StreamingResponse

from pico_allen.errors import InputError
from pico_allen.formats import writers
from pico_allen.review.hits import Hit
from pico_allen.review.index import Index
from pico_allen.review.query import QueryError
from pico_allen.server.bodies import answer
from pico_allen.server.details import details_of
from pico_allen.server.review_routes import Reviews
from pico_allen.server.schemas import Hits, YearCount, Years, refusals

Words = Annotated[
    str,
    Query(
        description="As for `allennlp search`. Without it, every record is a hit.",
        examples=["objective:covid-19 AND methods:remdesivir"],
    ),
]
Source = Annotated[str, Query(description="A review's id. Without it, the `--index` is searched.")]
_FORMAT = Query(json_schema_extra={"enum": list(writers.FORMATS)})


def search_routes(reviews: Reviews, index_path: str | None) -> APIRouter:
    """`/search`, `/by_year` and `/export`. Each request opens the index on a worker thread."""
    router = APIRouter(tags=["search"], responses=refusals(404, 409))

    @contextmanager
    def opened(review: str) -> Iterator[Index]:
        path = reviews.get(review).index_path if review else index_path
        if path is None:
            raise HTTPException(404, "this server has no --index; give `review`, a review's id")
        try:
            with Index(path) as index:
                yield index
        except QueryError:
            raise
        except InputError as error:
            raise HTTPException(409, f"{Path(error.file or path).name}: {error.cause}") from None

    @router.get("/search", response_model=Hits)
    def search(
        query: Words = "",
        review: Source = "",
        limit: Annotated[int, Query(ge=0, le=100)] = 20,
        offset: Annotated[int, Query(ge=0)] = 0,
    ) -> Response:
        """One page of hits, best first."""
        with opened(review) as index:
            if query.strip():
                hits = index.search(query, limit=limit, offset=offset)
            else:
                records = index.records(limit=limit, offset=offset)
                hits = [Hit(record, 0.0, [], [], []) for record in records]
            total, fields = index.count(_or_all(query)), index.fields
        described = [vars(hit) | {"details": details_of(hit.document)} for hit in hits]
        return answer({"total": total, "fields": fields, "hits": described})

    @router.get("/by_year")
    def by_year(query: Words = "", review: Source = "") -> Years:
        """The number of hits in each year that has any."""
        with opened(review) as index:
            counts = index.by_year(_or_all(query))
        years = [YearCount(year=year, count=counts[year]) for year in counts if year is not None]
        return Years(years=years, without_year=counts.get(None, 0))

    @router.get("/export", response_class=Response)
    def export(
        query: Words = "", review: Source = "", format: Annotated[str, _FORMAT] = "xlsx"
    ) -> Response:
        """All hits, in one of the formats of `allennlp label`."""
        if format not in writers.FORMATS:
            raise InputError(f"format: choose one of {', '.join(writers.FORMATS)}")
        name = f"evidence-table.{format}"
        path = reviews.folder / f"export-{uuid.uuid4().hex}.{format}"
        with opened(review) as index:
            writers.write_documents(index.documents(_or_all(query)), path)
        headers = {
            "Content-Disposition": f'attachment; filename="{name}"',
            "Content-Length": str(path.stat().st_size),
        }
        pieces = _send_once(path)
        next(pieces)
        return StreamingResponse(pieces, headers=headers, media_type="application/octet-stream")

    return router


def _or_all(query: str) -> str | None:
    return query if query.strip() else None


def _send_once(path: Path) -> Iterator[bytes]:
    """Once started, this removes the file however it ends, even if the client goes away."""
    try:
        with path.open("rb") as stream:
            yield b""
            while piece := stream.read(2**18):
                yield piece
    finally:
        path.unlink(missing_ok=True)
