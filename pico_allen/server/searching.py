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
from pico_allen.review.index import Index
from pico_allen.review.review import Review
from pico_allen.server.bodies import answer
from pico_allen.server.details import Keywords, described, without_matches
from pico_allen.server.refusals import about_the_file
from pico_allen.server.schemas import Hits, YearCount, Years, refusals
from pico_allen.server.shelf import Shelf

Words = Annotated[
    str,
    Query(
        description="As for `allennlp search`. Without it, every record is a hit.",
        examples=["objective:covid-19 AND methods:remdesivir"],
    ),
]
Source = Annotated[
    str, Query(description="A review's id. Without it, the `--index` or else the `--review`.")
]
Year = Annotated[int, Query(ge=0, le=9999, description="Only this year's records; 0 is all.")]
KeywordList = Annotated[str, Query(max_length=10_000, description="To mark, between commas.")]
_FORMAT = Query(json_schema_extra={"enum": list(writers.FORMATS)})


def search_routes(shelf: Shelf, scratch: Path, index_path: str | None) -> APIRouter:
    """`/search`, `/by_year` and `/export`. Each request opens the file on a worker thread."""
    router = APIRouter(tags=["search"], responses=refusals(404, 409))

    def source(review: str) -> str | None:
        return review or (shelf.given if index_path is None else None)

    @contextmanager
    def opened(review: str) -> Iterator[Index]:
        if chosen := source(review):
            with shelf.get(chosen).opened() as index:
                yield index
        elif index_path is None:
            raise HTTPException(404, "this server has no --index; give `review`, a review's id")
        else:
            with about_the_file(), Index(index_path) as served:
                yield served

    @router.get("/search", response_model=Hits)
    def search(
        query: Words = "",
        review: Source = "",
        limit: Annotated[int, Query(ge=0, le=100)] = 20,
        offset: Annotated[int, Query(ge=0)] = 0,
        year: Year = 0,
        include: KeywordList = "",
        exclude: KeywordList = "",
    ) -> Response:
        """One page of hits, best first, and how many more match without the query's fields."""
        with opened(review) as index:
            wider = index.without_fields(query) if query.strip() else None
            wanted = _within(year, query, index)
            if wanted is not None:
                hits = index.search(wanted, limit=limit, offset=offset)
            else:
                documents = index.documents(limit=limit, offset=offset)
                hits = list(map(without_matches, documents))
            total, fields = index.count(wanted), index.fields
            if wider is not None and year:
                more = index.count(_within(year, wider.query, index)) - total
                wider = wider._replace(more=max(0, more))
        shown = [described(hit, Keywords(include, exclude)) for hit in hits]
        offer = wider and wider._asdict()
        return answer({"total": total, "wider": offer, "fields": fields, "hits": shown})

    @router.get("/by_year")
    def by_year(query: Words = "", review: Source = "") -> Years:
        """The number of hits in each year that has any."""
        with opened(review) as index:
            counts = index.by_year(_or_all(query))
        years = [YearCount(year=year, count=counts[year]) for year in counts if year is not None]
        return Years(years=years, without_year=counts.get(None, 0))

    @router.get("/export", response_class=Response)
    def export(
        query: Words = "",
        review: Source = "",
        format: Annotated[str, _FORMAT] = "xlsx",
        year: Year = 0,
    ) -> Response:
        """
        All hits, in one of the formats of `allennlp label`, with a review's decisions. While some
        file has been read only in part, the name is `evidence-table-PARTIAL`.
        """
        if format not in writers.FORMATS:
            raise InputError(f"format: choose one of {', '.join(writers.FORMATS)}")
        chosen = source(review)
        partial = chosen is not None and shelf.get(chosen).uploads.busy
        path = scratch / f"export-{uuid.uuid4().hex}.{format}"
        with opened(review) as index:
            if isinstance(index, Review):
                partial = partial or not all(file.finished for file in index.files())
                index.export(path, _within(year, query, index))
            else:
                writers.write_documents(index.documents(_within(year, query, index)), path)
        name = f"evidence-table{'-PARTIAL' * partial}.{format}"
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


def _within(year: int, query: str, index: Index) -> str | None:
    if not (year and query.strip()):
        return f"year:{year}" if year else _or_all(query)
    index.count(query)  # A fault is reported at its place in what the user typed.
    return f"({query}) AND year:{year}"


def _send_once(path: Path) -> Iterator[bytes]:
    """Once started, this removes the file however it ends, even if the client goes away."""
    try:
        with path.open("rb") as stream:
            yield b""
            while piece := stream.read(2**18):
                yield piece
    finally:
        path.unlink(missing_ok=True)
