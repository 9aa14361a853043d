import pytest


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (r"{{DNA} in M{\"u}ller's \c{c}a \'{\i}}", "DNA in Müller's ça í"),
        (r"{5% of $3 or $4 & ~7, 8\% {\textless} 9}", "5% of $3 or $4 & ~7, 8% < 9"),
        (
            r"{$\alpha$-CO$_2$ \textit{in vivo} $\pm$ $p<1$ \unknown}",
            r"α-CO2 in vivo ± p<1 \unknown",
        ),
        ('"A {"}cup{"}" # { of } # tea', 'A "cup" of green tea'),
        ("{Write to\n  a@example.org, x = {1},\n  now}", "Write to a@example.org, x = 1, now"),
    ],
)
def test_values(value, text, read_content):
    result = read_content(f'@string{{tea = "green tea"}}\n@article{{k,\n abstract = {value}\n}}')
    assert (result.abstracts, result.warnings) == ([text], [])


def test_repeated_keys_and_fields_and_comments(read_content):
    result = read_content(
        "% Exported today\n@Comment{settings}\n"
        "@ARTICLE{k, title={A}, abstract={a}, note={1}, NOTE={2},"
        " funding_text\xa01={x}} @book(k, title={B})\n"
        "% @article{old, title={No}}\nRecord #3 of 3\n"
        "@misc{title={C}, author={{Tea and Milk Group} and Author, A}, year=2020,}\n"
    )
    assert (result.titles, result.problems, result.warnings) == (["A", "B", "C"], [], [])
    assert result.records[0]["source"]["fields"]["note"] == ["1", "2"]
    assert result.records[2]["authors"] == ["Tea and Milk Group", "Author, A"]


@pytest.mark.parametrize("abstract", ["One { two.", "One } two.", "One}} two."])
def test_unmatched_braces_are_repaired(abstract, read_content):
    entry = "@article{k,\n title = {T},\n abstract = {%s},\n year = {2020}\n}\n"
    result = read_content(entry % abstract + entry % "Three.")
    assert (result.abstracts, result.warning_places) == (["One two.", "Three."], ["line 1"])
    assert result.records[0]["year"] == 2020


def test_a_cut_entry_spoils_no_other(read_content):
    result = read_content("@article{a,\n title = {A},\n abstract = {On\n@article{b, title = {B}}\n")
    assert (result.titles, result.problem_places) == (["B"], ["line 1"])
