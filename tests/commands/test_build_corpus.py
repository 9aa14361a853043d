import argparse
import json

import pytest

from pico_allen.commands import build_corpus
from pico_allen.errors import InputError
from pico_allen.formats.readers.corpus import read_corpus

SPLITS = ("train", "dev", "test")
TEXT = (
    "AIM: To test oats. DESIGN, SETTING, AND PARTICIPANTS: A trial in 9 men. RESULTS: Pain fell. "
    "TIP: none. Ask first. SERVING SUGGESTION: Add milk. FUNDING: None."
)


def run(*arguments):
    parser = argparse.ArgumentParser()
    build_corpus.add_arguments(parser)
    build_corpus.run(parser.parse_args([str(argument) for argument in arguments]))


def records(folder, splits=SPLITS, suffix="jsonl"):
    paths = [folder / f"{split}.{suffix}" for split in splits]
    return [a.record for path in paths if path.stat().st_size for a, _ in read_corpus(path)]


@pytest.fixture
def export(tmp_path):
    abstracts = [TEXT, TEXT.replace("9", "@"), "Plain prose.", "Objective: To see. It helped.", ""]
    path = tmp_path / "export.ris"
    path.write_text("".join(f"TY  - JOUR\nTI  - Oats\nAB  - {a}\nER  - \n\n" for a in abstracts))
    return path


def test_inline_headings_become_labels(export, tmp_path, capsys):
    run(export, "--scheme", "pico", "--output-dir", tmp_path / "out")
    (record,) = records(tmp_path / "out")
    assert record["sentences"][:3] == ["To test oats.", "A trial in 9 men.", "Pain fell."]
    assert record["labels"] == ["A", ["P", "M"], "R", "R", "R", None]
    assert record["section_headings"][-1] == "SERVING SUGGESTION"
    report = json.loads((tmp_path / "out/report.json").read_text())
    assert report["left_out"] == {"duplicate": 1, "fewer than two headings": 2, "no abstract": 1}
    assert report["boilerplate_sentences"] == 1
    output = capsys.readouterr()
    assert "1  SERVING SUGGESTION" in output.out and "split is empty" in output.err


def test_an_edited_map(export, tmp_path):
    path = tmp_path / "map.json"
    run("--scheme", "roles", "--write-heading-map", path)
    edited = json.loads(path.read_text())
    edited["headings"]["Serving suggestions"] = "CONCLUSIONS"
    path.write_text(json.dumps(edited))
    run(export, "--heading-map", path, "-o", tmp_path / "out")
    assert records(tmp_path / "out")[0]["labels"][-2:] == ["RESULTS", "CONCLUSIONS"]
    with pytest.raises(InputError, match="none of the labels of the pico scheme"):
        run(export, "--heading-map", path, "--scheme", "pico", "-o", tmp_path / "out")


def test_the_split_follows_the_ids(fixtures, tmp_path):
    source = fixtures / "corpora/structured_abstracts"
    run(source, "--scheme", "roles", "-o", tmp_path)
    for split in SPLITS:
        built, given = records(tmp_path, [split]), records(source, [split])
        assert [record["id"] for record in built] == [record["id"] for record in given]


def test_the_split_agrees_with_the_structured_abstracts(shared, tmp_path):
    for split in SPLITS:
        with open(shared / f"data/structured_abstracts/{split}.jsonl", encoding="utf-8") as file:
            (tmp_path / "in.jsonl").write_text("".join(file.readlines(50_000)), encoding="utf-8")
        run(tmp_path / "in.jsonl", "--scheme", "roles", "-o", tmp_path / "out")
        assert [name for name in SPLITS if records(tmp_path / "out", [name])] == [split]


@pytest.mark.parametrize("format", ["pubmed_rct", "pubmed_pico"])
def test_the_papers_formats_hold_the_abstracts_with_single_labels(format, fixtures, tmp_path):
    source = fixtures / "corpora/structured_abstracts"
    run(source, "--scheme", "pico", "-o", tmp_path)
    run(source, "--scheme", "pico", "-o", tmp_path, "--format", format)
    single = [r for r in records(tmp_path) if all(isinstance(x, str) for x in r["labels"])]
    written = records(tmp_path, suffix="txt")
    assert len(written) == 4
    for key in ("id", "sentences", "labels"):
        assert [record[key] for record in written] == [record[key] for record in single]


@pytest.mark.parametrize("bad", ['{"abstract": 3}', '{"abstract": '])
def test_a_bad_record_stops_the_build_unless_skipped(bad, tmp_path, capsys):
    source = tmp_path / "in.jsonl"
    source.write_text(f"{json.dumps({'abstract': TEXT})}\n\n{bad}\n")
    with pytest.raises(InputError, match="in.jsonl, line 3"):
        run(source, "--scheme", "roles", "-o", tmp_path / "out")
    assert not list((tmp_path / "out").iterdir())
    run(source, "--scheme", "roles", "-o", tmp_path / "out", "--skip-bad")
    assert len(records(tmp_path / "out")) == 1
    assert "Left out 1: damaged" in capsys.readouterr().out


def test_refusals(tmp_path):
    source = tmp_path / "train.jsonl"
    source.write_text('{"abstract": "Plain prose."}\n')
    for arguments, message in [
        ((source, "--scheme", "roles", "-o", tmp_path), "is also an input"),
        ((source, "--scheme", "roles", "-o", source), "cannot be written"),
        ((source, "--scheme", "roles", "-o", tmp_path / "out"), "no structured abstract"),
        ((source, "--scheme", "roles"), "--output-dir"),
        ((source, "-o", tmp_path / "out"), "--scheme"),
    ]:
        with pytest.raises(InputError, match=message):
            run(*arguments)
