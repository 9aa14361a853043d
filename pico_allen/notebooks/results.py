"""What `predict` returns: a dict, or a list of them, that can also show itself."""

from __future__ import annotations

from typing import Any

from pico_allen.notebooks.display import as_html
from pico_allen.notebooks.rows import to_dataframe
from pico_allen.record.document import Document

_MOST_SHOWN = 10


class Result(dict[str, Any]):
    """One labelled record, in the JSON contract."""

    def to_dataframe(self, by: str | None = None) -> Any:
        """A row for each "sentence" or "phrase": see `pico_allen.to_dataframe`."""
        return to_dataframe(self, by)

    def _repr_html_(self) -> str:
        return as_html(Document.from_json(self))


class Results(list[Result]):
    """Labelled records, in the order of the input."""

    def to_dataframe(self, by: str | None = None) -> Any:
        """A row for each "sentence" or "phrase": see `pico_allen.to_dataframe`."""
        return to_dataframe(self, by)

    def __getitem__(self, index: Any) -> Any:
        found = super().__getitem__(index)
        return Results(found) if isinstance(index, slice) else found

    def _repr_html_(self) -> str:
        shown = [as_html(Document.from_json(record)) for record in self[:_MOST_SHOWN]]
        if len(self) > _MOST_SHOWN or not self:
            shown.append(f"<p><i>Showing {len(shown)} of {len(self):,} records.</i></p>")
        return "<hr>".join(shown)
