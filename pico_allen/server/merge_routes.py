"""The routes that show which copies were merged, undo merges, and settle unsure pairs."""

from __future__ import annotations

from typing import Annotated

from fastapi import APIRouter, Path, Query

from pico_allen.record.source import as_text
from pico_allen.review.listings import Copy
from pico_allen.server import review_schemas as shapes
from pico_allen.server.review_routes import review_router
from pico_allen.server.shelf import Shelf

Limit = Annotated[int, Query(ge=0, le=100)]
Offset = Annotated[int, Query(ge=0, lt=2**63)]
_HEADINGS = {
    **{name: name.capitalize() for name in ("title", "authors", "year", "journal")},
    **{name: name.capitalize() for name in ("volume", "issue", "pages")},
    **{"doi": "DOI", "pmid": "PMID", "publication_types": "Type"},
}


def merge_routes(shelf: Shelf) -> APIRouter:
    """The routes of a review's duplicates."""
    router = review_router("merge")

    @router.get("/merges")
    def merges(review: str, limit: Limit = 20, offset: Offset = 0) -> shapes.Merges:
        """The studies that have several copies, with the reason for each merge."""
        with shelf.get(review).opened() as opened:
            found = [list(map(_copy, copies)) for copies in opened.merges(limit, offset)]
            return shapes.Merges(total=opened.merge_count(), merges=found)

    @router.post("/merges")
    def merge(review: str, given: shapes.Merge) -> shapes.Study:
        """Merge two studies into one."""
        with shelf.get(review).opened() as opened:
            return shapes.Study(study=opened.merge(given.study, given.other))

    @router.post("/copies/{copy}/separate")
    def separate(review: str, copy: Annotated[int, Path(ge=0, lt=2**63)]) -> shapes.Study:
        """Undo a merge: the copy becomes a study of its own."""
        with shelf.get(review).opened() as opened:
            return shapes.Study(study=opened.separate(copy))

    @router.get("/unsure")
    def unsure(review: str, limit: Limit = 20, offset: Offset = 0) -> shapes.UnsurePairs:
        """The pairs that may be one study. They are kept apart until they are settled."""
        with shelf.get(review).opened() as opened:
            pairs = [
                shapes.UnsurePair(first=_copy(first), second=_copy(second), reason=reason)
                for first, second, reason in opened.unsure(limit, offset)
            ]
            return shapes.UnsurePairs(total=opened.unsure_count(), pairs=pairs)

    @router.post("/unsure", status_code=204)
    def settle(review: str, given: shapes.Settlement) -> None:
        """Say whether two copies are the same study."""
        with shelf.get(review).opened() as opened:
            opened.settle(given.first, given.second, given.same)

    return router


def _copy(copy: Copy) -> shapes.Copy:
    document = copy.document
    fields = {head: as_text(getattr(document.citation, name)) for name, head in _HEADINGS.items()}
    known = {name: getattr(copy, name) for name in ("id", "study", "file", "position", "reason")}
    return shapes.Copy(**known, fields=fields | {"Abstract": document.abstract})
