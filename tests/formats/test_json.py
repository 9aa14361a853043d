import json

import pytest

from pico_allen.errors import ColumnError, InputError
from pico_allen.formats.readers import json_array


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"abstract": "Pain fell.', "Unterminated string"),
        ("{'abstract': 'Pain fell.'}", "double quotes"),
        ('abstract": "Pain fell."}', "not valid JSON"),
        ("Pain fell.", "not valid JSON"),
        ("{", "not valid JSON"),
        ('["Pain fell."]', "found a list"),
        ('[{"abstract": "Pain fell."}]'[:-1] + ", 1", "not valid JSON"),
        ('"Pain fell."', "found a string"),
        ("null", "found null"),
        ('{"score": NaN}', "finite"),
        ('{"score": 1e999}', "finite"),
        pytest.param('{"n": ' + "9" * 5000 + "}", "digits", id="long number"),
        ('{"abstract": "\\ud83d"}', "surrogate"),
        pytest.param('{"a": ' + "[" * 150 + "]" * 150 + "}", "nested", id="deep"),
        pytest.param('{"a":' * 9000 + "1" + "}" * 9000, "nested", id="very deep"),
    ],
)
@pytest.mark.parametrize("index", [0, 1])
def test_a_bad_line_is_reported_wherever_it_is(line, message, index, read_content):
    lines = ['{"id": 1, "title": "Tea"}', '{"id": 2}']
    lines.insert(index, line)
    result = read_content("\n".join(lines))
    assert [record["id"] for record in result.records] == [1, 2]
    assert result.problem_places == [f"line {index + 1}"]
    assert message in result.problems[0].cause


def test_a_lone_broken_line_is_not_taken_for_plain_text(read_content):
    result = read_content('{"abstract": "We enrolled 40 adults. Pain fell.\n')
    assert (result.records, result.problem_places) == ([], ["line 1"])


def test_records_keep_their_keys(read_content):
    text = '{"text": " a  b ", "doi": "X", "note": "\\ud83d\\ude00"}\n{"source": "mine"}\n'
    expected = [{"text": " a  b ", "doi": "X", "note": "😀"}, {"source": "mine"}]
    assert read_content(text, with_source=False).records == expected
    first, second = read_content(text).records
    assert (first["source"]["line"], second) == (1, {"source": "mine"})


def test_an_array_goes_on_after_a_bad_item_and_ends_at_damage(read_content):
    result = read_content(
        '[\n{"id": "a]},", "title": "Tea"},\n 7,\n\n{"id": [2]},\n{"id": NaN},\n{"id": 3}]'
    )
    assert [(r["id"], r["source"]["line"]) for r in result.records] == [("a]},", 2), ([2], 5)]
    assert result.problem_places == ["line 3", "line 6"]
    assert "nothing from here on was read" in result.problems[1].cause


@pytest.mark.parametrize("ending", ['{"id": "b', ""])
def test_a_cut_array(ending, read_content):
    result = read_content('[{"id": "a"},\n' + ending)
    assert (len(result.records), result.problem_places) == (1, ["line 2"])


def test_objects_spread_over_lines(read_content):
    result = read_content('{\n  "id": 1, "title": "Tea"\n}\n{\n  "id": 2\n}\n')
    assert [(r["id"], r["source"]["line"]) for r in result.records] == [(1, 1), (2, 4)]


STUDIES = [{"Title": "Tea", "Abstract": "Tea helped."}, {"Title": "Milk", "Abstract": None}]


@pytest.mark.parametrize("indent", [None, 0, 2])
@pytest.mark.parametrize(
    "value",
    [
        STUDIES,
        {"records": STUDIES},
        {"title": "My search", "summary": "Run on a Monday", "found": STUDIES},
        {"meta": {"title": "My search"}, "response": {"docs": STUDIES}},
        {"kept": STUDIES[:1], "dropped": STUDIES[1:]},
        {"hits": {"hits": [{"_id": 1, "_source": each} for each in STUDIES]}},
        {"abstracts": STUDIES, "abstract_count": 2},
        [{"Title": each["Title"], "more": {"Abstract": each["Abstract"]}} for each in STUDIES],
        [{"a": {"Title": each["Title"]}, "b": {"Abstract": each["Abstract"]}} for each in STUDIES],
        [STUDIES[0], STUDIES[1] | {"Summary": "I did not read this one."}],
        dict(zip("ab", STUDIES, strict=True)),
        {"Title": {"0": "Tea", "1": "Milk"}, "Abstract": {"0": "Tea helped.", "1": None}},
        [{"title": "Tea", "text": "yes", "Summary": "Tea helped."}, {"TITLE": "Milk"}],
    ],
)
def test_keys_are_matched_as_columns_are_in_any_wrapper(value, indent, read_content):
    result = read_content(json.dumps(value, indent=indent))
    assert (result.titles, result.abstracts) == (["Tea", "Milk"], ["Tea helped.", ""])
    assert result.problems == result.warnings == []


def test_a_list_of_abstracts_and_an_empty_page(read_content):
    result = read_content('{"abstracts": ["One.", "Two."]}\n{"count": 0, "results": []}\n')
    assert result.abstracts == ["One.", "Two."]


def test_a_record_of_ours_gains_the_keys_that_it_spells_otherwise(read_content):
    text = '{"abstract": "One.", "Title": "Tea", "PMID": 7, "notes": [{"text": "Mine."}]}'
    (record,) = read_content(text).records
    assert (record["title"], record["pmid"], record["notes"]) == ("Tea", "7", [{"text": "Mine."}])
    assert read_content(text, with_source=False).records == [json.loads(text)]


@pytest.mark.parametrize("name", ["heading", "title"])
def test_unknown_keys_are_named_and_can_be_chosen(name, read_content):
    text = json.dumps({"papers": [{name: "Tea", "body": "Tea helped many adults."}]})
    with pytest.raises(ColumnError, match=f"'{name}', 'body'.*--abstract-column") as error:
        read_content(text)
    assert error.value.columns == [name, "body"]
    result = read_content(text, abstract_column="body", title_column=name)
    assert (result.titles, result.abstracts) == (["Tea"], ["Tea helped many adults."])


@pytest.mark.parametrize(
    "text", ['{"id": 1}\n{"abstract": " "}\n', "TY  - JOUR\nAU  - Author, A.\nER  - \n"]
)
def test_a_file_of_blank_records_is_refused(text, read_content):
    with pytest.raises(InputError, match="no record has a title or an abstract; the"):
        read_content(text)


def test_a_wrapper_is_streamed_and_gives_what_came_before_damage(read_content, monkeypatch):
    monkeypatch.setattr(json_array, "_STREAM_FROM", 2000)
    monkeypatch.setattr(json_array, "MAX_RECORD_SIZE", 100_000)
    records = [{"id": number, "abstract": "Tea helped. " * 80} for number in range(200)]
    text = json.dumps({"meta": {"title": "My search"}, "results": records, "next": None})
    result = read_content(text)
    assert ([record["id"] for record in result.records], result.problems) == ([*range(200)], [])
    result = read_content(json.dumps({"results": records[:2]}, indent=1)[:-40])
    assert (len(result.records), len(result.problems)) == (1, 1)
