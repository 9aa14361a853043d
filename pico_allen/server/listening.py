"""Open the port, and run the application on it."""

from __future__ import annotations

import asyncio
import errno
import os
import socket

import uvicorn
from fastapi import FastAPI
from uvicorn.protocols.http.h11_impl import H11Protocol

from pico_allen.errors import InputError
from pico_allen.server.settings import Limits


def listen(host: str, port: int) -> socket.socket:
    """Take the port. Doing so before the models load reports a busy one without delay."""
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        # A name with both kinds of address, such as localhost, gets the one that all clients try.
        family, kind, protocol, _, address = min(found, key=lambda each: each[0] != socket.AF_INET)
        # asyncio turns off Nagle's algorithm only if the socket names its protocol.
        listener = socket.socket(family, kind, protocol)
    except (OSError, UnicodeError) as error:
        raise InputError(f"cannot listen on {host}: {error}") from None
    try:
        if os.name == "posix":
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind(address)
        listener.listen()
    except OSError as error:
        listener.close()
        if error.errno == errno.EADDRINUSE:
            raise InputError(f"port {port} is in use; choose another with --port") from None
        raise InputError(f"cannot listen on {host}, port {port}: {error.strerror}") from None
    return listener


def address_of(listener: socket.socket) -> str:
    """The address to open in a browser on this machine."""
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _impatient_protocol(seconds: float) -> type[H11Protocol]:
    class Impatient(H11Protocol):
        """Uvicorn times a connection only between requests, and any byte stops its clock."""

        _clock: asyncio.TimerHandle | None = None

        def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
            super().connection_made(transport)
            self._await_headers()

        def on_response_complete(self) -> None:
            self._await_headers()
            super().on_response_complete()

        def connection_lost(self, exc: Exception | None) -> None:
            if self._clock is not None:
                self._clock.cancel()
            super().connection_lost(exc)

        def _await_headers(self) -> None:
            if self._clock is not None:
                self._clock.cancel()
            self._clock = self.loop.call_later(seconds, self._close_unless_answering)

        def _close_unless_answering(self) -> None:
            if self.cycle is None or self.cycle.response_complete:
                self.transport.close()

    return Impatient


def make_server(app: FastAPI) -> uvicorn.Server:
    """A server for `app`. It keeps no access log, since addresses hold queries and file names."""
    limits: Limits = getattr(app.state, "limits", Limits())
    config = uvicorn.Config(
        app,
        http=_impatient_protocol(limits.header_seconds),
        access_log=False,
        log_level="warning",
        server_header=False,
        ws="none",
        timeout_keep_alive=30,
        timeout_graceful_shutdown=10,
    )
    return uvicorn.Server(config)
