import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pico_allen.text.normalise import Normaliser

PUBMED = Normaliser(pretokenised=True, numbers_as_at=True, ascii_only=True)


@pytest.mark.parametrize(
    ("raw", "processed"),
    [
        ("Pain fell (P<0.05) in 1,204 adults.", "Pain fell ( P < @ ) in @ adults ."),
        ("IL-6 and TNF-α didn't rise [12%].", "IL-@ and TNF - did n't rise -LSB- @ % -RSB- ."),
        ("The “usual” 6MWD, P = .03.", "The `` usual '' @MWD , P = @ ."),
        ("Crohn's disease", "Crohn 's disease"),
    ],
)
def test_raw_and_processed_text_meet(raw, processed):
    assert PUBMED(raw) == PUBMED(processed)


def test_each_setting_does_only_its_own_work():
    assert Normaliser()("5 µg (n=2)") == "5 µg (n=2)"
    assert Normaliser(numbers_as_at=True)("5.5 µg (n=2)") == "@ µg (n=@)"
    assert Normaliser(pretokenised=True)("5.5 µg (n=2)") == "5.5 µg ( n = 2 )"


@settings(derandomize=True)
@given(st.text(min_size=1).filter(str.strip))
def test_a_sentence_never_becomes_blank(text):
    assert PUBMED(text).strip()
