"""The predictor for sentence labels."""

from collections.abc import Sequence
from typing import Any

import numpy
import torch
from allennlp.predictors import Predictor
from overrides import overrides

from pico_allen.predictors.base import DECIMALS, AbstractPredictor, SharedBatches
from pico_allen.record.annotations import Segment, SentenceLabels
from pico_allen.text.abstract import Abstract
from pico_allen.text.segments import segments_of

# One abstract's best labels, marginals and segment probabilities.
_Decoded = tuple[list[Any], numpy.ndarray, numpy.ndarray]


@Predictor.register("abstract_tagger")
class AbstractTaggerPredictor(AbstractPredictor):
    """Adds `labels`, `probabilities` and `segments`. Registered as "abstract_tagger"."""

    def share_encoder(self, other: "AbstractTaggerPredictor") -> None:
        """If both models have one sentence encoder, let it run once for the two."""
        self._model.share_encoder(other._model)

    @overrides
    def _label(
        self, abstracts: Sequence[Abstract], use_headings: bool, shared: SharedBatches
    ) -> list[SentenceLabels]:
        reader = self._dataset_reader
        key = (self._signature, reader.normalise)
        if key not in shared:
            shared[key] = list(
                self._batches([reader.sentences_of(each) for each in abstracts], shared)
            )

        model = self._model
        encoded = (*key, model.embedder, model.sentence_encoder)
        if encoded not in shared:
            shared[encoded] = [model.sentence_vectors(batch) for _, batch in shared[key]]

        decoded: dict[int, _Decoded] = {}
        for (members, batch), vectors in zip(shared[key], shared[encoded], strict=True):
            allowed = None
            if use_headings:
                allowed = self._allowed([abstracts[index] for index in members], batch["mask"])
            decoding = model.label(model.distribution_from(vectors, batch), allowed)
            rows = zip(
                decoding.labels,
                _rounded(decoding.marginals),
                _rounded(decoding.segment_probabilities),
                strict=True,
            )
            decoded.update(zip(members, rows, strict=True))
        nothing: _Decoded = ([], numpy.empty((0, 0)), numpy.empty(0))
        return [
            self._describe(abstract, *decoded.get(index, nothing))
            for index, abstract in enumerate(abstracts)
        ]

    def _allowed(self, abstracts: list[Abstract], mask: torch.Tensor) -> torch.Tensor | None:
        """The labels that headings allow, as (batch_size, num_sentences, num_labels)."""
        heading_map, names = self._model.heading_map, self._model.labels
        if heading_map is None:
            return None
        allowed = numpy.ones((*mask.shape, len(names)), dtype=bool)
        for row, abstract in enumerate(abstracts):
            headings = [each.heading for each in abstract.sentences if each.is_content]
            if abstract.presplit or not any(headings):
                continue
            for column, labels in enumerate(heading_map.labels_for_sections(headings)):
                if labels and not labels.isdisjoint(names):
                    allowed[row, column] = [name in labels for name in names]
        return None if allowed.all() else torch.from_numpy(allowed).to(mask.device)

    def _describe(
        self, abstract: Abstract, path: list[Any], marginals: numpy.ndarray, runs: numpy.ndarray
    ) -> SentenceLabels:
        names = self._model.labels
        content = abstract.content_indices()
        labels: list[Any] = [None] * len(abstract.sentences)
        probabilities: list[dict[str, float] | None] = [None] * len(labels)
        for index, label, row in zip(
            content, path, marginals[: len(content)].tolist(), strict=False
        ):
            labels[index] = label
            probabilities[index] = dict(zip(names, row, strict=True))
        run_at = dict(zip(content, runs.tolist(), strict=False))
        segments = [
            Segment(label, first, last, run_at[first]) for label, first, last in segments_of(labels)
        ]
        return SentenceLabels(labels, probabilities, segments)


def _rounded(probabilities: torch.Tensor) -> numpy.ndarray:
    return probabilities.cpu().double().clamp(0.0, 1.0).numpy().round(DECIMALS)
