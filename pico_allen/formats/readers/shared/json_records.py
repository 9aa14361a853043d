"""A JSON record: ours, a known source's, or one with columns for keys."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from pico_allen.formats.readers.shared.cells import simplify
from pico_allen.formats.readers.shared.columns import VAGUE_ABSTRACTS, Columns, role_of
from pico_allen.formats.readers.shared.field_table import person
from pico_allen.formats.readers.shared.reading import Entry, Reading
from pico_allen.record.contract import Json
from pico_allen.record.document import Document
from pico_allen.record.source import as_text

_TEXT_KEYS = ("abstract", "text", "sentences", "sections")
# A record of ours takes these from its other keys, unless those have a name as vague as these.
_FILLED_IN = ("title", "pmid", "doi", "authors", "year", "journal")
_VAGUE_NAMES = ("source", "date", "publication", "contributors", "link", "url")


class JsonSource(NamedTuple):
    """A source whose JSON has keys of its own. `to_entry` gives the document and the fields."""

    name: str
    recognises: Callable[[Json], object]
    to_entry: Callable[[Json], tuple[Document, Json]]


_SOURCES: list[JsonSource] = []


def register_source(
    name: str, recognises: Callable[[Json], object], to_entry: Callable[[Json], Any]
) -> None:
    """Add a source of JSON records, which may come in an array, a wrapper or one to a line."""
    _SOURCES.append(JsonSource(name, recognises, to_entry))


def source_of(record: Json) -> JsonSource | None:
    """The source that `record` is from, if its keys tell."""
    if "sentences" in record or "sections" in record:
        return None
    return next((source for source in _SOURCES if source.recognises(record)), None)


def has_key(value: Json, name: str) -> bool:
    """Whether `value` has the key that a user calls `name`."""
    return name in value or simplify(name) in map(simplify, value)


def record_entries(record: Any, line: int, reading: Reading, layout: str) -> Iterator[Entry]:
    """The entry of one record, if it is sound. `layout` is the format of a record of ours."""
    reading.format = layout
    if not isinstance(record, dict):
        reading.skip(f"expected a JSON object, found {json.dumps(record)[:40]}", line)
        return
    source = source_of(record)
    if source and not (reading.keeps_json and _is_usable(record)):
        reading.format = source.name
        document, fields = source.to_entry(record)
        yield from reading.unless_blank(document, line, fields)
    elif _is_ours(record, reading):
        yield Entry(
            Document(record if reading.keeps_json else _filled(record, reading)), line, None
        )
    else:
        columns = Columns(list(record), reading)
        if nested := _nested_text(record, columns):
            reading.skip(f'"{nested}" must be text, not an object', line)
            return
        row = _cells(record, columns)
        columns.choose([row], line)
        yield Entry(columns.to_document(row), line, record)


def _is_usable(record: Json) -> bool:
    abstract = record.get("abstract")
    is_plain = isinstance(abstract, str) and "</" not in abstract
    return is_plain and isinstance(record.get("title") or "", str)


def _is_ours(record: Json, reading: Reading) -> bool:
    """Whether its text is where the JSON contract has it, or it has none under another key."""
    if "sentences" in record or "sections" in record:
        return True
    chosen = (reading.abstract_column, reading.title_column)
    if any(name and name not in ("abstract", "title") and has_key(record, name) for name in chosen):
        return False
    abstract = record.get("abstract")
    if isinstance(abstract, str) and " " in abstract:
        return True
    filled = {key: role_of(key) for key, value in record.items() if value}
    others = {key for key, role in filled.items() if role == "abstract" and key not in _TEXT_KEYS}
    if "abstract" in record and not abstract:
        others = {key for key in others if simplify(key) not in VAGUE_ABSTRACTS}
    if others:
        return False
    return any(key in record for key in (*_TEXT_KEYS, "title")) or "title" not in filled.values()


def _filled(record: Json, reading: Reading) -> Json:
    """A record of ours, with the standard keys that it has under other names, such as "Title"."""
    others = {
        key: value
        for key, value in record.items()
        if (role := role_of(key)) in _FILLED_IN and role not in record
        if simplify(key) not in _VAGUE_NAMES
    }
    if not others or "offsets" in record:
        return record
    columns = Columns(list(others), reading)
    if _nested_text(others, columns):
        return record
    row = _cells(others, columns)
    columns.choose([row], 0)
    found = columns.to_document(row).to_json()
    return record | {key: found[key] for key in _FILLED_IN if key in found and key not in record}


def _nested_text(record: Json, columns: Columns) -> str:
    """The key of the title or the abstract, if it holds objects."""
    items = list(record.items())
    for role in ("abstract", "title"):
        for key, value in (items[index] for index in columns.roles.get(role, ())[:1]):
            if any(isinstance(e, dict) for e in (value if isinstance(value, list) else [value])):
                return key
    return ""


def _cells(record: Json, columns: Columns) -> list[str]:
    prose = {*columns.roles.get("abstract", ()), *columns.roles.get("title", ())}
    cells = []
    for index, value in enumerate(record.values()):
        items = value if isinstance(value, list) else [value]
        texts = (person(e) if isinstance(e, Mapping) else as_text(e) for e in items)
        cells.append((" " if index in prose else "; ").join(texts))
    return cells
