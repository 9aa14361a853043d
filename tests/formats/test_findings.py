import csv

import pytest

from pico_allen.formats.writers import FORMATS, write

RECORD = {
    "title": "Aspirin",
    "abstract": "We enrolled 40 adults. Pain fell.",
    "sentences": ["We enrolled 40 adults.", "Pain fell."],
    "offsets": [[0, 22], [23, 33]],
    "labels": ["METHODS", "RESULTS"],
}
KEYS = ["phrases", "title_phrases", "labels", "probabilities", "pico_labels", "pico_probabilities"]


def row_of(record, folder):
    for extension in FORMATS:
        assert write([record], folder / f"out.{extension}") == 1
    with (folder / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        (row,) = csv.DictReader(file)
    return row


def test_corrected_findings_are_shown(tmp_path):
    corrected = {
        "labels": [["METHODS", "RESULTS"], "RESULTS"],
        "phrases": [{"label": "P", "start": 12, "end": 21}],
        "title_phrases": [{"label": "I", "start": 0, "end": 7, "text": "stale"}],
    }
    row = row_of(RECORD | corrected, tmp_path)
    assert (row["Population"], row["Intervention"]) == ("40 adults", "Aspirin")
    assert row["Methods"] == row["Population sentence"] == "We enrolled 40 adults."


@pytest.mark.parametrize("key", KEYS)
@pytest.mark.parametrize("value", ["mine", ["mine"], [{"mine": "x"}, 3], {"mine": 1}], ids=str)
def test_a_users_own_use_of_our_keys_stays_theirs(key, value, tmp_path):
    assert "mine" in row_of(RECORD | {key: value}, tmp_path)[f"input {key}"]
