"""Output files that appear whole or not at all."""

from __future__ import annotations

import hashlib
import os
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pico_allen.errors import InputError

PathLike = str | os.PathLike[str]


class _Abandoned(Exception):
    """Leaves a `whole_file` block, so that nothing is moved into place."""


@contextmanager
def whole_file(path: PathLike) -> Iterator[Path]:
    """
    Yield a scratch path beside `path`, and move it into place if the block succeeds.

    A device or pipe, such as `/dev/stdout`, cannot be replaced, so it is yielded as it is.
    """
    target = Path(path)
    if target.is_dir():
        raise InputError("is a folder; give the name of a file to write", str(path))
    if target.exists() and not target.is_file():
        yield target
        return
    target = target.resolve()
    scratch = target.with_name(f".partial-{uuid.uuid4().hex[:12]}{target.suffix}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        scratch.touch()
    except OSError as error:
        raise InputError(f"cannot be written: {error.strerror}", str(path)) from None
    try:
        yield scratch
        os.replace(scratch, target)
    finally:
        scratch.unlink(missing_ok=True)


def check_writable(path: PathLike) -> None:
    """Raise now what `whole_file(path)` would raise after a long job, and leave no file."""
    with suppress(_Abandoned), whole_file(path):
        raise _Abandoned


def write_text(path: PathLike, text: str) -> None:
    """Write `text` to `path` as UTF-8, whole or not at all."""
    with whole_file(path) as scratch:
        scratch.write_text(text, encoding="utf-8")


def refuse_to_overwrite(output: PathLike, inputs: Iterable[PathLike]) -> None:
    """Raise if `output` is one of `inputs`, under any name."""
    if not os.path.isfile(output):
        return
    for source in inputs:
        if os.path.isfile(source) and os.path.samefile(source, output):
            raise InputError("is also an input; choose another name for the output", str(output))


def checksum(path: PathLike) -> str:
    """The SHA-256 of a file."""
    try:
        with open(path, "rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}", str(path)) from None
