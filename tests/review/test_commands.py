"""`allennlp index` and `allennlp search`."""

import argparse
import json
import re
import subprocess
import sys

import pytest
from pico_allen.search import Index

import pico_allen
from pico_allen.commands import index as index_command
from pico_allen.commands import search as search_command
from pico_allen.commands.main import main
from pico_allen.errors import InputError
from pico_allen.formats.writers import FORMATS
from pico_allen.pipeline.settings import Settings
from pico_allen.review.hit_text import describe

RIS = """TY  - JOUR
TI  - Zinc for colds
AU  - Author A
AU  - Author B
PY  - 2020
AB  - We asked about colds. We gave zinc.
ER  -

TY  - JOUR
TI  - Honey for cough
AB  - We asked about zinc. We gave honey.
ER  -
"""


class FirstSentenceLabeller:
    def label(self, abstracts):
        return [
            abstract.to_record()
            | {"labels": ["METHODS" if k else "OBJECTIVE" for k in range(len(abstract.sentences))]}
            | {"models": {"first": "f" * 64}}
            for abstract in abstracts
        ]


@pytest.fixture
def loads(monkeypatch):
    """A list that grows each time that the models are loaded."""
    calls = []
    monkeypatch.setattr(
        Settings, "load_labeller", lambda *_: calls.append(1) or FirstSentenceLabeller()
    )
    return calls


@pytest.fixture
def allennlp(tmp_path, monkeypatch, capsys, loads):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.ris").write_text(RIS)

    def run(name, *arguments):
        command = {"index": index_command, "search": search_command}[name]
        parser = argparse.ArgumentParser()
        command.add_arguments(parser)
        command.run(parser.parse_args(["review.db", *arguments]))
        return capsys.readouterr()

    return run


def write_lines(path, *records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))


def stored(path, key):
    with Index(path) as index:
        return [record.get(key) for record in index.records()]


def test_index_then_search(allennlp, loads):
    assert allennlp("index", "a.ris").out.startswith("2 read, 2 added, 0 updated, 0 deleted")
    again = allennlp("index", ".").out
    assert "0 added, 2 updated" in again
    assert "review.db holds 2 records" in again
    assert len(loads) == 2
    output = allennlp("search", "objective:colds AND methods:zinc")
    title, citation, *sentences = output.out.strip().splitlines()
    assert (title, sentences) == (
        "1. Zinc for colds",
        ["   Objective: We asked about colds.", "   Methods: We gave zinc."],
    )
    assert citation.startswith("   Author A et al. | 2020")
    assert output.err == "1 hit\nNo more records match without the fields\n"
    page = allennlp("search", "zinc", "--limit", "1", "--offset", "1")
    assert page.out.startswith("2. Honey")
    assert page.err.startswith("2 hits, 1 shown")
    assert allennlp("search", "--by-year", "zinc").out == "year\thits\n2020\t1\nunknown\t1\n"
    assert allennlp("search", "aspirin") == ("", "0 hits\n")


@pytest.mark.parametrize("extension", FORMATS)
def test_all_hits_are_written_in_every_format(allennlp, tmp_path, extension):
    allennlp("index", "a.ris")
    output = tmp_path / f"hits.{extension}"
    allennlp("search", "zinc", "--limit", "1", "--output-file", output.name)
    if extension == "html":
        assert "Honey for cough" in output.read_text(encoding="utf-8")
    else:
        titles = [record["title"] for record in pico_allen.read(output)]
        assert titles == ["Zinc for colds", "Honey for cough"]
    before = output.read_bytes()
    with pytest.raises(InputError, match="never closed"):
        allennlp("search", "(zinc", "--output-file", output.name)
    assert output.read_bytes() == before


def test_neither_command_overwrites_its_input(allennlp, tmp_path, path):
    allennlp("index", "a.ris")
    (tmp_path / "link.csv").symlink_to(path)
    with pytest.raises(InputError, match="also an input"):
        allennlp("search", "zinc", "--output-file", "link.csv")
    with pytest.raises(InputError, match="only input"):
        allennlp("index", "review.db")


def test_labelled_records_are_indexed_as_they_are(allennlp, loads, tmp_path, path, make_record):
    record = make_record(("RESULTS", "Zinc helped."), source={"file": "old.ris", "position": 4})
    record["segments"] = [{"label": "RESULTS", "first": 0, "last": 0, "probability": 0.9}]
    write_lines(tmp_path / "labelled.jsonl", record)
    assert "--relabel" in allennlp("index", "labelled.jsonl", "--model", "roles").err
    with Index(path) as index:
        (stored_record,) = index.records()
        assert (stored_record | record, stored_record["facts"], loads) == (stored_record, [], [])
    with pytest.raises(InputError, match="other models"):
        allennlp("index", "a.ris")
    path.unlink()
    allennlp("index", "labelled.jsonl", "--relabel")
    assert stored(path, "labels") == [["OBJECTIVE"]]


def test_gold_labels_are_not_taken_for_predictions(allennlp, tmp_path, path):
    write_lines(tmp_path / "train.jsonl", {"sentences": ["Zinc helped."], "labels": ["RESULTS"]})
    allennlp("index", "train.jsonl")
    assert stored(path, "labels") + stored(path, "gold_labels") == [["OBJECTIVE"], ["RESULTS"]]


