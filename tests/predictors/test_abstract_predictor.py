import json

import pytest
from allennlp.data import DatasetReader
from allennlp.predictors import Predictor

import pico_allen
from pico_allen.text.abstract import Abstract

TEXT = (
    "We enrolled 40 adults 😀. CONCLUSIONS: We drew lots. METHODS: Pain fell. © 2020 Example Press."
)


@pytest.fixture(scope="module")
def predictor(tiny_archive):
    return pico_allen.load(tiny_archive)


def test_the_contract(predictor):
    output = predictor.predict({"id": 7, "abstract": TEXT, "mine": [1]})
    assert (output["id"], output["mine"], output["abstract"]) == (7, [1], TEXT)
    assert [TEXT[start:end] for start, end in output["offsets"]] == output["sentences"]
    assert output["labels"][1:] == ["CONCLUSIONS", "METHODS", None]
    assert output["probabilities"][1]["CONCLUSIONS"] == 1.0 and output["probabilities"][3] is None
    assert sum(output["probabilities"][0].values()) == pytest.approx(1, abs=1e-4)
    assert output["segments"][-1] == {"label": "METHODS", "first": 2, "last": 2, "probability": 1.0}


def test_no_model_sees_a_heading(predictor, tiny_archive):
    bare = predictor.predict(
        {"sentences": ["We enrolled 40 adults 😀.", "We drew lots.", "Pain fell."]}
    )
    ignoring = pico_allen.load(tiny_archive, ignore_headings=True).predict(TEXT)
    presplit = predictor.predict({"sentences": ignoring["sentences"][:3]})
    assert ignoring["probabilities"][:3] == presplit["probabilities"] == bare["probabilities"]


def test_sections_are_constrained_and_unknown_headings_are_not(predictor):
    sections = [
        {"heading": "Zebras", "text": "One thing."},
        {"heading": "Results", "text": "A. Bee."},
    ]
    output = predictor.predict({"sections": sections})
    assert min(output["probabilities"][0].values()) > 0
    assert set(output["labels"][1:]) == {"RESULTS"}


def test_records_without_text_keep_their_place(predictor):
    outputs = predictor.predict(
        [{"id": 1}, "Pain fell.", {"sentences": ["", "Pain fell."], "labels": [None, "X"]}]
    )
    assert outputs[0]["labels"] == outputs[0]["segments"] == outputs[0]["sentences"] == []
    assert outputs[2]["labels"] == [None, *outputs[1]["labels"]]
    assert outputs[2]["gold_labels"] == [None, "X"]


def test_500_sentences_work_and_do_not_change_their_neighbours(predictor, example_records):
    long = " ".join(f"Patient number {n} slept well." for n in range(500))
    outputs = predictor.predict([*example_records * 4, long])
    assert len(outputs[-1]["labels"]) == 500
    assert outputs[0]["labels"] == predictor.predict(example_records[0])["labels"]


def test_allennlps_own_routes_agree(predictor, tiny_archive, example_records):
    record = {"sentences": predictor.predict(example_records[0])["sentences"]}
    expected = predictor.predict(record)
    theirs = Predictor.from_path(tiny_archive)
    instance = theirs._json_to_instance(record)
    assert theirs.predict_json(record) == theirs.predict_instance(instance) == expected
    theirs._dataset_reader.apply_token_indexers(instance)
    assert theirs._model.forward_on_instance(instance)["labels"] == expected["labels"]


def test_corrected_output_trains_on_what_prediction_saw(predictor, tmp_path):
    output = predictor.predict(TEXT)
    output["labels"][0] = "OBJECTIVE"
    (tmp_path / "fixed.jsonl").write_text(json.dumps(output) + "\n")
    reader = DatasetReader.by_name("jsonl")()
    (instance,) = reader.read(str(tmp_path / "fixed.jsonl"))
    assert instance["sentences"].texts == Abstract.from_record(TEXT).bodies()
    assert instance["labels"].labels == [("OBJECTIVE",), ("CONCLUSIONS",), ("METHODS",)]


def test_normalisation_travels_in_the_archive(config_of, tmp_path):
    from allennlp.commands.train import train_model

    train_model(config_of("pubmed_20k/mlp", {"trainer.num_epochs": 1}), tmp_path)
    raw, processed = pico_allen.load(tmp_path / "model.tar.gz").predict(
        ["We saw 40.5 adults (12%).", "We saw @ adults ( @ % ) ."]
    )
    assert raw["probabilities"] == processed["probabilities"]
    assert raw["sentences"] == ["We saw 40.5 adults (12%)."]


def test_a_bad_record_is_numbered(predictor):
    with pytest.raises(pico_allen.InputError, match="record 2"):
        predictor.predict(["Fine.", {"abstract": 5}])
