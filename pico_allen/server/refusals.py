"""Turn faults into JSON answers, and log our own without what users sent."""

from __future__ import annotations

import logging
import traceback

from fastapi import FastAPI, HTTPException, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse

from pico_allen.errors import InputError
from pico_allen.review.query import QueryError

logger = logging.getLogger(__name__)


def busy(reason: str) -> HTTPException:
    """The refusal for a full queue."""
    return HTTPException(429, f"{reason}; try again shortly", {"Retry-After": "1"})


def log_fault(error: BaseException) -> str:
    """Log where `error` arose but not its message, which may quote an abstract or a query."""
    kind = type(error).__name__
    logger.error("%s at\n%s", kind, "".join(traceback.format_tb(error.__traceback__)).rstrip())
    return f"the server met an internal fault ({kind}); its log says where"


def add_handlers(app: FastAPI) -> None:
    """Make every refusal `{"detail": "one line"}`."""

    @app.exception_handler(InputError)
    async def bad_input(request: Request, error: InputError) -> JSONResponse:
        if isinstance(error, QueryError):
            return JSONResponse({"detail": error.cause, "position": error.position}, 422)
        return JSONResponse({"detail": str(error)}, 422)

    @app.exception_handler(RequestValidationError)
    async def bad_parameter(request: Request, error: RequestValidationError) -> JSONResponse:
        reasons = (f"{each['loc'][-1]}: {each['msg']}" for each in error.errors())
        return JSONResponse({"detail": "; ".join(reasons)}, 422)
