"""The evidence table's cells, and what its two formats do with them."""

import csv

import openpyxl
import pytest
from pico_allen.formats.evidence import summarise

from pico_allen.formats.writers import write
from pico_allen.formats.writers import xlsx as workbook


def read_table(path):
    if path.suffix == ".csv":
        with path.open(encoding="utf-8-sig", newline="") as file:
            header, *rows = csv.reader(file)
    else:
        header, *rows = openpyxl.load_workbook(path).active.values
    assert len({name.casefold() for name in header}) == len(header)
    texts = [["" if cell is None else str(cell) for cell in row] for row in rows]
    return [dict(zip(header, row, strict=True)) for row in texts]


@pytest.fixture(params=["csv", "xlsx"])
def table(request, tmp_path):
    def write_and_read(records):
        write(records, path := tmp_path / f"table.{request.param}")
        return read_table(path)

    return write_and_read


def test_the_row_of_a_combined_record(combined):
    assert summarise(combined()) == {
        "Study": "Author 2020",
        "Title": "Tea for gout",
        "Link": "https://doi.org/10.1000/tea%3C1%3E",
        "Study design": "Randomised trial",
        "Sample size": 40,
        "Population": "adults with gout",
        "Intervention": "green tea",
        "Comparator": "water",
        "Arms": "",
        "Primary outcome": "",
        "Outcome": "Pain; gout",
        "Effect": "",
        "Follow-up": "",
        "Registration": "",
        "Population sentence": "We randomised 40 adults with gout to green tea or water.",
        "Intervention sentence": "Green teas were drunk daily.",
        "Outcome sentence": "We randomised 40 adults with gout to green tea or water.",
        "Background": "Gout hurts.",
        "Objective": "",
        "Methods": "We randomised 40 adults with gout to green tea or water. "
        "Green teas were drunk daily.",
        "Results": "Pain fell.",
        "Conclusions": "Tea helps.",
        "Flags": "",
        "Citation": "Author A; Author B. Tea for gout. Journal of Examples. 2020.",
        "Authors": "Author A; Author B",
        "Year": 2020,
        "Journal": "Journal of Examples",
        "Keywords": "tea; gout",
        "DOI": "10.1000/tea<1>",
        "PMID": "7",
        "ID": "7",
        "Abstract": combined()["abstract"],
        "Source file": "search.csv",
        "Source record": 1,
    }


def test_a_review_has_no_sample_size(combined):
    row = summarise(combined(title="Tea: a systematic review"))
    assert (row["Study design"], row["Sample size"]) == ("Systematic review", "")


def test_flags(combined):
    first = {"file": "a.ris", "position": 3, "id": "7", "by": "doi"}
    row = summarise(combined(abstract="", not_english=True, duplicate_of=first))
    assert row["Flags"] == "No abstract; Not English; Duplicate of record 3 in a.ris"


@pytest.mark.parametrize(
    ("keys", "link"),
    [
        ({"doi": None}, "https://pubmed.ncbi.nlm.nih.gov/7/"),
        ({"doi": "https://doi.org/10.1000/a#b"}, "https://doi.org/10.1000/a%23b"),
        ({"doi": "javascript:alert(1)", "pmid": "7/../x"}, ""),
        ({"doi": None, "pmid": None, "url": "https://example.org/a"}, "https://example.org/a"),
        ({"doi": None, "pmid": None, "url": "javascript:alert(1)"}, ""),
        ({"doi": None, "pmid": None, "url": "file:///notes.txt"}, ""),
        ({"doi": None, "pmid": None, "url": 'https://example.org/" onclick="x'}, ""),
    ],
)
def test_links_are_web_addresses(combined, keys, link):
    assert summarise(combined(**keys))["Link"] == link


def test_an_archive_has_columns_for_its_own_labels(table, plain_record):
    labels = ["background", "population", "intervention", "outcome", "study design"]
    empty, row = table([plain_record(abstract=""), plain_record(labels)])
    assert row["Population"] == row["Population sentence"] != ""
    assert (row["Study design"], row["Study design (text)"]) == ("Randomised trial", "Tea helps.")
    assert list(row).index("Background") < list(row).index("Outcome") < list(row).index("Flags")
    assert "Methods" not in row
    assert empty["Flags"] == "No abstract"


def test_a_phrase_model_has_no_role_columns(table, plain_record, combined):
    (row,) = table([plain_record() | {"phrases": combined()["phrases"]}])
    assert row["Intervention"] == "green tea"
    assert row["Population sentence"].startswith("We randomised")
    assert "Methods" not in row


def test_the_users_columns_are_kept_even_where_their_names_are_ours(table, combined):
    first = combined({"Title": "Tea for gout", "population": "mine", "Include?": "007"})
    second = combined({"population (original)": "older", "Notes": ["a", "b"]}, score=0.5)
    one, two = table([first, second])
    assert one["Population"] == "adults with gout"
    assert one["population (original) (original)"] == "mine"
    assert (one["Include?"], two["Include?"]) == ("007", "")
    assert (two["population (original)"], two["Notes"], two["score"]) == ("older", "a; b", "0.5")
    assert "Title (original)" not in one


