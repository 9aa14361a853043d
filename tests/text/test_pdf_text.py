import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pico_allen.text.abstract import Abstract
from pico_allen.text.pdf_text import clean
from pico_allen.text.phrase_spans import lines_of

PIECES = ["treat", "ment", "-", "-\n", "- ", "\u00ad", "ﬁ", "ﬄ", " ", ". ", "\n", "Results:", "The"]


@pytest.mark.parametrize(
    ("pasted", "typed"),
    [
        ("a ran-\ndomised trial", "a randomised trial"),
        ("a ran- \r\n  domised trial", "a randomised trial"),
        ("par\u00adticipants with ﬁbril\u00ad\nlation", "participants with fibrillation"),
        ("the out-\ncome at follow-\nup", "the outcome at follow-up"),
        ("placebo-\ncontrolled", "placebo-controlled"),
        ("non-\nHodgkin, COVID-\n19", "non-Hodgkin, COVID-19"),
        ("zorveli-\nmumab", "zorvelimumab"),
        ("signiﬁ-\ncant", "significant"),
        ("moderate-\nto-severe", "moderate-to-severe"),
        ("a cross-\nover, as cross-over trials do", "a cross-over, as cross-over trials do"),
        ("treat- ment was ran- domised", "treatment was randomised"),
        ("It hurts. MATERIALS AND\nMETHODS: Ten", "It hurts. MATERIALS AND METHODS: Ten"),
    ],
)
def test_pasted_text_reads_as_typed(pasted, typed):
    assert clean(pasted).text == typed


@pytest.mark.parametrize(
    "text",
    [
        "pre-\nand postoperative",
        "low- or high- dose",
        "long - term",
        "Aims\n- one\n- two",
        "a-\n\nB",
    ],
)
def test_other_hyphens_stay(text):
    assert clean(text).text == text


def test_sentences_and_headings_are_those_of_typed_text():
    pasted = Abstract.from_record("Meth-\nods: We ran-\ndomised 80. Signiﬁcance: It ﬁts.")
    assert pasted.bodies() == ["We randomised 80.", "It fits."]
    assert pasted.split_keys()["headings"] == ["Methods", "Significance"]
    assert pasted.split_keys()["sentences"][0] == "Meth-\nods: We ran-\ndomised 80."
    line = lines_of(pasted)[0]
    assert pasted.text[slice(*line.given_span(3, 13))] == "ran-\ndomised"


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join), st.data())
def test_offsets_point_into_the_text_as_given(text, data):
    cleaned = clean(text)
    start = data.draw(st.integers(0, len(cleaned.text)))
    end = data.draw(st.integers(start, len(cleaned.text)))
    first, last = cleaned.given_span(start, end)
    assert 0 <= first <= last <= len(text)
    assert cleaned.text[start:end] in cleaned.part(first, last)
    # At most the rest of a ligature comes in at each edge.
    assert len(cleaned.part(first, last)) <= end - start + 4

    sentences = Abstract.from_record(text).sentences
    assert all(each.start <= each.body_start <= each.end for each in sentences)
    if cleaned.text.strip():
        kept = "".join(text[each.start : each.end] for each in sentences)
        assert "".join(kept.split()) == "".join(text.split())
