import json
import logging

import pytest

from pico_allen.commands.main import main
from pico_allen.plugin import spawning

TWO_WORKERS = {"distributed": {"cuda_devices": [-1, -1]}}


@pytest.fixture
def train(config_of, tmp_path, capsys):
    def run(overrides):
        (tmp_path / "config.json").write_text(json.dumps(config_of("tiny", overrides).params))
        status = main(["train", str(tmp_path / "config.json"), "-s", str(tmp_path / "run"), "-f"])
        return status, capsys.readouterr().err

    return run


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("trainer", 5),
        ("trainer.optimizer", None),
        ("trainer.num_epochs", None),
        ("trainer.optimizer.parameter_groups", [["crf"]]),
        ("trainer.learning_rate_scheduler.step_size", 0),
        ("trainer.validation_metric", []),
        ("trainer.grad_norm", -1),
        ("trainer.cuda_device", [0, 1]),
        ("distributed", 5),
        ("distributed.cuda_devices", ["a", "b"]),
        ("distributed.num_nodes", "two"),
        ("distributed.primary_port", 70_000),
    ],
)
def test_a_bad_setting_is_one_line_before_any_worker_starts(key, value, train, monkeypatch):
    monkeypatch.setattr(spawning.multiprocessing, "spawn", None)
    status, message = train(TWO_WORKERS | {key: value})
    assert status == 1 and message.count("\n") == 1 and f'"{key}" is' in message


@pytest.mark.parametrize(
    ("key", "value", "cause"),
    [
        ("trainer.cuda_device", 99, "GPU"),
        ("data_loader.batch_size", 0, '"data_loader": batch_size must be at least 1'),
        (
            "trainer.momentum_scheduler",
            {"type": "inverted_triangular", "cool_down": 1, "warm_up": 1},
            '"trainer.momentum_scheduler": ',
        ),
    ],
)
def test_a_stock_parts_refusal_is_one_line(key, value, cause, train):
    status, message = train({key: value})
    assert status == 1 and message.count("\n") == 1 and cause in message


@pytest.mark.parametrize(("datasets", "warns"), [(None, True), (["train"], False)])
def test_dev_words_in_the_vocabulary_get_a_warning(datasets, warns, train, caplog):
    with caplog.at_level(logging.WARNING):
        train({"datasets_for_vocab_creation": datasets, "trainer.num_epochs": 1})
    assert ("will have dev and test words" in caplog.text) == warns
