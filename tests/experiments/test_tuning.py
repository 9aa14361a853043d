import json

import pytest

from pico_allen.errors import InputError
from pico_allen.experiments import training
from pico_allen.experiments.configs import load_config, load_jsonnet
from pico_allen.experiments.search_space import SearchSpace

RATE = "trainer.optimizer.lr"


@pytest.fixture
def tuned(command, tiny, tmp_path):
    def run(space, *flags, folder="tuned"):
        (tmp_path / "space.json").write_text(json.dumps(space))
        changes = '{"test_data_path": "never/read.txt", "trainer.num_epochs": 1}'
        command(
            "tune", tiny, tmp_path / "space.json", "-s", tmp_path / folder, "-o", changes, *flags
        )
        return json.loads((tmp_path / folder / "trials.json").read_text())

    return run


def test_a_grid_selects_on_dev_and_writes_the_best_config(tuned, tmp_path):
    sizes = "model.contextualizer.hidden_size, model.decoder.hidden_dim"
    found = tuned({RATE: [1e-6, 0.05], sizes: [4, 6]}, "--metric", "loss")
    tried = sorted(tuple(trial["values"].values()) for trial in found["trials"])
    assert tried == [(4, 1e-6), (4, 0.05), (6, 1e-6), (6, 0.05)]
    assert found["best"]["dev"]["loss"] == min(trial["dev"]["loss"] for trial in found["trials"])
    model = (best := load_config(tmp_path / "tuned/best_config.json"))["model"]
    assert best["trainer"]["optimizer"]["lr"] == 0.05
    assert model["decoder"]["hidden_dim"] == model["contextualizer"]["hidden_size"]
    assert model["decoder"]["hidden_dim"] == found["best"]["values"][sizes]
    assert best["test_data_path"] == "never/read.txt"


def test_a_sampled_search_resumes_to_the_same_trials(tuned):
    space = {RATE: {"low": 0.001, "high": 0.1, "log": True}, "model.decoder": [{"type": "softmax"}]}
    tuned(space, "--trials", 1)
    resumed = tuned(space, "--trials", 3)
    assert resumed == tuned(space, "--trials", 3, folder="at_once")
    assert len({trial["values"][RATE] for trial in resumed["trials"]}) == 3
    assert resumed["metric"] == ["+sentence_f1"]


def test_a_trial_is_the_mean_of_its_seeds(tuned, tmp_path):
    found = tuned({RATE: [0.01]}, "--seeds", 2)
    one, two = (
        json.loads(path.read_text())["dev"]["loss"] for path in tmp_path.rglob("result.json")
    )
    assert one != two and found["best"]["dev"]["loss"] == pytest.approx((one + two) / 2)
    with pytest.raises(InputError, match="no dev metric 'f2'"):
        tuned({RATE: [0.01]}, "--seeds", 2, "--metric", "f2")


def test_a_trial_that_diverges_comes_last_and_is_not_run_again(tuned, monkeypatch):
    found = tuned({RATE: [1e30, 0.01]}, "--metric", "loss")
    assert [bool(trial["failure"]) for trial in found["trials"]] == [False, True]
    monkeypatch.delattr(training, "carry_out")
    assert tuned({RATE: [1e30, 0.01]}, "--metric", "loss") == found


def test_the_sampler_learns_from_earlier_trials():
    space, history = SearchSpace({"x": {"low": 0, "high": 1}}), []
    for _ in range(30):
        values = space.sample(history, sampler="tpe", seed=0)
        history.append((values, -abs(values["x"] - 0.8)))
    assert sum(score > -0.15 for _, score in history[10:]) >= 12  # By chance, 6 of 20.


@pytest.mark.parametrize(
    ("space", "message"),
    [
        ({}, "is empty"),
        ({RATE: []}, "must be a list of choices"),
        ({RATE: {"low": 0.1, "high": 1, "logg": True}}, "must be a list of choices"),
        ({RATE: {"low": 1, "high": 0.1}}, "low"),
        ({RATE: {"type": "int", "low": 0.5, "high": 2}}, "number of type int"),
        ({RATE: {"low": 0.1, "high": 1}}, "give --trials"),
        ({"trainer.optimiser.lr": [1]}, "no place for 'trainer.optimiser.lr'"),
        ({"validation_data_path": ["test.txt"]}, "cannot be tuned"),
    ],
)
def test_a_bad_space_is_refused_before_any_training(tuned, tmp_path, space, message):
    with pytest.raises(InputError, match=f"space.json: .*{message}"):
        tuned(space)
    assert not (tmp_path / "tuned").exists()


@pytest.mark.parametrize(("name", "config"), [("yamada", "yamada"), ("hsln", "hsln_cnn")])
def test_the_shipped_spaces_change_settings_that_their_configs_have(fixtures, name, config):
    folder = fixtures.parent / "training_configs"
    space = SearchSpace(load_jsonnet(folder / "spaces" / f"{name}.jsonnet"))
    for key in ",".join(space.entries).split(","):
        setting = load_config(folder / "nicta" / f"{config}.jsonnet")
        for part in key.split("."):
            setting = setting[part]
        assert isinstance(setting, int | float)
