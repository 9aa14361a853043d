import pytest

from pico_allen import read
from pico_allen.api import DuplicateFinder

STUDY = {"title": "Café walking for falls", "year": 2020}


@pytest.mark.parametrize(
    ("first", "second", "by"),
    [
        ({"pmid": "12"}, {"pmid": 12, "title": "Tea"}, "pmid"),
        ({"doi": "10.5555/a"}, {"doi": "https://doi.org/10.5555/A", "pmid": "1"}, "doi"),
        (STUDY, {"title": "[CAFE <i>walking</i> for falls].", "year": "2020"}, "title and year"),
        (STUDY | {"authors": ["Author, A"]}, STUDY | {"authors": ["A. Author"]}, "title and year"),
        ({"title": "Tea for pain", "abstract": "It fell."},) * 2 + ("title and abstract",),
        (STUDY, STUDY | {"year": 2021}, None),
        (STUDY | {"pmid": "1"}, STUDY | {"pmid": "2"}, None),
        (STUDY | {"doi": "10.5555/a"}, STUDY | {"doi": "10.5555/b"}, None),
        ({"doi": "10.5555/a", "pmid": "1"}, {"doi": "10.5555/a", "pmid": "2"}, None),
        (STUDY | {"authors": ["First A"]}, STUDY | {"authors": ["Second B"]}, None),
        (
            {"doi": "10.5555/supplement", "title": "Tea", "authors": ["First A"]},
            {"doi": "10.5555/supplement", "title": "Milk", "authors": ["Second B"]},
            None,
        ),
        ({"title": "Authors' reply", "year": 2020},) * 2 + (None,),
        ({"title": "", "year": 2020, "doi": "n/a", "pmid": "0"},) * 2 + (None,),
        ({"title": "Tea for pain"},) * 2 + (None,),
        ({"abstract": "It fell."},) * 2 + ("text",),
        ({"id": "1"},) * 2 + (None,),
        ({"title": 5, "year": [], "authors": 3, "doi": {}},) * 2 + (None,),
    ],
)
def test_pairs(first, second, by):
    finder = DuplicateFinder()
    first, second = ({"source": {"position": n}} | each for n, each in ((1, first), (2, second)))
    assert not finder.mark(first)
    assert finder.mark(second) == (by is not None)
    assert second.get("duplicate_of", {}).get("by") == by


def test_a_repeat_lends_its_identifiers_to_the_first_record():
    finder = DuplicateFinder()
    records = [
        STUDY | {"id": "a"},
        STUDY | {"id": "b", "pmid": "1"},
        {"id": "c", "pmid": "1"},
        STUDY | {"id": "d", "pmid": "2"},
        {"id": "e", "pmid": "2"},
    ]
    originals = [finder.mark(record) and record["duplicate_of"]["id"] for record in records]
    assert originals == [False, "a", "a", False, "d"]


def test_across_files(fixtures):
    finder = DuplicateFinder()
    first = fixtures / "exports/records.ris"
    records = [*read(first), *read(fixtures / "exports/records.bib")]
    assert [finder.mark(record) for record in records] == [False] * 3 + [True] * 3
    original = {"file": str(first), "position": 2, "id": "900000002", "by": "pmid"}
    assert records[4]["duplicate_of"] == original
