import json
import os
import shutil
import tarfile
from pathlib import Path

import pytest
from allennlp.commands.train import train_model

import pico_allen
from pico_allen.predictors.labeller import Labeller
from pico_allen.pretrained import NAMES, resolve
from pico_allen.pretrained.packing import pack
from pico_allen.text.abstract import Abstract
from pico_allen.text.pdf_text import clean

PROSE = [
    "Falls are a leading cause of injury in later life.",
    "We aimed to test whether tai chi prevents falls in older adults.",
    "Participants were 240 adults aged over 70 years who lived at home.",
    "They received either tai chi classes twice a week or usual care for six months.",
    "The primary outcome was the number of falls at one year.",
    "The tai chi group had 31% fewer falls than the control group (P = 0.01).",
    "Tai chi may be a useful way to prevent falls in older adults.",
]


@pytest.fixture(scope="module")
def labeller():
    return Labeller()


def test_they_label_plain_prose(labeller):
    title = "Tai chi for older adults at risk of falls"
    (record,) = labeller.label(
        [Abstract.from_record({"title": title, "abstract": " ".join(PROSE)})]
    )
    assert record["labels"] == [
        "BACKGROUND",
        "OBJECTIVE",
        *["METHODS"] * 3,
        "RESULTS",
        "CONCLUSIONS",
    ]
    assert record["pico_labels"] == list("AAPIORC")
    found = {kind: [p["text"] for p in record["phrases"] if p["label"] == kind] for kind in "PIO"}
    for kind, words in {"P": "240 adults", "I": "tai chi", "O": "number of falls"}.items():
        assert any(words in text for text in found[kind])
    assert record["title_phrases"]
    assert all(title[p["start"] : p["end"]] == p["text"] for p in record["title_phrases"])
    assert list(record["models"]) == list(NAMES)


@pytest.mark.parametrize("name", NAMES)
def test_the_fast_path_agrees_with_allennlps(name, labeller, example_records):
    """Shared ids and no `Token`s, against tokens, instances and `forward`."""
    bare = [{"sentences": Abstract.from_record(each).bodies()} for each in example_records]
    combined = labeller.label(list(map(Abstract.from_record, bare)))
    predictor = pico_allen.load(name)
    reader = predictor._dataset_reader
    reader.indexer.pieces, reader.indexer._only_vectors = None, False
    instances = list(map(reader.text_to_instance, bare))
    for instance in instances:
        reader.apply_token_indexers(instance)
    for fast, slow in zip(combined, predictor._model.forward_on_instances(instances), strict=True):
        if name == "phrases":
            ours = [(each["label"], each["start"], each["end"]) for each in fast["phrases"]]
            assert ours == [each[:3] for each in slow["phrases"]] != []
        else:
            assert fast["pico_labels" if name == "pico" else "labels"] == slow["labels"]


def test_pasted_text_gets_the_labels_and_phrases_of_typed_text(labeller):
    typed = " ".join(PROSE).replace("falls at", "first falls at")
    pasted = typed.replace("fi", "ﬁ").replace("adults", "ad-\nults").replace("usual", "usu\u00adal")
    ours, theirs = labeller.label([Abstract.from_record(each) for each in (pasted, typed)])
    assert (ours["labels"], ours["pico_labels"]) == (theirs["labels"], theirs["pico_labels"])
    found = [pasted[each["start"] : each["end"]] for each in ours["phrases"]]
    assert [clean(each).text for each in found] == [each["text"] for each in theirs["phrases"]]
    assert any("ad-\nults" in each for each in found)


def test_a_title_gets_phrases_without_an_abstract(labeller):
    (record,) = labeller.label(
        [Abstract.from_record({"title": "Aspirin versus placebo for migraine"})]
    )
    assert record["labels"] == record["pico_labels"] == record["phrases"] == []
    assert any("Aspirin" in phrase["text"] for phrase in record["title_phrases"])


def test_a_users_archive_gives_its_plain_record(tiny_archive):
    (record,) = Labeller(str(tiny_archive)).label([Abstract.from_record("Pain fell.")])
    assert record.keys() == pico_allen.load(tiny_archive).predict("Pain fell.").keys() | {"models"}


def test_they_are_small_and_name_no_files():
    package = Path(pico_allen.__file__).parent
    bundled = [*package.rglob("*.tar.gz"), *package.rglob("*.npz")]
    assert len(bundled) > len(NAMES) and sum(map(os.path.getsize, bundled)) <= 30_000_000
    for name in NAMES:
        with tarfile.open(resolve(name)) as archive:
            config = archive.extractfile("config.json").read().decode()
        assert "_path" not in config and '"/' not in config


def test_evaluate_takes_a_name(allennlp, fixtures):
    done = allennlp("evaluate", "roles", fixtures / "corpora/headed_roles/train.txt")
    assert json.loads(done.stdout)["sentence_f1"] > 0.7


