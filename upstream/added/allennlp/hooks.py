"""
Functions of AllenNLP that a plugin may replace.

The plugin is looked up when a hook is first called, never at import, so the plugin is free to
import AllenNLP. Without it, each function runs as it is written.
"""

import functools
import importlib.util
import os
import pkgutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

#: A dict from each hook's name to its replacement, as "module:function".
PLUGIN = "pico_allen.plugin:REPLACEMENTS"


@functools.cache
def _replacement(name: str) -> Callable[..., Any] | None:
    if importlib.util.find_spec(PLUGIN.partition(".")[0]) is None:
        return None
    return pkgutil.resolve_name(pkgutil.resolve_name(PLUGIN)[name])


def replaceable(name: str) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Make a function the hook called `name`. The function itself stays as `__wrapped__`."""

    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(function)
        def hook(*args: Any, **kwargs: Any) -> Any:
            return (_replacement(name) or function)(*args, **kwargs)

        return hook

    return decorate


@replaceable("input_error")
def input_error(cause: str, file: str | None = None) -> Exception:
    """The exception for a fault in what the user gave."""
    return ValueError(f"{file}: {cause}" if file else cause)


@replaceable("whole_file")
@contextmanager
def whole_file(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield the path to write to, for a file that should end up at `path`."""
    yield Path(path)


@replaceable("import_components")
def import_components() -> None:
    """Register the plugin's components."""


@replaceable("resolve_archive")
def resolve_archive(name_or_path: str | os.PathLike[str]) -> str:
    """The path or URL that an archive's name stands for."""
    return os.fspath(name_or_path)


@replaceable("resolve_config")
def resolve_config(name_or_path: str | os.PathLike[str]) -> str | os.PathLike[str]:
    """The path or URL that a config's name stands for."""
    return name_or_path


@replaceable("prepare_training")
def prepare_training(params: Any, serialization_dir: str | os.PathLike[str]) -> None:
    """Check or change a training config, after it is saved and before anything is built."""


@replaceable("lacks_weights")
def lacks_weights(model_name: str) -> bool:
    """Whether to build this transformer untrained, because an archive will supply its weights."""
    return False
