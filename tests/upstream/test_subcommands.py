import json
import tarfile
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest
from allennlp.commands import Subcommand

from pico_allen.commands.table import UPSTREAM


def test_the_table_lists_what_upstream_has():
    assert set(Subcommand.list_available()) == {*UPSTREAM, "predict"}


def test_train_is_quiet_and_logs_in_full(trained):
    assert trained.stdout == ""
    (line,) = trained.stderr.splitlines()
    assert line.startswith("Wrote run/model.tar.gz and metrics.json: best_validation_loss ")
    assert "trainer.num_epochs = 3" in (trained.folder / "out.log").read_text()


def test_evaluate_prints_json(archive, tagged, output_of):
    sampler = "{data_loader: {batch_sampler: {type: 'bucket', batch_size: 3}}}"
    output = output_of("evaluate", archive, tagged, "--batch-size", 2, "-o", sampler)
    assert json.loads(output)["accuracy"] == 1.0


def test_count_instances_heeds_overrides(config, output_of):
    assert " 12 instances" in output_of("count-instances", config)
    output = output_of("count-instances", config, "-o", "{'dataset_reader.max_instances': 5}")
    assert " 5 instances" in output


def test_build_vocab(config, tmp_path, output_of, error_of):
    output_of("build-vocab", config, tmp_path / "words.tar.gz")
    with tarfile.open(tmp_path / "words.tar.gz") as file:
        assert sorted(file.extractfile("labels.txt").read().split()) == [b"A", b"D", b"N", b"V"]
    assert "--force" in error_of("build-vocab", config, tmp_path / "words.tar.gz")


def test_find_lr(config, tmp_path, output_of):
    output_of("find-lr", config, "-s", tmp_path / "search", "--num-batches", 11, "--end-lr", 1)
    assert (tmp_path / "search/lr-losses.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("keys", [[], ["-k", "best_epoch"]])
def test_print_results(trained, output_of, keys):
    header, row = output_of("print-results", trained.folder, *keys).splitlines()
    assert dict(zip(header.split(", "), row.split(", "), strict=True))["best_epoch"] == "2"


def test_diff(trained, archive, output_of):
    assert "distance" not in output_of("diff", archive, trained.folder / "best.th")
    assert "distance" in output_of("diff", archive, trained.folder / "model_state_e2_b0.th")


def test_cached_path(tagged, tmp_path, output_of, error_of):
    class Quiet(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            pass

    server = HTTPServer(("127.0.0.1", 0), partial(Quiet, directory=Path(tagged).parent))
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    url = f"http://127.0.0.1:{server.server_port}/tagged.txt"
    command = ["cached-path", "--cache-dir", tmp_path]
    try:
        copy = Path(output_of(*command, url).splitlines()[-1])
        assert "tagged.txt.absent" in error_of(*command, url + ".absent")
    finally:
        server.shutdown()
        server.server_close()
    assert copy.read_text() == Path(tagged).read_text()
    assert url in output_of(*command, "--inspect")
    output_of(*command, "--remove", "*")
    assert not copy.exists()


def test_test_install(output_of):
    assert "AllenNLP version 2.10.1" in output_of("test-install")


def test_a_plugins_file_adds_a_subcommand(tmp_path, allennlp_process):
    (tmp_path / ".allennlp_plugins").write_text("greeting\n")
    (tmp_path / "greeting.py").write_text(
        "from allennlp.commands import Subcommand\n"
        "@Subcommand.register('greet')\n"
        "class Greet(Subcommand):\n"
        "    def add_subparser(self, parsers):\n"
        "        parser = parsers.add_parser(self.name)\n"
        "        parser.set_defaults(func=lambda args: print('hello'))\n"
        "        return parser\n"
    )
    result = allennlp_process("greet", cwd=tmp_path)
    assert (result.returncode, result.stdout, result.stderr) == (0, "hello\n", "")