@pytest.mark.parametrize("start", ["pico", "phrases"])
def test_fine_tuning_needs_no_download_and_takes_new_labels(start, allennlp, fixtures, tmp_path):
    labels = ["WHY", "WHY", "P", "I", "O", "FOUND", "FOUND"]
    for split in ("train", "dev"):
        if start == "phrases":
            shutil.copy(fixtures / f"corpora/ebm_nlp/{split}.jsonl", tmp_path)
        else:
            lines = json.dumps({"sentences": PROSE, "labels": labels}) + "\n"
            (tmp_path / f"{split}.jsonl").write_text(lines * 24)
    variables = {"PICO_DATA": tmp_path, "PICO_START": start, "HF_HOME": tmp_path / "hub"}
    variables |= {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": tmp_path / "hub"}
    config = Path(fixtures.parent, "training_configs/bundled/fine_tune.jsonnet")
    done = allennlp("train", config, "-s", tmp_path / "run", env=os.environ | variables)
    assert done.returncode == 0, done.stderr
    output = pico_allen.load(tmp_path / "run/model.tar.gz").predict({"sentences": PROSE})
    if start == "phrases":
        assert any("usual care" in phrase["text"] for phrase in output["phrases"])
    else:
        assert output["labels"] == labels


@pytest.mark.parametrize("name", ["headed_roles/hsln_cnn", "bundled/phrases_start"])
def test_packing_calibrates_and_keeps_the_model(name, config_of, tmp_path):
    train_model(config_of(name, {"trainer.num_epochs": 3}), tmp_path)
    settings = pack(tmp_path, tmp_path / "small.tar.gz")
    full, small = (
        pico_allen.load(tmp_path / f"{each}.tar.gz")._model for each in ("model", "small")
    )
    assert small.temperature == settings["temperature"]
    for key, weight in small.state_dict().items():
        assert (full.state_dict()[key] - weight).abs().max() < 0.02
    sizes = [(tmp_path / f"{each}.tar.gz").stat().st_size for each in ("small", "model")]
    assert sizes[0] < sizes[1]


def test_roles_scores_on_real_prose(shared):
    from pico_allen.formats.readers.corpus import read_corpus

    abstracts = [each for each, _ in read_corpus(shared / "data/biorc800/dev.jsonl")]
    outputs = pico_allen.load("roles").label_abstracts(abstracts)
    right = [
        label in gold
        for abstract, output in zip(abstracts, outputs, strict=True)
        for gold, label in zip(abstract.labels, output["labels"], strict=True)
    ]
    assert sum(right) / len(right) > 0.87


@pytest.mark.parametrize(
    "text",
    [
        "We enrolled 40 adults. Pain fell.",
        "Sixty children were randomly assigned to honey or placebo. Cough was milder with honey.",
        "We reviewed the charts of 212 patients. Mortality was 14%.",
    ],
)
def test_a_lone_method_and_result_are_not_background(text, labeller):
    assert labeller.label([Abstract.from_record(text)])[0]["labels"] == ["METHODS", "RESULTS"]


def test_a_draft_without_conclusions_is_given_none(labeller):
    (record,) = labeller.label([Abstract.from_record(" ".join(PROSE[:-1]))])
    assert (record["labels"][-1], record["pico_labels"][-1]) == ("RESULTS", "R")


def test_inline_labels_leave_the_results_and_conclusions_free(labeller):
    labelled = ["Exclusion criteria: stroke and dementia.", "Primary end points: falls and pain."]
    text = " ".join([*PROSE[:4], *labelled, *PROSE[-2:]])
    labels = labeller.label([Abstract.from_record(text)])[0]["labels"]
    assert labels[-4:] == ["METHODS", "METHODS", "RESULTS", "CONCLUSIONS"]


def test_roles_and_pico_run_one_encoder_and_give_what_they_give_alone(labeller):
    roles, pico, _ = (each._model for each in labeller._predictors)
    assert pico.sentence_encoder is roles.sentence_encoder
    (record,) = labeller.label([Abstract.from_record(" ".join(PROSE))])
    alone = pico_allen.load("pico").predict(" ".join(PROSE))
    assert record["pico_probabilities"] == alone["probabilities"]


def test_the_arms_are_ranked_and_a_users_key_is_kept(labeller):
    given = {"abstract": " ".join(PROSE), "ranked_phrases": "mine"}
    (record,) = labeller.label([Abstract.from_record(given)])
    firsts = {each["label"]: each["text"] for each in reversed(record["ranked_phrases"])}
    assert "tai chi" in firsts["intervention"].lower() and "usual care" in firsts["comparator"]
    assert record["input ranked_phrases"] == "mine"
