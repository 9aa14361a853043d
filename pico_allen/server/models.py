"""Load what is to be served. Nothing else in this package imports torch."""

from __future__ import annotations

import torch
from allennlp.predictors import Predictor

from pico_allen.predictors.base import AbstractPredictor
from pico_allen.predictors.labeller import Labeller


def keep_memory_steady() -> None:
    """
    Do without oneDNN in this process. It keeps a kernel for each shape of input that it meets,
    and a server's batches come in every shape, so memory would climb for thousands of requests.
    """
    torch.backends.mkldnn.enabled = False  # type: ignore[assignment]


class ServedLabeller(Labeller):
    """A `Labeller` that can tell when its predictor reads and writes JSON in a way of its own."""

    def own_json_predictor(self) -> Predictor | None:
        """The predictor, if it is not one of ours or if it overrides our JSON methods."""
        predictor = self._predictors[0]
        keeps_contract = isinstance(predictor, AbstractPredictor) and predictor.inherits(
            "predict_json", "predict_batch_json"
        )
        return None if keeps_contract else predictor
