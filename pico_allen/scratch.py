"""Temporary files and folders. Each is named after its process, so a killed run's can be swept."""

from __future__ import annotations

import os
import platform
import re
import shutil
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from pico_allen.errors import InputError

_FOLDER_PREFIX = "pico_allen-"


def owned_prefix(folder: str | os.PathLike[str], prefix: str) -> str:
    """How to start a temporary name in `folder`, which is cleared of what dead processes left."""
    _sweep_once(os.fspath(folder), prefix)
    return f"{prefix}{_machine()}-{os.getpid()}-"


def sweep_temporary_folder() -> None:
    """Remove the temporary folders of processes that have ended, such as our workers."""
    _sweep(tempfile.gettempdir(), _FOLDER_PREFIX)


def _machine() -> str:
    """A folder may be shared with other machines, whose process numbers mean nothing here."""
    return f"{zlib.crc32(os.fsencode(platform.node())):08x}"


@cache
def _sweep_once(folder: str, prefix: str) -> None:
    _sweep(folder, prefix)


def _sweep(folder: str, prefix: str) -> None:
    leftover = re.compile(rf"{re.escape(prefix)}{_machine()}-([0-9]{{1,9}})-")
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            if (found := leftover.match(entry.name)) and not _is_running(int(found[1])):
                if entry.is_dir(follow_symlinks=False):
                    shutil.rmtree(entry, ignore_errors=True)
                else:
                    with suppress(OSError):
                        os.unlink(entry)


def _is_running(pid: int) -> bool:
    import psutil

    try:
        return bool(psutil.Process(pid).status() != psutil.STATUS_ZOMBIE)
    except psutil.Error as error:
        return not isinstance(error, psutil.NoSuchProcess)


def temporary_directory() -> tempfile.TemporaryDirectory[str]:
    """A `TemporaryDirectory` that a later run removes if this one is killed."""
    prefix = owned_prefix(tempfile.gettempdir(), _FOLDER_PREFIX)
    return tempfile.TemporaryDirectory(prefix=prefix, ignore_cleanup_errors=True)


@contextmanager
def temporary_folder() -> Iterator[Path]:
    """A new, empty folder for the length of a block."""
    with temporary_directory() as folder:
        yield Path(folder)


def scratch_folder() -> Path:
    """A new, empty folder that is removed when this process exits."""
    # Unlike `atexit`, this also runs in `multiprocessing` workers, and never in a forked child.
    from multiprocessing.util import Finalize

    prefix = owned_prefix(tempfile.gettempdir(), _FOLDER_PREFIX)
    folder = os.path.realpath(tempfile.mkdtemp(prefix=prefix))
    Finalize(None, shutil.rmtree, (folder,), {"ignore_errors": True}, exitpriority=0)
    return Path(folder)


def no_room(reason: object) -> InputError:
    """The error for a write that failed in the temporary folder."""
    return InputError(
        f"the temporary folder cannot be written: {reason}; free some space there, "
        "or name another folder in the environment variable TMPDIR",
        tempfile.gettempdir(),
    )
