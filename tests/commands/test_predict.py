import argparse
import json
import subprocess
import sys

import pytest

from pico_allen import InputError
from pico_allen.commands import predict

LINES = ['{"id": 1, "abstract": "Pain fell."}', "{broken", '{"abstract": 5}', '{"id": 1}']


def run(*arguments):
    parser = argparse.ArgumentParser()
    predict.add_arguments(parser)
    predict.run(parser.parse_args(list(map(str, arguments))))


def records_in(text):
    return [json.loads(line) for line in text.splitlines()]


@pytest.fixture
def damaged(tmp_path):
    (tmp_path / "in.jsonl").write_text("\n".join(LINES))
    return tmp_path / "in.jsonl"


def test_standard_input_to_standard_output_from_any_folder(allennlp, tiny_archive, tmp_path):
    lines = "".join(json.dumps({"id": n, "text": "It fell. " * (n % 7)}) + "\n" for n in range(600))
    done = allennlp("predict", tiny_archive, "-", input=lines, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    outputs = records_in(done.stdout)
    assert [(each["id"], len(each["labels"])) for each in outputs] == [
        (n, n % 7) for n in range(600)
    ]
    assert "source" not in outputs[0]


def test_a_bad_line_is_one_line_of_error_and_leaves_no_file(allennlp, tiny_archive, damaged):
    done = allennlp("predict", tiny_archive, damaged, "--output-file", damaged.with_name("out"))
    assert done.returncode != 0
    (message,) = done.stderr.splitlines()
    assert "in.jsonl, line 2" in message
    assert list(damaged.parent.iterdir()) == [damaged]


def test_skip_bad_reports_and_carries_on(tiny_archive, damaged, capsys):
    run(tiny_archive, damaged, "--skip-bad", "--batch-size", 1)
    out, err = capsys.readouterr()
    assert [len(each["labels"]) for each in records_in(out)] == [1, 0]
    assert "line 2" in err and "line 3" in err and "skipped 2 bad records" in err


def test_upstreams_flags(tiny_archive, fixtures, tmp_path, capsys):
    corpus = fixtures / "corpora/headed_roles/test.txt"
    flags = ["--use-dataset-reader", "--dataset-reader-choice", "train", "--cuda-device", -1]
    flags += ["--weights-file", tiny_archive.with_name("best.th"), "--predictor", "abstract_tagger"]
    flags += ["-o", '{"model.temperature": 1e6}', "--predictor-args", '{"ignore_headings": true}']
    flags += ["--silent", "--file-friendly-logging"]
    run(tiny_archive, corpus, *flags, "--output-file", tmp_path / "out")
    assert capsys.readouterr().out == ""
    first = records_in((tmp_path / "out").read_text())[0]
    assert len(first["gold_labels"]) == len(first["labels"])
    assert first["probabilities"][0]["METHODS"] == pytest.approx(0.2, abs=1e-3)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--silent"], "needs --output-file"),
        (["--batch-size", 0], "at least 1"),
        (["--predictor-args", "{"], "not valid JSON"),
        (["--predictor-args", '{"colour": 1}'], "colour"),
        (["--precision", "half"], "needs a GPU"),
        (["--multitask-head", "a"], "multitask model"),
    ],
)
def test_bad_flags(flags, message, tiny_archive, damaged):
    with pytest.raises(InputError, match=message):
        run(tiny_archive, damaged, *flags)


def test_the_input_is_never_overwritten(tiny_archive, damaged):
    with pytest.raises(InputError, match="also an input"):
        run(tiny_archive, damaged, "--output-file", damaged)


def test_other_models_predict_with_their_own_predictors(config_of, fixtures, tmp_path, capsys):
    from allennlp.commands.train import train_model

    train_model(config_of("ebm_nlp/crf_tagger", {"trainer.num_epochs": 1}), tmp_path)
    capsys.readouterr()
    run(tmp_path / "model.tar.gz", fixtures / "corpora/ebm_nlp/dev.jsonl", "--use-dataset-reader")
    outputs = records_in(capsys.readouterr().out)
    assert outputs[0]["words"][0] == "Honey" and len(outputs[0]["tags"]) == 5


def test_a_light_model_imports_no_heavy_library(fixtures):
    script = (
        "import sys, pico_allen; pico_allen.load('pico').predict('Pain fell.');"
        "print([m for m in ('transformers', 'spacy', 'nltk', 'sklearn', 'scipy', 'torch._dynamo',"
        " 'huggingface_hub') if m in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"
