import gzip

import pytest

from pico_allen.errors import InputError
from pico_allen.experiments.pairing import read_gold, read_predictions


@pytest.fixture
def pair(jsonl):
    def labels(gold, predicted):
        found = read_predictions(
            jsonl("predicted.jsonl", predicted), read_gold(jsonl("gold", gold))
        )
        return ["".join(prediction.labels) for prediction in found]

    return labels


def test_ids_pair_in_any_order_and_under_any_name(pair, record):
    predicted = [{"pmid": 2, "labels": ["B"]}, {"abstract_id": "1", "labels": ["A", "A"]}]
    assert pair([record(1, "AB"), record(2, "A")], predicted) == ["AA", "B"]


@pytest.mark.parametrize("identifier", [0, None])
def test_repeated_or_absent_ids_pair_by_position_and_text(pair, record, identifier):
    gold = [record(1, "AB", id=identifier), record(2, "BA", id=identifier)]
    assert pair(gold, gold) == ["AB", "BA"]
    with pytest.raises(InputError, match=r"line 1: .*trial c.*trial b.*the text differs"):
        pair(gold, gold[::-1])


def test_another_tokenisation_is_the_same_text_but_another_number_is_not(pair):
    gold = [{"sentences": ["We gave 2.5 mg (daily)."], "labels": ["A"]}]
    assert pair(gold, [{"sentences": ["we gave @ mg ( daily ) ."], "labels": ["A"]}]) == ["A"]
    with pytest.raises(InputError, match="the text differs"):
        pair(gold, [{"sentences": ["We gave 3 mg (daily)."], "labels": ["A"]}])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda make: [], "no prediction for abstract 2 .*line 2"),
        (lambda make: [make(2, "AB"), make(3, "A")], "line 3: abstract 3 .*has no partner"),
        (lambda make: [make(2, "AB"), make(2, "AB")], "line 3: abstract 2 .*has no partner"),
        (lambda make: [make(5, "AB", id="2")], "line 2: abstract 2 .*the text differs"),
        (lambda make: [{"id": 2, "labels": ["A"]}], "abstract 2.* 1 labels for 2 gold"),
        (lambda make: [make(2, "AB") | {"labels": ["A"]}], "abstract 2 .*2 sentences but 1 label"),
        (lambda make: [{"id": 2}], "line 2: needs 'labels'"),
        (lambda make: [{"id": 2, "labels": [1.5, True]}], "line 2: needs 'labels'"),
        (lambda make: [["A", "B"]], "line 2: expected a JSON object"),
        (lambda make: [make(2, "AB", probabilities=[{"A": 1}])], "line 2: 'probabilities'"),
        (lambda make: [make(2, "AB", probabilities=[{"A": 1}, {"B": 70}])], "sentence 2 needs"),
        (
            lambda make: [make(2, "AB", sentences=["Step x", "of trial c. Step xx of trial c."])],
            "abstract 2 .*sentence 1 is split differently",
        ),
    ],
)
def test_a_mismatch_names_the_abstract(pair, record, change, message):
    with pytest.raises(InputError, match=message):
        pair([record(1, "A"), record(2, "AB")], [record(1, "A"), *change(record)])


def test_gold_needs_labels(jsonl):
    with pytest.raises(InputError, match="line 1: abstract 7 .*has no 'labels'"):
        read_gold(jsonl("gold.jsonl", [{"id": 7, "abstract": "Pain fell."}]))


@pytest.mark.parametrize("line", ["M\tWe ran it.", "DESIGN|M|We ran it."])
def test_gold_in_any_corpus_format_and_labels_of_another_scheme(tmp_path, jsonl, capsys, line):
    (tmp_path / "gold.gz").write_bytes(gzip.compress(f"###41\n{line}\n\n".encode()))
    predictions = jsonl("predicted.jsonl", [{"id": 41, "labels": ["METHODS"]}])
    assert read_predictions(predictions, read_gold(tmp_path / "gold.gz"))[0].labels == ["METHODS"]
    assert "gold never uses: METHODS" in capsys.readouterr().err
