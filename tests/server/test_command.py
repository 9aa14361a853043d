import argparse
import os
import signal
import subprocess
import sys

import httpx
import pytest
from fastapi.testclient import TestClient

from pico_allen.commands import serve
from pico_allen.errors import InputError
from pico_allen.server import listening

RECORD = {"abstract": "We randomised 40 adults to zinc or placebo. RESULTS: Pain fell."}


def run(*arguments):
    parser = argparse.ArgumentParser()
    serve.add_arguments(parser)
    serve.run(parser.parse_args(["-p", "0", *arguments]))


@pytest.fixture
def start(monkeypatch, stack):
    """Runs the command up to the point of serving, and gives a client of its application."""
    clients = []

    class Server:
        handle_exit = signal.SIG_DFL

        def __init__(self, app):
            clients.append(stack.enter_context(TestClient(app, base_url="http://localhost")))

        def run(self, sockets):
            pass

    monkeypatch.setattr("torch.backends.mkldnn.enabled", True)  # So that it is put back.
    monkeypatch.setattr(listening, "make_server", Server)
    stack.callback(sys.setswitchinterval, sys.getswitchinterval())
    return lambda *arguments: run(*arguments) or clients[-1]


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["--token", ""], "not empty"),
        (["--token", "two words"], "the token must be"),
        (["-p", "70000"], "--port"),
        (["--predictor", "mine"], "needs --archive-path"),
        (["--static-dir", "absent"], "absent: no such folder"),
        (["--index", "absent.db"], "absent.db: no such index"),
        (["--review", __file__], "test_command.py: is not"),
        (["--review-dir", __file__], "takes a folder"),
        (["--allow-host", "https://lab.example"], "bare name"),
    ],
)
def test_bad_flags_get_one_line(arguments, reason):
    with pytest.raises(InputError, match=reason):
        run(*arguments)


def test_a_busy_port_gets_one_line(client):
    port = client.base_url.port
    with pytest.raises(InputError, match=f"^port {port} is in use; choose another with --port$"):
        run("-p", str(port))


def test_one_archive_with_its_own_labels(start, capsys):
    client = start("--archive-path", "pico", "--title", "Mine", "--field-name", "text")
    found = client.post("/predict", json=RECORD).json()
    assert found["labels"][1] == "R"
    assert "phrases" not in found
    assert "<title>Mine</title>" in client.get("/").text
    info = client.get("/info").json()
    assert (info["field_names"], info["spelled_out"]["C"]) == (["text"], "Conclusions")
    assert "WARNING" not in capsys.readouterr().err


def test_a_users_predictor_answers(start):
    from allennlp.predictors import Predictor

    from pico_allen.predictors.abstract_tagger import AbstractTaggerPredictor

    @Predictor.register("last_label_for_serving", exist_ok=True)
    class LastLabel(AbstractTaggerPredictor):
        def predict_json(self, inputs):
            return {"last": super().predict_json({"abstract": inputs["passage"]})["labels"][-1]}

    client = start("--archive-path", "roles", "--predictor", "last_label_for_serving")
    assert client.post("/predict", json={"passage": RECORD["abstract"]}).json() == {
        "last": "RESULTS"
    }


def test_a_shared_server_warns_unless_it_has_a_token(start, monkeypatch, capsys):
    monkeypatch.setattr("pico_allen.server.guard.is_loopback", lambda host: False)
    start("--archive-path", "roles")
    assert "WARNING" in capsys.readouterr().err
    monkeypatch.setenv(serve.TOKEN_VARIABLE, "sesame")
    assert start("--archive-path", "roles").get("/info").status_code == 401
    assert "WARNING" not in capsys.readouterr().err


def test_the_bundled_models_are_served_quietly_and_leave_no_temporary_files(
    tmp_path, export, until
):
    command = [sys.executable, "-c", "from pico_allen.commands.main import run; run()"]
    with subprocess.Popen(
        [*command, "serve", "-p", "0", "--review-dir", str(tmp_path / "reviews")],
        env=os.environ | {"TMPDIR": str(tmp_path)},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        try:
            line = process.stdout.readline()
            assert line.startswith("Serving on http://127.0.0.1:"), line or process.stderr.read()
            with httpx.Client(base_url=line.split()[2], timeout=60, trust_env=False) as client:
                found = client.post("/predict", json=RECORD).json()
                review = client.post("/reviews").json()["id"]
                client.post(f"/reviews/{review}/files", content=export(range(4)))
                until(lambda: not client.get(f"/reviews/{review}").json()["busy"])
                hits = client.get("/search", params={"review": review, "query": "zinc"}).json()
        finally:
            process.terminate()
        logs = "".join(process.communicate())
    assert list(found["models"]) == ["roles", "pico", "phrases"]
    assert (found["labels"][1], found["pico_labels"][1], hits["total"]) == ("RESULTS", "R", 2)
    assert "zinc" not in logs
    assert "Traceback" not in logs
    assert [*tmp_path.glob("pico_allen-*"), *tmp_path.glob("allennlp-*")] == []
    assert [path.name for path in (tmp_path / "reviews").iterdir()] == [f"{review}.db"]
