import errno
import os
import signal
import subprocess
import sys
import tempfile
from pathlib import PurePosixPath, PureWindowsPath

import pytest

from pico_allen import InputError, files
from pico_allen.formats.writers import write
from pico_allen.pipeline.ingest import expand

RECORDS = [{"title": "Tea", "abstract": "Tea helped."}]
JOB = """
import sys, time
from pico_allen.commands import main
from pico_allen.files import whole_file
from pico_allen.scratch import scratch_folder, temporary_folder

def job(_):
    with whole_file(sys.argv[1]), temporary_folder():
        scratch_folder()
        print(flush=True)
        sys.stdin.read()

main._parse = lambda _: main.argparse.Namespace(func=job)
main.run()
"""


@pytest.fixture
def start_job(tmp_path):
    (tmp_path / "temporary").mkdir()

    def start():
        job = subprocess.Popen(
            [sys.executable, "-c", JOB, tmp_path / "out.txt"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"TMPDIR": str(tmp_path / "temporary")},
            preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),
        )
        job.stdout.readline()
        return job

    return start


def names_in(folder):
    return sorted(path.name for path in folder.rglob("*"))


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
def test_a_closed_terminal_leaves_nothing(start_job, tmp_path):
    with start_job() as job:
        job.send_signal(signal.SIGHUP)
        assert job.wait() == 143
    assert names_in(tmp_path) == ["temporary"]


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
def test_a_rerun_sweeps_up_after_a_kill_and_spares_a_running_job(start_job, tmp_path):
    with start_job() as running:
        with start_job() as killed:
            killed.kill()
        assert len(names_in(tmp_path)) == 7
        with start_job():
            pass
        assert sum(f"-{running.pid}-" in name for name in names_in(tmp_path)) == 3
    assert names_in(tmp_path) == ["out.txt", "temporary"]


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_the_folder_that_is_full_is_named(tmp_path, monkeypatch):
    (tmp_path / "full.csv").symlink_to("/dev/full")
    with pytest.raises(InputError, match="full.csv: cannot be written"):
        write(RECORDS, tmp_path / "full.csv")
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda: open("/dev/full", "w+b"))  # noqa: SIM115
    with pytest.raises(InputError, match="temporary folder.*No space.*TMPDIR") as error:
        write(RECORDS, tmp_path / "out.xlsx")
    assert error.value.file == tempfile.gettempdir()
    assert names_in(tmp_path) == ["full.csv"]


def deny(*_):
    raise PermissionError(errno.EACCES, "Permission denied")


@pytest.mark.parametrize("lock", ["~$out.xlsx", ".~lock.out.xlsx#", None])
def test_an_open_output_is_refused_before_any_record_is_made(lock, tmp_path, monkeypatch):
    (tmp_path / "out.xlsx").write_text("old")
    if lock:
        (tmp_path / lock).touch()
    else:
        monkeypatch.setattr(files, "open", deny, raising=False)
    records = iter(RECORDS)
    with pytest.raises(InputError, match="is open in .*close it"):
        write(records, tmp_path / "out.xlsx")
    assert (list(records), (tmp_path / "out.xlsx").read_text()) == (RECORDS, "old")


def test_work_is_kept_if_the_output_is_opened_meanwhile(tmp_path, monkeypatch):
    replace, target = os.replace, tmp_path / "out.txt"
    monkeypatch.setattr(os, "replace", lambda a, b: deny() if b == target else replace(a, b))
    with pytest.raises(InputError, match="the new output is in") as error:
        files.write_text(target, "new")
    assert (tmp_path / error.value.cause.split()[-1]).read_text() == "new"


@pytest.mark.parametrize(
    ("path", "uri"),
    [
        (PureWindowsPath(r"\\server\share\my review.db"), "file:////server/share/my%20review.db"),
        (PureWindowsPath(r"C:\work\a.db"), "file:///C:/work/a.db"),
        (PurePosixPath("/work/a?.db"), "file:///work/a%3F.db"),
    ],
)
def test_paths_as_sqlite_takes_them(path, uri):
    assert files.sqlite_uri(path) == uri


def test_wildcards(tmp_path):
    (folder := tmp_path / "search [1]").mkdir()
    for name in ("10.ris", "2.ris", "~$2.ris", "notes.txt"):
        (folder / name).touch()
    assert expand(folder / "*.ris") == [str(folder / "2.ris"), str(folder / "10.ris")]
    assert expand(tmp_path / "**" / "?.ris") == [str(folder / "2.ris")]
    with pytest.raises(InputError, match="no such file"):
        expand(folder / "*.bib")
