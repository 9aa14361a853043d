"""Mark or drop the documents that repeat an earlier one, across files."""

from __future__ import annotations

from array import array
from collections.abc import Iterable, Iterator

from pico_allen.pipeline.ingest import Item
from pico_allen.pipeline.same_study import MOST_NAMESAKES, Traits, describe, find_study
from pico_allen.record.document import Document
from pico_allen.record.reporter import Reporter
from pico_allen.record.source import Original

_SIZE = len(Traits(0, 0, 0, 0, 0, 0).pack())


class Duplicates:
    """The studies seen so far. A million of them take a few hundred megabytes."""

    def __init__(self) -> None:
        # Different studies under one key lie at 64 * key, 64 * key + 1 and so on.
        self._studies: dict[int, int] = {}
        self._traits = bytearray()
        self._files: list[str | None] = []
        self._positions = array("Q")
        self._ids: list[str | int | None] = []

    def original_of(self, document: Document) -> Original | None:
        """The earlier record that `document` repeats. If there is none, it is remembered."""
        traits, keys = describe(document)
        match = find_study(traits, keys, self._under)
        study = match.study if match else self._add(document)
        known = match.traits.filled_from(traits) if match else traits
        self._traits[study * _SIZE : (study + 1) * _SIZE] = known.pack()
        for key in keys.values():
            slots = range(64 * key, 64 * key + MOST_NAMESAKES)
            any(self._studies.setdefault(slot, study) == study for slot in slots)
        if match is None:
            return None
        position = self._positions[study] or None
        return Original(self._files[study], position, self._ids[study], match.by)

    def marked(self, items: Iterable[Item], reporter: Reporter, drop: bool) -> Iterator[Item]:
        """Pass on labelled items, so that a record which is refused is nobody's original."""
        for item in items:
            if isinstance(item, Document):
                original = self.original_of(item)
                if original and drop:
                    reporter.counts.read += 1
                    reporter.counts.duplicate += 1
                    continue
                if original or item.came_labelled:
                    item.duplicate_of = original
            yield item

    def _under(self, key: int) -> Iterator[tuple[int, Traits]]:
        slot = 64 * key
        while (study := self._studies.get(slot)) is not None:
            yield study, Traits.unpack(bytes(self._traits[study * _SIZE : (study + 1) * _SIZE]))
            slot += 1

    def _add(self, document: Document) -> int:
        file, _, position, *_ = document.source or (None, None, None)
        citation = document.citation
        # Records from workers each bring a copy of their file's name.
        self._files.append(self._files[-1] if self._files[-1:] == [file] else file)
        self._positions.append(position if position and 0 < position < 2**63 else 0)
        self._ids.append(citation.id if citation.id != "" else citation.pmid or None)
        return len(self._ids) - 1
