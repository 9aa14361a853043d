import json

import pytest

from pico_allen.errors import InputError


@pytest.fixture
def files(jsonl, record):
    """Gold, then a system that errs on 7 abstracts of 10, one that errs on 1, and a perfect one."""

    def system(name, wrong):
        return jsonl(name, [record(n, "BMRRC" if n < wrong else "BMMRC") for n in range(10)])

    return [system(name, wrong) for name, wrong in {"gold": 0, "a": 7, "b": 1, "c": 0}.items()]


@pytest.fixture
def compared(command, capsys):
    def run(*arguments):
        capsys.readouterr()
        command("compare", *arguments, "--format", "json")
        return json.loads(capsys.readouterr().out)

    return run


def test_every_pair_is_tested_and_corrected(compared, files):
    found = compared(*files, "--names", "a", "b", "c")
    weakest = found["systems"][0]
    assert (weakest["sentence_f1"], weakest["span_f1"]) == pytest.approx((43 / 50, 26 / 40))
    assert weakest["span_f1_interval"][0] < 26 / 40 < weakest["span_f1_interval"][1]
    tests = {(t["first"], t["second"]): t for t in found["tests"] if t["metric"] == "span_f1"}
    assert [test["p_value"] for test in tests.values()] == [2 / 2**6, 2 / 2**7, 1]
    assert [test["corrected_p_value"] for test in tests.values()] == [12 / 2**6, 12 / 2**7, 1]
    assert tests["a", "c"]["difference"] == pytest.approx(14 / 40)
    assert not any(test["significant"] for test in found["tests"])


def test_fewer_tests_need_less_correction(compared, files, record):
    assert len(compared(*files, "--against-first")["tests"]) == 4
    tests = compared(files[0], files[1], files[3])["tests"]
    assert [(t["corrected_p_value"], t["significant"]) for t in tests] == [(4 / 2**7, True)] * 2
    assert compared(*files[:2])["tests"] == []


def test_an_abstract_labelled_by_several_seeds_counts_once(compared, jsonl, record):
    gold = jsonl("gold", [record(n, "AB", resampling_unit=n) for n in range(3)] * 4)
    found = compared(gold, gold, jsonl("wrong", [record(n, "BA") for n in range(3)] * 4))
    assert (found["abstracts"], found["tests"][0]["p_value"]) == (3, 2 / 2**3)


def test_tables_and_the_overlap_warning(command, files, jsonl, record, tmp_path, capsys):
    train = jsonl("train", [record(n, "BMMRC", id="other") for n in (2, 3, 77)])
    command("compare", *files[:3], "--train", train)
    printed = capsys.readouterr()
    assert "2 of 10 test abstracts are also in the training data" in printed.err
    assert "0.0312 (exact)" in printed.out
    command("compare", *files[:3], "--output-file", tmp_path / "table.tex")
    assert r"span\_f1 & +30.0 (" in (tmp_path / "table.tex").read_text()


@pytest.mark.parametrize("flags", [["--alpha", "5"], ["--names", "one"], ["--output-file", None]])
def test_bad_flags(command, files, flags):
    with pytest.raises(InputError):
        command("compare", *files, flags[0], flags[1] or files[1])


def test_each_named_label_is_tested_and_counts_in_the_correction(compared, files, record):
    gold, weak, _, perfect = files
    labels = sorted(set(record(0, "BMRC")["labels"]))
    found = compared(gold, weak, perfect, "--per-label")
    assert found["metrics"][2:] == [f"sentence_f1_{label}" for label in labels]
    background, _, methods, _ = labels
    found = compared(gold, weak, perfect, "--per-label", methods.swapcase(), background)
    tests = {test["metric"].removeprefix("sentence_f1_"): test for test in found["tests"]}
    assert tests[methods]["difference"] == pytest.approx(1 - 2 * 13 / (13 + 20))
    assert tests[methods]["corrected_p_value"] == 4 * tests[methods]["p_value"] == 4 * 2 / 2**7
    assert (tests[background]["difference"], tests[background]["p_value"]) == (0, 1)
    with pytest.raises(InputError, match="has no label 'Z'; its labels are"):
        compared(gold, weak, "--per-label", "Z")


def test_sets_of_labels_are_compared_whatever_their_case(compared, jsonl):
    def system(name, *labels):
        return jsonl(name, [{"id": "1", "sentences": ["Tea.", "Pain."], "labels": labels}])

    gold = system("gold", ["Aim", "Methods"], "Results")
    one, both = system("one", "AIM", "RESULTS"), system("both", ["METHODS", "AIM"], ["RESULTS"])
    assert [row["set_f1"] for row in compared(gold, one, both, "--label-sets")["systems"]] == [
        0.8,
        1,
    ]
    assert [row["sentence_f1"] for row in compared(gold, one, both)["systems"]] == [1, 1]
