import json
import subprocess
import sys

import pytest
from allennlp.common.checks import ConfigurationError
from allennlp.common.deferred import Deferred

OPTIONAL = ["spacy", "nltk", "sklearn", "scipy", "h5py", "lmdb", "tensorboardX"]
SLOW = ["transformers", "cached_path", "boto3", "torch._dynamo", "requests", "allennlp_models"]

# One process, as each would pay for importing torch.
PROBE = """
import json, pkgutil, sys
from importlib import import_module

archive, optional, slow = json.loads(sys.argv[1])
sys.modules.update(dict.fromkeys(optional))  # As on a plain install.
report = {}

import allennlp.data, allennlp.models, allennlp.modules, allennlp.nn, allennlp.training
from allennlp.common import Registrable
from allennlp.predictors import Predictor

allennlp.modules.Seq2SeqEncoder.register("qanet_encoder")(type("Mine", (), {}))
allennlp.common.plugins.import_plugins()
report["ours"] = "pico_allen.components" in sys.modules
report["at start"] = [name for name in slow if name in sys.modules]

predictor = Predictor.from_path(archive, "sentence_tagger", import_plugins=False)
report["tags"] = predictor.predict("the cats run")["tags"]
report["after loading"] = [name for name in slow if name in sys.modules]
report["plugin kept"] = allennlp.modules.Seq2SeqEncoder.by_name("qanet_encoder").__name__

def names():
    return {f"{base.__name__} {name}" for base, r in Registrable._registry.items() for name in r}

import allennlp.commands
found = names()
for package in ("allennlp", "allennlp_models"):
    for module in pkgutil.walk_packages(import_module(package).__path__, package + "."):
        import_module(module.name)
report["never found"] = sorted(names() - found)
report["found"] = sorted(found)
print(json.dumps(report))
"""


@pytest.fixture(scope="module")
def report(trained, tmp_path_factory):
    arguments = json.dumps([str(trained.folder / "model.tar.gz"), OPTIONAL, SLOW])
    result = subprocess.run(
        [sys.executable, "-c", PROBE, arguments],
        cwd=tmp_path_factory.mktemp("elsewhere"),
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def test_start_up_imports_nothing_slow(report):
    assert report["ours"]
    assert report["at start"] == []
    assert report["after loading"] == ["allennlp_models"]  # The archive is its crf_tagger.


def test_a_stock_tagger_predicts_without_the_optional_libraries(report):
    assert report["tags"] == ["D", "N", "V"]


def test_every_shipped_component_is_found_by_name(report):
    assert report["never found"] == []
    assert "Seq2SeqEncoder stacked_self_attention" in report["found"]


def test_a_plugin_keeps_a_name_that_it_took_first(report):
    assert report["plugin kept"] == "Mine"


def test_a_missing_optional_library_says_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "sklearn", None)
    with pytest.raises(ConfigurationError, match="pip install scikit-learn"):
        Deferred("sklearn", "clone")()
