"""Find the structure in biomedical abstracts. Importing this package does not import torch."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

from pico_allen.errors import InputError

if TYPE_CHECKING:
    from pico_allen.formats import read
    from pico_allen.predictors.loading import load

__version__ = "0.1.0"
__all__ = ["InputError", "load", "read"]

_HOMES = {"load": "pico_allen.predictors.loading", "read": "pico_allen.formats"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'pico_allen' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
