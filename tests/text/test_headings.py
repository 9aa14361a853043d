import json

import pytest

from pico_allen.errors import InputError
from pico_allen.text.headings import BUILT_IN_MAPS, HeadingMap


@pytest.mark.parametrize(
    ("scheme", "heading", "labels"),
    [
        ("pico", "METHODS", "P I O M"),
        ("pico", "Patients and Methods", "P I O M"),
        ("pico", "PARTICIPANTS", "P"),
        ("pico", "DESIGN, SETTING, AND PARTICIPANTS", "M P"),
        ("pico", "Main Outcome Measure(s):", "O"),
        ("pico", "MEASUREMENTS AND MAIN RESULTS", "O R"),
        ("pico", "Background & Aims", "A"),
        ("pico", "PATIENT SUMMARY", "C"),
        ("roles", "Results", "RESULTS"),
        ("roles", "BACKGROUND/OBJECTIVES", "BACKGROUND OBJECTIVE"),
        ("roles", "Authors’ conclusions", "CONCLUSIONS"),
        ("roles", "IMPLICATIONS FOR PATIENTS", "CONCLUSIONS"),
        ("roles", "SUMMARY OF BACKGROUND DATA", "BACKGROUND"),
        ("nicta", "PATIENTS", "population"),
        ("csabstruct", "Approach", "method"),
    ],
)
def test_built_in_maps(scheme, heading, labels):
    assert HeadingMap.load(scheme).labels_for(heading) == set(labels.split())


@pytest.mark.parametrize(
    "heading", [None, "", "MAIN", "UNLABELLED", "HARMS IN PATIENTS", "CASE REPORT AND RESULTS"]
)
def test_other_headings_set_no_constraint(heading):
    assert HeadingMap.load("pico").labels_for(heading) is None


def test_design_alone_holds_all_the_methods():
    sections = HeadingMap.load("pico").labels_for_sections
    assert sections(["AIM", "DESIGN", "DESIGN", None]) == [{"A"}, set("PIOM"), set("PIOM"), None]
    assert sections(["DESIGN", "PATIENTS"]) == [{"M"}, {"P"}]


def test_the_pico_map_allows_the_labels_of_the_headed_corpus(shared):
    lines = (shared / "data/headed_pico/train.txt").read_text(encoding="utf-8").splitlines()
    rows = [line.split("|")[:2] for line in lines if "|" in line]
    allowed = HeadingMap.load("pico").labels_for
    assert sum(label in (allowed(heading) or ()) for heading, label in rows) > 0.995 * len(rows)


@pytest.mark.parametrize("scheme", BUILT_IN_MAPS)
def test_a_map_survives_a_file(scheme, tmp_path):
    original = HeadingMap.load(scheme)
    (tmp_path / "map.json").write_text(json.dumps(original.to_dict()), encoding="utf-8-sig")
    loaded = HeadingMap.load(tmp_path / "map.json")
    assert loaded.to_dict() == original.to_dict()
    assert loaded.labels_for("Study aims") == original.labels_for("AIM") is not None


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("{\n,", "line 2: not valid JSON"),
        ("[]", "must be a JSON object"),
        ("{}", 'needs "labels"'),
        ('{"labels": "A"}', "must be a list of strings"),
        ('{"labels": ["A"], "version": 2}', "version 2"),
        ('{"labels": ["A"], "heading": {}}', "unknown key 'heading'"),
        ('{"labels": ["A"], "keywords": []}', "must map headings to labels"),
        ('{"labels": ["A"], "headings": {"AIM": "B"}}', "give null, or some of A"),
        ('{"labels": ["A"], "headings": {"AIM": "A", "Aims": null}}', "are one heading"),
        (None, "the built-in maps are roles, pico"),
    ],
)
def test_bad_maps(content, message, tmp_path):
    if content is not None:
        (tmp_path / "map.json").write_text(content)
    with pytest.raises(InputError, match=f"map.json.*{message}"):
        HeadingMap.load(str(tmp_path / "map.json"))
