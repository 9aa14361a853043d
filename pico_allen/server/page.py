"""Serve our page, or the user's `--static-dir`."""

from __future__ import annotations

import html
import mimetypes
from pathlib import Path
from string import Template

from fastapi import FastAPI, Response
from fastapi.responses import HTMLResponse
from fastapi.staticfiles import StaticFiles

from pico_allen.record.schemes import style_rules
from pico_allen.server.settings import Settings

_STATIC = Path(__file__).with_name("static")


def add_page(app: FastAPI, settings: Settings) -> None:
    """Add the page. This comes last, since a `static_dir` takes every path that is left."""
    # Windows' registry may call scripts plain text, and browsers refuse such modules.
    mimetypes.add_type("text/javascript", ".js")
    if settings.static_dir is not None:
        app.mount("/", StaticFiles(directory=settings.static_dir, html=True))
        return
    template = Template((_STATIC / "index.html").read_text(encoding="utf-8"))
    text = template.substitute(title=html.escape(settings.title))

    @app.api_route("/", methods=["GET", "HEAD"], include_in_schema=False)
    async def page() -> HTMLResponse:
        return HTMLResponse(text)

    @app.get("/schemes.css", include_in_schema=False)
    async def colours() -> Response:
        return Response(style_rules(), media_type="text/css")

    app.mount("/static", StaticFiles(directory=_STATIC))
