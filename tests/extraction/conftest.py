import re

import pytest

from pico_allen.extraction import Facts
from pico_allen.record.document import Document
from pico_allen.text.abstract import Abstract

_MARKED = re.compile(r"\{([A-Z]):([^{}]*)\}")


def _unmarked(text):
    """The text without its marks such as "{I:tea}", and the phrases that they stand for."""
    phrases = []
    while match := _MARKED.search(text):
        start, words = match.start(), match[2]
        span = {"start": start, "end": start + len(words)}
        phrases.append({"label": match[1], **span, "text": words, "probability": 0.9})
        text = text[:start] + words + text[match.end() :]
    return text, phrases


@pytest.fixture(scope="session")
def study():
    """Makes the document of an abstract, with its facts. Its phrases are marked in the text."""

    def make(abstract, title="", **keys):
        (abstract, phrases), (title, title_phrases) = _unmarked(abstract), _unmarked(title)
        record = Abstract.from_record({"title": title, "abstract": abstract}).to_record()
        record |= {"phrases": phrases, "title_phrases": title_phrases, "models": {"m": "0"}}
        Facts().annotate([document := Document.from_json(record | keys)])
        return document

    return make


@pytest.fixture(scope="session")
def cell(study):
    """Gives the cell for one kind of fact."""

    def make(kind, *args, **keys):
        return "; ".join(fact.text for fact in study(*args, **keys).facts if fact.kind == kind)

    return make
