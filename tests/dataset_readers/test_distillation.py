import json
import random

import pytest
import torch
from allennlp.commands.train import train_model
from allennlp.common import Params
from allennlp.common.checks import ConfigurationError
from allennlp.data import Batch, DatasetReader, Vocabulary

import pico_allen
import pico_allen.components
from pico_allen.modules.label_loss import label_loss
from pico_allen.structure.chain import ChainDistribution

SENTENCES = ["Tea was given to forty adults.", "Pain fell."]
GOLD = {"sentences": ["Coffee was served.", "Sleep was short."], "labels": ["A", "B"]}
PHRASE = {"label": "I", "start": 0, "end": 3}


@pytest.fixture
def batch_of(tmp_path):
    def read(teacher, gold=None, weight=1.0, **settings):
        paths = {}
        for name, record in (("teacher", teacher), ("gold", gold)):
            if record:
                paths[name] = str(tmp_path / f"{name}.jsonl")
                (tmp_path / f"{name}.jsonl").write_text("\n" + json.dumps(record) + "\n")
        usual = {"type": "distillation", "labels": ["A", "B", "C"]}
        reader = DatasetReader.from_params(
            Params(usual | {"teachers": {"teacher": {"weight": weight}}} | settings)
        )
        batch = Batch(list(reader.read(paths)))
        batch.index_instances(Vocabulary.from_instances(batch))
        return batch

    return read


def taught(*rows):
    return {"sentences": SENTENCES, "probabilities": list(rows)}


def test_the_loss_is_the_cross_entropy_with_the_teacher_beside_the_gold_loss(batch_of):
    random.seed(0)
    torch.manual_seed(0)
    for _ in range(5):
        table = torch.rand(2, 3).mul(4).softmax(1)
        teacher = taught(*(dict(zip("ABC", row, strict=True)) for row in table.tolist()))
        labels = batch_of(teacher, GOLD, weight=0.25, draws=500).as_tensor_dict()["labels"]
        scores = torch.randn(2, 2, 3).log_softmax(2)
        loss = label_loss(ChainDistribution(scores, torch.ones(2, 2, dtype=torch.bool)), labels)
        expected = -(scores[0, 0, 0] + scores[0, 1, 1] + 0.25 * (table * scores[1]).sum()) / 2
        assert loss.item() == pytest.approx(expected.item(), abs=0.005)


def test_few_draws_are_unbiased(batch_of):
    random.seed(0)
    batch = batch_of(taught({"A": 0.9, "C": 0.1}, None), draws=2)
    draws = torch.cat([batch.as_tensor_dict()["labels"]["draws"] for _ in range(400)])
    shares = draws.float().mean(0)[0].tolist()
    assert shares == [pytest.approx([0.9, 0, 0.1], abs=0.03), [1, 1, 1]]


def test_a_teacher_of_other_labels_is_mapped(batch_of):
    corpora = {"teacher": {"label_map": {"X": ["A", "C"], "Y": ["B"]}}}
    batch = batch_of(taught({"X": 1}, {"Y": 1}), corpora=corpora, draws=1)
    assert batch.as_tensor_dict()["labels"]["draws"].tolist() == [[[[1, 0, 1], [0, 1, 0]]]]


def test_gold_labels_outrank_the_teachers(batch_of):
    batch = batch_of(taught({"C": 1}, {"C": 1}), GOLD | {"sentences": SENTENCES})
    labels = batch.as_tensor_dict()["labels"]
    assert labels["names"] == [[("A",), ("B",)]] and "draws" not in labels


def test_a_phrases_words_get_its_probability(batch_of):
    teacher = {"abstract": "Tea helps.", "phrases": [PHRASE | {"probability": 0.75}]}
    gold = {"abstract": "Gin harms.", "phrases": [PHRASE]}
    batch = batch_of(teacher, gold, weight=0.5, type="phrase_distillation", labels=["I"])
    found = [
        (e.targets[:, 0].tolist(), e.weight) for e in batch.as_tensor_dict()["example"].examples
    ]
    assert found == [([1, 0, 0], 1), ([0.75, 0, 0], 0.5)]


@pytest.mark.parametrize(
    ("teacher", "cause"),
    [
        (taught({"A": 1}, {"P": 1}), "item 2 .* unknown label 'P'; the labels are A, B, C"),
        (taught({"A": 1}), "an item for each of 2 sentences"),
        (taught({"A": 1}, {"A": 0.5}), "sums to 0.5, not 1"),
        (taught({"A": 1}, {"A": 60, "B": 40}), "probability from 0 to 1, not 60"),
        (taught({"A": 1}, {"A": "1"}), "probability from 0 to 1, not '1'"),
        (taught({"A": 1}, [1, 0, 0]), "must be null, or an object"),
        (GOLD, 'has no "probabilities"'),
        ({"abstract": "Tea.", "phrases": [PHRASE]}, "probability from 0 to 1, not None"),
        ({"abstract": "Tea.", "phrases": [PHRASE | {"label": "Z"}]}, "unknown label 'Z'"),
    ],
)
def test_soft_labels_that_do_not_fit_name_their_line(teacher, cause, batch_of):
    kind = {"type": "phrase_distillation", "labels": ["I"]} if "phrases" in teacher else {}
    with pytest.raises(pico_allen.InputError, match=f"teacher.jsonl, line 2: .*{cause}"):
        batch_of(teacher, **kind)


def test_a_misspelt_teacher_is_not_taken_for_gold(batch_of):
    with pytest.raises(ConfigurationError, match="names 'taecher', but the data path has only"):
        batch_of(GOLD, teachers={"taecher": {}})


def test_a_student_learns_a_real_teachers_output(config_of, fixtures, tmp_path):
    records = list(pico_allen.read(fixtures / "corpora/unlabelled/abstracts.jsonl"))
    said = pico_allen.load("roles").predict(records)
    (tmp_path / "said.jsonl").write_text("".join(json.dumps(each) + "\n" for each in said))
    reader = {"type": "distillation", "teachers": {"roles": {}}, "draws": 2}
    settings = {
        "dataset_reader": reader | {"labels": list(said[0]["probabilities"][0])},
        "train_data_path": {"roles": str(tmp_path / "said.jsonl")},
        "validation_data_path": str(tmp_path / "said.jsonl"),
        "trainer.num_epochs": 20,
    }
    train_model(config_of("tiny", settings), tmp_path / "run")
    learned = pico_allen.load(tmp_path / "run/model.tar.gz").predict(records)
    pairs = [
        p
        for a, b in zip(said, learned, strict=True)
        for p in zip(a["labels"], b["labels"], strict=True)
    ]
    assert sum(one == other for one, other in pairs) >= 0.9 * len(pairs)


def test_a_cut_abstract_keeps_the_teachers_labels_of_its_sentences(batch_of):
    cuts = {"closing_label": "C", "ending": 1.0}
    labels = batch_of(taught({"B": 1.0}, {"C": 1.0}), cuts=cuts).as_tensor_dict()["labels"]
    assert labels["draws"][0].tolist() == [[[False, True, False]]]
