"""The web services and registries. Every fixture holds the same invented study."""

import json
import random

import pytest

from pico_allen import InputError, read
from pico_allen.api import summarise, write

ABSTRACT = "Methods: We gave 10³ mg of tea to 40 adults. Results: Pain fell (p < 0.05)."
STUDY = {
    "pmid": "900000007",
    "doi": "10.5555/tea",
    "year": 2021,
    "journal": "Example Journal",
    "volume": "12",
    "issue": "3",
    "pages": "101-108",
    "keywords": ["Gout"],
}
# Each file's format, its author, whether it tells of the retraction, and the fields that it lacks.
PAPERS = {
    "openalex.json": ("openalex-json", "Ada Author", True, ()),
    "europe_pmc.json": ("europe-pmc-json", "Author, Ada", True, ()),
    "europe_pmc.xml": ("europe-pmc-xml", "Author A", False, ("keywords",)),
    "crossref.json": ("crossref-json", "Author, Ada", True, ("pmid",)),
    "csl.json": ("csl-json", "Author, Ada", False, ()),
    "semantic_scholar.json": ("semantic-scholar-json", "Ada Author", False, ("issue", "keywords")),
    "jats.xml": ("jats-xml", "Author, Ada", True, ()),
    "ebsco.xml": ("ebsco-xml", "Author, Ada", False, ()),
    "pubtator.txt": ("pubtator", None, False, STUDY.keys() - {"pmid"}),
    "bioc.json": ("bioc-json", None, False, STUDY.keys() - {"pmid"}),
    "bioc.xml": ("bioc-xml", None, False, STUDY.keys() - {"pmid"}),
}


@pytest.fixture
def source(fixtures):
    return lambda name: (fixtures / "sources" / name).read_text("utf-8")


def facts_of(record):
    assert all(fact["origin"] == "export" for fact in record.get("facts", ()))
    return {fact["kind"]: fact["value"] for fact in record.get("facts", ())}


@pytest.mark.parametrize("name", PAPERS)
def test_papers(name, source, read_content):
    kind, author, is_retracted, lacking = PAPERS[name]
    result = read_content(source(name) * 2)
    assert result.problems == result.warnings == []
    record, again = result.records
    assert again | {"source": None} == record | {"source": None}
    sections = [f"{each['heading']}: {each['text']}" for each in record.get("sections", ())]
    assert (record["title"], " ".join(sections) or record["abstract"]) == (
        "Green tea for gout",
        ABSTRACT,
    )
    assert {key: record[key] for key in STUDY if key in record} == {
        key: value for key, value in STUDY.items() if key not in lacking
    }
    assert (record["source"]["format"], record.get("authors", [None])) == (kind, [author])
    assert facts_of(record) == ({"notice": "Retracted"} if is_retracted else {})
    assert summarise(record)["Study"] == ("Author 2021" if author else "900000007")


@pytest.mark.parametrize("name", [name for name in PAPERS if name.endswith(".json")])
def test_a_source_on_one_line_and_page_after_page(name, source, read_content):
    (spread,) = read_content(source(name)).records
    records = read_content(f"{json.dumps(json.loads(source(name)))}\n" * 2).records
    assert [each | {"source": None} for each in records] == [spread | {"source": None}] * 2


@pytest.mark.parametrize(
    "name", ["clinical_trials.json", "clinical_trials.csv", "ictrp.xml", "ictrp.csv"]
)
def test_trials(name, source, read_content, tmp_path):
    result = read_content(source(name))
    (record,) = result.records
    number, abstract = "NCT09000007", "Adults aged < 60 will drink tea or water."
    if name.startswith("ictrp"):
        number = "ChiCTR2900000007"
        abstract = (
            "Condition: Gout;Pain. Design: Randomized parallel controlled trial. Participants: "
            "Adults with gout. Intervention: Tea or water. Primary outcome: Pain at a week."
        )
    found = [record[key] for key in ("id", "title", "abstract", "year", "keywords")]
    assert found == [number, "Green tea for gout", abstract, 2021, ["Gout", "Pain"]]
    expected = {"registration": number, "design": "Randomised trial", "sample_size": 40}
    assert (facts_of(record), result.warnings) == (expected, [])
    assert summarise(record)["Registration"] == number
    write([record], tmp_path / "table.csv")
    assert [facts_of(again) for again in read(tmp_path / "table.csv")] == [expected]


@pytest.mark.parametrize(
    "design", ["Allocation: NON_RANDOMIZED", "Randomised: No", "Randomization: Not randomized"]
)
def test_a_trial_that_is_not_randomised(design, read_content):
    (record,) = read_content(f"TrialID,Public title,Study design\nX1,Tea,{design}\n").records
    assert facts_of(record) == {"registration": "X1"}


def test_numbers_as_other_programs_save_them(source, read_content):
    text = source("openalex.json")
    for parse in (float, str):
        (record,) = read_content(json.dumps(json.loads(text, parse_int=parse))).records
        assert (record["abstract"], record["year"]) == (ABSTRACT, 2021)
    text = (
        source("clinical_trials.csv").replace("2021-03-01", "44256").replace(",40,", ",4.00E+01,")
    )
    (record,) = read_content(text).records
    assert (record["year"], facts_of(record)["sample_size"]) == (2021, 40)


def test_values_of_any_type_give_no_other_error(source, read_content):
    draw = random.Random(0)

    def spoil(value):
        if draw.random() < 0.08:
            return draw.choice([None, 3, "x", [], {}, [[1]], {"a": None}, True])
        if isinstance(value, dict):
            return {key: spoil(child) for key, child in value.items()}
        return list(map(spoil, value)) if isinstance(value, list) else value

    for name in [*(name for name in PAPERS if name.endswith(".json")), "clinical_trials.json"]:
        for _ in range(30):
            try:
                result = read_content(json.dumps(spoil(json.loads(source(name)))))
            except InputError as error:
                assert error.file
            else:
                assert result.records or result.problems


def test_the_shared_cases(shared):
    def records(name):
        return list(read(shared / "cases/files" / name))

    first, second = records("openalex.json")
    assert first["abstract"] == "We enrolled 40 adults with gout. Pain fell with cherries."
    assert (first["pmid"], first["doi"], second["abstract"]) == ("901", "10.1000/gout1", "")
    for name in ("europe_pmc.json", "article.jats.xml"):
        assert [each["heading"] for each in records(name)[0]["sections"]] == ["Methods", "Results"]
    assert facts_of(records("clinical_trials.json")[0])["registration"] == "NCT00000001"
    with pytest.raises(InputError, match="'heading', 'body'.*--abstract-column"):
        records("unknown_keys.json")
    counts, french, retracted = records("pubmed_details.xml")
    assert "10⁹/L" in counts["abstract"] and french["abstract"].startswith("We asked")
    assert french["title"] == "La sieste au travail."
    assert facts_of(retracted) == {"notice": "Retracted"}
    assert records("two_languages.ris")[0]["abstract"].startswith("We enrolled")
    assert [each["pmid"] for each in records("pubtator.txt")] == ["907", "908"]
