"""Worker processes and Ray give what one process gives, even when a worker is killed."""

import multiprocessing
from importlib.util import find_spec
from pathlib import Path

import pytest

from pico_allen import InputError
from pico_allen.pipeline import cluster

needs_ray = pytest.mark.skipif(find_spec("ray") is None, reason="the `ray` extra is not installed")


def contents(name):
    path = Path(name)
    return [file.read_bytes() for file in (sorted(path.glob("[!.]*")) if path.is_dir() else [path])]


@pytest.mark.parametrize(
    ("flag", "scale"),
    [
        ("--output-file", ""),
        ("--output-dir", ""),
        pytest.param("--output-dir", "--ray local", marks=needs_ray),
    ],
)
def test_a_killed_worker_changes_nothing(run_label, export, capsys, flag, scale):
    for file in range(3):
        records = [{"pmid": n % 7 + 1, "abstract": f"We saw {n} of {file}."} for n in range(9)]
        middle = [{"abstract": 5}, "Die once."] if file == 1 else []
        export(f"in/{file}.jsonl", *records[:6], *middle, *records[6:])
    run_label(f"in {flag} alone.jsonl")
    counts = capsys.readouterr().out.splitlines()[-1]

    Path("loads").unlink()
    Path("armed").touch()
    assert run_label(f"in {flag} shared.jsonl --workers 2 {scale}") == 0
    printed = capsys.readouterr()
    assert Path("died").exists()
    assert "a worker died" in printed.err
    assert "Skipped: in/1.jsonl, line 7" in printed.err
    assert counts in printed.out.splitlines()
    assert contents("shared.jsonl") == contents("alone.jsonl")
    assert not list(Path().rglob(".partial-*"))
    loads = Path("loads").read_text().split()
    assert 2 <= len(loads) == len(set(loads)) <= 3
    assert not multiprocessing.active_children()


def test_a_task_that_kills_every_worker_stops_the_job(run_label, export):
    export("a.jsonl", "Die always.")
    with pytest.raises(InputError, match="workers keep dying"):
        run_label("a.jsonl --output-file out.csv --workers 2")
    assert not Path("out.csv").exists()


def test_a_workers_input_error_reaches_the_user(run_label, export):
    export("a.jsonl", "Pain fell.")
    Path("toy.tar.gz").write_text("damaged")
    with pytest.raises(InputError, match="toy.tar.gz: is not a model archive"):
        run_label("a.jsonl --output-dir out --workers 2")


def test_without_ray_the_flag_says_what_to_install(run_label, export, monkeypatch):
    export("a.jsonl", "Pain fell.")
    monkeypatch.setattr(cluster, "find_spec", lambda name: None)
    with pytest.raises(InputError, match="pip install 'ray"):
        run_label("a.jsonl --output-file out.csv --ray local")


@pytest.mark.parametrize(
    ("resources", "size", "plan"),
    [
        ({"CPU": 8.0}, None, (8, 0)),
        ({"CPU": 8.0}, 3, (3, 0)),
        ({"CPU": 8.0, "GPU": 2.0}, None, (2, 1)),
        ({"CPU": 8.0, "GPU": 2.0}, 5, (5, 0.3333)),
        ({}, None, (1, 0)),
    ],
)
def test_actors_use_gpus_where_there_are_any(resources, size, plan):
    assert cluster.plan_actors(resources, size) == plan


@pytest.mark.parametrize(("chip", "gpus"), [("M2-Pro", 0), ("M60", 1), ("H100", 1)])
def test_apple_silicon_is_not_a_cuda_gpu(chip, gpus):
    resources = {"CPU": 8.0, "GPU": 1.0, f"accelerator_type:{chip}": 1.0}
    nodes = [{"Alive": alive, "Resources": resources} for alive in (True, False)]
    assert cluster.cuda_resources(nodes) == {"CPU": 8, "GPU": gpus}


@needs_ray
def test_an_untested_ray_is_not_started(run_label, export, monkeypatch):
    export("a.jsonl", "Pain fell.")
    monkeypatch.setattr("ray.__version__", "3.0.0")
    monkeypatch.setattr("ray.init", pytest.fail)
    with pytest.raises(InputError, match="only with Ray 2.61"):
        run_label("a.jsonl --output-file out.csv --ray local")
