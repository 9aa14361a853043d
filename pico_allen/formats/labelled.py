"""Tell apart what a labelled record came with from what reading and labelling added."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from typing import Any

Record = Mapping[str, Any]

#: The keys that labelling adds to a record.
ADDED_KEYS = frozenset(
    {"sentences", "offsets", "headings", "labels", "probabilities", "segments", "models"}
    | {"pico_labels", "pico_probabilities", "pico_segments", "phrases", "title_phrases"}
    | {"not_english", "duplicate_of"}
)
_STANDARD_KEYS = frozenset(
    {"id", "abstract_id", "title", "abstract", "text", "sections", "pmid", "doi", "authors"}
    | {"year", "journal", "keywords"}
)


def as_text(value: Any) -> str:
    """Any JSON value as one cell's text; a list of plain values is joined with semicolons."""
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, list) and not any(isinstance(item, list | dict) for item in value):
        return "; ".join(as_text(item) for item in value)
    return json.dumps(value, ensure_ascii=False, default=str)


def source_of(record: Record) -> Record:
    """The record's `source` if a reader made it; a JSONL file may use that key for its own ends."""
    source = record.get("source")
    return source if isinstance(source, Mapping) and "position" in source else {}


def original_fields(record: Record) -> dict[str, Any]:
    """
    The fields that the record's file gave it, under the names that they had there.

    An XML record's values are listed under their paths, such as `"titles/title"`.
    """
    source = source_of(record)
    fields = source.get("fields")
    found = dict(fields) if isinstance(fields, Mapping) else {}
    if str(source.get("format")).endswith("-xml"):
        tree, found = found, {}
        for path, value in _leaves("", tree):
            found.setdefault(path, []).append(value)
    made_by_reader = {"source": bool(source), "language": bool(found)}
    for key, value in record.items():
        if not (key in _STANDARD_KEYS or key in ADDED_KEYS or made_by_reader.get(key)):
            found.setdefault(key, value)
    return found


def _leaves(path: str, value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, list):
        for item in value:
            yield from _leaves(path, item)
    elif isinstance(value, dict):
        for name, child in value.items():
            yield from _leaves(path if name == "#text" else f"{path}/{name}", child)
    elif value != "":
        yield path[1:], value
