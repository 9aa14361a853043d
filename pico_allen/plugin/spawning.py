"""Distributed workers whose faults reach the user as they would from one process."""

import logging
import sys
import time
from collections.abc import Callable
from typing import Any

import torch.multiprocessing as multiprocessing
from allennlp.common.checks import ConfigurationError
from allennlp.common.tqdm import Tqdm

from pico_allen.errors import InputError
from pico_allen.log_level import wants_tracebacks

# An interrupted worker may be archiving its best weights.
_GRACE_SECONDS = 20


def spawn(worker: Callable[..., Any], args: tuple[Any, ...], nprocs: int) -> None:
    """Run `worker(rank, *args)` in `nprocs` processes, and raise here the first user's fault."""
    logging.getLogger("torch.multiprocessing.spawn").setLevel(logging.ERROR)
    spawner = multiprocessing.get_context("spawn")
    faults = spawner.SimpleQueue()
    # Left to make its own, a worker that is stopped would leak it, with a warning.
    progress_lock = spawner.RLock()
    context = multiprocessing.spawn(_run, (worker, faults, progress_lock, args), nprocs, join=False)
    try:
        while not context.join():
            pass
    except (multiprocessing.ProcessExitedException, multiprocessing.ProcessRaisedException):
        if faults.empty():
            raise
        raise faults.get() from None
    except KeyboardInterrupt as interruption:
        # Ctrl-C reaches the workers by itself, while other signals come to this process alone.
        deadline = time.monotonic() + _GRACE_SECONDS * (type(interruption) is KeyboardInterrupt)
        for process in context.processes:
            process.join(max(0, deadline - time.monotonic()))
        raise
    finally:
        for process in context.processes:
            process.terminate()
            process.join()


def _run(
    rank: int, worker: Callable[..., Any], faults: Any, progress_lock: Any, args: tuple[Any, ...]
) -> None:
    Tqdm.set_lock(progress_lock)
    try:
        worker(rank, *args)
    except (InputError, ConfigurationError, OSError) as fault:
        if wants_tracebacks():
            raise
        faults.put(fault)
        sys.exit(1)
