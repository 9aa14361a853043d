import gzip
import json
import subprocess
import sys
import tracemalloc

import pytest

from pico_allen import InputError, read
from pico_allen.pipeline.ingest import expand

FORMATS = {
    "cochrane.txt": "cochrane-text",
    "endnote.enw": "endnote-tagged",
    "endnote.xml": "endnote-xml",
    "ovid.txt": "ovid-tagged",
    "ovid_field_names.txt": "ovid-text",
    "pubmed.nbib": "medline",
    "pubmed.xml": "pubmed-xml",
    "pubmed_abstracts.txt": "pubmed-abstract-text",
    "records.bib": "bibtex",
    "records.csv": "csv",
    "records.json": "json",
    "records.jsonl": "jsonl",
    "records.ris": "ris",
    "records.tsv": "tsv",
    "records.xlsx": "xlsx",
    "refworks.txt": "refworks-tagged",
    "web_of_science.ciw": "wos-tagged",
}
TEXT_FILES = [name for name in [*FORMATS, "plain.txt"] if not name.endswith(".xlsx")]
SAVED_AS = {
    "mark": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 without a mark": lambda text: text.encode("utf-16-be"),
    "cp1252": lambda text: text.encode("cp1252"),
    "old mac": lambda text: text.replace("\n", "\r").encode(),
    "converted twice": lambda text: text.replace("\n", "\r\r\n").encode(),
    "padded": lambda text: ("\n\n" + text + "\n\n").encode(),
    "no last line end": lambda text: text.rstrip().encode(),
    "gzip twice": lambda text: gzip.compress(gzip.compress(text.encode())),
}


def without_place(records):
    return [{**record, "source": record["source"]["fields"]} for record in records]


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_gives_the_same_studies(name, fixtures, read_content):
    lines = (fixtures / "exports/records.jsonl").read_text("utf-8").splitlines()
    result = read_content((fixtures / "exports" / name).read_bytes())
    assert result.problems == result.warnings == []
    for position, (record, line) in enumerate(zip(result.records, lines, strict=True), 1):
        expected = json.loads(line)
        if "sections" in record:
            parts = [f"{part['heading']}: {part['text']}" for part in record["sections"]]
            record["abstract"] = " ".join(parts)
        record["authors"] = [f"Author, {author[-1]}" for author in record["authors"]]
        assert {key: record[key] for key in expected} == expected
        assert record["source"]["format"] == FORMATS[name]
        assert record["source"]["position"] == position
        assert json.loads(json.dumps(record)) == record


@pytest.mark.parametrize("name", TEXT_FILES)
def test_how_a_file_was_saved_makes_no_difference(name, fixtures, read_content):
    text = (fixtures / "exports" / name).read_text("utf-8")
    clean = without_place(read_content(text).records)
    for way, save in SAVED_AS.items():
        result = read_content(save(text))
        assert (without_place(result.records), result.problems) == (clean, []), way


@pytest.mark.parametrize("name", sorted(set(TEXT_FILES) - {"plain.txt"}))
@pytest.mark.parametrize("joint", ["\n", "\n\ufeff"])
def test_joined_exports(name, joint, fixtures, read_content):
    text = (fixtures / "exports" / name).read_text("utf-8")
    clean = without_place(read_content(text).records)
    result = read_content(text.rstrip("\n") + joint + text)
    assert (without_place(result.records), result.problems) == (clean * 2, [])


@pytest.mark.parametrize("name", ["records.ris", "pubmed.nbib", "pubmed_abstracts.txt"])
def test_exports_joined_in_mid_line(name, fixtures, read_content):
    text = (fixtures / "exports" / name).read_text("utf-8")
    assert read_content(text.rstrip() + text).titles == read_content(text).titles * 2


