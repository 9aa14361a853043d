from functools import partial

import pytest
import torch
from torch.nn import functional

from pico_allen.modules.adversarial import (
    RepeatablePass,
    VirtualAdversarial,
    _gradients,
    virtual_divergences,
)
from pico_allen.modules.perturbation import scale_per_abstract

ADVERSARIAL = {"model.adversarial": {"epsilon": 0.5, "weight": 0.7}}
VIRTUAL = {"model.virtual_adversarial": {"epsilon": 0.5, "weight": 0.7}}
EMBEDDERS = ["nicta/jin", "nicta/dernoncourt", "nicta/jin_bert", "nicta/cohan", "nicta/yamada"]
needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


def passes_of(model, batch):
    network = partial(model.distribution, batch["sentences"])
    return RepeatablePass(network, batch["sentences"]["mask"].device)


def gradients_of(model, loss):
    model.zero_grad()
    loss.backward()
    return torch.cat([w.grad.flatten() for w in model.parameters() if w.requires_grad])


def worst_shifts(losses, sites, norm):
    directions = torch.autograd.grad(losses.sum(), [s.vectors for s in sites], retain_graph=True)
    return scale_per_abstract(directions, sites, len(losses), norm)


def random_shifts(sites, norm):
    return scale_per_abstract([torch.randn_like(s.vectors) for s in sites], sites, 4, norm)


@pytest.mark.parametrize("name", EMBEDDERS)
def test_the_perturbation_has_norm_epsilon_and_beats_a_random_one(name, untrained):
    model, batch = untrained(name)
    allowed, passes = batch["labels"]["allowed"], passes_of(model, batch)
    clean, sites = passes.clean()
    losses = -clean.log_likelihood(allowed)
    shifts = worst_shifts(losses, sites, 0.05)
    for abstract in range(4):
        own = [s[site.abstracts == abstract] for s, site in zip(shifts, sites, strict=True)]
        assert torch.cat(own).norm().item() == pytest.approx(0.05, rel=1e-4)
    assert not any(s[~site.mask].any() for s, site in zip(shifts, sites, strict=True))

    worst = -passes.shifted(shifts).log_likelihood(allowed)
    chance = -passes.shifted(random_shifts(sites, 0.05)).log_likelihood(allowed)
    assert (worst > losses).all() and (worst > chance).all()


@pytest.mark.parametrize("name", EMBEDDERS)
def test_passes_share_their_dropout_and_steps_do_not(name, untrained):
    model, batch = untrained(name, {"model.dropout": 0.5})
    passes = passes_of(model, batch)
    clean, sites = passes.clean()
    again = passes.shifted([torch.zeros_like(site.vectors) for site in sites])
    torch.testing.assert_close(again.log_partition(), clean.log_partition())
    next_step, _ = passes_of(model, batch).clean()
    assert not torch.allclose(next_step.log_partition(), clean.log_partition())


def test_the_reused_gradient_is_that_of_the_papers_loss(untrained):
    model, batch = untrained("nicta/jin", ADVERSARIAL)
    torch.manual_seed(5)
    loss = model(**batch)["loss"]
    reused = gradients_of(model, loss * 0.25)

    torch.manual_seed(5)
    allowed, passes = batch["labels"]["allowed"], passes_of(model, batch)
    clean, sites = passes.clean()
    losses = -clean.log_likelihood(allowed)
    shifted = passes.shifted(worst_shifts(losses, sites, 0.5))
    plain = losses.mean() - 0.7 * shifted.log_likelihood(allowed).mean()
    torch.testing.assert_close(loss, plain)
    torch.testing.assert_close(reused, gradients_of(model, plain * 0.25), atol=1e-5, rtol=1e-4)


def test_the_virtual_direction_moves_predictions_more_than_a_random_one(untrained):
    model, batch = untrained("nicta/jin")
    passes = passes_of(model, batch)
    clean, sites = passes.clean()
    worst = virtual_divergences(passes, clean, sites, 4, VirtualAdversarial(2.0, 1.0))
    chance = clean.detach().kl_divergence(passes.shifted(random_shifts(sites, 2.0)))
    assert (worst > 10 * chance).all() and (worst > 0).all()


@pytest.mark.parametrize("losses", [ADVERSARIAL, VIRTUAL, ADVERSARIAL | VIRTUAL], ids=len)
@pytest.mark.parametrize(
    ("name", "decoder"),
    [("tiny", {"type": kind}) for kind in ("softmax", "crf", "bi_crf", "semi_crf")]
    + [("tiny", {"type": "semi_crf", "span_scorer": {"type": "mlp"}})]
    + [("nicta/jin_bert", {"type": "crf"})],
    ids=str,
)
def test_each_loss_changes_the_gradient_with_every_decoder(name, decoder, losses, untrained):
    found = []
    for extra in ({}, losses):
        model, batch = untrained(name, {"model.decoder": dict(decoder), **extra})
        found.append(gradients_of(model, model(**batch)["loss"]))
    assert found[1].isfinite().all()
    assert not torch.equal(*found)


def test_unlabelled_data_changes_the_gradient(untrained):
    model, batch = untrained("nicta/jin_unlabelled_20k", {"model.virtual_adversarial.weight": 1e3})
    found = []
    for unlabelled in (batch["sentences"], batch["sentences"], batch["unlabelled"]):
        torch.manual_seed(5)
        found.append(gradients_of(model, model(**batch | {"unlabelled": unlabelled})["loss"]))
    torch.testing.assert_close(found[0], found[1], atol=1e-4, rtol=1e-3)
    assert (found[2] - found[0]).abs().max() > 1e-2


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=needs_gpu)])
@pytest.mark.parametrize("name", ["nicta/jin_unlabelled_20k", "nicta/minilm"])
def test_mixed_precision_keeps_the_loss_in_full_precision(name, device, untrained):
    choice = {"trainer.cuda_device": -1 if device == "cpu" else 0}
    model, batch = untrained(name, ADVERSARIAL | VIRTUAL | choice)
    # Only some CPUs have oneDNN's bfloat16 kernels.
    with torch.backends.mkldnn.flags(enabled=False):
        with torch.autocast(device, torch.bfloat16):
            loss = model(**batch)["loss"]
        assert loss.dtype == torch.float32
        assert gradients_of(model, loss).isfinite().all()


@pytest.mark.parametrize("size", [1e-9, 1.0, 1e3])
def test_float16_gradients_neither_underflow_nor_overflow(size):
    vectors = torch.ones(2, 3, requires_grad=True)
    with torch.autocast("cpu", torch.float16):
        loss = functional.linear(vectors, torch.ones(1, 3)).float().sum() * size
        (gradient,) = _gradients(loss, [vectors])
    assert gradient.flatten().tolist() == pytest.approx([size] * 6, rel=1e-2, abs=0)
