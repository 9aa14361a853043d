import sqlite3
from contextlib import closing

import pytest
from pico_allen.search import Index, QueryError

from pico_allen.errors import InputError
from pico_allen.review import store

ZINC = ("METHODS", "We gave zinc lozenges to adults with colds.")
ZINC_CORRECTED = ("METHODS", "We gave zinc lozenges to children with colds.")
HONEY = ("METHODS", "Infants who coughed at night had honey.")


def source(file, position=1):
    return {"file": file, "position": position}


def test_ranking_paging_and_years(index, make_record):
    texts = {"once": "Zinc and rest and tea.", "twice": "Zinc and zinc and tea.", "short": "Zinc."}
    texts |= {"long": "Zinc " + "and tea " * 9} | {f"other{k}": "Tea." for k in range(9)}
    years = {"once": 2020, "twice": "2001-05-01", "long": 2020}
    index.add(make_record(("METHODS", t), id=k, year=years.get(k)) for k, t in texts.items())
    hits = index.search("methods:zinc")
    ids = [hit.record["id"] for hit in hits]
    assert ids[2:] == ["once", "long"]
    assert hits[1].score > hits[2].score > hits[3].score > 0
    assert index.search("methods:zinc", limit=2, offset=1) == hits[1:3]
    assert index.search("methods:zinc year:2020 NOT honey") == hits[2:]
    assert [record["id"] for record in index.records("methods:zinc", offset=3)] == ["long"]
    assert [record["id"] for record in index.records()] == list(texts)
    assert [record["id"] for record in index.records(limit=1, offset=1)] == ["twice"]
    assert list(index.by_year("zinc").items()) == [(2001, 1), (2020, 2), (None, 1)]
    assert index.by_year() == {2001: 1, 2020: 2, None: 10}
    assert index.search("zinc", limit=0) == index.search("zinc", offset=10**30) == []
    with pytest.raises(InputError, match="negative"):
        index.search("zinc", limit=-1)


def test_an_empty_index_answers(index):
    assert (len(index), index.models, index.search("methods:zinc OR ran*")) == (0, {}, [])


def test_a_custom_models_labels_are_the_fields(index, make_record, found):
    record = make_record(("Study design", "A cohort."), ("P", "Adults."), ("TITLE", "Hm."), id="a")
    record = {key: record[key] for key in ("id", "abstract", "offsets", "labels")}
    index.add([record | {"probabilities": [None, {"P": 1.0, "other": 0.0}, None]}])
    assert index.fields[:6] == ["label_title", "other", "p", "study_design", "title", "year"]
    for query in ("study_design:cohort", "Study-Design:cohort", "p:adults", "population:adults"):
        assert found(query) == ["a"]
    assert found("other:cohort") == found("title:hm") == []
    with pytest.raises(QueryError, match="the fields are label_title, other"):
        index.search("methods:cohort")


def test_a_phrase_across_sentences_is_cut_at_their_edge(index, make_record):
    rows = ("METHODS", "We gave vit."), ("METHODS", "D daily.")
    index.add([make_record(*rows, phrases=[("I", "vit. D")])])
    assert index.search("intervention:(vit d)")[0].sentences == [0, 1]
    assert index.count('intervention:"vit d"') == index.count("intervention:daily") == 0


@pytest.mark.parametrize(
    ("first", "second", "row"),
    [
        ({"pmid": "7"}, {"pmid": 7}, HONEY),
        ({"pmid": "7", "doi": "10.1/a"}, {"pmid": "7", "doi": "10.1/b"}, HONEY),
        ({"pmid": "7", "doi": "10.1/A"}, {"doi": "https://doi.org/10.1/a"}, HONEY),
        (
            {"doi": "10.1/a", "title": "Zinc for colds in adults"},
            {"doi": "10.1/a", "title": "Zinc for colds in adults: a trial"},
            ZINC_CORRECTED,
        ),
        ({"id": "x", "title": "Zinc"}, {"id": "x", "title": "ZINC"}, HONEY),
        ({"source": source("a")}, {"source": source("b", 9)}, ZINC),
        ({"id": 1, "source": source("a")}, {"id": 1, "source": source("a")}, ZINC_CORRECTED),
    ],
)
def test_the_same_study_is_updated(index, make_record, first, second, row):
    newer = make_record(row, year=None, **second)
    index.add([make_record(ZINC, **first), make_record(("METHODS", "Later."))])
    assert index.add([newer]) == 1
    assert (len(index), next(index.records())) == (2, make_record(row, **first) | newer)
    assert index.count("adults NOT title:adults") == (row == ZINC)
    assert index.changes == {"added": 2, "updated": 1}


