import pytest

from pico_allen.text.abstract import Abstract

ROLES = ("BACKGROUND", "CONCLUSIONS", "METHODS", "OBJECTIVE", "RESULTS")
TEXT = (
    "Gout hurts. We randomised 40 adults with gout to green tea or water. "
    "Green teas were drunk daily. Pain fell. Tea helps."
)


def _probabilities(labels, names):
    rest = 0.1 / (len(names) - 1)
    return [{name: 0.9 if name == label else rest for name in names} for label in labels]


def _phrase(text, label, words):
    start = text.index(words)
    end = start + len(words)
    return {"label": label, "start": start, "end": end, "text": words, "probability": 0.8}


@pytest.fixture
def plain_record():
    """Makes what a user's archive gives, with the five sentences labelled `labels`."""

    def make(labels=None, **keys):
        record = Abstract.from_record({"abstract": TEXT} | keys).to_record()
        if labels:
            record |= {"labels": labels}
            record |= {"probabilities": _probabilities(labels, sorted(set(labels)))}
        return record | {"models": {"mine": "0" * 64}}

    return make


@pytest.fixture
def combined(plain_record):
    """Makes a combined record, with `fields` as the columns of the table that it came from."""

    def make(fields=None, **keys):
        roles = ["BACKGROUND", "METHODS", "METHODS", "RESULTS", "CONCLUSIONS"]
        pico = ["A", "P", "I", "R", "C"]
        phrases = [("P", "40 adults with gout"), ("O", "gout to"), ("I", "green tea")]
        phrases += [("I", "water"), ("I", "Green teas"), ("O", "Pain")]
        source = {"file": "search.csv", "format": "csv", "position": 1, "line": 2}
        return plain_record() | {
            "id": "7",
            "title": "Tea for gout",
            "authors": ["Author A", "Author B"],
            "year": 2020,
            "journal": "Journal of Examples",
            "doi": "10.1000/tea<1>",
            "pmid": "7",
            "keywords": ["tea", "gout"],
            "labels": roles,
            "probabilities": _probabilities(roles, ROLES),
            "pico_labels": pico,
            "pico_probabilities": _probabilities(pico, "APIOMRC"),
            "phrases": [_phrase(TEXT, *phrase) for phrase in phrases],
            "title_phrases": [_phrase("Tea for gout", "I", "Tea")],
            "source": source | {"fields": fields or {}},
            **keys,
        }

    return make
