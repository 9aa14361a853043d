import pytest


def citation(pmid, abstract="<AbstractText>Pain fell.</AbstractText>", title="Tea"):
    return (
        f"<MedlineCitation><PMID>{pmid}</PMID><Article><ArticleTitle>{title}</ArticleTitle>"
        f"<Abstract>{abstract}</Abstract></Article></MedlineCitation>"
    )


def article(*arguments, **options):
    return f"<PubmedArticle>{citation(*arguments, **options)}</PubmedArticle>"


def document(*lines):
    return "\n".join(["<PubmedArticleSet>", *lines, "</PubmedArticleSet>"])


def pmids(result):
    return [record["pmid"] for record in result.records]


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<i>S. aureus</i> needs O<sub>2</sub> (&lt; 1).", "S. aureus needs O2 (< 1)."),
        (
            "So <mml:math>\n <mml:mi>x</mml:mi>\n <mml:mo>=</mml:mo>\n <mml:mn>2</mml:mn>\n"
            "<mml:annotation>x=2</mml:annotation></mml:math> held.",
            "So x=2 held.",
        ),
        ("<p>One.</p><p>Two.</p>", "One. Two."),
        ("<![CDATA[a < b]]><!-- note --> &#x3b2;", "a < b β"),
        pytest.param("<i>" * 1000 + "deep" + "</i>" * 1000, "deep", id="deep"),
    ],
)
def test_inline_markup(markup, text, read_content):
    result = read_content(document(article(1, f"<AbstractText>{markup}</AbstractText>", markup)))
    assert result.titles == result.abstracts == [text]


def test_labelled_sections(read_content):
    parts = (
        '<AbstractText Label="UNLABELLED">One.</AbstractText>'
        '<AbstractText Label="AIM" NlmCategory="OBJECTIVE">Two.</AbstractText>'
        '<AbstractText Label="EMPTY"/><CopyrightInformation>Ours.</CopyrightInformation>'
    )
    (record,) = read_content(document(article(1, parts))).records
    assert record["abstract"] == "One. Two."
    assert record["sections"] == [
        {"heading": None, "text": "One."},
        {"heading": "AIM", "text": "Two.", "category": "OBJECTIVE"},
    ]
    kept = record["source"]["fields"]["MedlineCitation"]["Article"]["Abstract"]
    assert kept["CopyrightInformation"] == "Ours."
    assert kept["AbstractText"][0] == {"@Label": "UNLABELLED", "#text": "One."}


def test_a_cited_papers_doi_is_not_the_records(read_content):
    cited = (
        "<PubmedData><ReferenceList><Reference><ArticleIdList>"
        '<ArticleId IdType="doi">10.5555/cited</ArticleId>'
        "</ArticleIdList></Reference></ReferenceList></PubmedData>"
    )
    result = read_content(document(f"<PubmedArticle>{citation(1)}{cited}</PubmedArticle>"))
    assert "doi" not in result.records[0]


def test_a_whole_book(read_content):
    book = (
        "<PubmedBookArticle><BookDocument><PMID>7</PMID><Book><BookTitle>Teas</BookTitle>"
        "<PubDate><Year>2001</Year></PubDate></Book><Abstract><AbstractText>One.</AbstractText>"
        "</Abstract></BookDocument></PubmedBookArticle>"
    )
    (record,) = read_content(document(book)).records
    assert [record[key] for key in ("id", "title", "abstract", "year")] == [
        "7",
        "Teas",
        "One.",
        2001,
    ]


def test_deletions_and_wrappers(read_content):
    deletion = "<DeleteCitation><PMID>8</PMID><PMID>9</PMID></DeleteCitation>"
    for text, expected in [
        (document(article(1), deletion), ["1"]),
        ("Saved on Monday\n" + document(article(1), deletion), ["1"]),
        (f"<MedlineCitationSet>{citation(1)}{deletion}</MedlineCitationSet>", ["1"]),
        (document(f"<!-- {article(2)} -->", deletion), []),
    ]:
        result = read_content(text)
        assert (pmids(result), result.deleted, result.problems) == (expected, ["8", "9"], [])


@pytest.mark.parametrize("rest", ["", article(3)])
@pytest.mark.parametrize(
    "damaged", [article(2, title="<i>Tea"), article(2, title="R&D tea"), article(2)[70:]]
)
def test_damage_ends_the_file_and_keeps_the_earlier_records(damaged, rest, read_content):
    result = read_content(document(article(1), damaged, rest))
    assert (pmids(result), result.problem_places) == (["1"], ["line 3"])
    assert "nothing from here on was read" in result.problems[0].cause


def test_an_empty_record_spoils_no_other(read_content):
    result = read_content(document(article(1), "<PubmedArticle></PubmedArticle>", article(3)))
    assert (pmids(result), result.problem_places) == (["1", "3"], ["line 3"])


@pytest.mark.parametrize("ending", ["", article(2)[:50], "<Pubm"])
def test_a_cut_file(ending, read_content):
    result = read_content(f"<PubmedArticleSet>\n{article(1)}\n{ending}")
    assert (pmids(result), result.problem_places) == (["1"], ["line 3"])


def test_entities_are_never_expanded(read_content, tmp_path):
    (tmp_path / "private.txt").write_text("private")
    declarations = (
        f'<!DOCTYPE PubmedArticleSet [<!ENTITY near "expanded">'
        f'<!ENTITY far SYSTEM "{(tmp_path / "private.txt").as_uri()}">]>\n'
    )
    result = read_content(declarations + document(article(1, title="&near; &far;\x0b R&amp;D")))
    assert result.titles == ["&near; &far; R&D"]
