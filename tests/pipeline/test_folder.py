"""`allennlp label --output-dir`."""

import os
import shutil
from pathlib import Path

import pytest

from pico_allen import InputError


def outputs(folder="out"):
    """Each output's name and inode, which changes when it is written again."""
    return {path.name: path.stat().st_ino for path in Path(folder).glob("[!.]*")}


def test_a_rerun_redoes_only_what_changed(run_label, export, output, capsys):
    for name in "abcde":
        export(f"in/{name}.jsonl", "Pain fell.")
    run_label("in --output-dir out")
    before = outputs()
    assert sorted(before) == [f"{name}.jsonl" for name in "abcde"]

    Path("loads").unlink()
    capsys.readouterr()
    assert run_label("in --output-dir out") == 0
    assert "5 read, 5 labelled" in capsys.readouterr().out
    assert outputs() == before
    assert not Path("loads").exists()

    os.utime("in/a.jsonl", (0, 0))
    export("in/b.jsonl", "Pain rose.")
    Path("out/c.jsonl").write_text("cut sh")
    Path("out/.pico_allen/d.jsonl.json").write_text("{damaged")
    run_label("in --output-dir out")
    assert {name for name, inode in outputs().items() if before[name] != inode} == {
        "b.jsonl",
        "c.jsonl",
        "d.jsonl",
    }
    assert output("out/b.jsonl")[0]["abstract"] == "Pain rose."


@pytest.mark.parametrize("flag", ["", "--ignore-headings", "--deduplicate"])
def test_other_models_or_settings_redo_everything(run_label, export, flag):
    export("a.jsonl", "Pain fell.")
    run_label("a.jsonl --output-dir out")
    before = outputs()
    if not flag:
        Path("toy.tar.gz").write_text("other weights")
    run_label(f"a.jsonl --output-dir out {flag}")
    assert outputs()["a.jsonl"] != before["a.jsonl"]


def test_same_named_inputs_keep_their_own_outputs_from_run_to_run(run_label, export, output):
    names = ["one/a.jsonl", "two/a.jsonl", "two/A.txt", "three/a.jsonl"]
    for name in names:
        export(name, name)
    run_label("one/a.jsonl two/a.jsonl ./one/a.jsonl --output-dir out")
    run_label("two/A.txt three --output-dir out")
    run_label("three two one --output-dir out")
    found = {name: output(f"out/{name}")[0]["abstract"] for name in outputs()}
    assert found == dict(
        zip(["a.jsonl", "a-2.jsonl", "A-3.jsonl", "a-4.jsonl"], names, strict=True)
    )


def test_moved_inputs_are_still_finished(run_label, export):
    export("in/a.jsonl", "Pain fell.")
    run_label("in --output-dir out --format csv")
    before = outputs()
    shutil.move("in", "moved")
    run_label("moved --output-dir out --format csv")
    assert outputs() == before
    assert list(before) == ["a.csv"]


def test_outputs_inside_the_input_folder_are_not_taken_for_inputs(run_label, export):
    export("in/a.jsonl", "Pain fell.")
    for _ in range(2):
        run_label("in --output-dir in/out")
    assert list(outputs("in/out")) == ["a.jsonl"]


def test_duplicates_are_sought_within_each_file(run_label, export, output):
    export("a.jsonl", {"pmid": "7", "title": "Tea"})
    export("b.jsonl", {"pmid": "7", "title": "Tea"}, {"pmid": "7", "title": "Tea"})
    run_label("a.jsonl b.jsonl --output-dir out")
    assert ["duplicate_of" in record for record in output("out/b.jsonl")] == [False, True]


def test_a_stopped_job_keeps_what_it_finished(run_label, export):
    export("in/a.jsonl", "Pain fell.")
    export("in/b.jsonl", *["Pain fell."] * 9, {"abstract": 5})
    with pytest.raises(InputError, match="line 10"):
        run_label("in --output-dir out --strict")
    assert list(outputs()) == ["a.jsonl"]
    assert os.listdir("out/.pico_allen") == ["a.jsonl.json"]


def test_an_unreadable_file_gets_no_output_and_fails_every_run(run_label, export):
    export("in/a.jsonl", "Pain fell.")
    Path("in/b.png").write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(64))
    assert [run_label("in --output-dir out") for _ in range(2)] == [1, 1]
    assert list(outputs()) == ["a.jsonl"]
