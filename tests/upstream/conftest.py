import json
import logging
import os
import subprocess
import sys

import pytest

from pico_allen.commands.main import main

SENTENCES = [
    "the###D cats###N run###V",
    "a###D dog###N sleeps###V well###A",
    "dogs###N run###V",
    "the###D dog###N runs###V well###A",
]
PIECES = [
    "[PAD]",
    "[UNK]",
    "[CLS]",
    "[SEP]",
    "[MASK]",
    "a",
    "b",
    "the",
    "cat",
    "dog",
    "run",
    "sleep",
    "well",
    "##s",
]


@pytest.fixture(autouse=True)
def restore_logging():
    """Training takes over the root logger and the exception hook."""
    root = logging.getLogger()
    saved = root.handlers[:], root.level, sys.excepthook
    yield
    root.handlers[:], level, sys.excepthook = saved
    root.setLevel(level)


@pytest.fixture(scope="session")
def tagged(tmp_path_factory):
    path = tmp_path_factory.mktemp("tagged") / "tagged.txt"
    path.write_text("\n".join(SENTENCES * 3) + "\n")
    return str(path)


def stock_config(tagged):
    embedder = {"token_embedders": {"tokens": {"type": "embedding", "embedding_dim": 6}}}
    return {
        "dataset_reader": {"type": "sequence_tagging", "token_delimiter": " "},
        "train_data_path": tagged,
        "validation_data_path": tagged,
        "model": {
            "type": "crf_tagger",
            "text_field_embedder": embedder,
            "encoder": {"type": "lstm", "input_size": 6, "hidden_size": 6},
        },
        "data_loader": {"batch_size": 4, "shuffle": True},
        "trainer": {"optimizer": {"type": "adam", "lr": 0.2}, "num_epochs": 3, "cuda_device": -1},
    }


@pytest.fixture
def config(tagged, tmp_path):
    """The path of a config that uses only stock components."""
    path = tmp_path / "tagger.jsonnet"
    path.write_text(json.dumps(stock_config(tagged)))
    return path


@pytest.fixture
def train(config, tmp_path):
    """Train `config` in this process with the given overrides, and return the run's folder."""
    from allennlp.commands.train import train_model_from_file

    def train(overrides=None, name="run", **options):
        train_model_from_file(config, tmp_path / name, overrides or {}, **options)
        return tmp_path / name

    return train


@pytest.fixture(scope="session")
def allennlp_process():
    def run(*arguments, cwd=None):
        command = [sys.executable, "-m", "allennlp", *map(str, arguments)]
        environment = {k: v for k, v in os.environ.items() if not k.startswith("ALLENNLP_")}
        environment["OMP_NUM_THREADS"] = "1"
        return subprocess.run(
            command, cwd=cwd, env=environment, capture_output=True, text=True, timeout=600
        )

    return run


@pytest.fixture(scope="session")
def trained(tagged, tmp_path_factory, allennlp_process):
    """A finished `allennlp train`, with its `folder`."""
    folder = tmp_path_factory.mktemp("trained")
    (folder / "tagger.json").write_text(json.dumps(stock_config(tagged)))
    result = allennlp_process("train", "tagger.json", "-s", "run", cwd=folder)
    assert result.returncode == 0, result.stderr
    result.folder = folder / "run"
    return result


@pytest.fixture
def archive(trained):
    return trained.folder / "model.tar.gz"


@pytest.fixture
def output_of(capsys):
    """Run a command that should succeed, and return its standard output."""

    def run(*arguments):
        capsys.readouterr()
        status = main([str(argument) for argument in arguments])
        output = capsys.readouterr()
        assert status == 0, output.err
        return output.out

    return run


@pytest.fixture
def error_of(capsys):
    """Run a command that should fail, and return the one line that it prints."""

    def run(*arguments):
        capsys.readouterr()
        assert main([str(argument) for argument in arguments]) == 1
        output = capsys.readouterr()
        assert output.out == ""
        (line,) = output.err.splitlines()
        return line

    return run


@pytest.fixture
def hub_cache(tmp_path, monkeypatch):
    """An empty Hub cache, and no network."""
    from huggingface_hub import constants

    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    return tmp_path / "cache"


@pytest.fixture
def bert(tmp_path, hub_cache):
    """The folder of a tiny BERT that, like older ones, has vocab.txt and no tokenizer.json."""
    from transformers import BertConfig, BertModel

    folder = tmp_path / "bert"
    sizes = {"hidden_size": 6, "intermediate_size": 8, "num_attention_heads": 2}
    settings = BertConfig(vocab_size=len(PIECES), num_hidden_layers=2, **sizes)
    BertModel(settings).save_pretrained(folder)
    (folder / "vocab.txt").write_text("\n".join(PIECES) + "\n")
    return folder


@pytest.fixture
def with_transformer():
    """Overrides that put the named transformer into `config`."""

    def overrides(name):
        component = {"type": "pretrained_transformer_mismatched", "model_name": str(name)}
        component["max_length"] = 5
        return {
            "dataset_reader.token_indexers.tokens": {**component, "namespace": "pieces"},
            "model.text_field_embedder.token_embedders.tokens": component,
            "trainer.optimizer": {"type": "huggingface_adamw", "lr": 0.01},
            "trainer.num_epochs": 1,
        }

    return overrides
