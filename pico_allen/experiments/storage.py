"""The JSON files of experiments, and the folders that hold them."""

from __future__ import annotations

import json
import re
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from pico_allen.errors import InputError
from pico_allen.files import PathLike, whole_file, write_text

VERSION = 1
MANIFEST = "experiment.json"
_LOCK = ".lock"
_PROGRESS = ("*.th", "result.json")
_LEFTOVERS = ("data/fold_*/", "fold_*/", "seed_*/", "trial_*/")


def write_json(path: PathLike, content: Mapping[str, Any]) -> None:
    write_text(path, json.dumps(content, indent=2) + "\n")


def write_jsonl(path: PathLike, records: Iterable[Mapping[str, Any]]) -> None:
    with whole_file(path) as scratch, scratch.open("w", encoding="utf-8") as lines:
        lines.writelines(json.dumps(record) + "\n" for record in records)


def read_json(path: Path) -> dict[str, Any]:
    try:
        content = json.loads(path.read_bytes())
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}", str(path)) from None
    except ValueError as error:
        raise InputError(f"is not valid JSON: {error}", str(path)) from None
    if not isinstance(content, dict):
        raise InputError("should hold a JSON object", str(path))
    return content


def read_epochs(run: Path) -> list[dict[str, Any]]:
    """What AllenNLP's trainer recorded at the end of each epoch of a run, in order."""
    numbered = {
        int(match[1]): path
        for path in run.glob("metrics_epoch_*.json")
        if (match := re.fullmatch(r"metrics_epoch_(\d+)\.json", path.name))
    }
    return [read_json(numbered[epoch]) for epoch in sorted(numbered)]


def _differences(before: Any, now: Any, name: str = "") -> Iterator[str]:
    if isinstance(before, dict) and isinstance(now, dict):
        for key in dict.fromkeys([*before, *now]):
            yield from _differences(before.get(key), now.get(key), f"{name}.{key}".lstrip("."))
    elif before != now:
        yield f"{name} was {json.dumps(before)[:80]} and is now {json.dumps(now)[:80]}"


@contextmanager
def experiment_folder(path: PathLike, settings: Mapping[str, Any]) -> Iterator[Path]:
    """
    Hold a folder for one experiment: a new or empty one, or one begun with the same `settings`.
    """
    folder = Path(path).absolute()
    manifest = json.loads(json.dumps({"version": VERSION, **settings}))
    try:
        folder.mkdir(parents=True, exist_ok=True)
        names = [entry.name for entry in folder.iterdir() if not entry.name.startswith(".")]
        if names and MANIFEST not in names:
            raise InputError("holds other files; give a new or empty folder", str(path))
        lock = FileLock(folder / _LOCK)
        lock.acquire(blocking=False)
    except Timeout:
        raise InputError("is in use by a command that is still running", str(path)) from None
    except OSError as error:
        raise InputError(f"cannot be used as a folder: {error.strerror}", str(path)) from None
    try:
        before = read_json(folder / MANIFEST) if (folder / MANIFEST).exists() else {}
        if difference := next(_differences(before, manifest), None):
            if any(next(folder.rglob(pattern), None) for pattern in _PROGRESS):
                cause = f"holds another experiment ({difference}); give a new folder"
                raise InputError(cause, str(path))
            # Nothing was trained, as after a mistyped key, so there is nothing to protect.
            for pattern in _LEFTOVERS:
                for leftover in list(folder.glob(pattern)):
                    shutil.rmtree(leftover)
            write_json(folder / MANIFEST, manifest)
        yield folder
    finally:
        lock.release()
