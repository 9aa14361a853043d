"""Run tasks that need an annotator, here or in workers, and give the results in order."""

from __future__ import annotations

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Future, ThreadPoolExecutor
from functools import cache
from queue import SimpleQueue
from typing import Any, Protocol, TypeVar

from pico_allen.errors import InputError
from pico_allen.pipeline.settings import Settings
from pico_allen.record.annotator import Annotator

Task = TypeVar("Task")
Result = TypeVar("Result")

#: How often workers may die on one task before the job stops.
MOST_DEATHS = 3


class Pool:
    """Somewhere to run tasks. This one runs each in this process, when its result is asked for."""

    size = 1

    def __init__(self, annotator: Annotator) -> None:
        self._annotator = annotator

    def map(
        self, function: Callable[[Annotator, Task], Result], tasks: Iterable[Task], *, ahead: int
    ) -> Iterator[Result]:
        """Yield `function(annotator, task)` in order, with at most `ahead` tasks under way."""
        return (function(self._annotator, task) for task in tasks)

    def close(self) -> None:
        """Stop any workers, busy or not."""


class Worker(Protocol):
    """Another process. Once it has died, its tasks raise one of the pool's `deaths`."""

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Future[Any]: ...

    def close(self) -> None: ...


class Workers(Pool):
    """
    Shares tasks among up to `size` processes, each with its own models on `cuda_device`.

    They are started as the work calls for them. One that dies is replaced, and its task run again.
    """

    deaths: tuple[type[Exception], ...] = (BrokenExecutor,)

    def __init__(
        self, settings: Settings, size: int, cuda_device: int | None, say: Callable[[str], None]
    ) -> None:
        self.size = size
        self._setup = (settings, cuda_device)
        self._say = say
        self._threads = ThreadPoolExecutor(size)
        self._workers: list[Worker] = []
        self._idle: SimpleQueue[Worker | None] = SimpleQueue()
        self._hiring = threading.Lock()
        self._closed = False

    def start_worker(self) -> Worker:
        """A new worker."""
        from pico_allen.processes import WorkerProcess

        return WorkerProcess(keep_to_one_core)

    def map(
        self, function: Callable[[Annotator, Task], Result], tasks: Iterable[Task], *, ahead: int
    ) -> Iterator[Result]:
        under_way: deque[Future[Result]] = deque()
        for task in tasks:
            self._hire()
            under_way.append(self._threads.submit(self._run, function, task))
            if len(under_way) >= ahead:
                yield under_way.popleft().result()
        while under_way:
            yield under_way.popleft().result()

    def _hire(self, replacing: Worker | None = None) -> None:
        with self._hiring:
            if replacing in self._workers:
                self._workers.remove(replacing)
                replacing.close()
            if len(self._workers) < self.size and not self._closed:
                self._workers.append(worker := self.start_worker())
                # One that still waits for a cluster's resources gets no task, and holds none up.
                worker.submit(os.getpid).add_done_callback(lambda _: self._idle.put(worker))

    def _run(self, function: Callable[[Annotator, Task], Result], task: Task) -> Result:
        for _ in range(MOST_DEATHS):
            if (worker := self._idle.get()) is None:
                raise CancelledError
            try:
                outcome = worker.submit(_in_worker, *self._setup, function, task).result()
            except self.deaths:
                if not self._closed:
                    self._say("Warning: a worker died; another takes over its work")
                self._hire(replacing=worker)
                continue
            self._idle.put(worker)
            if isinstance(outcome, InputError):
                raise outcome
            return outcome
        raise InputError("workers keep dying, perhaps for lack of memory; try fewer --workers")

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        with self._hiring:
            self._closed = True
            while self._workers:
                self._workers.pop().close()
        for _ in range(self.size):
            self._idle.put(None)
        self._threads.shutdown()


def keep_to_one_core() -> None:
    """Tell a worker's libraries that it is one of many."""
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")


@cache
def _annotator_of(settings: Settings, cuda_device: int | None) -> Annotator:
    return settings.annotator(cuda_device)


def _in_worker(settings: Settings, cuda_device: int | None, function: Any, task: Any) -> Any:
    """The task's result, or its `InputError`, which Ray would wrap in a traceback if raised."""
    try:
        return function(_annotator_of(settings, cuda_device), task)
    except InputError as error:
        return error
