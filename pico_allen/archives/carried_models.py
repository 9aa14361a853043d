"""What makes an archive stand alone: it holds the outside files that its config names."""

import json
import logging
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from allennlp.common.file_utils import cached_path

import pico_allen.components  # noqa: F401 (They fill `hub_files.TYPES_NEEDING_WEIGHTS`.)
from pico_allen import hub_files, pretrained
from pico_allen.archives import container
from pico_allen.errors import InputError
from pico_allen.scratch import scratch_folder

logger = logging.getLogger(__name__)

Config = dict[str, Any]

# The second is `bert_pooler`'s spelling.
_NAME_KEYS = ("model_name", "pretrained_model")


def objects_in(value: Any) -> Iterator[Config]:
    """Every object in a config, at any depth."""
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from objects_in(item)


def _mentions(config: Config) -> Iterator[tuple[Config, str]]:
    """Each component that names a Hugging Face model, and the key under which it does."""
    for component in objects_in(config):
        for key in _NAME_KEYS:
            if isinstance(component.get(key), str):
                yield component, key


def _needs_weights(component: Config) -> bool:
    return str(component.get("type")) in hub_files.TYPES_NEEDING_WEIGHTS


def carried_models(folder: Path) -> dict[str, Path]:
    """The folder of each Hugging Face model that an extracted archive carries, by its name."""
    models = container.read_manifest(folder).get("models", {})
    if not isinstance(models, dict) or not all(
        re.fullmatch(r"hub/\d+", str(place)) and (folder / place).is_dir()
        for place in models.values()
    ):
        raise InputError("damaged archive: the files of a model that it lists are missing")
    return {name: folder.resolve() / place for name, place in models.items()}


def use_carried_models(config: Config, carried: Mapping[str, Path]) -> None:
    """Point the components of `config` at the carried copies of the models that they name."""
    for component, key in _mentions(config):
        folder = carried.get(component[key])
        if folder and not (_needs_weights(component) and hub_files.lacks_weights(folder)):
            component[key] = str(folder)


def base_of(config: Config) -> tuple[Any, dict[str, Path]]:
    """
    The `model` section that `config` stands for, and the Hugging Face models that come with it.
    For a `from_archive` model, or one whose initializer names an archive, those are the archive's.
    """
    model = config.get("model")
    carried: dict[str, Path] = {}
    seen = set()
    while isinstance(model, dict) and model.get("type") == "from_archive":
        name = model.get("archive_file")
        if not isinstance(name, str) or name in seen:
            break
        seen.add(name)
        model, theirs = _described_by(name)
        carried = theirs | carried
    initializer = model.get("initializer") if isinstance(model, dict) else None
    if not seen and isinstance(initializer, dict) and isinstance(initializer.get("archive"), str):
        carried = _described_by(initializer["archive"])[1]
    return model, carried


def _described_by(archive: str) -> tuple[Any, dict[str, Path]]:
    """An archive's `model` section and its carried models."""
    folder = Path(cached_path(pretrained.resolve(archive)))
    try:
        if not folder.is_dir():
            file, folder = folder, scratch_folder()
            container.extract(file, folder)
            (folder / "weights.th").unlink(missing_ok=True)
        return container.read_json(folder / "config.json").get("model"), carried_models(folder)
    except InputError as error:
        raise error.at(archive) from None


def entries_for(config: Config) -> dict[str, Path | bytes]:
    """An archive's manifest and config, and the files of the models that the config names."""
    model, inherited = base_of(config)
    config = {**config, "model": model}
    wants_weights: dict[str, bool] = {}
    for component, key in _mentions(config):
        name = component[key]
        wants_weights[name] = wants_weights.get(name, False) or _needs_weights(component)

    places: dict[str, str] = {}
    files: dict[str, Path | bytes] = {}
    for name, weights in wants_weights.items():
        source = inherited.get(name)
        if source is None or (weights and hub_files.lacks_weights(source)):
            try:
                source = hub_files.locate(name, weights=weights)
            except InputError as error:
                # A user's own component may mean something else by "model_name".
                logger.warning("The archive will not carry this model's files: %s", error)
                continue
        place = places[name] = f"hub/{len(places)}"
        for path in hub_files.files_of(source, weights=weights):
            files[f"{place}/{path.name}"] = path
        if not weights:
            files[f"{place}/{hub_files.NO_WEIGHTS_MARKER}"] = b""

    manifest = {"format": container.FORMAT, "models": places}
    return {
        container.MANIFEST_NAME: json.dumps(manifest, indent=4).encode(),
        "config.json": json.dumps(config, indent=4).encode(),
        **files,
    }
