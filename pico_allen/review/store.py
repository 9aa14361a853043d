"""Reads and changes an index's tables, inside one transaction."""

from __future__ import annotations

import hashlib
import json
import sqlite3
import zlib
from collections.abc import Iterator, Mapping

from pico_allen.errors import InputError
from pico_allen.extraction import with_facts
from pico_allen.pipeline.same_study import MOST_NAMESAKES, Traits, describe, find_study
from pico_allen.record.document import Document
from pico_allen.record.schemes import SCHEMES
from pico_allen.review.database import FORMAT_VERSION, STUDY_TABLES
from pico_allen.review.passages import Layer, passages_of, possible_layers
from pico_allen.review.tokens import text_tokens, year_tokens

_BUNDLED = {scheme.name for scheme in SCHEMES}


def pack(document: Document) -> bytes:
    """A record as it is stored."""
    try:
        return zlib.compress(json.dumps(document.to_json(), separators=(",", ":")).encode(), 1)
    except (TypeError, ValueError) as error:
        raise InputError(f"cannot be stored as JSON: {error}") from None


def describe_models(models: Mapping[str, str]) -> str:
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

    def document(self, study: int) -> Document | None:
        """The record stored for `study`, if it is still there."""
        row = self._execute("SELECT body FROM records WHERE id = ?", (study,)).fetchone()
        try:
            return Document(json.loads(zlib.decompress(row[0]))) if row else None
        except zlib.error:
            raise self._damaged() from None

    def existing_document(self, study: int) -> Document:
        """The record of a study that this transaction has found."""
        if (record := self.document(study)) is None:
            raise self._damaged()
        return record

    def put(self, document: Document, body: bytes) -> str:
        """Store a document, packed as `body`, and say if it was "added", "updated" or "kept"."""
        self._accept_models(document.models)
        traits, keys = describe(document)
        study, outcome = None, "added"
        if match := find_study(traits, keys, self._under):
            study, traits = match.study, match.traits.filled_from(traits)
            stored = self.existing_document(study)
            # A bare citation from one export must not wipe out the abstract from another.
            if stored.abstract.strip() and not document.abstract.strip():
                document, outcome = stored, "kept"
            else:
                outcome = "updated"
                if document.inherit_corrections(stored):
                    with_facts(document)
                if stored.duplicate_of is None:
                    # It takes its original's place, so whoever filters out duplicates must keep it.
                    document.duplicate_of = None
            body = pack(document)
        columns = self._tokens(document)
        checksum = _checksum(columns)
        unchanged = study is not None and self._stored_checksum(study) == checksum
        if study is not None and not unchanged:
            self._remove_tokens(study)
        study = self._list(study, document, checksum, traits, keys)
        self._execute("REPLACE INTO records VALUES (?, ?)", (study, body))
        if not unchanged:
            self._insert_tokens(study, columns)
        return outcome

    def migrate(self) -> None:
        """Bring a format 1 index up to date. No record is changed, merged or dropped."""
        if self._execute("PRAGMA user_version").fetchone()[0] == FORMAT_VERSION:
            return
        self._execute("DROP INDEX studies_pmid")
        self._execute("ALTER TABLE studies RENAME TO old_studies")
        for statement in STUDY_TABLES.split(";"):
            self._execute(statement)
        # A study may have been known by an identifier that only an earlier copy of it had.
        for study, pmid, doi in self._execute("SELECT id, pmid, doi FROM old_studies"):
            document = self.existing_document(study)
            self._list(study, document, 0, *describe(document, pmid or "", doi or ""))
        self._execute("DROP TABLE old_studies")
        self._rebuild_tokens()  # Format 1 has the words of headings such as "Results." in it.
        self._execute(f"PRAGMA user_version = {FORMAT_VERSION}")

    def delete(self, pmid: int) -> int:
        """Remove the study with this PMID, and say how many there were."""
        rows = self._execute("SELECT id FROM studies WHERE pmid = ?", (pmid,)).fetchall()
        for (study,) in rows:
            self._remove_tokens(study)
            self._execute("DELETE FROM studies WHERE id = ?", (study,))
            self._execute("DELETE FROM study_keys WHERE study = ?", (study,))
            self._execute("DELETE FROM records WHERE id = ?", (study,))
        return len(rows)

    def _damaged(self) -> InputError:
        return InputError("is damaged; index the records again into a new file", self._name)

    def _accept_models(self, models: dict[str, str]) -> None:
        if self.models is None:
            self._execute("INSERT INTO settings VALUES ('models', ?)", (json.dumps(models),))
            self.models = models
        # Checksums decide, as an archive is still the same model under another file name. But
        # the bundled models change between releases, and each record names its own.
        elif sorted(map(str, models.values())) != sorted(map(str, self.models.values())) and not (
            models.keys() == self.models.keys() <= _BUNDLED
        ):
            raise InputError(
                f"holds records labelled by other models ({describe_models(self.models)}) than "
                f"these ({describe_models(models)}); use the same models, or a new index",
                self._name,
            )

    def _under(self, key: int) -> Iterator[tuple[int, Traits]]:
        query = "SELECT id, traits FROM study_keys JOIN studies ON id = study WHERE key = ? LIMIT ?"
        for study, traits in self._execute(query, (key, MOST_NAMESAKES)).fetchall():
            yield study, Traits.unpack(traits)

    def _list(
        self,
        study: int | None,
        document: Document,
        checksum: int,
        traits: Traits,
        keys: dict[str, int],
    ) -> int | None:
        row = (study, document.citation.year_number, checksum, traits.pmid or None, traits.pack())
        study = self._execute("REPLACE INTO studies VALUES (?, ?, ?, ?, ?)", row).lastrowid
        for key in keys.values():
            self._execute("INSERT OR IGNORE INTO study_keys VALUES (?, ?)", (key, study))
        return study

    def _tokens(self, document: Document) -> tuple[str, str]:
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
            self._rebuild_tokens()
        self._execute(
            "INSERT INTO tokens (tokens, rowid, text, year) VALUES ('delete', ?, ?, ?)",
            (study, *columns),
        )

    def _rebuild_tokens(self) -> None:
        self._execute("INSERT INTO tokens (tokens) VALUES ('delete-all')")
        for (study,) in self._execute("SELECT id FROM records ORDER BY id"):
            columns = self._tokens(self.existing_document(study))
            self._insert_tokens(study, columns)
            update = "UPDATE studies SET token_checksum = ? WHERE id = ?"
            self._execute(update, (_checksum(columns), study))


def _checksum(columns: tuple[str, str]) -> int:
    return int.from_bytes(hashlib.sha256(" ".join(columns).encode()).digest()[:7])
