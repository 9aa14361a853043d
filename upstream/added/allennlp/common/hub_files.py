"""The files of a Hugging Face model, found without importing `transformers`."""

import json
import shutil
from fnmatch import fnmatch
from pathlib import Path

from allennlp.common.host import InputError
from allennlp.common.scratch import scratch_folder

#: Component types that read a model's weights at load, and so have them carried in archives.
TYPES_NEEDING_WEIGHTS: set[str] = set()

#: This file marks a folder from an archive that has the model's weights among its own.
NO_WEIGHTS_MARKER = "weights-are-in-the-archive"

_DESCRIPTION_FILES = [
    "config.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "special_tokens_map.json",
    "added_tokens.json",
    "vocab.txt",
    "vocab.json",
    "merges.txt",
    "*.model",
]
_VOCABULARY_FILES = ["tokenizer.json", "vocab.txt", "vocab.json", "*.model"]
# Each format's single file, then its index of shards; the safer format first.
_WEIGHT_FORMATS = [
    ["model.safetensors", "model.safetensors.index.json", "model-*.safetensors"],
    ["pytorch_model.bin", "pytorch_model.bin.index.json", "pytorch_model-*.bin"],
]
_converted: dict[tuple[Path, bool], Path] = {}


def locate(model_name: str, *, weights: bool = False) -> Path:
    """
    A local folder that holds a model's `config.json` and tokenizer files, `tokenizer.json` among
    them. The Hub is asked only for what its local cache lacks.

    # Parameters

    model_name : `str`
        A name on the Hugging Face Hub, or a local folder.
    weights : `bool`, optional (default = `False`)
        Whether the folder must hold the weights too, as `model.safetensors` or, for a model that
        has none, `pytorch_model.bin` (or shards of either).
    """
    folder = fetch(model_name, weights=weights)
    if (folder / "tokenizer.json").is_file():
        return folder
    if not _matching(folder, _VOCABULARY_FILES):
        raise InputError("has no tokenizer files, such as tokenizer.json or vocab.txt", model_name)
    if (folder, weights) not in _converted:
        _converted[folder, weights] = _with_tokenizer_json(folder, weights)
    return _converted[folder, weights]


def fetch(model_name: str, *, weights: bool = False) -> Path:
    """Like `locate`, but with the tokenizer files just as the model has them."""
    folder = Path(model_name).expanduser()
    if not folder.is_dir():
        if folder.is_absolute() or model_name.startswith(".") or model_name.count("/") > 1:
            raise InputError("no such model folder", model_name)
        folder = _from_hub(model_name, weights)
    if not _matching(folder, ["config.json", *_VOCABULARY_FILES]):
        raise InputError("is not a Hugging Face model: it has no config.json", model_name)
    if weights and not _weight_files(folder):
        raise InputError("has no weights (model.safetensors or pytorch_model.bin)", model_name)
    return folder


def lacks_weights(folder: str | Path) -> bool:
    """Whether `folder` came from an archive that fills in this model's weights by itself."""
    return Path(folder, NO_WEIGHTS_MARKER).is_file()


def files_of(folder: Path, *, weights: bool) -> list[Path]:
    """The files in `folder` that describe the model and, if asked, its weights."""
    return _matching(folder, _DESCRIPTION_FILES) + (_weight_files(folder) if weights else [])


def _matching(folder: Path, patterns: list[str]) -> list[Path]:
    files = sorted(path for path in folder.iterdir() if path.is_file())
    return [path for path in files if any(fnmatch(path.name, pattern) for pattern in patterns)]


def _weight_files(folder: Path) -> list[Path]:
    for single, index, _ in _WEIGHT_FORMATS:
        if (folder / single).is_file():
            return [folder / single]
        if (folder / index).is_file():
            names = set(json.loads((folder / index).read_bytes())["weight_map"].values())
            shards = [folder / Path(name).name for name in sorted(names)]
            if all(shard.is_file() for shard in shards):
                return [folder / index, *shards]
    return []


def _from_hub(model_name: str, weights: bool) -> Path:
    from huggingface_hub import snapshot_download, try_to_load_from_cache

    def is_complete(folder: Path) -> bool:
        has_tokenizer = bool(_matching(folder, _VOCABULARY_FILES))
        return has_tokenizer and (not weights or bool(_weight_files(folder)))

    try:
        config = try_to_load_from_cache(model_name, "config.json")
        if isinstance(config, str) and is_complete(Path(config).parent):
            return Path(config).parent
        for patterns in _WEIGHT_FORMATS if weights else [[]]:
            wanted = _DESCRIPTION_FILES + patterns
            folder = Path(
                snapshot_download(model_name, allow_patterns=wanted, ignore_patterns="*/*")
            )
            if is_complete(folder):
                break
        return folder
    except Exception as error:  # The Hub's client raises those of its HTTP library too.
        raise InputError(
            "is not a local folder, and could not be fetched from the Hugging Face Hub "
            f"({type(error).__name__}); check the name and the network, or give a folder",
            model_name,
        ) from error


def _with_tokenizer_json(folder: Path, weights: bool) -> Path:
    """A copy of an older model's folder, with the `tokenizer.json` that it lacks."""
    from transformers import AutoTokenizer

    copy = scratch_folder()
    for path in files_of(folder, weights=weights):
        try:
            (copy / path.name).symlink_to(path.resolve())
        except OSError:
            shutil.copyfile(path, copy / path.name)
    backend = getattr(AutoTokenizer.from_pretrained(folder), "backend_tokenizer", None)
    if backend is not None:
        backend.save(str(copy / "tokenizer.json"))
    return copy
