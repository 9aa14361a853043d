"""The index's SQLite file: its schema, its version, and safe opening and closing."""

from __future__ import annotations

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from pico_allen.errors import InputError
from pico_allen.files import PathLike, sqlite_uri
from pico_allen.pipeline import copies

APPLICATION_ID = int.from_bytes(b"PICO")
FORMAT_VERSION = 2
WAIT_SECONDS = 60.0

#: The tables that are new in format 2. Format 1 had another `studies`.
#: A study's record holds its decision, which `decisions` repeats so that it can be counted.
#: A copy with no body of its own is its study's record, which has never been changed.
REVIEW_TABLES = f"""
    CREATE TABLE studies (
        id INTEGER PRIMARY KEY AUTOINCREMENT, year INTEGER, token_checksum INTEGER NOT NULL,
        revision INTEGER NOT NULL);
    CREATE TABLE decisions (
        study INTEGER PRIMARY KEY, turn INTEGER NOT NULL, decision TEXT NOT NULL,
        reason TEXT NOT NULL, note TEXT NOT NULL);
    CREATE INDEX decisions_turn ON decisions (turn);
    CREATE TABLE earlier_decisions (
        id INTEGER PRIMARY KEY, study INTEGER NOT NULL, turn INTEGER, body TEXT NOT NULL);
    CREATE TABLE files (
        id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL, identity TEXT NOT NULL UNIQUE,
        skipped INTEGER NOT NULL, finished INTEGER NOT NULL, messages TEXT NOT NULL);
    {copies.TABLES};
    CREATE INDEX copies_former_study ON copies (former_study) WHERE former_study IS NOT NULL;
    CREATE TABLE copy_bodies (copy INTEGER PRIMARY KEY, body BLOB NOT NULL);
    CREATE TABLE copy_places (place INTEGER PRIMARY KEY, copy INTEGER NOT NULL);
    CREATE TABLE unsure (
        first INTEGER, second INTEGER, reason TEXT NOT NULL, settled INTEGER NOT NULL,
        PRIMARY KEY (first, second)) WITHOUT ROWID
"""
_SCHEMA = f"""
    PRAGMA application_id = {APPLICATION_ID};
    PRAGMA user_version = {FORMAT_VERSION};
    CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
    CREATE TABLE layers (
        number INTEGER PRIMARY KEY, field TEXT NOT NULL, overlay INTEGER NOT NULL,
        UNIQUE (field, overlay));
    {REVIEW_TABLES};
    CREATE TABLE records (id INTEGER PRIMARY KEY, body BLOB NOT NULL);
    CREATE VIRTUAL TABLE tokens USING fts5 (
        text, year, content = '', tokenize = "ascii tokenchars '_.'");
    INSERT INTO tokens (tokens, rank) VALUES ('hashsize', 16777216)
"""
_NOT_AN_INDEX = "is not a search index; `allennlp index` makes one, given a new file name"
_CAUSES = {
    sqlite3.SQLITE_NOTADB: _NOT_AN_INDEX,
    sqlite3.SQLITE_CORRUPT: "is damaged; index the records again into a new file",
    sqlite3.SQLITE_BUSY: "is locked by another program; try again when that has finished",
    sqlite3.SQLITE_READONLY: "cannot be written: the file or its folder is read-only",
    sqlite3.SQLITE_CANTOPEN: "cannot be opened; check the permissions of the file and its folder",
    sqlite3.SQLITE_FULL: "cannot be written: the disk is full",
    sqlite3.SQLITE_IOERR: "cannot be read or written: the disk may be full, or disconnected",
}


def _code(error: sqlite3.Error) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


