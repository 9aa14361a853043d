"""Open an archive, a training folder or a weights file without trusting it."""

import json
import logging
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from allennlp.common import Meta, Params
from allennlp.common.checks import ConfigurationError
from allennlp.common.file_utils import cached_path
from allennlp.common.params import parse_overrides, with_overrides
from allennlp.models import Model, archival

from pico_allen import pretrained
from pico_allen.archives import container
from pico_allen.archives.carried_models import carried_models, objects_in, use_carried_models
from pico_allen.errors import InputError
from pico_allen.files import PathLike
from pico_allen.scratch import scratch_folder

logger = logging.getLogger(__name__)


def load_archive(
    archive_file: PathLike,
    cuda_device: int = -1,
    overrides: str | dict[str, Any] = "",
    weights_file: str | None = None,
) -> archival.Archive:
    """Load a path, a URL or a bundled model's name. The arguments are AllenNLP's."""
    path = cached_path(pretrained.resolve(os.fspath(archive_file)))
    logger.info("loading archive file %s from %s", archive_file, path)
    changes = parse_overrides(json.dumps(overrides) if isinstance(overrides, dict) else overrides)

    is_packed = not os.path.isdir(path)
    folder = scratch_folder() if is_packed else Path(path)
    carried: dict[str, Path] = {}
    try:
        if is_packed:
            container.extract(path, folder)
        carried = carried_models(folder)
        config = Params(with_overrides(_read_config(folder), changes))
        meta = _read_meta(folder)
        weights = weights_file or archival.get_weights_path(str(folder))
        if not weights_file and not os.path.isfile(weights):
            raise InputError("is not a complete model archive: it has no weights.th")

        # Components get the carried files, while `config` keeps the models' names.
        local_config = config.duplicate()
        use_carried_models(local_config.params, carried)
        reader, dev_reader = archival._load_dataset_readers(local_config.duplicate(), str(folder))
        model = Model.load(
            local_config,
            weights_file=weights,
            serialization_dir=str(folder),
            cuda_device=cuda_device,
        )
    except InputError as error:
        raise error.at(archive_file) from error.__cause__
    except ConfigurationError as error:
        error.message = f"{archive_file}: {error.message}"
        raise
    finally:
        # Components may read the carried files later, so those stay until the process exits.
        if is_packed and carried:
            (folder / "weights.th").unlink(missing_ok=True)
        elif is_packed:
            shutil.rmtree(folder, ignore_errors=True)

    if meta is not None:
        archival._check_version_compatibility(archive_file, meta)
    return archival.Archive(model, config, reader, dev_reader, meta)


def _read_config(folder: Path) -> dict[str, Any]:
    config = container.read_json(folder / "config.json")
    for section in ("dataset_reader", "model"):
        if isinstance(config.get(section), str):
            config[section] = {"type": config[section]}
        if not isinstance(config.get(section), dict):
            raise InputError(f'damaged archive: config.json has no "{section}"')
    # Only the user, by an override, may let transformers run code that comes with a model.
    for component in objects_in(config):
        component.pop("trust_remote_code", None)
    return config


def _read_meta(folder: Path) -> Meta | None:
    if not (folder / "meta.json").exists():
        return None
    version = container.read_json(folder / "meta.json").get("version")
    if not isinstance(version, str) or version.count(".") < 2:
        raise InputError("damaged archive: meta.json gives no version")
    return Meta(version)


@contextmanager
def extracted_archive(resolved_archive_file: PathLike, cleanup: bool = True) -> Iterator[str]:
    """Yield a temporary folder that holds an archive's files."""
    folder = tempfile.mkdtemp()
    try:
        container.extract(resolved_archive_file, Path(folder))
        yield folder
    finally:
        if cleanup:
            shutil.rmtree(folder, ignore_errors=True)


def checkpoint_path(checkpoint: str) -> str:
    """The weights file that an argument of `allennlp diff` stands for."""
    checkpoint = pretrained.resolve(checkpoint)
    if not checkpoint.endswith(".tar.gz"):
        return cached_path(checkpoint, extract_archive=".tar.gz!" in checkpoint)
    folder = scratch_folder()
    container.extract(cached_path(checkpoint), folder)
    return str(folder / "weights.th")


def load_weights(path: PathLike, map_location: Any) -> dict[str, torch.Tensor]:
    """The tensors in a weights file, by name."""
    name = os.path.basename(path)
    with open(path, "rb") as file:
        try:
            state = torch.load(file, map_location=map_location, weights_only=True)
        except Exception as error:  # A damaged pickle can raise nearly anything.
            raise InputError(f"{name} is damaged, or holds objects other than weights") from error
    if not isinstance(state, dict) or not all(isinstance(key, str) for key in state):
        raise InputError(f"{name} does not hold a model's weights")
    return state
