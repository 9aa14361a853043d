import pytest
from pico_allen.search import Index

MODELS = {"roles": "a" * 64, "pico": "b" * 64, "phrases": "c" * 64}


def _record(*rows, phrases=(), title_phrases=(), **keys):
    """A combined record from (role, sentence[, PICO label]) rows and (label, text) phrases."""
    sentences = [row[1] for row in rows]
    abstract = " ".join(sentences)
    starts = [sum(len(sentence) + 1 for sentence in sentences[:k]) for k in range(len(rows))]

    def spans(pairs, text):
        return [
            {"label": label, "start": text.index(part), "end": text.index(part) + len(part)}
            | {"text": part, "probability": 0.9}
            for label, part in pairs
        ]

    return {
        "abstract": abstract,
        "sentences": sentences,
        "offsets": [[at, at + len(text)] for at, text in zip(starts, sentences, strict=True)],
        "labels": [row[0] for row in rows],
        "pico_labels": [row[2] if row[2:] else None for row in rows],
        "phrases": spans(phrases, abstract),
        "title_phrases": spans(title_phrases, keys.get("title", "")),
        "models": MODELS,
        **keys,
    }


@pytest.fixture(scope="session")
def make_record():
    return _record


@pytest.fixture
def path(tmp_path):
    return tmp_path / "review.db"


@pytest.fixture
def index(path):
    with Index(path, create=True) as opened:
        yield opened


@pytest.fixture
def found(index):
    """The sorted ids of the hits in `index`."""
    return lambda query: sorted(record["id"] for record in index.records(query))
