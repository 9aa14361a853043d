"""Fit a trained model's temperature, and a phrase model's thresholds, on dev data."""

from collections.abc import Sequence
from typing import Any

import numpy
import torch
from allennlp.data import Batch, Instance

from pico_allen.models.abstract_tagger import AbstractTagger
from pico_allen.models.phrase_tagger import PhraseTagger

_TEMPERATURES = [round(0.05 * step, 2) for step in range(12, 51)]
_THRESHOLDS = [round(0.05 * step, 2) for step in range(4, 19)]


@torch.no_grad()
def calibrate(model: AbstractTagger | PhraseTagger, dev: Sequence[Instance]) -> dict[str, Any]:
    """The model settings that make its probabilities fit `dev`."""
    batch = Batch(dev)
    batch.index_instances(model.vocab)
    tensors: dict[str, Any] = batch.as_tensor_dict()
    model.eval().temperature = 1.0
    if isinstance(model, PhraseTagger):
        return _for_phrases(model, tensors)
    return _for_sentences(model, tensors)


def _for_sentences(model: AbstractTagger, tensors: dict[str, Any]) -> dict[str, Any]:
    """The temperature at which the acceptable labels' marginals are likeliest."""
    distribution = model.distribution(tensors["sentences"])
    allowed, mask = tensors["labels"]["allowed"], tensors["sentences"]["mask"]

    def log_likelihood(temperature: float) -> float:
        marginals = distribution.scaled(1 / temperature).marginals()
        return (marginals * allowed).sum(dim=-1)[mask].clamp(min=1e-9).log().sum().item()

    return {"temperature": max(_TEMPERATURES, key=log_likelihood)}


def _for_phrases(model: PhraseTagger, tensors: dict[str, Any]) -> dict[str, Any]:
    """The likeliest temperature, then each label's threshold with the best F1 over tokens."""
    scores = model.token_scores(tensors["sentences"])
    gold = torch.from_numpy(numpy.concatenate([e.targets for e in tensors["example"].examples]))
    cross_entropy = torch.nn.functional.binary_cross_entropy_with_logits
    temperature = min(_TEMPERATURES, key=lambda t: cross_entropy(scores / t, gold.float()).item())
    if model.edge_threshold:  # Its thresholds are for phrases, and not for tokens.
        return {"temperature": temperature}
    # Shape: (num_thresholds, total_tokens, num_labels)
    chosen = (scores / temperature).sigmoid() >= torch.tensor(_THRESHOLDS).view(-1, 1, 1)
    f_score = 2 * (chosen & gold).sum(dim=1) / (chosen.sum(dim=1) + gold.sum(dim=0)).clamp(min=1)
    best = [_THRESHOLDS[index] for index in f_score.argmax(dim=0).tolist()]
    return {"temperature": temperature, "thresholds": dict(zip(model.labels, best, strict=True))}
