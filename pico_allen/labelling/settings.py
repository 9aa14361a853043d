"""Everything besides its inputs that decides what a job writes."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass

from pico_allen.errors import InputError
from pico_allen.labelling.stream import Labels
from pico_allen.pretrained import NAMES, resolve


@dataclass(frozen=True)
class Settings:
    """The flags of `allennlp label` that are sent to every worker, under the same names."""

    model: str | None = None
    ignore_headings: bool = False
    strict: bool = False
    deduplicate: bool = False
    abstract_column: str | None = None
    title_column: str | None = None

    def load_labeller(self, cuda_device: int) -> Labels:
        """Load the models."""
        from pico_allen.predictors.labeller import Labeller

        return Labeller(self.model, cuda_device=cuda_device, ignore_headings=self.ignore_headings)

    def archives(self) -> list[str]:
        """Where the models are."""
        return [resolve(name) for name in ([self.model] if self.model else NAMES)]


def checksum(path: str) -> str:
    """The SHA-256 of a file."""
    try:
        with open(path, "rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}", path) from None
