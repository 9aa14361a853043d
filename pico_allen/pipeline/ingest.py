"""From paths to a stream of documents, going on past what is damaged."""

from __future__ import annotations

import glob
import os
import re
from collections.abc import Iterable, Iterator
from typing import Any

from pico_allen.errors import InputError, OnFault
from pico_allen.formats.readers import Reading, read_file
from pico_allen.record.document import Document
from pico_allen.record.reporter import CallbackReporter, Reporter
from pico_allen.record.source import Withdrawal
from pico_allen.streams import Location, display_name, is_url
from pico_allen.text.abstract import Abstract

Item = Document | Withdrawal

_CLUTTER = {"thumbs.db", "desktop.ini", "__macosx"}


def ingest(
    files: Iterable[Location],
    reporter: Reporter,
    abstract_column: str | None = None,
    title_column: str | None = None,
    *,
    with_source: bool = True,
    required: bool = False,
    name: str | None = None,
) -> Iterator[Item]:
    """
    The documents and withdrawals of `files`, in order. Faults go to `reporter`.

    A `required` file of which nothing can be read raises instead. `name` is what to call a file
    whose path means nothing to the user. The other arguments are those of `pico_allen.read`.
    """
    for file in files:
        reading = Reading(name or display_name(file), reporter, abstract_column, title_column)
        try:
            yield from read_file(file, reading, with_source=with_source)
        except InputError as error:
            if required and not reading.position:
                raise
            (reporter.problem if reading.position else reporter.failure)(error)


def ingest_path(path: Location, reporter: Reporter, **options: Any) -> Iterator[Item]:
    """`ingest` for one folder, or for one file that must be readable."""
    files = expand([path])
    return ingest(files, reporter, required=len(files) == 1 and not _is_folder(path), **options)


def read_abstracts(
    path: str,
    *,
    on_problem: OnFault | None = None,
    on_warning: OnFault | None = None,
    **options: Any,
) -> Iterator[Abstract]:
    """The split text of each record, with the record as it came, for training on."""
    reporter = CallbackReporter(on_problem, on_warning)
    on_delete = options.pop("on_delete", None)
    for item in ingest_path(path, reporter, **options | {"with_source": False}):
        if isinstance(item, Document):
            try:
                yield Abstract.from_record(item.to_json())
            except InputError as error:
                reporter.problem(item.fault(error))
        elif on_delete is not None:
            on_delete(item.pmid)


def expand(paths: Iterable[Location] | Location) -> list[str]:
    """
    Replace each folder in `paths` by the files under it, in natural order (`2.ris`, `10.ris`).

    Hidden files, Office's lock files and checksum files are passed over. `*` and `?` are filled
    in, which Windows leaves to each program. A missing path or a folder with no files is an error.
    """
    files = []
    for path in [paths] if isinstance(paths, str | os.PathLike) else paths:
        name = os.fspath(path)
        if _is_folder(name):
            found = list(_walk(name, set()))
            if not found:
                raise InputError("the folder has no files", display_name(name))
            files += found
        elif name == "-" or is_url(name) or os.path.exists(name):
            files.append(name)
        elif matches := _matches(name):
            files += expand(matches)
        else:
            raise InputError("no such file or folder", display_name(name))
    return files


def _matches(pattern: str) -> list[str]:
    # Brackets are common in the names of downloads, and no wildcard on Windows.
    found = glob.glob(pattern.replace("[", "[[]"), recursive="**" in pattern)
    found = [name for name in found if not ("**" in pattern and os.path.isdir(name))]
    kept = (name for name in found if os.path.exists(name))
    return sorted((n for n in kept if not _is_clutter(os.path.basename(n))), key=_natural_order)


def _is_clutter(name: str) -> bool:
    return name.startswith((".", "~$")) or name.endswith(".md5") or name.lower() in _CLUTTER


def _is_folder(path: Location) -> bool:
    return os.fspath(path) != "-" and os.path.isdir(path)


def _walk(folder: str, seen: set[str]) -> Iterator[str]:
    real = os.path.realpath(folder)
    if real in seen:
        return
    seen.add(real)
    try:
        names = sorted(os.listdir(folder), key=_natural_order)
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}", display_name(folder)) from None
    for name in names:
        if _is_clutter(name):
            continue
        path = os.path.join(folder, name)
        if os.path.isdir(path):
            yield from _walk(path, seen)
        elif os.path.isfile(path) or not os.path.exists(path):
            yield path


def _natural_order(name: str) -> tuple[str, str]:
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), name.lower()), name
