import json
import shutil
import statistics
import subprocess
import sys
from pathlib import Path

import pytest
from allennlp.common.checks import ConfigurationError

import pico_allen
from pico_allen.errors import InputError
from pico_allen.experiments import training
from pico_allen.experiments.storage import experiment_folder


def lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def summary(folder):
    return json.loads((folder / "summary.json").read_text())


def test_each_abstract_is_tested_once_by_a_model_that_never_saw_it(folds):
    gold, predicted = lines(folds / "gold.jsonl"), lines(folds / "predictions.jsonl")
    assert len({record["id"] for record in gold}) == len(gold) == 10
    assert [record["id"] for record in predicted] == [record["id"] for record in gold]
    for fold in ("fold_01", "fold_02", "fold_03"):
        train, dev, test = (
            lines(folds / f"data/{fold}/{p}.jsonl") for p in ("train", "dev", "test")
        )
        assert sorted(r["id"] for r in train + dev + test) == sorted(r["id"] for r in gold)
        assert [r["id"] for r in predicted if r["run"] == fold] == [r["id"] for r in test]
        seen = " ".join(sentence for r in train for sentence in r["sentences"]).lower()
        words = (folds / fold / "vocabulary/tokens.txt").read_text().split()
        assert all(word in seen for word in words if word.isalpha())
        assert [path.name for path in (folds / fold).glob("*.th")] == ["best.th"]
        assert not (folds / fold / "model.tar.gz").exists()


def test_the_summary_follows_from_the_predictions(folds):
    right = {}
    for record in lines(folds / "predictions.jsonl"):
        pairs = zip(record["labels"], record["gold_labels"], strict=True)
        right.setdefault(record["run"], []).extend(a == b for a, b in pairs)
    scores = [statistics.mean(hits) for hits in right.values()]
    found = summary(folds)
    assert found["test"]["sentence_f1"]["mean"] == pytest.approx(statistics.mean(scores))
    assert found["test"]["sentence_f1"]["std"] == pytest.approx(statistics.stdev(scores))
    pooled = statistics.mean(hit for hits in right.values() for hit in hits)
    assert found["pooled_test"]["sentence_f1"] == pytest.approx(pooled)
    model = pico_allen.load(folds / "fold_01")._model
    assert found["runs"][0]["parameters"] == sum(part.numel() for part in model.parameters())
    assert found["seconds_per_epoch"]["min"] > 0
    assert f"{100 * statistics.mean(scores):.1f} ±" in (folds / "summary.md").read_text()


def test_a_kill_takes_the_workers_too_and_the_resumed_result_is_the_same(
    command, tiny, folds, tmp_path
):
    arguments = [tiny, "-s", tmp_path, "--folds", "3"]
    script = "from pico_allen.commands.main import run; run()"
    call = [sys.executable, "-c", script, "cross-validate", *arguments, "--workers", "2"]
    with subprocess.Popen(call, stderr=subprocess.PIPE, text=True) as process:
        done = next(line for line in process.stderr if ": done" in line)
        process.kill()
        process.communicate(timeout=120)  # The pipe stays open for as long as any worker lives.
    result = tmp_path / done.split(":")[0] / "result.json"
    before = result.stat().st_mtime_ns
    command("cross_validate", *arguments)
    assert result.stat().st_mtime_ns == before
    assert (tmp_path / "gold.jsonl").read_text() == (folds / "gold.jsonl").read_text()
    pairs = zip(summary(tmp_path)["runs"], summary(folds)["runs"], strict=True)
    for resumed, whole in pairs:
        assert resumed["dev"] == pytest.approx(whole["dev"], abs=1e-4)


def test_an_interrupted_run_goes_on_from_its_checkpoint_and_tests_its_best_epoch(
    command, tiny, tmp_path, monkeypatch
):
    def interrupt(self, trainer, metrics, epoch, **kwargs):
        if epoch == 1:
            raise KeyboardInterrupt

    def run(folder, epochs):
        # The loss falls, so asking for the highest makes the first epoch the best.
        changes = {"trainer.validation_metric": "+loss", "trainer.num_epochs": epochs}
        command("cross_validate", tiny, "-s", folder, "--seeds", 1, "-o", json.dumps(changes))
        return summary(folder)["runs"][0], lines(folder / "predictions.jsonl")

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(training._Progress, "on_epoch", interrupt)
        run(tmp_path / "long", 3)
    result, predictions = run(tmp_path / "long", 3)
    assert (result["recovered"], result["epochs"], result["best_epoch"]) == (True, 3, 1)
    assert predictions == run(tmp_path / "short", 1)[1]


