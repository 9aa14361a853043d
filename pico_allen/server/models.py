"""Load what is to be served. Nothing else in this package imports torch."""

from __future__ import annotations

from allennlp.predictors import Predictor

from pico_allen.predictors.base import AbstractPredictor
from pico_allen.predictors.labeller import Labeller


class ServedLabeller(Labeller):
    """A `Labeller` that can tell when its predictor reads and writes JSON in a way of its own."""

    def own_json_predictor(self) -> Predictor | None:
        """The predictor, if it is not one of ours or if it overrides our JSON methods."""
        predictor = self._predictors[0]
        keeps_contract = all(
            getattr(type(predictor), name) is getattr(AbstractPredictor, name)
            for name in ("predict_json", "predict_batch_json")
        )
        return None if keeps_contract else predictor