def test_xml_becomes_plain_columns(table, combined):
    tree = {"Article": {"Volume": "3", "Note": [{"@by": "me", "#text": "a"}, "b"]}}
    endnote, pubmed = (
        table([combined(source={"position": 1, "format": name, "fields": tree})])[0]
        for name in ("endnote-xml", "pubmed-xml")
    )
    assert (endnote["Article/Note"], endnote["Article/Note/@by"]) == ("a; b", "me")
    assert (list(pubmed)[-2:], pubmed["Volume"]) == (["Checksums", "Volume"], "3")


@pytest.mark.parametrize("name", ["van Author, Ann", "van Author AB", "Ann B. van Author"])
def test_a_study_is_named_by_surname_and_year(combined, name):
    assert summarise(combined(authors=[name]))["Study"] == "van Author 2020"


def test_control_characters_are_shown_as_such(table, combined):
    (row,) = table([combined({"no\x01te": "a\x00b\x0bc\ud800"})])
    assert row["no\ufffdte"] == "a\ufffdb\nc\ufffd"


FORMULAS = ["=1+1", "+SUM(A1)", "-A1", "@A1", " =1", "\t=1", "{=1}", "<r>a & b</r>"]


def test_no_cell_of_a_workbook_is_a_formula_or_markup(tmp_path, combined):
    write([combined({"=head": text}) for text in FORMULAS], path := tmp_path / "table.xlsx")
    cells = list(openpyxl.load_workbook(path).active.columns)[-1]
    assert [cell.value for cell in cells] == ["=head", *FORMULAS]
    assert {cell.data_type for cell in cells} == {"s"}


def test_formulas_in_csv_get_an_apostrophe_and_numbers_do_not(tmp_path, combined):
    texts = [*FORMULAS[:6], "-1.5"]
    write([combined({"=head": text}) for text in texts], path := tmp_path / "table.csv")
    expected = [*(f"'{text}" for text in FORMULAS[:5]), "'\t'=1", "-1.5"]
    assert [row["'=head"] for row in read_table(path)] == expected


def test_the_workbook_is_ready_to_read(tmp_path, combined):
    write([combined()], path := tmp_path / "table.xlsx")
    sheet = openpyxl.load_workbook(path).active
    assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("C2", sheet.dimensions)
    assert sheet["B2"].alignment.wrap_text
    assert sheet["O2"].hyperlink.target == "https://doi.org/10.1000/tea%3C1%3E"
    assert sheet["D2"].value == 40


def test_the_workbook_shows_the_facts_and_explains_every_column(tmp_path, combined):
    write([combined({"Mine": "kept"})], path := tmp_path / "table.xlsx")
    sheet, legend = openpyxl.load_workbook(path)
    headings = [cell.value for cell in sheet[1]]
    folded = [each for each in sheet.column_dimensions.values() if each.hidden]
    hidden = {number for each in folded for number in range(each.min, each.max + 1)}
    assert [name for number, name in enumerate(headings, 1) if number not in hidden] == [
        *("Study", "Title", "Study design", "Sample size", "Population", "Intervention"),
        *("Comparator", "Arms", "Primary outcome", "Outcome", "Effect", "Follow-up"),
        *("Registration", "Flags", "Link"),
    ]
    assert {each.outlineLevel for each in folded} == {1}
    assert {*summarise(combined()), "Checksums", "Mine"} == set(headings)
    explained = {row[0]: row[1:] for row in legend.values}
    assert all(not explained[name][0].startswith("Another") for name in headings[:-1])
    assert all("%" in explained[name][2] for name in headings[2:13])


@pytest.mark.parametrize(
    "text", ["x" * 70_000, "x" + "\U0001f375" * 40_000], ids=["ascii", "pairs"]
)
def test_text_too_long_for_a_cell_runs_on_in_the_next(tmp_path, combined, text):
    write([combined({"Notes": text}), combined({"Notes": "short"})], path := tmp_path / "a.xlsx")
    long, short = ([row[key] for key in row if key.startswith("Notes")] for row in read_table(path))
    assert "".join(long) == text
    assert max(len(part.encode("utf-16-le")) // 2 for part in long) <= 32_767
    assert short == ["short", "", ""]


def test_rows_and_links_beyond_excels_limits_are_kept(tmp_path, combined, monkeypatch):
    monkeypatch.setattr(workbook, "ROWS_PER_SHEET", 2)
    monkeypatch.setattr(workbook, "LINKS_PER_SHEET", 1)
    write([combined(title=str(number)) for number in range(5)], path := tmp_path / "table.xlsx")
    book = openpyxl.load_workbook(path)
    titles = [[cell.value for cell in sheet["B"]] for sheet in book.worksheets[:-1]]
    assert titles == [["Title", "0", "1"], ["Title", "2", "3"], ["Title", "4"]]
    assert book.active["O3"].value.startswith("https://")
    assert book.active["O3"].hyperlink is None
