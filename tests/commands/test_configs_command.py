import json

import pytest
from allennlp.common import Params

from pico_allen import InputError, shipped_configs
from pico_allen.commands.main import main
from pico_allen.experiments.configs import load_config


@pytest.fixture(autouse=True)
def _elsewhere(fixtures, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PICO_DATA", str(fixtures / "corpora"))


def test_a_name_works_wherever_a_config_goes(tmp_path, capsys):
    assert (
        main(["train", "nicta/logistic_regression", "-s", "run", "-o", '{"trainer.num_epochs": 1}'])
        == 0
    )
    assert (tmp_path / "run/model.tar.gz").exists()
    assert main(["count-instances", "nicta/crf"]) == 0
    assert "6" in capsys.readouterr().out
    assert load_config("nicta/light")["model"]["type"] == "abstract_tagger"


def test_a_file_of_that_name_comes_first(tmp_path):
    (tmp_path / "nicta").mkdir()
    (tmp_path / "nicta/light").write_text("{mine: 1}")
    assert Params.from_file("nicta/light").params == {"mine": 1}


def test_a_slip_in_a_name_gets_the_nearest():
    with pytest.raises(InputError, match="nicta/lihgt: is neither .* did you mean 'nicta/light'"):
        Params.from_file("nicta/lihgt")


def test_the_list_has_every_config(capsys):
    assert main(["configs"]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert len(lines) == len(list(shipped_configs.FOLDER.rglob("*.jsonnet"))) > 60
    assert any(line.startswith("pretraining/short ") and "few minutes" in line for line in lines)


@pytest.mark.parametrize("name", ["nicta/light", "pretraining/short"])
def test_a_copy_means_what_the_original_does(name, tmp_path, capsys):
    assert main(["configs", name, "--output-file", "mine.jsonnet"]) == 0
    assert main(["configs", name, "--expand"]) == 0
    expanded = json.loads(capsys.readouterr().out)
    assert Params.from_file("mine.jsonnet").params == Params.from_file(name).params == expanded
    (tmp_path / "mine.jsonnet").write_text("edited")
    assert main(["configs", name, "--output-file", "mine.jsonnet"]) == 1
    assert (tmp_path / "mine.jsonnet").read_text() == "edited"
