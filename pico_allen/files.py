"""Output files that appear whole or not at all."""

from __future__ import annotations

import errno
import hashlib
import os
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePath

from pico_allen.errors import InputError
from pico_allen.scratch import no_room, owned_prefix

PathLike = str | os.PathLike[str]

#: The numbers of the errors that a full disk or a spent quota gives.
NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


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
    refuse_if_open(path)
    prefix = owned_prefix(target.parent, ".partial-")
    scratch = target.with_name(f"{prefix}{uuid.uuid4().hex[:8]}{target.suffix}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        scratch.touch()
    except OSError as error:
        raise InputError(f"cannot be written: {error.strerror}", str(path)) from None
    try:
        yield scratch
        _publish(scratch, target)
    except OSError as error:
        # A failed write does not say which file it was, and writers use temporary files too.
        if error.errno in NO_ROOM and _has_room(scratch):
            raise no_room(error.strerror) from None
        raise
    finally:
        scratch.unlink(missing_ok=True)


def _has_room(scratch: Path) -> bool:
    try:
        with scratch.open("ab") as file:
            file.write(bytes(2**16))
    except OSError:
        return False
    return True


def _publish(scratch: Path, target: Path) -> None:
    try:
        os.replace(scratch, target)
    except PermissionError:
        # On Windows, the file was opened while the job ran. The work is too dear to throw away.
        spare = target.with_stem(f"{target.stem}-{uuid.uuid4().hex[:4]}")
        os.replace(scratch, spare)
        cause = f"cannot be replaced, perhaps as it is open; the new output is in {spare.name}"
        raise InputError(cause, str(target)) from None


def refuse_if_open(path: PathLike) -> None:
    """Raise if a program such as Excel has `path` open, and so would block or undo our write."""
    target = Path(path)
    if not target.is_file():
        return
    advice = "close it, or choose another name for the output"
    try:
        with open(target, "r+b"):
            pass
    except PermissionError:
        cause = f"is open in another program, such as Excel, or is read-only; {advice}"
        raise InputError(cause, str(path)) from None
    for lock in (f"~${target.name}", f".~lock.{target.name}#"):
        if os.path.exists(target.with_name(lock)):
            cause = f"is open in Excel or LibreOffice (if it is not, delete {lock}); {advice}"
            raise InputError(cause, str(path))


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


def sqlite_uri(path: PurePath) -> str:
    """An absolute path as SQLite takes it, which is with a UNC path's server inside the path."""
    uri = path.as_uri()
    return uri if uri.startswith("file:///") else f"file://{uri.removeprefix('file:')}"


def checksum(path: PathLike) -> str:
    """The SHA-256 of a file."""
    try:
        with open(path, "rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}", str(path)) from None