def test_updates_and_deletions_apply_in_file_order(allennlp, loads, tmp_path, path):
    def pubmed(name, *changes):
        article = (
            "<PubmedArticle><MedlineCitation><PMID>{}</PMID><Article><ArticleTitle>{}"
            "</ArticleTitle><Abstract><AbstractText>Zinc.</AbstractText></Abstract></Article>"
            "</MedlineCitation></PubmedArticle>"
        )
        deletion = "<DeleteCitation><PMID>{}</PMID></DeleteCitation>"
        body = "".join((article if change[1:] else deletion).format(*change) for change in changes)
        (tmp_path / name).write_text(f"<PubmedArticleSet>{body}</PubmedArticleSet>")

    pubmed("1.xml", (1, "Gone"), (2, "Old"), (3, "Old"), (4, "Last"))
    pubmed("2.xml", (3,), (2, "Revised"), (3, "Restored"), (5, "Brief"), (1,), (5,), (99,))
    pubmed("3.xml", (4,))
    assert "6 added, 1 updated, 3 deleted" in allennlp("index", "1.xml", "2.xml").out
    assert "1 deleted" in allennlp("index", "3.xml").out
    assert (stored(path, "title"), len(loads)) == (["Revised", "Restored"], 1)


def test_deduplicate_keeps_the_first_copy(allennlp, tmp_path, path):
    copy = {"title": "Zinc for colds in older adults", "year": 2020, "abstract": "Zinc."}
    write_lines(tmp_path / "b.jsonl", copy | {"id": "first"}, copy | {"id": "second"})
    assert "1 dropped as duplicate" in allennlp("index", "b.jsonl", "--deduplicate").out
    assert stored(path, "id") == ["first"]


def test_faults_are_reported_and_the_rest_go_on(allennlp, tmp_path, path, make_record, capsys):
    broken = make_record(("RESULTS", "Zinc."), offsets=[[0, 99]])
    write_lines(tmp_path / "b.jsonl", {"abstract": "Fine."}, {"abstract": [3]}, [], broken)
    output = allennlp("index", "b.jsonl")
    places = re.findall(r"Skipped: b.jsonl, (\w+ \d)", output.err)
    assert sorted(places) == ["line 2", "line 3", "line 4"]
    assert "1 added" in output.out
    assert "3 skipped" in output.out
    with pytest.raises(InputError, match="b.jsonl, line"):
        allennlp("index", "b.jsonl", "--strict")
    (tmp_path / "c.csv").write_text("Paper name,Some words\nTea,Tea delayed sleep.\n")
    with pytest.raises(InputError, match="1 file.* could not be read"):
        allennlp("index", "c.csv", "a.ris")
    assert "Not read: c.csv" in capsys.readouterr().err
    assert len(stored(path, "id")) == 3


def test_a_missing_input_makes_no_index(allennlp, path):
    with pytest.raises(InputError, match="no such file"):
        allennlp("index", "a.ris", "missing.ris")
    assert not path.exists()


def test_only_our_own_escape_codes_reach_the_terminal(index, make_record):
    index.add([make_record(("C", "🧪 \x1b[2J\nZinc won."), title="Zinc\x07\u202e")])
    assert describe(index.search("zinc")[0], 1, bold=True) == (
        "1. \x1b[1mZinc\x1b[0m\n   Conclusions: 🧪 [2J \x1b[1mZinc\x1b[0m won."
    )


def test_a_role_is_not_repeated_before_its_own_heading(index, make_record):
    index.add([make_record(("RESULTS", "RESULTS: Zinc won."))])
    assert describe(index.search("zinc")[0], 1, bold=False).endswith("\n   RESULTS: Zinc won.")


def test_the_real_commands_need_no_torch(fixtures, path):
    script = """
import sys
from pico_allen.commands.main import run
try:
    run()
finally:
    assert not {"torch", "allennlp", "transformers"} & sys.modules.keys()
"""

    def run(*arguments):
        return subprocess.run(
            [sys.executable, "-c", script, *arguments], capture_output=True, encoding="utf-8"
        )

    assert run("index", path, fixtures / "search" / "version_1.jsonl").returncode == 0
    found = run("search", path, "objective:covid-19 AND outcome:TNF-α")
    assert (found.returncode, found.stderr) == (
        0,
        "1 hit\nNo more records match without the fields\n",
    )
    assert "An invented trial" in found.stdout
    assert run("search", path, "zinc", "--output-file", path.with_suffix(".xlsx")).returncode == 0
    refused = run("search", path, "metods:zinc")
    assert refused.returncode != 0
    assert re.fullmatch(r".*>>>metods:zinc.*unknown field.*\n", refused.stderr)


def test_a_file_is_removed_and_decisions_are_taken(allennlp, tmp_path, path):
    write_lines(tmp_path / "wrong.jsonl", {"abstract": "Tea delayed sleep."})
    allennlp("index", "a.ris", "wrong.jsonl")
    assert "holds 2 records" in allennlp("index", "wrong.jsonl", "--remove").out
    with pico_allen.Review(path) as review:
        review.decide(2, "include")
        review.export("out.xlsx")
        review.undo()
    assert allennlp("index", "out.xlsx", "--decisions").out.startswith("1 decision(s) changed")
    assert [bool(each) for each in stored(path, "screening")] == [False, True]


def test_a_search_by_fields_offers_the_records_that_it_misses(index, path, make_record, capsys):
    index.add(make_record((role, f"Zinc in {role}."), id=role) for role in ("METHODS", "RESULTS"))
    assert main(["search", str(path), "methods:zinc"]) == 0
    assert capsys.readouterr().err == "1 hit\n1 more record matches without the fields: zinc\n"
