"""Write documents in the format that the output's extension names."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from importlib import import_module
from pathlib import Path

from pico_allen.errors import InputError, OnFault
from pico_allen.files import PathLike, whole_file
from pico_allen.record.document import Document
from pico_allen.record.reporter import CallbackReporter
from pico_allen.released import moved_names

_MODULES = {"jsonl": "jsonl", "xlsx": "xlsx", "csv": "csv_table", "ris": "ris", "html": "html_page"}

#: The extensions that can be written, without their dots.
FORMATS = tuple(_MODULES)

__getattr__ = moved_names(__name__)


def check_output(path: PathLike) -> None:
    """Raise `InputError` if the name `path` is one that `write_documents` would refuse."""
    if Path(path).is_dir():
        raise InputError("is a folder; give the name of a file to write", str(path))
    if format_of(path) not in _MODULES:
        choices = ", ".join(f".{name}" for name in FORMATS)
        raise InputError(f"the output's name must end in one of {choices}", str(path))


def write_documents(
    documents: Iterable[Document], path: PathLike, on_warning: OnFault | None = None
) -> int:
    """
    Write documents to `path`, whole or not at all, and return how many there were.

    They are read once, one at a time, so memory does not grow with their number. What the user
    should know about the file goes to `on_warning`, or else to the log.
    """
    check_output(path)
    writer = import_module(f"{__name__}.{_MODULES[format_of(path)]}")
    count = 0

    def counted() -> Iterator[Document]:
        nonlocal count
        for document in documents:
            count += 1
            yield document

    try:
        with whole_file(path) as scratch:
            remark = writer.write(counted(), scratch)
    except OSError as error:
        if error.strerror is None or error.filename and ".partial-" not in str(error.filename):
            raise  # The fault is in an input, and not in the output.
        raise InputError(f"cannot be written: {error.strerror}", str(path)) from None
    if remark:
        CallbackReporter(on_warning=on_warning).warning(InputError(remark, str(path)))
    return count


def format_of(path: PathLike) -> str:
    """The format that the name `path` asks for."""
    return Path(path).suffix.lower().removeprefix(".")
