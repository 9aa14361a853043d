"""The routes that screen a review's records, correct them, and count for PRISMA."""

from __future__ import annotations

import re
from collections import Counter
from typing import Annotated, Any

from fastapi import APIRouter, Body, Path, Query, Response

from pico_allen.errors import InputError
from pico_allen.record.annotations import SentenceLabels
from pico_allen.record.document import Document
from pico_allen.record.facts import COLUMNS, NOTICE, typed_facts
from pico_allen.review.hits import Hit
from pico_allen.review.review import Review
from pico_allen.server import review_schemas as shapes
from pico_allen.server import schemas
from pico_allen.server.bodies import answer
from pico_allen.server.details import Keywords, described
from pico_allen.server.review_routes import review_router
from pico_allen.server.shelf import Shelf

StudyKey = Annotated[int, Path(ge=0, lt=2**63)]
_USUAL_REASONS = (
    *("Wrong population", "Wrong intervention", "Wrong comparator"),
    *("Wrong outcome", "Wrong study design"),
)


def screening_routes(shelf: Shelf) -> APIRouter:
    """The routes of single studies, and of the decisions on them."""
    router = review_router("screen")

    @router.get("/next", response_model=shapes.Queue)
    def next_records(review: str, count: Annotated[int, Query(ge=0, le=100)] = 1) -> Response:
        """The undecided records that are likeliest to be included, and the progress so far."""
        served = shelf.get(review)
        with served.ranking() if count else served.opened() as opened:
            hits = [_shown(each, opened) for each in (opened.next(count) if count else ())]
            return answer({"hits": hits, "progress": _progress(opened)})

    @router.get("/studies/{study}", response_model=schemas.Hit)
    def one_study(review: str, study: StudyKey) -> Response:
        """One study's record."""
        with shelf.get(review).opened() as opened:
            return answer(_shown(opened.record(study), opened))

    @router.put("/studies/{study}/decision", status_code=204)
    def decide(review: str, study: StudyKey, given: shapes.Decision) -> None:
        """Decide, or with null take the decision back. It is on disk before the answer."""
        with shelf.get(review).opened() as opened:
            opened.decide(study, given.decision, reason=given.reason, note=given.note)

    @router.post("/undo")
    def undo(review: str) -> shapes.Undone:
        """Undo the last decision, and say whose it was."""
        with shelf.get(review).opened() as opened:
            return shapes.Undone(study=opened.undo())

    @router.put("/studies/{study}/labels", response_model=schemas.Hit)
    def correct_labels(review: str, study: StudyKey, given: shapes.LabelCorrection) -> Response:
        """Correct the sentences' labels. Searches and downloads follow."""
        labels: Any = given.labels  # A multi-label model has a list for each sentence.
        with shelf.get(review).opened() as opened:
            return answer(_shown(opened.correct_labels(study, given.key, labels), opened))

    @router.put("/studies/{study}/facts", response_model=schemas.Hit)
    def correct_fact(review: str, study: StudyKey, given: shapes.FactCorrection) -> Response:
        """Correct one cell of the evidence table. Its items are separated by "; "."""
        if given.kind not in COLUMNS or given.kind == NOTICE:
            kinds = ", ".join(kind for kind in COLUMNS if kind != NOTICE)
            raise InputError(f"kind: choose one of {kinds}")
        values = None
        if given.text is not None:
            text = "; ".join(filter(None, (" ".join(p.split()) for p in given.text.split(";"))))
            values = typed_facts(COLUMNS[given.kind], text) if text else []
        with shelf.get(review).opened() as opened:
            return answer(_shown(opened.correct_fact(study, given.kind, values), opened))

    @router.get("/corrections", response_model=list[schemas.Hit])
    def corrections(review: str) -> Response:
        """The records whose sentence labels a person has corrected."""
        served = shelf.get(review)
        with served.opened() as opened:
            revisions, known = opened.revisions(), served.corrected
            for study, document in opened.studies(
                s for s, r in revisions.items() if (s, r) not in known
            ):
                known[study, revisions[study]] = bool(_corrected_keys(document))
            corrected = [study for study, at in revisions.items() if known.get((study, at))]
            return answer([_shown(opened.record(study), opened) for study in corrected])

    @router.post("/corrections")
    def bring_corrections(
        review: str, texts: Annotated[list[shapes.CorrectedText], Body(max_length=256)]
    ) -> list[int | None]:
        """
        Apply corrections that were made elsewhere to the studies with the same sentences, and give
        each one's study. Those that the review already has stand.
        """
        with shelf.get(review).opened() as opened:
            return [_bring(text, opened) for text in texts]

    @router.get("/flow")
    def flow(review: str) -> dict[str, Any]:
        """The counts for PRISMA."""
        with shelf.get(review).opened() as opened:
            return dict(opened.flow())

    @router.get("/flow.svg", response_class=Response)
    def flow_diagram(review: str) -> Response:
        """The PRISMA flow diagram."""
        with shelf.get(review).opened() as opened:
            headers = {"Content-Disposition": 'attachment; filename="flow-diagram.svg"'}
            return Response(opened.flow_diagram(), media_type="image/svg+xml", headers=headers)

    return router


def _shown(record: dict[str, Any], review: Review) -> dict[str, Any]:
    keywords = Keywords(review.setting("include"), review.setting("exclude"))
    return described(Hit(record, 0.0, [], [], [], record["study"]), keywords)


def _progress(review: Review) -> shapes.Progress:
    made = list(review.decisions().values())
    own = (each.reason for each in made if each.reason and each.decision == "exclude")
    reasons: dict[str, str] = {}
    for reason in (*_USUAL_REASONS, *own):
        reasons.setdefault(reason.casefold(), reason)
    counts = Counter(each.decision for each in made)
    return shapes.Progress(
        studies=len(review),
        decided={name: counts[name] for name in ("include", "maybe", "exclude")},
        found=[number for number, each in enumerate(made, 1) if each.decision == "include"],
        reasons=list(reasons.values()),
    )


def _corrected_keys(document: Document) -> set[str]:
    corrected = {key for key, each in document.annotations.items() if each.origin == "user"}
    return corrected - {"phrases"}


def _bring(text: shapes.CorrectedText, review: Review) -> int | None:
    # Long words are rare ones, so the study is among the best hits for them if it is there at all.
    words = sorted(set(re.findall(r"\b[A-Za-z]{2,30}\b", " ".join(text.sentences))))
    query = " OR ".join(f'"{word}"' for word in sorted(words, key=len)[-16:])
    for hit in review.search(query, limit=30) if query else ():
        document = hit.document
        if hit.study is not None and document.sentences == text.sentences:
            corrected: dict[shapes.LabelKey, Any] = text.labels
            for key, labels in corrected.items():
                ours = getattr(document, key)
                fits = ours and len(labels) == len(ours.labels)
                fits = fits and SentenceLabels(labels, [], []).fits(ours)
                if fits and key not in _corrected_keys(document):
                    review.correct_labels(hit.study, key, labels)
            return hit.study
    return None
