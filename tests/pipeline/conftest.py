import argparse
import json
import os
from importlib import import_module
from pathlib import Path

import pytest

from pico_allen.commands import label
from pico_allen.pipeline import annotate, settings


@pytest.fixture
def toy_models(monkeypatch):
    here = Path(__file__).parent
    monkeypatch.syspath_prepend(here)
    monkeypatch.setenv("PYTHONPATH", f"{here}{os.pathsep}{here.parents[1]}", prepend=os.pathsep)
    return import_module("toy_models")


@pytest.fixture
def run_label(toy_models, monkeypatch, tmp_path):
    """Runs the command in an empty folder, with toy models and batches of four."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(settings, "Settings", toy_models.ToySettings)
    monkeypatch.setattr(annotate, "BATCH_SIZE", 4)
    Path("toy.tar.gz").write_text("weights")

    def run(line):
        parser = argparse.ArgumentParser()
        label.add_arguments(parser)
        parser.set_defaults(include_package=[])
        return label.run(parser.parse_args(["--model", "toy.tar.gz", *line.split()]))

    return run


@pytest.fixture
def export():
    """Writes a JSONL file of records, or of abstracts."""

    def write(name, *records):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        objects = [{"abstract": each} if isinstance(each, str) else each for each in records]
        Path(name).write_text("".join(json.dumps(each) + "\n" for each in objects))

    return write


@pytest.fixture
def output():
    """Reads a JSONL file."""
    return lambda name: [json.loads(line) for line in Path(name).read_text().splitlines()]
