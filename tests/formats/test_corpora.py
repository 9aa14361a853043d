import gzip
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from pico_allen.errors import InputError
from pico_allen.formats.readers.corpus import read_corpus

CORPORA = {
    "pubmed_rct": "###11\nP\tMen | women, 5 µg.\nR\tPain fell.\n\n###12\nC\tIt works.\n\n",
    "pubmed_pico": "###11:\nSTUDY SAMPLE|P|Men | women, 5 µg.\nRESULTS|R|Pain fell.\n\n"
    "###12:\n|C|It works.\n\n",
    "jsonl": '{"pmid": 11, "sentences": ["Men | women, 5 µg.", "Pain fell."], "labels": ["P", "R"]}'
    '\n\n{"abstract_id": "12", "sentences": ["It works."], "labels": [["C"]], "confs": [1]}\n',
}
EXPECTED = [
    ("11", ["Men | women, 5 µg.", "Pain fell."], [("P",), ("R",)]),
    ("12", ["It works."], [("C",)]),
]
SAVINGS = {
    "plain": str.encode,
    "bom_crlf": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "gzip": lambda text: gzip.compress(text.encode()),
    "utf16": lambda text: text.encode("utf-16"),
    "no_final_line": lambda text: text.rstrip().encode(),
    "no_blank_lines": lambda text: text.replace("\n\n", "\n").encode(),
    "double_spaced": lambda text: ("\n" + text.replace("\n", " \n\n")).encode(),
    "joined_files": lambda text: text.replace("\n\n", "\n\n\ufeff").encode(),
}


def contents(path, format=None):
    return [(a.id, a.bodies(), a.labels) for a, _ in read_corpus(path, format)]


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("format", CORPORA)
def test_formats(format, saving, tmp_path):
    (tmp_path / "corpus").write_bytes(SAVINGS[saving](CORPORA[format]))
    assert contents(tmp_path / "corpus") == contents(tmp_path / "corpus", format) == EXPECTED


def test_places_and_headings(tmp_path):
    (tmp_path / "corpus").write_text(CORPORA["pubmed_pico"], encoding="utf-8")
    found = [(place, a.record["section_headings"]) for a, place in read_corpus(tmp_path / "corpus")]
    assert found == [("line 1", ["STUDY SAMPLE", "RESULTS"]), ("line 5", [None])]


def test_blank_lines_part_abstracts_without_ids(tmp_path):
    (tmp_path / "corpus").write_text("A\tOne.\n\nB\tTwo.\n")
    assert contents(tmp_path / "corpus") == [(None, ["One."], [("A",)]), (None, ["Two."], [("B",)])]


def test_a_spreadsheets_quotes_and_empty_rows(tmp_path):
    (tmp_path / "corpus").write_text('###1||\n"AIM"|"A"|"To ""see""."\n||\n')
    assert contents(tmp_path / "corpus") == [("1", ['To "see".'], [("A",)])]


def test_url(tmp_path):
    (tmp_path / "train.txt.gz").write_bytes(SAVINGS["gzip"](CORPORA["pubmed_rct"]))
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            root = f"http://127.0.0.1:{server.server_port}"
            assert contents(f"{root}/train.txt.gz") == EXPECTED
            with pytest.raises(InputError, match="dev.txt: .*404"):
                contents(f"{root}/dev.txt")
        finally:
            server.shutdown()


@pytest.mark.parametrize(
    ("content", "format", "message"),
    [
        ("", None, ": the corpus is empty"),
        ("\n \n", "jsonl", ": the corpus is empty"),
        (None, None, ": no such file"),
        ("Plain prose.", None, ", line 1: expected LABEL<TAB>sentence, HEADING"),
        ("###1\nA\tOne.\nA Two.\n", None, ", line 3: expected LABEL<TAB>sentence, but"),
        ("###1\nA\tOne.\n\tTwo.\n", None, ", line 3: expected LABEL<TAB>sentence"),
        ("###1\nAIM|A|One.\nA|Two.\n", None, ", line 3: expected HEADING"),
        ("###1\nAIM\tA\tOne.\n", None, ", line 2: expected LABEL<TAB>sentence"),
        ("###1\nPain fell in most men.\tR\n", None, ", line 2: expected LABEL<TAB>sentence"),
        ("###1\nA\tOne.\n", "pubmed_pico", ", line 2: expected HEADING"),
        ("###1\n\n###2\nA\tOne.\n", None, ", line 1: abstract 1 has no sentences"),
        ("###1\nA\tOne.\n\nA\tTwo.\n", None, ", line 4: expected ###"),
        ("###1\n" + "A\tOne.\n" * 2001, None, ", line 1: the abstract has more than the limit"),
        ('{"text": "One."}\n{"text": \n', None, ", line 2: not valid JSON"),
        ("[" * 100_000, None, ", line 1: the JSON is nested"),
        ('{"text": "One.", "score": NaN}', None, ", line 1: not valid JSON: NaN"),
        ('[{"text": "One."}]', None, ", line 1: expected a JSON object"),
        ('\n{"sentences": ["One."], "labels": []}', None, ", line 2: unequal numbers"),
    ],
    ids=lambda value: str(value)[:25],
)
def test_faults_name_the_file_and_line(content, format, message, tmp_path):
    if content is not None:
        (tmp_path / "corpus").write_text(content)
    with pytest.raises(InputError, match=f"corpus{message}"):
        contents(tmp_path / "corpus", format)


@pytest.mark.parametrize(
    ("name", "count"),
    [("nicta_piboso/dev.txt", 80), ("headed_pico/dev.txt", 203), ("csabstruct/dev.jsonl", 295)],
)
def test_real_corpora(name, count, shared):
    assert len(contents(shared / "data" / name)) == count
