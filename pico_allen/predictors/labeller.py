"""The combined record: the three bundled models at once, or one archive of the user's."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

from allennlp.common.file_utils import cached_path
from allennlp.common.util import JsonDict

from pico_allen.predictors.base import AbstractPredictor, SharedBatches
from pico_allen.predictors.loading import load
from pico_allen.pretrained import NAMES, resolve
from pico_allen.text.abstract import Abstract

# What an earlier labelling may have left in a record.
_FINDINGS = (
    *("probabilities", "segments", "phrases", "title_phrases"),
    *("pico_labels", "pico_probabilities", "pico_segments"),
)


class Labeller:
    """
    Labels abstracts for `label`, `index` and `serve`. Use it from one thread at a time.

    # Parameters

    archive : `str`, optional
        An archive that replaces the three bundled models.

    The other parameters are `pico_allen.load`'s.
    """

    def __init__(
        self,
        archive: str | None = None,
        *,
        cuda_device: int = -1,
        overrides: str = "",
        predictor_name: str | None = None,
        ignore_headings: bool = False,
    ) -> None:
        archives = [archive] if archive else list(NAMES)
        self._prefixes = [""] if archive else ["", "pico_", ""]
        self._predictors = [
            load(each, cuda_device=cuda_device, overrides=overrides, predictor_name=predictor_name)
            for each in archives
        ]
        self._ignore_headings = ignore_headings
        self.models = {Path(each).name: _checksum(each) for each in archives}
        self.label_names: list[str] = getattr(self._predictors[0], "label_names", [])

    def label(self, abstracts: Sequence[Abstract]) -> list[JsonDict]:
        """One record for each abstract, in order. The text is split and tokenised once."""
        records = [abstract.to_record() for abstract in abstracts]
        for record in records:
            if "models" in record:
                for key in _FINDINGS:
                    record.pop(key, None)
        shared: SharedBatches = {}
        for prefix, predictor in zip(self._prefixes, self._predictors, strict=True):
            if isinstance(predictor, AbstractPredictor):
                found = predictor.label_abstracts(
                    abstracts, ignore_headings=self._ignore_headings, shared=shared
                )
            else:
                found = predictor.predict_batch_json([each.record for each in abstracts])
            for record, added in zip(records, found, strict=True):
                record.update((prefix + key, value) for key, value in added.items())
        for record in records:
            record["models"] = dict(self.models)
        return records


def _checksum(archive: str) -> str:
    path = Path(cached_path(resolve(archive)))
    if path.is_dir():
        path = next(each for each in (path / "weights.th", path / "best.th") if each.exists())
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
