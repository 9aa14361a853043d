import json
import math
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
import torch
from allennlp.commands.train import train_model
from allennlp.common.checks import ConfigurationError

import pico_allen


def test_it_learns_its_training_data(config_of, fixtures, tmp_path):
    train = str(fixtures / "corpora/headed_roles/train.txt")
    train_model(
        config_of("tiny", {"trainer.num_epochs": 25, "validation_data_path": train}), tmp_path
    )
    metrics = json.loads((tmp_path / "metrics.json").read_text())
    assert metrics["best_validation_sentence_f1"] == metrics["best_validation_span_f1"] == 1.0


def test_the_encoder_sees_only_real_sentences(untrained):
    model, batch = untrained("tiny")
    seen = []
    model.sentence_encoder.register_forward_hook(lambda _, __, out: seen.append(len(out)))
    model(**batch)
    mask = batch["sentences"]["mask"]
    assert sum(seen) == mask.sum() < mask.numel()


def test_slots_that_do_not_fit_are_refused(untrained):
    with pytest.raises(ConfigurationError, match="sentence_encoder is needed"):
        untrained("tiny", {"model.sentence_encoder": None})
    model, batch = untrained("nicta/jin_unlabelled_20k", {"model.virtual_adversarial": None})
    with pytest.raises(ConfigurationError, match="needs model.virtual_adversarial"):
        model(**batch)


def test_starting_weights_follow_their_labels_and_words(untrained, tiny_archive, tmp_path):
    corpus = tmp_path / "new.jsonl"
    record = {"sentences": ["Zebras of the plain.", "The end."], "labels": ["HARMS", "RESULTS"]}
    corpus.write_text(json.dumps(record) + "\n")
    paths = dict.fromkeys(
        ["train_data_path", "validation_data_path", "test_data_path"], str(corpus)
    )
    settings = {"dataset_reader.type": "jsonl", "model.initializer": {"archive": str(tiny_archive)}}
    new, _ = untrained("tiny", paths | settings | {"trainer.cuda_device": -1})
    old = pico_allen.load(tiny_archive)._model

    def word(model):
        return model.embedder.token_embedder_tokens.weight[model.vocab.get_token_index("the")]

    def stay(model):
        return model.decoder.transition_scores().diagonal()[model.labels.index("RESULTS")]

    assert new.labels == ["HARMS", "RESULTS"]
    assert torch.equal(word(new), word(old)) and stay(new) == stay(old)
    torch.testing.assert_close(new.contextualizer.state_dict(), old.contextualizer.state_dict())


def test_two_processes_train_adversarially_and_score_all_of_dev(config_of, allennlp, tmp_path):
    train = config_of("nicta/jin_bert")["train_data_path"]
    settings = {
        "distributed": {"cuda_devices": [-1, -1]},
        "trainer.num_epochs": 1,
        "model.adversarial": {"epsilon": 1, "weight": 1},
        "model.virtual_adversarial": {"epsilon": 1, "weight": 1},
        # Five abstracts, one a batch: the workers' shares are unequal.
        "validation_dataset_reader": config_of("nicta/jin_bert").as_dict()["dataset_reader"]
        | {"max_instances": 5},
        "validation_data_path": train,
        "validation_data_loader": {"batch_size": 1},
        "test_data_path": train,
    }
    config_of("nicta/jin_bert", settings).to_file(tmp_path / "config.json")
    done = allennlp("train", tmp_path / "config.json", "-s", tmp_path / "run")
    assert done.returncode == 0, done.stderr
    assert done.stderr.count("epoch  1/1") == 1
    scored = allennlp("evaluate", tmp_path / "run/model.tar.gz", train)
    alone, together = (
        json.loads(scored.stdout),
        json.loads((tmp_path / "run/metrics.json").read_text()),
    )
    for name in (name for name in alone if name.startswith(("sentence_", "span_"))):
        assert together["best_validation_" + name] == pytest.approx(alone[name])
        assert together["test_" + name] == pytest.approx(alone[name])


def test_training_killed_mid_epoch_recovers(config_of, allennlp, tmp_path):
    checkpoints = {"save_every_num_batches": 10, "keep_most_recent_by_count": 1}
    settings = {"data_loader.batches_per_epoch": 150, "trainer.checkpointer": checkpoints}
    config_of("tiny", settings).to_file(tmp_path / "config.json")
    run = tmp_path / "run"
    arguments = ["train", str(tmp_path / "config.json"), "-s", str(run)]
    command = [Path(sys.executable).with_name("allennlp"), *arguments]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        while not list(run.glob("training_state_e1_b[1-9]*.th")):
            assert process.poll() is None
            time.sleep(0.01)
        os.kill(process.pid, signal.SIGKILL)
    assert not (run / "model.tar.gz").exists()
    done = allennlp(*arguments, "--recover")
    assert done.returncode == 0, done.stderr
    assert "epoch  2/2" in done.stderr and "epoch  1/2" not in done.stderr
    assert len(done.stderr.splitlines()) < 10
    assert pico_allen.load(run / "model.tar.gz").predict("Pain fell.")["labels"] != [None]


@pytest.mark.parametrize("decoder", ["softmax", "crf", "bi_crf", "semi_crf"])
def test_a_class_weight_handicaps_its_label_in_training_only(untrained, decoder):
    settings = {"model.decoder": {"type": decoder}, "trainer.cuda_device": -1}
    plain, batch = untrained("tiny", settings)
    weighted, _ = untrained("tiny", settings | {"model.class_weights": {"RESULTS": 3}})
    assert weighted.state_dict().keys() == plain.state_dict().keys()

    def log_odds(model):
        """Of labelling every sentence RESULTS, against METHODS."""
        torch.manual_seed(0)
        distribution = model.distribution(batch["sentences"])
        only = torch.eye(len(model.labels), dtype=torch.bool)
        results, methods = (
            distribution.log_likelihood(only[model.labels.index(label)].expand(*mask.shape, -1))
            for label in ("RESULTS", "METHODS")
        )
        return results - methods

    mask = batch["sentences"]["mask"]
    handicap = log_odds(plain) - log_odds(weighted)
    torch.testing.assert_close(handicap, mask.sum(1) * math.log(3), atol=1e-4, rtol=0)
    torch.testing.assert_close(log_odds(plain.eval()), log_odds(weighted.eval()))


@pytest.mark.parametrize(
    ("weights", "cause"),
    [
        ({"HARMS": 2}, "unknown label 'HARMS'; the labels are"),
        ({"RESULTS": 0}, "'RESULTS' needs a weight above 0, not 0"),
        ({"RESULTS": -1}, "needs a weight above 0"),
        ({"RESULTS": "many"}, "class_weights"),
        ([1, 2], "class_weights"),
    ],
)
def test_faulty_class_weights_are_refused(untrained, weights, cause):
    with pytest.raises(ConfigurationError, match=cause):
        untrained("tiny", {"model.class_weights": weights})
