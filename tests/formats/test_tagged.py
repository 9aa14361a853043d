import pytest


def ris(*lines):
    return "\n".join(["TY  - JOUR", *lines, "ER  - ", ""])


def test_text_and_stray_tags_between_records_are_not_kept(read_content):
    result = read_content(
        "Search of Tuesday\n1.\n"
        + ris("T1  - Tea", "N2  - Tea helped.")
        + "\nLink: https://example.org/1\nC1  - stray\n\n2.\nRecord #2 of 2\nProvider: Example\n"
        + ris("TI  -  Milk", "AB  -  Milk did not.")
    )
    assert [record["source"]["fields"] for record in result.records] == [
        {"TY": ["JOUR"], "T1": ["Tea"], "N2": ["Tea helped."]},
        {"TY": ["JOUR"], "TI": ["Milk"], "AB": ["Milk did not."]},
    ]
    assert result.problems == result.warnings == []


def test_a_stray_byte_and_missing_lines_give_warnings(read_content):
    result = read_content(
        b"TY  - JOUR\nTI  - A\nAB  - First.\n\n2.\n"
        b"TY  - JOUR\nTI  - B\nAB  - It took 9 \xb5g.\nER  - \n"
        b"TI  - C\nAB  - Third.\nER  - \n"
        b"TY  - JOUR\nER  - \n"
        b"TY  - JOUR\nTI  - D\nAB  - Last."
    )
    assert result.abstracts == ["First.", "It took 9 µg.", "Third.", "Last."]
    assert sorted(result.warning_places) == ["line 1", "line 10", "line 15", "line 8"]
    assert result.problem_places == ["line 13"]
    assert [record["source"]["position"] for record in result.records] == [1, 2, 3, 5]


@pytest.mark.parametrize(
    ("lines", "abstract"),
    [
        (
            ["AB  - AIM: One.", "RESULTS: Two.", "", "BP - fell."],
            "AIM: One. RESULTS: Two. BP - fell.",
        ),
        (["AB  - One.", "AB  - Two.", "AB  - One.", "N2  - One. Two."], "One. Two."),
        (["AB  - ", "N2  - One."], "One."),
        (["AB  -", "One.", "ER-positive tumours grew."], "One. ER-positive tumours grew."),
        (["AB  - One.", "ER - negative ones did not."], "One. ER - negative ones did not."),
        (["AB  - Cafe\u0301."], "Caf\xe9."),
        (["AB  - [No abstract available]"], ""),
        (["AB  - <p>CO<inf>2</inf> &amp; a<b and c>d.</p><p>R&D.</p>"], "CO2 & a<b and c>d. R&D."),
        (
            [
                "AB  - One. [ABSTRACT FROM AUTHOR]",
                "AB  - Copyright of X is the property of Y and its content may not be copied.",
            ],
            "One.",
        ),
    ],
)
def test_abstracts(lines, abstract, read_content):
    assert read_content(ris("TI  - Tea", *lines)).abstracts == [abstract]


@pytest.mark.parametrize(
    "text",
    [
        "TY - JOUR\nTI - Tea\nVL - 3\nAB - One.\nER -\n",
        "  TY  - JOUR\n  TI  - Tea\n  AB  - One.\n  ER  -\n",
        "TY  - JOUR\n\nTI  - Tea\n\nAB  - One.\n\nER\n",
        "TY  - JOUR\nTI\xa0\xa0-\xa0Tea\n\x1b[32mAB  – One.\x1b[0m\nER  - \n",
        "AB  - One.\nTI  - Tea\nTY  - JOUR\nVL  - 3\nER  - \n",
        "TY  - JOUR\nTI  -Tea\nAB  -\tOne.\nER  -\x1a",
    ],
)
def test_spellings_of_ris(text, read_content):
    result = read_content(text + "\n" + text)
    assert (result.titles, result.abstracts) == (["Tea"] * 2, ["One."] * 2)
    assert result.problems == result.warnings == []


