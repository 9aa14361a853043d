"""What the page shows of a document beyond its record."""

from __future__ import annotations

from typing import Any

from pico_allen.extraction import with_facts
from pico_allen.record.document import Document
from pico_allen.record.facts import DESIGN, SAMPLE_SIZE


def details_of(document: Document) -> dict[str, Any]:
    """The study design and sample size, and the length of each sentence's inline heading."""
    with_facts(document)
    return {
        "study_design": document.value_of(DESIGN),
        "sample_size": document.value_of(SAMPLE_SIZE),
        "heading_lengths": document.heading_lengths(),
    }
