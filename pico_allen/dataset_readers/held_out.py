"""Keep dev and test abstracts out of training data."""

from collections.abc import Sequence
from functools import cached_property

from pico_allen.formats.readers.corpus import read_corpus
from pico_allen.text.abstract import Abstract
from pico_allen.text.same_text import OverlapIndex


class HeldOut:
    """
    The abstracts of some corpus files, matched by id and by text.

    The files are read at the first question, so an archive loads without them.
    """

    def __init__(self, paths: Sequence[str]) -> None:
        self.paths = [str(path) for path in paths]

    @cached_property
    def _index(self) -> OverlapIndex:
        index = OverlapIndex()
        for path in self.paths:
            for abstract, _ in read_corpus(path):
                index.add(abstract)
        return index

    def __contains__(self, abstract: Abstract) -> bool:
        return bool(self.paths) and abstract in self._index
