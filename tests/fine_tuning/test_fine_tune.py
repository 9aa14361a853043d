import json
import logging
from collections import Counter

import pytest
from allennlp.commands.train import train_model
from allennlp.training import GradientDescentTrainer

import pico_allen
from pico_allen.commands.main import main
from pico_allen.corpora.splitting import split
from pico_allen.fine_tuning.data import read_data
from pico_allen.fine_tuning.label_plan import LabelPlan
from pico_allen.fine_tuning.tasks import SentenceTask
from pico_allen.formats.readers.corpus import read_corpus
from pico_allen.text.abstract import Abstract

ROLES = ["BACKGROUND", "OBJECTIVE", "METHODS", "RESULTS", "CONCLUSIONS"]
MINE = dict(zip(ROLES, ["why", "why", "how", "what", "so what"], strict=True))


@pytest.fixture(autouse=True)
def _elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(name, records):
    with open(name, "w") as file:
        file.writelines(json.dumps(record) + "\n" for record in records)
    return name


@pytest.fixture
def corpus(fixtures):
    """Writes a split of the fixture corpus, with the sentences whose labels are in `names`."""

    def make(names, part="train"):
        records = []
        for abstract, _ in read_corpus(fixtures / f"corpora/headed_roles/{part}.txt"):
            pairs = zip(abstract.record["sentences"], abstract.record["labels"], strict=True)
            sentences, labels = zip(*((s, names[n]) for s, n in pairs if n in names), strict=True)
            records.append({"id": abstract.id, "sentences": sentences, "labels": labels})
        return write(f"{part}.jsonl", records)

    return make


def test_new_labels_start_from_the_old_ones_that_they_meet(corpus, capsys, tmp_path):
    arguments = ["roles", corpus(MINE), "--test", corpus(MINE, "test"), "--epochs", "1"]
    assert main(["fine-tune", *arguments, "-s", "my run"]) == 0
    out, err = capsys.readouterr()
    assert "how from METHODS" in err and "allennlp predict 'my run/model.tar.gz'" in out
    scores = json.loads((tmp_path / "my run/scores.json").read_text())
    # One step could not teach fresh weights this.
    assert scores["before"]["test"]["sentence_f1"] > 0.8 < scores["after"]["test"]["sentence_f1"]
    assert f"{100 * scores['after']['test']['span_f1']:.1f}" in out
    assert pico_allen.load("my run/model.tar.gz").label_names == ["why", "how", "what", "so what"]
    assert main(["compare", *(f"my run/test{end}.jsonl" for end in ("", "_before", "_after"))]) == 0
    capsys.readouterr()
    assert main(["model-card", "my run/model.tar.gz", "--json"]) == 0
    uses = {entry["use"]: entry for entry in json.loads(capsys.readouterr().out)["data"]}
    assert uses["starting model"]["sha256"] and uses["source"]["file"].endswith("test.jsonl")


def test_labels_that_the_data_lacks_stay_and_are_still_predicted(corpus, example_records):
    two = corpus({"METHODS": "Methods", "RESULTS": "results "})
    result = pico_allen.fine_tune(
        "roles", two, "run", epochs=3, overrides={"trainer.optimizer.lr": 3e-3}
    )
    model = pico_allen.load(result.archive)
    assert model.label_names == ROLES
    found = {label for record in model.predict(example_records) for label in record["labels"]}
    assert {"CONCLUSIONS", "OBJECTIVE"} <= found


def test_unmarked_labels_get_no_gradient(untrained):
    model, batch = untrained("tiny", {"model.unmarked_labels": ["OBJECTIVE"]})
    at = model.labels.index("OBJECTIVE")
    batch["labels"]["allowed"] |= batch["labels"]["allowed"][..., at, None]
    model(**batch)["loss"].backward()
    gradient = model.decoder.feedforward.output.bias.grad.abs()
    assert gradient[at] < 1e-12 < gradient.max()


def test_the_released_config_keeps_the_labels_too(corpus, config_of, tmp_path):
    for part in ("train", "dev"):
        corpus({"METHODS": "METHODS", "RESULTS": "RESULTS"}, part)
    params = config_of("bundled/fine_tune", {"trainer.num_epochs": 1}, PICO_DATA=str(tmp_path))
    train_model(params, "run")
    assert sorted(pico_allen.load("run/model.tar.gz").label_names) == sorted(ROLES)


@pytest.mark.parametrize(
    ("names", "labels"),
    [({"P": "who", "I": "drug"}, {"who", "drug"}), ({"P": "p"}, {"P", "I", "O"})],
)
def test_phrases(names, labels, fixtures):
    records = []
    for abstract, _ in read_corpus(fixtures / "corpora/ebm_nlp/train.jsonl"):
        kept = [
            p | {"label": names[p["label"]]}
            for p in abstract.record["phrases"]
            if p["label"] in names
        ]
        records.append(abstract.record | {"phrases": kept})
    result = pico_allen.fine_tune("phrases", write("mine.jsonl", records), "run", epochs=1)
    model = pico_allen.load(result.archive)
    assert set(model.label_names) == labels
    assert result.after["dev"]["word_f1"] > 0.3
    assert {each["label"] for r in model.predict(records) for each in r["phrases"]} == labels


@pytest.mark.parametrize("name", ["tiny", "nicta/light", "nicta/jin_bert", "nicta/yamada"])
def test_any_archive_goes_on_from_its_own_weights(name, corpus, config_of, fixtures):
    train_model(config_of(name, {"trainer.num_epochs": 1}), "start")
    start = pico_allen.load("start/model.tar.gz")
    mine = corpus(dict(zip(ROLES, start.label_names, strict=False)))
    still = {"trainer.optimizer": {"type": "sgd", "lr": 0.0}}
    result = pico_allen.fine_tune("start/model.tar.gz", mine, "run", epochs=1, overrides=still)
    before, after = (
        dict(m._model.named_parameters()) for m in (start, pico_allen.load(result.archive))
    )
    assert before.keys() == after.keys() and all(before[key].equal(after[key]) for key in before)


