import json
import re
import subprocess
import sys

import pytest

from pico_allen.errors import InputError


@pytest.fixture
def reported(command, tmp_path):
    def run(*arguments):
        folder = tmp_path / "report"
        command("report", *arguments, "--output-dir", folder)
        page = (folder / "report.html").read_text(encoding="utf-8")
        return json.loads((folder / "report.json").read_text()), page

    return run


@pytest.fixture
def files(jsonl, record):
    def confident(number, labels, confidence):
        return record(number, labels, probabilities=[{label: confidence} for label in labels])

    gold = [record(1, "BMMRC"), record(2, ["B", ["R", "M"], None, "C"])]
    predicted = [confident(1, "BMRRC", 0.7), confident(2, "BMMR", 0.9)]
    return jsonl("gold.jsonl", gold), jsonl("predicted.jsonl", predicted)


def test_the_figures(reported, files, tmp_path):
    report, page = reported(*files)
    assert (report["sentence_f1"], report["span_f1"]) == (6 / 8, 4 / 7)
    assert report["confusion_matrix"]["gold"] == ["B", "M", "R", "C"]
    rows = [[2, 0, 0, 0], [0, 2, 1, 0], [0, 0, 1, 0], [0, 0, 1, 1]]
    assert report["confusion_matrix"]["counts"] == rows
    lengths = [(row["length"], row["gold"], row["f1"]) for row in report["span_f1_by_length"]]
    assert lengths == [("1", 6, 4 / 6), ("2", 1, 0)]
    expected = 5 / 8 * (0.8 - 0.7) + 3 / 8 * (0.9 - 2 / 3)
    assert report["expected_calibration_error"] == pytest.approx(expected)
    assert [(error["id"], error["sentence"]) for error in report["errors"]] == [("2", 3), ("1", 2)]
    pictures = re.findall(r'<svg role="img" aria-label="(.*?)"', page)
    assert pictures == ["Confusion matrix", "Span F1 by span length", "Calibration"]
    assert not re.search(r"src=|href=|url\(|<script", page)
    assert r"Results & 33.3 & 100.0 & 50.0 & 1 \\" in (tmp_path / "report/report.tex").read_text()
    assert re.search(r"micro average .* 75.0 ", (tmp_path / "report/report.md").read_text())


def test_bare_labels_with_a_gap(reported, jsonl, record):
    bare = jsonl("bare", [{"id": 1, "labels": ["B", None]}])
    report, page = reported(jsonl("gold", [record(1, "BM")]), bare)
    assert report["expected_calibration_error"] is None
    assert report["confusion_matrix"]["predicted"] == ["B", "M", None]
    assert "no probabilities" in page


def test_text_stays_text(reported, jsonl):
    gold = {"id": "<u>7", "sentences": ["Dose <u>fell</u> & rose."], "labels": ['<u>"Gold']}
    _, page = reported(jsonl("<u>", [gold]), jsonl("found", [gold | {"labels": ["<u>Mine"]}]))
    assert "<u>" not in page
    assert "Dose &lt;u&gt;fell&lt;/u&gt; &amp; rose." in page


def test_a_runs_folder_adds_curves_transitions_and_overlap(reported, folds, capsys):
    import torch

    run = folds / "fold_01"
    report, page = reported(folds / "gold.jsonl", folds / "predictions.jsonl", "--run", run)
    trained_on = len((folds / "data/fold_01/train.jsonl").read_text().splitlines())
    assert report["train_test_overlap"] == trained_on
    assert f"{trained_on} of 10 test abstracts" in capsys.readouterr().err
    last = json.loads((run / "metrics_epoch_1.json").read_text())
    assert report["learning_curves"]["fold_01"][1]["validation_loss"] == last["validation_loss"]
    own = (run / "vocabulary/labels.txt").read_text().split()
    weights = torch.load(run / "best.th")["decoder.transitions.between"]
    source, target = (own.index(label) for label in report["transitions"]["labels"][:2])
    assert report["transitions"]["scores"][0][1] == weights[source, target].item()
    assert 'aria-label="Learned transitions"' in page and 'aria-label="Loss"' in page


def test_a_cross_validations_folder_gives_every_curve(reported, folds):
    report, _ = reported(folds / "gold.jsonl", folds / "predictions.jsonl", "--run", folds)
    assert list(report["learning_curves"]) == ["fold_01", "fold_02", "fold_03"]
    summary = json.loads((folds / "summary.json").read_text())
    assert report["span_f1"] == summary["pooled_test"]["span_f1"]


def test_a_fault_leaves_no_report(reported, files, tmp_path):
    with pytest.raises(InputError, match="not the folder of a training run"):
        reported(*files, "--run", tmp_path)
    assert not (tmp_path / "report").exists()


def test_compare_and_report_need_no_torch(files, tmp_path):
    script = """
import argparse, sys
from pico_allen.commands import compare, report
for module, more in ((compare, []), (report, ["--output-dir", sys.argv[3]])):
    parser = argparse.ArgumentParser()
    module.add_arguments(parser)
    module.run(parser.parse_args([*sys.argv[1:3], "--train", sys.argv[1], *more]))
assert "torch" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script, *files, tmp_path / "report"], check=True)
