"""Training configs as plain dictionaries, and the changes that experiments make to them."""

from __future__ import annotations

import copy
import hashlib
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from pico_allen.errors import InputError
from pico_allen.files import PathLike

Config = dict[str, Any]

DATA_KEYS = ("train_data_path", "validation_data_path", "test_data_path")
_SINGLE_FORMAT_READERS = ("pubmed_rct", "pubmed_pico", "jsonl")


def load_jsonnet(path: PathLike, overrides: str = "") -> Config:
    """A jsonnet file, evaluated as `allennlp train` would."""
    from allennlp.common.params import Params

    try:
        return Params.from_file(path, overrides).params
    except FileNotFoundError:
        raise InputError("no such file", str(path)) from None
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror or error}", str(path)) from None


def load_config(path: PathLike, overrides: str = "") -> Config:
    """A training config that an experiment can run."""
    config = load_jsonnet(path, overrides)
    for key in ("dataset_reader", "model", "trainer"):
        if not isinstance(config.get(key), dict):
            raise InputError(f"is not a training config: it has no '{key}' object", str(path))
    if not config.get("train_data_path"):
        raise InputError("has no 'train_data_path'", str(path))
    if config.get("distributed"):
        cause = "each run takes one device: remove 'distributed', and use --cuda-devices instead"
        raise InputError(cause, str(path))
    return config


def paths_in(data_path: Any) -> list[str]:
    """The files of a data path, which is a mapping of them for the "mixed" reader."""
    if isinstance(data_path, Mapping):
        data_path = list(data_path.values())
    if isinstance(data_path, list):
        return [path for part in data_path for path in paths_in(part)]
    return [data_path] if isinstance(data_path, str) else []


def excluded_paths(reader: Any) -> Iterator[str]:
    """The files whose abstracts a reader, or any reader inside it, drops from training data."""
    if isinstance(reader, Mapping):
        yield from paths_in(reader.get("exclude"))
        for part in reader.values():
            yield from excluded_paths(part)


def same_file(first: str, second: str) -> bool:
    return os.path.realpath(first) == os.path.realpath(second)


def checksums(config: Config) -> dict[str, list[str]]:
    """Of the local train and dev files, so that a resumed experiment notices changed data."""

    def checksum(path: str) -> str:
        with open(path, "rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    return {
        key: [checksum(path) for path in paths_in(config.get(key)) if os.path.isfile(path)]
        for key in DATA_KEYS[:2]
    }


def without_device(config: Config) -> Config:
    """The config less its device, which may change when an experiment is resumed."""
    config = copy.deepcopy(config)
    config["trainer"].pop("cuda_device", None)
    return config


def for_run(config: Config, seed: int | None = None) -> Config:
    """The config of one run: blind to test data, with its vocabulary from training data alone."""
    config = copy.deepcopy(config)
    for key in ("test_data_path", "evaluate_on_test"):
        config.pop(key, None)
    config["datasets_for_vocab_creation"] = ["train"]
    if seed is not None:
        config.update(random_seed=seed, numpy_seed=seed, pytorch_seed=seed)
    return config


def for_fold(config: Config, labels: list[str], *, train: Path, dev: Path, test: Path) -> Config:
    """The config of a run on one fold's JSONL files. `labels` are those of the whole corpus."""
    pooled = [path for key in DATA_KEYS for path in paths_in(config.get(key))]
    config = for_run(config)
    config.update(train_data_path=str(train), validation_data_path=str(dev))
    for key in ("dataset_reader", "validation_dataset_reader"):
        reader = config.get(key) or {}
        if reader.get("type") in _SINGLE_FORMAT_READERS:
            reader["type"] = "abstracts"
        if reader.get("type") == "abstracts" and not reader.get("labels"):
            reader["labels"] = labels  # A rare label may miss a fold's training part.
        if reader.get("exclude"):
            # The config's own dev and test abstracts are now training data in most folds.
            reader["exclude"] = [
                path
                for path in paths_in(reader["exclude"])
                if not any(same_file(path, other) for other in pooled)
            ]
    reader = config["dataset_reader"]
    if reader.get("unlabelled"):
        if not config.get("validation_dataset_reader"):
            config["validation_dataset_reader"] = {
                key: value for key, value in reader.items() if key not in ("unlabelled", "exclude")
            }
        reader["exclude"] = [*(reader.get("exclude") or []), str(dev), str(test)]
    return config
