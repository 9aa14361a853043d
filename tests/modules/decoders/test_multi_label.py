import logging
from itertools import combinations, product

import pytest
import torch
from allennlp.commands.train import train_model
from allennlp.common.checks import ConfigurationError

import pico_allen
from pico_allen.metrics.label_sets import LabelSetMetric
from pico_allen.modules.decoders import MultiLabelDecoder
from pico_allen.modules.label_loss import label_loss

NAMES = "ABC"


def batch_of(*abstracts):
    length = max(map(len, abstracts))
    rows = [[*each, *[None] * (length - len(each))] for each in abstracts]
    allowed = [[[not s or name in s for name in NAMES] for s in row] for row in rows]
    return {"names": list(abstracts), "allowed": torch.tensor(allowed)}


def weights_by_enumeration(decoder, states):
    """The probability of each sequence of sets, from the docstring's definition."""
    scores, learned, pairs = (
        decoder.feedforward(states),
        decoder.transitions,
        decoder.transitions_within,
    )

    def score(sets):
        total = learned.start[list(sets[0])].mean() + learned.end[list(sets[-1])].mean()
        for at, labels in enumerate(sets):
            total = total + scores[at, list(labels)].sum()
            total = total + sum(pairs[a, b] + pairs[b, a] for a, b in combinations(labels, 2)) / 2
            if at:
                total = total + learned.between[list(sets[at - 1])][:, list(labels)].mean()
        return total

    every = [each for size in (1, 2, 3) for each in combinations(range(3), size)]
    sequences = list(product(every, repeat=len(states)))
    chances = torch.stack(list(map(score, sequences))).softmax(0).tolist()
    return dict(zip(sequences, chances, strict=True))


@torch.no_grad()
def test_it_agrees_with_enumeration():
    torch.manual_seed(0)
    decoder = MultiLabelDecoder(4, 3)
    for weight in decoder.parameters():
        weight.normal_(std=0.4)
    states, mask = torch.randn(1, 3, 4), torch.ones(1, 3, dtype=torch.bool)
    chances, distribution = weights_by_enumeration(decoder, states[0]), decoder(states, mask)

    assert tuple(decoder.sets[i] for i in distribution.viterbi()[0]) == max(
        chances, key=chances.get
    )
    marginals = [
        sum(p for s, p in chances.items() if c in s[at]) for at in range(3) for c in range(3)
    ]
    found = decoder.label_marginals(distribution.marginals()).flatten().tolist()
    assert found == pytest.approx(marginals, abs=1e-5)
    # Every label at once is a set, and not the same as no label.
    gold = decoder.gold_sets(batch_of([("C", "A"), None, ("A", "B", "C")]))
    wanted = sum(p for s, p in chances.items() if (s[0], s[2]) == ((0, 2), (0, 1, 2)))
    assert (-label_loss(distribution, gold)).exp().item() == pytest.approx(wanted, rel=1e-4)


def test_a_set_that_is_too_large_allows_its_largest_subsets_and_says_so(caplog):
    decoder = MultiLabelDecoder(4, 3, most_labels=2)
    with caplog.at_level(logging.WARNING):
        allowed = decoder.gold_sets(batch_of([("A", "B", "C")]))["allowed"][0, 0]
    assert [s for s, fits in zip(decoder.sets, allowed, strict=True) if fits] == [
        (0, 1),
        (0, 2),
        (1, 2),
    ]
    assert "a sentence has 3 labels" in caplog.text


def test_too_many_sets_are_refused():
    with pytest.raises(ConfigurationError, match="gives 4,525 sets of 30 labels"):
        MultiLabelDecoder(4, 30)


def test_the_metrics_count_pairs_of_a_sentence_and_a_label():
    metric = LabelSetMetric(NAMES)
    metric([[["A", "B"], ["A"], ["C"], ["C"]]], [[("B", "A"), ("A", "B"), ("A",), None]])
    found = metric.get_metric(reset=True)
    assert (found["set_precision"], found["set_recall"]) == (3 / 4, 3 / 5)
    assert found["set_macro_f1"] == pytest.approx((4 / 5 + 2 / 3 + 0) / 3)
    assert (found["set_accuracy"], found["sentence_f1"]) == pytest.approx((1 / 3, 2 / 3))
    assert metric.get_metric(reset=True)["set_recall"] == 0


def test_it_learns_sets_and_predicts_them(config_of, fixtures, tmp_path):
    path = str(fixtures / "corpora/biorc800/train.jsonl")
    settings = {"dataset_reader": {"type": "jsonl"}, "model.decoder": {"type": "multi_label"}}
    settings |= {"train_data_path": path, "validation_data_path": path, "test_data_path": None}
    settings |= {
        "trainer.num_epochs": 20,
        "trainer.checkpointer": None,
        "trainer.optimizer.lr": 0.03,
        "trainer.validation_metric": "+set_f1",
    }
    train_model(config_of("tiny", settings), tmp_path)
    model = pico_allen.load(tmp_path / "model.tar.gz")
    records = model.predict(list(pico_allen.read(path)))
    gold, found = (
        [set(each) for r in records for each in r[key]] for key in ("gold_labels", "labels")
    )
    assert any(len(each) > 1 for each in gold) and found == gold
    for record in records:
        for label, first, last, _ in map(dict.values, record["segments"]):
            chances = record["probabilities"][first : last + 1]
            assert label == sorted(label, key=lambda name: -sum(row[name] for row in chances))
        assert not pico_allen.Document.from_json(record).is_corrected
    headed = model.predict("RESULTS: We randomised 40 adults. CONCLUSIONS: We aimed to test tea.")
    assert headed["labels"] == [["RESULTS"], ["CONCLUSIONS"]]
