import pytest

from pico_allen.text.abstract import Abstract
from pico_allen.text.same_text import OverlapIndex, text_key

TITLE = "Warm socks for sleep on hospital wards"
SENTENCES = [
    "We enrolled 60 adults (mean age 71.5 years) who were admitted overnight.",
    "Patients received warm socks or the usual bedding of the ward.",
    "Sleep was 35 minutes longer with socks than without them.",
    "Further research is needed to confirm these findings.",
]
TEXT = " ".join(SENTENCES)
ORIGINAL = Abstract.from_record({"id": "99000001", "abstract": TEXT})
RESPELLED = [
    {"sentences": [TEXT.lower().replace("(", "-LRB- ").replace("71.5", "@ .")]},
    {"abstract": f"METHODS: {TEXT} © 2020 Example."},
    {"title": TITLE, "text": f"{TITLE}.\n\n{TEXT}"},
]


def is_found(record):
    index = OverlapIndex()
    index.add(ORIGINAL)
    index.add(Abstract.from_record({"abstract_id": 0}))
    return Abstract.from_record(record) in index


@pytest.mark.parametrize("record", RESPELLED)
def test_the_key_ignores_spelling(record):
    assert text_key(Abstract.from_record(record)) == text_key(ORIGINAL)
    assert is_found(record)


@pytest.mark.parametrize(
    "record", [{"pmid": 99000001}, f"{TITLE}.\n\n{TEXT}", {"sentences": SENTENCES[:2]}]
)
def test_other_copies_are_found(record):
    assert is_found(record)


@pytest.mark.parametrize(
    "record", [{"abstract_id": 0, "abstract": "Other."}, {}, f"Oats helped. {SENTENCES[3]}"]
)
def test_different_abstracts_are_not_found(record):
    assert not is_found(record)
