"""Reads and changes each study's record and its tokens, inside one transaction."""

from __future__ import annotations

import hashlib
import json
import sqlite3
import zlib
from collections.abc import Mapping
from functools import cached_property

from pico_allen.errors import InputError
from pico_allen.extraction import with_facts
from pico_allen.pretrained import NAMES
from pico_allen.record.document import Document
from pico_allen.review.passages import Layer, passages_of, possible_layers
from pico_allen.review.tokens import text_tokens, year_tokens


class NotFound(InputError):
    """A study, a copy or a file that the review does not have."""


def pack(document: Document) -> bytes:
    """A record as it is stored."""
    try:
        return zlib.compress(json.dumps(document.to_json(), separators=(",", ":")).encode(), 1)
    except (TypeError, ValueError) as error:
        raise InputError(f"cannot be stored as JSON: {error}") from None


def storable(text: str) -> str:
    """`text` without the halves of surrogate pairs, which JSON allows and SQLite does not."""
    return text.encode("utf-8", "replace").decode()


def describe_models(models: Mapping[str, str]) -> str:
    """The models' names, each with the start of its checksum."""
    return ", ".join(f"{name} {str(models[name])[:8]}" for name in sorted(models)) or "none named"


class Store:
    """The tables of the index `name`, as the open transaction of `connection` sees them."""

    def __init__(self, connection: sqlite3.Connection, name: str) -> None:
        self.connection = connection
        self.name = name
        self._execute = connection.execute
        self.version: int = self._execute("PRAGMA user_version").fetchone()[0]
        rows = self._execute("SELECT field, overlay, number FROM layers ORDER BY number")
        self.layers = {Layer(field, bool(overlay)): number for field, overlay, number in rows}
        self.models: dict[str, str] | None = json.loads(self.setting("models") or "null")

    def setting(self, name: str) -> str:
        """A text that is kept with the records, or `""`."""
        row = self._execute("SELECT value FROM settings WHERE name = ?", (name,)).fetchone()
        return row[0] if row else ""

    def set_setting(self, name: str, value: str) -> None:
        self._execute("REPLACE INTO settings VALUES (?, ?)", (name, storable(value)))

    def unpack(self, body: bytes) -> Document:
        """The document that `pack` gave this for."""
        try:
            return Document(json.loads(zlib.decompress(body)))
        except zlib.error:
            raise self._damaged() from None

    def document(self, study: int) -> Document | None:
        """The record stored for `study`, if it is still there."""
        row = self._execute("SELECT body FROM records WHERE id = ?", (study,)).fetchone()
        if row is None:
            return None
        document = self.unpack(row[0])
        document.study = study
        return document

    def existing_document(self, study: int) -> Document:
        """The record of a study that this transaction has found."""
        if (record := self.document(study)) is None:
            raise self._damaged()
        return record

    def insert(self, document: Document, body: bytes, study: int | None = None) -> int:
        """Store a new study, whose record is packed as `body`, and return its key."""
        columns = self._tokens(document)
        row = (study, document.citation.year_number, _checksum(columns), self._revision)
        study = self._execute("INSERT INTO studies VALUES (?, ?, ?, ?)", row).lastrowid or 0
        self._execute("INSERT INTO records VALUES (?, ?)", (study, body))
        self._insert_tokens(study, columns)
        if document.decision:
            self._list_decision(study, document)
        return study

    def update(self, study: int, document: Document, *, revised: bool = True) -> None:
        """Replace a study's record. It is not `revised` if only its decision has changed."""
        columns = self._tokens(document)
        if (checksum := _checksum(columns)) != self._stored_checksum(study):
            self._remove_tokens(study)
            self._insert_tokens(study, columns)
        self._execute(
            "UPDATE studies SET year = ?, token_checksum = ?, revision = coalesce(?, revision) "
            "WHERE id = ?",
            (document.citation.year_number, checksum, self._revision if revised else None, study),
        )
        self._execute("UPDATE records SET body = ? WHERE id = ?", (pack(document), study))
        self._list_decision(study, document)

    def remove(self, study: int) -> None:
        """Remove a study. Its copies are the caller's to deal with."""
        self._remove_tokens(study)
        self._execute("DELETE FROM studies WHERE id = ?", (study,))
        self._execute("DELETE FROM records WHERE id = ?", (study,))
        self._execute("DELETE FROM decisions WHERE study = ?", (study,))
        _ = self._revision

    @cached_property
    def _revision(self) -> int:
        """This transaction's number, among those that have changed a record."""
        revision = int(self.setting("revision") or 0) + 1
        self.set_setting("revision", str(revision))
        return revision

    def _list_decision(self, study: int, document: Document) -> None:
        """Keep `decisions` in step. One keeps its turn while only its reason or note changes."""
        if not (document.decision and document.decision.decision):
            self._execute("DELETE FROM decisions WHERE study = ?", (study,))
            return
        self._execute(
            "INSERT INTO decisions VALUES (?, (SELECT coalesce(max(turn), 0) + 1 FROM decisions), "
            "?, ?, ?) ON CONFLICT DO UPDATE SET reason = excluded.reason, note = excluded.note, "
            "turn = iif(decision = excluded.decision, turn, excluded.turn), "
            "decision = excluded.decision",
            (study, *(storable(text or "") for text in document.decision)),
        )

    def _damaged(self) -> InputError:
        return InputError("is damaged; index the records again into a new file", self.name)

    def accept_models(self, models: dict[str, str]) -> None:
        """Raise unless records labelled by `models` belong with those that are here."""
        if self.models is None:
            self.set_setting("models", json.dumps(models))
            self.models = models
        # Checksums decide, as an archive is still the same model under another file name. But
        # the bundled models change between releases, and each record names its own.
        elif sorted(map(str, models.values())) != sorted(map(str, self.models.values())) and not (
            models.keys() == self.models.keys() <= set(NAMES)
        ):
            raise InputError(
                f"holds records labelled by other models ({describe_models(self.models)}) than "
                f"these ({describe_models(models)}); use the same models, or a new index",
                self.name,
            )

    def _tokens(self, document: Document) -> tuple[str, str]:
        if document.facts is None:  # It predates facts, and is searched as it is shown.
            document = with_facts(Document.from_json(document.to_json()))
        passages = list(passages_of(document))
        needed = possible_layers(document).union(passage.layer for passage in passages)
        for layer in sorted(needed - self.layers.keys()):
            self.layers[layer] = number = len(self.layers)
            self._execute("INSERT INTO layers VALUES (?, ?, ?)", (number, *layer))
        return text_tokens(passages, self.layers), year_tokens(document.citation.year_number)

    def _insert_tokens(self, study: int | None, columns: tuple[str, str]) -> None:
        self._execute("INSERT INTO tokens (rowid, text, year) VALUES (?, ?, ?)", (study, *columns))

    def _stored_checksum(self, study: int) -> int:
        query = "SELECT token_checksum FROM studies WHERE id = ?"
        return self._execute(query, (study,)).fetchone()[0]

    def _remove_tokens(self, study: int) -> None:
        # A contentless FTS5 table forgets a row only when given the very tokens that it stored.
        # Another Python, with other Unicode tables, may cut a rare character differently.
        columns = self._tokens(self.existing_document(study))
        if _checksum(columns) != self._stored_checksum(study):
            self.rebuild_tokens()
        self._execute(
            "INSERT INTO tokens (tokens, rowid, text, year) VALUES ('delete', ?, ?, ?)",
            (study, *columns),
        )

    def rebuild_tokens(self) -> None:
        """Cut every record into tokens anew."""
        self._execute("INSERT INTO tokens (tokens) VALUES ('delete-all')")
        for (study,) in self._execute("SELECT id FROM records ORDER BY id"):
            columns = self._tokens(self.existing_document(study))
            self._insert_tokens(study, columns)
            update = "UPDATE studies SET token_checksum = ? WHERE id = ?"
            self._execute(update, (_checksum(columns), study))


def _checksum(columns: tuple[str, str]) -> int:
    return int.from_bytes(hashlib.sha256(" ".join(columns).encode()).digest()[:7])
