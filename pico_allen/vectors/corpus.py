"""Turn abstracts into the lines of words that vectors are trained on."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from pico_allen.pipeline.ingest import read_abstracts
from pico_allen.streams import display_name
from pico_allen.text.abstract import Abstract
from pico_allen.text.normalise import Normaliser
from pico_allen.text.same_text import OverlapIndex
from pico_allen.vectors.words import split_words

# It undoes escapes such as -LRB-, so that tokenised corpora and raw text give the same words.
_normalise = Normaliser(pretokenised=True)


class Corpus:
    """
    The abstracts of some files, streamed once each. Only their hashes stay in memory.

    # Parameters

    paths : `Sequence[str]`
        Anything that `pico_allen.read` takes.
    exclude : `Sequence[str]`, optional
        Files whose abstracts are left out, by id and by text.
    on_record : `Callable[[], None]`, optional
        Called for each record read, kept or not.

    Other keyword arguments go to `pico_allen.read`.
    """

    def __init__(
        self,
        paths: Sequence[str],
        exclude: Sequence[str] = (),
        on_record: Callable[[], None] = lambda: None,
        **options: Any,
    ) -> None:
        self.paths = paths
        more = f" and {len(paths) - 1} more" if len(paths) > 1 else ""
        self.name = display_name(paths[0]) + more
        self.kept = 0
        self.left_out: Counter[str] = Counter()
        self._exclude = exclude
        self._on_record = on_record
        self._options = options

    def sentences(self) -> Iterator[list[str]]:
        """The words of each title and sentence, less the headings and boilerplate."""
        held_out, seen = OverlapIndex(), OverlapIndex()
        # A damaged record among the excluded files is never skipped: it could be trained on.
        for abstract in self._read(self._exclude, **{**self._options, "on_problem": None}):
            held_out.add(abstract)
        for abstract in self._read(self.paths, **self._options):
            texts = [text for text in (abstract.title, *abstract.bodies()) if text.strip()]
            if not texts:
                self.left_out["no text"] += 1
            elif self._exclude and abstract in held_out:
                self.left_out["excluded"] += 1
            elif abstract in seen:
                self.left_out["a copy of an earlier abstract"] += 1
            else:
                seen.add(abstract)
                self.kept += 1
                yield from (split_words(_normalise(text)) for text in texts)

    def _read(self, paths: Iterable[str], **options: Any) -> Iterator[Abstract]:
        for path in paths:
            for abstract in read_abstracts(path, **options):
                self._on_record()
                yield abstract
