"""The one thread that runs the models, and the queues in front of it."""

from __future__ import annotations

import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from typing import Any, NamedTuple

from pico_allen.server.refusals import busy
from pico_allen.server.settings import Limits


class _Job(NamedTuple):
    items: Sequence[Any]
    weight: int
    future: Future[list[Any]]


class Batcher:
    """
    Runs `function` on the items of all the jobs that are waiting, together.

    Nothing waits for a batch to fill: a lone job starts at once, and those that arrive while it
    runs make the next batch. Background jobs take turns with these batches, one job a turn, so
    neither kind can starve the other.

    # Parameters

    function : `Callable[[list], list]`
        Gives one result for each item. It is only ever called on the batcher's thread.
    limits : `Limits`
        For `batch_records` and `queue_records`.
    """

    def __init__(self, function: Callable[[list[Any]], list[Any]], limits: Limits) -> None:
        self._function = function
        self._limits = limits
        self._requests: deque[_Job] = deque()
        self._background: deque[_Job] = deque()
        self._changed = threading.Condition()
        self._closed = False
        #: The weight of the requests in the queue.
        self.waiting = 0
        self._thread = threading.Thread(target=self._work, name="inference", daemon=True)
        self._thread.start()

    def submit(
        self, items: Sequence[Any], *, weight: int = 0, background: bool = False
    ) -> Future[list[Any]]:
        """Queue a job, which counts as `weight` items if that is more than it has."""
        job = _Job(items, max(1, weight, len(items)), Future())
        with self._changed:
            if self._closed:
                job.future.cancel()
            elif background:
                self._background.append(job)
            else:
                self._admit(job.weight)
                self._requests.append(job)
            self._changed.notify()
        return job.future

    @contextmanager
    def room_for(self, weight: int) -> Iterator[None]:
        """Hold a place in the queue for a request that is run as several background jobs."""
        with self._changed:
            self._admit(weight)
        try:
            yield
        finally:
            with self._changed:
                self.waiting -= weight

    def _admit(self, weight: int) -> None:
        if self.waiting and self.waiting + weight > self._limits.queue_records:
            raise busy(f"the queue is at its limit of {self._limits.queue_records:,} records")
        self.waiting += weight

    def close(self) -> None:
        """Cancel the waiting jobs, and wait for the running ones."""
        with self._changed:
            self._closed = True
            for job in (*self._requests, *self._background):
                job.future.cancel()
            self._changed.notify()
        self._thread.join()

    def _work(self) -> None:
        while not self._closed:
            with self._changed:
                self._changed.wait_for(lambda: self._requests or self._background or self._closed)
            for take in (self._take_requests, self._take_background):
                with self._changed:
                    jobs = [job for job in take() if job.future.set_running_or_notify_cancel()]
                if jobs:
                    self._run(jobs)

    def _take_requests(self) -> list[_Job]:
        jobs: list[_Job] = []
        room = self._limits.batch_records
        while self._requests and (not jobs or self._requests[0].weight <= room):
            jobs.append(self._requests.popleft())
            room -= jobs[-1].weight
            self.waiting -= jobs[-1].weight
        return jobs

    def _take_background(self) -> list[_Job]:
        return [self._background.popleft()] if self._background else []

    def _run(self, jobs: list[_Job]) -> None:
        """Run jobs together. If that fails, halve them, so that only the one at fault fails."""
        items = [item for job in jobs for item in job.items]
        try:
            results = self._function(items) if items else []
            if len(results) != len(items):
                raise RuntimeError(f"{len(items)} items gave {len(results)} results")
        except Exception as error:
            if len(jobs) == 1:
                jobs[0].future.set_exception(error)
                return
        else:
            start = 0
            for job in jobs:
                job.future.set_result(results[start : start + len(job.items)])
                start += len(job.items)
            return
        self._run(jobs[: len(jobs) // 2])
        self._run(jobs[len(jobs) // 2 :])
