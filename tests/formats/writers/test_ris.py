from itertools import islice

import pytest

import pico_allen
from pico_allen.formats.writers import write
from pico_allen.text.abstract import Abstract

KEYS = ("id", "title", "pmid", "doi", "volume", "pages", "year", "journal", "language")
EXPORT = """TY  - CHAP
T1  - Tea for gout
A1  - Author, A.
N2  - We randomised 40 adults.
KW  - tea
gout
N1  - Include this one.
C8  -
ER  -
"""


@pytest.fixture
def read_back(tmp_path):
    def write_and_read(records):
        write(records, path := tmp_path / "out.ris")
        return list(pico_allen.read(path))

    return write_and_read


def split(record):
    return Abstract.from_record(record).to_record() | {"phrases": []}


def test_a_record_from_a_table_reads_back_with_its_columns_and_our_findings(read_back, combined):
    record = combined({"Volume": "1", "Included": "1", "Title": "Tea for gout"})
    (again,) = read_back([record])
    for key in {*KEYS, "abstract", "keywords"} - {"volume"}:
        assert again.get(key) == record.get(key)
    assert again["authors"] == ["Author, A", "Author, B"]
    fields = again["source"]["fields"]
    columns, findings = (note.splitlines() for note in fields["N1"])
    assert fields["VL"] == ["1"]
    assert "Included: 1" in columns
    assert "[pico_allen] Sample size: 40" in findings
    assert "[pico_allen] Comparator: water" in findings


def test_ris_keeps_its_own_tags_and_notes_do_not_pile_up(read_back, tmp_path):
    (path := tmp_path / "in.ris").write_text(EXPORT)
    (record,) = pico_allen.read(path)
    (once,) = read_back([split(record)])
    fields = once["source"]["fields"]
    assert fields | {"N1": fields["N1"][:-1]} == record["source"]["fields"]
    assert read_back([split(once)])[0]["source"]["fields"] == fields

    # EndNote joins all notes into one, which its user may go on writing in.
    once["source"]["fields"] = fields | {"N1": ["\n".join([*fields["N1"], "Ask the author."])]}
    notes = read_back([split(once)])[0]["source"]["fields"]["N1"]
    assert notes == ["Include this one.\nAsk the author.", fields["N1"][-1]]


def test_text_that_looks_like_tags_stays_text(read_back, combined):
    text = "One.\nER  - \r\nTY  - JOUR\nRecord #1 of 2\u2028TI  - Two. TY  - JOUR"
    (again,) = read_back([combined({"a": "b", "ER  - x": text}, abstract=text)])
    assert again["abstract"] == " ".join(text.split())
    assert again["title"] == "Tea for gout"


def test_an_archives_labels_go_in_the_note(read_back, plain_record):
    record, blank = read_back([plain_record(list("APIRC")), plain_record(abstract="")])
    assert "[pico_allen] Conclusions: Tea helps." in record["source"]["fields"]["N1"][0]
    assert blank["title"] == "[Untitled]"


def test_every_real_export_reads_back(read_back, shared):
    files = [path for path in (shared / "exports").iterdir() if path.suffix not in (".md", ".json")]
    assert files
    for path in files:
        records = [split(record) for record in islice(pico_allen.read(path), 8)]
        for record, again in zip(records, read_back(records), strict=True):
            assert [again.get(key) for key in KEYS] == [record.get(key) for key in KEYS], path
            assert len(again.get("authors", ())) == len(record.get("authors", ())), path
            assert again["abstract"] == " ".join(record["abstract"].split()), path


@pytest.mark.parametrize(
    ("export", "expected"),
    [
        (
            "@incollection{k, author={Author, A. AND de Writer, B. and others}, title={Tea},\n"
            "booktitle={Drinks}, pages={10--19}, number={2}, pmid={7}, publisher={Us}}",
            {"TY": "CHAP", "AU": "Author, A.|de Writer, B.", "T2": "Drinks", "PB": "Us", "IS": ""}
            | {"SP": "10", "EP": "19", "AN": "7", "M2": "PMID: 7"},
        ),
        ("PT J\nTI Tea\nVL 4\nAR e77\nPG 12\nER\n", {"TY": "JOUR", "SP": "e77", "EP": ""}),
        ("PT\tTI\tAB\tSP\tPG\tUT\nJ\tTea\tOne.\tA sponsor\t12\tWOS:1\n", {"SP": ""}),
        ("PMID- 7\nTI  - Tea\nPG  - 101-8\nCN  - Tea Group\n",
         {"SP": "101", "EP": "108", "AU": "Tea Group,"}),
        ("%0 Thesis\n%T Tea\n%P 120\n", {"TY": "THES", "SP": ""}),
        ('Title,Abstract,Authors,Type\nTea,One.,"Author A.B., de Writer C.",Conference paper',
         {"TY": "CONF", "AU": "Author, A.B.|de Writer, C."}),
        ('{"title": "Tea", "authors": ["Ada B. van Author", "et al."], "Pages": "5-9"}',
         {"AU": "van Author, Ada B.", "SP": "5", "EP": "9"}),
    ],
)  # fmt: skip
def test_other_formats_as_reference_managers_need_them(export, expected, read_content, read_back):
    fields = read_back(read_content(export).records)[0]["source"]["fields"]
    assert {tag: "|".join(fields.get(tag, ())) for tag in expected} == expected


@pytest.mark.parametrize("extension", ["ris", "csv", "xlsx"])
def test_notices_and_formulas_come_back_from_our_own_files(extension, read_content, tmp_path):
    (record,) = read_content("PMID- 7\nTI  - -1 for tea\nAB  - '=a;@b\nEIN - J. 2021\n").records
    write([record], path := tmp_path / f"out.{extension}")
    (again,) = pico_allen.read(path)
    assert [again[key] for key in ("title", "abstract")] == ["-1 for tea", "'=a;@b"]
    assert again["facts"] == record["facts"]
