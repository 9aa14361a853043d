import subprocess
import sys
from itertools import count, islice

import pytest
from pico_allen.labelling import Counts, label_records

from pico_allen import InputError

GERMAN = (
    "Wir haben die Wirkung von Tee bei Patienten mit Gicht untersucht. Die Schmerzen waren nach "
    "der Behandlung nicht geringer als in der Kontrollgruppe, und es gab keine Nebenwirkungen."
)


def test_records_keep_their_order_and_are_counted(toy_models):
    source = {"file": "a.ris", "position": 2, "line": 9}
    records = [
        {"id": 1, "abstract": "We enrolled 40 adults."},
        {"id": 2, "abstract": 5, "source": source},
        {"id": 3, "title": "Tea", "duplicate_of": {"position": 1}},
        {"id": 4, "abstract": "Refuse this.", "source": source | {"line": None}},
        {"id": 5, "abstract": GERMAN},
    ]
    counts, problems = Counts(), []
    labeller = toy_models.ToyLabeller()
    found = list(label_records(records, labeller, counts=counts, on_problem=problems.append))
    assert [(each["id"], "not_english" in each) for each in found] == [(1, 0), (3, 0), (5, 1)]
    assert [(each.file, each.place) for each in problems] == [
        ("a.ris", "line 9"),
        ("a.ris", "record 2"),
    ]
    assert str(counts) == (
        "3 read, 2 labelled, 1 without abstract, 1 duplicate, 2 skipped, 1 not English"
    )


def test_a_problem_is_raised_if_nobody_listens(toy_models):
    with pytest.raises(InputError, match="abstract"):
        list(label_records([{"abstract": 5}], toy_models.ToyLabeller()))


def test_an_endless_stream_is_labelled_as_it_comes(toy_models):
    records = ({"id": number} for number in count())
    found = islice(label_records(records, toy_models.ToyLabeller()), 300)
    assert [record["id"] for record in found] == list(range(300))


@pytest.mark.parametrize(
    "record",
    [
        {"abstract": "METHODS: We enrolled 40 adults. RESULTS: Pain fell."},
        {"sections": [{"heading": "What we did", "text": "We enrolled 40 adults."}]},
        {"sentences": ["We enrolled 40 adults. Pain", "fell."], "labels": ["A", "B"]},
        {"title": "Tea"},
    ],
)
def test_relabelling_changes_nothing_but_stale_findings(toy_models, record):
    (once,) = label_records([record], toy_models.ToyLabeller())
    labels = {key: once[key] for key in ("labels", "segments")}
    stale = once | {f"pico_{key}": value for key, value in labels.items()} | {"not_english": True}
    assert list(label_records([stale], toy_models.ToyLabeller())) == [once]


def test_relabelling_keeps_corrected_labels(toy_models):
    (once,) = label_records([{"abstract": "Pain fell."}], toy_models.ToyLabeller())
    (twice,) = label_records([once | {"labels": ["RESULTS"]}], toy_models.ToyLabeller())
    assert (twice["labels"], twice["gold_labels"]) == (["RESULTS"], ["RESULTS"])


def test_the_job_imports_neither_torch_nor_ray():
    code = "import sys, pico_allen.pipeline.job, pico_allen.pipeline.cluster; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"torch", "ray"} & set(modules)
