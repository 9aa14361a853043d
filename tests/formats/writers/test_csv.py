import csv
import io
import random

import pytest

from pico_allen.formats.readers.shared.formulas import guard, unguard
from pico_allen.formats.writers import write
from pico_allen.formats.writers.shared.evidence_table import MAX_USER_COLUMNS, OTHER_FIELDS


def rows_of(path, separator=","):
    return list(csv.reader(io.StringIO(path.read_text("utf-8-sig")), delimiter=separator))


@pytest.mark.parametrize("separator", ",;\t")
def test_no_separator_makes_a_formula(separator, tmp_path):
    titles = ["=A1", "a;=A1", "a\t@A1", 'a;"=A1', "a\n+A1", "a; -2+A1", ";-A1", "a;;=A1", "a\r=A1"]
    write([{"title": title, "abstract": "", title: 1} for title in titles], tmp_path / "out.csv")
    cells = [cell for row in rows_of(tmp_path / "out.csv", separator) for cell in row]
    assert sum("A1" in cell for cell in cells) >= len(titles)
    assert not [cell for cell in cells if cell.lstrip().startswith(tuple("=+-@"))]


@pytest.mark.parametrize("text", ["-1.5", "it's; fine", "(95% CI; -2.1 to -0.7)", "(4; -2)"])
def test_harmless_text_is_left_alone(text):
    assert guard(text) == text


def test_the_guard_comes_off_exactly():
    draw = random.Random(0)
    for _ in range(20_000):
        text = "".join(draw.choices("';\t\n \"=-1a)", k=draw.randrange(8)))
        assert unguard(guard(text)) == text


def test_a_cell_too_long_for_excel_is_written_whole_with_a_warning(tmp_path, caplog):
    write([{"abstract": "", "note": "x" * 32_767}], tmp_path / "out.csv")
    assert not caplog.text
    write([{"abstract": ""}, {"abstract": "", "note": "x" * 32_768}], tmp_path / "out.csv")
    assert "1 cell(s)" in caplog.text and "row 3, column 'note'" in caplog.text
    assert "x" * 32_768 in rows_of(tmp_path / "out.csv")[2]


def test_records_with_keys_of_their_own_do_not_widen_the_table_for_ever(tmp_path):
    count = MAX_USER_COLUMNS + 100
    write([{"abstract": "", f"key {n}": "value"} for n in range(count)], tmp_path / "out.csv")
    header, *rows = rows_of(tmp_path / "out.csv")
    assert sum(name.startswith("key ") for name in header) == MAX_USER_COLUMNS
    assert rows[-1][header.index(OTHER_FIELDS)] == f"key {count - 1}: value"
