import pytest


@pytest.mark.parametrize(
    ("text", "abstracts"),
    [
        ("Pain fell", ["Pain fell"]),
        ("We gave tea.\nPain fell.\n", ["We gave tea. Pain fell."]),
        ("We gave\ntea.\n\n\nWe gave milk.\n", ["We gave tea.", "We gave milk."]),
        ("We gave tea. It helped.\nWe gave milk. It did not.\n", None),
        ("First, we gave tea. It helped.\nThen, we gave milk. It did not.\n", None),
        (
            "We read each title, abstract, and\nnote, twice.",
            ["We read each title, abstract, and note, twice."],
        ),
        ("[Tea] was given. <b and c> fell.", None),
        (
            "BACKGROUND: One.\n\nAIM: Two.\n\nResults\nThree.\n\nCONCLUSION: Four."
            "\n\nMETHODS: New.",
            ["BACKGROUND: One. AIM: Two. Results: Three. CONCLUSION: Four.", "METHODS: New."],
        ),
        ("We gave tea.\nPMID: 12\n", ["We gave tea. PMID: 12"]),
        (
            "AIM: One. SUMMARY: Two.\nAIM: Three. RESULTS: Four.\n"
            "BACKGROUND: Five. Six.\nAIM: Seven. METHODS: Eight. CONCLUSION: Nine.",
            None,
        ),
        ("Abstract\nWe gave tea.", ["We gave tea."]),
    ],
)
def test_plain_text(text, abstracts, read_content):
    assert read_content(text).abstracts == (abstracts or text.splitlines())


def test_a_title_above_plain_text(read_content):
    result = read_content("Tea for pain\n\nPain fell.\n\nMilk for sleep\n\nAbstract\n\nAll slept.")
    assert result.titles == ["Tea for pain", "Milk for sleep"]
    assert result.abstracts == ["Pain fell.", "All slept."]


def test_pubmeds_text_layout(read_content):
    result = read_content(
        "1. Ex Med. 2020;1:2.\n\n[Tea].\n\n[Article in French]\n\nAuthor A(1); Tea Group.\n\n"
        "Comment in\n    Ex Med. 2021;2:3.\n\nAIM: One.\n2. Two. 2019 was hot.\n\n"
        "RESULTS: Three.\n\n"
        "Publisher: Un.\n\nDeux.\n\nCopyright © 2020.\n\nPMID: 11\n\n"
        "Conflict of interest statement: None.\n\n\n"
        "2. Ex Med. 2020;1:3.\n\nNews.\n\n[No authors listed]\n\nPMID: 22"
        "3. Milk.\n\nAuthor B.\nIn: Examples [Internet]. Town: Press; 2018.\n\n"
        "Four.\n\nPMID: 33\n\n\n"
        "4. RETRACTED ARTICLE\n\nEx Med. 2017;1:4.\n\nSoup.\n\nWe made some soup.\n\nPMID: 44\n"
    )
    assert [record["pmid"] for record in result.records] == ["11", "22", "33", "44"]
    assert result.titles == ["[Tea].", "News.", "Milk.", "Soup."]
    first = "AIM: One. 2. Two. 2019 was hot. RESULTS: Three."
    assert result.abstracts == [first, "", "Four.", "We made some soup."]
    assert [record["year"] for record in result.records] == [2020, 2020, 2018, 2017]
    assert result.records[0]["language"] == "French"


def test_one_record_of_pubmeds_text_has_no_number(read_content):
    result = read_content("Ex Med. 2020;1:2.\n\nTea.\n\nAuthor A.\n\nOne.\n\nPMID: 11\n")
    assert (result.titles, result.abstracts) == (["Tea."], ["One."])


@pytest.mark.parametrize("line", ["{}\t{}", "HEADING|{}|{}"])
def test_labelled_corpora(line, read_content):
    lines = ["###1", line.format("A", "One."), line.format("B", "Two."), "", "###2", "broken"]
    result = read_content("\n".join([*lines, "", "###3", line.format("A", "Three.")]))
    assert [(r["id"], r["sentences"], r["labels"]) for r in result.records] == [
        ("1", ["One.", "Two."], ["A", "B"]),
        ("3", ["Three."], ["A"]),
    ]
    assert result.problem_places == ["line 6"]
