"""One training run of an experiment: what to do, and what it leaves in its folder."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pico_allen.errors import InputError
from pico_allen.experiments.configs import Config
from pico_allen.experiments.storage import read_json

RESULT = "result.json"
PREDICTIONS = "predictions.jsonl"
ARCHIVE = "model.tar.gz"


class Diverged(InputError):
    """Training with these settings gave a loss of NaN, or ran out of GPU memory."""


@dataclass(frozen=True)
class Run:
    """
    # Parameters

    name : `str`
        What messages call it.
    folder : `Path`
        Its serialization directory.
    config : `Config`
        What to train.
    test_path : `str`, optional
        A corpus to label with the weights of the best dev epoch.
    keep_archive : `bool`
        Whether to pack a `model.tar.gz` too.
    """

    name: str
    folder: Path
    config: Config
    test_path: str | None = None
    keep_archive: bool = False

    def is_done(self) -> bool:
        wanted = [RESULT, self.test_path and PREDICTIONS, self.keep_archive and ARCHIVE]
        return all((self.folder / name).exists() for name in wanted if isinstance(name, str))

    def result(self) -> dict[str, Any]:
        return read_json(self.folder / RESULT)
