"""The files of a Hugging Face model, found without importing `transformers`."""

import json
import logging
import shutil
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from pico_allen.errors import InputError
from pico_allen.scratch import scratch_folder

logger = logging.getLogger(__name__)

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
# The keys of the config.json that Google's BERT wrote, before there was a `model_type`.
_BERT_KEYS = {"hidden_size", "num_hidden_layers", "num_attention_heads", "type_vocab_size"}
# Cased vocabularies have capitals in about a third of their pieces, and uncased ones in none.
_CASED_SHARE = 0.01
_converted: dict[tuple[Path, bool], Path] = {}
_completed: dict[tuple[Path, bool], Path] = {}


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
    """Like `locate`, but without making a `tokenizer.json` for a model that has none."""
    folder = Path(model_name).expanduser()
    if not folder.is_dir():
        if folder.is_absolute() or model_name.startswith(".") or model_name.count("/") > 1:
            raise InputError("no such model folder", model_name)
        folder = _from_hub(model_name, weights)
    if not _matching(folder, ["config.json", *_VOCABULARY_FILES]):
        raise InputError("is not a Hugging Face model: it has no config.json", model_name)
    if weights and not _weight_files(folder):
        raise InputError("has no weights (model.safetensors or pytorch_model.bin)", model_name)
    if (folder, weights) not in _completed:
        try:
            _completed[folder, weights] = _with_settings_stated(folder, weights, model_name)
        except InputError as error:
            raise error.at(model_name) from None
    return _completed[folder, weights]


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


def _with_settings_stated(folder: Path, weights: bool, model_name: str) -> Path:
    """
    `folder`, or a copy of it that states what older BERT uploads leave out: the model's type,
    without which transformers refuses it, and its casing, without which text is lower-cased.
    """
    if folder.parent.name == "hub" and (folder.parent.parent / "archive.json").is_file():
        return folder  # An archive's model must read text as it did in training.
    config = _read_object(folder / "config.json")
    stated = {}
    if config and "model_type" not in config:
        if not (config.keys() >= _BERT_KEYS and (folder / "vocab.txt").is_file()):
            raise InputError('its config.json has no "model_type" and is not a BERT\'s; add one')
        stated["config.json"] = config | {"model_type": "bert"}
    settings = _read_object(folder / "tokenizer_config.json")
    if "do_lower_case" not in settings and _is_cased(folder):
        logger.info("%s has a cased vocabulary, so text keeps its case.", model_name)
        stated["tokenizer_config.json"] = settings | {"do_lower_case": False}
    if not stated:
        return folder
    copy = _linked_copy(folder, weights)
    for name, content in stated.items():
        (copy / name).unlink(missing_ok=True)  # Writing through the link would change the original.
        (copy / name).write_text(json.dumps(content, indent=2), encoding="utf-8")
    return copy


def _is_cased(folder: Path) -> bool:
    """Whether the folder has a WordPiece vocabulary that tells capitals from small letters."""
    if (folder / "tokenizer.json").is_file():
        normaliser = _read_object(folder / "tokenizer.json").get("normalizer") or {}
        return normaliser.get("type") == "BertNormalizer" and not normaliser.get("lowercase", True)
    if not (folder / "vocab.txt").is_file():
        return False
    pieces = (folder / "vocab.txt").read_text(encoding="utf-8", errors="replace").split()
    words = [piece for piece in pieces if piece.removeprefix("##").isalpha()]
    return sum(word != word.lower() for word in words) > _CASED_SHARE * len(words)


def _read_object(path: Path) -> dict[str, Any]:
    """The JSON object in `path`, or an empty one if there is no such file."""
    try:
        content = json.loads(path.read_bytes()) if path.is_file() else {}
    except ValueError as error:
        raise InputError(f"its {path.name} is not valid JSON: {error}") from None
    if not isinstance(content, dict):
        raise InputError(f"its {path.name} is not a JSON object")
    return content


def _linked_copy(folder: Path, weights: bool) -> Path:
    copy = scratch_folder()
    for path in files_of(folder, weights=weights):
        try:
            (copy / path.name).symlink_to(path.resolve())
        except OSError:
            shutil.copyfile(path, copy / path.name)
    return copy


def _with_tokenizer_json(folder: Path, weights: bool) -> Path:
    """A copy of an older model's folder, with the `tokenizer.json` that it lacks."""
    from transformers import AutoTokenizer

    copy = _linked_copy(folder, weights)
    backend = getattr(AutoTokenizer.from_pretrained(folder), "backend_tokenizer", None)
    if backend is not None:
        backend.save(str(copy / "tokenizer.json"))
    return copy
