"""Everything besides its inputs that decides what a job writes."""

from __future__ import annotations

from argparse import Namespace
from dataclasses import dataclass, fields
from functools import partial
from typing import Self

from pico_allen.errors import InputError
from pico_allen.pipeline.labelling import Labelling, Labels
from pico_allen.pipeline.plugins import import_plugins, include
from pico_allen.pretrained import NAMES, resolve


@dataclass(frozen=True)
class Settings:
    """The flags of `label` and `index` that are sent to every worker, under the same names."""

    model: str | None = None
    ignore_headings: bool = False
    strict: bool = False
    deduplicate: bool = False
    abstract_column: str | None = None
    title_column: str | None = None
    include_package: tuple[str, ...] = ()
    relabel: bool = True

    @classmethod
    def from_arguments(cls, args: Namespace) -> Self:
        """The settings that a command line gives."""
        given = {each.name: getattr(args, each.name, each.default) for each in fields(cls)}
        return cls(**given | {"include_package": tuple(given["include_package"])})  # type: ignore[arg-type]

    def annotator(self, cuda_device: int | None) -> Labelling:
        """The job's annotator, with the user's own components. `None` is a GPU if there is one."""
        import_plugins()
        include(self.include_package)
        return Labelling(partial(self._load, cuda_device), keep_labelled=not self.relabel)

    def load_labeller(self, cuda_device: int) -> Labels:
        """Load the models."""
        from pico_allen.predictors.labeller import Labeller

        return Labeller(self.model, cuda_device=cuda_device, ignore_headings=self.ignore_headings)

    def archives(self) -> list[str]:
        """Where the models are."""
        return [resolve(name) for name in ([self.model] if self.model else NAMES)]

    def _load(self, cuda_device: int | None) -> Labels:
        if cuda_device is None:
            from pico_allen.predictors.labeller import best_device

            cuda_device = best_device()
        try:
            return self.load_labeller(cuda_device)
        except InputError as error:
            raise error.at(self.model or "the bundled models") from None
