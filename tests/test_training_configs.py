"""Every shipped config trains on the fixtures, archives, reloads and predicts."""

import json
import re
import shutil
from pathlib import Path

import pytest
import torch
from allennlp.commands.train import train_model
from allennlp.data import Batch
from allennlp.nn.util import move_to_device

import pico_allen

FOLDER = Path(__file__).resolve().parents[1] / "training_configs"
CONFIGS = sorted(
    path.relative_to(FOLDER).with_suffix("").as_posix()
    for path in FOLDER.glob("*/*.jsonnet")
    # fine_tune needs data of its own and pretraining predicts nothing: each has its own tests.
    if path.parent.name not in ("spaces", "pretraining") and path.stem != "fine_tune"
)


@pytest.fixture(scope="module")
def built(allennlp, fixtures, tmp_path_factory):
    folder = tmp_path_factory.mktemp("built")
    source = fixtures / "corpora/structured_abstracts/train.jsonl"
    for scheme in ("roles", "pico"):
        done = allennlp(
            "build-corpus", source, "--scheme", scheme, "--output-dir", folder / "corpora" / scheme
        )
        assert done.returncode == 0, done.stderr
    marked = {"text": "Nurses napped at night.", "phrases": [{"label": "P", "start": 0, "end": 6}]}
    (folder / "corpora/marked_trials.jsonl").write_text(json.dumps(marked))
    return str(folder)


@pytest.mark.parametrize("name", CONFIGS)
def test_config(name, config_of, built, example_records, tmp_path):
    params = config_of(name, {"trainer.num_epochs": 1}, PICO_RUNS=built)
    params["model"].pop("initializer", None)
    if name == "biorc800/multi_label":  # None of the few fixtures falls in its dev tenths.
        del params["dataset_reader"]["corpora"]["dev"]
    model = train_model(params, tmp_path, force=True, return_model=True)
    predictor = pico_allen.load(
        tmp_path / "model.tar.gz", cuda_device=model._get_prediction_device()
    )

    reader = predictor._dataset_reader
    instances = list(
        reader.read(config_of(name, PICO_RUNS=built).as_dict()["validation_data_path"])
    )
    batch = Batch(instances)
    batch.index_instances(model.vocab)
    tensors = move_to_device(batch.as_tensor_dict(), predictor.cuda_device)
    trained, reloaded = model.eval()(**tensors), predictor._model(**tensors)
    torch.testing.assert_close(reloaded["loss"], trained["loss"], rtol=1e-4, atol=1e-5)

    model.train().zero_grad()
    model(**tensors)["loss"].backward()
    assert [n for n, w in model.named_parameters() if w.requires_grad and w.grad is None] == []

    if name == "ebm_nlp/crf_tagger":
        output = predictor.predict_instance(instances[0])
        assert len(output["tags"]) == len(instances[0]["tokens"])
        return
    together = predictor.predict(example_records)
    alone = predictor.predict(example_records[1])
    if "phrases" in alone:
        assert [p["text"] for p in alone["phrases"]] == [p["text"] for p in together[1]["phrases"]]
        return
    assert alone["labels"] == together[1]["labels"]
    assert set().union(*pico_allen.Document.from_json(alone).labels.every) <= set(model.labels)
    for one, other in zip(alone["probabilities"], together[1]["probabilities"], strict=True):
        assert one == pytest.approx(other, abs=1e-4)


@pytest.mark.parametrize(
    "override",
    [
        {"model.contextualizer": None},
        {"model.decoder": {"type": "softmax"}},
        {"model.sentence_encoder.pooling": "max"},
        {"model.sentence_encoder.pooling": "mean"},
        {"model.sentence_encoder.encoder": {"type": "bigru", "hidden_size": 5}},
        {"model.sentence_encoder": {"type": "cnn", "num_filters": 3, "ngram_filter_sizes": [1]}},
        {"model.contextualizer": {"type": "gru", "hidden_size": 7, "bidirectional": True}},
        {"model.decoder": {"type": "semi_crf"}},
        {"model.decoder": {"type": "semi_crf", "span_scorer": {"type": "mlp"}}},
    ],
    ids=str,
)
def test_one_override_changes_one_slot(override, untrained):
    plain, _ = untrained("nicta/jin")
    model, batch = untrained("nicta/jin", override)
    assert repr(model) != repr(plain) or model.sentence_encoder.get_output_dim() != 450
    model(**batch)["loss"].backward()
    assert all(
        weight.grad.isfinite().all() for weight in model.parameters() if weight.requires_grad
    )


def test_without_pico_data_corpora_come_from_their_public_addresses(config_of):
    for corpus in ("nicta", "pubmed_20k", "pubmed_pico", "csabstruct"):
        params = config_of(f"{corpus}/hsln_cnn", PICO_DATA="")
        assert params["train_data_path"].startswith("https://raw.githubusercontent.com/")


def test_light_configs_need_no_download(config_of):
    light = [name for name in CONFIGS if re.search(r"/(light|hsln|jin$|crf_tagger)", name)]
    assert len(light) > 20
    for name in light:
        config = config_of(name).as_dict(quiet=True)
        assert "model_name" not in str(config), name
        assert "'pretrained_file': 'biomedical'" in str(config), name


def test_yamada_has_the_size_and_epochs_of_the_paper(untrained, config_of, tmp_path):
    # Only the encoder's width matters here, and its weights are not part of the model.
    folder = shutil.copytree(
        config_of("nicta/yamada")["model"]["embedder"]["model_name"], tmp_path / "bert"
    )
    settings = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(settings | {"hidden_size": 768}))
    for name, ours, table_5 in [
        ("yamada", 329_248, 328_872),
        ("yamada_bilstm_crf", 329_380, 329_069),
    ]:
        model, _ = untrained(f"nicta/{name}", {"model.embedder.model_name": str(folder)})
        count = sum(weight.numel() for weight in model.parameters())
        assert count == ours
        # PyTorch's LSTM has a second bias vector, which adds nothing to the first.
        spare = sum(w.numel() for key, w in model.named_parameters() if "bias_hh" in key)
        assert abs(count - spare - table_5) < 100
    names = [f"{c}/{s}" for c in ("pubmed_20k", "nicta") for s in ("yamada", "yamada_bilstm_crf")]
    assert [config_of(name)["trainer"]["num_epochs"] for name in names] == [60, 30, 99, 19]
