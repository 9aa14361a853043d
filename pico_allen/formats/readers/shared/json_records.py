"""From a JSON object to records: ours, a known source's, or one with columns for keys."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from pico_allen.formats.readers.shared.cells import simplify
from pico_allen.formats.readers.shared.columns import Columns, role_of
from pico_allen.formats.readers.shared.field_table import person
from pico_allen.formats.readers.shared.reading import Entry, Reading
from pico_allen.record.contract import Json
from pico_allen.record.document import Document
from pico_allen.record.source import as_text

#: The keys under which web services put their records.
WRAPPERS = ("results", "result", "items", "data", "studies", "records", "papers", "articles")

_TEXT_KEYS = ("abstract", "text", "sentences", "sections")
_PARTS_OF_A_PAPER = ("references", "reference", "citations", "related", "sections", "passages")
# A record of ours takes these from its other keys, unless those have a name as vague as these.
_FILLED_IN = ("title", "pmid", "doi", "authors", "year", "journal")
_VAGUE_NAMES = ("source", "date", "publication", "contributors", "link", "url")
_MAX_WRAPPING = 5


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


def _source_of(record: Json) -> JsonSource | None:
    if "sentences" in record or "sections" in record:
        return None
    return next((source for source in _SOURCES if source.recognises(record)), None)


def unwrap(value: Json, reading: Reading) -> list[Any]:
    """The records in an object: those that it wraps, or else itself."""
    if found := _records_in(value, reading, 0):
        return found
    is_empty_page = any(value.get(key) == [] for key in WRAPPERS) and "id" not in value
    return [] if is_empty_page else [value]


def wraps(value: Json, items: list[Any], reading: Reading) -> bool:
    """Whether `items`, a list somewhere in `value`, holds its records."""
    records, last = unwrap(value, reading), items[-1]
    return (
        isinstance(last, dict) and records != [value] and records[-1:] == unwrap(last, reading)[-1:]
    )


def _roles(value: Json, reading: Reading) -> set[str]:
    """Which of a title and an abstract `value` has a key for."""
    roles = {role_of(key) or "" for key in value} & {"title", "abstract"}
    chosen = {"title": reading.title_column, "abstract": reading.abstract_column}
    roles |= {role for role, name in chosen.items() if name and _has_key(value, name)}
    return roles | ({"abstract"} if "sentences" in value or "sections" in value else set())


def _has_key(value: Json, name: str) -> bool:
    return name in value or simplify(name) in map(simplify, value)


def _records_in(value: Json, reading: Reading, depth: int) -> list[Any]:
    if "sentences" in value or isinstance(value.get("abstract"), str) and "offsets" in value:
        return [value]
    if _source_of(value):
        return [value]
    roles = _roles(value, reading)
    if len(roles) == 2 and (rows := _rows_of_columns(value)):
        return rows
    is_paper = "sections" in value or any(simplify(key).startswith("abstract") for key in value)
    if is_paper or depth == _MAX_WRAPPING:
        return [value] if roles else []
    listed: list[Any] = []
    single: dict[str, Json] = {}
    for key, child in value.items():
        if roles and key.lower() in _PARTS_OF_A_PAPER:
            continue
        if isinstance(child, list):
            listed += _records_in_list(child, reading, depth, strict=bool(roles))
        elif isinstance(child, dict) and (found := _records_in(child, reading, depth + 1)):
            if found[0] is child:
                single[key] = child
            else:
                listed += found
    if listed or roles:
        return listed or [value]
    if len(single) > 1:  # Each is kept under its id.
        return [{"id": key} | child for key, child in single.items()]
    plain = {key: each for key, each in value.items() if not isinstance(each, dict | list)}
    return [child if _source_of(child) else plain | child for child in single.values()]


def _records_in_list(items: list[Any], reading: Reading, depth: int, *, strict: bool) -> list[Any]:
    """With `strict`, the list's owner could be the record itself, so more proof is needed."""
    objects = [item for item in items if isinstance(item, dict)]
    if strict and not any(_source_of(e) or len(_roles(e, reading)) == 2 for e in objects):
        return []
    found = [_records_in(e, reading, depth + 1) if isinstance(e, dict) else [] for e in items]
    if not any(found):
        return []
    return [each for item, inner in zip(items, found, strict=True) for each in inner or [item]]


def _rows_of_columns(value: Json) -> list[Json]:
    """The rows of a table that was saved column by column, as pandas does unless told not to."""
    columns = [dict(enumerate(each)) if isinstance(each, list) else each for each in value.values()]
    if not all(isinstance(each, dict) and each.keys() == columns[0].keys() for each in columns):
        return []
    return [dict(zip(value, (each[row] for each in columns), strict=True)) for row in columns[0]]


def record_entries(record: Any, line: int, reading: Reading, layout: str) -> Iterator[Entry]:
    """The entry of one record, if it is sound. `layout` is the format of a record of ours."""
    reading.format = layout
    if not isinstance(record, dict):
        reading.skip(f"expected a JSON object, found {json.dumps(record)[:40]}", line)
        return
    source = _source_of(record)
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
    if any(
        name and name not in ("abstract", "title") and _has_key(record, name) for name in chosen
    ):
        return False
    abstract = record.get("abstract")
    if isinstance(abstract, str) and " " in abstract:
        return True
    filled = {key: role_of(key) for key, value in record.items() if value}
    if any(role == "abstract" and key not in _TEXT_KEYS for key, role in filled.items()):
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
