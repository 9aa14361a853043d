"""Training, fine-tuning and scoring from Python, a line each."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from allennlp.commands.train import train_model
from allennlp.common import Params
from allennlp.common.checks import check_for_gpu
from allennlp.common.params import with_overrides
from allennlp.data.data_loaders import SimpleDataLoader
from allennlp.models import load_archive
from allennlp.predictors import Predictor
from allennlp.training import util

import pico_allen.components  # noqa: F401
from pico_allen.errors import InputError
from pico_allen.files import PathLike
from pico_allen.fine_tuning import job
from pico_allen.notebooks.frames import is_frame, records_of
from pico_allen.predictors.loading import load
from pico_allen.scratch import temporary_directory
from pico_allen.training.logs import restoring_logs

_BATCH_SIZE = 32


def train(
    config: PathLike | Mapping[str, Any],
    folder: PathLike,
    overrides: Mapping[str, Any] | None = None,
    *,
    force: bool = False,
    recover: bool = False,
) -> Any:
    """
    Do as `allennlp train` does, and give the model as `pico_allen.load` would.

    # Parameters

    config : `str | dict`
        A shipped config's name, a file, or the config itself.
    folder : `str`
        Where the run and its `model.tar.gz` go.
    overrides : `dict`, optional
        Dotted keys, such as `{"trainer.num_epochs": 3}`.
    force, recover : `bool`, optional (default = `False`)
        Replace the run in `folder`, or go on with it.
    """
    changes = _as_json(overrides or {})
    if isinstance(config, Mapping):
        params = Params(with_overrides(_as_json(config), changes))
    else:
        params = Params.from_file(config, changes)
    with restoring_logs():
        train_model(params, folder, force=force, recover=recover)
    return load(Path(folder, "model.tar.gz"))


def _as_json(settings: Mapping[str, Any]) -> dict[str, Any]:
    return json.loads(json.dumps(settings, default=os.fspath))


def fine_tune(
    model: PathLike,
    data: Any,
    folder: PathLike,
    *,
    dev: Any = None,
    test: Any = None,
    **options: Any,
) -> job.FineTuned:
    """
    Do as `allennlp fine-tune` does. The result has the `archive`, and scores `before` and `after`.

    # Parameters

    model : `str`
        A bundled model's name, or an archive.
    data, dev, test
        Each is a corpus file, a DataFrame, a Dataset or a list of records.
    folder : `str`
    options
        The command's flags: `epochs`, `dev_share`, `multi_label`, `seed`, `cuda_device`,
        `overrides`, `force` and `recover`.
    """
    with ExitStack() as stack:
        parts = {"train": data, "dev": dev, "test": test}
        files = {
            name: [stack.enter_context(_as_file(part, name))]
            for name, part in parts.items()
            if part is not None
        }
        return job.fine_tune(model, files, folder, **options)


def evaluate(model: Any, data: Any, *, cuda_device: int = -1) -> dict[str, float]:
    """
    The metrics that `allennlp evaluate` prints.

    # Parameters

    model : `str | Predictor`
        A bundled model's name, an archive, or what `load` or `train` gave.
    data
        A corpus file, a DataFrame, a Dataset or a list of records.
    cuda_device : `int`, optional (default = `-1`)
        The GPU to use; -1 is the CPU.
    """
    check_for_gpu(cuda_device)
    if isinstance(model, Predictor):
        # A predictor has the training reader, which may leave out the very abstracts to score.
        model = getattr(model, "archive", None)
        if model is None:
            raise InputError("that predictor does not know its archive; give the archive's path")
    archive = load_archive(model, cuda_device=cuda_device)
    reader = archive.validation_dataset_reader
    if getattr(reader, "corpus_format", None):
        reader.corpus_format = None
    with _as_file(data, "data") as path:
        loader = SimpleDataLoader(list(reader.read(os.fspath(path))), _BATCH_SIZE)
        loader.index_with(archive.model.vocab)
    return util.evaluate(archive.model, loader, cuda_device)


@contextmanager
def _as_file(data: Any, name: str) -> Iterator[PathLike]:
    """A corpus file that holds `data`. Its faults are told in terms of the records."""
    if isinstance(data, str | os.PathLike):
        yield data
        return
    records = records_of(data, is_corpus=True) if is_frame(data) else data
    with temporary_directory() as scratch:
        path = Path(scratch, "in_memory", f"{name}.jsonl")
        path.parent.mkdir()
        with path.open("w", encoding="utf-8") as file:
            file.writelines(json.dumps(record, default=str) + "\n" for record in records)
        try:
            yield path
        except InputError as error:
            if error.file != str(path):
                raise
            place = error.place and error.place.replace("line", "record")
            raise InputError(error.cause, name, place) from None
