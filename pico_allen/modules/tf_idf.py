"""The features of the linear baselines."""

from collections import Counter
from functools import lru_cache
from itertools import pairwise
from zlib import crc32

import numpy
import torch
from allennlp.common.checks import ConfigurationError
from allennlp.modules import TextFieldEmbedder
from overrides import overrides
from torch.nn import functional

from pico_allen.modules.perturbation import Tap
from pico_allen.modules.sentence_embedders import SentenceEmbedder
from pico_allen.vectors.words import split_words


@lru_cache(maxsize=50_000)
def _terms(sentence: str, buckets: int) -> numpy.ndarray:
    """The bucket of each distinct word and pair of words, over its count. Shape: (2, num_terms)"""
    words = split_words(sentence) or ["."]
    terms = [*words, *map(" ".join, pairwise(words))]
    counts = Counter(crc32(term.encode()) % buckets for term in terms)
    return numpy.array([list(counts), list(counts.values())])


@TextFieldEmbedder.register("tf_idf")
class TfIdf(SentenceEmbedder):
    """
    A linear map of a sentence's TF-IDF vector of words and word pairs, and of its place in the
    abstract. Under a linear decoder, that is logistic regression. Registered as "tf_idf".

    # Parameters

    output_dim : `int`, optional (default = `8`)
        With at least one for each label, the map loses nothing.
    buckets : `int`, optional (default = `262144`)
        Terms are hashed to so many features.
    positions : `int`, optional (default = `10`)
        The abstract is cut into so many equal parts, each with a feature. 1 hides the place.
    """

    sentences: torch.Tensor
    frequencies: torch.Tensor

    def __init__(self, output_dim: int = 8, buckets: int = 2**18, positions: int = 10) -> None:
        super().__init__()
        if min(output_dim, buckets, positions) < 1:
            raise ConfigurationError("tf_idf needs output_dim, buckets and positions above 0")
        self.terms = torch.nn.Parameter(torch.zeros(buckets, output_dim))
        self.places = torch.nn.Parameter(torch.zeros(positions, output_dim))
        self.register_buffer("sentences", torch.tensor(0))
        self.register_buffer("frequencies", torch.zeros(buckets, dtype=torch.long))

    @overrides
    def get_output_dim(self) -> int:
        return self.terms.size(1)

    def _features(self, texts: list[list[str]]) -> torch.Tensor:
        """The bucket, count and sentence of every term. Shape: (3, total_terms)"""
        found = [_terms(sentence, len(self.terms)) for abstract in texts for sentence in abstract]
        owners = numpy.arange(len(found)).repeat([each.shape[1] for each in found])
        return torch.from_numpy(numpy.vstack([numpy.hstack(found), owners])).to(self.terms.device)

    @overrides
    def observe(self, texts: list[list[str]]) -> None:
        # After each whole epoch, the ratios of these counts are exactly the training data's.
        buckets = self._features(texts)[0]
        self.frequencies.index_add_(0, buckets, torch.ones_like(buckets))
        self.sentences += sum(map(len, texts))

    @overrides(check_signature=False)
    def forward(self, texts: list[list[str]], tap: Tap | None = None) -> torch.Tensor:  # type: ignore[override]
        buckets, counts, owners = self._features(texts)
        frequencies = self.frequencies[buckets]
        rarities = 1 + (self.sentences.clamp(min=1) / frequencies.clamp(min=1)).log()
        # Terms that training never saw have no weights, so they do not count in the length.
        values = (1 + counts.log()) * rarities * (frequencies > 0)
        places = [len(self.places) * at // len(each) for each in texts for at in range(len(each))]
        lengths = values.new_zeros(len(places)).index_add_(0, owners, values.square()).sqrt()
        values = values / lengths.clamp(min=1)[owners]
        weighted = functional.embedding(buckets, self.terms) * values.unsqueeze(1)
        vectors = self.places[places].index_add(0, owners, weighted)
        if tap is None:
            return vectors
        abstracts = owners.new_tensor([at for at, each in enumerate(texts) for _ in each])
        return tap(vectors, torch.ones_like(abstracts, dtype=torch.bool), abstracts)
