"""Read request bodies within limits, and write JSON answers."""

from __future__ import annotations

import asyncio
import json
from collections.abc import AsyncIterator, Callable, Coroutine, Iterable
from typing import Any

from fastapi import HTTPException, Request, Response
from fastapi.routing import APIRoute
from fastapi.security import HTTPBearer
from pydantic import TypeAdapter
from starlette.exceptions import HTTPException as StarletteException

from pico_allen.errors import InputError
from pico_allen.formats.readers.jsonl import MAX_DEPTH, parse_object
from pico_allen.server.settings import Limits

_ANY: TypeAdapter[Any] = TypeAdapter(Any)


async def chunks_of(request: Request, most_bytes: int, limits: Limits) -> AsyncIterator[bytes]:
    """The body as it arrives, refused as soon as it is known to be over `most_bytes`."""
    too_large = HTTPException(413, f"the body is over the limit of {most_bytes:,} bytes")
    declared = request.headers.get("content-length", "")
    if declared.isdecimal() and float(declared) > most_bytes:
        raise too_large
    stream = request.stream()
    size = 0
    while True:
        try:
            async with asyncio.timeout(limits.silence_seconds):
                chunk = await anext(stream, None)
        except TimeoutError:
            raise HTTPException(408, "the rest of the body did not arrive") from None
        if chunk is None:
            return
        size += len(chunk)
        if size > most_bytes:
            raise too_large
        yield chunk


async def json_body(request: Request, limits: Limits) -> bytes:
    """The whole body. Its type must be JSON, which no plain HTML form can send."""
    kind = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    if kind != "application/json":
        raise HTTPException(415, "send JSON, with the header `Content-Type: application/json`")
    body = bytearray()
    async for chunk in chunks_of(request, limits.body_bytes, limits):
        body += chunk
    return bytes(body)


class LimitedRoute(APIRoute):
    """A route whose JSON body is read within the limits. FastAPI would take one of any size."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def within_limits(request: Request) -> Response:
            if self.body_field is None:
                return await handle(request)
            # FastAPI runs a route's dependencies only after it has its body.
            if check := request.app.state.token_check:
                await check(await HTTPBearer(auto_error=False)(request))
            body = await json_body(request, request.app.state.limits)

            async def again() -> dict[str, Any]:
                return {"type": "http.request", "body": body}

            try:
                return await handle(Request(request.scope, again))
            except StarletteException as error:
                if error.status_code == 400:
                    raise InputError("the body is not valid JSON in UTF-8") from None
                raise

        return within_limits


def one_record(body: bytes) -> dict[str, Any]:
    """The object in `body`."""
    text = _text(body)
    if text.lstrip().startswith("["):
        raise InputError("expected one JSON object; a list of them goes to /predict_batch")
    return parse_object(text)


def many_records(body: bytes, limits: Limits) -> list[dict[str, Any]]:
    """The list of objects in `body`."""
    text = _text(body)
    try:
        values = json.loads(text)
        if not isinstance(values, list):
            raise InputError("expected a JSON list of objects; a single one goes to /predict")
        if len(values) > limits.batch_records:
            reason = f"{len(values):,} records are over the limit of {limits.batch_records:,}"
            raise HTTPException(413, f"{reason} in one batch")
        lines = [json.dumps(value) for value in values]
    except InputError:
        raise
    except RecursionError:
        raise InputError(f"the JSON is nested more than {MAX_DEPTH} levels deep") from None
    except ValueError as error:
        raise InputError(f"not valid JSON: {str(error).partition(';')[0]}") from None
    records = []
    for number, line in enumerate(lines, 1):
        try:
            records.append(parse_object(line))
        except InputError as error:
            raise error.at(place=f"record {number}") from None
    return records


def _text(body: bytes) -> str:
    try:
        return body.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"the body is not UTF-8, at byte {error.start + 1}") from None


def answer(value: Any) -> Response:
    """`value` as JSON. This skips FastAPI's own encoder, which is slow on labelled records."""
    return Response(_ANY.dump_json(value), media_type="application/json")


def answer_each(values: Iterable[Any]) -> Response:
    """`values` as a JSON list. One call for them all would stop every other thread meanwhile."""
    body = b"[%b]" % b",".join([_ANY.dump_json(value) for value in values])
    return Response(body, media_type="application/json")
