"""Find the records inside a JSON object, however a service or a script has wrapped them."""

from __future__ import annotations

from typing import Any

from pico_allen.formats.readers.shared.cells import simplify
from pico_allen.formats.readers.shared.columns import VAGUE_ABSTRACTS, role_of
from pico_allen.formats.readers.shared.json_records import has_key, source_of
from pico_allen.formats.readers.shared.reading import Reading
from pico_allen.record.contract import Json

#: The keys under which web services put their records.
WRAPPERS = ("results", "result", "items", "data", "studies", "records", "papers", "articles")

_PARTS_OF_A_PAPER = ("references", "reference", "citations", "related", "sections", "passages")
_MAX_WRAPPING = 5


def unwrap(value: Json, reading: Reading) -> list[Any]:
    """The records in an object: those that it wraps, or else itself."""
    found = _records_in(value, reading, 0) or [value]
    is_empty_page = any(value.get(key) == [] for key in WRAPPERS) and "id" not in value
    if is_empty_page and len(found) == 1 and not is_study(found[0], reading):
        return [value] if "title" in map(role_of, value) else []
    return found


def wraps(value: Json, items: list[Any], reading: Reading) -> bool:
    """Whether `items`, a list somewhere in `value`, holds its records."""
    records, last = unwrap(value, reading), items[-1]
    if not isinstance(last, dict) or records == [value]:
        return False
    return records[-1:] == unwrap(last, reading)[-1:]


def is_study(value: Any, reading: Reading) -> bool:
    """Whether `value` is surely a record. A wrapper, too, may have a title or a summary."""
    if not isinstance(value, dict):
        return False
    if "sentences" in value or "sections" in value or source_of(value):
        return True
    if reading.abstract_column and has_key(value, reading.abstract_column):
        return True
    names = (simplify(key) for key in value if role_of(key) == "abstract")
    return any(name not in (*VAGUE_ABSTRACTS, "abstracts") for name in names)


def _roles(value: Json, reading: Reading) -> set[str]:
    """Which of a title and an abstract `value` has a key for."""
    keys = (key for key in value if not (_is_plural(key) and isinstance(value[key], list)))
    roles = {role_of(key) or "" for key in keys} & {"title", "abstract"}
    roles |= {"title"} if reading.title_column and has_key(value, reading.title_column) else set()
    return roles | ({"abstract"} if is_study(value, reading) else set())


def _is_plural(key: str) -> bool:
    return simplify(key) in ("abstracts", "texts")


def _records_in(value: Json, reading: Reading, depth: int) -> list[Any]:
    if "sentences" in value or source_of(value):
        return [value]
    if rows := _rows_of_columns(value):
        return rows
    if is_study(value, reading):
        return [value]
    roles = _roles(value, reading)
    listed: list[Any] = []
    single: dict[str, Json] = {}
    for key, child in value.items() if depth < _MAX_WRAPPING else ():
        if roles and key.lower() in _PARTS_OF_A_PAPER:
            continue
        if isinstance(child, list):
            if _is_plural(key) and not roles:
                child = [{"abstract": each} if isinstance(each, str) else each for each in child]
            listed += _records_in_list(child, reading, depth, strict=bool(roles))
        elif isinstance(child, dict) and (found := _records_in(child, reading, depth + 1)):
            is_list = any(isinstance(each, list) for each in child.values())
            if found[0] is child or (len(found) == 1 and not is_list and not source_of(found[0])):
                single[key] = found[0]
            else:
                listed += found
    if listed:
        return listed + [each for each in single.values() if is_study(each, reading)]
    if roles:
        single = {key: each for key, each in single.items() if is_study(each, reading)}
    return _from_parts(value, single, reading) or ([value] if roles else [])


def _from_parts(value: Json, parts: dict[str, Json], reading: Reading) -> list[Json]:
    """Objects that are each a record under its id, or else the parts of the one record."""
    roles = [role for each in parts.values() for role in _roles(each, reading)]
    if len(roles) > len(set(roles)) or any(map(source_of, parts.values())):
        return [each if source_of(each) else {"id": key} | each for key, each in parts.items()]
    whole = {key: each for key, each in value.items() if key not in parts}
    for part in parts.values():
        whole |= part
    return [whole] if parts else []


def _records_in_list(items: list[Any], reading: Reading, depth: int, *, strict: bool) -> list[Any]:
    """With `strict`, the list's owner could be the record itself, so more proof is needed."""
    objects = [item for item in items if isinstance(item, dict)]
    if strict and not any(is_study(e, reading) or len(_roles(e, reading)) == 2 for e in objects):
        return []
    found = [_records_in(e, reading, depth + 1) if isinstance(e, dict) else [] for e in items]
    if not any(found):
        return []
    return [each for item, inner in zip(items, found, strict=True) for each in inner or [item]]


def _rows_of_columns(value: Json) -> list[Json]:
    """The rows of a table that was saved column by column, as pandas does unless told not to."""
    if not all(isinstance(each, dict | list) for each in value.values()):
        return []
    columns = [dict(enumerate(each)) if isinstance(each, list) else each for each in value.values()]
    if len(columns) < 2 or "abstract" not in map(role_of, value):
        return []
    if any(each.keys() != columns[0].keys() for each in columns):
        return []
    return [dict(zip(value, (each[row] for each in columns), strict=True)) for row in columns[0]]
