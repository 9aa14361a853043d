"""What the page shows of a labelled record beyond the record itself."""

from __future__ import annotations

from typing import Any

from pico_allen.errors import InputError
from pico_allen.formats.evidence import summarise
from pico_allen.text.abstract import Abstract


def details_of(record: dict[str, Any]) -> dict[str, Any]:
    """The study design and sample size, and the length of each sentence's inline heading."""
    # Any other key may be the sender's own, passed through unchecked.
    row = summarise({key: record.get(key) for key in ("title", "sentences", "labels")})
    try:
        text = {key: record.get(key) for key in ("sentences", "headings")}
        sentences = Abstract.from_record(text).sentences
    except InputError:  # An index may hold records that were made by other means.
        sentences = []
    return {
        "study_design": row["Study design"] or None,
        "sample_size": row["Sample size"] or None,
        "heading_lengths": [sentence.body_start - sentence.start for sentence in sentences],
    }
