"""Run tasks that need the models, here or in workers, and give the results in order."""

from __future__ import annotations

import os
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from itertools import islice
from typing import Any, TypeVar

from overrides import overrides

from pico_allen.errors import InputError
from pico_allen.labelling.settings import Settings
from pico_allen.labelling.stream import Labels

Item = TypeVar("Item")
Result = TypeVar("Result")

#: How often workers may die on one task before the job stops.
MOST_DEATHS = 3


class Pool(ABC):
    """Somewhere to run tasks. The models are loaded when the first task comes."""

    size = 1

    @abstractmethod
    def map(
        self, function: Callable[[Labels, Item], Result], items: Iterable[Item], *, ahead: int
    ) -> Iterator[Result]:
        """Yield `function(labeller, item)` in order, with at most `ahead` items under way."""

    @abstractmethod
    def close(self) -> None:
        """Let go of the models and stop any workers, busy or not."""


class ThisProcess(Pool):
    """Runs each task when its result is asked for."""

    def __init__(self, settings: Settings, cuda_device: int = -1) -> None:
        self._settings = settings
        self._cuda_device = cuda_device
        self._labeller: Labels | None = None

    def run(self, function: Callable[[Labels, Item], Result], item: Item) -> Result:
        """Run one task."""
        if self._labeller is None:
            self._labeller = self._settings.load_labeller(self._cuda_device)
        return function(self._labeller, item)

    @overrides
    def map(
        self, function: Callable[[Labels, Item], Result], items: Iterable[Item], *, ahead: int
    ) -> Iterator[Result]:
        return (self.run(function, item) for item in items)

    @overrides
    def close(self) -> None:
        self._labeller = None


class Host(ThisProcess):
    """The far end of a `Worker`. It is one of many, so it keeps to one core."""

    def __init__(self, settings: Settings, cuda_device: int) -> None:
        os.environ.setdefault("OMP_NUM_THREADS", "1")
        os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")
        super().__init__(settings, cuda_device)

    def answer(self, function: Callable[[Labels, Any], Any], item: Any) -> tuple[bool, Any]:
        """Whether the task succeeded, and its result or its `InputError`."""
        try:
            return True, self.run(function, item)
        except InputError as error:
            return False, error


class WorkerDied(Exception):
    """A worker's process ended before it answered."""


class Worker(ABC):
    """Another process with a `Host`, and the thread here that waits for its answers."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1)

    def submit(self, function: Callable[[Labels, Any], Any], item: Any) -> Future[tuple[bool, Any]]:
        """Start a task."""
        return self._thread.submit(self.ask, function, item)

    def close(self) -> None:
        """End the process and the thread."""
        self.kill()
        self._thread.shutdown()

    @abstractmethod
    def ask(self, function: Callable[[Labels, Any], Any], item: Any) -> tuple[bool, Any]:
        """Wait for `Host.answer`, or raise `WorkerDied`."""

    @abstractmethod
    def kill(self) -> None:
        """End the process at once."""


class Workers(Pool):
    """
    Shares tasks among up to `size` workers, which are started as the work calls for them.

    A worker gets tasks only once it has loaded the models, so one that is still waiting for a
    cluster's resources holds nothing up. One that dies is replaced, and its task is run again.
    """

    def __init__(self, size: int, say: Callable[[str], None]) -> None:
        self.size = size
        self._say = say
        self._idle: list[Worker] = []
        # Each busy worker, and the index of its item; None while it loads the models.
        self._busy: dict[Future[tuple[bool, Any]], tuple[Worker, int | None]] = {}

    @abstractmethod
    def start_worker(self) -> Worker:
        """A new worker."""

    @overrides
    def map(
        self, function: Callable[[Labels, Item], Result], items: Iterable[Item], *, ahead: int
    ) -> Iterator[Result]:
        numbered = enumerate(items)
        unfinished: dict[int, Item] = {}
        finished: dict[int, tuple[bool, Any]] = {}
        deaths: Counter[int | None] = Counter()
        due = 0
        while True:
            unfinished.update(islice(numbered, ahead - len(unfinished) - len(finished)))
            if not unfinished and not finished:
                return
            self._collect(finished, deaths)
            for index in unfinished.keys() & finished.keys():
                del unfinished[index]
            self._hand_out(function, unfinished)
            if due in finished:
                yield _unwrap(finished.pop(due))
                due += 1
            else:
                wait(self._busy, return_when=FIRST_COMPLETED)

    def _hand_out(self, function: Callable[[Labels, Any], Any], unfinished: dict[int, Any]) -> None:
        running = {index for _, index in self._busy.values()}
        for index in islice((key for key in unfinished if key not in running), len(self._idle)):
            worker = self._idle.pop()
            self._busy[worker.submit(function, unfinished[index])] = worker, index
        while len(self._busy) + len(self._idle) < min(self.size, len(unfinished)):
            worker = self.start_worker()
            self._busy[worker.submit(_be_ready, None)] = worker, None

    def _collect(self, finished: dict[int, tuple[bool, Any]], deaths: Counter[int | None]) -> None:
        for future in [future for future in self._busy if future.done()]:
            worker, index = self._busy.pop(future)
            self._idle.append(worker)
            try:
                answer = future.result()
            except WorkerDied:
                self._idle.pop().close()
                deaths[index] += 1
                if deaths[index] >= MOST_DEATHS + (self.size if index is None else 0):
                    raise InputError(
                        "workers keep dying, perhaps for lack of memory; try fewer --workers"
                    ) from None
                self._say("Warning: a worker died; another takes over its work")
                continue
            if index is None:
                _unwrap(answer)
                deaths[None] = 0
            else:
                finished[index] = answer

    @overrides
    def close(self) -> None:
        for worker in [*self._idle, *(worker for worker, _ in self._busy.values())]:
            worker.close()
        self._idle, self._busy = [], {}


def _be_ready(labeller: Labels, item: None) -> None:
    """The task that only makes a worker load its models."""


def _unwrap(answer: tuple[bool, Any]) -> Any:
    succeeded, value = answer
    if not succeeded:
        raise value
    return value
