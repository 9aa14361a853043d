"""The decoder that labels whole segments."""

from allennlp.common import Lazy
from overrides import overrides
from torch import Tensor

from pico_allen.modules.decoders.decoder import Decoder
from pico_allen.modules.decoders.layers import SentenceScorer, Transitions
from pico_allen.modules.decoders.span_scorer import BoundaryScores, BoundarySpanScorer, SpanScorer
from pico_allen.structure.chain import BoundaryDistribution
from pico_allen.structure.distribution import LabelDistribution
from pico_allen.structure.semi_markov import SemiMarkovDistribution


@Decoder.register("semi_crf")
class SemiCrfDecoder(Decoder):
    """
    The semi-Markov CRF of Yamada et al. (2020): segments of every length, start and end
    transitions, and no two neighbouring segments with the same label.

    Registered as a `Decoder` with name "semi_crf".

    # Parameters

    span_scorer : `SpanScorer`, optional (default = `"boundary"`)
        Scores the segments. The default is the paper's, and runs in linear time.
    sentence_scores : `bool`, optional (default = `False`)
        Whether a segment also scores a feed-forward network's output at each of its sentences.
    hidden_dim : `int`, optional (default = `100`)
        With `sentence_scores`, the size of that network's hidden layer. `None` makes it linear.
    dropout : `float`, optional (default = `0.0`)
        With `sentence_scores`, dropout before that network's output layer.
    """

    def __init__(
        self,
        input_dim: int,
        num_labels: int,
        bidirectional: bool,
        span_scorer: Lazy[SpanScorer] | None = None,
        sentence_scores: bool = False,
        hidden_dim: int | None = 100,
        dropout: float = 0.0,
    ) -> None:
        super().__init__()
        self.span_scorer = (span_scorer or Lazy(BoundarySpanScorer)).construct(
            input_dim=input_dim, num_labels=num_labels, bidirectional=bidirectional
        )
        self.feedforward = (
            SentenceScorer(input_dim, num_labels, hidden_dim, dropout) if sentence_scores else None
        )
        self.transitions = Transitions(num_labels)

    @overrides
    def forward(self, states: Tensor, mask: Tensor) -> LabelDistribution:
        spans = self.span_scorer(states, mask)
        arguments = self.transitions.arguments()
        if self.feedforward is not None:
            arguments["emissions"] = self.feedforward(states)
        if isinstance(spans, BoundaryScores):
            return BoundaryDistribution(spans.opening, spans.closing, mask, **arguments)
        return SemiMarkovDistribution(spans, mask, **arguments)

    @overrides
    def transition_scores(self) -> Tensor | None:
        """The diagonal is zero: a segment pays nothing to go on."""
        return self.transitions.between.detach().clone().fill_diagonal_(0)
