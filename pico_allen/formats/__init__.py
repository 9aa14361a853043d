"""Read reviewers' exports, corpora and JSONL as records. The format is told from the content."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from pico_allen.errors import InputError
from pico_allen.formats.reading import Reading
from pico_allen.formats.registry import read_entries
from pico_allen.formats.streams import Location, display_name, is_url, open_chunks

__all__ = ["expand", "read"]

_CLUTTER = {"thumbs.db", "desktop.ini", "__macosx"}


def read(
    path: Location,
    *,
    on_problem: Callable[[InputError], None] | None = None,
    on_warning: Callable[[InputError], None] | None = None,
    on_delete: Callable[[str], None] | None = None,
    abstract_column: str | None = None,
    title_column: str | None = None,
    with_source: bool = True,
) -> Iterator[dict[str, Any]]:
    """
    Yield the records of an export, one at a time, in the form that the models take.

    A record has `abstract` (empty if there is none) and `source`, and where they are known `id`,
    `title`, `sections`, `pmid`, `doi`, `authors`, `year`, `journal`, `keywords` and `language`.
    JSON records keep their own keys instead.

    # Parameters

    path : `str` or `os.PathLike`
        A file, a folder, an http(s) URL, or `"-"` for standard input.
    on_problem : `Callable[[InputError], None]`, optional
        Called for each damaged record, after which reading goes on; likewise for a file that
        breaks off, and for an unreadable file in a folder. Without it, these are raised.
        A file that `path` names and that cannot be read at all is always raised.
    on_warning : `Callable[[InputError], None]`, optional
        Called for a record or file that was repaired or is suspect. Without it, these are logged.
    on_delete : `Callable[[str], None]`, optional
        Called, in file order, with each PMID that a PubMed update file deletes.
    abstract_column : `str`, optional
        The column of a table that holds the abstracts, if its name is not a usual one.
    title_column : `str`, optional
        Likewise for the titles.
    with_source : `bool`, optional (default = `True`)
        If `False`, JSON records are not given a `source`, and so are wholly untouched.
    """
    in_folder = _is_folder(path)
    for file in expand([path]):
        reading = Reading(
            display_name(file), on_problem, on_warning, on_delete, abstract_column, title_column
        )
        try:
            yield from _read_file(file, reading, with_source)
        except InputError as error:
            if error is reading.raised or not (in_folder or reading.position):
                raise
            reading.report(error)


def _read_file(file: str, reading: Reading, with_source: bool) -> Iterator[dict[str, Any]]:
    exported = with_abstract = 0
    with open_chunks(file) as chunks:
        for record, line, fields in read_entries(chunks, reading):
            reading.position += 1
            if fields is not None or (with_source and "source" not in record):
                record["source"] = {
                    "file": reading.name,
                    "format": reading.format,
                    "position": reading.position,
                    "line": line,
                    "fields": fields or {},
                }
            if fields is not None:
                exported += 1
                with_abstract += bool(record.get("abstract"))
            yield record
    if not reading.position and not reading.deletions:
        raise reading.error("holds no records")
    if exported > 1 and not with_abstract and not reading.lacks_abstracts:
        reading.warn("none of its records has an abstract; export them again with abstracts")


def expand(paths: Iterable[Location] | Location) -> list[str]:
    """
    Replace each folder in `paths` by the files under it, in natural order (`2.ris`, `10.ris`).

    Hidden files, Office's lock files and checksum files are passed over. A missing path or a
    folder with no files is an error.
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
        else:
            raise InputError("no such file or folder", display_name(name))
    return files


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
        if name.startswith((".", "~$")) or name.endswith(".md5") or name.lower() in _CLUTTER:
            continue
        path = os.path.join(folder, name)
        if os.path.isdir(path):
            yield from _walk(path, seen)
        elif os.path.isfile(path) or not os.path.exists(path):
            yield path


def _natural_order(name: str) -> tuple[str, str]:
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), name.lower()), name
