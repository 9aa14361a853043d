"""The predictor for phrases."""

from collections.abc import Sequence

from allennlp.common.util import JsonDict
from allennlp.predictors import Predictor
from overrides import overrides

from pico_allen.predictors.base import DECIMALS, AbstractPredictor, SharedBatches
from pico_allen.text.abstract import Abstract


@Predictor.register("phrase_tagger")
class PhraseTaggerPredictor(AbstractPredictor):
    """Adds `phrases` and `title_phrases`. Registered as "phrase_tagger"."""

    @overrides
    def _label(
        self, abstracts: Sequence[Abstract], use_headings: bool, shared: SharedBatches
    ) -> list[JsonDict]:
        examples = [self._dataset_reader.example_of(abstract) for abstract in abstracts]
        results: list[JsonDict] = [{"phrases": [], "title_phrases": []} for _ in abstracts]
        texts = [[line.text for line in example.lines] for example in examples]
        for members, batch in self._batches(texts, shared):
            scores = self._model.token_scores(batch)
            found = self._model.find_phrases([examples[index] for index in members], scores)
            for index, phrases in zip(members, found, strict=True):
                for (label, start, end, in_title), probability in phrases:
                    text = abstracts[index].title if in_title else abstracts[index].text
                    results[index]["title_phrases" if in_title else "phrases"].append(
                        {
                            "label": label,
                            "start": start,
                            "end": end,
                            "text": text[start:end],
                            "probability": round(probability, DECIMALS),
                        }
                    )
        return results