@pytest.mark.parametrize(
    ("lines", "pmid"),
    [
        (["AN  - 1234567", "DP  - NLM"], "1234567"),
        (["AN  - 1234567", "DB  - cmedm", "DP  - EBSCOhost"], "1234567"),
        (["AN  - MEDLINE:1234567"], "1234567"),
        (["ID  - 1234567", "DB  - Ovid MEDLINE(R)"], "1234567"),
        (["L2  - http://example.org/ovidweb.cgi?T=JS&D=med7&NEWS=N&AN=1234567"], "1234567"),
        (["C3  - PUBMED 1234567,EMBASE 7654321"], "1234567"),
        (["C2  - 1234567", "DB  - Scopus"], "1234567"),
        (["C5  - 1234567", "DB  - Embase", "DB  - Medline"], "1234567"),
        (["UR  - https://pubmed.ncbi.nlm.nih.gov/1234567/"], "1234567"),
        (["N1  - <p>PMID: 1234567</p>"], "1234567"),
        (["AN  - 1234567"], None),
        (["AN  - 1234567", "DB  - Embase", "DB  - Medline"], None),
        (["AN  - 1234567", "DB  - CINAHL"], None),
        (["AN  - 1234567", "DB  - PubMed Central"], None),
        (["ID  - 1234567", "DP  - NLM"], None),
        (["L2  - http://example.org/ovidweb.cgi?T=JS&D=emed9&NEWS=N&AN=1234567"], None),
        (["C2  - PMC1234567", "DB  - Scopus"], None),
        (["N1  - Comment in: J Ex. 2020;1:2; PMID: 1234567"], None),
    ],
)
def test_only_a_pmid_is_a_pmid(lines, pmid, read_content):
    assert read_content(ris("TI  - Tea", *lines)).records[0].get("pmid") == pmid


@pytest.mark.parametrize(
    ("line", "doi"),
    [
        ("DO  - https://doi.org/10.5555/AB%2F1.", "10.5555/ab/1"),
        ("DO  - doi:10.5555/S01(20)3 [doi]", "10.5555/s01(20)3"),
        ("DO  - (10.5555/a<1::b>2.0;2-x)", "10.5555/a<1::b>2.0;2-x"),
        ("L3  - 10.5555/a", "10.5555/a"),
        ("UR  - http://dx.doi.org/10.5555/a", "10.5555/a"),
        ("UR  - https://example.org/doi/10.5555/a/full", None),
        ("N1  - Cites 10.5555/a", None),
    ],
)
def test_dois(line, doi, read_content):
    assert read_content(ris("TI  - Tea", line)).records[0].get("doi") == doi


def test_fields_keep_repeats_and_line_breaks(read_content):
    (record,) = read_content(ris("TI  - Tea", "KW  - a", "ER", "ZZ  - ", "KW  - c; a")).records
    assert record["keywords"] == ["a", "ER", "c"]
    fields = [("TY", ["JOUR"]), ("TI", ["Tea"]), ("KW", ["a\nER", "c; a"]), ("ZZ", [""])]
    assert list(record["source"]["fields"].items()) == fields


def test_medline_records_need_not_start_with_a_pmid(read_content):
    result = read_content(
        "PMC - PMC1\nPMID- 11\nTI  - Tea\nAB  - One\n      CI  - wide.\nOAB - Uno.\n\n"
        "PMC - PMC2\nTI  - Milk\n\nPMC - PMC3\nPMID- 33\nTI  - Soup\n"
        "PMID- 44\nBTI - A book\n\nPMID- 55\nTI  - Rice\n"
    )
    assert [record["id"] for record in result.records] == ["11", "PMC2", "33", "44", "55"]
    assert result.titles == ["Tea", "Milk", "Soup", "A book", "Rice"]
    assert result.abstracts[0] == "One CI - wide."
    assert result.records[2]["source"]["fields"]["PMC"] == ["PMC3"]


def test_ovid_embase_numbers_are_not_pmids(read_content):
    text = "Database: Embase\n1 tea.mp. (2)\n\n<1>\nDB  - Embase\nUI  - 61234567\nTI  - Tea\n"
    (record,) = read_content(text).records
    assert (record["id"], record.get("pmid")) == ("61234567", None)
