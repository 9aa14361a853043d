"""Decoders: from the states of an abstract's sentences to a distribution over their labels."""

from pico_allen.modules.decoders.decoder import Decoder
from pico_allen.modules.decoders.mlp_span_scorer import MlpSpanScorer
from pico_allen.modules.decoders.multi_label import MultiLabelDecoder
from pico_allen.modules.decoders.semi_crf import SemiCrfDecoder
from pico_allen.modules.decoders.sentence_decoders import (
    BeginInsideCrfDecoder,
    CrfDecoder,
    SoftmaxDecoder,
)
from pico_allen.modules.decoders.span_scorer import BoundarySpanScorer, SpanScorer

__all__ = [
    "BeginInsideCrfDecoder",
    "BoundarySpanScorer",
    "CrfDecoder",
    "Decoder",
    "MlpSpanScorer",
    "MultiLabelDecoder",
    "SemiCrfDecoder",
    "SoftmaxDecoder",
    "SpanScorer",
]
