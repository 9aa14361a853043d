"""Reads the corpora, and has the bundled models label them."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from pathlib import Path

from more_itertools import chunked

from pico_allen.dataset_readers.held_out import HeldOut
from pico_allen.errors import InputError
from pico_allen.fact_training.examples import Example
from pico_allen.record.annotator import Annotator
from pico_allen.record.document import Document
from pico_allen.streams import open_text


def files_in(folder: Path, *patterns: str) -> list[Path]:
    """The files that match. Each pattern must match some."""
    for pattern in patterns:
        if not any(folder.glob(pattern)):
            raise InputError(
                f"has no {pattern}; set PICO_DATA to the folder of corpora", str(folder)
            )
    return [path for pattern in patterns for path in sorted(folder.glob(pattern))]


def labelled(
    paths: Iterable[Path], models: Annotator, held_out: HeldOut | None = None
) -> Iterator[Example]:
    """The examples in JSON Lines files, less those that are `held_out`."""
    for path in paths:
        with open_text(path) as file:
            for rows in chunked(map(json.loads, file), 64):
                pairs = [(row, _document(row)) for row in rows]
                pairs = [
                    (row, each) for row, each in pairs if not (held_out and each.text in held_out)
                ]
                models.annotate([document for _, document in pairs])
                yield from (Example.from_json(row, document) for row, document in pairs)


def _document(row: dict) -> Document:
    text = row.get("abstract", row.get("text"))
    return Document.from_json({"id": row["id"], "title": row.get("title", ""), "abstract": text})
