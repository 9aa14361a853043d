import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
from pico_allen.search import Index

from pico_allen import Review
from pico_allen.errors import InputError
from pico_allen.review import database

ZINC = ("METHODS", "We gave zinc.")
# Adds records for ever; with "stall", stops in a transaction that has already reached the disk.
WRITER = """
import itertools, json, sys
from pico_allen.search import Index
from pico_allen.review.holdings import Holdings

path, record, mode = sys.argv[1], json.loads(sys.argv[2]), sys.argv[3]
put = Holdings.put

def stalling(store, record, *rest):
    if record.citation.pmid == "500":
        store._execute("PRAGMA cache_size = 1")
        store._execute("INSERT INTO settings VALUES ('ballast', zeroblob(2000000))")
        print("stalled", flush=True)
        sys.stdin.read()
    return put(store, record, *rest)

if mode == "stall":
    Holdings.put = stalling
with Index(path) as index:
    index.add(record | {"pmid": number} for number in itertools.count(1))
"""


@contextmanager
def writer(path, record, mode):
    Index(path, create=True).close()
    command = [sys.executable, "-c", WRITER, path, json.dumps(record), mode]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        try:
            yield process
        finally:
            process.kill()


def execute(path, *statements):
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        return [connection.execute(statement).fetchall() for statement in statements][-1]


def assert_sound(path, make_record):
    with Index(path) as index:
        size = len(index)
        assert size == index.count("methods:zinc") == len(list(index.records())) > 0
        index.add([make_record(ZINC, pmid=1), make_record(ZINC, id="new")])
        assert len(index) == size + 1
    assert os.listdir(path.parent) == [path.name]
    assert execute(path, "PRAGMA journal_mode") == [("delete",)]
    check = "INSERT INTO tokens (tokens) VALUES ('integrity-check')"
    assert execute(path, check, "PRAGMA integrity_check") == [("ok",)]
    return size


def test_a_search_and_a_kill_in_mid_transaction(path, make_record):
    with writer(path, make_record(ZINC), "stall") as process:
        assert process.stdout.readline().strip() == b"stalled"
        assert Path(f"{path}-wal").stat().st_size > 1_000_000
        with Index(path) as index:
            assert index.count("methods:zinc") == 256
    assert assert_sound(path, make_record) == 256


def test_searches_during_indexing_and_a_kill_at_any_moment(path, make_record):
    counts = [0]
    with writer(path, make_record(ZINC), "run") as process:
        while len(set(counts)) < 5:
            assert process.poll() is None
            with Index(path) as index:
                counts.append(index.count("methods:zinc"))
                assert len(index.search("zinc")) >= min(counts[-1], 20)
            time.sleep(0.01)
    assert counts == sorted(counts)
    assert assert_sound(path, make_record) >= counts[-1]


def test_a_second_writer_is_told_when_it_cannot_get_in(path, make_record, monkeypatch):
    monkeypatch.setattr(database, "WAIT_SECONDS", 0.05)
    with writer(path, make_record(ZINC), "stall") as process:
        process.stdout.readline()
        with pytest.raises(InputError, match="locked by another program"), Index(path) as index:
            index.add([make_record(ZINC)])


@contextmanager
def without_root():
    """File permissions do not bind root."""
    root = os.geteuid() == 0
    if root:
        os.seteuid(65534)
    try:
        yield
    finally:
        if root:
            os.seteuid(0)


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
@pytest.mark.parametrize("outlived_by_a_reader", [False, True])
def test_one_file_that_a_read_only_folder_can_serve(make_record, outlived_by_a_reader):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "my review #1?%20é.db")
        with Index(path, create=True) as index:
            index.add([make_record(ZINC)])
            reader = Index(path)
            if not outlived_by_a_reader:
                reader.close()
        reader.close()
        assert os.listdir(folder) == [path.name]
        path.chmod(0o444)
        path.parent.chmod(0o555)
        with without_root(), Index(path) as index:
            assert index.count("zinc") == 1
            with pytest.raises(InputError, match="read-only"):
                index.add([make_record(ZINC, id="new")])


def newer_index(path):
    Index(path, create=True).close()
    execute(path, "PRAGMA user_version = 3")


@pytest.mark.parametrize("create", [False, True])
@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: path.write_text("TY  - JOUR\n" * 50), "not a search index"),
        (lambda path: path.write_text("x"), "not a search index"),
        (lambda path: execute(path, "CREATE TABLE t (a)"), "not a search index"),
        (lambda path: execute(path, "PRAGMA journal_mode=WAL", "CREATE TABLE t (a)"), "not a sea"),
        (newer_index, "format version 3, but this pico_allen reads up to version 2"),
    ],
)
def test_other_files_are_refused_untouched(path, make, cause, create):
    make(path)
    before = path.read_bytes(), path.stat().st_mtime_ns
    with pytest.raises(InputError, match=f"review.db: .*{cause}"):
        Index(path, create=create)
    assert (path.read_bytes(), path.stat().st_mtime_ns) == before
    assert os.listdir(path.parent) == [path.name]


