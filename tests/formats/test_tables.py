import datetime
import io
import zipfile

import pytest
import xlsxwriter

from pico_allen import InputError


def workbook(**sheets):
    data = io.BytesIO()
    with xlsxwriter.Workbook(data, {"default_date_format": "yyyy-mm-dd"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in rows.items():
                sheet.write_row(number - 1, 0, row)
    return data.getvalue()


@pytest.mark.parametrize(
    "text",
    [
        'Title,Abstract\nTea,"One, two."\n',
        "sep=;\nTitle;Abstract\nTea;One, two.\n",
        "Article Title|Abstract Note\nTea|One, two.\n",
        '"QUERY","tea:ti, title"\n-----\n\n" TITLE ", "abstract"\n"Tea", "One,\n\ntwo."\n',
        'My search,,\n,,\nTitle,Abstract,\n,,\nTea,"One, two.",\n,,\n',
        'Exported "today\nTitle,Abstract\nTea,"One, two."\n',
        "PT\tTI\tAB\tUT\nJ\tTea\tOne, two.\tWOS:1\t\n",
    ],
)
def test_layouts(text, read_content):
    result = read_content(text)
    assert (result.titles, result.abstracts) == (["Tea"], ["One, two."])
    assert result.problems == result.warnings == []


def test_an_unquoted_tsv_keeps_its_quotes(read_content):
    result = read_content('Title\tAbstract\n"Big" tea\tOne.\n"Open\tTwo.\nMilk\tA 5" cup.\n')
    assert result.titles == ['"Big" tea', '"Open', "Milk"]
    assert (result.abstracts[2], result.problems) == ('A 5" cup.', [])


@pytest.mark.parametrize(
    "row", ['2,"Milk,Two.', '2,Milk,"Two.', "2,Milk,Two, three.", "End of list"]
)
@pytest.mark.parametrize("last", ['3,"Soup","Three."', "3,Soup,Three."])
def test_a_damaged_row_spoils_no_other(row, last, read_content):
    result = read_content(f"id,title,abstract\n1,Tea,One.\n{row}\n{last}\n")
    assert (result.titles, result.problem_places) == (["Tea", "Soup"], ["line 3"])


def test_repaired_rows_give_warnings(read_content):
    result = read_content(
        'id,title,abstract\n1,"Big" tea,One.\n2,Milk\n3,"A "hot" cup, daily",Two.\n'
    )
    assert result.titles == ['"Big" tea', "Milk", 'A "hot" cup, daily']
    assert result.warning_places == ["line 2", "line 3", "line 4"]


def test_the_users_columns_are_kept_in_order(read_content):
    text = 'Note,record_id,Title,Note,,Abstract,PMID,Date\na,007,Tea,b,c,NA,12.0,="4/3/2024"\n'
    (record,) = read_content(text).records
    assert [record[key] for key in ("id", "pmid", "abstract", "year")] == ["007", "12", "", 2024]
    assert list(record["source"]["fields"].items())[:5] == [
        ("Note", "a"),
        ("record_id", "007"),
        ("Title", "Tea"),
        ("Note (2)", "b"),
        ("column 5", "c"),
    ]


@pytest.mark.parametrize(
    ("cell", "authors"),
    [
        ("Author A., Author B.C.", ["Author A.", "Author B.C."]),
        ("Author, A., Author, B.", ["Author, A.", "Author, B."]),
        ("Author, A. and Author, B.", ["Author, A.", "Author, B."]),
        ("Author, First", ["Author, First"]),
    ],
)
def test_authors(cell, authors, read_content):
    assert read_content(f'Title,Abstract,Authors\nT,A,"{cell}"').records[0]["authors"] == authors


@pytest.mark.parametrize("header", ["Study name", "Title"])
def test_unknown_columns(header, read_content):
    text = f"{header},Synopsis\nMilk and rest,Milk aided rest.\n"
    with pytest.raises(InputError, match=f"'{header}', 'Synopsis'.*--abstract-column"):
        read_content(text)
    with pytest.raises(InputError, match="no column is named 'Gist'.*'Synopsis'"):
        read_content(text, abstract_column="Gist")
    result = read_content(text, abstract_column="synopsis", title_column=header)
    assert (result.titles, result.abstracts) == (["Milk and rest"], ["Milk aided rest."])


def test_pubmeds_csv_is_read_with_advice(read_content):
    result = read_content("PMID,Title,Authors,Citation,First Author\n1,Tea,A,J,A\n2,Milk,B,J,B\n")
    assert result.titles == ["Tea", "Milk"]
    (warning,) = result.warnings
    assert "no abstracts" in warning.cause and 'format "PubMed"' in warning.cause


@pytest.mark.parametrize(
    ("cell", "pmid"),
    [
        ("12,345,678", "12345678"),
        ("12 345 678", "12345678"),
        ("１２３", "123"),
        ("1.2345678E+07", "12345678"),
        ("1.23E+07", None),
        ("PMC123", None),
    ],
)
def test_pmids_that_a_spreadsheet_formatted(cell, pmid, read_content):
    assert read_content(f"Title;Abstract;PMID\nT;A;{cell}").records[0].get("pmid") == pmid


def test_a_total_is_not_a_study(read_content):
    result = read_content("Title,Abstract,Cited\nTea,One.,3\nTotal,,3\n")
    assert (result.titles, result.warning_places) == (["Tea"], ["line 3"])


def test_one_column(read_content):
    result = read_content('abstract\n"One, two."\nThree, four.\n')
    assert result.abstracts == ["One, two.", "Three, four."]


def test_a_cell_that_quotes_another_format(read_content):
    result = read_content('title,abstract,raw\nTea,One.,"\nTY  - JOUR\nER  - "\n')
    assert result.abstracts == ["One."]


def test_embases_csv_with_a_row_for_each_field(read_content):
    record = '"TITLE","{}"\n"AUTHOR NAMES","Author A.","Author B."\n"ABSTRACT","One, two."\n\n'
    result = read_content('"SEARCH QUERY","tea"\n---\n\n' + record.format("A") + record.format("B"))
    assert (result.titles, result.abstracts) == (["A", "B"], ["One, two."] * 2)
    assert result.records[1]["authors"] == ["Author A.", "Author B."]


def test_workbooks(read_content):
    header = ["Title", "Abstract", "PMID", "Date"]
    result = read_content(
        workbook(
            Notes={1: ["Searched on Monday"]},
            First={2: ["My search"], 4: header, 6: ["Tea", "One.", 12, datetime.date(2020, 3, 1)]},
            Second={1: header, 2: ["Milk", "Two."], 3: ["", "", "", "stray"]},
        )
    )
    assert result.titles == ["Tea", "Milk"]
    assert result.records[0]["source"]["line"] == 6
    assert list(result.records[0]["source"]["fields"].values())[2:] == ["12", "2020-03-01"]
    assert "'Notes'" in result.warnings[0].cause
    assert result.problem_places == ["sheet 'Second', row 3"]


def test_a_far_cell_cannot_exhaust_memory(read_content):
    with pytest.raises(InputError, match="spans more than"):
        read_content(workbook(Sheet={1: ["Title"], 1_000_000: [None] * 16_000 + ["far"]}))


@pytest.mark.parametrize(("member", "advice"), [("a.ris", "unpack"), ("word/document.xml", "text")])
def test_other_zip_archives(member, advice, read_content):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr(member, "x")
    with pytest.raises(InputError, match=advice):
        read_content(data.getvalue())
