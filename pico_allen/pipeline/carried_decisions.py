"""The decisions in a table or a RIS file that we wrote, when it is read again."""

from __future__ import annotations

import html
import re
from collections.abc import Iterable, Iterator

from pico_allen.errors import InputError
from pico_allen.pipeline.ingest import Item
from pico_allen.record.document import Document
from pico_allen.record.reporter import Reporter
from pico_allen.record.screening import CHOICES, DECISION_COLUMNS, Decision
from pico_allen.record.source import as_text

_NOTE = re.compile(
    rf"\[pico_allen\] ({'|'.join(DECISION_COLUMNS)}): (.*?)(?=$|</p>|<br ?/?>|\[pico_allen\] )",
    re.M,
)
_TYPED = {choice: choice for choice in CHOICES} | {"included": "include", "excluded": "exclude"}
_TYPED |= {"yes": "include", "no": "exclude", "unsure": "maybe"} | {c[0]: c for c in CHOICES}


def with_decisions(items: Iterable[Item], reporter: Reporter) -> Iterator[Item]:
    """Pass items on, each with the decision that its file carries."""
    for item in items:
        if isinstance(item, Document) and (fault := _read_decision(item)):
            reporter.warning(fault)
        yield item


def _read_decision(document: Document) -> InputError | None:
    """
    Move a decision from the fields of its source to the document itself. One that cannot be
    understood stays among the fields, and its fault is returned.
    """
    source = document.source
    if source is None or document.came_labelled:
        return None
    fields = dict(source.fields)
    headings = {
        " ".join(name.lower().split()): name for name in fields if "ecision" in name.lower()
    }
    names = [headings.get(name.lower(), "") for name in DECISION_COLUMNS]
    # "Decision" alone may be a column of the user's own.
    if names[0] and any(names[1:]):
        cells = [as_text(fields.pop(name)).strip() if name else "" for name in names]
    elif found := dict(_NOTE.findall(notes := "\n".join(_notes(fields.get("N1"))))):
        # Zotero keeps notes as HTML.
        cells = [
            (html.unescape if "</p>" in notes else str)(found.get(name, "")).strip()
            for name in DECISION_COLUMNS
        ]
    else:
        return None
    choice, reason, note = cells
    if choice and choice.lower() not in _TYPED:
        cause = f"the decision {choice[:40]!r} is not include, exclude or maybe, and was not taken"
        return document.fault(InputError(cause))
    document.decision = Decision(_TYPED.get(choice.lower()), " ".join(reason.split()), note)
    document.source = source._replace(fields=fields)
    return None


def _notes(value: object) -> list[str]:
    return list(map(as_text, value if isinstance(value, list) else [value]))
