import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pico_allen.dataset_readers.answers import MOST_WORDS, agreement, find_matches, read_answers
from pico_allen.errors import InputError

_WORDS = st.sampled_from(["tea", "Green", "milk", "40", "mg", "of", "(", ")", ";", ","])
_LINES = st.lists(st.lists(_WORDS, min_size=1, max_size=14), min_size=1, max_size=3)


def spans_of(lines, answer):
    words = [word for line in lines for word in line]
    return {
        " ".join(words[span // MOST_WORDS :][: span % MOST_WORDS + 1]): weight
        for match in find_matches(lines, [[answer]])
        for span, weight in zip(match.spans, match.weights, strict=True)
    }


def test_the_whole_answer_counts_most_and_no_span_is_broken():
    found = spans_of([["Of", "green", "tea", "(", "GT", ")", ";", "tea", "of"]], "green tea (GT)")
    assert max(found, key=found.get) == "green tea ( GT )"
    assert found.keys() == {
        *("green", "tea", "GT", "green tea", "tea ( GT )", "green tea ( GT )"),
        *("Of green tea", "Of green tea ( GT )"),
    }
    assert spans_of([["green"], ["tea"]], "green tea").keys() == {"green", "tea"}
    assert not spans_of([["milk"]], "green tea")


@settings(max_examples=60, derandomize=True, deadline=None)
@given(_LINES, st.lists(_WORDS, max_size=4).map(" ".join))
def test_every_match_names_the_answer_within_one_line(lines, answer):
    for text, weight in spans_of(lines, answer).items():
        assert agreement(text, [answer]) >= 0.5 and 0 < weight <= 1
        assert text.count("(") == text.count(")")
        assert any(text in " ".join(line) for line in lines)


@pytest.mark.parametrize(
    ("answers", "message"),
    [([], "must be an object"), ({"x": []}, "unknown label 'x'"), ({"a": "tea"}, "list of texts")],
)
def test_bad_answers_are_refused(answers, message):
    with pytest.raises(InputError, match=message):
        read_answers({"answers": answers}, ["a"])
