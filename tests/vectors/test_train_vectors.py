import json
import random
import signal
import subprocess
import sys
from itertools import product
from pathlib import Path

import numpy
import pytest

from pico_allen.commands.main import main
from pico_allen.vectors import load_vectors

SYLLABLES = ["".join(each) for each in product("bdfgklnprst", "aeiou")]
DRUGS = [first + second + "mab" for first, second in product(SYLLABLES[:10], SYLLABLES[10:20])]
ILLS = [first + second + "itis" for first, second in product(SYLLABLES[20:30], SYLLABLES[30:40])]
QUICK = ["--dimension", "12", "--epochs", "2"]


def write_abstracts(path, count, extra="", seed=0):
    """Each sentence is about drugs or about illnesses, and never both."""
    generator = random.Random(seed)

    def sentence():
        words = generator.choices(generator.choice([DRUGS, ILLS]), k=12)
        return f"{' '.join(words).capitalize()} {generator.randrange(999)} {extra}."

    records = ({"abstract": " ".join(sentence() for _ in range(8))} for _ in range(count))
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return str(path)


@pytest.fixture(scope="module")
def abstracts(tmp_path_factory):
    return write_abstracts(tmp_path_factory.mktemp("text") / "abstracts.jsonl", 220)


def train(*arguments):
    return main(["train-vectors", *map(str, arguments)])


def test_words_that_keep_company_get_like_vectors(abstracts, tmp_path, capsys):
    assert train(abstracts, "-o", tmp_path / "v.txt", "--dimension", 12, "--epochs", 30) == 0
    assert "Training: 100%" in capsys.readouterr().err
    vectors = load_vectors(tmp_path / "v.txt")
    assert vectors.dimension == 12
    assert set(vectors.words) == {*DRUGS, *ILLS, "0", "."}
    direction = vectors.lookup(DRUGS[:50]).mean(0) - vectors.lookup(ILLS[:50]).mean(0)
    assert (vectors.lookup([*DRUGS[50:], "zzzumab"]) @ direction > 0).all()
    assert (vectors.lookup([*ILLS[50:], "zzzitis"]) @ direction < 0).all()


def test_a_seed_fixes_the_output_in_any_process(abstracts, allennlp, tmp_path):
    train(abstracts, "-o", tmp_path / "one.txt", *QUICK)
    train(abstracts, "-o", tmp_path / "other.txt", *QUICK, "--seed", 2)
    piped = Path(abstracts).read_text()
    done = allennlp("train-vectors", "-", "-o", tmp_path / "same.txt", *QUICK, input=piped)
    assert done.returncode == 0, done.stderr
    one, other, same = ((tmp_path / f"{n}.txt").read_text() for n in ("one", "other", "same"))
    assert one == same != other


def test_every_output_format_holds_the_same_vectors(abstracts, tmp_path):
    tables = []
    for name in ("v.txt", "v.txt.gz", "v.bin", "v.npz"):
        assert train(abstracts, "-o", tmp_path / name, *QUICK) == 0
        tables.append(load_vectors(tmp_path / name))
    assert len({path.read_bytes() for path in tmp_path.iterdir()}) == 4
    for table in tables[1:]:
        assert table.names == tables[0].names
        numpy.testing.assert_array_equal(table.rows(), tables[0].rows())


def test_excluded_abstracts_and_copies_are_left_out(abstracts, tmp_path, capsys):
    test = write_abstracts(tmp_path / "test.jsonl", 3, extra="secret", seed=1)
    output = tmp_path / "v.txt"
    train(abstracts, test, test, "-o", output, *QUICK)
    assert "secret" in load_vectors(output)
    assert "Left out 3: a copy" in capsys.readouterr().err
    train(abstracts, test, "-o", output, *QUICK, "--exclude", test)
    assert "secret" not in load_vectors(output)
    assert "Left out 3: excluded" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("count", "options", "cause"),
    [(5, [], "560 words, where at least 20,000"), (220, ["--min-count", 500], "only 2 words")],
)
def test_too_little_text(count, options, cause, tmp_path, capsys):
    source = write_abstracts(tmp_path / "few.jsonl", count)
    assert train(source, "-o", tmp_path / "v.txt", *options) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert f"few.jsonl: too little text for word vectors: {cause}" in line
    assert [path.name for path in tmp_path.iterdir()] == ["few.jsonl"]


def test_a_damaged_record_is_named_or_skipped(abstracts, tmp_path, capsys):
    source = tmp_path / "damaged.jsonl"
    source.write_text(Path(abstracts).read_text() + '{"abstract": \n')
    assert train(source, "-o", tmp_path / "v.txt", *QUICK) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert "damaged.jsonl, line 221" in line
    assert train(source, "-o", tmp_path / "v.txt", *QUICK, "--skip-bad") == 0
    assert "line 221" in capsys.readouterr().err


@pytest.mark.parametrize("output", ["{input}", "{input}/v.txt", "{folder}"])
def test_a_bad_output_is_refused_before_training(output, abstracts, capsys):
    before = Path(abstracts).read_bytes()
    assert train(abstracts, "-o", output.format(input=abstracts, folder=Path(abstracts).parent))
    (line,) = capsys.readouterr().err.splitlines()
    assert line.startswith("allennlp: error: ")
    assert Path(abstracts).read_bytes() == before


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("name", ["SIGTERM", "SIGKILL"])
def test_an_interrupted_run_leaves_the_old_output_alone(name, abstracts, tmp_path):
    output = tmp_path / "v.txt"
    output.write_text("old")
    command = [Path(sys.executable).with_name("allennlp"), "train-vectors", abstracts]
    command += ["-o", output, "--epochs", "200"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        assert process.stderr.readline().startswith("Training")
        process.send_signal(getattr(signal, name))
        assert "Traceback" not in process.stderr.read()
    assert process.returncode != 0
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"v.txt": "old"}
