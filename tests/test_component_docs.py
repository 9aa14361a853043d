import re
from pathlib import Path

from allennlp.common import FromParams, Registrable, from_params
from allennlp.predictors import Predictor
from allennlp.training.metrics import Metric

import pico_allen.components  # noqa: F401

PAGE = Path(__file__).resolve().parents[1] / "docs/components.md"
# These are supplied in code, and have no place in a config.
SUPPLIED = {"self", "kwargs", "vocab", "serialization_dir", "ddp_accelerator", "num_embeddings"}
SUPPLIED |= {"input_dim", "input_size", "num_labels", "bidirectional"}
SUPPLIED |= {"manual_distributed_sharding", "manual_multiprocess_sharding"}


def descendants(kind):
    return {each for child in kind.__subclasses__() for each in (child, *descendants(child))}


def test_the_page_names_every_component_and_key():
    names = {
        kind: name for known in Registrable._registry.values() for name, (kind, _) in known.items()
    }
    wanted = set()
    for kind in descendants(FromParams):
        is_built = kind in names or not issubclass(kind, Registrable)
        if (
            is_built
            and kind.__module__.startswith("pico_allen")
            and not issubclass(kind, Predictor | Metric)
        ):
            wanted |= {names.get(kind, "self"), *from_params.infer_params(kind)}
    assert "class_weights" in wanted
    assert (
        wanted - SUPPLIED - set(re.findall(r"`(\w+)`", PAGE.read_text(encoding="utf-8"))) == set()
    )