class Database:
    """
    One connection to an index file.

    At rest the index is a single file with a rollback journal, which can be read from a
    read-only place. While it is written it is in WAL mode, so that readers need not wait.
    """

    def __init__(self, path: PathLike, create: bool) -> None:
        self.name = os.fspath(path)
        self._path = Path(os.path.realpath(path))
        self._written = False
        self._prepare_path(create)
        with self._explained():
            self._refuse_foreign_file()
            self.connection = self._connect("mode=rwc" if create else "mode=rw")
            try:
                self._start(create)
            except BaseException:
                self.connection.close()
                raise

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """A transaction that sees one state of the index."""
        with self._explained(), self.connection:
            self.connection.execute("BEGIN")
            yield self.connection

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """A transaction that is stored whole or not at all."""
        with self._explained():
            if not self._written:
                self._set_journal("WAL", WAIT_SECONDS)
                self.connection.execute("PRAGMA synchronous = FULL")
                self.connection.execute("PRAGMA fullfsync = ON")  # macOS needs this as well.
                self.connection.execute("PRAGMA cache_size = -65536")
                self._written = True
            with self.connection:
                self.connection.execute("BEGIN IMMEDIATE")
                yield self.connection

    def fold_in(self) -> None:
        """Move what was written from the log into the file, unless a reader is in the way."""
        # The write is safe in the log already, even if the disk has no room for this.
        with suppress(sqlite3.OperationalError):
            self.connection.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()

    def close(self) -> None:
        """Close the connection, leaving one file."""
        with self._explained(), closing(self.connection):
            if self._written:
                self._written = False
                # If others have the file open, the last of them folds the log back in.
                self.connection.execute("PRAGMA busy_timeout = 200")
                with suppress(sqlite3.OperationalError):  # On a full disk, the log stays.
                    self.connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()
                    self._set_journal("DELETE", 0.2)

    def _prepare_path(self, create: bool) -> None:
        try:
            if self._path.exists() and not self._path.is_file():
                raise InputError("is not a file; give the name of an index", self.name)
            if create:
                self._path.parent.mkdir(parents=True, exist_ok=True)
            elif not self._path.exists():
                raise InputError("no such index; `allennlp index` makes one", self.name)
        except OSError as error:
            raise InputError(f"cannot be opened: {error.strerror}", self.name) from None

    def _connect(self, options: str) -> sqlite3.Connection:
        return sqlite3.connect(
            f"{sqlite_uri(self._path)}?{options}",
            uri=True,
            timeout=WAIT_SECONDS,
            isolation_level=None,
            check_same_thread=False,
        )

    def _refuse_foreign_file(self) -> None:
        """Look without touching: an ordinary connection may replay another program's journal."""
        if not self._path.exists() or not self._path.stat().st_size:
            return
        with closing(self._connect("immutable=1")) as probe:
            try:
                self._check_format(probe)
            except sqlite3.DatabaseError as error:
                # A file that is being written looks damaged when its journal is ignored.
                if _code(error) != sqlite3.SQLITE_CORRUPT:
                    raise

    def _start(self, create: bool) -> None:
        # A read first rolls back a creation that was killed, which leaves the file empty.
        if create and Path(f"{self._path}-journal").exists():
            self.connection.execute("PRAGMA user_version").fetchall()
        if create and not self._path.stat().st_size:
            with self.connection:
                self.connection.execute("BEGIN IMMEDIATE")
                if not self.connection.execute("SELECT * FROM sqlite_master").fetchall():
                    for statement in _SCHEMA.split(";"):
                        self.connection.execute(statement)
        try:
            self._check_format(self.connection)
        except sqlite3.OperationalError as error:
            # An index left in WAL mode cannot be opened the usual way in a read-only folder.
            log = Path(f"{self._path}-wal")
            refused = _code(error) in (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY)
            if not refused or (log.exists() and log.stat().st_size):
                raise
            self.connection.close()
            self.connection = self._connect("immutable=1")
            self._check_format(self.connection)

    def _check_format(self, connection: sqlite3.Connection) -> None:
        if connection.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
            raise InputError(_NOT_AN_INDEX, self.name)
        version = connection.execute("PRAGMA user_version").fetchone()[0]
        if not 1 <= version <= FORMAT_VERSION:
            raise InputError(
                f"has index format version {version}, but this pico_allen reads up to version "
                f"{FORMAT_VERSION}; upgrade pico_allen",
                self.name,
            )

    def _set_journal(self, mode: str, seconds: float) -> None:
        """Try for `seconds` to change the journal mode; SQLite does not wait for this itself."""
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            try:
                self.connection.execute(f"PRAGMA journal_mode = {mode}").fetchall()
                return
            except sqlite3.OperationalError as error:
                if _code(error) != sqlite3.SQLITE_BUSY:
                    raise
                time.sleep(0.02)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.ProgrammingError, sqlite3.IntegrityError):
            raise
        except sqlite3.DatabaseError as error:
            cause = _CAUSES.get(_code(error), f"cannot be used: {error}")
            raise InputError(cause, self.name) from error
