"""Every model, loss, decoder and predictor on a GPU: a real one, or the pretend one."""

import inspect
import json
import textwrap

import pytest
import torch
from allennlp.commands.train import train_model
from allennlp.models import Model
from allennlp.nn.util import move_to_device
from allennlp.predictors import Predictor
from allennlp.training import GradientDescentTrainer

import pico_allen
import pico_allen.components
from pico_allen.dataset_readers import batching
from pico_allen.models.abstract_tagger import AbstractTagger
from pico_allen.models.phrase_tagger import PhraseTagger
from pico_allen.modules.adversarial import RepeatablePass
from pico_allen.modules.decoders import Decoder
from pico_allen.modules.sequence_encoders import BidirectionalRnn

LOSSES = {
    "model.adversarial": {"epsilon": 1, "weight": 1},
    "model.virtual_adversarial": {"epsilon": 1, "weight": 1},
}
POOLING = {"type": "mlp", "span_extractor": {"type": "self_attentive"}}
WEIGHTS = {"model.class_weights": {"RESULTS": 2}, "model.temperature": 2}
WHOLE_FILE = {"dataset_reader.part": "all", "validation_dataset_reader.part": "all"}
SYSTEMS = {
    "crf": ("tiny", LOSSES | WEIGHTS),
    "softmax": ("tiny", {"model.decoder": {"type": "softmax"}}),
    "bi_crf": ("tiny", {"model.decoder": {"type": "bi_crf"}}),
    "semi_crf": ("tiny", {"model.decoder": {"type": "semi_crf", "sentence_scores": True}}),
    "mlp": ("tiny", LOSSES | {"model.decoder": {"type": "semi_crf", "span_scorer": "mlp"}}),
    "pooling": ("tiny", WEIGHTS | {"model.decoder": {"type": "semi_crf", "span_scorer": POOLING}}),
    "multi_label": ("tiny", LOSSES | WEIGHTS | {"model.decoder": {"type": "multi_label"}}),
    "linear": ("nicta/logistic_regression", {}),
    "characters": ("nicta/dernoncourt", {}),
    "unlabelled": ("nicta/light_unlabelled", {}),
    "fine_tuned": ("nicta/jin_bert", LOSSES),
    "frozen": ("nicta/yamada", LOSSES),
    "joint": ("nicta/cohan", LOSSES),
    "phrases": ("bundled/phrases_start", {}),
    "soft_labels": ("distillation/sentences", LOSSES),
    "soft_phrases": ("distillation/phrases", {}),
    "masked": ("pretraining/short", {"data_loader.batches_per_epoch": 2} | WHOLE_FILE),
}
BRIEFLY = {"trainer.num_epochs": 1, "trainer.cuda_device": 0, "dataset_reader.max_instances": 8}


def numbers_in(value):
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return [number for item in value for number in numbers_in(item)]
    return [value] if isinstance(value, float) else []


@pytest.mark.parametrize("system", SYSTEMS)
def test_it_trains_and_predicts_as_a_cpu_does(system, gpu, config_of, example_records, tmp_path):
    name, overrides = SYSTEMS[system]
    overrides = json.loads(json.dumps(BRIEFLY | overrides))
    model = train_model(config_of(name, overrides), tmp_path)
    assert {weight.device for weight in model.state_dict().values()} == {gpu}
    metrics = json.loads((tmp_path / "metrics.json").read_text())
    assert 0 < metrics["training_loss"] < 1e4 and 0 < metrics["validation_loss"] < 1e4
    if system == "masked":
        return

    archive = tmp_path / "model.tar.gz"
    key = "phrases" if "phrases" in system else "probabilities"
    # A threshold this low makes every sentence a phrase, whatever the rounding.
    low = {"model.thresholds": dict.fromkeys("PIO", 1e-6)} if key == "phrases" else ""
    on_cpu, on_gpu, halved = (
        numbers_in([record[key] for record in predictor.predict(example_records[:3])])
        for predictor in (
            pico_allen.load(archive, overrides=low),
            pico_allen.load(archive, overrides=low, cuda_device=0),
            pico_allen.load(archive, overrides=low, cuda_device=0, precision="half"),
        )
    )
    assert on_cpu and on_gpu == pytest.approx(on_cpu, abs=2e-3)
    assert halved == pytest.approx(on_cpu, abs=0.1)


