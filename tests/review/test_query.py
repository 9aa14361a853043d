import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pico_allen.search import Index, QueryError

from pico_allen.review.query import MAX_DEPTH, MAX_LENGTH, MAX_WORDS


@pytest.fixture(scope="module")
def index(tmp_path_factory, make_record):
    records = [
        make_record(
            ("OBJECTIVE", "To treat COVID-19 early."),
            ("METHODS", "Older adults were randomised.", "P"),
            ("METHODS", "Remdesivir therapy was given with zinc."),
            ("RESULTS", "RESULTS: Fever fell."),
            (None, "Copyright Placeholder Press."),
            phrases=[("I", "Remdesivir"), ("I", "therapy"), ("O", "Fever")],
            headings=[None, None, None, "RESULTS", "RESULTS"],
            id="a",
            title="An antiviral trial",
            year=2020,
        ),
        make_record(
            ("BACKGROUND", "Remdesivir has been tried in COVID-19."),
            ("METHODS", "We pooled studies of zinc therapies at random."),
            ("CONCLUSIONS", "Results were not clear."),
            id="b",
            title="Zinc in children",
            title_phrases=[("P", "children")],
            year=2015,
        ),
        make_record(id="c", title="A study of honey"),
    ]
    with Index(tmp_path_factory.mktemp("query") / "review.db", create=True) as opened:
        opened.add(records)
        yield opened


HITS = {
    "objective:covid-19 AND methods:remdesivir": "a",
    "Objective: covid-19 and METHOD:remdesivir": "a",
    "covid-19 remdesivir": "ab",
    "background:remdesivir": "b",
    "population:adult": "a",
    "population:children": "b",
    "participants:children": "b",
    "intervention:remdesivir outcome:fever": "a",
    "intervention:zinc": "",
    "title:zinc": "b",
    "placeholder": "a",
    "results:placeholder": "",
    "results": "b",
    'methods:"remdesivir therapy"': "a",
    "methods:“remdesivir therapies”": "a",
    "'remdesivir therapy'": "a",
    "‘therapy remdesivir’": "",
    'intervention:"remdesivir therapy"': "",
    '"randomised remdesivir"': "",
    '"randomised remdes*"': "",
    '"trial to"': "",
    "methods:(honey OR zinc)": "ab",
    "methods:(zinc AND title:zinc)": "b",
    "methods:(NOT remdesivir)": "bc",
    "honey OR zinc AND fever": "ac",
    "(honey OR zinc) AND fever": "a",
    "zinc NOT fever": "b",
    "zinc AND NOT fever": "b",
    "NOT zinc": "c",
    "NOT fever zinc": "b",
    "NOT NOT zinc": "ab",
    "NOT (NOT zinc)": "ab",
    "fever OR NOT zinc": "ac",
    "NOT fever NOT honey": "b",
    '"not" clear': "b",
    "randomi*": "a",
    "random*": "ab",
    "therapy*": "ab",
    "studies*": "bc",
    "methods:therapie*": "ab",
    "covid-1*": "ab",
    '"remdes* therap*"': "a",
    '"zinc thera"*': "b",
    "year:2020": "a",
    "year:2015..2020": "ab",
    "year:2015-2019": "b",
    "year:2015–2019": "b",
    "year:2015:2019": "b",
    "year:2016..": "a",
    "year:..2015": "b",
    "year:>2015": "a",
    "year:>=2015": "ab",
    "year:<2020": "b",
    "year:(2015 OR 2020)": "ab",
    "NOT year:0000..": "c",
    "2020": "",
    "1:1": "",
    '"zinc\'); DROP TABLE records; --"': "",
    '"{text}: NEAR(zinc ^fever)"': "",
    '".y"': "",
}


@pytest.mark.parametrize("query", HITS)
def test_hits(found, query):
    assert "".join(found(query)) == HITS[query]


@pytest.mark.parametrize(
    ("marked", "cause"),
    [
        ("▸  ", "empty"),
        ("zinc AND▸", "end of the query"),
        ("zinc AND ▸OR honey", "put it in quotes"),
        ("▸OR zinc", "found 'OR'"),
        ("methods:▸", "end of the query"),
        ("methods:▸NOT zinc", "found 'NOT'"),
        ("zinc ▸(a OR (b)", "never closed"),
        ("zinc▸) honey", "never opened"),
        ("(▸)", "found '\\)'"),
        ('🧪a ▸"zinc', "never closed"),
        ('▸""', "no letter"),
        ("zinc ▸& honey", "no letter"),
        ("zinc ▸metods:x", "unknown field 'metods'; the fields are background, .*title, year"),
        ("▸-methods:x", "unknown field"),
        ("▸I:E", "unknown field"),
        ("▸*itis", "only end a word"),
        ("wom▸*n", "only end a word"),
        ("wom▸?n", "only wildcard"),
        ("▸a*", "two characters"),
        ("zinc ▸-honey", "NOT"),
        ("zinc▸[tiab]", "title:word"),
        ("zinc▸[MeSH Terms]", "title:word"),
        ("zinc ▸adj3 colds", "proximity"),
        ('"zinc colds"▸~3', "proximity"),
        ("year:▸recent", "expected a year"),
        ("year:▸..", "expected a year"),
        ("year:▸2020..2015", "ends before"),
        ("(" * MAX_DEPTH + "▸(a" + ")" * (MAX_DEPTH + 1), "nested"),
        pytest.param("a " * MAX_WORDS + "▸a", "at most 1,000 words", id="words"),
        pytest.param("a" * MAX_LENGTH + "▸a", "at most 10,000 characters", id="length"),
    ],
)
def test_a_bad_query_is_told_where(index, marked, cause):
    for method in (index.search, index.count, index.by_year, index.records):
        with pytest.raises(QueryError, match=cause) as caught:
            method(marked.replace("▸", ""))
        assert caught.value.position == marked.index("▸")


def test_the_message_is_one_line_that_shows_the_place(index):
    with pytest.raises(QueryError) as caught:
        index.search("zinc\n(honey")
    expected = "query, character 6 (zinc >>>(honey): this bracket is never closed"
    assert str(caught.value) == str(pickle.loads(pickle.dumps(caught.value))) == expected


@pytest.mark.parametrize("level", ["x OR y NOT z NOT ({})", "x OR NOT ({})", "x OR y ({}) NOT z"])
def test_the_deepest_query_runs(index, level):
    query = 'x OR y NOT z NOT "aa* bb*"'
    for _ in range(MAX_DEPTH):
        query = level.format(query)
    assert index.count(f"zinc OR {query}") >= 2


@pytest.mark.parametrize("operator", ["OR", "AND", "NOT x"])
def test_the_longest_query_runs(index, operator):
    words = ["zi*"] * (MAX_WORDS // len(operator.split()))
    assert len(index.search(f" {operator} ".join(words))) == 2


PIECES = [*"()\"“'*:-.^+{}\0\ud800 α1", "AND ", "OR ", "NOT ", "zinc", "title:", "year:", "2020"]


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.text(max_size=20) | st.lists(st.sampled_from(PIECES), max_size=10).map("".join))
def test_any_text_gives_hits_or_a_query_error(index, query):
    try:
        hits = index.search(query)
    except QueryError as error:
        assert 0 <= error.position <= len(query)
        assert str(error).isprintable()
    else:
        assert len(hits) == index.count(query)
