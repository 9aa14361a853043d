"""Makes decisions, takes them back, and takes them from files, inside one transaction."""

from __future__ import annotations

import json
from collections.abc import Iterable
from typing import NamedTuple

from pico_allen.errors import InputError
from pico_allen.pipeline.traits import Traits, describe
from pico_allen.record.document import Document
from pico_allen.record.reporter import Reporter
from pico_allen.record.screening import CHOICES, Decision
from pico_allen.review.holdings import Holdings
from pico_allen.review.store import storable

LONGEST_REASON = 500
LONGEST_NOTE = 20_000


def checked(decision: object, reason: object, note: object) -> Decision:
    """The decision as it is stored, or an `InputError`."""
    if not (decision is None or (isinstance(decision, str) and decision in CHOICES)):
        raise InputError(f'a decision is "include", "exclude", "maybe" or None, not {decision!r}')
    texts = []
    for name, text, limit in (("reason", reason, LONGEST_REASON), ("note", note, LONGEST_NOTE)):
        if not isinstance(text, str | None) or len(text or "") > limit:
            raise InputError(f"a {name} must be text of at most {limit:,} characters")
        texts.append(storable(text or "").strip())
    return Decision(decision, " ".join(texts[0].split()), texts[1])


def decide(holdings: Holdings, study: int, decision: Decision) -> bool:
    """Record a decision, so that `undo` can take it back, and say whether it changed anything."""
    document = holdings.store.existing_document(study)
    if decision == (document.decision or Decision()):
        return False
    holdings.store.connection.execute(
        "INSERT INTO earlier_decisions VALUES "
        "(NULL, ?1, (SELECT turn FROM decisions WHERE study = ?1), ?2)",
        (study, json.dumps(document.decision or Decision())),
    )
    _set(holdings, study, document, decision)
    return True


def undo(holdings: Holdings) -> int | None:
    """Go back on the latest decision about a study that is still there, and return that study."""
    execute = holdings.store.connection.execute
    row = execute(
        "SELECT id, study, turn, body FROM earlier_decisions "
        "WHERE study IN (SELECT id FROM studies) ORDER BY id DESC LIMIT 1"
    ).fetchone()
    if row is None:
        return None
    entry, study, turn, body = row
    _set(holdings, study, holdings.store.existing_document(study), Decision(*json.loads(body)))
    execute("UPDATE decisions SET turn = ? WHERE study = ?", (turn, study))
    execute("DELETE FROM earlier_decisions WHERE id = ?", (entry,))
    return study


def _set(holdings: Holdings, study: int, document: Document, decision: Decision) -> None:
    document.decision = decision if any(decision) else None
    holdings.update(study, document, revised=False)


class Carried(NamedTuple):
    """A decision in a file, with what tells its study, and the fault to report if none fits."""

    decision: Decision
    traits: Traits
    origin: tuple[str | None, int | None]
    fault: InputError


def carried(documents: Iterable[Document]) -> list[Carried]:
    """The decisions that documents bring."""
    found, ours, file = [], False, None
    for document in documents:
        ours, file = ours or document.decision is not None, document.file
        if document.decision and document.decision.decision:
            cause = "no study of the review is this record, so its decision was not taken"
            fault = document.fault(InputError(cause))
            found.append(Carried(document.decision, describe(document), _origin(document), fault))
    if not ours:
        raise InputError("has no decisions; give a file that was exported from a review", file)
    return found


def take(holdings: Holdings, found: Iterable[Carried], reporter: Reporter) -> int:
    """Put each decision on its study, and say how many changed."""
    wanted: dict[int, Decision] = {}
    for decision, traits, origin, fault in found:
        study = holdings.study_like(traits, origin)
        if study is None:
            reporter.warning(fault)
        elif wanted.setdefault(study, decision).decision != decision.decision:
            cause = (
                "an earlier row has another decision on this study; the more inclusive was taken"
            )
            reporter.warning(InputError(cause, fault.file, fault.place))
            wanted[study] = min(wanted[study], decision, key=lambda each: each.exclusiveness)
    changed = 0
    for study, decision in wanted.items():
        known = holdings.store.existing_document(study).decision
        # RIS has a note on one line.
        if not (
            known and known[:2] == decision[:2] and known.note.split() == decision.note.split()
        ):
            changed += decide(holdings, study, decision)
    return changed


def _origin(document: Document) -> tuple[str | None, int | None]:
    """The file and the place that the exported record first came from."""
    if (source := document.source) is None:
        return None, None
    position = str(source.fields.get("Source record", ""))
    if position.isdecimal():
        return str(source.fields.get("Source file")), int(position[:18])
    return source.file, source.position