def test_multi_label(tiny_archive, fixtures):
    path = fixtures / "corpora/biorc800/train.jsonl"
    result = pico_allen.fine_tune(tiny_archive, path, "run", epochs=1, multi_label=True)
    assert "set_f1" in result.after["dev"]
    assert isinstance(pico_allen.load(result.archive).predict("Pain fell.")["labels"][0], list)


def test_one_corrected_abstract_from_the_page_will_do(tiny_archive, caplog):
    record = {"id": "corrected-1", "sentences": ["We gave tea.", "It helped.", "Funded by X."]}
    path = write("corrections.jsonl", [record | {"labels": ["METHODS", "RESULTS", None]}])
    with caplog.at_level(logging.WARNING):
        assert pico_allen.fine_tune(tiny_archive, path, "run", epochs=1).sizes["train"] == 1
    assert "too few to hold any out" in caplog.text


def test_an_interrupted_run_goes_on(corpus, tiny_archive, monkeypatch):
    def stop_in_second_epoch(trainer, epoch):
        if epoch:
            raise InterruptedError
        return train_epoch(trainer, epoch)

    train_epoch, mine = GradientDescentTrainer._train_epoch, corpus(MINE)
    with monkeypatch.context() as patch, pytest.raises(InterruptedError):
        patch.setattr(GradientDescentTrainer, "_train_epoch", stop_in_second_epoch)
        pico_allen.fine_tune(tiny_archive, mine, "run", epochs=2)
    with pytest.raises(pico_allen.InputError, match="begun on other data"):
        pico_allen.fine_tune(tiny_archive, corpus(MINE, "dev"), "run", epochs=2, recover=True)
    recovered = pico_allen.fine_tune(tiny_archive, mine, "run", epochs=2, recover=True)
    whole = pico_allen.fine_tune(tiny_archive, mine, "whole", epochs=2)
    one, other = (
        pico_allen.load(each.archive).predict("Pain fell.") for each in (recovered, whole)
    )
    assert one["probabilities"][0] == pytest.approx(other["probabilities"][0], abs=1e-5)


def test_faults_are_one_line_and_leave_no_folder(corpus, tiny_archive, tmp_path, capsys):
    mine = corpus(MINE)
    (tmp_path / "papers").mkdir()
    (tmp_path / "papers/thesis.txt").write_text("Mine.")
    (tmp_path / "old").mkdir()
    for arguments, cause in [
        (
            [write("a.jsonl", [{"abstract": "Tea."}]), "-s", "run"],
            "a.jsonl, line 1: has no sentence",
        ),
        ([mine, "--dev", mine, "-s", "run"], "no abstract that is not also in the dev"),
        ([mine, "--dev-share", "15", "-s", "run"], "between 0 and 1"),
        ([mine, "-s", "run", "--recover"], "holds no fine-tuning"),
        ([mine, "-s", "papers"], "is not empty"),
        ([mine, "-s", "papers", "--force"], "not a training folder"),
        ([write("old/config.json", []), "-s", "old", "--force"], "which --force would delete"),
    ]:
        assert main(["fine-tune", str(tiny_archive), *arguments]) == 1
        message = capsys.readouterr().err
        assert cause in message and message.count("\n") == 1
    assert not (tmp_path / "run").exists() and (tmp_path / "papers/thesis.txt").exists()


def test_spellings_of_a_new_label_are_one_label():
    plan = LabelPlan.of(Counter({"Aim ": 1, "aim": 5, "Results": 2}), ROLES)
    assert (plan.labels, plan.spellings["Aim "], plan.is_new) == (["aim", "Results"], "aim", True)


def test_a_mistyped_label_is_named(caplog):
    path = write(
        "mine.jsonl", [{"sentences": ["Tea.", "Pain."], "labels": ["Methdos", "Results."]}]
    )
    with caplog.at_level(logging.WARNING):
        read_data({"train": [path]}, SentenceTask(multi_label=False), ROLES, dev_share=0.1)
    assert "line 1: the rare label 'Methdos' is kept; is it a slip for 'METHODS'?" in caplog.text
    assert "'Results.' is kept" not in caplog.text


def test_the_split_is_stable_and_keeps_copies_together():
    words = [a + b + c for a in "abcdefg" for b in "hijklmn" for c in "opqrst"]
    texts = [
        f"We gave {word} to adults in clinics for a year. {word} eased their aching backs at night."
        for word in words
    ]
    abstracts = [Abstract.from_record({"sentences": text.split(". ")}) for text in texts]
    longer = [
        Abstract.from_record({"sentences": [*each.record["sentences"], "Good."]})
        for each in abstracts
    ]
    few, many = split(abstracts[:100], {"dev": 0.2}), split(abstracts[::-1] + longer, {"dev": 0.2})
    assert all(each in many[part] for part in few for each in few[part])
    assert 0.12 < len(many["dev"]) / len(abstracts) / 2 < 0.28
    assert all(
        (a in many["dev"]) == (b in many["dev"]) for a, b in zip(abstracts, longer, strict=True)
    )
    assert [len(part) for part in split(abstracts[:3], {"dev": 0.01, "test": 0.01}).values()] == [
        1
    ] * 3
    unlucky = split(many["dev"][:3], {"dev": 0.2})
    assert (len(unlucky["train"]), len(unlucky["dev"])) == (2, 1)
