"""Workers that are Ray actors, on this machine or a cluster."""

from __future__ import annotations

import logging
import math
import os
import re
import sys
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from importlib.util import find_spec
from typing import Any

from pico_allen.errors import InputError
from pico_allen.pipeline.pools import Worker, Workers, keep_to_one_core
from pico_allen.pipeline.settings import Settings

#: The release on which `--ray local` is tested to stay on loopback. `setup.cfg` pins the same.
TESTED_RAY = "2.61."
_APPLE_CHIP = re.compile(r"accelerator_type:M[1-9](?![0-9])")  # NVIDIA's M60 has two digits.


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
            raise InputError(
                f"--ray needs Ray, an optional extra: pip install 'ray=={TESTED_RAY}*'"
            )
        if address == "local":
            _start_here(size)
        else:
            _join(address)
        import ray

        size, self._gpu_share = plan_actors(cuda_resources(ray.nodes()), size)
        super().__init__(settings, size, None if self._gpu_share else -1, say)
        errors = ray.exceptions
        self.deaths = (errors.RayActorError, errors.ObjectLostError, errors.OutOfMemoryError)

    def start_worker(self) -> Worker:
        return _Actor(self._gpu_share)

    def close(self) -> None:
        super().close()
        sys.modules["ray"].shutdown()


def cuda_resources(nodes: list[dict[str, Any]]) -> dict[str, float]:
    """The cluster's CPUs and GPUs. Ray counts Apple silicon as a GPU, but it has no CUDA."""
    found = {"CPU": 0.0, "GPU": 0.0}
    for resources in (node["Resources"] for node in nodes if node["Alive"]):
        is_apple = any(map(_APPLE_CHIP.match, resources))
        found["CPU"] += resources.get("CPU", 0)
        found["GPU"] += 0 if is_apple else resources.get("GPU", 0)
    return found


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

    if not ray.__version__.startswith(TESTED_RAY):
        raise InputError(
            f"--ray local is known to stay on this machine only with Ray {TESTED_RAY}x, not "
            f"{ray.__version__}; install that, or use --workers"
        )
    from ray._private import node, ray_constants

    # Even with the dashboard and usage statistics off, Ray's API server asks the clouds' metadata
    # addresses where it is running. Actors do not need it, and Ray has no switch for it. Both of
    # these names are private, which is why the release is pinned.
    usual = node.Node.start_api_server, ray_constants.ENABLE_RAY_CLUSTER
    node.Node.start_api_server = lambda *_, **__: None  # type: ignore[method-assign]
    ray_constants.ENABLE_RAY_CLUSTER = False
    try:
        ray.init("local", num_cpus=size, include_dashboard=False, logging_level=logging.ERROR)
    finally:
        node.Node.start_api_server, ray_constants.ENABLE_RAY_CLUSTER = usual  # type: ignore[method-assign]


def _join(address: str) -> None:
    import ray

    try:
        ray.init(address, logging_level=logging.ERROR)
    except (OSError, ValueError, RuntimeError, ImportError) as error:
        raise InputError(f"cannot join the Ray cluster at {address}: {error}") from None


class _Host:
    def __init__(self, folder: str) -> None:
        keep_to_one_core()
        # Relative paths then mean what they do to the driver, where the file system is shared.
        with suppress(OSError):
            os.chdir(folder)

    def call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        return function(*arguments)


class _Actor:
    def __init__(self, gpu_share: float) -> None:
        host = sys.modules["ray"].remote(_Host).options(num_cpus=1, num_gpus=gpu_share)
        self._actor = host.remote(os.getcwd())

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Future[Any]:
        return self._actor.call.remote(function, *arguments).future()

    def close(self) -> None:
        sys.modules["ray"].kill(self._actor)
