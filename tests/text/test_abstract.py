import json

import pytest

from pico_allen.errors import InputError
from pico_allen.text.abstract import Abstract

RAW = (
    "BackgroundGout hurts 😀.MethodsWe ran a trial.  It was small.\nRESULTS: Pain fell. "
    "TRIAL REGISTRATION: NCT99000001. Registered in 2019. © 2020 Example. All rights reserved."
)
SECTIONS = [
    {"heading": None, "text": "Gout hurts."},
    {"heading": "What we did:", "text": " We ran a trial. It was small"},
    {"heading": "RESULTS", "text": "Pain fell."},
    {"heading": "EMPTY", "text": None},
    {"heading": "FUNDING", "text": "A charity paid. It had no other role."},
]
BODIES = ["Gout hurts.", "We ran a trial.", "It was small", "Pain fell."]


def test_raw_text_gives_the_contracts_record():
    record = {"id": 7, "text": "We enrolled 9 men. RESULTS: Two died.", "labels": ["M", ["R", "C"]]}
    abstract = Abstract.from_record(record)
    assert (abstract.id, abstract.labels, abstract.presplit) == ("7", [("M",), ("R", "C")], False)
    assert abstract.bodies() == ["We enrolled 9 men.", "Two died."]
    assert abstract.to_record() == {
        "id": 7,
        "text": record["text"],
        "gold_labels": record["labels"],
        "abstract": record["text"],
        "sentences": ["We enrolled 9 men.", "RESULTS: Two died."],
        "offsets": [[0, 18], [19, 37]],
        "headings": [None, "RESULTS"],
    }
    assert list(record) == ["id", "text", "labels"]


def test_precedence():
    record = {
        "sentences": ["One."],
        "sections": [{"heading": "AIM", "text": "Two."}],
        "abstract": "Three.",
        "text": "Four.",
    }
    for key, body in zip(list(record), ["One.", "Two.", "Three.", "Four."], strict=True):
        assert Abstract.from_record(record).bodies() == [body]
        record[key] = None


@pytest.mark.parametrize(
    "record", ["", " \n", {}, {"abstract": None}, {"sentences": [], "labels": []}, {"sections": []}]
)
def test_no_abstract_gives_empty_lists(record):
    output = Abstract.from_record(record).to_record()
    assert output["sentences"] == output["offsets"] == output["headings"] == []


def test_sentences_are_kept_as_they_are():
    given = [" One. Two ", "", "Methods: three", "  ", "© 2020 Example.", "RESULTS:"]
    abstract = Abstract.from_record({"sentences": given})
    assert abstract.presplit and abstract.to_record()["sentences"] == given
    assert abstract.content_indices() == [0, 2, 4]
    assert abstract.bodies() == ["One. Two ", "three", "© 2020 Example."]


def test_only_a_null_label_sets_boilerplate_aside():
    given = ["Pain fell.", "© 2020 Example.", "Funding: None.", "RESULTS:", " "]
    labelled = Abstract.from_record({"sentences": given, "labels": ["X"] * 5})
    assert labelled.bodies() == ["Pain fell.", "© 2020 Example.", "None.", ""]
    assert Abstract.from_record({"sentences": given, "labels": [None] * 5}).content_indices() == [0]


@pytest.mark.parametrize(
    ("text", "kept"), [("\n One.\n\nTwo. ", True), ("One.Two.", True), ("One. And Two.", False)]
)
def test_a_matching_abstract_is_kept(text, kept):
    output = Abstract.from_record({"sentences": ["One.", "Two."], "abstract": text}).to_record()
    assert output["abstract"] == (text if kept else "One. Two.")
    assert output["sentences"] == ["One.", "Two."]


def test_sections_are_written_inline():
    abstract = Abstract.from_record({"sections": SECTIONS})
    assert abstract.text.startswith(
        "Gout hurts. What we did: We ran a trial. It was small RESULTS:"
    )
    assert abstract.bodies() == BODIES and not abstract.presplit
    assert abstract.to_record()["headings"][:4] == [None, "What we did", "What we did", "RESULTS"]


@pytest.mark.parametrize("text", ["AIM: One.\nRESULTS: Two.", "One.\nTwo."])
def test_sections_keep_a_matching_abstract(text):
    sections = [{"heading": "AIM", "text": "One."}, {"heading": "RESULTS", "text": "Two."}]
    abstract = Abstract.from_record({"sections": sections, "abstract": text})
    assert (abstract.text, abstract.bodies()) == (text, ["One.", "Two."])
    assert [sentence.heading for sentence in abstract.sentences] == ["AIM", "RESULTS"]


@pytest.mark.parametrize("record", [RAW, {"sections": SECTIONS}])
def test_corrected_output_trains_on_what_prediction_saw(record):
    predicted = Abstract.from_record(record)
    labels = ["X" if sentence.is_content else None for sentence in predicted.sentences]
    corrected = Abstract.from_record(
        json.loads(json.dumps(predicted.to_record())) | {"labels": labels}
    )
    assert len(predicted.bodies()) == 4
    assert (corrected.text, corrected.sentences) == (predicted.text, predicted.sentences)


def test_large_abstracts_work():
    assert len(Abstract.from_record("Pain fell in most adults. " * 2000).bodies()) == 2000


@pytest.mark.parametrize(
    ("record", "message"),
    [
        (["One."], "a record must be an object"),
        ({"abstract": 3}, '"abstract" must be a string, not a number'),
        ({"text": ["One."]}, '"text" must be a string, not a list'),
        ({"title": {}}, '"title" must be a string'),
        ({"id": [1]}, '"id" must be a string or a whole number'),
        ({"pmid": True}, '"pmid" must be a string or a whole number'),
        ({"sentences": "One."}, '"sentences" must be a list of strings'),
        ({"sentences": ["One.", None]}, "sentence 2 must be a string, not null"),
        ({"sections": {"AIM": "One."}}, '"sections" must be a list'),
        ({"sections": ["One."]}, "section 1 must be an object"),
        ({"sections": [{"heading": "AIM"}]}, 'section 1 has no "text"'),
        ({"sections": [{"heading": 1, "text": ""}]}, 'in section 1, "heading" must be a string'),
        ({"sentences": ["One."], "labels": "A"}, '"labels" must be a list'),
        ({"sentences": ["One."], "labels": []}, r"sentences \(1\) and labels \(0\)"),
        ({"abstract": "One.", "labels": ["A", "B"]}, 'give the text as "sentences"'),
        ({"sentences": ["One."], "labels": [3.5]}, "label 1 must be a string"),
        ({"sentences": ["One."], "labels": [[]]}, "label 1 is empty"),
        ({"abstract": "Half \ud83d."}, r'"abstract" holds \\ud83d'),
        ({"notes": [{"a": "\udc00"}]}, r'"notes" holds \\udc00'),
        ({"abstract": "a" * 200_001}, "200,001 characters; the limit is 200,000"),
        ({"sentences": ["a" * 1001] * 200}, "the limit is 200,000"),
        ({"sections": [{"text": "a" * 200_001}]}, "the limit is 200,000"),
        ({"sentences": ["a"] * 2001}, "2,001 sentences; the limit is 2,000"),
        ({"abstract": "Pain fell. " * 2001}, "2,001 sentences; the limit is 2,000"),
        ({"title": "a" * 10_001}, "the title has 10,001 characters"),
    ],
)
def test_bad_records(record, message):
    with pytest.raises(InputError, match=message):
        Abstract.from_record(record)
