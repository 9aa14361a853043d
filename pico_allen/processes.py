"""A worker process that ends with its parent, on the standard library's pool."""

from __future__ import annotations

import multiprocessing
import os
import pickle
import shutil
import signal
import threading
from collections.abc import Callable
from concurrent.futures import Future, ProcessPoolExecutor
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any

from pico_allen.scratch import sweep_temporary_folder, temporary_directory


class WorkerProcess:
    """
    One process, which first runs `start(*arguments)`.

    Each has a pool of its own, because a pool loses all its processes when one of them dies.
    """

    def __init__(self, start: Callable[..., object], *arguments: Any) -> None:
        context = multiprocessing.get_context("spawn")
        self._lifeline, self._held = context.Pipe(duplex=False)
        self._folder = temporary_directory()
        self._pool = ProcessPoolExecutor(
            1, context, _begin, (self._lifeline, self._folder.name, start, arguments)
        )

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Future[Any]:
        """Start a task, once the last has ended. If the process dies, `BrokenExecutor` results."""
        return self._pool.submit(_call, self._folder.name, function, arguments)

    def close(self) -> None:
        """End the process, busy or not."""
        self._held.close()
        self._pool.shutdown(cancel_futures=True)
        self._lifeline.close()
        self._folder.cleanup()
        sweep_temporary_folder()


def _begin(lifeline: Connection, folder: str, start: Callable[..., object], arguments: Any) -> None:
    def end_with_parent() -> None:
        # The pipe closes however the parent ends, so no orphan goes on writing.
        wait([lifeline])
        shutil.rmtree(folder, ignore_errors=True)
        os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    start(*arguments)


def _call(folder: str, function: Callable[..., Any], arguments: Any) -> _InFile:
    path = Path(folder, "result")
    path.write_bytes(pickle.dumps(function(*arguments)))
    return _InFile(path)


class _InFile:
    """A result that goes by file. A pool waits for ever on a process killed in a long message."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def __reduce__(self) -> tuple[Any, ...]:
        return _load, (self._path,)


def _load(path: Path) -> Any:
    return pickle.loads(path.read_bytes())