@pytest.mark.parametrize(
    ("first", "second", "row"),
    [
        ({}, {}, ZINC_CORRECTED),
        ({"id": 0}, {"id": 0}, ZINC_CORRECTED),
        ({"id": "a"}, {"id": "b"}, ZINC),
        ({"id": "7"}, {"pmid": "7"}, HONEY),
        ({"pmid": "NA", "doi": "n/a"}, {"pmid": "NA", "doi": "n/a"}, HONEY),
        ({"pmid": "7", "doi": "10.1/a"}, {"pmid": "8", "doi": "10.1/a"}, ZINC),
        ({"id": 1, "source": source("a")}, {"id": 1, "source": source("b")}, ZINC_CORRECTED),
        ({"id": 1, "source": source("a")}, {"id": 1, "source": source("a")}, HONEY),
        ({"title": "Reply"}, {"title": "Reply"}, HONEY),
        (
            {"doi": "10.1/supplement", "title": "A trial of zinc for colds"},
            {"doi": "10.1/supplement", "title": "A trial of honey for cough"},
            HONEY,
        ),
    ],
)
def test_different_studies_are_never_merged(index, make_record, first, second, row):
    records = [make_record(ZINC, **first), make_record(row, **second)]
    index.add(records)
    index.add(records)
    assert list(index.records()) == records


def test_a_record_with_both_identifiers_never_joins_two_studies(index, make_record):
    index.add([make_record(HONEY, pmid="7"), make_record(ZINC, doi="10.1/a")])
    index.add([make_record(HONEY, pmid="7", doi="10.1/a")])
    assert (len(index), index.count("zinc"), index.count("honey")) == (2, 1, 1)


def test_a_copy_without_pmid_or_abstract_loses_neither(index, make_record):
    full = make_record(ZINC, doi="10.1/a")
    index.add([make_record(HONEY, pmid="7", doi="10.1/a"), full, make_record(doi="10.1/a")])
    assert (list(index.records()), index.changes["kept"]) == ([full | {"pmid": "7"}], 1)
    assert (index.delete(["7", "8"]), len(index), index.count("zinc")) == (1, 0, 0)


def test_a_duplicate_that_replaces_its_original_is_no_longer_marked(index, make_record):
    original = make_record(ZINC, pmid="7")
    index.add([original, original | {"duplicate_of": {"by": "pmid"}}])
    assert list(index.records()) == [original]


def test_one_pmid_is_not_taken_for_its_digits(index, make_record):
    index.add(make_record(ZINC, pmid=pmid) for pmid in ("1", "2", "12"))
    assert index.delete("12") == 1
    assert [record["pmid"] for record in index.records()] == ["1", "2"]


def test_other_models_are_refused(index, make_record):
    index.add([make_record(ZINC, models={"model.tar.gz": "1" * 64})])
    index.add([make_record(HONEY, models={"renamed.tar.gz": "1" * 64})])
    with pytest.raises(InputError, match=r"other models \(model.tar.gz 11111111\) than these"):
        index.add([make_record(ZINC_CORRECTED)])
    assert (len(index), index.models) == (2, {"model.tar.gz": "1" * 64})


@pytest.mark.parametrize(
    "change",
    [
        {"offsets": None},
        {"offsets": [[0, 999]]},
        {"offsets": [[0, "9"]]},
        {"sentences": ["Edited."]},
        {"labels": []},
        {"labels": [3]},
        {"title": 3},
        {"phrases": [{"label": "P"}]},
        {"title_phrases": [{"label": "P", "start": 0, "end": 5}]},
        {"models": "roles"},
        {"note": {1, 2}},
    ],
    ids=str,
)
def test_a_malformed_record_is_named(index, make_record, change):
    with pytest.raises(InputError, match="^record 2: "):
        index.add([make_record(HONEY), make_record(ZINC) | change])
    assert len(index) == 0


def test_updates_survive_a_change_in_how_words_are_cut(index, path, make_record, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(store, "text_tokens", lambda *_: "stale_1")
        index.add([make_record(ZINC, pmid="7"), make_record(ZINC, pmid="8")])
    assert index.count("stale") == 2
    index.add([make_record(HONEY, pmid="7")])
    assert [index.count(word) for word in ("stale", "zinc", "honey")] == [0, 1, 1]
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("INSERT INTO tokens (tokens) VALUES ('integrity-check')")


def test_an_index_can_be_copied_while_it_is_listed(index, path, make_record):
    index.add(make_record(ZINC, pmid=number) for number in range(1, 301))
    with Index(path) as other:
        assert other.add(record | {"year": 2020} for record in index.records()) == 300
    assert index.by_year() == {2020: 300}


def test_near_follows_a_change_to_a_record(index, make_record):
    for text, count in [("Zinc helps colds.", 1), ("Zinc. Colds.", 0), ("Colds need zinc.", 1)]:
        rows = [("METHODS", sentence) for sentence in text.replace(". ", ".|").split("|")]
        index.add([make_record(*rows, pmid="31234567", title="One trial")])
        assert index.count("zinc NEAR/5 cold") == count
