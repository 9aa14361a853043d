import hashlib
import json
import logging
import shutil
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import torch
from allennlp.commands.train import train_model
from huggingface_hub import constants

import pico_allen
from pico_allen.archives import container
from pico_allen.commands.main import main
from pico_allen.pretrained import resolve
from pico_allen.training.logs import restoring_logs


def checksum(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


@pytest.fixture
def card_of(capsys):
    def read(*arguments):
        capsys.readouterr()
        assert main(["model-card", *map(str, arguments)]) == 0
        return capsys.readouterr().out

    return read


@pytest.fixture
def served(monkeypatch, tmp_path):
    """A local server, which also plays the Hub: its address, its files and the paths asked for."""
    files, asked = {}, []

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            asked.append(self.path)
            body = files.get(self.path.partition("?")[0], b"")
            self.send_response(200 if body else 404)
            self.send_header("ETag", f'"{hashlib.sha256(body).hexdigest()}"')
            self.send_header("X-Repo-Commit", "a" * 40)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            return body

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, address)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr("allennlp.common.file_utils.CACHE_DIRECTORY", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.chdir(tmp_path)
        yield address, files, asked
        server.shutdown()


def test_an_archive_knows_its_data_seeds_versions_and_scores(tiny_archive, fixtures, card_of):
    facts = json.loads(card_of(tiny_archive, "--json"))
    assert facts["data"] == [
        {"use": use, "file": name, "sha256": checksum(fixtures / "corpora" / name)}
        for use in ("train", "dev", "test")
        for name in [f"headed_roles/{use}.txt"]
    ]
    metrics = json.loads(tiny_archive.with_name("metrics.json").read_text())
    assert facts["scores"]["dev"]["span_f1"] == metrics["best_validation_span_f1"]
    assert facts["seeds"]["pytorch_seed"] == 133
    assert torch.__version__.startswith(facts["versions"]["torch"])
    card = card_of(tiny_archive)
    assert checksum(tiny_archive) in card and facts["data"][0]["sha256"] in card
    assert f"{100 * metrics['best_validation_sentence_f1']:.1f}" in card


def test_a_recovered_run_records_that_its_data_changed(
    config_of, fixtures, tmp_path, card_of, caplog
):
    corpus = shutil.copy(fixtures / "corpora/headed_roles/train.txt", tmp_path / "train.txt")
    settings = {"train_data_path": str(corpus), "pytorch_seed": 7, "trainer.num_epochs": 1}
    with restoring_logs():
        train_model(config_of("tiny", settings), tmp_path / "run", dry_run=True)
    first = checksum(corpus)
    corpus.write_text(corpus.read_text() + "###9\nRESULTS\tPain fell.\n")
    with caplog.at_level(logging.WARNING):
        train_model(config_of("tiny", settings), tmp_path / "run", recover=True)
    assert "train.txt has changed since this run began" in caplog.text
    facts = json.loads(card_of(tmp_path / "run/model.tar.gz", "--json"))
    assert [e["sha256"] for e in facts["data"] if e["use"] == "train"] == [first, checksum(corpus)]
    assert facts["seeds"]["pytorch_seed"] == 7


@pytest.mark.parametrize("record", [None, b'{"data": 5}'])
def test_an_old_or_damaged_record_is_said_to_be_so(record, tiny_archive, tmp_path, capsys):
    with tarfile.open(tiny_archive) as archive:
        entries = {m.name: archive.extractfile(m).read() for m in archive if m.isfile()}
    entries["provenance.json"] = record
    container.write(tmp_path / "m.tar.gz", {k: v for k, v in entries.items() if v is not None})
    assert main(["model-card", str(tmp_path / "m.tar.gz")]) == (1 if record else 0)
    out, err = capsys.readouterr()
    assert "provenance.json has the wrong shape" in err if record else "does not record" in out


def test_data_from_a_url_has_a_checksum_and_no_secret(
    served, config_of, fixtures, tmp_path, card_of
):
    address, files, _ = served
    corpus = fixtures / "corpora/headed_roles/train.txt"
    files["/train.txt"] = corpus.read_bytes()
    settings = {"train_data_path": f"{address}/train.txt?key=secret"}
    train_model(config_of("tiny", settings), tmp_path / "run", dry_run=True)
    entry = json.loads(card_of(tmp_path / "run", "--json"))["data"][0]
    assert entry == {"use": "train", "file": f"{address}/train.txt", "sha256": checksum(corpus)}


@pytest.mark.parametrize(
    ("name", "path"),
    [
        ("{address}/shared.tar.gz", "/shared.tar.gz"),
        ("lab/tagger", "/lab/tagger/resolve/main/model.tar.gz"),
        ("lab/tagger@v2", "/lab/tagger/resolve/v2/model.tar.gz"),
        ("hf://lab/tagger/big/best.tar.gz", "/lab/tagger/resolve/main/big/best.tar.gz"),
    ],
)
def test_a_shared_archive_loads_and_nothing_else_is_fetched(name, path, served, tiny_archive):
    address, files, asked = served
    files[path] = tiny_archive.read_bytes()
    files["/lab/tagger/resolve/main/modeling.py"] = b"raise SystemExit"
    text = "We gave tea to 40 adults. Pain fell."
    shared = pico_allen.load(name.format(address=address))
    assert shared.predict(text) == pico_allen.load(tiny_archive).predict(text)
    assert {each for each in asked if not each.startswith("/api/")} == {path}


def test_a_missing_repository_is_one_line_and_a_mistyped_path_stays_local(served, tmp_path):
    with pytest.raises(pico_allen.InputError, match="lab/none: no such file, and Hugging Face"):
        pico_allen.load("lab/none")
    (tmp_path / "runs").mkdir()
    asked = served[2]
    asked.clear()
    for path in ("runs/typo", "old/model.tar.gz", "./lab/none"):
        assert resolve(path) == path
    assert not asked
