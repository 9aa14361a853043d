import argparse
import json
from importlib import import_module

import pytest


@pytest.fixture(scope="session")
def command():
    """Run one of our subcommands in this process."""

    def run(name, *arguments):
        module = import_module(f"pico_allen.commands.{name}")
        parser = argparse.ArgumentParser()
        module.add_arguments(parser)
        module.run(parser.parse_args([str(argument) for argument in arguments]))

    return run


@pytest.fixture
def jsonl(tmp_path):
    def write(name, records):
        path = tmp_path / name
        path.write_text("".join(json.dumps(record) + "\n" for record in records))
        return path

    return write


@pytest.fixture(scope="session")
def record():
    """An abstract with these labels, whose letters depend on `number`."""

    def make(number, labels, **keys):
        word = "".join("abcdefghij"[int(digit)] for digit in str(number))
        sentences = [f"Step {'x' * (k + 1)} of trial {word}." for k in range(len(labels))]
        return {"id": str(number), "sentences": sentences, "labels": list(labels)} | keys

    return make


@pytest.fixture(scope="session")
def tiny(fixtures, tmp_path_factory):
    """The tiny config, as JSON that works from any directory."""
    from allennlp.common import Params

    path = tmp_path_factory.mktemp("config") / "tiny.json"
    variables = {"PICO_DATA": str(fixtures / "corpora")}
    Params.from_file(fixtures / "configs" / "tiny.jsonnet", ext_vars=variables).to_file(path)
    return path


@pytest.fixture(scope="session")
def folds(command, tiny, tmp_path_factory):
    """A finished cross-validation with three folds."""
    folder = tmp_path_factory.mktemp("folds")
    command("cross_validate", tiny, "-s", folder, "--folds", 3)
    return folder
