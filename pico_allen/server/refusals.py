"""Turn faults into JSON answers, and log our own without what users sent."""

from __future__ import annotations

import logging
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from fastapi import FastAPI, HTTPException, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse

from pico_allen.errors import InputError
from pico_allen.review.query import QueryError
from pico_allen.review.store import NotFound

logger = logging.getLogger(__name__)

GONE = "there is no such review; it may have been removed"


def busy(reason: str) -> HTTPException:
    """The refusal for a full queue."""
    return HTTPException(429, f"{reason}; try again shortly", {"Retry-After": "1"})


@contextmanager
def about_the_file() -> Iterator[None]:
    """Tell a fault in a review's file from one in the request, and keep its folder private."""
    try:
        yield
    except InputError as error:
        if error.file is None or isinstance(error, NotFound | QueryError):
            raise
        raise HTTPException(409, f"{Path(error.file).name}: {error.cause}") from None


def log_fault(error: BaseException) -> str:
    """Log where `error` arose but not its message, which may quote an abstract or a query."""
    kind = type(error).__name__
    logger.error("%s at\n%s", kind, "".join(traceback.format_tb(error.__traceback__)).rstrip())
    return f"the server met an internal fault ({kind}); its log says where"


def add_handlers(app: FastAPI) -> None:
    """Make every refusal `{"detail": "one line"}`."""

    @app.exception_handler(InputError)
    async def bad_input(request: Request, error: InputError) -> JSONResponse:
        if isinstance(error, NotFound):
            return JSONResponse({"detail": error.cause}, 404)
        if isinstance(error, QueryError):
            return JSONResponse({"detail": error.cause, "position": error.position}, 422)
        return JSONResponse({"detail": str(error)}, 422)

    @app.exception_handler(RequestValidationError)
    async def bad_parameter(request: Request, error: RequestValidationError) -> JSONResponse:
        reasons = (f"{each['loc'][-1]}: {each['msg']}" for each in error.errors())
        return JSONResponse({"detail": "; ".join(reasons)}, 422)
