import datetime
import io
import zipfile

import pytest
import xlsxwriter

from pico_allen.errors import ColumnError, InputError
from pico_allen.formats.readers import spreadsheets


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


@pytest.mark.parametrize(("member", "advice"), [("a.ris", "unpack"), ("word/document.xml", "text")])
def test_other_zip_archives(member, advice, read_content):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr(member, "x")
    with pytest.raises(InputError, match=advice):
        read_content(data.getvalue())


@pytest.mark.parametrize("flag", ["Text", "Abstract?", "Abstract"])
def test_a_yes_or_no_column_is_not_the_abstract(flag, read_content):
    result = read_content(f"Title,{flag},Summary\nTea,yes,Tea helped many adults.\nMilk,no,\n")
    assert result.abstracts == ["Tea helped many adults.", ""]
    with pytest.raises(ColumnError, match="no column of abstracts"):
        read_content(f"Title,{flag},Gist\nTea,yes,Tea helped many adults.\n")


def test_two_columns_of_prose(read_content):
    text = "Title,Text,Summary\nTea,Tea helped many adults.,I liked this one a lot.\nMilk,,Dull.\n"
    with pytest.raises(ColumnError, match="'Summary', 'Text'.*--abstract-column"):
        read_content(text)
    assert read_content(text.replace("Text", "Abstract")).abstracts == [
        "Tea helped many adults.",
        "",
    ]


@pytest.mark.parametrize(
    ("name", "cells"), [("PubMed", [1, 0, 1]), ("PubMed", [5, 6]), ("PMID", range(1, 13))]
)
def test_flags_and_row_numbers_are_not_pmids(name, cells, read_content):
    result = read_content(f"Title,Abstract,{name}\n" + "".join(f"T,A,{n}\n" for n in cells))
    assert [record.get("pmid") for record in result.records] == [None] * len(cells)


@pytest.mark.parametrize("separator", ",;\t")
def test_a_cell_of_very_many_lines(separator, read_content):
    cell = f"one{separator} two{separator} three\n" * 5000
    rows = [("id", "Title", "Abstract"), ("1", "Tea", f'"{cell}"'), ("2", "Milk", "Two.")]
    result = read_content("\n".join(map(separator.join, rows)))
    assert (result.titles, result.problems) == (["Tea", "Milk"], [])
    assert result.abstracts[0].count("three") == 5000


def test_the_lines_of_a_damaged_cell_are_not_records(read_content):
    result = read_content('Title,Abstract,Year\nTea,One.,1\nMilk,"Two\nthree, four\nfive, six')
    assert (result.titles, result.problem_places) == (["Tea"], ["line 3", "line 4", "line 5"])


def test_quotes_that_never_close_take_linear_time(read_content):
    result = read_content("Title,Abstract\nTea,One.\n" + 'a","b\n' * 20_000)
    assert "nothing from here on was read" in result.problems[-1].cause


def open_document(rows, styles=""):
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text", "style")
    )
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:automatic-styles>{styles}"
            "</office:automatic-styles><office:body><office:spreadsheet>"
            f'<table:table table:name="Sheet">{ods_row("Abstract")}{rows}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    return data.getvalue()


def ods_row(text, repeats=1, before=0):
    gap = f'<table:table-cell table:number-columns-repeated="{before}"/>' if before else ""
    value = (
        f' office:value-type="string"><text:p>{text}</text:p></table:table-cell' if text else "/"
    )
    return (
        f'<table:table-row table:number-rows-repeated="{repeats}">'
        f"{gap}<table:table-cell{value}></table:table-row>"
    )


def test_raised_text_in_workbooks(read_content):
    data = io.BytesIO()
    with xlsxwriter.Workbook(data) as book:
        sheet = book.add_worksheet()
        sheet.write(0, 0, "Abstract")
        sheet.write_rich_string(1, 0, "10", book.add_format({"font_script": 1}), "9", "/L")
    style = (
        '<style:style style:name="T1" style:family="text">'
        '<style:text-properties style:text-position="super 58%"/></style:style>'
    )
    row = ods_row('10<text:span text:style-name="T1">9</text:span>/L')
    for content in (data.getvalue(), open_document(row, style)):
        assert read_content(content).abstracts == ["10⁹/L"]


def test_the_last_cell_of_an_open_document(read_content):
    with pytest.raises(InputError, match="far-off cell"):
        read_content(open_document(ods_row("", 1_000_000) + ods_row("far", before=16_000)))


@pytest.mark.parametrize(
    "make",
    [
        lambda: workbook(Sheet={1: ["Title"], 1_000_000: [None] * 16_000 + ["far"]}),
        lambda: workbook(Sheet=dict.fromkeys(range(1, 101), ["Tea helped. " * 2500] * 100)),
        lambda: open_document(ods_row("", 90_000) + ods_row("far", before=1000)),
        lambda: open_document(ods_row("Tea helped. " * 2500, 1_000_000)),
    ],
    ids=["far cell", "one long text", "far cell in ods", "one long text in ods"],
)
def test_a_small_workbook_cannot_exhaust_memory(make, read_content, monkeypatch):
    monkeypatch.setattr(spreadsheets, "FREE_MEMORY", 100 * 2**20)
    with pytest.raises(InputError, match="needs more than the limit.*as CSV"):
        read_content(make())
