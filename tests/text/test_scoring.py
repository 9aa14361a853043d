import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pico_allen.text.scoring import Tally
from pico_allen.text.segments import segments_of


def metrics(*abstracts, labels=()):
    tally = Tally()
    for predicted, gold in abstracts:
        tally.add(list(predicted), [right and tuple(right) for right in gold])
    return tally.metrics(labels)


def test_the_papers_example():
    found = metrics(("BMRRC", "BMMRC"))
    assert (found["sentence_f1"], found["span_f1"]) == (4 / 5, 2 / 4)
    assert (found["sentence_precision_M"], found["sentence_recall_M"]) == (1, 1 / 2)
    assert (found["sentence_precision_R"], found["sentence_recall_R"]) == (1 / 2, 1)
    assert found["sentence_macro_f1"] == pytest.approx((1 + 2 / 3 + 2 / 3 + 1) / 4)
    assert found["sentence_weighted_f1"] == pytest.approx((1 + 2 * 2 / 3 + 2 / 3 + 1) / 5)
    assert [found[f"span_f1_{label}"] for label in "BMRC"] == [1, 0, 0, 1]


def test_span_precision_and_recall_have_their_own_denominators():
    found = metrics(("BMRM", "BMMM"))
    assert (found["span_precision"], found["span_recall"]) == (1 / 4, 1 / 2)


def test_any_gold_label_is_right_and_a_miss_counts_against_the_first():
    assert metrics(("BMM", ["B", "BM", "M"]))["span_f1"] == 1
    assert metrics(("BBM", ["B", "BM", "M"]))["span_f1"] == 1
    missed = metrics(("MR", ["M", "BM"]))
    assert (missed["sentence_recall_M"], missed["sentence_f1"]) == (1, 1 / 2)


def test_a_sentence_without_gold_neither_counts_nor_breaks_a_span():
    found = metrics(("MRM", ["M", None, "M"]))
    assert (found["sentence_f1"], found["span_f1"]) == (1, 1)


def test_declining_to_label_is_a_miss():
    found = metrics((["M", None, "M"], "MMM"))
    assert (found["sentence_precision_M"], found["sentence_recall_M"]) == (1, 2 / 3)
    assert found["span_f1"] == 0


def test_spans_stop_at_the_end_of_an_abstract():
    assert metrics(("M", "M"), ("MM", "MR"))["span_recall"] == 1 / 3


def test_an_absent_label_is_listed_but_does_not_lower_the_macro_average():
    found = metrics(("M", "M"), labels="MR")
    assert (found["sentence_f1_R"], found["sentence_macro_f1"]) == (0, 1)
    assert set(metrics(labels="M").values()) == {0}


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.tuples(st.sampled_from("ABC"), st.sampled_from("ABC")), min_size=1))
def test_spans_are_the_segments_that_predictions_list(pairs):
    predicted, gold = zip(*pairs, strict=True)
    ours, theirs = set(segments_of(predicted)), set(segments_of(gold))
    found = metrics((predicted, gold))
    assert found["span_f1"] == pytest.approx(2 * len(ours & theirs) / (len(ours) + len(theirs)))
    assert found["sentence_f1"] == pytest.approx(sum(a == b for a, b in pairs) / len(pairs))
