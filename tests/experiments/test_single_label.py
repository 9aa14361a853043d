import json
from collections import Counter

import pytest

from pico_allen.errors import InputError
from pico_allen.experiments.pairing import read_gold
from pico_allen.experiments.single_label import keep_single_label


@pytest.fixture
def files(jsonl, record):
    """The one wrong prediction is on a sentence with two labels in the multi-label file."""
    gold = jsonl("gold.jsonl", [record(1, "BMR"), record(2, "BR")])
    predicted = jsonl("predicted.jsonl", [record(1, "BRR"), record(2, "BR")])
    several = [record(3, "B"), record(2, [["B"], None]), record(1, [["B"], ["M", "R"], ["R"]])]
    return gold, predicted, jsonl("several.jsonl", several)


def test_report_and_compare_score_the_subset(command, files, tmp_path, capsys):
    gold, predicted, several = files
    for options, expected in [([], 0.8), (["--single-label", several], 1.0)]:
        command("report", gold, predicted, "--output-dir", tmp_path, *options)
        assert json.loads((tmp_path / "report.json").read_text())["sentence_f1"] == expected
        capsys.readouterr()
        command("compare", gold, predicted, gold, *options)
        printed = capsys.readouterr()
        assert ("80.0" in printed.out) == (not options)
    assert "the 3 of 5 sentences" in printed.err


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ({1: "BMR"}, "several.jsonl: lacks abstract 2"),
        ({1: [["B", "M"]] * 3, 2: [["B", "M"]] * 2}, "gives no sentence exactly one label"),
    ],
)
def test_a_file_that_does_not_fit(labels, message, files, jsonl, record):
    several = jsonl("several.jsonl", [record(*each) for each in labels.items()])
    with pytest.raises(InputError, match=message):
        keep_single_label(read_gold(files[0]), several)


def test_the_subset_of_nicta_is_that_of_table_a5b(shared):
    folder = shared / "data/nicta_piboso"
    gold = keep_single_label(read_gold(folder / "test.txt"), folder / "multilabel/test.jsonl")
    counts = Counter(labels[0] for entry in gold for labels in entry.labels if labels)
    names = ["background", "population", "intervention", "outcome", "study design", "other"]
    assert [counts[name] for name in names] == [490, 69, 61, 948, 21, 303]
