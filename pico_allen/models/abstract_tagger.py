"""The one tagger behind every sentence-labelling system."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import torch
from allennlp.common import Lazy
from allennlp.common.checks import ConfigurationError
from allennlp.data import Vocabulary
from allennlp.models import Model
from allennlp.modules import (
    InputVariationalDropout,
    Seq2SeqEncoder,
    Seq2VecEncoder,
    TextFieldEmbedder,
)
from overrides import overrides
from torch.nn.functional import pad

from pico_allen.dataset_readers.batching import (
    SentenceBatch,
    SentenceGroup,
    for_its_device,
    in_abstracts,
)
from pico_allen.dataset_readers.labels_field import NAMESPACE, LabelBatch, check_named_labels
from pico_allen.metrics.label_sets import LabelSetMetric
from pico_allen.metrics.sentence_labels import SentenceLabelMetric
from pico_allen.models.starting_weights import StartingWeights
from pico_allen.modules.adversarial import (
    Adversarial,
    RepeatablePass,
    VirtualAdversarial,
    virtual_divergences,
    with_adversarial_loss,
)
from pico_allen.modules.decoders import Decoder, MultiLabelDecoder
from pico_allen.modules.label_loss import label_loss
from pico_allen.modules.lookup import encode_by_lookup
from pico_allen.modules.perturbation import Tap
from pico_allen.modules.sentence_embedders import SentenceEmbedder
from pico_allen.modules.slots import fewest_tokens, fill_slot
from pico_allen.modules.token_vectors import embed_groups, observe_tokens, transformers_in
from pico_allen.structure.distribution import LabelDistribution
from pico_allen.structure.tensors import run_edges
from pico_allen.text.abstract import Abstract
from pico_allen.text.headings import HeadingMap

# At this offset a label has no probability left, and so no gradient.
_UNMARKED_OFFSET = -50.0


class Labelling(NamedTuple):
    """A `Decoding` in terms of the model's labels."""

    # For each abstract and sentence, padding too: a name or, from a multi-label decoder, a list
    # of names with the likeliest first.
    labels: list[list[Any]]
    marginals: torch.Tensor  # Shape: (batch_size, num_sentences, num_labels)
    segment_probabilities: torch.Tensor  # Shape: (batch_size, num_sentences)


def _class_offsets(
    weights: dict[str, float], unmarked: Sequence[str], labels: Sequence[str]
) -> list[float]:
    check_named_labels("class_weights", weights, labels)
    check_named_labels("unmarked_labels", unmarked, labels)
    for label, weight in weights.items():
        if not 0 < weight < math.inf:
            raise ConfigurationError(
                f"model.class_weights: {label!r} needs a weight above 0, not {weight}"
            )
    return [
        _UNMARKED_OFFSET if each in unmarked else -math.log(weights.get(each, 1)) for each in labels
    ]


def _is_frozen(module: torch.nn.Module | None) -> bool:
    return module is not None and {each.requires_grad for each in module.parameters()} == {False}


