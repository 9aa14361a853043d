import pytest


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
    lines = ['{"id": 1}', '{"id": 2}']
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
    result = read_content('[\n{"id": "a]},"},\n 7,\n\n{"id": [2]},\n{"id": NaN},\n{"id": 3}]')
    assert [(r["id"], r["source"]["line"]) for r in result.records] == [("a]},", 2), ([2], 5)]
    assert result.problem_places == ["line 3", "line 6"]
    assert "nothing from here on was read" in result.problems[1].cause


@pytest.mark.parametrize("ending", ['{"id": "b', ""])
def test_a_cut_array(ending, read_content):
    result = read_content('[{"id": "a"},\n' + ending)
    assert (len(result.records), result.problem_places) == (1, ["line 2"])


def test_objects_spread_over_lines(read_content):
    result = read_content('{\n  "id": 1\n}\n{\n  "id": 2\n}\n')
    assert [(r["id"], r["source"]["line"]) for r in result.records] == [(1, 1), (2, 4)]
