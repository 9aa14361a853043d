import json
import shutil

import pytest
import torch
from allennlp.common import Params
from allennlp.models.archival import load_archive
from allennlp.training import TrainerCallback
from allennlp.training.optimizers import Optimizer


class Killed(BaseException):
    pass


@TrainerCallback.register("tests.watcher", exist_ok=True)
class Watcher(TrainerCallback):
    kill_at = None
    trainer = None

    def on_batch(self, trainer, inputs, outputs, metrics, epoch, batch_number, is_training, **_):
        Watcher.trainer, Watcher.metrics = trainer, metrics
        if is_training and (epoch, batch_number) == Watcher.kill_at:
            raise Killed


WATCHED = {"trainer.callbacks": [{"type": "tests.watcher"}]}


def weights_of(run):
    return load_archive(run / "model.tar.gz").model.state_dict()


@pytest.mark.parametrize(
    ("scheduler", "every", "kill_at"),
    [
        ({"type": "linear_with_warmup", "warmup_steps": 2}, None, (0, 2)),
        ({"type": "slanted_triangular"}, 1, (0, 3)),
        ({"type": "cosine", "t_initial": 3}, None, (1, 2)),
        ({"type": "reduce_on_plateau", "patience": 0}, 2, (2, 3)),
    ],
)
def test_recovery_ends_where_an_unbroken_run_does(train, monkeypatch, scheduler, every, kill_at):
    overrides = WATCHED | {
        "model.dropout": 0.3,
        "trainer.learning_rate_scheduler": scheduler,
        "trainer.moving_average": {"decay": 0.5},
        "trainer.checkpointer": {"save_every_num_batches": every},
    }
    unbroken = train(overrides, "unbroken")
    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(Watcher, "kill_at", kill_at)
        train(overrides)
    recovered = train(overrides, recover=True)
    torch.testing.assert_close(weights_of(recovered), weights_of(unbroken))


def test_recovery_remembers_the_best_epoch_and_early_stopping(train, tagged):
    overrides = {"trainer.validation_metric": "+loss", "trainer.patience": 1}
    overrides |= {"test_data_path": tagged, "evaluate_on_test": True, "data_loader.shuffle": False}
    run = train(overrides)
    (run / "metrics.json").unlink()
    train(overrides, recover=True)
    metrics = json.loads((run / "metrics.json").read_text())
    assert metrics["best_epoch"] == 0 and not (run / "metrics_epoch_2.json").exists()
    assert metrics["test_loss"] == pytest.approx(metrics["best_validation_loss"])


def test_recovery_names_a_changed_key(trained, tmp_path, error_of):
    run = shutil.copytree(trained.folder, tmp_path / "run")
    line = error_of("train", run / "config.json", "-s", run, "-r", "-o", "{'model.dropout': 0.5}")
    assert "model.dropout was None and is now 0.5" in line


def test_pruning_checkpoint_1_spares_checkpoint_10(train, monkeypatch, tmp_path):
    monkeypatch.setattr(Watcher, "kill_at", (0, 11))
    checkpointer = {"save_every_num_batches": 1, "keep_most_recent_by_count": 9}
    with pytest.raises(Killed):
        train(WATCHED | {"data_loader.batch_size": 1, "trainer.checkpointer": checkpointer})
    assert (tmp_path / "run/model_state_e0_b10.th").exists()


def test_the_archive_holds_the_averaged_weights(train):
    run = train(WATCHED | {"trainer.moving_average": {"decay": 0.9}, "trainer.num_epochs": 1})
    archived = weights_of(run)["crf.transitions"]
    averages = Watcher.trainer._moving_average.state_dict()["shadows"]
    assert torch.equal(archived, averages["crf.transitions"])
    assert not torch.equal(archived, torch.load(run / "model_state_e1_b0.th")["crf.transitions"])
    assert "accuracy" in Watcher.metrics