@Model.register("abstract_tagger")
class AbstractTagger(Model):
    """
    Labels each sentence of an abstract. Registered as "abstract_tagger".

    tokens → embedder → sentence encoder → contextualizer → decoder

    Each slot takes its input size from the one before, so configs give no input sizes.

    # Parameters

    vocab : `Vocabulary`
    embedder : `TextFieldEmbedder`
        Gives token vectors or, if it is a `SentenceEmbedder`, sentence vectors.
    decoder : `Decoder`, optional (default = `"crf"`)
    sentence_encoder : `Seq2VecEncoder`, optional
        Pools token vectors. A `SentenceEmbedder` takes none.
    contextualizer : `Seq2SeqEncoder`, optional
        Runs over the sentences of an abstract.
    dropout : `float`, optional (default = `0.0`)
        On sentence vectors, before and after the contextualizer.
    embedding_dropout : `float`, optional (default = `0.0`)
        Drops the same dimensions from all the token vectors of a sentence.
    token_dropout : `float`, optional (default = `0.0`)
        Drops whole token vectors.
    adversarial : `Adversarial`, optional
    virtual_adversarial : `VirtualAdversarial`, optional
    heading_map : `str | dict`, optional
        Which labels an author's heading allows at prediction: a built-in map's name, or a map
        itself (jsonnet's `import` reads one from a file). Without it, headings limit nothing.
    temperature : `float`, optional (default = `1.0`)
        Divides all scores outside training. It changes probabilities, never labels.
    initializer : `StartingWeights`, optional
    class_weights : `dict[str, float]`, optional
        Trains the model as if each of these labels were so many times as common. Training lowers
        the label's score at every sentence by the log of its weight, and the model makes up for
        it (logit adjustment, Menon et al. 2021). Unlike a weighted loss, this suits any decoder.
    sentence_features : `SentenceEmbedder`, optional
        A second source of sentence vectors, such as a frozen transformer. They are joined to the
        first before the contextualizer, and adversarial losses leave them alone.
    unmarked_labels : `list[str]`, optional
        Labels that the training data does not use. The loss leaves them out, so a model that
        starts from an archive is not taught that they never occur.
    """

    default_predictor = "abstract_tagger"
    validates_in_lockstep = False

    def __init__(
        self,
        vocab: Vocabulary,
        embedder: TextFieldEmbedder,
        decoder: Lazy[Decoder] | None = None,
        sentence_encoder: Lazy[Seq2VecEncoder] | None = None,
        contextualizer: Lazy[Seq2SeqEncoder] | None = None,
        dropout: float = 0.0,
        embedding_dropout: float = 0.0,
        token_dropout: float = 0.0,
        adversarial: Adversarial | None = None,
        virtual_adversarial: VirtualAdversarial | None = None,
        heading_map: str | dict[str, Any] | None = None,
        temperature: float = 1.0,
        initializer: StartingWeights | None = None,
        class_weights: dict[str, float] | None = None,
        sentence_features: TextFieldEmbedder | None = None,
        unmarked_labels: list[str] | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(vocab, **kwargs)
        unmarked = [
            *(unmarked_labels or ()),
            *(initializer.add_labels(vocab) if initializer else ()),
        ]
        self.labels = list(vocab.get_token_to_index_vocabulary(NAMESPACE))
        if not self.labels:
            raise ConfigurationError("the training data has no labels")
        if isinstance(embedder, SentenceEmbedder) == (sentence_encoder is not None):
            raise ConfigurationError(
                "model.sentence_encoder is needed after an embedder of tokens, and must be null "
                "after an embedder of sentences"
            )
        self.embedder = embedder
        for transformer in transformers_in(embedder):
            # Nothing reads BERT's pooler, and DDP waits for every trainable weight's gradient.
            if isinstance(pooler := getattr(transformer, "pooler", None), torch.nn.Module):
                pooler.requires_grad_(False)

        size = embedder.get_output_dim()
        self.sentence_encoder = fill_slot(sentence_encoder, size) if sentence_encoder else None
        if self.sentence_encoder is not None:
            size = self.sentence_encoder.get_output_dim()
        self.sentence_features = sentence_features
        if sentence_features is not None:
            if not isinstance(sentence_features, SentenceEmbedder):
                raise ConfigurationError("model.sentence_features must be an embedder of sentences")
            size += sentence_features.get_output_dim()
        self.contextualizer = fill_slot(contextualizer, size) if contextualizer else None
        bidirectional = False
        if self.contextualizer is not None:
            size = self.contextualizer.get_output_dim()
            bidirectional = self.contextualizer.is_bidirectional()
        self.decoder = (decoder or Lazy(Decoder)).construct(
            input_dim=size, num_labels=len(self.labels), bidirectional=bidirectional
        )

        self._dropout = torch.nn.Dropout(dropout)
        self._embedding_dropout = InputVariationalDropout(embedding_dropout)
        self._token_dropout = torch.nn.Dropout1d(token_dropout)
        self._adversarial = adversarial
        self._virtual_adversarial = virtual_adversarial
        self.heading_map = HeadingMap.load(heading_map) if heading_map else None
        self.temperature = temperature
        self._offsets = _class_offsets(class_weights or {}, unmarked, self.labels)
        self._metric = (LabelSetMetric if self.is_multi_label else SentenceLabelMetric)(self.labels)
        if initializer:
            initializer(self)

    @property
    def is_multi_label(self) -> bool:
        return isinstance(self.decoder, MultiLabelDecoder)

    def share_encoder(self, other: "AbstractTagger") -> None:
        """Take the other's embedder and sentence encoder, if they have the same weights as ours."""
        ours, theirs = (
            torch.nn.ModuleList([each.embedder, each.sentence_encoder]).state_dict()  # type: ignore[list-item]
            for each in (self, other)
        )
        if ours.keys() == theirs.keys() and all(ours[key].equal(theirs[key]) for key in ours):
            self.embedder, self.sentence_encoder = other.embedder, other.sentence_encoder

    def distribution(self, sentences: SentenceBatch, tap: Tap | None = None) -> LabelDistribution:
        """The distribution over each abstract's label sequences."""
        return self.distribution_from(self.sentence_vectors(sentences, tap), sentences)

    def distribution_from(
        self, vectors: torch.Tensor, sentences: SentenceBatch
    ) -> LabelDistribution:
        """The same, given what `sentence_vectors` gave."""
        mask = sentences["mask"]
        if self.sentence_features is not None:
            vectors = torch.cat([vectors, self.sentence_features(sentences["texts"])], dim=-1)
        # Shape: (batch_size, num_sentences, size)
        states = in_abstracts(self._dropout(vectors), sentences)
        if self.contextualizer is not None:
            states = self._dropout(self.contextualizer(states, mask))
        distribution = self.decoder(states, mask)
        if self.training and any(self._offsets):
            offsets = torch.tensor(self._offsets, device=mask.device)
            if self.is_multi_label:
                offsets = self.decoder.sum_over_members(offsets)
            return distribution.shifted(offsets)
        if self.training or self.temperature == 1.0:
            return distribution
        return distribution.scaled(1.0 / self.temperature)

    def label(
        self, distribution: LabelDistribution, allowed: torch.Tensor | None = None
    ) -> Labelling:
        """The best labels among `allowed`, of shape (batch_size, num_sentences, num_labels)."""
        if not self.is_multi_label:
            paths, marginals, runs = distribution.decode(allowed)
            return Labelling(
                [[self.labels[i] for i in row] for row in paths.tolist()], marginals, runs
            )
        paths, marginals, runs = distribution.decode(
            None if allowed is None else self.decoder.within(allowed)
        )
        marginals = self.decoder.label_marginals(marginals)
        # A run of one set is one segment, so all its sentences list the set in the same order.
        first, _ = run_edges(paths, torch.ones_like(paths, dtype=torch.bool))
        first = first.unsqueeze(-1).expand_as(marginals)
        of_runs = torch.zeros_like(marginals).scatter_add_(1, first, marginals).gather(1, first)
        rankings = of_runs.argsort(dim=-1, descending=True, stable=True).tolist()
        names = [
            [
                [self.labels[index] for index in ranking if index in self.decoder.sets[state]]
                for state, ranking in zip(*rows, strict=True)
            ]
            for rows in zip(paths.tolist(), rankings, strict=True)
        ]
        return Labelling(names, marginals, runs)

    def sentence_vectors(self, sentences: SentenceBatch, tap: Tap | None = None) -> torch.Tensor:
        """Shape: (total_sentences, size), in reading order."""
        if self.sentence_encoder is None:
            return self.embedder(sentences["texts"], tap)
        groups = for_its_device(sentences)["groups"]
        if not groups:
            raise ConfigurationError("this embedder needs dataset_reader.token_indexers")
        encoded = None
        if not (self.training or torch.is_grad_enabled() or tap) and sentences["mask"].is_cpu:
            encoded = encode_by_lookup(self.embedder, self.sentence_encoder, groups)
        if encoded is None:
            encoded = self._encode(groups, tap)
        return torch.cat(encoded).index_select(0, sentences["order"])

    def _encode(self, groups: Sequence[SentenceGroup], tap: Tap | None) -> list[torch.Tensor]:
        assert self.sentence_encoder is not None
        encoded = []
        for group, tokens in zip(groups, embed_groups(self.embedder, groups, tap), strict=True):
            if self.training and self._embedding_dropout.p:
                tokens = self._embedding_dropout(tokens)
            mask = group["mask"]
            if (short := fewest_tokens(self.sentence_encoder) - mask.size(1)) > 0:
                tokens, mask = pad(tokens, (0, 0, 0, short)), pad(mask, (0, short))
            encoded.append(self.sentence_encoder(self._token_dropout(tokens), mask))
        return encoded

    @overrides(check_signature=False)
    def forward(  # type: ignore[override]
        self,
        sentences: SentenceBatch,
        abstract: list[Abstract] | None = None,
        labels: LabelBatch | None = None,
        unlabelled: SentenceBatch | None = None,
    ) -> dict[str, Any]:
        """
        Given `labels`, the result has `loss`, the mean over abstracts. Outside training it has
        `labels`, a list of names for each abstract, and `probabilities`, of shape
        (batch_size, num_sentences, num_labels). Headings play no part.
        """
        if labels is not None and self.is_multi_label:
            labels = self.decoder.gold_sets(labels)
        if self.training and labels is not None:
            return {"loss": self._training_loss(for_its_device(sentences), labels, unlabelled)}
        distribution = self.distribution(sentences)
        paths, marginals, _ = self.label(distribution)
        predicted = [
            path[: len(texts)] for path, texts in zip(paths, sentences["texts"], strict=True)
        ]
        output: dict[str, Any] = {"labels": predicted, "probabilities": marginals}
        if labels is not None:
            output["loss"] = label_loss(distribution, labels)
            self._metric(predicted, labels["names"])
        return output

    def _training_loss(
        self, sentences: SentenceBatch, labels: LabelBatch, unlabelled: SentenceBatch | None
    ) -> torch.Tensor:
        virtual = self._virtual_adversarial
        if unlabelled is not None and virtual is None:
            raise ConfigurationError("dataset_reader.unlabelled needs model.virtual_adversarial")
        # A frozen encoder needs its inputs normalised as they were when it was trained.
        if not _is_frozen(self.sentence_encoder):
            observe_tokens(self.embedder, sentences["groups"])
        for embedder in (self.embedder, self.sentence_features):
            if isinstance(embedder, SentenceEmbedder):
                embedder.observe(sentences["texts"])
        if self._adversarial is None and virtual is None:
            return label_loss(self.distribution(sentences), labels)

        allowed = labels["allowed"]
        passes = RepeatablePass(partial(self.distribution, sentences), allowed.device)
        clean, sites = passes.clean()
        loss = label_loss(clean, labels)
        if self._adversarial is not None:
            trainable = [weight for weight in self.parameters() if weight.requires_grad]
            loss = with_adversarial_loss(passes, loss, sites, labels, trainable, self._adversarial)
        if virtual is None:
            return loss
        divergences = [virtual_divergences(passes, clean, sites, len(allowed), virtual)]
        if unlabelled is not None:
            unlabelled = for_its_device(unlabelled)
            passes = RepeatablePass(partial(self.distribution, unlabelled), allowed.device)
            # Autocast would keep the weights that it casts here, cut off from their gradients.
            with torch.no_grad():
                clean, sites = passes.clean()
            torch.clear_autocast_cache()
            count = len(unlabelled["texts"])
            divergences.append(virtual_divergences(passes, clean, sites, count, virtual))
        return loss + virtual.weight * torch.cat(divergences).mean()

    @overrides
    def get_metrics(self, reset: bool = False) -> dict[str, float]:
        # Training batches are not decoded.
        return {} if self.training else self._metric.get_metric(reset)
