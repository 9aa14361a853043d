"""The commands with the real bundled models: nothing is lost from one to the next."""

import csv
import json
import sys
from pathlib import Path

import pytest

from pico_allen import api
from pico_allen.commands.main import main
from pico_allen.pipeline.settings import Settings
from pico_allen.predictors.labeller import Labeller
from pico_allen.review.index import Index

TRIAL = {
    "id": "1",
    "pmid": "1",
    "title": "Ginger for nausea in pregnancy: a randomised trial",
    "abstract": (
        "Background. Nausea is common in early pregnancy. "
        "Methods. We randomly assigned 70 pregnant women with nausea to ginger or placebo. "
        "The primary outcome was the nausea score after four days. "
        "Results. Nausea scores fell more with ginger than with placebo (p = 0.01). "
        "Conclusions. Ginger relieves nausea in pregnancy."
    ),
}


@pytest.fixture(scope="module")
def labeller():
    return Labeller()


@pytest.fixture
def run(labeller, monkeypatch, tmp_path, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Settings, "load_labeller", lambda *_: labeller)
    write("in.jsonl", TRIAL)

    def run(*words):
        assert main([*words[0].split(), *map(str, words[1:])]) == 0, capsys.readouterr().err
        return capsys.readouterr().out

    return run


@pytest.fixture
def labelled(run):
    run("label in.jsonl --output-file once.jsonl")
    return read("once.jsonl")


def write(name, record):
    Path(name).write_text(json.dumps(record) + "\n")


def read(name):
    return json.loads(Path(name).read_text(encoding="utf-8"))


def values(record, kind):
    return [(fact["value"], fact["origin"]) for fact in record["facts"] if fact["kind"] == kind]


def test_label_finds_roles_and_facts_and_gives_its_own_output_back(run, labelled):
    assert labelled["labels"][-1] == "CONCLUSIONS"
    assert values(labelled, "design")[0][0] == "Randomised trial"
    assert values(labelled, "sample_size")[0][0] == 70
    assert "ginger" in str(values(labelled, "intervention")).lower()
    run("label once.jsonl --output-file twice.jsonl")
    assert read("twice.jsonl") == labelled


@pytest.mark.parametrize("model", ["roles", "phrases"])
def test_predict_gives_its_own_output_back(run, model):
    run(f"predict {model} in.jsonl --output-file once.jsonl")
    run(f"predict {model} once.jsonl --output-file twice.jsonl")
    assert read("twice.jsonl") == read("once.jsonl")
    assert not any(key.startswith("gold") for key in read("twice.jsonl"))


def test_predict_ties_each_annotation_to_its_model(run, labelled):
    run("predict pico once.jsonl --output-file pico.jsonl")
    record = read("pico.jsonl")
    assert record["labels"] == labelled["pico_labels"]
    assert record["models"] == {name: labelled["models"][name] for name in ("pico", "phrases")}
    assert record["label_origins"] == {"labels": "pico"}


def test_corrections_in_jsonl_stand(run, labelled):
    start = labelled["abstract"].index("four days")
    corrected = {
        "phrases": [{"label": "O", "start": start, "end": start + 9}],
        "pico_labels": ["M"] * len(labelled["sentences"]),
    }
    write("edited.jsonl", labelled | corrected)
    assert "1 with your corrections kept" in run("label edited.jsonl --output-file again.jsonl")
    run("label again.jsonl --output-file thrice.jsonl")
    for record in (read("again.jsonl"), read("thrice.jsonl")):
        assert {key: record[key] for key in corrected} == corrected
        assert ("four days", "user") in values(record, "outcome")


def test_a_deleted_phrase_stays_deleted(run, labelled):
    write("edited.jsonl", labelled | {"phrases": labelled["phrases"][1:]})
    run("label edited.jsonl --output-file again.jsonl")
    assert read("again.jsonl")["phrases"] == labelled["phrases"][1:]


def test_corrected_cells_stand(run):
    def row_of(name):
        with open(name, encoding="utf-8-sig", newline="") as file:
            return next(csv.DictReader(file))

    run("label in.jsonl --output-file table.csv")
    row = row_of("table.csv") | {"Sample size": "67", "Outcome": "", "Results": "My summary."}
    with open("edited.csv", "w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([row, row.values()])
    run("label edited.csv --output-file again.csv")
    assert row_of("again.csv") == row


@pytest.mark.parametrize("extension", ["csv", "xlsx"])
def test_an_untouched_table_has_no_corrections(run, extension):
    run(f"label in.jsonl --output-file table.{extension}")
    assert "corrections" not in run(f"label table.{extension} --output-file again.jsonl")


def test_indexing_an_export_again_keeps_corrections(run, labelled):
    write("edited.jsonl", labelled | {"labels": ["OBJECTIVE"] * len(labelled["sentences"])})
    run("index review.db edited.jsonl")
    run("index review.db in.jsonl")
    with Index("review.db") as index:
        assert (len(index), index.count("objective:relieves")) == (1, 1)


def test_a_heading_is_not_a_hit(run):
    run("index review.db in.jsonl")
    with Index("review.db") as index:
        queries = ("background", "results", "conclusions:ginger", "intervention:ginger")
        assert list(map(index.count, queries)) == [0, 0, 1, 1]


def test_label_and_index_count_the_same_studies(run, fixtures):
    exports = sorted(
        path for path in (fixtures / "exports").iterdir() if "pubmed.x" not in path.name
    )
    run("label --deduplicate --output-file all.jsonl", *exports, *exports)
    run("index review.db", *exports, *exports)
    with Index("review.db") as index:
        assert 1 < len(index) == len(list(api.read("all.jsonl")))


def test_a_record_from_before_facts_has_the_same_row(labelled):
    older = {key: value for key, value in labelled.items() if key != "facts"}
    assert api.summarise(older) == api.summarise(labelled)


def test_workers_import_the_users_package(tmp_path, monkeypatch, fixtures):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path("my_encoder.py").write_text(
        "from allennlp.modules import Seq2VecEncoder\n"
        "from allennlp.modules.seq2vec_encoders import BagOfEmbeddingsEncoder\n"
        "Seq2VecEncoder.register('my_sum')(type('Sum', (BagOfEmbeddingsEncoder,), {}))\n"
    )
    write("in.jsonl", TRIAL)
    Path("fixtures").symlink_to(fixtures)
    overrides = {"model.sentence_encoder": {"type": "my_sum"}, "trainer.num_epochs": 1}
    mine = ["--include-package", "my_encoder"]
    config = str(fixtures / "configs/tiny.jsonnet")
    assert main(["train", config, "-s", "run", "-o", json.dumps(overrides), *mine]) == 0
    label = ["label", "in.jsonl", "--model", "run/model.tar.gz", *mine, "--output-file"]
    assert main([*label, "one.jsonl"]) == main([*label, "two.jsonl", "--workers", "2"]) == 0
    assert read("one.jsonl") == read("two.jsonl")