@pytest.mark.parametrize("name", ["adam", "adamw", "huggingface_adamw", "huggingface_adafactor"])
def test_optimizers_descend(name):
    weight = torch.nn.Parameter(torch.ones(3))
    optimizer = Optimizer.from_params(Params({"type": name}), model_parameters=[("w", weight)])
    weight.sum().backward()
    optimizer.step()
    assert (weight < 1).all()
    assert optimizer.defaults.get("fused") is (None if "adafactor" in name else True)


def test_automatic_precision_is_off_on_a_cpu(train):
    train(WATCHED | {"trainer.use_amp": "auto"})
    assert not Watcher.trainer._use_amp


def test_mixed_precision_on_a_cpu_is_bfloat16(train):
    run = train(WATCHED | {"trainer.use_amp": True, "trainer.num_epochs": 10})
    with Watcher.trainer._autocast():
        assert (torch.eye(2) @ torch.eye(2)).dtype == torch.bfloat16
    assert Watcher.trainer._scaler is None
    assert json.loads((run / "metrics.json").read_text())["best_validation_accuracy"] == 1.0


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize("has_bf16", [True, False])
def test_mixed_precision_on_a_gpu(train, monkeypatch, has_bf16):
    if has_bf16 and not torch.cuda.is_bf16_supported(including_emulation=False):
        pytest.skip("needs a GPU with bf16")
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda *_, **__: has_bf16)
    overrides = {"trainer.use_amp": "auto", "trainer.cuda_device": None, "trainer.grad_norm": 5}
    run = train(WATCHED | overrides | {"trainer.num_epochs": 10})
    assert Watcher.trainer._amp_dtype == (torch.bfloat16 if has_bf16 else torch.float16)
    assert (Watcher.trainer._scaler is None) == has_bf16
    assert json.loads((run / "metrics.json").read_text())["best_validation_accuracy"] == 1.0


TWO_WORKERS = {"distributed": {"cuda_devices": [-1, -1]}}


def test_two_workers_train_a_plugin_and_score_the_whole_test_set(
    config, tagged, tmp_path, allennlp_process, output_of
):
    (tmp_path / "my_plugin.py").write_text(
        "from allennlp.modules.seq2seq_encoders import LstmSeq2SeqEncoder, Seq2SeqEncoder\n"
        "Seq2SeqEncoder.register('my_encoder')(LstmSeq2SeqEncoder)\n"
    )
    overrides = TWO_WORKERS | {
        "model.encoder.type": "my_encoder",
        "trainer.no_grad": ["^crf.start"],
        "trainer.optimizer.parameter_groups": [[["^crf"], {"lr": 0.1}]],
        "data_loader": {"batch_size": 1},
        "test_data_path": tagged,
        "evaluate_on_test": True,
    }
    arguments = ["-s", "run", "-o", json.dumps(overrides), "--include-package", "my_plugin"]
    result = allennlp_process("train", config, *arguments, cwd=tmp_path)
    assert result.returncode == 0 and "WARNING" not in result.stderr, result.stderr
    archive, stock = tmp_path / "run/model.tar.gz", "{'model.encoder.type': 'lstm'}"
    alone = json.loads(output_of("evaluate", archive, tagged, "-o", stock))
    metrics = json.loads((tmp_path / "run/metrics.json").read_text())
    assert metrics["test_loss"] == pytest.approx(alone["loss"], rel=1e-4)
    assert metrics["best_validation_loss"] == pytest.approx(alone["loss"], rel=1e-4)


def test_a_fault_in_a_worker_gives_one_line(config, tmp_path, allennlp_process):
    overrides = json.dumps(TWO_WORKERS | {"model.dropuot": 0.1})
    result = allennlp_process("train", config, "-s", tmp_path / "run", "-o", overrides)
    assert result.returncode == 1
    assert len(result.stderr.splitlines()) == 1, result.stderr
    assert f'{config}: unknown key "model.dropuot"' in result.stderr