def test_real_exports(shared):
    expected = json.loads((shared / "exports/expected.json").read_text("utf-8"))
    # These have only an OtherAbstract, which the counts leave out.
    expected["medline_rct_testset.txt"]["with_abstract"] += 3
    expected["pubmed_update_2026_n1335_sample.xml.gz"]["with_abstract"] += 1
    for name, counts in expected.items():
        records = list(read(shared / "exports" / name))
        sections = [record["sections"] for record in records if "sections" in record]
        found = {
            "format": records[0]["source"]["format"],
            "records": len(records),
            "with_abstract": sum(bool(record["abstract"]) for record in records),
            "first_title": records[0]["title"],
            "first_abstract_starts": records[0]["abstract"][:40],
            "with_labels": len(sections),
            "with_nlm_category": sum(any("category" in p for p in parts) for parts in sections),
        }
        assert {key: found[key] for key in counts} == counts, name


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b" \n\n", "is empty"),
        (b"%PDF-1.7\n1 0 obj", "PDF"),
        (bytes(range(1, 256)) * 4, "is not text"),
        (b"\0" * 500, "is not text"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01", "is not text"),
        (b"{\\rtf1 We enrolled adults.}", "rich text"),
        (b"PK\x03\x04 not really", "not a workbook"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + b"\0" * 600, "not a workbook"),
        (b"<!DOCTYPE html><html><body>Please log in.</body></html>", "web page"),
        (b'<?xml version="1.0"?><feed><entry/></feed>', "<feed>"),
        (b"<PubmedArticleSet></PubmedArticleSet>", "no records"),
        (b"title,abstract\n", "no records"),
        (b"900000001\n900000002\n", "list of PMIDs"),
        (b"1: Author A. Tea. J Ex. 2020;1:2. PMID: 900000001.\n", "Summary"),
        (b"12 34 56\n78 90 12\n", "no known format"),
        (b"\x1f\x8b\x08", "cut short"),
    ],
)
def test_what_cannot_be_read_is_refused(content, message, read_content):
    with pytest.raises(InputError, match=message) as error:
        read_content(content)
    assert error.value.file.endswith("export")


def test_prose_under_an_exports_name_is_refused(read_content):
    with pytest.raises(InputError, match="no known format"):
        read_content("Your session has expired.", "search.ris")


def test_folders(tmp_path):
    (tmp_path / "more").mkdir()
    (tmp_path / "more/loop").symlink_to(tmp_path)
    (tmp_path / "10.ris").write_text("TY  - JOUR\nT1  - B\nN2  - Two.\nER  - \n")
    (tmp_path / "2.ris").write_text("TY  - JOUR\nTI  - A\nAB  - One.\nER  - \n")
    (tmp_path / "3.pdf").write_text("%PDF-1.4")
    (tmp_path / "more/c.txt").write_text("Pain fell.")
    for clutter in (".DS_Store", "~$open.xlsx", "Thumbs.db", "pubmed.xml.gz.md5"):
        (tmp_path / clutter).write_text("x")
    names = ["2.ris", "3.pdf", "10.ris", "more/c.txt"]
    assert expand([tmp_path, "-"]) == [*(str(tmp_path / name) for name in names), "-"]
    problems = []
    records = read(tmp_path, on_problem=problems.append)
    assert [record["abstract"] for record in records] == ["One.", "Two.", "Pain fell."]
    assert [problem.file for problem in problems] == [str(tmp_path / "3.pdf")]


def test_missing_paths_and_empty_folders(tmp_path):
    with pytest.raises(InputError, match="no such file"):
        expand([tmp_path / "absent.ris"])
    with pytest.raises(InputError, match="no files"):
        expand([tmp_path])


def test_a_callback_that_raises_stops_the_reading_and_is_called_once(tmp_path):
    path = tmp_path / "input.jsonl"
    path.write_text('{"id": 1}\n{oops}\n{"id": 3}\n')
    calls = []

    def strict(error):
        calls.append(error)
        raise error

    for on_problem in (None, strict):
        with pytest.raises(InputError, match="input.jsonl, line 2"):
            list(read(path, on_problem=on_problem))
    assert len(calls) == 1


def test_warnings_are_logged_if_nobody_listens(tmp_path, caplog):
    path = tmp_path / "titles.ris"
    path.write_text("TY  - JOUR\nTI  - Tea\nER  - \n" * 2)
    assert len(list(read(path))) == 2
    assert "none of its records has an abstract" in caplog.text


@pytest.mark.parametrize("name", ["records.ris", "pubmed.xml", "records.csv", "records.json"])
def test_memory_does_not_grow_with_the_file(name, fixtures, tmp_path):
    text = (fixtures / "exports" / name).read_text("utf-8")
    text = text.replace("Nausea is common after surgery.", "Nausea is common. " * 500)
    peaks = []
    for copies in (40, 200):
        (tmp_path / name).write_text(text * copies, "utf-8")
        tracemalloc.start()
        assert sum(1 for _ in read(tmp_path / name)) == 3 * copies
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < peaks[0] + 300_000


def test_reading_jsonl_imports_no_parsing_library(fixtures):
    script = (
        "import sys, pico_allen; list(pico_allen.read(sys.argv[1]));"
        "print(*{'torch', 'lxml', 'ijson', 'python_calamine', 'http.client'} & set(sys.modules))"
    )
    command = [sys.executable, "-c", script, fixtures / "exports/records.jsonl"]
    result = subprocess.run(command, capture_output=True, check=True, cwd=fixtures.parent)
    assert result.stdout.strip() == b""
