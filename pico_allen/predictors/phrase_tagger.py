"""The predictor for phrases."""

from collections.abc import Sequence

from allennlp.predictors import Predictor
from overrides import overrides

from pico_allen.predictors.base import DECIMALS, AbstractPredictor, SharedBatches
from pico_allen.record.annotations import Mention, Phrases
from pico_allen.text.abstract import Abstract


@Predictor.register("phrase_tagger")
class PhraseTaggerPredictor(AbstractPredictor):
    """Adds `phrases` and `title_phrases`. Registered as "phrase_tagger"."""

    slot = "phrases"

    @overrides
    def _label(
        self, abstracts: Sequence[Abstract], use_headings: bool, shared: SharedBatches
    ) -> list[Phrases]:
        examples = [self._dataset_reader.example_of(abstract) for abstract in abstracts]
        results = [Phrases([]) for _ in abstracts]
        texts = [[line.text for line in example.lines] for example in examples]
        for members, batch in self._batches(texts, shared):
            scores = self._model.token_scores(batch)
            found = self._model.find_phrases([examples[index] for index in members], scores)
            for index, phrases in zip(members, found, strict=True):
                for (label, start, end, in_title), probability in phrases:
                    text = abstracts[index].title if in_title else abstracts[index].text
                    chance, field = (
                        round(probability, DECIMALS),
                        "title" if in_title else "abstract",
                    )
                    mention = Mention(label, start, end, text[start:end], chance, field)
                    results[index].mentions.append(mention)
        return results
