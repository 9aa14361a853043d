import os
import signal
import subprocess
import sys
from types import SimpleNamespace

import pytest

from pico_allen import InputError
from pico_allen.commands.main import main
from pico_allen.commands.table import OURS, UPSTREAM

# The entry point in a process of its own, with `search` replaced by the code in the argument.
WITH_FAKE_COMMAND = """
import sys, time, types
from pico_allen.commands.main import run
code, sys.argv[1:] = sys.argv[1], ["search"]
sys.modules["pico_allen.commands.search"] = types.SimpleNamespace(
    add_arguments=lambda parser: None, run=lambda args: exec(code)
)
run()
"""


@pytest.fixture(autouse=True)
def plain_environment(monkeypatch, tmp_path):
    monkeypatch.delenv("ALLENNLP_DEBUG", raising=False)
    monkeypatch.delenv("ALLENNLP_LOG_LEVEL", raising=False)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path[:])


@pytest.fixture
def search_does(monkeypatch):
    def install(run):
        module = SimpleNamespace(add_arguments=lambda parser: None, run=run)
        monkeypatch.setitem(sys.modules, "pico_allen.commands.search", module)

    return install


def raising(error):
    def run(args):
        raise error

    return run


def start(code):
    command = [sys.executable, "-c", WITH_FAKE_COMMAND, code]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def test_help_needs_no_torch_for_the_list_or_for_any_command_of_ours():
    code = (
        "import contextlib, sys\n"
        "from pico_allen.commands.main import OURS, main\n"
        "for argv in [['--help'], ['--version'], *([name, '--help'] for name in OURS)]:\n"
        "    with contextlib.suppress(SystemExit): main(argv)\n"
        "    assert 'torch' not in sys.modules, argv\n"
    )
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert [name for name in OURS | UPSTREAM if f"\n  {name} " not in result.stdout] == []
    assert [name for name in OURS if f"usage: allennlp {name} " not in result.stdout] == []
    assert "allennlp 2.10.1 (pico_allen " in result.stdout


def test_a_mistyped_command_gets_a_suggestion(capsys):
    assert main(["trian"]) == 1
    assert "did you mean 'train'?" in capsys.readouterr().err


@pytest.mark.parametrize(("result", "status"), [(None, 0), (3, 3)])
def test_a_command_sets_the_exit_status(search_does, result, status):
    search_does(lambda args: result)
    assert main(["search"]) == status


@pytest.mark.parametrize(
    ("error", "line"),
    [
        (InputError("not\nJSON", "in.jsonl", "line 2"), "in.jsonl, line 2: not JSON"),
        (PermissionError(13, "Permission denied", "out.csv"), "out.csv: Permission denied"),
        (OSError(28, "No space left"), "[Errno 28] No space left"),
    ],
)
def test_a_fault_is_one_line_unless_debugging(search_does, capsys, monkeypatch, error, line):
    search_does(raising(error))
    assert main(["search"]) == 1
    assert capsys.readouterr() == ("", f"allennlp: error: {line}\n")
    monkeypatch.setenv("ALLENNLP_DEBUG", "1")
    with pytest.raises(type(error)):
        main(["search"])


def test_a_bug_keeps_its_traceback(search_does):
    search_does(raising(KeyError("bug")))
    with pytest.raises(KeyError):
        main(["search"])


def test_include_package_comes_before_our_command(search_does, tmp_path, capsys):
    (tmp_path / "users_components.py").write_text("STATUS = 7\n")
    search_does(lambda args: sys.modules.pop("users_components").STATUS)
    assert main(["search", "--include-package", "users_components"]) == 7
    assert main(["search", "--include-package", "absent_package"]) == 1
    assert "No module named 'absent_package'" in capsys.readouterr().err


@pytest.mark.parametrize(("level", "lines"), [("", ["loud"]), ("info", ["soft", "loud"])])
def test_logs_go_to_standard_error(monkeypatch, level, lines):
    monkeypatch.setenv("ALLENNLP_LOG_LEVEL", level)
    out, err = start("import logging; logging.info('soft'); logging.warning('loud')").communicate()
    assert out == "" and [line.split()[-1] for line in err.splitlines()] == lines


def test_a_closed_pipe_gives_one_line():
    with start("while True: print('result')") as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == "allennlp: stopped, as the output was closed\n"
    assert process.returncode == 141


@pytest.mark.parametrize(
    ("number", "word"), [(signal.SIGINT, "interrupted"), (signal.SIGTERM, "terminated")]
)
def test_a_signal_gives_one_line_and_no_partial_output(number, word):
    process = start(
        "import signal\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"  # Background jobs ignore it.
        "from pico_allen.files import whole_file\n"
        "with whole_file('out.csv'): print('ready', flush=True); time.sleep(600)"
    )
    process.stdout.readline()
    process.send_signal(number)
    assert process.communicate()[1] == f"allennlp: {word}\n"
    assert process.returncode == 128 + number
    assert os.listdir() == []
