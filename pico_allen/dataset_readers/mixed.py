"""A reader that joins corpora with different label sets, through partial labels."""

import hashlib
import logging
import random
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from allennlp.common import FromParams
from allennlp.common.checks import ConfigurationError
from allennlp.data import DatasetReader
from overrides import overrides

from pico_allen.dataset_readers.abstracts import AbstractReader, PlacedAbstract
from pico_allen.dataset_readers.cuts import Cuts
from pico_allen.dataset_readers.labels_field import check_labels
from pico_allen.errors import InputError
from pico_allen.text.abstract import Abstract
from pico_allen.text.phrase_spans import gold_phrases
from pico_allen.text.same_text import OverlapIndex, text_key

logger = logging.getLogger(__name__)


class LabelsFromPhrases(FromParams):
    """
    Weak sentence labels for a corpus that has only phrases.

    A sentence may take a phrase label only if it holds such a phrase.

    # Parameters

    labels : `list[str]`
        The phrase labels, which are sentence labels too.
    always : `list[str]`
        Labels that any sentence may take.
    sparse : `list[str]`
        Labels that a sentence may take only if no kind of phrase covers `share` of it.
    share : `float`, optional (default = `0.25`)
    """

    def __init__(
        self, labels: list[str], always: list[str], sparse: list[str], share: float = 0.25
    ) -> None:
        self._labels = labels
        self._always = always
        self._sparse = sparse
        self._share = share

    def __call__(self, abstract: Abstract) -> Abstract:
        phrases = gold_phrases(abstract, self._labels)
        if phrases is None:
            raise InputError('has no "phrases" to take labels from')
        labels: list[tuple[str, ...] | None] = []
        for sentence in abstract.sentences:
            covered: Counter[str] = Counter()
            for label, start, end, in_title in phrases:
                overlap = min(end, sentence.end) - max(start, sentence.body_start)
                if overlap > 0 and not in_title:
                    covered[label] += overlap
            limit = self._share * (sentence.end - sentence.body_start)
            sparse = self._sparse if max(covered.values(), default=0) < limit else []
            labels.append((*covered, *self._always, *sparse))
        return replace(abstract, labels=labels)


class CorpusUse(FromParams):
    """
    How one corpus joins a mix.

    # Parameters

    label_map : `dict[str, list[str]]`, optional
        For each of the corpus's labels, the model's labels that it may stand for. An empty
        list allows them all.
    from_phrases : `LabelsFromPhrases`, optional
    confusable : `list[str]`, optional
        Labels that an abstract tells apart only if it uses them all. Otherwise each may stand
        for any of them, as BACKGROUND may for OBJECTIVE where authors wrote one heading for both.
    repeat : `int`, optional (default = `1`)
        How often each abstract appears in an epoch.
    tenths : `list[int]`, optional
        Keep only these tenths of the corpus, numbered 0 to 9 by a hash of the text. This cuts
        a dev slice from a training file.
    hold_out_rest : `bool`, optional (default = `False`)
        Drop the other tenths' abstracts from the corpora that follow, too.
    """

    def __init__(
        self,
        label_map: dict[str, list[str]] | None = None,
        from_phrases: LabelsFromPhrases | None = None,
        confusable: list[str] | None = None,
        repeat: int = 1,
        tenths: list[int] | None = None,
        hold_out_rest: bool = False,
    ) -> None:
        if repeat < 1:
            raise ConfigurationError(f"repeat must be at least 1, not {repeat}")
        self.label_map = label_map
        self.from_phrases = from_phrases
        self.confusable = confusable or []
        self.repeat = repeat
        self.tenths = tenths
        self.hold_out_rest = hold_out_rest

    def keeps(self, abstract: Abstract) -> bool:
        if self.tenths is None:
            return True
        return int(hashlib.sha256(text_key(abstract).encode()).hexdigest(), 16) % 10 in self.tenths

    def relabel(self, abstract: Abstract) -> Abstract:
        if self.from_phrases:
            abstract = self.from_phrases(abstract)
        if self.confusable:
            abstract = self._widen(abstract)
        if self.label_map is None or abstract.labels is None:
            return abstract
        check_labels(abstract.labels, list(self.label_map))
        labels: list[tuple[str, ...] | None] = []
        for acceptable in abstract.labels:
            targets = [self.label_map[label] for label in acceptable or ()]
            joined = tuple(dict.fromkeys(label for target in targets for label in target))
            labels.append(joined if joined and all(targets) else None)
        return replace(abstract, labels=labels)

    def _widen(self, abstract: Abstract) -> Abstract:
        labels = abstract.labels
        if labels is None or all((label,) in labels for label in self.confusable):
            return abstract
        widened = [
            tuple(dict.fromkeys([*each, *self.confusable]))
            if each and not set(each).isdisjoint(self.confusable)
            else each
            for each in labels
        ]
        return replace(abstract, labels=widened)


@DatasetReader.register("mixed")
class MixedReader(AbstractReader):
    """
    Reads several corpora as one. Registered as "mixed".

    Its data path maps names to files; a plain path is read as it is. Files are read in the
    order of their names, and an abstract that an earlier file had is dropped.

    # Parameters

    corpora : `dict[str, CorpusUse]`, optional
        Settings for the names that need any.
    cuts : `Cuts`, optional
        Shortens some of the abstracts. The other parameters are `AbstractReader`'s.
    """

    def __init__(
        self, corpora: dict[str, CorpusUse] | None = None, cuts: Cuts | None = None, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self._corpora = corpora or {}
        self._cuts = cuts

    @overrides
    def _usable(self, file_path: Any) -> Iterator[PlacedAbstract]:
        # Cuts come last, since an excerpt of an excluded abstract might not be recognised.
        chance = random.Random(0)
        for placed in super()._usable(file_path):
            cut = self._cuts(placed.abstract, chance) if self._cuts else placed.abstract
            yield placed._replace(abstract=cut)

    @overrides
    def read_abstracts(self, file_path: Any) -> Iterator[PlacedAbstract]:
        if not isinstance(file_path, Mapping):
            yield from super().read_abstracts(file_path)
            return
        earlier = OverlapIndex()
        repeats: Counter[str] = Counter()
        for name in self._names_in_order(file_path):
            use = self._corpora.get(name, CorpusUse())
            taken = []
            for abstract, file, place in super().read_abstracts(file_path[name]):
                if not use.keeps(abstract):
                    if use.hold_out_rest:
                        taken.append(abstract)
                elif abstract in earlier:
                    repeats[file] += 1
                else:
                    taken.append(abstract)
                    try:
                        relabelled = self._relabel(abstract, name, use)
                    except InputError as error:
                        raise error.at(file, place) from None
                    yield from [PlacedAbstract(relabelled, file, place)] * use.repeat
            for abstract in taken:
                earlier.add(abstract)
        for file, count in repeats.items():
            logger.warning("%s: left out %d abstracts that an earlier corpus has", file, count)

    def _names_in_order(self, paths: Mapping[str, Any]) -> list[str]:
        return sorted(paths)

    def _relabel(self, abstract: Abstract, name: str, use: CorpusUse) -> Abstract:
        return use.relabel(abstract)
