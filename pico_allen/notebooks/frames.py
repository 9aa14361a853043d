"""Read a pandas DataFrame or Series, or a Hugging Face Dataset, with no import of either."""

from __future__ import annotations

import math
import sys
from collections.abc import Iterator, Mapping
from itertools import chain, islice
from typing import Any

from pico_allen.errors import InputError
from pico_allen.formats.readers.shared.columns import Columns
from pico_allen.formats.readers.shared.reading import Reading
from pico_allen.formats.readers.shared.sentence_rows import SAMPLE_ROWS
from pico_allen.record.reporter import CallbackReporter

Record = dict[str, Any]

_TEXT_KEYS = {"abstract", "text", "sentences", "sections"}


def _is(value: Any, library: str, *kinds: str) -> bool:
    """Nothing can be a DataFrame until pandas has been imported."""
    module = sys.modules.get(library)
    return isinstance(value, tuple(filter(None, (getattr(module, kind, None) for kind in kinds))))


def is_frame(value: Any) -> bool:
    if _is(value, "datasets", "DatasetDict", "IterableDatasetDict"):
        raise InputError(f"expected one split of the dataset: {', '.join(map(str, value))}")
    return _is(value, "pandas", "DataFrame", "Series") or _is(
        value, "datasets", "Dataset", "IterableDataset"
    )


def records_of(frame: Any, *, is_corpus: bool = False) -> Iterator[Record]:
    """
    A record for each row, with its other columns; or for each abstract, if the rows are sentences.
    Columns are known by the names that files have. Messages count rows from 0, as `iloc` does.
    """
    rows = _rows(frame)
    first = list(islice(rows, SAMPLE_ROWS))
    if not first:
        return
    header = list(first[0])
    reading = Reading(type(frame).__name__, CallbackReporter(), unit="row", is_corpus=is_corpus)
    columns = Columns(header, reading)
    has_lists = any(isinstance(row.get(key), list) for row in first for key in _TEXT_KEYS)
    if not has_lists and columns.sentences.hold_sentences([_cells(row) for row in first]):
        entries = columns.sentences.entries(enumerate(map(_cells, chain(first, rows))), None)
        yield from (entry.document.to_json() for entry in entries)
        return
    if not (columns.roles.get("abstract") or _TEXT_KEYS.intersection(header)):
        names = ", ".join(map(repr, header[:80]))
        raise reading.error(f"has no column of abstracts; rename one of {names} to 'abstract'")
    # "Abstract" is read as "abstract", and stays under its own name too.
    aliases = {
        role: header[found[0]]
        for role in ("abstract", "title")
        if (found := columns.roles.get(role))
    }
    for row in chain(first, rows):
        standard = {role: row[name] or "" for role, name in aliases.items() if name != "text"}
        yield row | standard


def _rows(frame: Any) -> Iterator[Record]:
    if _is(frame, "pandas", "Series"):
        return (
            each if isinstance(each, dict) else {"abstract": each} for each in map(_plain, frame)
        )
    if _is(frame, "pandas", "DataFrame"):
        names = list(map(str, frame.columns))
        if len(set(names)) < len(names):
            raise InputError("has two columns with the same name", "DataFrame")
        cells = frame.itertuples(index=False, name=None)
        return (dict(zip(names, map(_plain, row), strict=True)) for row in cells)
    features = frame.features or {}
    return (
        {key: _named(_plain(value), features.get(key)) for key, value in row.items()}
        for row in frame.with_format(None)
    )


def _named(value: Any, feature: Any) -> Any:
    """A `ClassLabel`'s name in place of its number, of which -1 means no label."""
    if isinstance(value, list):
        return [_named(each, getattr(feature, "feature", None)) for each in value]
    if value is None or not _is(feature, "datasets", "ClassLabel"):
        return value
    return feature.int2str(value) if value >= 0 else None


def _plain(value: Any) -> Any:
    """A cell in Python's own types, with `None` for every kind of missing value."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    if isinstance(value, Mapping):
        return {key: _plain(each) for key, each in value.items()}
    is_missing = type(value).__name__ in ("NAType", "NaTType")
    return None if is_missing or (isinstance(value, float) and math.isnan(value)) else value


def _cells(row: Record) -> list[str]:
    def text(value: Any) -> str:
        return (
            ""
            if value is None
            else "; ".join(map(text, value))
            if isinstance(value, list)
            else str(value)
        )

    return list(map(text, row.values()))
