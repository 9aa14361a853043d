import json
import logging
import os
import re
import subprocess
import sys
from pathlib import Path
from runpy import run_path

import pytest

ROOT = Path(__file__).resolve().parents[1]

# Tests run side by side, and their models are too small to gain from threads.
os.environ.setdefault("OMP_NUM_THREADS", "1")


def pytest_configure():
    carry = run_path(str(ROOT / "upstream/carry.py"))
    if carry["UNPACKED"].exists() and not carry["is_current"]():
        raise pytest.UsageError("upstream/unpacked is out of date: run python upstream/carry.py")


@pytest.fixture(scope="session", autouse=True)
def data_folder(tmp_path_factory):
    """Stands in for the user's data folder, so that no test touches anyone's real reviews."""
    folder = tmp_path_factory.mktemp("data")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("platformdirs.user_data_path", lambda name, **_: folder / name)
        patch.setenv("XDG_DATA_HOME", str(folder))
        yield folder


@pytest.fixture(scope="session")
def fixtures():
    return ROOT / "fixtures"


@pytest.fixture(scope="session")
def shared():
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("the real corpora and exports in ../shared are absent")
    return folder


@pytest.fixture(scope="session")
def example_records(fixtures):
    return [json.loads(line) for line in (fixtures / "abstracts.jsonl").read_text().splitlines()]


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory, fixtures):
    """The folder of a random two-layer BERT that knows the example abstracts' words."""
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    words = set(re.findall(r"[a-z]+", (fixtures / "abstracts.jsonl").read_text().lower()))
    characters = [chr(code) for code in range(33, 127) if not chr(code).isupper()]
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *sorted(words | set(characters))]
    pieces += ["##" + character for character in characters if character.isalnum()]
    folder = tmp_path_factory.mktemp("encoder")
    BertTokenizer(vocab={piece: index for index, piece in enumerate(pieces)}).save_pretrained(
        folder
    )
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2}
    config = BertConfig(vocab_size=len(pieces), num_hidden_layers=2, initializer_range=0.2, **sizes)
    BertModel(config).save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="session")
def config_of(fixtures, tiny_encoder, tmp_path_factory):
    """Reads a config, by its path under training_configs/ or "tiny", pointed at the fixtures."""
    from allennlp.common import Params

    import pico_allen.components  # noqa: F401

    cache = str(tmp_path_factory.mktemp("vectors"))

    def read(name, overrides=None, **variables):
        path = (
            ROOT
            / ("fixtures/configs" if name == "tiny" else "training_configs")
            / f"{name}.jsonnet"
        )
        variables = {
            "PICO_DATA": str(fixtures / "corpora"),
            "PICO_ENCODER": tiny_encoder,
        } | variables
        params = Params.from_file(path, overrides or {}, ext_vars=variables)
        for slot in ("embedder", "sentence_features"):
            embedder = params.params["model"].get(slot) or {}
            if embedder.get("type") == "frozen_transformer":
                embedder.setdefault("cache_directory", cache)
        return params

    return read


@pytest.fixture
def untrained(config_of, tmp_path):
    """Builds a config's model, and gives it with its first training batch."""
    import torch
    from allennlp.commands.train import TrainModel

    def build(name, overrides=None):
        torch.manual_seed(1)
        params = config_of(name, {"data_loader": {"batch_size": 4}, **(overrides or {})})
        loop = TrainModel.from_params(params, serialization_dir=str(tmp_path), local_rank=0)
        return loop.model.train(), next(iter(loop.trainer.data_loader))

    return build


@pytest.fixture(scope="session")
def tiny_archive(config_of, tmp_path_factory):
    from allennlp.commands.train import train_model

    folder = tmp_path_factory.mktemp("tiny")
    train_model(config_of("tiny"), folder, force=True)
    return folder / "model.tar.gz"


@pytest.fixture(scope="session")
def allennlp():
    """Runs the installed command."""

    def run(*arguments, **options):
        command = [Path(sys.executable).with_name("allennlp"), *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, check=False, **options)

    return run


@pytest.fixture(autouse=True)
def _own_log_handlers():
    """`train_model` leaves handlers on the root logger that write to its test's closed streams."""
    root = logging.getLogger()
    before, level = set(root.handlers), root.level
    yield
    for handler in set(root.handlers) - before:
        if type(handler).__module__ == "logging":
            root.removeHandler(handler)
            handler.close()
    root.setLevel(level)
