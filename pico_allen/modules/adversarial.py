"""Adversarial and virtual adversarial losses (Jin and Szolovits, appendix A.1.1)."""

from collections.abc import Callable, Sequence
from typing import Any, Generic, TypeVar

import torch
from allennlp.common import FromParams
from allennlp.common.checks import ConfigurationError

from pico_allen.dataset_readers.labels_field import LabelBatch
from pico_allen.modules.label_loss import label_loss
from pico_allen.modules.perturbation import Site, Tap, scale_per_abstract
from pico_allen.structure.distribution import LabelDistribution

Network = Callable[[Tap], LabelDistribution]
Output = TypeVar("Output")

# From the largest, which is the one that PyTorch's gradient scaler starts at.
_FLOAT16_SCALES = (2.0**16, 2.0**12, 2.0**8, 2.0**4, 1.0)


class Adversarial(FromParams):
    """
    One adversarial loss.

    # Parameters

    epsilon : `float`
        The L2 norm of the perturbation, over all the tokens of one abstract.
    weight : `float`
        The loss's λ.
    """

    def __init__(self, epsilon: float, weight: float) -> None:
        if epsilon <= 0 or weight < 0:
            raise ConfigurationError("an adversarial loss needs epsilon > 0 and weight >= 0")
        self.epsilon = epsilon
        self.weight = weight


class VirtualAdversarial(Adversarial):
    """
    The virtual adversarial loss: the KL divergence over whole label sequences.

    # Parameters

    probe : `float`, optional (default = `0.1`)
        The norm of the random step at which the most sensitive direction is measured, as a
        share of `epsilon`.
    """

    def __init__(self, epsilon: float, weight: float, probe: float = 0.1) -> None:
        super().__init__(epsilon, weight)
        self.probe = probe


class RepeatablePass(Generic[Output]):
    """Runs a network on one batch again and again, always with the same dropout."""

    def __init__(self, network: Callable[[Tap], Output], device: torch.device) -> None:
        self._network = network
        self._gpus = [device] if device.type == "cuda" else []
        self._cpu_state = torch.get_rng_state()
        self._gpu_states = [torch.cuda.get_rng_state(gpu) for gpu in self._gpus]

    def clean(self) -> tuple[Output, list[Site]]:
        """The first pass, which moves the random generators on as a plain one would."""
        self._rewind()
        tap = Tap()
        return self._network(tap), tap.sites

    def shifted(self, shifts: Sequence[torch.Tensor]) -> Output:
        with torch.random.fork_rng(self._gpus):
            self._rewind()
            return self._network(Tap(shifts))

    def _rewind(self) -> None:
        # Setting the state also makes cuDNN reseed the dropout inside its RNNs.
        torch.set_rng_state(self._cpu_state)
        for gpu, state in zip(self._gpus, self._gpu_states, strict=True):
            torch.cuda.set_rng_state(state, gpu)


class _KnownGradient(torch.autograd.Function):
    """
    A loss whose gradients are already computed.

    They reach the parameters in the trainer's own backward pass, so gradient accumulation,
    loss scaling and DDP's reduction all see them.
    """

    @staticmethod
    def forward(
        context: Any, loss: torch.Tensor, gradients: Sequence, *parameters: torch.Tensor
    ) -> torch.Tensor:
        context.gradients = gradients
        return loss.clone()

    @staticmethod
    def backward(context: Any, scale: torch.Tensor) -> tuple:  # type: ignore[override]
        gradients, context.gradients = context.gradients, None
        return None, None, *(None if each is None else each * scale for each in gradients)


def _gradients(loss: torch.Tensor, inputs: Sequence[torch.Tensor]) -> tuple[torch.Tensor, ...]:
    device = loss.device.type
    float16 = torch.is_autocast_enabled(device) and torch.get_autocast_dtype(device) == torch.half
    with torch.autocast(device, enabled=False):
        if float16:
            return _scaled_gradients(loss, inputs)
        return torch.autograd.grad(loss, inputs, allow_unused=True)


def _scaled_gradients(loss: torch.Tensor, inputs: Sequence[torch.Tensor]) -> tuple[Any, ...]:
    """
    Float32 gradients through a float16 network, where small ones would round to zero.

    The trainer's scaler cannot serve. It skips a step that overflows, but these gradients steer
    the rest of this forward pass, so an overflow is tried again at once with a smaller scale.
    """
    for scale in _FLOAT16_SCALES:
        scaled = torch.autograd.grad(loss * scale, inputs, retain_graph=True, allow_unused=True)
        if torch.stack([each.isfinite().all() for each in scaled if each is not None]).all():
            break
    return tuple(None if each is None else each.float() / scale for each in scaled)


def with_adversarial_loss(
    passes: RepeatablePass,
    clean_loss: torch.Tensor,
    sites: list[Site],
    allowed: torch.Tensor | LabelBatch,
    parameters: Sequence[torch.Tensor],
    settings: Adversarial,
) -> torch.Tensor:
    """
    `clean_loss` plus the weighted loss at the worst nearby embeddings.

    One backward pass gives both the direction and the clean loss's parameter gradients.
    `allowed` is a batch's labels, or just their mask.
    """
    labels: LabelBatch = allowed if isinstance(allowed, dict) else {"names": [], "allowed": allowed}
    loss, shifts = worst_shifts(clean_loss, sites, len(labels["allowed"]), parameters, settings)
    return loss + settings.weight * label_loss(passes.shifted(shifts), labels)


def worst_shifts(
    clean_loss: torch.Tensor,
    sites: list[Site],
    batch_size: int,
    parameters: Sequence[torch.Tensor],
    settings: Adversarial,
) -> tuple[torch.Tensor, list[torch.Tensor]]:
    """A stand-in for `clean_loss`, whose graph this uses up, and the shifts that raise it most."""
    gradients = _gradients(clean_loss, [*(site.vectors for site in sites), *parameters])
    shifts = scale_per_abstract(gradients[: len(sites)], sites, batch_size, settings.epsilon)
    return _KnownGradient.apply(clean_loss.detach(), gradients[len(sites) :], *parameters), shifts


def virtual_divergences(
    passes: RepeatablePass,
    clean: LabelDistribution,
    sites: list[Site],
    batch_size: int,
    settings: VirtualAdversarial,
) -> torch.Tensor:
    """Each abstract's KL divergence from `clean` in its most sensitive direction."""
    target = clean.detach()
    noise = [torch.randn_like(site.vectors, dtype=torch.float32) for site in sites]
    probes = scale_per_abstract(noise, sites, batch_size, settings.probe * settings.epsilon)
    probed = passes.shifted([probe.requires_grad_() for probe in probes])
    directions = _gradients(target.kl_divergence(probed).sum(), probes)
    shifts = scale_per_abstract(directions, sites, batch_size, settings.epsilon)
    return target.kl_divergence(passes.shifted(shifts))
