import csv
import itertools
import json
import random

import numpy
import pytest

from pico_allen import Document, Review
from pico_allen.commands.main import main
from pico_allen.review.features import Features, Vocabulary
from pico_allen.review.question import WEIGHTS, question_signals
from pico_allen.review.ranker import Ranker
from pico_allen.review.simulation import Replay, replay

TOPICS = {
    "honey": "Children with a cough took honey at bedtime",
    "knee": "Adults with knee arthritis did exercises in water",
    "heart": "Statins lowered cholesterol after myocardial infarction",
    "skin": "A cream was put on the skin of people with eczema",
}
FILLERS = [
    "winter",
    "rural",
    "urban",
    "weekly",
    "daily",
    "clinic",
    "hospital",
    "school",
    "home",
    "summer",
    "night",
    "nurse",
]


@pytest.fixture(scope="module")
def records(make_record):
    generator = random.Random(0)
    return [
        make_record(
            ("METHODS", f"{TOPICS[topic]}."),
            ("RESULTS", " ".join(generator.sample(FILLERS, 4))),
            title=" ".join(generator.sample(FILLERS, 3)),
            pmid=str(30_000_000 + 17 * number),
            topic=topic,
            included=int(topic == "honey"),
        )
        for number, topic in enumerate([*reversed(TOPICS)] * 6)
    ]


@pytest.fixture
def review(path, records):
    with Review(path, create=True) as opened:
        opened.add(records)
        yield opened


def topics(review, count):
    return {record["topic"] for record in review.next(count)}


def study_on(review, topic):
    return next(record["study"] for record in review.next(99) if record["topic"] == topic)


def test_the_question_comes_first_and_then_the_decisions(review):
    assert [record["study"] for record in review.next(99)] == list(review.revisions())
    review.question = "Honey for coughing. We excluded knee arthritis and exercises in water."
    assert topics(review, 6) == {"honey"}
    review.question = "atorvastatin for coronary disease"  # No record has these words.
    assert topics(review, 6) == {"heart"}
    for topic, decision in [("heart", "exclude"), ("skin", "include"), ("skin", "maybe")] * 2:
        review.decide(study_on(review, topic), decision)
    assert topics(review, 2) == {"skin"}
    assert review.count("decision:include") == review.count("decision:maybe") == 2
    assert review.count("decision:none") == len(review.next(99)) == 18


def test_one_include_is_enough_without_a_question(review):
    review.decide(study_on(review, "knee"), "include")
    assert topics(review, 5) == {"knee"}


@pytest.mark.parametrize("decision", ["include", "exclude"])
def test_every_study_is_shown_once(review, decision):
    review.question = "???"
    shown = []
    while batch := review.next(5):
        for record in batch:
            shown.append(record["study"])
            review.decide(record["study"], decision)
    assert sorted(shown) == list(review.revisions())
    assert [review.undo()] == [record["study"] for record in review.next(5)]


def test_the_order_follows_another_connection(review, path, make_record):
    review.question = "Acupuncture for migraine"
    assert "needles" not in topics(review, 99)
    with Review(path) as other:
        other.add([make_record(title="Acupuncture in migraine", topic="needles", pmid="31234567")])
        assert topics(review, 1) == {"needles"}
        other.delete(record["pmid"] for record in other.records())
    assert review.next() == []


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("RCTs of honey. Case reports were not included.", [-1, 1]),
        ("Non-randomised studies of honey, excluding trials", [-1, 0]),
        ("Case reports of honey", [0, 0]),
    ],
)
def test_the_question_says_which_designs_count(question, expected):
    vocabulary = Vocabulary()
    profiles = [
        vocabulary.profile(Document({"title": "Honey", "facts": [{"kind": "design", "value": v}]}))
        for v in ("Cohort study", "Case report", "Randomised trial")
    ]
    scores = question_signals(question, Features(profiles, vocabulary)) @ [*WEIGHTS.values()]
    assert numpy.sign((scores[1:] - scores[0]).round(2)).tolist() == expected


def test_loss_and_work_saved():
    generator = random.Random(0)
    for _ in range(50):
        shown = generator.sample([True, False] * 8, 10)
        pairs = [pair for pair in itertools.combinations(shown, 2) if pair[0] != pair[1]]
        assert Replay(shown).loss == pytest.approx(pairs.count((False, True)) / len(pairs))
    result = Replay([True] * 19 + [False] * 80 + [True])
    assert (result.work_saved, result.screened_for(1)) == (pytest.approx(0.76), 100)


def test_a_replay_tells_the_ranker_only_what_has_been_shown():
    told = []

    def score(decisions):
        told.append(dict(decisions))
        return numpy.array([0.0, 1, 2, 3])

    assert replay(score, [False, True, False, True]).included == [True, False, True, False]
    assert told == [{}, {3: True}, {3: True, 2: False}]


def write(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return str(path)


def test_simulate(tmp_path, records, capsys):
    assert main(["simulate", write(tmp_path / "a.jsonl", records), "--question", "honey"]) == 0
    assert "Loss: 0.0000\nWork saved at 95% recall: 70.0%\n" in capsys.readouterr().out
    main(["simulate", str(tmp_path / "a.jsonl"), "--question", "eczema", "--json"])
    assert json.loads(capsys.readouterr().out)["loss"] > 0


@pytest.mark.parametrize(
    ("change", "flags", "cause"),
    [
        ({"included": ""}, [], "line 1: 'included' must be 0 or 1"),
        ({"included": 0}, [], "but 0 of 24 are included"),
        ({}, ["--included-column", "final"], "line 1: has no 'final'"),
        ({}, ["--question", " ? "], "no word to rank by"),
    ],
)
def test_simulate_refuses(tmp_path, records, capsys, change, flags, cause):
    file = write(tmp_path / "a.jsonl", [record | change for record in records])
    assert main(["simulate", file, "--question", "honey", *flags]) == 1
    assert cause in capsys.readouterr().err


def test_label_adds_relevance(tmp_path, records, capsys, monkeypatch):
    monkeypatch.setattr("pico_allen.pipeline.labelling.Labelling.keeps", lambda *_: True)
    file, table = write(tmp_path / "a.jsonl", records), tmp_path / "out.csv"
    assert main(["label", file, "--question", "honey for cough", "--output-file", str(table)]) == 0
    with table.open(encoding="utf-8-sig", newline="") as stream:
        rows = list(csv.DictReader(stream))
    assert [row["PMID"] for row in rows] == [record["pmid"] for record in records]
    rows.sort(key=lambda row: -int(row["Relevance"]))
    assert ({row["topic"] for row in rows[:6]}, rows[0]["Relevance"]) == ({"honey"}, "100")
    assert main(["label", file, "--question", "honey", "--output-dir", str(tmp_path / "o")]) == 1
    assert "use --output-file" in capsys.readouterr().err


def test_a_title_alone_is_not_left_to_the_end(make_record):
    rows = [("METHODS", "Patients were treated and compared."), ("RESULTS", "Cough fell.")]
    full = [make_record(*rows, title=f"{word} clinic") for word in FILLERS * 4]
    bare = [make_record(title=f"{word} clinic") for word in FILLERS * 3]
    vocabulary = Vocabulary()
    profiles = [vocabulary.profile(Document(record)) for record in full + bare]
    scores = Ranker(Features(profiles, vocabulary), "cough").scores({})
    assert -0.7 < scores[len(full) :].mean() < scores[: len(full)].mean()
