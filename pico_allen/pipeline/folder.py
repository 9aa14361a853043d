"""
An output folder: one output for each input, and a receipt for each finished output.

A receipt records the input, models and settings that made the output, and so decides whether a
later run may leave it alone.
"""

from __future__ import annotations

import json
import os
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from itertools import chain, count
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from pico_allen import __version__
from pico_allen.errors import InputError
from pico_allen.files import PathLike, checksum, write_text
from pico_allen.pipeline.settings import Settings
from pico_allen.record.reporter import Counts
from pico_allen.streams import is_url

RECEIPT_VERSION = 1
_STATE = ".pico_allen"


class Part(NamedTuple):
    """One input and its output. `recipe` is what, besides the input, decides that output."""

    file: str
    output: Path
    recipe: dict[str, Any]

    @property
    def receipt_path(self) -> Path:
        return self.output.parent / _STATE / f"{self.output.name}.json"

    def finished_counts(self) -> Counts | None:
        """The counts of the output, if it is there and running again would give the same."""
        receipt = _load(self.receipt_path)
        if receipt.get("recipe") != self.recipe or not os.path.isfile(self.file):
            return None
        try:
            if self.output.stat().st_size != receipt["output_size"]:
                return None
            # Reading all of PubMed again only to compare it would take minutes.
            unchanged = receipt["stamp"] == _stamp(self.file)
            if unchanged or receipt["checksum"] == checksum(self.file):
                return Counts(**receipt["counts"])
        except (OSError, KeyError, TypeError, InputError):
            pass
        return None

    @contextmanager
    def in_progress(self, counts: Counts) -> Iterator[Path]:
        """Yield where to write the output; then publish it, with a receipt that holds `counts`."""
        receipt: dict[str, Any] = {"version": RECEIPT_VERSION, "input": _identity(self.file)}
        if os.path.isfile(self.file) and os.access(self.file, os.R_OK):
            receipt |= {"stamp": _stamp(self.file), "checksum": checksum(self.file)}
        work = self.receipt_path.with_suffix(".work")
        shutil.rmtree(work, ignore_errors=True)  # What a killed run left.
        try:
            yield (draft := work / self.output.name)
            # With no recipe, this holds the name but vouches for no output, old or new.
            write_text(self.receipt_path, json.dumps(receipt))
            receipt |= {"recipe": self.recipe, "counts": asdict(counts)}
            receipt["output_size"] = draft.stat().st_size
            try:
                os.replace(draft, self.output)
            except OSError as error:
                raise InputError(f"cannot be written: {error.strerror}", str(self.output)) from None
            write_text(self.receipt_path, json.dumps(receipt))
        finally:
            shutil.rmtree(work, ignore_errors=True)


def is_output(file: str, folder: PathLike) -> bool:
    """Whether `file` is something that a job wrote to `folder`."""
    path = Path(file)
    receipt = Path(folder, _STATE, f"{path.name}.json")
    return path.parent.resolve() == Path(folder).resolve() and receipt.exists()


def plan_parts(
    files: Sequence[str], folder: PathLike, extension: str, settings: Settings
) -> list[Part]:
    """Make the folder, and choose each input's output; an input keeps its name from run to run."""
    state = Path(folder, _STATE)
    try:
        state.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot be made a folder: {error.strerror}", str(folder)) from None
    recipe = asdict(settings) | {"pico_allen": __version__}
    recipe["include_package"] = list(settings.include_package)  # As a receipt gives it back.
    recipe["model"] = [_model_checksum(archive) for archive in settings.archives()]

    names: dict[str, str] = {}
    for path in state.glob(f"*.{extension}.json"):
        owner = _load(path).get("input")
        # The name of an input that has moved is free, so that it can take it again.
        if isinstance(owner, str) and (is_url(owner) or os.path.exists(owner)):
            names[owner] = path.stem
    taken = {name.casefold() for name in names.values()}
    parts = []
    for identity, file in {_identity(file): file for file in files}.items():
        if identity not in names:
            choices = (f"{stem}.{extension}" for stem in _stems(file))
            names[identity] = next(name for name in choices if name.casefold() not in taken)
            taken.add(names[identity].casefold())
        parts.append(Part(file, Path(folder, names[identity]), recipe))
    return parts


def _stems(file: str) -> Iterator[str]:
    """Names for the output of `file`, without an extension, the best first."""
    path = PurePosixPath(urlsplit(file).path) if is_url(file) else Path(os.path.abspath(file))
    name = "stdin" if file == "-" else re.sub(r"(?i)\.gz$", "", path.name)
    stem = os.fsdecode(os.fsencode(PurePosixPath(name).stem)[:200]).lstrip(".") or "records"
    return chain([stem], (f"{stem}-{number}" for number in count(2)))


def _identity(file: str) -> str:
    return file if file == "-" or is_url(file) else os.path.realpath(file)


def _stamp(file: str) -> list[int]:
    status = os.stat(file)
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino]


def _model_checksum(archive: str) -> str | list[str]:
    if os.path.isdir(archive):
        return [checksum(str(path)) for path in sorted(Path(archive).rglob("*")) if path.is_file()]
    return checksum(archive) if os.path.exists(archive) else archive


def _load(path: Path) -> dict[str, Any]:
    """A receipt, or nothing if it is missing, damaged or of another version."""
    try:
        receipt = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return {}
    return (
        receipt if isinstance(receipt, dict) and receipt.get("version") == RECEIPT_VERSION else {}
    )
