"""Seeded properties of all the readers."""

import csv
import io
import json
import random
from types import SimpleNamespace
from unittest import mock
from xml.sax.saxutils import escape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pico_allen import InputError, read

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=25)
AWKWARD = ["ER", "-", "PMID", '"', "'", ",", ";", "|", "%", "&", "<", ">", "@", "=", "#", "[", "]"]
words = st.sampled_from(AWKWARD) | st.text("abXY09éβ中😀.", min_size=1, max_size=6)
texts = st.lists(words, max_size=12).map(lambda parts: " ".join(["Tea", *parts]))
studies = st.lists(st.tuples(texts, texts), min_size=1, max_size=4)


def table(separator):
    def write(rows):
        output = io.StringIO()
        csv.writer(output, delimiter=separator).writerows([("Title", "Abstract"), *rows])
        return output.getvalue()

    return write


def each(template, quote=str):
    return lambda rows: "".join(template.format(*map(quote, row)) for row in rows)


WRITERS = {
    "ris": each("TY  - JOUR\nTI  - {}\nAB  - {}\nER  - \n"),
    "medline": each("PMID- 1\nTI  - {}\nAB  - {}\n\n", lambda text: text.replace(" ", "\n      ")),
    "ovid": each("<1. >\nTI  - {}\nAB  - {}\n\n"),
    "wos": each("PT J\nTI {}\nAB {}\nER\n\n", lambda text: text.replace(" ", "\n   ")),
    "bibtex": each("@article{{k,\n title = {{{}}},\n abstract = {{{}}}\n}}\n"),
    "xml": each(
        "<MedlineCitation><ArticleTitle>{}</ArticleTitle><!-- - -->"
        "<Abstract><AbstractText>{}</AbstractText></Abstract></MedlineCitation><!-- - -->",
        escape,
    ),
    "jsonl": each('{{"title": {}, "abstract": {}}}\n', json.dumps),
    "json": lambda rows: json.dumps([{"title": t, "abstract": a} for t, a in rows], indent=1),
    "csv": table(","),
    "semicolons": table(";"),
    "tsv": table("\t"),
}


@pytest.mark.parametrize("name", WRITERS)
@seeded
@given(rows=studies, size=st.integers(1, 40), encoding=st.sampled_from(["utf-8", "utf-16"]))
def test_what_is_written_is_read_back_in_pieces_of_any_size(name, rows, size, encoding):
    data = io.BytesIO(WRITERS[name](rows).encode(encoding))
    pipe = SimpleNamespace(read=lambda _: data.read(size))
    with (
        mock.patch("sys.stdin", SimpleNamespace(buffer=pipe)),
        mock.patch("pico_allen.formats.readers.shared.detection._HEAD_SIZE", 40),
    ):
        assert [(record["title"], record["abstract"]) for record in read("-")] == rows


def test_damage_never_gives_another_error_or_a_silent_nothing(fixtures, read_content):
    generator = random.Random(0)
    for path in sorted([*(fixtures / "exports").iterdir(), *(fixtures / "sources").iterdir()]):
        for _ in range(6 if path.suffix == ".xlsx" else 25):
            data = bytearray(path.read_bytes())
            for _ in range(generator.randint(1, 4)):
                start = generator.randrange(len(data) + 1)
                length = generator.choice([0, 1, 20, 5000])
                data[start : start + length] = generator.choices(b'\n\t"{}<>,&\\\0\xff a', k=2)
            try:
                result = read_content(bytes(data))
            except InputError as error:
                assert error.file
            else:
                assert result.records or result.problems
                json.dumps(result.records, ensure_ascii=False, allow_nan=False).encode()
