"""Turn a training folder into a small, calibrated archive."""

import json
import shutil
import tempfile
from pathlib import Path
from typing import Any

import torch
from allennlp.models import load_archive
from allennlp.models.archival import archive_model

from pico_allen.archives import provenance
from pico_allen.pretrained.calibration import calibrate

# Steps of the embedding grid in one standard deviation. Few distinct values compress well.
_STEPS_A_DEVIATION = 16
_PLAIN_READERS = {
    "mixed": "abstracts",
    "mixed_phrases": "phrases",
    "distillation": "abstracts",
    "phrase_distillation": "phrases",
}
# Of use only while it was trained. "differences" holds the weights of the extra output layers.
_TRAINING_ONLY = ("initializer", "adversarial", "extra_output_layers", "differences")

#: What to add to a label's score in a weight, by the weight's name and the label.
Additions = dict[tuple[str, str], float]


def pack(run: Path, target: Path, additions: Additions | None = None) -> dict[str, Any]:
    """
    Write the best epoch of `run` to `target`, and give the calibrated settings. `additions` go
    into its weights first.
    """
    trained = load_archive(run)
    for (weight, label), amount in (additions or {}).items():
        trained.model.get_parameter(weight).data[trained.model.labels.index(label)] += amount
    config = trained.config.as_dict(quiet=True)
    dev = list(trained.validation_dataset_reader.read(config["validation_data_path"]))
    settings = calibrate(trained.model, dev)

    # The archive names no files of the machine that trained it.
    kept = ("tokenizer", "token_indexers", "labels", "normalisation")
    reader = {key: value for key, value in config["dataset_reader"].items() if key in kept}
    kind = config["dataset_reader"]["type"]
    reader["type"] = _PLAIN_READERS.get(kind, kind)
    model = {key: value for key, value in config["model"].items() if key not in _TRAINING_ONLY}
    portable = {"dataset_reader": reader, "model": model | settings}
    portable |= {key: config[key] for key in ("data_loader", "validation_data_loader", "trainer")}
    # `fine-tune` would take this over, and it only kept the shared encoder as it was.
    portable["trainer"].pop("no_grad", None)

    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "config.json").write_text(json.dumps(portable), encoding="utf-8")
        shutil.copytree(run / "vocabulary", folder / "vocabulary")
        shutil.copy(run / "meta.json", folder)
        (folder / provenance.NAME).write_text(json.dumps(provenance.of_run(run)), encoding="utf-8")
        weights = {
            name: _shrunk(name, each)
            for name, each in trained.model.state_dict().items()
            if name.partition(".")[0] not in _TRAINING_ONLY
        }
        torch.save(weights, folder / "best.th")
        archive_model(folder, archive_path=target)
    return settings


def _shrunk(name: str, weight: torch.Tensor) -> torch.Tensor:
    """Half precision for matrices, and a coarse grid for the table. They load as full floats."""
    if weight.dim() < 2 or not weight.is_floating_point():
        return weight
    if name.startswith("embedder."):
        step = 2 ** (weight.std() / _STEPS_A_DEVIATION).log2().floor()
        weight = (weight / step).round() * step
    return weight.half()
