"""The word-level tagger that finds P, I and O phrases."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy
import torch
from allennlp.common import Lazy
from allennlp.common.checks import ConfigurationError
from allennlp.data import Vocabulary
from allennlp.models import Model
from allennlp.modules import InputVariationalDropout, Seq2SeqEncoder, TextFieldEmbedder
from overrides import overrides
from torch.nn import functional

from pico_allen.dataset_readers.batching import (
    SentenceBatch,
    SentenceGroup,
    for_its_device,
    in_abstracts,
)
from pico_allen.dataset_readers.labels_field import NAMESPACE, check_named_labels
from pico_allen.dataset_readers.phrases import Examples, PhraseExample
from pico_allen.metrics.phrase_scores import PhraseMetric
from pico_allen.models.starting_weights import StartingWeights
from pico_allen.modules.adversarial import Adversarial, RepeatablePass, worst_shifts
from pico_allen.modules.lookup import states_by_lookup
from pico_allen.modules.perturbation import Tap
from pico_allen.modules.slots import fill_slot
from pico_allen.modules.span_ranker import SpanRanker, answer_loss, best_phrases
from pico_allen.modules.token_vectors import embed_groups, observe_tokens
from pico_allen.modules.word_clues import NUM_CLUES, WordClues
from pico_allen.text.abstract import Abstract
from pico_allen.text.phrase_spans import Phrase, join_words

_MOST_MENTIONS = 8


class Scores(NamedTuple):
    """A batch's logits, in reading order."""

    tokens: torch.Tensor  # Shape: (total_tokens, num_labels)
    span_parts: torch.Tensor | None  # For the ranker, if there is one


