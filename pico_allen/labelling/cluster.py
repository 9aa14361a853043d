"""Workers that are Ray actors, on this machine or a cluster."""

from __future__ import annotations

import logging
import math
import os
from collections.abc import Callable
from contextlib import suppress
from importlib.util import find_spec
from typing import Any
from unittest.mock import patch

from overrides import overrides

from pico_allen.errors import InputError
from pico_allen.labelling.pool import Host, Worker, WorkerDied, Workers
from pico_allen.labelling.settings import Settings
from pico_allen.labelling.stream import Labels


class RayCluster(Workers):
    """
    One actor for each GPU in the cluster or, if it has none, for each CPU.

    # Parameters

    settings : `Settings`
        What each actor loads.
    address : `str`
        `"local"` to start Ray here for this job, or the address of a cluster to join.
    size : `int`, optional
        How many actors to use instead. If there are fewer GPUs, they share them.
    say : `Callable[[str], None]`
        Told when an actor dies.
    """

    def __init__(
        self, settings: Settings, address: str, size: int | None, say: Callable[[str], None]
    ) -> None:
        if find_spec("ray") is None:
            raise InputError("--ray needs Ray, an optional extra: pip install ray")
        if address == "local":
            _start_here(size)
        else:
            _join(address)
        import ray

        size, self._gpu_share = plan_actors(ray.cluster_resources(), size)
        super().__init__(size, say)
        self._settings = settings

    @overrides
    def start_worker(self) -> Worker:
        return _Actor(self._settings, self._gpu_share)

    @overrides
    def close(self) -> None:
        import ray

        super().close()
        ray.shutdown()


def plan_actors(resources: dict[str, float], size: int | None) -> tuple[int, float]:
    """How many actors to start in a cluster with these resources, and each one's share of a GPU."""
    gpus = int(resources.get("GPU", 0))
    size = size or gpus or int(resources.get("CPU", 0)) or 1
    # Ray counts in ten-thousandths, and shares that were rounded up would not fit.
    return size, (10_000 // math.ceil(size / gpus)) / 10_000 if gpus else 0


def _start_here(size: int | None) -> None:
    """Start a Ray that listens only on loopback and contacts nothing else."""
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"  # Means "loopback only" on Linux too.
    import ray

    # Even with the dashboard and usage statistics off, Ray's API server asks the clouds' metadata
    # addresses where it is running. Actors do not need it, and Ray has no switch for it.
    with (
        patch("ray._private.node.Node.start_api_server"),
        patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False),
    ):
        ray.init("local", num_cpus=size, include_dashboard=False, logging_level=logging.ERROR)


def _join(address: str) -> None:
    import ray

    try:
        ray.init(address, logging_level=logging.ERROR)
    except (OSError, ValueError, RuntimeError, ImportError) as error:
        raise InputError(f"cannot join the Ray cluster at {address}: {error}") from None


class _ActorHost(Host):
    def __init__(self, settings: Settings, folder: str, has_gpu: bool) -> None:
        # Relative paths then mean what they do to the driver, where the file system is shared.
        with suppress(OSError):
            os.chdir(folder)
        super().__init__(settings, 0 if has_gpu and _torch_has_cuda() else -1)


def _torch_has_cuda() -> bool:
    import torch

    return torch.cuda.is_available()


class _Actor(Worker):
    def __init__(self, settings: Settings, gpu_share: float) -> None:
        import ray

        super().__init__()
        remote_class: Any = ray.remote(_ActorHost)
        self._actor = remote_class.options(num_cpus=1, num_gpus=gpu_share).remote(
            settings, os.getcwd(), gpu_share > 0
        )

    @overrides
    def ask(self, function: Callable[[Labels, Any], Any], item: Any) -> tuple[bool, Any]:
        import ray
        from ray.exceptions import RayError, RayTaskError

        try:
            return ray.get(self._actor.answer.remote(function, item))
        except RayTaskError:
            raise
        except RayError:  # The actor, its node or its answer was lost.
            raise WorkerDied from None

    @overrides
    def kill(self) -> None:
        import ray

        ray.kill(self._actor)
