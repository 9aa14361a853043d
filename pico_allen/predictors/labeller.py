"""The combined record: the three bundled models at once, or one archive of the user's."""

from collections.abc import Sequence

import torch
from allennlp.common.util import JsonDict

from pico_allen.predictors.abstract_tagger import AbstractTaggerPredictor
from pico_allen.predictors.base import AbstractPredictor, SharedBatches
from pico_allen.predictors.loading import load, model_id
from pico_allen.record.annotator import Annotator
from pico_allen.record.document import Document
from pico_allen.record.schemes import SCHEMES
from pico_allen.text.abstract import Abstract


class Labeller(Annotator):
    """
    Labels abstracts for `label`, `index` and `serve`. Use it from one thread at a time.

    # Parameters

    archive : `str`, optional
        An archive that replaces the three bundled models.

    The other parameters are `pico_allen.load`'s.
    """

    def __init__(
        self,
        archive: str | None = None,
        *,
        cuda_device: int = -1,
        overrides: str = "",
        predictor_name: str | None = None,
        ignore_headings: bool = False,
    ) -> None:
        archives = [archive] if archive else [scheme.name for scheme in SCHEMES]
        self._predictors = [
            load(each, cuda_device=cuda_device, overrides=overrides, predictor_name=predictor_name)
            for each in archives
        ]
        taggers = [each for each in self._predictors if isinstance(each, AbstractTaggerPredictor)]
        for tagger in taggers[1:]:
            tagger.share_encoder(taggers[0])
        self._ignore_headings = ignore_headings
        self._models = [model_id(each) for each in archives]
        self.models = dict(self._models)
        self.label_names: list[str] = getattr(self._predictors[0], "label_names", [])

    def annotate(self, documents: Sequence[Document]) -> None:
        """Label documents. Their text is split and tokenised once, for all the models."""
        texts, first = [document.text for document in documents], self._predictors[0]
        if not (isinstance(first, AbstractPredictor) and first.inherits("label_abstracts")):
            for document, output in zip(documents, self._own_json(texts), strict=True):
                document.take_json(output, self._models)
            return
        slots = [scheme.key for scheme in SCHEMES] if self._predictors[1:] else [first.slot]
        shared: SharedBatches = {}
        found = [
            each.annotations_of(texts, self._ignore_headings, shared) for each in self._predictors
        ]
        for document, *annotations in zip(documents, *found, strict=True):
            made = zip(slots, annotations, self._models, strict=True)
            document.relabel(
                {slot: each.by_model(model) for slot, each, model in made}, self._models
            )

    def label(self, abstracts: Sequence[Abstract]) -> list[JsonDict]:
        """One record for each abstract, in order."""
        self.annotate(documents := [Document.from_text(abstract) for abstract in abstracts])
        return [document.to_json() for document in documents]

    def _own_json(self, texts: list[Abstract]) -> list[JsonDict]:
        predictor = self._predictors[0]
        if isinstance(predictor, AbstractPredictor):
            return predictor.label_abstracts(texts, ignore_headings=self._ignore_headings)
        return predictor.predict_batch_json([text.record for text in texts])


def best_device() -> int:
    """The first GPU that torch can use, or else the CPU."""
    return 0 if torch.cuda.is_available() else -1