def test_those_systems_leave_out_no_component(config_of):
    def ours(base):
        known = base._registry[base].items()
        return {name for name, (kind, _) in known if kind.__module__.startswith("pico_allen")}

    models = [config_of(*system).as_dict(quiet=True)["model"] for system in SYSTEMS.values()]
    assert {model["type"] for model in models} == ours(Model)
    assert {model["decoder"]["type"] for model in models if "decoder" in model} == ours(Decoder)
    assert {Model.by_name(each).default_predictor for each in ours(Model)} >= ours(Predictor)


def test_the_bundled_models_label_as_on_a_cpu(gpu, example_records):
    for name, key in (("roles", "labels"), ("pico", "labels"), ("phrases", "phrases")):
        on_cpu, on_gpu = (
            pico_allen.load(name, cuda_device=device).predict(example_records[0])[key]
            for device in (-1, 0)
        )
        if key == "phrases":
            on_cpu, on_gpu = ([each["text"] for each in found] for found in (on_cpu, on_gpu))
        assert on_cpu and on_gpu == on_cpu


@pytest.mark.parametrize(
    ("name", "owner", "method", "right", "wrong", "error"),
    [
        ("tiny", BidirectionalRnn, "_run", "length, device=inputs.device", "length", "same device"),
        ("tiny", AbstractTagger, "distribution_from", ", device=mask.device", "", "same device"),
        ("bundled/phrases_start", PhraseTagger, "find_phrases", ".cpu()", "", "to numpy"),
    ],
)
def test_a_planted_fault_is_caught(
    name, owner, method, right, wrong, error, gpu, untrained, monkeypatch
):
    source = textwrap.dedent(inspect.getsource(getattr(owner, method)))
    assert right in source
    planted = {}
    exec(source.replace(right, wrong), vars(inspect.getmodule(owner)), planted)
    monkeypatch.setattr(owner, method, planted[method])

    def step(device):
        settings = {"trainer.cuda_device": device} | (WEIGHTS if name == "tiny" else {})
        model, batch = untrained(name, settings)
        model(**batch)
        with torch.no_grad():
            model.eval()(**batch)

    step(-1)
    with pytest.raises((RuntimeError, TypeError), match=error):
        step(0)


def test_passes_share_the_gpus_dropout_and_steps_do_not(gpu, untrained):
    model, batch = untrained("tiny", {"model.dropout": 0.5, "trainer.cuda_device": 0})

    def passes():
        return RepeatablePass(lambda tap: model.distribution(batch["sentences"], tap), gpu)

    first = passes()
    clean, sites = first.clean()
    again = first.shifted([torch.zeros_like(site.vectors) for site in sites])
    assert torch.allclose(again.log_partition(), clean.log_partition())
    assert not torch.allclose(passes().clean()[0].log_partition(), clean.log_partition())


def test_recovery_restores_the_gpus_random_state(gpu, config_of, monkeypatch, tmp_path):
    def train(folder, recover=False):
        settings = {"model.dropout": 0.5, "trainer.cuda_device": 0, "data_loader.batch_size": 8}
        train_model(config_of("tiny", settings), tmp_path / folder, recover=recover)
        return json.loads((tmp_path / folder / "metrics.json").read_text())["training_loss"]

    def stop_in_second_epoch(trainer, epoch):
        if epoch:
            raise InterruptedError
        return train_epoch(trainer, epoch)

    train_epoch = GradientDescentTrainer._train_epoch
    with monkeypatch.context() as patch, pytest.raises(InterruptedError):
        patch.setattr(GradientDescentTrainer, "_train_epoch", stop_in_second_epoch)
        train("stopped")
    assert train("stopped", recover=True) == pytest.approx(train("whole"), rel=1e-4)


@pytest.mark.parametrize("name", ["tiny", "nicta/dernoncourt", "nicta/jin_bert"])
def test_groups_suit_the_models_device_not_the_machine(name, gpu, untrained, monkeypatch):
    monkeypatch.setattr(batching, "_CPU_CELLS", (16, 32))
    monkeypatch.setattr(batching, "_CPU_TRANSFORMER_CELLS", (16, 32))
    model, batch = untrained(name, {"trainer.cuda_device": -1})
    passes = []
    model.sentence_encoder.register_forward_hook(lambda *_: passes.append(1))
    on_cpu = model.eval().distribution(batch["sentences"]).marginals()
    assert len(passes) > 3
    passes.clear()
    on_gpu = model.to(gpu).distribution(move_to_device(batch["sentences"], gpu)).marginals()
    assert len(passes) == 1
    assert torch.allclose(on_gpu.cpu(), on_cpu, atol=1e-3)
