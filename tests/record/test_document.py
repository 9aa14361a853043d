"""Properties of `Document`, whatever a user's JSON holds."""

import pickle
from contextlib import suppress

from hypothesis import given, settings
from hypothesis import strategies as st

from pico_allen.errors import InputError
from pico_allen.extraction import Facts
from pico_allen.formats.writers.shared.evidence_row import evidence_row
from pico_allen.record.annotations import ModelId, Segment, SentenceLabels
from pico_allen.record.document import Document
from pico_allen.record.facts import Fact, prevailing
from pico_allen.review.passages import passages_of

MODEL = ModelId("toy", "0")
KEYS = """title authors year source phrases title_phrases pico_labels pico_segments probabilities
    facts models label_origins duplicate_of headings sections offsets keywords pmid mine"""
LEAVES = st.none() | st.booleans() | st.integers(-2, 9) | st.sampled_from(["", "P", "user"])
INNER_KEYS = st.sampled_from(["label", "start", "end", "kind", "value", "origin", "position"])
VALUES = st.recursive(
    LEAVES,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(INNER_KEYS, inner),
    max_leaves=6,
)
RECORDS = st.dictionaries(st.sampled_from(KEYS.split()), VALUES, max_size=4)


def label(document):
    count = len(document.text.sentences)
    labels = SentenceLabels(["A"] * count, [{"A": 1.0}] * count, [Segment("A", 0, count - 1, 1.0)])
    document.relabel({"labels": labels.by_model(MODEL)}, [MODEL])
    Facts().annotate([document])
    return document


@given(RECORDS)
@settings(derandomize=True, max_examples=150, deadline=None, database=None)
def test_any_record_is_refused_or_goes_through_every_stage(record):
    record = record | {"abstract": "We enrolled 40 adults. Pain fell."}
    assert Document.from_json(record).to_json() == record
    with suppress(InputError):
        document = label(Document.from_json(record))
        assert pickle.loads(pickle.dumps(document)).to_json() == document.to_json()
        assert evidence_row(document)["Aim"] == record["abstract"]
        assert [each.text for each in passages_of(document) if each.layer.field == "a"]
        assert document.to_json().get("mine") == record.get("mine")


def test_a_person_outranks_the_export_and_the_export_a_rule():
    rule, export, user = (Fact("design", each, each) for each in ("rule", "export", "user"))
    size = Fact("sample_size", 40, "model")
    assert prevailing([rule, size, export]) == [size, export]
    assert prevailing([user, rule, export]) == [user]
