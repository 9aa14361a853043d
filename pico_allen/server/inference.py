"""Answer prediction requests, off the event loop and within the limits."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, Protocol

from fastapi import Request, Response
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect

from pico_allen.errors import InputError
from pico_allen.pipeline.labelling import Labelling, Labels
from pico_allen.record.annotator import Annotator
from pico_allen.record.document import Document
from pico_allen.server import bodies
from pico_allen.server.batcher import Batcher
from pico_allen.server.refusals import busy
from pico_allen.server.settings import Limits

_BYTES_PER_RECORD = 4096
# Handing a small body to another thread would cost more than parsing it.
_SMALL_BODY_BYTES = 8192
# The most of an upload or a large request that a small request waits behind, unless one record
# is longer than this.
_TURN_RECORDS = 64
_TURN_CHARACTERS = 48_000


class Models(Labels, Protocol):
    """What the server needs of a `Labeller`."""

    models: dict[str, str]
    label_names: list[str]


class Inference(Annotator):
    """
    The models, shared by requests and uploads.

    # Parameters

    labeller : `Labeller`
    predictor : `Predictor`, optional
        A predictor with JSON of its own. It gets each request as it came, in place of `labeller`.
    limits : `Limits`
    """

    def __init__(self, labeller: Models, predictor: Any, limits: Limits) -> None:
        self.labeller = labeller
        self._predictor = predictor
        self._limits = limits
        self._open_requests = 0
        self.labels_abstracts = predictor is None
        self._labelling = Labelling(lambda: labeller)
        self.batcher = Batcher(self._labelled if predictor is None else _call_each, limits)

    async def respond(
        self, request: Request, *, many: bool, finish: Callable[[Any], Any] | None = None
    ) -> Response:
        """Predict for the object, or the list of `many` objects, in a request's body."""
        if self._open_requests >= self._limits.open_requests:
            raise busy(f"the limit of {self._limits.open_requests:,} open requests is reached")
        self._open_requests += 1
        try:
            body = await bodies.json_body(request, self._limits)

            async def compute(function: Callable[[], Any]) -> Any:
                small = len(body) <= _SMALL_BODY_BYTES
                return function() if small else await run_in_threadpool(function)

            items = await compute(partial(self._items, body, many))
            weight = max(len(items), len(body) // _BYTES_PER_RECORD)
            if self.labels_abstracts and len(body) > _TURN_CHARACTERS:
                results = await self._in_turns(request, items, weight)
            else:
                results = await asyncio.wrap_future(self.batcher.submit(items, weight=weight))
            finish = finish or (Document.to_json if self.labels_abstracts else lambda found: found)
            if many and self.labels_abstracts:
                return await compute(lambda: bodies.answer_each(map(finish, results)))
            return await compute(lambda: bodies.answer(finish(results[0])))
        finally:
            self._open_requests -= 1

    async def _in_turns(
        self, request: Request, documents: list[Document], weight: int
    ) -> list[Document]:
        with self.batcher.room_for(weight):
            for turn in turns(documents):
                if await request.is_disconnected():
                    raise ClientDisconnect
                await asyncio.wrap_future(self.batcher.submit(turn, background=True))
        return documents

    def _items(self, body: bytes, many: bool) -> list[Any]:
        if not many:
            record = bodies.one_record(body)
            if self.labels_abstracts:
                return [_checked(record)]
            return [partial(self._predictor.predict_json, record)]
        records = bodies.many_records(body, self._limits)
        if not self.labels_abstracts:
            return [partial(self._predictor.predict_batch_json, records) if records else list]
        documents = []
        for number, record in enumerate(records, 1):
            try:
                documents.append(_checked(record))
            except InputError as error:
                raise error.at(place=f"record {number}") from None
        return documents

    def annotate(self, documents: Sequence[Document]) -> None:
        """Label uploaded documents, taking turns with requests. This blocks."""
        for turn in turns(documents):
            self.batcher.submit(turn, background=True).result()

    def _labelled(self, documents: list[Document]) -> list[Document]:
        self._labelling.annotate(documents)
        return documents


def turns(documents: Sequence[Document]) -> Iterator[list[Document]]:
    """`documents` in runs that each take the models a fraction of a second."""
    turn: list[Document] = []
    size = 0
    for document in documents:
        length = len(document.text.title) + len(document.text.text)
        if turn and (len(turn) == _TURN_RECORDS or size + length > _TURN_CHARACTERS):
            yield turn
            turn, size = [], 0
        turn.append(document)
        size += length
    if turn:
        yield turn


def _checked(record: Any) -> Document:
    document = Document.from_json(record)
    document.check_text()
    return document


def _call_each(calls: list[Callable[[], Any]]) -> list[Any]:
    """Other predictors do not check their input, so whatever they raise counts as its fault."""
    try:
        return [call() for call in calls]
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"the predictor could not use this input: {error!r}") from None
