"""Keep other sites, and people without the token, from using the server."""

from __future__ import annotations

import asyncio
import hashlib
import hmac
import ipaddress
import re
import socket
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Annotated

from fastapi import Depends, HTTPException
from fastapi.responses import JSONResponse
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from pico_allen.server.refusals import log_fault
from pico_allen.server.settings import Settings

_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([\w.-]+))(?::\d+)?", re.ASCII)
_NO_FRAMING = "frame-ancestors 'none'"
_POLICY = "default-src 'self'; img-src 'self' blob:; base-uri 'none'; form-action 'self'; "
_POLICY += _NO_FRAMING
# Swagger UI starts from an inline script, and styles itself inline.
_DOCS_POLICY = f"default-src 'self' 'unsafe-inline'; img-src 'self' data:; {_NO_FRAMING}"
_HEADERS = {
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}
_LINGER_SECONDS = 5

Credentials = Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]


def token_check(token: str) -> Callable[..., Awaitable[None]]:
    """A dependency that refuses requests without `Authorization: Bearer <token>`."""
    # Digests have one length, so not even the token's length shows in the timing.
    expected = hashlib.sha256(token.encode()).digest()

    async def check(credentials: Credentials) -> None:
        given = credentials.credentials if credentials else ""
        if not hmac.compare_digest(hashlib.sha256(given.encode()).digest(), expected):
            reason = "this server needs its token, as the header `Authorization: Bearer TOKEN`"
            raise HTTPException(401, reason, {"WWW-Authenticate": "Bearer"})

    return check


def is_loopback(host: str) -> bool:
    """Whether only this machine can reach a server bound to `host`."""
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host.lower() == "localhost"


def is_shared(settings: Settings) -> bool:
    """Whether other machines can reach the server, directly or through a proxy."""
    return bool(settings.allowed_hosts) or not is_loopback(settings.host)


class Guard:
    """Middleware that checks where a request comes from, and gives every answer safe headers."""

    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app = app
        self._own_page = settings.static_dir is None
        self._public_names = {name.lower() for name in settings.allowed_hosts}
        self._names = self._public_names | {"localhost", settings.host.lower()}
        shared = not is_loopback(settings.host)
        if shared:
            self._names.add(socket.gethostname().lower())
        # A shared server may go by any name; a site that rebinds its own still lacks the token.
        self._any_name = shared and settings.token is not None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        headers = Headers(scope=scope)
        exchange = _Exchange(headers, receive, send, self._policy(scope["path"]))
        reason = self._wrong_host(headers) or self._other_site(scope, headers)
        app = JSONResponse({"detail": reason}, 403) if reason else self._app
        try:
            await app(scope, exchange.receive, exchange.send)
        except ClientDisconnect:
            pass
        except Exception as error:
            answer = JSONResponse({"detail": log_fault(error)}, 500)
            if not exchange.started:
                await answer(scope, exchange.receive, exchange.send)

    def _policy(self, path: str) -> str:
        if path == "/docs":
            return _DOCS_POLICY
        return _POLICY if self._own_page else _NO_FRAMING

    def _wrong_host(self, headers: Headers) -> str | None:
        """Another site can point its own name at this machine, but it cannot own an address."""
        found = _HOST.fullmatch(headers.get("host", "").lower())
        if not found:
            return "the Host header is missing or malformed"
        name = found[1] or found[2]
        with suppress(ValueError):
            ipaddress.ip_address(name)
            return None
        if self._any_name or name in self._names:
            return None
        return f"this server is not known as {name}; if it should be, use --allow-host {name}"

    def _other_site(self, scope: Scope, headers: Headers) -> str | None:
        if "origin" in headers:
            site = headers["origin"].lower().partition("://")[2]
            allowed = site == headers["host"].lower() or site in self._public_names
        elif headers.get("sec-fetch-site") in ("cross-site", "same-site"):
            is_link = scope["method"] == "GET" and headers.get("sec-fetch-dest") == "document"
            allowed = is_link and scope["path"] in ("/", "/docs")
        else:
            allowed = True
        return None if allowed else "requests from other sites are refused"


class _Exchange:
    """One request and its answer."""

    def __init__(self, headers: Headers, receive: Receive, send: Send, policy: str) -> None:
        self._receive, self._send, self._policy = receive, send, policy
        self._unread = "transfer-encoding" in headers or headers.get("content-length", "0") != "0"
        self.started = False

    async def receive(self) -> Message:
        message = await self._receive()
        self._unread = message.get("more_body", False)
        return message

    async def send(self, message: Message) -> None:
        if message["type"] == "http.response.start":
            self.started = True
            headers = MutableHeaders(scope=message)
            headers.update(_HEADERS | {"Content-Security-Policy": self._policy})
            headers.setdefault("Cache-Control", "no-store")
            if self._unread:
                headers["Connection"] = "close"
        elif self._unread and not message.get("more_body"):
            # Closing on a client that is still sending would reset the connection and lose our
            # refusal. So it goes out at once, and what follows is discarded for a short while.
            await self._send({**message, "more_body": True})
            with suppress(TimeoutError):
                async with asyncio.timeout(_LINGER_SECONDS):
                    while self._unread:
                        await self.receive()
            message = {"type": "http.response.body"}
        await self._send(message)