def test_a_missing_index_is_not_made_by_a_search(path):
    with pytest.raises(InputError, match="no such index"):
        Index(path)
    with pytest.raises(InputError, match="not a file"):
        Index(path.parent, create=True)
    assert not path.exists()


def test_damage_is_reported(path, make_record):
    with Index(path, create=True) as index:
        index.add([make_record(ZINC)])
    execute(path, "UPDATE records SET body = x'00'")
    with pytest.raises(InputError, match="damaged"), Index(path) as index:
        index.search("zinc")
    os.truncate(path, 5000)
    with pytest.raises(InputError, match="damaged"), Index(path) as index:
        index.search("zinc")


def test_a_version_1_index_opens_whole(fixtures, path):
    shutil.copy(fixtures / "search" / "version_1.db", path)
    lines = (fixtures / "search" / "version_1.jsonl").read_text(encoding="utf-8").splitlines()
    records = [json.loads(line) for line in lines]
    with Index(path) as index:
        assert list(index.records()) == records
        assert (index.models, len(index.fields)) == (records[0]["models"], 10)
        assert index.by_year() == {2015: 1, 2020: 1, None: 1}
        [hit] = index.search("objective:covid-19 methods:randomi* outcome:tnf-alpha year:2020")
        assert (hit.record, hit.sentences) == (records[0], [0, 1, 2])
    assert path.read_bytes() == (fixtures / "search" / "version_1.db").read_bytes()


def test_a_version_1_index_migrates_whole_on_its_first_write(fixtures, path, make_record):
    shutil.copy(fixtures / "search" / "version_1.db", path)
    with Index(path) as index:
        records = list(index.records())
        with pytest.raises(InputError, match="other models"):
            index.add([make_record(ZINC, models={"mine.tar.gz": "1"})])
        assert execute(path, "PRAGMA user_version") == [(1,)]
        # Later bundled models have the same names and other checksums.
        newer = make_record(ZINC, models=dict.fromkeys(index.models, "1" * 64))
        index.add([newer])
        assert list(index.records()) == [*records, newer]
        assert index.count("objective:covid-19 methods:randomi* year:2020") == 1
        index.add(records)
        assert index.changes == {"added": 1, "updated": 3}
    assert execute(path, "PRAGMA user_version") == [(2,)]


# Decides each study in turn, and says so once `decide` has returned. A limit on the size of files
# stands in for a full disk.
DECIDER = """
import resource, signal, sys
from pico_allen import InputError, Review

path, first, room = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
try:
    with Review(path) as review:
        for study in range(first, len(review) + 1, 2):
            review.decide(study, "include", note=str(study) * 5000)
            print(study, flush=True)
except InputError as error:
    sys.exit(str(error))
"""


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX limits")
@pytest.mark.parametrize("trouble", ["kill", "full disk", "second process"])
def test_every_acknowledged_decision_is_kept(path, make_record, trouble):
    with Review(path, create=True) as review:
        review.add(make_record(ZINC, pmid=number) for number in range(1, 61))
    room = path.stat().st_size + 60_000 if trouble == "full disk" else 2**40
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    processes = [
        subprocess.Popen([sys.executable, "-c", DECIDER, path, str(first), str(room)], **pipes)
        for first in ((1, 2) if trouble == "second process" else (1,))
    ]
    acknowledged = []
    for process in processes:
        with process:
            for line in process.stdout:
                acknowledged.append(int(line))
                if trouble == "kill" and len(acknowledged) == 3:
                    process.kill()
            error = process.stderr.read()
    if trouble == "full disk":
        assert 0 < len(acknowledged) < 30
        assert re.fullmatch(r".*review.db: cannot be .* full.*\n", error)
    if trouble == "second process":
        assert len(acknowledged) == 60
    with Review(path) as review:
        assert {*acknowledged} <= review.decisions().keys()
        assert len(review.decisions()) <= len(acknowledged) + (trouble == "kill")
    assert assert_sound(path, make_record) == 60


def test_a_copy_of_an_open_review_has_its_decisions(path, make_record):
    with Review(path, create=True) as review:
        review.add([make_record(ZINC)])
        review.decide(1, "maybe")
        shutil.copy(path, path.with_name("backup.db"))
    with Review(path.with_name("backup.db")) as backup:
        assert backup.flow()["maybe"] == 1
