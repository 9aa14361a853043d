"""Embedding tables for words and word pieces, with Miyato et al.'s normalisation."""

import json
import logging
from typing import Any

import numpy
import torch
from allennlp.data import Vocabulary
from allennlp.modules import TokenEmbedder
from overrides import overrides

from pico_allen import hub_files
from pico_allen.modules.vector_files import read_embedding_table, read_word_vectors

logger = logging.getLogger(__name__)


def principal_components(centred: torch.Tensor, count: int) -> torch.Tensor:
    """The directions in which the rows vary most, as (num_columns, count)."""
    _, directions = torch.linalg.eigh((centred.T @ centred).double())
    return directions[:, -count:].flip(1).float()


class LookupTable(TokenEmbedder):
    """An embedder in which a token's vector depends only on its id. Subclasses give `rows`."""

    counts: torch.Tensor
    mean: torch.Tensor
    deviation: torch.Tensor

    def __init__(self, num_embeddings: int, embedding_dim: int, normalise: bool) -> None:
        super().__init__()
        self._normalise = normalise
        self.register_buffer("counts", torch.zeros(num_embeddings, dtype=torch.long))
        self.register_buffer("mean", torch.zeros(embedding_dim))
        self.register_buffer("deviation", torch.ones(embedding_dim))

    def rows(self, ids: torch.Tensor) -> torch.Tensor:
        """A new tensor of the vectors of `ids`, before any normalisation."""
        raise NotImplementedError

    @overrides
    def get_output_dim(self) -> int:
        return len(self.mean)

    @torch.no_grad()
    def observe(self, ids: torch.Tensor) -> None:
        """
        Count a training batch's real tokens, and bring the normalisation up to date.

        After each whole epoch the frequencies are exactly the training data's. The statistics
        are constants to the gradient.
        """
        if not (self._normalise and len(ids)):
            return
        self.counts.index_add_(0, ids, torch.ones_like(ids))
        seen = self.counts.nonzero().squeeze(1)
        frequencies = (self.counts[seen] / self.counts.sum()).unsqueeze(0)
        # Shape: (num_seen, embedding_dim)
        rows = self.rows(seen)
        with torch.autocast(rows.device.type, enabled=False):
            self.mean.copy_((frequencies @ rows)[0])
            variance = (frequencies @ rows.sub_(self.mean).square_())[0]
        self.deviation.copy_((variance + 1e-6).sqrt())

    def forward(self, tokens: torch.Tensor) -> torch.Tensor:
        vectors = self.rows(tokens)
        return vectors.sub_(self.mean).div_(self.deviation) if self._normalise else vectors


class EmbeddingTable(LookupTable):
    """
    One trainable vector for each id.

    # Parameters

    embedding_dim : `int`
        Wider pretrained vectors are reduced to their principal components. Narrower ones fill
        the first dimensions.
    normalise : `bool`, optional (default = `False`)
        Give each dimension mean 0 and variance 1, weighting rows by their frequency in the
        training data, so that the model cannot outgrow an adversarial perturbation.
    scale : `float`, optional (default = `0.3`)
        The standard deviation of the first weights, pretrained or random.
    trainable : `bool`, optional (default = `True`)
    num_embeddings : `int`
        Set by subclasses, never in a config.
    """

    def __init__(
        self,
        embedding_dim: int,
        normalise: bool = False,
        scale: float = 0.3,
        trainable: bool = True,
        num_embeddings: int = 0,
    ) -> None:
        super().__init__(num_embeddings, embedding_dim, normalise)
        self._scale = scale
        self.weight = torch.nn.Parameter(
            torch.randn(num_embeddings, embedding_dim).mul_(scale), requires_grad=trainable
        )

    @overrides
    def rows(self, ids: torch.Tensor) -> torch.Tensor:
        return torch.nn.functional.embedding(ids, self.weight)

    @torch.no_grad()
    def _start_from(self, rows: torch.Tensor, vectors: torch.Tensor) -> None:
        vectors = vectors - vectors.mean(dim=0)
        if vectors.size(1) > self.get_output_dim():
            vectors = vectors @ principal_components(vectors, self.get_output_dim())
        spread = vectors.square().mean().sqrt().clamp(min=1e-12)
        self.weight[rows, : vectors.size(1)] = vectors * (self._scale / spread)


@TokenEmbedder.register("word_vectors")
class WordVectors(EmbeddingTable):
    """
    Vectors for the words of the vocabulary. Registered as "word_vectors".

    # Parameters

    pretrained_file : `str`, optional
        A word2vec, GloVe or fastText file, as text or in word2vec's binary form. Words that it
        lacks start at random, as all do without it.
    vocab_namespace : `str`, optional (default = `"tokens"`)

    The other parameters are `EmbeddingTable`'s.
    """

    def __init__(
        self,
        vocab: Vocabulary,
        pretrained_file: str | None = None,
        vocab_namespace: str = "tokens",
        **kwargs: Any,
    ) -> None:
        super().__init__(num_embeddings=vocab.get_vocab_size(vocab_namespace), **kwargs)
        self.vocab_namespace = vocab_namespace
        if pretrained_file:
            ids = vocab.get_token_to_index_vocabulary(vocab_namespace)
            found = read_word_vectors(pretrained_file, ids)
            logger.info("%s has vectors for %d of %d words", pretrained_file, len(found), len(ids))
            self._start_from(
                torch.tensor([ids[word] for word in found]),
                torch.from_numpy(numpy.stack(list(found.values()))),
            )


@TokenEmbedder.register("word_pieces")
class WordPieceVectors(EmbeddingTable):
    """
    Vectors for a transformer's word pieces. Registered as "word_pieces".

    # Parameters

    model_name : `str`
        The Hub name or folder that the tokenizer has.
    pretrained_file : `str`, optional
        The Hub name or folder whose embedding table to start from, usually `model_name` again.
        It is not needed to load an archive. Without it the vectors start at random.

    The other parameters are `EmbeddingTable`'s.
    """

    def __init__(self, model_name: str, pretrained_file: str | None = None, **kwargs: Any) -> None:
        config = json.loads((hub_files.locate(model_name) / "config.json").read_bytes())
        super().__init__(num_embeddings=config["vocab_size"], **kwargs)
        if pretrained_file:
            table = read_embedding_table(pretrained_file)[: len(self.weight)]
            self._start_from(torch.arange(len(table)), table)