@Model.register("phrase_tagger")
class PhraseTagger(Model):
    """
    Gives each word one probability a label, so that phrases may overlap. Registered as
    "phrase_tagger".

    Each sentence is encoded alone. Its tokens then also see the sentence's place in the
    abstract, through a contextualizer over the sentences' mean states.

    # Parameters

    vocab : `Vocabulary`
    embedder : `TextFieldEmbedder`
    encoder : `Seq2SeqEncoder`
        Runs over the tokens of a sentence.
    contextualizer : `Seq2SeqEncoder`
        Runs over the title and the sentences.
    hidden_dim : `int`, optional (default = `96`)
    dropout : `float`, optional (default = `0.0`)
    token_dropout : `float`, optional (default = `0.0`)
    thresholds : `dict[str, float]`, optional
        The mean probability that a phrase's words must reach; 0.5 where none is given. A phrase
        extends over the words that reach this or 0.5, whichever is lower.
    temperature : `float`, optional (default = `1.0`)
        Divides the scores outside training.
    word_clues : `bool`, optional (default = `False`)
        A token also sees its case, whether the title has its word, and the states of that word
        elsewhere in the abstract. It needs the tokenizer "words".
    extra_output_layers : `int`, optional (default = `0`)
        For corpora with other guidelines: see "mixed_phrases". Each learns how its corpus
        differs from the layer that predicts.
    noun_phrases : `bool`, optional (default = `False`)
        Phrases are edged as the short-phrase corpora edge them: see `join_words`.
    edge_threshold : `float`, optional
        If given, a phrase extends over the words that reach this, and only its likeliest word
        must reach its label's threshold. That gives whole phrases in place of fragments.
    initializer : `StartingWeights`, optional
    unmarked_labels : `list[str]`, optional
        Labels that the training data does not mark. The loss leaves them out, so a model that
        starts from an archive is not taught that they never occur.
    adversarial : `Adversarial`, optional
    ranked_labels : `list[str]`, optional
        Things that each abstract has one or a few of, such as "comparator". For each, the model
        also ranks all spans, and gives the best as `ranked_phrases`. It learns from the reader's
        `answers`, and needs the tokenizer "words".
    ranking_weight : `float`, optional (default = `0.05`)
        What an abstract's answers count for in the loss, where its words count for 1.
    """

    default_predictor = "phrase_tagger"
    validates_in_lockstep = False

    def __init__(
        self,
        vocab: Vocabulary,
        embedder: TextFieldEmbedder,
        encoder: Lazy[Seq2SeqEncoder],
        contextualizer: Lazy[Seq2SeqEncoder],
        hidden_dim: int = 96,
        dropout: float = 0.0,
        token_dropout: float = 0.0,
        thresholds: dict[str, float] | None = None,
        temperature: float = 1.0,
        initializer: StartingWeights | None = None,
        word_clues: bool = False,
        extra_output_layers: int = 0,
        noun_phrases: bool = False,
        unmarked_labels: list[str] | None = None,
        edge_threshold: float | None = None,
        adversarial: Adversarial | None = None,
        ranked_labels: list[str] | None = None,
        ranking_weight: float = 0.05,
        **kwargs: Any,
    ) -> None:
        super().__init__(vocab, **kwargs)
        unmarked = [
            *(unmarked_labels or ()),
            *(initializer.add_labels(vocab) if initializer else ()),
        ]
        self.labels = list(vocab.get_token_to_index_vocabulary(NAMESPACE))
        check_named_labels("unmarked_labels", unmarked, self.labels)
        self._is_marked = [label not in unmarked for label in self.labels]
        self.thresholds = dict.fromkeys(self.labels, 0.5) | (thresholds or {})
        if len(self.thresholds) > len(self.labels):
            raise ConfigurationError(f"thresholds may only name {', '.join(self.labels)}")
        self.temperature = temperature
        self.embedder = embedder
        self.encoder = fill_slot(encoder, embedder.get_output_dim() + word_clues * NUM_CLUES)
        self.contextualizer = fill_slot(contextualizer, self.encoder.get_output_dim())
        self.from_token = torch.nn.Linear(self.encoder.get_output_dim(), hidden_dim)
        self.from_context = torch.nn.Linear(self.contextualizer.get_output_dim(), hidden_dim, False)
        self.from_mentions = torch.nn.Linear(hidden_dim, hidden_dim, False) if word_clues else None
        self.decoder = torch.nn.Linear(hidden_dim, len(self.labels))
        self.differences = None
        if extra_output_layers:
            self.differences = torch.nn.Linear(hidden_dim, extra_output_layers * len(self.labels))
        self.ranked_labels = ranked_labels or []
        self.ranker = SpanRanker(hidden_dim, len(ranked_labels)) if ranked_labels else None
        self.from_counts = None
        if ranked_labels and word_clues:
            # What a study is about is named again and again.
            self.from_counts = torch.nn.Parameter(torch.zeros(_MOST_MENTIONS, hidden_dim))
        self._ranking_weight = ranking_weight
        self._adversarial = adversarial
        self._noun_phrases = noun_phrases
        self.edge_threshold = edge_threshold
        self._dropout = InputVariationalDropout(dropout)
        self._token_dropout = torch.nn.Dropout1d(token_dropout)
        self._metric = PhraseMetric(self.labels)
        if initializer:
            initializer(self)

    def token_scores(
        self, sentences: SentenceBatch, output_layers: Sequence[int] = ()
    ) -> torch.Tensor:
        """
        Logits of shape (total_tokens, num_labels), in reading order. `output_layers` gives each
        abstract's, by default the one that predicts.
        """
        return self.scores(sentences, output_layers).tokens

    def scores(
        self, sentences: SentenceBatch, output_layers: Sequence[int] = (), tap: Tap | None = None
    ) -> Scores:
        """As `token_scores`, with what the ranker needs."""
        sentences = for_its_device(sentences)
        groups, order = sentences["groups"], sentences["order"]
        # Tokens lie in the groups' order. Shape: (total_sentences,) and (total_tokens,)
        lengths = torch.cat([group["mask"].sum(dim=1) for group in groups])
        slots = sentences["slots"][order.argsort()].repeat_interleave(lengths)
        clues = None if self.from_mentions is None else WordClues.of(sentences, slots)

        states = None
        if not (self.training or tap):
            states = states_by_lookup(self.embedder, self.encoder, groups, clues)
        if states is None:
            states = self._encode(groups, clues, tap)
        tokens = torch.arange(len(states), device=states.device)
        means = functional.embedding_bag(tokens, states, lengths.cumsum(0) - lengths)
        # Shape: (batch_size, num_sentences, size)
        context = self.contextualizer(in_abstracts(means[order], sentences), sentences["mask"])
        context = self.from_context(self._dropout(context) if self.training else context)

        hidden = self.from_token(states).add_(context.flatten(0, 1).index_select(0, slots))
        if clues and self.from_mentions is not None:
            mentions = self.from_mentions(clues.shared_states(hidden.relu()))
            if self.from_counts is not None:
                counts = clues.words.bincount().clamp_(max=_MOST_MENTIONS)
                mentions = mentions + self.from_counts.index_select(0, counts - 1)
            hidden.add_(mentions.index_select(0, clues.words))
        scores = self.decoder(hidden.relu_())
        if output_layers:
            owners = slots // sentences["mask"].size(1)
            scores = scores + self._differences(hidden, output_layers, owners)
        in_order = slots.argsort(stable=True)
        scores = scores.float()[in_order]
        return Scores(
            scores if self.training else scores / self.temperature,
            None if self.ranker is None else self.ranker.parts(hidden)[in_order],
        )

    def _encode(
        self, groups: Sequence[SentenceGroup], clues: WordClues | None, tap: Tap | None
    ) -> torch.Tensor:
        """The states of the groups' real tokens, as (total_tokens, size)."""
        drop = self._dropout if self.training else torch.nn.Identity()
        masks = [group["mask"] for group in groups]
        features = clues.features.split([int(mask.sum()) for mask in masks]) if clues else ()
        states = []
        for index, tokens in enumerate(embed_groups(self.embedder, groups, tap)):
            mask, tokens = masks[index], self._token_dropout(drop(tokens))
            if features:
                padded = tokens.new_zeros(*mask.shape, NUM_CLUES)
                padded[mask] = features[index].to(padded)
                tokens = torch.cat([tokens, padded], dim=-1)
            real = mask.flatten().nonzero().squeeze(1)
            states.append(drop(self.encoder(tokens, mask)).flatten(0, 1).index_select(0, real))
        return torch.cat(states)

    def _differences(
        self, hidden: torch.Tensor, layers: Sequence[int], owners: torch.Tensor
    ) -> torch.Tensor | float:
        """What each token's output layer adds to the scores of the one that predicts."""
        size = len(self.labels)
        count = 0 if self.differences is None else self.differences.out_features // size
        if not 0 <= min(layers) <= max(layers) <= count:
            raise ConfigurationError(
                f"a corpus's output_layer must be from 0 to model.extra_output_layers, {count}"
            )
        if self.differences is None:
            return 0.0
        # Shape: (total_tokens, 1 + extra_output_layers, num_labels)
        every = functional.pad(self.differences(hidden), (size, 0)).view(len(hidden), -1, size)
        rows = torch.arange(len(hidden), device=hidden.device)
        return every[rows, torch.tensor(layers, device=hidden.device)[owners]]

    def find_phrases(
        self, examples: Sequence[PhraseExample], scores: torch.Tensor
    ) -> list[list[tuple[Phrase, float]]]:
        """Each example's phrases in reading order, with the mean probability of their words."""
        lines = [(at, line) for at, each in enumerate(examples) for line in each.lines]
        words = [of_line for each in examples for of_line in each.words]
        starts = numpy.cumsum([0, *map(len, words)])
        # Shape: (num_labels, total_words)
        probabilities = scores.sigmoid().cpu().numpy().T
        if starts[-1] < len(scores):
            counts = numpy.array([word[2] for of_line in words for word in of_line])
            probabilities = numpy.add.reduceat(probabilities, counts.cumsum() - counts, 1) / counts
        found: list[list[tuple[Phrase, float]]] = [[] for _ in examples]
        for label, row in zip(self.labels, probabilities, strict=True):
            threshold = self.thresholds[label]
            chosen = numpy.flatnonzero(row >= min(threshold, self.edge_threshold or 0.5))
            edges = chosen.searchsorted(starts)
            for index in numpy.flatnonzero(numpy.maximum.reduceat(row, starts[:-1]) >= threshold):
                (owner, line), start = lines[index], starts[index]
                picks = chosen[edges[index] : edges[index + 1]] - start
                for first, last in join_words(line.text, words[index], picks, self._noun_phrases):
                    within = row[start + first : start + last + 1].tolist()
                    mean = sum(within) / len(within)
                    if (max(within) if self.edge_threshold else mean) >= threshold:
                        span = line.given_span(words[index][first][0], words[index][last][1])
                        found[owner].append((Phrase(label, *span, line.in_title), mean))
        rank = {label: index for index, label in enumerate(self.labels)}
        return [
            sorted(
                each, key=lambda pair: (*pair[0][1:3], not pair[0].in_title, rank[pair[0].label])
            )
            for each in found
        ]

    def _span_scores(
        self, examples: Sequence[PhraseExample], parts: torch.Tensor
    ) -> Sequence[torch.Tensor]:
        """Each example's, of shape (num_ranked_labels, num_words, MOST_WORDS)."""
        assert self.ranker is not None
        sizes = [list(map(len, each.words)) for each in examples]
        if sum(map(sum, sizes)) != len(parts):
            raise ConfigurationError('ranked_labels needs the tokenizer "words"')
        scores = self.ranker(parts, [size for each in sizes for size in each])
        return scores.split(list(map(sum, sizes)), dim=1)

    def rank_phrases(
        self, examples: Sequence[PhraseExample], scores: Scores
    ) -> list[list[tuple[Phrase, float]]] | None:
        """Each example's best phrases for each of `ranked_labels`, if there are any such labels."""
        if scores.span_parts is None:
            return None
        pairs = zip(examples, self._span_scores(examples, scores.span_parts), strict=True)
        return [best_phrases(spans, x.lines, x.words, self.ranked_labels) for x, spans in pairs]

    @overrides(check_signature=False)
    def forward(  # type: ignore[override]
        self, sentences: SentenceBatch, example: Examples, abstract: list[Abstract] | None = None
    ) -> dict[str, Any]:
        """Gives `loss` where there are gold phrases, and `phrases` outside training."""
        examples = example.examples
        network = partial(self.scores, sentences, [each.output_layer for each in examples])
        labelled = all(each.targets is not None for each in examples)
        if self.training:
            observe_tokens(self.embedder, sentences["groups"])
        if self.training and labelled and self._adversarial is not None:
            passes = RepeatablePass(network, sentences["mask"].device)
            clean, sites = passes.clean()
            trainable = [weight for weight in self.parameters() if weight.requires_grad]
            loss, shifts = worst_shifts(
                self._loss(examples, clean), sites, len(examples), trainable, self._adversarial
            )
            shifted = self._loss(examples, passes.shifted(shifts))
            return {"loss": loss + self._adversarial.weight * shifted}
        scores = network()
        output: dict[str, Any] = {"loss": self._loss(examples, scores)} if labelled else {}
        if not self.training:
            found = self.find_phrases(examples, scores.tokens.detach())
            output["phrases"] = [[phrase for phrase, _ in each] for each in found]
            for each, phrases in zip(examples, output["phrases"], strict=True) if labelled else ():
                self._metric(each.abstract, phrases, each.gold or [])
        return output

    def _loss(self, examples: Sequence[PhraseExample], scores: Scores) -> torch.Tensor:
        targets = [each.targets for each in examples if each.targets is not None]
        weights = [each.weight * numpy.array(self._is_marked, dtype=float) for each in examples]
        loss = len(self.labels) * functional.binary_cross_entropy_with_logits(
            scores.tokens,
            torch.from_numpy(numpy.concatenate(targets)).to(scores.tokens),
            torch.from_numpy(numpy.repeat(weights, [*map(len, targets)], 0)).to(scores.tokens),
        )
        if self.ranker is None or scores.span_parts is None:
            return loss
        pairs = zip(self._span_scores(examples, scores.span_parts), examples, strict=True)
        losses = [answer_loss(spans, each.answers) for spans, each in pairs if each.answers]
        # DDP waits for every weight's gradient, also in a batch that has no answers.
        idle = 0 * sum(weight.sum() for weight in self.ranker.parameters())
        return loss + idle + self._ranking_weight * sum(losses) / len(examples)

    @overrides
    def get_metrics(self, reset: bool = False) -> dict[str, float]:
        return {} if self.training else self._metric.get_metric(reset)