def test_a_mended_config_may_reuse_a_folder_in_which_nothing_was_trained(command, tiny, tmp_path):
    arguments = [tiny, "-s", tmp_path, "--no-test"]
    with pytest.raises(ConfigurationError, match="dropuot"):
        command("cross_validate", *arguments, "-o", '{"model.dropuot": 0.1}')
    command("cross_validate", *arguments, "--seeds", 1)
    assert [run["name"] for run in summary(tmp_path)["runs"]] == ["seed_1"]
    assert not list(tmp_path.rglob("fold_*"))


def test_seeds_can_be_added_and_tested_later(command, tiny, tmp_path, capsys):
    command("cross_validate", tiny, "-s", tmp_path, "--seeds", 1, "--no-test")
    assert "test" not in summary(tmp_path) and not list(tmp_path.rglob("predictions.jsonl"))
    first = summary(tmp_path)["runs"][0]
    command("cross_validate", tiny, "-s", tmp_path, "--seeds", 2, "--keep-archives")
    one, two = summary(tmp_path)["runs"]
    assert one["seconds_per_epoch"] == first["seconds_per_epoch"] and "test" in one
    assert one["dev"]["loss"] != two["dev"]["loss"]
    config = json.loads((tmp_path / "seed_2/config.json").read_text())
    assert [config[f"{name}_seed"] for name in ("random", "numpy", "pytorch")] == [2, 2, 2]
    assert pico_allen.load(tmp_path / "seed_1/model.tar.gz").predict("Pain fell.")["labels"]
    capsys.readouterr()
    command("compare", tmp_path / "gold.jsonl", tmp_path / "predictions.jsonl", "--format", "json")
    assert len(lines(tmp_path / "gold.jsonl")) == 4
    assert json.loads(capsys.readouterr().out)["abstracts"] == 2


def test_overlap_is_counted_unless_the_reader_excludes_it(command, tiny, tmp_path, capsys):
    config = json.loads(tiny.read_text())
    paths = {"own": config["train_data_path"], "leak": config["test_data_path"]}
    changes = {"dataset_reader.type": "mixed", "train_data_path": paths, "trainer.num_epochs": 1}
    command("cross_validate", tiny, "-s", tmp_path / "a", "--seeds", 1, "-o", json.dumps(changes))
    assert "2 of 2 test abstracts are also in the training data" in capsys.readouterr().err
    changes |= {"dataset_reader.exclude": [shutil.copy(paths["leak"], tmp_path)]}
    command("cross_validate", tiny, "-s", tmp_path / "b", "--seeds", 1, "-o", json.dumps(changes))
    assert summary(tmp_path / "b")["train_test_overlap"] == 0
    assert "left out 2 abstracts" in capsys.readouterr().err
    with pytest.raises(InputError, match="cannot be cut into folds; use --seeds"):
        command("cross_validate", tiny, "-s", tmp_path / "c", "-o", json.dumps(changes))


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--folds", 3, "-o", '{"trainer.num_epochs": 5}'], "num_epochs was 2 and is now 5"),
        (["--folds", 4], "folds was 3 and is now 4"),
        (["--folds", 3, "--fold-seed", 1], "seed was 0 and is now 1"),
        (["--seeds", 1], "protocol"),
    ],
)
def test_a_folder_holds_one_experiment(command, tiny, folds, flags, message):
    with pytest.raises(InputError, match=f"holds another experiment .*{message}"):
        command("cross_validate", tiny, "-s", folds, *flags)


def test_changed_data_is_another_experiment(command, tiny, tmp_path):
    train = Path(shutil.copy(json.loads(tiny.read_text())["train_data_path"], tmp_path))
    changes = json.dumps({"train_data_path": str(train), "trainer.num_epochs": 1})
    arguments = [tiny, "-s", tmp_path / "runs", "--seeds", 1, "--no-test", "-o", changes]
    command("cross_validate", *arguments)
    train.write_text(train.read_text() + "###9\nRESULTS\tPain fell.\n")
    with pytest.raises(InputError, match="data_checksum"):
        command("cross_validate", *arguments)


def test_a_busy_or_foreign_folder_and_an_absent_gpu_are_refused(command, tiny, tmp_path):
    with experiment_folder(tmp_path / "busy", {}), pytest.raises(InputError, match="in use"):
        command("cross_validate", tiny, "-s", tmp_path / "busy")
    with pytest.raises(InputError, match="holds other files"):
        command("cross_validate", tiny, "-s", tmp_path)
    with pytest.raises(InputError, match="no GPU 99"):
        command("cross_validate", tiny, "-s", tmp_path / "new", "--cuda-devices", 99)
