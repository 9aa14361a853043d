"""Find the structure in biomedical abstracts. Importing this package does not import torch."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

from pico_allen import released
from pico_allen.errors import InputError

if TYPE_CHECKING:
    from pico_allen.api import label_records, read, write
    from pico_allen.notebooks.rows import to_dataframe
    from pico_allen.predictors.loading import load
    from pico_allen.record.document import Document
    from pico_allen.research import evaluate, fine_tune, train
    from pico_allen.review.review import Review

__version__ = "0.1.0"
__all__ = [
    "Document",
    "InputError",
    "Review",
    "evaluate",
    "fine_tune",
    "label_records",
    "load",
    "read",
    "to_dataframe",
    "train",
    "write",
]

_HOMES = {"load": "predictors.loading", "Document": "record.document", "Review": "review.review"}
_HOMES |= dict.fromkeys(("label_records", "read", "write"), "api")
_HOMES |= dict.fromkeys(("evaluate", "fine_tune", "train"), "research")
_HOMES["to_dataframe"] = "notebooks.rows"

released.install()


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'pico_allen' has no attribute {name!r}")
    return getattr(import_module(f"pico_allen.{_HOMES[name]}"), name)
