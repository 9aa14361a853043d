import itertools
from dataclasses import dataclass

import pytest
import torch

from pico_allen.structure.chain import (
    BeginInsideDistribution,
    BoundaryDistribution,
    ChainDistribution,
)
from pico_allen.structure.enumerated import EnumeratedDistribution
from pico_allen.structure.semi_markov import SemiMarkovDistribution

# For each structure: its class, and the shape of each of its scores in letters
# (Batch, Sentences, Gaps between sentences, Labels, Tags).
LABEL_SCORES = {"transitions": "LL", "start": "L", "end": "L"}
KINDS = {
    "softmax": (ChainDistribution, {"emissions": "BSL"}),
    "crf": (ChainDistribution, {"emissions": "BSL", **LABEL_SCORES}),
    "positional": (ChainDistribution, {"emissions": "BSL", "transitions": "BGLL"}),
    "begin_inside": (
        BeginInsideDistribution,
        {"emissions": "BST", "transitions": "TT", "start": "T", "end": "T"},
    ),
    "boundary": (
        BoundaryDistribution,
        {"opening": "BSL", "closing": "BSL", "emissions": "BSL", **LABEL_SCORES},
    ),
    "semi_markov": (SemiMarkovDistribution, {"spans": "BSSL", "emissions": "BSL", **LABEL_SCORES}),
}


@dataclass
class Case:
    """Random scores for one structure, with a mask of allowed labels and the oracle."""

    kind: str
    scores: dict
    mask: torch.Tensor
    allowed: torch.Tensor

    def build(self, **replaced):
        return KINDS[self.kind][0](mask=self.mask, **{**self.scores, **replaced})

    def oracle(self):
        return EnumeratedDistribution(self.score, self.mask, self.allowed.size(-1))

    def score(self, row, labels):
        """A sequence's score, written straight from the definitions."""
        scores = self.scores
        runs = [list(run) for _, run in itertools.groupby(range(len(labels)), labels.__getitem__)]
        tags = steps = labels
        if self.kind == "begin_inside":
            size = self.allowed.size(-1)
            tags = steps = [labels[k] + size * (k != run[0]) for run in runs for k in run]
        total = scores["emissions"][row, list(range(len(tags))), tags].sum()
        if self.kind in ("boundary", "semi_markov"):
            first, last = [run[0] for run in runs], [run[-1] for run in runs]
            steps = [labels[k] for k in first]
            if self.kind == "boundary":
                spans = scores["opening"][row, first, steps] + scores["closing"][row, last, steps]
            else:
                spans = scores["spans"][row, first, last, steps]
            total = total + spans.sum()
        if self.kind == "positional":
            gaps = list(range(len(steps) - 1))
            total = total + scores["transitions"][row, gaps, steps[:-1], steps[1:]].sum()
        elif self.kind != "softmax":
            total = total + scores["transitions"][steps[:-1], steps[1:]].sum()
            total = total + scores["start"][steps[0]] + scores["end"][steps[-1]]
        return total

    def gradients(self, values):
        """Of a sum that weights each abstract differently, as one flat tensor."""
        total = (values * torch.arange(1, len(values) + 1, device=values.device)).sum()
        gradients = torch.autograd.grad(total, list(self.scores.values()), retain_graph=True)
        return torch.cat([gradient.flatten() for gradient in gradients])

    def changed(self, change):
        scores = {
            name: change(part.detach()).requires_grad_() for name, part in self.scores.items()
        }
        return Case(self.kind, scores, self.mask, self.allowed)

    def alone(self, row):
        """One abstract of the batch, without padding."""
        length = int(self.mask[row].sum())
        cuts = {"B": slice(row, row + 1), "S": slice(length), "G": slice(length - 1)}
        scores = {
            name: self.scores[name][tuple(cuts.get(letter, slice(None)) for letter in shape)]
            for name, shape in KINDS[self.kind][1].items()
        }
        cut = (cuts["B"], cuts["S"])
        return Case(self.kind, scores, self.mask[cut], self.allowed[cut])


@pytest.fixture(
    scope="session",
    params=[
        "cpu",
        pytest.param(
            "cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
        ),
    ],
)
def device(request):
    return request.param


@pytest.fixture(scope="session", params=list(KINDS))
def kind(request):
    return request.param


@pytest.fixture(scope="session")
def make_case(device):
    def make(kind, lengths, num_labels=3, scale=1.0, seed=0, padding=0, dtype=torch.float64):
        generator = torch.Generator().manual_seed(seed)
        batch, sentences = len(lengths), max(lengths) + padding
        sizes = {"B": batch, "S": sentences, "G": sentences - 1}
        sizes |= {"L": num_labels, "T": 2 * num_labels}
        scores = {}
        for name, shape in KINDS[kind][1].items():
            values = torch.randn([sizes[letter] for letter in shape], generator=generator)
            scores[name] = (values * scale).to(device, dtype).requires_grad_()
        mask = torch.arange(sentences) < torch.tensor(lengths).unsqueeze(1)
        draws = torch.rand(batch, sentences, num_labels, generator=generator)
        # Each sentence keeps a label. Padding may keep none.
        allowed = (draws > 0.6) | ((draws == draws.amax(-1, keepdim=True)) & mask.unsqueeze(-1))
        return Case(kind, scores, mask.to(device), allowed.to(device))

    return make
