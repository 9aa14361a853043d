"""The predictor for phrases."""

from collections.abc import Sequence

from allennlp.predictors import Predictor
from overrides import overrides

from pico_allen.predictors.base import DECIMALS, AbstractPredictor, SharedBatches
from pico_allen.record.annotations import Mention, Phrases
from pico_allen.text.abstract import Abstract
from pico_allen.text.phrase_spans import Phrase


@Predictor.register("phrase_tagger")
class PhraseTaggerPredictor(AbstractPredictor):
    """
    Adds `phrases`, `title_phrases` and, if the model ranks any, `ranked_phrases`. Registered as
    "phrase_tagger".
    """

    slot = "phrases"

    @overrides
    def _label(
        self, abstracts: Sequence[Abstract], use_headings: bool, shared: SharedBatches
    ) -> list[Phrases]:
        examples = [self._dataset_reader.example_of(abstract) for abstract in abstracts]
        model = self._model
        results = [Phrases([], [] if model.ranked_labels else None) for _ in abstracts]
        texts = [[line.text for line in example.lines] for example in examples]
        for members, batch in self._batches(texts, shared):
            chosen, scores = [examples[index] for index in members], model.scores(batch)
            found = model.find_phrases(chosen, scores.tokens)
            ranked = model.rank_phrases(chosen, scores) or [None] * len(members)
            for index, *lists in zip(members, found, ranked, strict=True):
                results[index] = Phrases(*(x and _mentions(abstracts[index], x) for x in lists))
        return results


def _mentions(abstract: Abstract, phrases: list[tuple[Phrase, float]]) -> list[Mention]:
    mentions = []
    for (label, start, end, in_title), probability in phrases:
        field, text = ("title", abstract.title) if in_title else ("abstract", abstract.text)
        chance = round(probability, DECIMALS)
        mentions.append(Mention(label, start, end, text[start:end], chance, field))
    return mentions
