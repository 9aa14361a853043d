"""What a model was made from: its data's checksums, its seeds, the versions and its scores."""

import hashlib
import json
import logging
import os
import platform
from collections.abc import Iterator, Mapping, Sequence
from http.client import HTTPException
from importlib import metadata
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import urlsplit
from urllib.request import urlopen

import pico_allen
from pico_allen import pretrained
from pico_allen.archives import container
from pico_allen.files import write_text

logger = logging.getLogger(__name__)

NAME = "provenance.json"

# AllenNLP's defaults.
_SEEDS = {"random_seed": 13370, "numpy_seed": 1337, "pytorch_seed": 133}
_LIBRARIES = ("torch", "transformers", "tokenizers", "numpy")
_INPUTS = {
    "train": "train_data_path",
    "dev": "validation_data_path",
    "test": "test_data_path",
    "unlabelled": "dataset_reader.unlabelled.path",
    "starting model": "model.initializer.archive",
    "continued model": "model.archive_file",
}
_TIMEOUT_SECONDS = 60


def record_inputs(folder: Path, sources: Sequence[str] = ()) -> None:
    """
    Note a run's inputs as it starts, since its data may have changed by the time it ends.
    `sources` are the files that the config's data was made from.
    """
    now = _inputs(container.read_json(folder / "config.json"))
    now["data"] += [_entry("source", *file) for file in _files(list(sources))]
    if (folder / NAME).exists():
        known = container.read_json(folder / NAME).get("data", [])
        for entry in now["data"]:
            if entry not in known:
                logger.warning("%s has changed since this run began", entry["file"])
                known.append(entry)
        now["data"] = known
    write_text(folder / NAME, json.dumps(now, indent=4))


def of_run(folder: Path) -> dict[str, Any]:
    """The provenance of a training folder."""
    if (folder / NAME).exists():
        record = container.read_json(folder / NAME)
    else:
        record = _inputs(container.read_json(folder / "config.json"))
    if (folder / "metrics.json").exists():
        metrics = container.read_json(folder / "metrics.json")
        record["scores"] = {
            split: {k.removeprefix(prefix): v for k, v in metrics.items() if k.startswith(prefix)}
            for split, prefix in (("dev", "best_validation_"), ("test", "test_"))
        }
    return record


def _inputs(config: Mapping[str, Any]) -> dict[str, Any]:
    from allennlp.version import VERSION

    data = []
    for use, key in _INPUTS.items():
        value: Any = config
        for part in key.split("."):
            value = value.get(part) if isinstance(value, Mapping) else None
        is_model = use.endswith("model") and isinstance(value, str)
        if is_model and os.path.isdir(value):
            value = os.path.join(value, "best.th")
        for name, place in _files(value):
            if is_model:
                place = pretrained.resolve(place)
            data.append(_entry(use, name, place))
    versions = {"pico_allen": pico_allen.__version__, "allennlp": VERSION}
    versions |= {name: metadata.version(name) for name in _LIBRARIES}
    return {
        "data": data,
        "seeds": {key: config.get(key, default) for key, default in _SEEDS.items()},
        "versions": versions | {"python": platform.python_version()},
    }


def _entry(use: str, name: str, place: str) -> dict[str, Any]:
    return {"use": use, "file": name, "sha256": _checksum(place)}


def _is_url(place: str) -> bool:
    return place.startswith(("http://", "https://"))


def _files(value: Any) -> Iterator[tuple[str, str]]:
    """A name to publish, and the whole path, for each file of a data path."""
    if isinstance(value, Mapping | list):
        for part in value.values() if isinstance(value, Mapping) else value:
            yield from _files(part)
    elif isinstance(value, str) and _is_url(value):
        # A query or a user's name may hold a secret.
        parts = urlsplit(value)
        yield f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}", value
    elif isinstance(value, str) and value:
        path = Path(value)
        inside = sorted(filter(Path.is_file, path.rglob("*"))) if path.is_dir() else [path]
        for file in inside:
            yield str(PurePosixPath(*file.relative_to(file.anchor).parts[-2:])), str(file)


def _checksum(place: str) -> str | None:
    """`None` for a pipe, which reading would empty, and for a fault that its reader will report."""
    if not (_is_url(place) or Path(place).is_file()):
        return None
    try:
        with urlopen(place, timeout=_TIMEOUT_SECONDS) if _is_url(place) else open(place, "rb") as f:
            return hashlib.file_digest(f, "sha256").hexdigest()
    except (OSError, ValueError, HTTPException):
        return None
