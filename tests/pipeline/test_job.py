"""`allennlp label` with one output."""

from pathlib import Path

import pytest

from pico_allen import InputError

RIS = "TY  - JOUR\nTI  - Tea for gout\nAB  - We enrolled 40 adults.\nDO  - 10.1000/tea\nER  - \n"


def test_files_become_one_output_with_duplicates_marked(run_label, export, output, capsys):
    Path("a.ris").write_text(RIS)
    export("b.jsonl", {"doi": "10.1000/TEA"}, "Pain fell.")
    assert run_label("a.ris b.jsonl --output-file out.jsonl") == 0
    first, second, third = output("out.jsonl")
    assert (first["labels"], second["duplicate_of"]["file"]) == (["METHODS"], "a.ris")
    assert third["source"]["position"] == 2
    printed = capsys.readouterr()
    assert "3 read, 2 labelled, 1 without abstract, 1 duplicate, 0 skipped" in printed.out

    run_label("out.jsonl --output-file again.jsonl")
    assert output("again.jsonl") == output("out.jsonl")

    run_label("a.ris b.jsonl --output-file out.jsonl --deduplicate")
    merged, last = output("out.jsonl")
    assert [each["file"] for each in merged.pop("other_copies")] == ["a.ris", "b.jsonl"]
    assert [merged, last] == [first, third]
    assert "3 read, 2 labelled, 0 without abstract, 1 duplicate" in capsys.readouterr().out


def test_damaged_records_are_reported_and_the_rest_go_on(run_label, output, capsys):
    lines = ['{"abstract": "One."}', "{oops", '{"abstract": 5}', '{"title": [], "source": "mine"}']
    Path("a.jsonl").write_text("\n".join([*lines, '{"abstract": "Five."}']))
    assert run_label("a.jsonl --output-file out.jsonl") == 0
    assert [record["abstract"] for record in output("out.jsonl")] == ["One.", "Five."]
    printed = capsys.readouterr()
    assert "3 skipped" in printed.out
    for place in ("line 2", "line 3", "record 4"):
        assert f"Skipped: a.jsonl, {place}: " in printed.err

    with pytest.raises(InputError, match="a.jsonl, line 2"):
        run_label("a.jsonl --output-file strict.jsonl --strict")
    assert not Path("strict.jsonl").exists()


def test_an_unreadable_file_among_many_sets_the_exit_status(run_label, export, output, capsys):
    export("in/a.jsonl", "Pain fell.")
    Path("in/b.png").write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(64))
    assert run_label("in --output-file out.jsonl") == 1
    assert len(output("out.jsonl")) == 1
    assert "Not read: in/b.png" in capsys.readouterr().err
    with pytest.raises(InputError, match="b.png"):
        run_label("in --output-file out.jsonl --strict")


def test_a_run_that_reads_nothing_fails_until_the_columns_are_named(run_label, output, capsys):
    Path("a.csv").write_text("Paper name,What it says\nTea and sleep,Tea delayed sleep.\n")
    Path("out.jsonl").write_text("old")
    with pytest.raises(InputError, match="no record"):
        run_label("a.csv --output-file out.jsonl")
    assert "--abstract-column" in capsys.readouterr().err
    assert Path("out.jsonl").read_text() == "old"
    assert not Path("loads").exists()

    Path("a.csv").write_text("Heading2,Blurb\nTea and sleep,Tea delayed sleep.\n")
    run_label("a.csv --output-file out.jsonl --abstract-column Blurb --title-column Heading2")
    (record,) = output("out.jsonl")
    assert (record["title"], record["abstract"]) == ("Tea and sleep", "Tea delayed sleep.")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("in/a.jsonl --output-file out.docx", "must end in"),
        ("in/a.jsonl --output-file in/../in/a.jsonl", "also an input"),
        ("in --output-file in/a.jsonl", "also an input"),
        ("in/a.jsonl --output-dir in", "also an input"),
        ("in/a.jsonl --output-file in", "is a folder"),
        ("in/a.jsonl --output-file in/a.jsonl/out.csv", "cannot be written"),
        ("in/a.jsonl --output-dir in/a.jsonl", "cannot be made a folder"),
        ("in/a.jsonl missing.ris --output-file out.csv", "missing.ris"),
        ("in --output-file out.csv --model role", "role: no such archive"),
        ("in --output-file out.csv --workers 0", "at least 1"),
        ("in --output-file out.csv --format ris", "--format"),
        ("in --output-file out.csv --ray local --cuda-device 0", "--cuda-device"),
    ],
)
def test_mistakes_are_found_before_the_models_load(run_label, export, line, message):
    export("in/a.jsonl", "Pain fell.")
    with pytest.raises(InputError, match=message):
        run_label(line)
    assert not Path("loads").exists()
    assert Path("in/a.jsonl").read_text() == '{"abstract": "Pain fell."}\n'
