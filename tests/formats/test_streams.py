import gzip
import io
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest

from pico_allen import InputError, read, streams
from pico_allen.streams import open_binary, open_text


@pytest.mark.parametrize(
    ("data", "text"),
    [
        ("é ≥ 5\n".encode() + b"\xb5g\n" + "β\n".encode(), "é ≥ 5\nµg\nβ\n"),
        ("“CAFÉ” ß“ 5 µg\n".encode("cp1252"), "“CAFÉ” ß“ 5 µg\n"),
        ("naïve\n".encode("cp1252") + "naïve\n".encode(), "naïve\nnaïve\n"),
        ("one\u2028two\x0cthree\n".encode("utf-32"), "one\u2028two\x0cthree\n"),
    ],
)
def test_decoding(data, text, tmp_path):
    (tmp_path / "file").write_bytes(data)
    with open_text(tmp_path / "file") as file:
        assert "".join(lines := list(file)) == text
    assert len(lines) == text.count("\n")


def test_file_methods(tmp_path):
    (tmp_path / "file").write_bytes(gzip.compress(b"one\r\ntw") + gzip.compress(b"o\nthree"))
    with open_text(tmp_path / "file") as file:
        pieces = [file.read(2), file.readline(), file.readline(2), file.read(), file.read()]
    assert pieces == ["on", "e\n", "tw", "o\nthree", ""]
    with open_binary(tmp_path / "file") as file:
        assert file.read() == b"one\r\ntwo\nthree"


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_standard_input_is_answered_line_by_line(pack, monkeypatch):
    waiting = [pack(b'{"text": "One."}\n'), pack(b'{"id": 2}\n'), b""]
    pipe = SimpleNamespace(read=None, read1=lambda size: waiting.pop(0))
    monkeypatch.setattr("sys.stdin", SimpleNamespace(buffer=pipe))
    records = read("-")
    assert next(records)["source"]["file"] == "standard input"
    assert len(waiting) == 2
    assert [record["id"] for record in records] == [2]


def test_a_workbook_on_standard_input(fixtures, monkeypatch):
    data = io.BytesIO((fixtures / "exports/records.xlsx").read_bytes())
    monkeypatch.setattr("sys.stdin", SimpleNamespace(buffer=data))
    assert [record["year"] for record in read("-")] == [2021, 2019, 2020]


def test_a_cut_gzip_file_gives_what_it_has(read_content):
    data = "".join(f'{{"id": {number**3}}}\n' for number in range(500)).encode()
    result = read_content(gzip.compress(data)[:-600])
    count = len(result.records)
    assert 100 < count < 500
    assert [record["id"] for record in result.records] == [number**3 for number in range(count)]
    assert result.problem_places == [f"line {count + 1}"]
    assert "cut short" in result.problems[0].cause


def test_the_limit_on_expansion(tmp_path, monkeypatch):
    monkeypatch.setattr(streams, "FREE_EXPANSION", 100_000)
    (tmp_path / "file").write_bytes(gzip.compress(b"a" * 1_000_000))
    with pytest.raises(InputError, match="200 times"), open_binary(tmp_path / "file") as file:
        file.read()


@pytest.mark.parametrize(
    ("template", "place"),
    [
        ('{"title": "T", "abstract": "X"}\n', "line 2"),
        ("TY  - JOUR\nTI  - T\nAB  - X\nER  - \n", "line 5"),
        ("@article{k,\ntitle={T},\nabstract={X}\n}\n", "line 5"),
    ],
)
def test_a_record_over_the_limit_is_skipped(template, place, read_content):
    huge = template.replace("X", "a" * (streams.MAX_RECORD_SIZE + 1))
    result = read_content(template + huge + template)
    assert [record["source"]["position"] for record in result.records] == [1, 3]
    assert result.problem_places == [place]
    assert "limit" in result.problems[0].cause


def test_an_xml_record_over_the_limit_ends_the_file(read_content):
    template = "<MedlineCitation><ArticleTitle>X</ArticleTitle></MedlineCitation>\n"
    huge = template.replace("X", "a" * (streams.MAX_RECORD_SIZE + 2**18))
    result = read_content(template + huge + template)
    assert (result.titles, result.problem_places) == (["X"], ["line 2"])
    assert "limit" in result.problems[0].cause


def test_urls():
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            line = b'{"text": "One."}\n'
            body = line if self.path == "/cut" else gzip.compress(line)
            self.send_response(404 if self.path == "/absent" else 200)
            self.send_header("Content-Length", str(len(body) + 9 * (self.path == "/cut")))
            self.end_headers()
            self.wfile.write(body)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        try:
            assert list(read(f"{address}/whole", with_source=False)) == [{"text": "One."}]
            with pytest.raises(InputError, match="HTTP 404"):
                list(read(f"{address}/absent"))
            with pytest.raises(InputError, match="stopped before the end"):
                list(read(f"{address}/cut"))
        finally:
            server.shutdown()


@pytest.mark.parametrize("line", [b"\n", b"\r", b"a\n"])
def test_the_limit_on_lines(line, tmp_path):
    (tmp_path / "file").write_bytes(gzip.compress(line * 2**20) * 1024)
    size = 0
    with pytest.raises(InputError, match="lines for each"), open_binary(tmp_path / "file") as file:
        while chunk := file.read(2**16):
            size += len(chunk)
    assert size <= len(line) * streams.FREE_LINES
