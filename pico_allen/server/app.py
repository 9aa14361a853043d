"""Put the application together, with the prediction routes."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager
from pathlib import Path
from typing import Any

from fastapi import APIRouter, Depends, FastAPI, Request, Response
from fastapi_offline import FastAPIOffline

from pico_allen import __version__
from pico_allen.record.facts import COLUMNS, NOTICE, PHRASE_LABELS
from pico_allen.record.schemes import SCHEMES, reading_order, spell_out
from pico_allen.scratch import temporary_folder
from pico_allen.server import schemas
from pico_allen.server.details import details_of
from pico_allen.server.guard import Guard, token_check
from pico_allen.server.inference import Inference, Models
from pico_allen.server.merge_routes import merge_routes
from pico_allen.server.page import add_page
from pico_allen.server.refusals import add_handlers
from pico_allen.server.review_routes import review_routes
from pico_allen.server.screening_routes import screening_routes
from pico_allen.server.searching import search_routes
from pico_allen.server.settings import Settings
from pico_allen.server.shelf import Shelf

_SWEEP_SECONDS = 60


def make_app(labeller: Models, settings: Settings, *, predictor: Any = None) -> FastAPI:
    """
    The application, which can be run once. Reviews outlast it, with their unfinished uploads.

    # Parameters

    labeller : `Labeller`
    settings : `Settings`
    predictor : `Predictor`, optional
        A predictor with JSON of its own, to answer in place of `labeller`.
    """
    inference = Inference(labeller, predictor, settings.limits)
    shelf = Shelf(inference, settings)
    cleanup = ExitStack()
    scratch = cleanup.enter_context(temporary_folder())

    async def sweep() -> None:
        while True:
            await asyncio.sleep(_SWEEP_SECONDS)
            await asyncio.to_thread(shelf.release_idle)

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        sweeping = asyncio.create_task(sweep())
        try:
            yield
        finally:
            sweeping.cancel()
            shelf.stop()
            inference.batcher.close()
            shelf.close()
            cleanup.close()

    app = FastAPIOffline(
        title="pico_allen",
        version=__version__,
        summary="Label the sentences and phrases of biomedical abstracts, and search them by role.",
        redoc_url=None,
        swagger_ui_parameters={"validatorUrl": None},
        lifespan=lifespan,
    )
    app.state.limits = settings.limits
    app.add_middleware(Guard, settings=settings)
    add_handlers(app)

    routers = [
        _prediction_routes(inference, settings, shelf.given),
        search_routes(shelf, scratch, settings.index),
    ]
    if inference.labels_abstracts:
        routers.append(review_routes(shelf, scratch, settings.limits))
        routers += [screening_routes(shelf), merge_routes(shelf)]
    check = app.state.token_check = None if settings.token is None else token_check(settings.token)
    checks = [] if check is None else [Depends(check)]
    for router in routers:
        app.include_router(router, dependencies=checks, responses=schemas.refusals(401, 403, 422))

    @app.get("/health", tags=["status"])
    async def health() -> schemas.Health:
        """Answers once the models are loaded, even while they are busy. It needs no token."""
        return schemas.Health()

    add_page(app, settings)
    return app


def _prediction_routes(inference: Inference, settings: Settings, review: str | None) -> APIRouter:
    router = APIRouter()
    ours = inference.labels_abstracts
    refusals = schemas.refusals(408, 413, 415, 429)

    @router.post(
        "/predict",
        tags=["predict"],
        response_model=schemas.Prediction if ours else None,
        responses=refusals,
        openapi_extra=schemas.RECORD_BODY,
    )
    async def predict(request: Request) -> Response:
        """Label one record."""
        return await inference.respond(request, many=False)

    @router.post(
        "/predict_batch",
        tags=["predict"],
        response_model=list[schemas.Prediction] if ours else None,
        responses=refusals,
        openapi_extra=schemas.batch_body(settings.limits),
    )
    async def predict_batch(request: Request) -> Response:
        """Label a list of records, in order. If one is invalid, the refusal names it."""
        return await inference.respond(request, many=True)

    @router.post("/read", include_in_schema=False)
    async def read(request: Request) -> Response:
        """`/predict` for our own page, which also wants the details."""

        def with_details(found: Any) -> dict[str, Any]:
            details = details_of(found) if ours else None
            return {"record": found.to_json() if ours else found, "details": details}

        return await inference.respond(request, many=False, finish=with_details)

    @router.get("/info", tags=["status"])
    async def info() -> schemas.Info:
        """The models, their labels, and the limits."""
        names = inference.labeller.label_names
        known = {*names, *(label.name for scheme in SCHEMES for label in scheme.labels)}
        return schemas.Info(
            version=__version__,
            models=inference.labeller.models,
            labels_abstracts=ours,
            label_names=names,
            spelled_out={name: spell_out(name) for name in sorted(known)},
            label_order=sorted(known, key=reading_order),
            schemes=list(map(schemas.Scheme.of, SCHEMES)),
            fact_columns={kind: heading for kind, heading in COLUMNS.items() if kind != NOTICE},
            fact_labels=PHRASE_LABELS,
            review=review,
            field_names=list(settings.field_names),
            index=settings.index and Path(settings.index).name,
            limits=settings.limits,
            waiting=inference.batcher.waiting,
        )

    return router
