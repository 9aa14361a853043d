import json
import tracemalloc

import pytest

from pico_allen import InputError
from pico_allen.formats.writers import FORMATS, check_output, write

every_format = pytest.mark.parametrize("extension", FORMATS)


def test_an_unknown_extension_gets_the_choices():
    with pytest.raises(InputError, match=r"review\.xls: .*\.jsonl, \.xlsx, \.csv, \.ris, \.html"):
        check_output("review.xls")


@every_format
def test_a_failure_leaves_the_old_output_and_nothing_else(tmp_path, combined, extension):
    def records():
        yield combined()
        raise InputError("damaged")

    (path := tmp_path / f"out.{extension}").write_text("old")
    with pytest.raises(InputError, match="damaged"):
        write(records(), path)
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")


@every_format
def test_any_record_can_be_written(tmp_path, combined, plain_record, extension):
    odd = {"authors": [{"name": "Author A"}], "year": "in press", "journal": 3, "doi": ["x"]}
    odd |= {"source": "my notes", "keywords": "tea", "pmid": 7, "title": None, "big": 10**400}
    records = [combined(**odd), plain_record(abstract=""), plain_record(list("APIRC"))]
    records += [plain_record() | {"phrases": combined()["phrases"]}, combined({"a": "\ud800\0"})]
    assert write(iter(records), tmp_path / f"out.{extension.upper()}") == 5
    assert write([], tmp_path / f"empty.{extension}") == 0


@every_format
def test_records_are_not_held_in_memory(tmp_path, plain_record, extension):
    def peak(count):
        tracemalloc.start()
        records = (plain_record(abstract="", notes=f"{n}".ljust(20_000)) for n in range(count))
        write(records, tmp_path / f"out.{extension}")
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    peak(1)
    assert peak(100) - peak(20) < 80 * 20_000 / 4


def test_a_jsonl_record_is_one_line_to_any_program(tmp_path, combined):
    record = combined(title="a\u2028b\x85c\nd µ \ud800")
    write([record], path := tmp_path / "out.jsonl")
    assert [json.loads(line) for line in path.read_text("utf-8").splitlines()] == [record]
