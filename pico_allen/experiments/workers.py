"""Runs side by side on cores or GPUs, in processes that each import everything once."""

from __future__ import annotations

import os
from collections.abc import Generator, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass
from importlib import import_module

from pico_allen.errors import InputError
from pico_allen.experiments.runs import Diverged, Run
from pico_allen.pipeline.plugins import import_plugins, include
from pico_allen.processes import WorkerProcess


def _import_components(packages: Sequence[str]) -> None:
    import_module("pico_allen.components")
    import_plugins()
    include(packages)


def _start_worker(threads: int, packages: Sequence[str]) -> None:
    if "OMP_NUM_THREADS" not in os.environ:
        import torch

        torch.set_num_threads(threads)
    _import_components(packages)


def _attempt(run: Run, device: int | None) -> Diverged | None:
    import torch

    from pico_allen.experiments.training import carry_out

    if device is not None and device >= 0:
        torch.cuda.set_device(device)
    try:
        carry_out(run, device)
    except Diverged as failure:
        return Diverged(failure.cause, failure.file)  # The traceback would keep the model.
    return None


@dataclass(frozen=True)
class Workers:
    """
    # Parameters

    count : `int`, optional
        How many runs go on at once; by default one for each of `cuda_devices`, or else one.
        A single worker is this process.
    cuda_devices : `Sequence[int]`
        Dealt to the workers in turn; -1 is the CPU. By default a single worker follows the config,
        and so do several, unless it leaves the device open and there are GPUs to share out.
    packages : `Sequence[str]`
        Packages of the user's own components.
    """

    count: int | None = None
    cuda_devices: Sequence[int] = ()
    packages: Sequence[str] = ()

    def _devices(self, configured: int | None) -> list[int | None]:
        count = self.count or len(self.cuda_devices) or 1
        if count == 1 and not self.cuda_devices:
            return [None]
        import torch

        available = torch.cuda.device_count()
        for device in self.cuda_devices:
            if not -1 <= device < available:
                raise InputError(f"there is no GPU {device}: this machine has {available}")
        devices: list[int | None] = [*self.cuda_devices]
        if not devices:
            devices = [*range(available)] if available and configured is None else [None]
        return [devices[worker % len(devices)] for worker in range(count)]

    def carry_out(
        self, runs: Iterable[Run], configured_device: int | None = None
    ) -> Generator[tuple[Run, Diverged | None], None, None]:
        """
        Yield each run as it ends, with its failure if it diverged. The next run is drawn only when
        a worker is free and the caller has seen the ended ones, so it can depend on them.
        """
        devices = self._devices(configured_device)
        if len(devices) > 1:
            yield from self._side_by_side(iter(runs), devices)
            return
        imported = False
        for run in runs:
            if not run.is_done() and not imported:
                _import_components(self.packages)
                imported = True
            yield run, None if run.is_done() else _attempt(run, devices[0])

    def _side_by_side(
        self, runs: Iterator[Run], devices: list[int | None]
    ) -> Iterator[tuple[Run, Diverged | None]]:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        threads = max(1, (cores or 1) // len(devices))
        pools = [WorkerProcess(_start_worker, threads, self.packages) for _ in devices]
        free = list(reversed(range(len(devices))))
        busy: dict[Future[Diverged | None], tuple[Run, int]] = {}
        try:
            while True:
                while free and (run := next(runs, None)):
                    if run.is_done():
                        yield run, None
                    else:
                        worker = free.pop()
                        busy[pools[worker].submit(_attempt, run, devices[worker])] = run, worker
                if not busy:
                    return
                for future in wait(busy, return_when=FIRST_COMPLETED).done:
                    ended, worker = busy.pop(future)
                    free.append(worker)
                    if isinstance(future.exception(), BrokenProcessPool):
                        cause = "its worker died, perhaps out of memory; resume with fewer workers"
                        raise InputError(cause, str(ended.folder))
                    yield ended, future.result()
        finally:
            for pool in pools:
                pool.close()
