"""A disk cache of sentence vectors that several processes can share."""

import hashlib
import sqlite3
from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy
import torch

from pico_allen.errors import InputError

_FORMAT_VERSION = 1
_MODEL_FILES = ("*.safetensors", "pytorch_model*.bin", "config.json", "tokenizer.json")


def fingerprint(folder: Path) -> str:
    """A name for the model in `folder` that changes with its weights, and not with its place."""
    files = [file for pattern in _MODEL_FILES for file in sorted(folder.glob(pattern))]
    digests = [_digest(file, file.stat().st_mtime_ns) for file in files]
    return hashlib.sha256(b"".join(digests)).hexdigest()[:24]


@cache
def _digest(file: Path, _modified: int) -> bytes:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").digest()


class VectorCache:
    """Vectors by the hash of their text, in one SQLite file. The text itself is not stored."""

    def __init__(self, directory: Path, name: str) -> None:
        self._path = directory / f"vectors-v{_FORMAT_VERSION}-{name}.sqlite"
        try:
            directory.mkdir(parents=True, exist_ok=True)
            self._database = sqlite3.connect(self._path, timeout=600, check_same_thread=False)
            self._database.execute(
                "CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB NOT NULL)"
            )
        except (OSError, sqlite3.Error) as error:
            raise InputError(
                f"cannot be used as a vector cache ({error}); delete it or set cache_directory",
                str(self._path),
            ) from None

    def fetch(self, texts: list[str], compute: Callable[[list[str]], torch.Tensor]) -> torch.Tensor:
        """The vectors of `texts`. Those not yet stored come from one call of `compute`."""
        keys = {text: hashlib.blake2b(text.encode(), digest_size=16).digest() for text in texts}
        found = {}
        for text, key in keys.items():
            for (vector,) in self._database.execute(
                "SELECT vector FROM vectors WHERE key = ?", (key,)
            ):
                found[text] = vector
        if missing := [text for text in keys if text not in found]:
            vectors = compute(missing).float().cpu().numpy()
            found.update(zip(missing, map(numpy.ndarray.tobytes, vectors), strict=True))
            with self._database:
                self._database.executemany(
                    "INSERT OR IGNORE INTO vectors VALUES (?, ?)",
                    [(keys[text], found[text]) for text in missing],
                )
        joined = bytearray().join(found[text] for text in texts)
        return torch.frombuffer(joined, dtype=torch.float32).view(len(texts), -1)
