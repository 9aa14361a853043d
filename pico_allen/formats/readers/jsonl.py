"""One JSON object a line."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Iterator
from typing import Any

from pico_allen.errors import InputError
from pico_allen.formats.readers.shared.json_records import record_entries
from pico_allen.formats.readers.shared.json_wrappers import unwrap
from pico_allen.formats.readers.shared.reading import Entry, Reading, register
from pico_allen.streams import TextStream

MAX_DEPTH = 100
TOO_DEEP = f"the JSON is nested more than {MAX_DEPTH} levels deep"
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")


def _finite(text: str) -> float:
    number = float(text)
    if not math.isfinite(number):
        raise InputError(f"not valid JSON: {text[:20]} is not a finite number; write null instead")
    return number


_DECODER = json.JSONDecoder(parse_constant=_finite, parse_float=_finite)


def read_entries(stream: TextStream, reading: Reading) -> Iterator[Entry]:
    """Each line's object, or the records that it wraps."""
    for number, line in reading.lines(stream):
        if line.isspace():
            continue
        try:
            record = parse_object(line)
        except InputError as error:
            reading.skip(error.cause, number)
        else:
            for each in unwrap(record, reading):
                yield from record_entries(each, number, reading, "jsonl")


def parse_object(text: str) -> dict[str, Any]:
    """Parse one JSON object, refusing whatever could not be written back as UTF-8 JSON."""
    try:
        value = _DECODER.decode(text)
    except json.JSONDecodeError as error:
        what = error.msg.removesuffix(" at")
        if text[error.pos : error.pos + 1] == "\n" and error.pos == len(text) - 1:
            what = "Unterminated string"
        raise InputError(f"not valid JSON: {what} at character {error.pos + 1}") from None
    except RecursionError:
        raise InputError(TOO_DEEP) from None
    except InputError:
        raise
    except ValueError:
        raise InputError("not valid JSON: a number has too many digits") from None
    if not isinstance(value, dict):
        kinds = {list: "a list", str: "a string", bool: "true or false", type(None): "null"}
        found = kinds.get(type(value), "a number")
        raise InputError(f'expected a JSON object such as {{"abstract": "..."}}, found {found}')
    if text.count("[") + text.count("{") > MAX_DEPTH and _is_too_deep(value):
        raise InputError(TOO_DEEP)
    if "\\u" in text and _SURROGATE_ESCAPE.search(text):
        try:
            json.dumps(value, ensure_ascii=False).encode("utf-8")
        except UnicodeEncodeError:
            raise InputError("a \\u escape is half of a character (a lone surrogate)") from None
    return value


def _is_too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(MAX_DEPTH):
        level = [
            child
            for parent in level
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if isinstance(child, dict | list)
        ]
        if not level:
            return False
    return True


SPREAD_OBJECT = re.compile(r'\{\s*\n\s*"|\{.*\n[^\S\n]+["{]|\{.*(?:":\s?\[|\},)[ \t]*\n\s*["{]')
# The second form is JSONL whose first line is not an object.
OPENING = re.compile(r"\{|\[.*[^\s,][ \t]*\n\{.*\}[ \t]*(?:\n|\Z)")
register(
    "jsonl",
    read_entries,
    opens=lambda head: OPENING.match(head) and not SPREAD_OBJECT.match(head),
    signature=r'\{[ \t]*"[^"\n]*"[ \t]*:.*\}[ \t]*$',
)
