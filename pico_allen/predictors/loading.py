"""Open an archive as a predictor."""

import os
from importlib import import_module
from pathlib import Path
from typing import Any

from allennlp.common.checks import check_for_gpu
from allennlp.common.file_utils import cached_path
from allennlp.models import load_archive
from allennlp.predictors import Predictor

from pico_allen.files import checksum
from pico_allen.pretrained import resolve
from pico_allen.record.annotations import ModelId
from pico_allen.record.annotator import Annotator


def load(
    archive: str | os.PathLike[str],
    *,
    cuda_device: int = -1,
    overrides: str | dict[str, Any] = "",
    predictor_name: str | None = None,
    **predictor_arguments: Any,
) -> Any:
    """
    Load a model, ready for `.predict(text_or_records)`.

    # Parameters

    archive : `str`
        "roles", "pico" or "phrases", or the path of an archive or a training folder.
    cuda_device : `int`, optional (default = `-1`)
        The GPU to use; -1 is the CPU.
    overrides : `str | dict`, optional
        Changes to the archive's config.
    predictor_name : `str`, optional
        A registered predictor to use instead of the model's own.
    predictor_arguments
        Passed to the predictor, such as `ignore_headings=True` or `precision="int8"`.
    """
    import_module("pico_allen.components")
    check_for_gpu(cuda_device)
    opened = load_archive(resolve(archive), cuda_device=cuda_device, overrides=overrides)
    predictor = Predictor.from_archive(opened, predictor_name, extra_args=predictor_arguments)
    if isinstance(predictor, Annotator):
        predictor.archive = os.fspath(archive)  # type: ignore[attr-defined]
    return predictor


def model_id(archive: str) -> ModelId:
    """The name and checksum by which records tell which model labelled them."""
    path = Path(cached_path(resolve(archive)))
    if path.is_dir():
        path = next(each for each in (path / "weights.th", path / "best.th") if each.exists())
    return ModelId(Path(archive).name, checksum(path))
