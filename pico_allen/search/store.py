"""Reads and changes an index's tables, inside one transaction."""

from __future__ import annotations

import hashlib
import json
import sqlite3
import zlib
from typing import Any

from pico_allen.errors import InputError
from pico_allen.search.identity import Identity, identity_of, same_study
from pico_allen.search.passages import Layer, Record, passages_of, possible_layers, year_of
from pico_allen.search.tokens import text_tokens, year_tokens

_IDENTITY = ", ".join(Identity._fields)


def pack(record: Record) -> bytes:
    """A record as it is stored."""
    try:
        return zlib.compress(json.dumps(dict(record), separators=(",", ":")).encode(), 1)
    except (TypeError, ValueError) as error:
        raise InputError(f"cannot be stored as JSON: {error}") from None


def describe_models(models: Record) -> str:
    """The models' names, each with the start of its checksum."""
    return ", ".join(f"{name} {str(models[name])[:8]}" for name in sorted(models)) or "none named"


class Store:
    """The tables of the index `name`, as the open transaction of `connection` sees them."""

    def __init__(self, connection: sqlite3.Connection, name: str) -> None:
        self._execute = connection.execute
        self._name = name
        rows = self._execute("SELECT field, overlay, number FROM layers ORDER BY number")
        self.layers = {Layer(field, bool(overlay)): number for field, overlay, number in rows}
        row = self._execute("SELECT value FROM settings WHERE name = 'models'").fetchone()
        self.models: dict[str, str] | None = json.loads(row[0]) if row else None

    def record(self, study: int) -> dict[str, Any] | None:
        """The record stored for `study`, if it is still there."""
        row = self._execute("SELECT body FROM records WHERE id = ?", (study,)).fetchone()
        try:
            return json.loads(zlib.decompress(row[0])) if row else None
        except zlib.error:
            raise self._damaged() from None

    def existing_record(self, study: int) -> dict[str, Any]:
        """The record of a study that this transaction has found."""
        if (record := self.record(study)) is None:
            raise self._damaged()
        return record

    def put(self, record: Record, body: bytes) -> str:
        """Store `record`, packed as `body`, and say whether it was "added", "updated" or "kept"."""
        self._accept_models(record.get("models") or {})
        identity = identity_of(record)
        copies = self._copies(record, identity)
        for _, known, _ in copies:
            identity = identity._replace(
                pmid=identity.pmid or known.pmid, doi=identity.doi or known.doi
            )
        outcome = "updated" if copies else "added"
        if "duplicate_of" in record and any("duplicate_of" not in copy[2] for copy in copies):
            # It takes its original's place, so whoever filters out duplicates must keep it.
            record = {key: value for key, value in record.items() if key != "duplicate_of"}
            body = pack(record)
        if not record["abstract"].strip():
            # A bare citation from one export must not wipe out the abstract from another.
            for _, known, stored in copies:
                if stored["abstract"].strip():
                    record, body, outcome = stored, pack(stored), "kept"
                    identity = known._replace(pmid=identity.pmid, doi=identity.doi)
        for other, _, _ in copies[1:]:
            self._remove(other)
        study = copies[0][0] if copies else None
        columns = self._tokens(record)
        checksum = _checksum(columns)
        unchanged = study is not None and self._stored_checksum(study) == checksum
        if study is not None and not unchanged:
            self._remove(study)
        study = self._execute(
            f"REPLACE INTO studies (id, year, token_checksum, {_IDENTITY}) VALUES (?,?,?,?,?,?,?)",
            (study, year_of(record), checksum, *identity),
        ).lastrowid
        self._execute("REPLACE INTO records VALUES (?, ?)", (study, body))
        if not unchanged:
            self._insert_tokens(study, columns)
        return outcome

    def delete(self, pmid: str) -> int:
        """Remove the study with this PMID, and say how many there were."""
        rows = self._execute("SELECT id FROM studies WHERE pmid = ?", (pmid,)).fetchall()
        for (study,) in rows:
            self._remove(study)
        return len(rows)

    def _damaged(self) -> InputError:
        return InputError("is damaged; index the records again into a new file", self._name)

    def _accept_models(self, models: dict[str, str]) -> None:
        if self.models is None:
            self._execute("INSERT INTO settings VALUES ('models', ?)", (json.dumps(models),))
            self.models = models
        # Checksums decide, as an archive is still the same model under another file name.
        elif sorted(map(str, models.values())) != sorted(map(str, self.models.values())):
            raise InputError(
                f"holds records labelled by other models ({describe_models(self.models)}) than "
                f"these ({describe_models(models)}); use the same models, or a new index",
                self._name,
            )

    def _copies(self, record: Record, identity: Identity) -> list[tuple[int, Identity, Record]]:
        """The stored copies of a study: two if one was known by PMID and the other by DOI."""
        copies: dict[int, tuple[int, Identity, Record]] = {}
        for column in ("pmid", "text_key", "doi", "place_key"):
            value = getattr(identity, column)
            settled = any(column != "doi" or known.doi for _, known, _ in copies.values())
            if value is None or settled:
                continue
            query = f"SELECT id, {_IDENTITY} FROM studies WHERE {column} = ? ORDER BY id"
            for study, *values in self._execute(query, (value,)).fetchall():
                known = Identity(*values)
                if study in copies or (column != "pmid" and identity.contradicts(known)):
                    continue
                stored = self.existing_record(study)
                if same_study(column, record, stored):
                    copies[study] = (study, known, stored)
                    break
        return list(copies.values())

    def _tokens(self, record: Record) -> tuple[str, str]:
        passages = list(passages_of(record))
        needed = possible_layers(record).union(passage.layer for passage in passages)
        for layer in sorted(needed - self.layers.keys()):
            self.layers[layer] = number = len(self.layers)
            self._execute("INSERT INTO layers VALUES (?, ?, ?)", (number, *layer))
        return text_tokens(passages, self.layers), year_tokens(year_of(record))

    def _insert_tokens(self, study: int | None, columns: tuple[str, str]) -> None:
        self._execute("INSERT INTO tokens (rowid, text, year) VALUES (?, ?, ?)", (study, *columns))

    def _stored_checksum(self, study: int) -> int:
        query = "SELECT token_checksum FROM studies WHERE id = ?"
        return self._execute(query, (study,)).fetchone()[0]

    def _remove(self, study: int) -> None:
        # A contentless FTS5 table forgets a row only when given the very tokens that it stored.
        # Another Python, with other Unicode tables, may cut a rare character differently.
        columns = self._tokens(self.existing_record(study))
        if _checksum(columns) != self._stored_checksum(study):
            self._rebuild_tokens()
        self._execute(
            "INSERT INTO tokens (tokens, rowid, text, year) VALUES ('delete', ?, ?, ?)",
            (study, *columns),
        )
        self._execute("DELETE FROM studies WHERE id = ?", (study,))
        self._execute("DELETE FROM records WHERE id = ?", (study,))

    def _rebuild_tokens(self) -> None:
        self._execute("INSERT INTO tokens (tokens) VALUES ('delete-all')")
        for (study,) in self._execute("SELECT id FROM records ORDER BY id"):
            columns = self._tokens(self.existing_record(study))
            self._insert_tokens(study, columns)
            update = "UPDATE studies SET token_checksum = ? WHERE id = ?"
            self._execute(update, (_checksum(columns), study))


def _checksum(columns: tuple[str, str]) -> int:
    return int.from_bytes(hashlib.sha256(" ".join(columns).encode()).digest()[:7])
