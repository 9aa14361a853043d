"""
The semi-Markov CRFs beside our CRF and torch-struct: loss with backward, batch 32, 5 labels.

    pip install torch-struct
    python benchmarks/semi_crf.py [--smoke]

A layer starts from scores. A decoder starts from BiLSTM states, so it includes its scorer.
"""

import importlib.util
from collections.abc import Callable
from functools import partial

import torch
from allennlp.common import Lazy
from allennlp.modules.span_extractors import EndpointSpanExtractor
from crf import BATCH, LABELS, SENTENCES, interleaved, parse_arguments, random_batch
from torch import Tensor

from pico_allen.modules.decoders import (
    BeginInsideCrfDecoder,
    CrfDecoder,
    MlpSpanScorer,
    SemiCrfDecoder,
)
from pico_allen.structure.chain import (
    BeginInsideDistribution,
    BoundaryDistribution,
    ChainDistribution,
)
from pico_allen.structure.distribution import LabelDistribution
from pico_allen.structure.semi_markov import SemiMarkovDistribution

STATE_DIM = 200
Builders = dict[str, Callable[[], LabelDistribution]]


def scores(*shape: int) -> Tensor:
    return torch.randn(*shape, requires_grad=True)


def label_scores(size: int) -> dict[str, Tensor]:
    return {"transitions": scores(size, size), "start": scores(size), "end": scores(size)}


def layers(mask: Tensor) -> Builders:
    batch, sentences = mask.shape
    first, second = scores(batch, sentences, LABELS), scores(batch, sentences, LABELS)
    tags, spans = scores(batch, sentences, 2 * LABELS), scores(batch, sentences, sentences, LABELS)
    shared = label_scores(LABELS)
    return {
        "CRF": partial(ChainDistribution, first, mask, **shared),
        "B/I CRF": partial(BeginInsideDistribution, tags, mask, **label_scores(2 * LABELS)),
        "semi-Markov, linear": partial(BoundaryDistribution, first, second, mask, **shared),
        "semi-Markov, general": partial(SemiMarkovDistribution, spans, mask, **shared),
    }


def decoders(mask: Tensor) -> Builders:
    semi_crf = partial(SemiCrfDecoder, STATE_DIM, LABELS, bidirectional=True)
    modules = {
        "crf": CrfDecoder(STATE_DIM, LABELS),
        "bi_crf": BeginInsideCrfDecoder(STATE_DIM, LABELS),
        "semi_crf": semi_crf(),
        "semi_crf, mlp": semi_crf(span_scorer=Lazy(MlpSpanScorer)),
        "semi_crf, mlp, endpoint": semi_crf(
            span_scorer=Lazy(MlpSpanScorer, span_extractor=Lazy(EndpointSpanExtractor))
        ),
    }
    states = scores(*mask.shape, STATE_DIM)
    return {name: partial(module, states, mask) for name, module in modules.items()}


def compare(
    title: str, builders: Callable[[Tensor], Builders], sentences: int, rounds: int
) -> None:
    """Prints each one's cost, and its ratio to the first."""
    mask, gold = random_batch(BATCH, sentences)
    allowed = torch.nn.functional.one_hot(gold, LABELS).bool()

    def step(build: Callable[[], LabelDistribution]) -> None:
        build().log_likelihood(allowed).sum().backward()

    times = interleaved({name: partial(step, job) for name, job in builders(mask).items()}, rounds)
    print(f"\n{title}, up to {sentences} sentences")
    for name, milliseconds in times.items():
        print(f"  {name:26}{milliseconds:9.2f} ms{milliseconds / next(iter(times.values())):8.2f}x")


def compare_with_torch_struct(batch: int, sentences: int, rounds: int) -> None:
    """Its scan holds (sentences · labels)³ numbers a position, so the batch has to be small."""
    if importlib.util.find_spec("torch_struct") is None:
        print("\ntorch-struct is not installed, so it is left out")
        return
    from torch_struct import LogSemiring, SemiMarkov

    spans, shared = scores(batch, sentences, sentences, LABELS), label_scores(LABELS)
    mask = torch.ones(batch, sentences, dtype=torch.bool)
    # torch-struct's layout: (batch, first, length, label, previous label)
    edges = torch.full((batch, sentences, sentences + 1, LABELS, LABELS), -1e5)
    with torch.no_grad():
        changes = shared["transitions"].T.clone().fill_diagonal_(-1e5)
        for first in range(sentences):
            row = spans[:, first, first:].clone()
            row[:, -1] += shared["end"]
            if first:
                edges[:, first, 1 : sentences - first + 1] = row.unsqueeze(-1) + changes
            else:
                edges[:, 0, 1:, :, 0] = row + shared["start"]
    edges.requires_grad_()

    def ours() -> Tensor:
        return SemiMarkovDistribution(spans, mask, **shared).log_partition()

    def theirs() -> Tensor:
        return SemiMarkov(LogSemiring).sum(edges)

    torch.testing.assert_close(ours(), theirs(), atol=1e-3, rtol=0)
    jobs = {"ours": lambda: ours().sum().backward(), "peer": lambda: theirs().sum().backward()}
    times = interleaved(jobs, rounds)
    print(f"\nThe same log partition and its gradient, batch {batch}, {sentences} sentences")
    print(f"  {'semi-Markov, general':26}{times['ours']:9.2f} ms{1:8.2f}x")
    print(f"  {'torch-struct':26}{times['peer']:9.2f} ms{times['peer'] / times['ours']:8.2f}x")


def main() -> None:
    args = parse_arguments(__doc__)
    compare("Layers (target: general at most 2.5x)", layers, SENTENCES, args.rounds)
    for sentences in [] if args.smoke else [50, 100, 200]:
        compare("Layers", layers, sentences, max(1, args.rounds // 10))
    compare("Decoders", decoders, SENTENCES, max(1, args.rounds // 2))
    compare_with_torch_struct(2, 6 if args.smoke else SENTENCES, max(1, args.rounds // 30))


if __name__ == "__main__":
    main()
