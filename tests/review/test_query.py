import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pico_allen.search import Index, QueryError

from pico_allen import Document, InputError
from pico_allen.review.hits import find_keywords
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
            authors=["Williams, Jo A.", "Gray B"],
            journal="The Lancet",
            keywords=["Heart Failure/*drug therapy", "Tumours"],
            pmid="123",
            doi="10.1016/S0140-6736(20)30183-5",
            facts=[
                {"kind": "design", "value": "Randomised trial", "origin": "rule"},
                {"kind": "comparator", "value": "zinc", "origin": "model", "field": "abstract"}
                | {"start": 89, "end": 93},
            ],
        ),
        make_record(
            ("BACKGROUND", "Remdesivir has been tried in COVID-19."),
            ("METHODS", "We pooled studies of zinc therapies at random."),
            ("CONCLUSIONS", "Results were not clear."),
            id="b",
            title="Zinc in children",
            title_phrases=[("P", "children")],
            year=2015,
            authors=["William Grey"],
            pmid="1234",
            doi="https://doi.org/10.1016/S0140-6736(20)30183-5.2",
            facts=[{"kind": "outcome", "value": "sneezing", "origin": "user"}],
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
    "comparator:zinc": "a",
    "comparator:remdesivir": "",
    "outcome:sneeze": "b",
    "design:randomized": "a",
    "author:williams": "a",
    "author:grey": "b",
    'author:"williams j*"': "a",
    'author:"a gray"': "",
    "author:Li": "",
    "williams OR lancet OR tumours OR 123": "",
    "journal:lancet": "a",
    'keyword:"heart failure" mesh:tumor': "a",
    "pmid:123": "a",
    "pmid:(123 OR 1234)": "ab",
    "doi:10.1016/s0140-6736(20)30183-5": "a",
    "(doi:https://doi.org/10.1016/S0140-6736(20)30183-5)": "a",
    'doi:"10.1016/S0140-6736(20)30183-5.2"': "b",
    "doi:10.1016/S0140*": "ab",
    "=therapy": "a",
    'methods:="zinc therapies"': "b",
    '="zinc therapy"': "",
    "=randomized": "",
    "=therapy*": "a",
    "randomiz*": "a",
    "zinc NEAR/3 therapy": "ab",
    "zinc near/2 therapy": "b",
    "zinc NEAR/9 fever": "",
    "zinc NEAR/9 zinc": "",
    "methods:zinc NEAR/4 (remdes* OR honey)": "a",
    "NOT zinc NEAR/0 therapy": "ac",
    '"zinc N3 honey" OR N3 OR "#1" OR mg/kg OR next OR exp': "",
    "T2 N3 OR N3 disease": "",
    "zinc AND 1": "",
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
        ("▸-methods:x", "write NOT"),
        ("▸+methods:x", "unknown field"),
        ("▸I:E", "unknown field"),
        ("▸*itis", "only end a word"),
        ("wom▸*n", "only end a word"),
        ("wom▸?n", "only wildcard"),
        ("▸a*", "two characters"),
        ("zinc ▸-honey", "NOT"),
        ("zinc▸[tiab]", "title:word"),
        ("zinc▸[MeSH Terms]", "title:word"),
        ("zinc ▸adj3 colds", "NEAR/2"),
        ("zinc ▸N3 colds", "NEAR/3"),
        ('(zinc) ▸w3 "colds"', "NEAR/3"),
        ("zinc ▸W/3 colds", "NEAR/3"),
        ("zinc ▸NEAR colds", "NEAR/5"),
        ("zinc ▸NEAR/5000 colds", "NEAR/5"),
        ("zinc ▸NEXT colds", "write a phrase"),
        ("zinc ▸adj colds", "write a phrase"),
        ("▸#1 AND #2", "write each one out"),
        ("▸(1 or 2) and 3", "write each one out"),
        ("▸S1 AND S2", "write each one out"),
        ("▸or/1-5", "write each one out"),
        ("▸exp Stroke/", "keyword:"),
        ("▸exp Heart Failure/dt", "keyword:"),
        ("Heart Failure▸/ OR zinc", "keyword:"),
        ("'stroke'▸/exp", "keyword:"),
        ('(▸MH "Stroke+")', "keyword:"),
        ("▸MeSH descriptor: [Stroke] explode all trees", "keyword:"),
        ("stroke▸.ti,ab.", "title:word"),
        ("(a or b)▸.mp. and c", "title:word"),
        ('"a b"▸:ti,ab,kw', "title:word"),
        ("▸TI stroke", "title:word"),
        ("▸TS=(stroke)", "title:word"),
        ("▸TITLE-ABS-KEY(stroke)", "title:word"),
        ("(a b) ▸NEAR/3 c", "each side"),
        ("a NEAR/3 b ▸NEAR/3 c", "two things"),
        ("title:a ▸NEAR/3 methods:b", "one field"),
        ("decision:▸perhaps", "include, exclude, maybe or none"),
        (" OR ".join(f"a{c}*" for c in "abcdefghijklmnopqrst") + " ▸au*", "make them longer"),
        pytest.param(
            " ".join(f"{n}*" for n in range(1000, 1300)) + " ▸zinc*", "300 words with", id="stars"
        ),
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
    query = 'x OR y NOT z NOT "aa* bb*" design:tumour*'
    for _ in range(MAX_DEPTH):
        query = level.format(query)
    assert index.count(f"zinc OR {query}") >= 2
    index.without_fields(f"methods:zinc OR {query}")


@pytest.mark.parametrize(
    ("query", "wider"),
    [
        ("objective:covid-19 AND methods:remdesivir", ("covid-19 AND remdesivir", 1)),
        ('title:(zinc OR "honey*") year:2000..2020', ('(zinc OR "honey*") AND year:2000..2020', 1)),
        ("methods:zinc NOT title:antiviral", ("zinc AND NOT title:antiviral", 0)),
        ("title:(zinc NEAR/3 therapy)", ("zinc NEAR/3 therapy", 2)),
        ("design:random", ("design:random OR random", 1)),
        ("zinc author:gray year:2020", None),
    ],
)
def test_the_same_words_without_fields(index, query, wider):
    assert index.without_fields(query) == wider


def test_near_refuses_to_read_too_many_records(index, monkeypatch):
    monkeypatch.setattr("pico_allen.review.searcher.MOST_READ", 1)
    with pytest.raises(InputError, match="narrow the search"):
        index.count("zinc NEAR/5 therap*")
    assert index.count("zinc NEAR/5 therap* year:2015") == 1


def test_keywords_are_marked_as_search_would(make_record):
    text = "Tumours and TNF-α fell; not the randomised one."
    document = Document(make_record(("RESULTS", text), title="A tumor"))
    hit = find_keywords(document, "tumor, tnf alpha;; not\nrandomiz* , *")
    assert [text[a:b] for a, b in hit.matches] == ["Tumours", "TNF-α", "not", "randomised"]
    assert hit.title_matches == [(2, 7)]


@pytest.mark.parametrize("operator", ["OR", "AND", "NOT x"])
def test_the_longest_query_runs(index, operator):
    words = ["zi*"] * (MAX_WORDS // len(operator.split()))
    assert len(index.search(f" {operator} ".join(words))) == 2


PIECES = [*"()\"“'*:-.^+{}\0\ud800 α1", "AND ", "OR ", "NOT ", "zinc", "title:", "year:", "2020"]
PIECES += [" NEAR/2 ", "=", "doi:", "10.1000/", "decision:", "/", " N3 "]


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
