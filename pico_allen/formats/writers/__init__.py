"""Write labelled records in the format that the output's extension names."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from importlib import import_module
from pathlib import Path

from pico_allen.errors import InputError
from pico_allen.files import PathLike, whole_file
from pico_allen.formats.findings import showable
from pico_allen.formats.labelled import Record

__all__ = ["FORMATS", "check_output", "write"]

_MODULES = {"jsonl": "lines", "xlsx": "workbook", "csv": "table", "ris": "ris", "html": "page"}

#: The extensions that can be written, without their dots.
FORMATS = tuple(_MODULES)


def check_output(path: PathLike) -> None:
    """Raise `InputError` if the name `path` is one that `write` would refuse."""
    if Path(path).is_dir():
        raise InputError("is a folder; give the name of a file to write", str(path))
    if _format_of(path) not in _MODULES:
        choices = ", ".join(f".{name}" for name in FORMATS)
        raise InputError(f"the output's name must end in one of {choices}", str(path))


def write(records: Iterable[Record], path: PathLike) -> int:
    """
    Write labelled records to `path`, whole or not at all, and return how many there were.

    They may be combined records or the plain records of any archive, and are read once, one at a
    time, so memory does not grow with their number.
    """
    check_output(path)
    writer = import_module(f"{__name__}.{_MODULES[_format_of(path)]}")
    count = 0
    verbatim = _format_of(path) == "jsonl"

    def counted() -> Iterator[Record]:
        nonlocal count
        for record in records:
            count += 1
            yield record if verbatim else showable(record)

    try:
        with whole_file(path) as scratch:
            writer.write(counted(), scratch)
    except OSError as error:
        if error.strerror is None or error.filename and ".partial-" not in str(error.filename):
            raise  # It came from whatever makes the records.
        raise InputError(f"cannot be written: {error.strerror}", str(path)) from None
    return count


def _format_of(path: PathLike) -> str:
    return Path(path).suffix.lower().removeprefix(".")
