"""Workers that are processes on this machine."""

from __future__ import annotations

import multiprocessing
import os
import signal
import threading
import traceback
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any

from overrides import overrides

from pico_allen.labelling.pool import Host, Worker, WorkerDied, Workers
from pico_allen.labelling.settings import Settings
from pico_allen.labelling.stream import Labels


class Processes(Workers):
    """Up to `size` processes, each with its own copy of the models on `cuda_device`."""

    def __init__(
        self, settings: Settings, size: int, cuda_device: int, say: Callable[[str], None]
    ) -> None:
        super().__init__(size, say)
        self._settings = settings
        self._cuda_device = cuda_device

    @overrides
    def start_worker(self) -> Worker:
        return _Process(self._settings, self._cuda_device)


class _Process(Worker):
    # Not a ProcessPoolExecutor, which loses every worker when one dies, and cannot stop a busy one.

    def __init__(self, settings: Settings, cuda_device: int) -> None:
        super().__init__()
        context = multiprocessing.get_context("spawn")
        self._connection, far_end = context.Pipe()
        self._process = context.Process(
            target=_serve, args=(far_end, settings, cuda_device), daemon=True
        )
        self._process.start()
        far_end.close()

    @overrides
    def ask(self, function: Callable[[Labels, Any], Any], item: Any) -> tuple[bool, Any]:
        try:
            self._connection.send((function, item))
            return self._connection.recv()
        except (EOFError, OSError):
            raise WorkerDied from None

    @overrides
    def kill(self) -> None:
        self._process.kill()
        self._process.join()


def _serve(connection: Connection, settings: Settings, cuda_device: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    host = Host(settings, cuda_device)
    while True:
        try:
            task = connection.recv()
        except (EOFError, OSError):
            return
        try:
            connection.send(host.answer(*task))
        except Exception:
            connection.send((False, RuntimeError(f"in a worker:\n{traceback.format_exc()}")))


def _end_with_parent() -> None:
    """A killed job must leave nothing behind that goes on writing."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
