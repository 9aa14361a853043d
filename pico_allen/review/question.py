"""What speaks for each record before any has been screened."""

from __future__ import annotations

import re

import numpy

from pico_allen.review.features import TRAITS, Features

#: Each signal's weight, as `benchmarks/screening.py` fits them.
WEIGHTS = {
    "words in text": 0.15,
    "words in title": 0.2,
    "words in phrases": 0.37,
    "meaning of text": 0.37,
    "meaning of title": 0.14,
    "reads like a trial": 0.22,
    "reads like a study": 0.26,
    "abstract": -0.15,
    "randomised": 0.32,
    "secondary": -0.43,
    "anecdote": -0.38,
    "sample": 0.65,
    "methods": 0.06,
    "results": 0.11,
}

_TRIAL = (
    "randomised randomly trial controlled double blind placebo assigned allocated groups versus"
)
_STUDY = (
    "compared comparison versus efficacy patients treated treatment group prospective study "
    "results significantly"
)
# The words in which any review states its criteria.
_FORM_WORDS = (
    "include inclusion exclude exclusion criteria eligible eligibility study review article "
    "abstract title citation english language published publication report eg ie participants "
    "patients data use compare following met"
)
_STATEMENT_END = re.compile(r"(?<=[.;!?])\s+|\n+|\b(?=(?:excluding|except|but not)\b)", re.I)
_RULES_OUT = re.compile(
    r"\bexclu[ds]|^except|^but not|\bnot (?:\w+ ){0,2}(?:includ|consider|eligib|review)", re.I
)
_TRIALS = re.compile(r"(?<!non-)(?<!non‐)\brandomi[sz]ed|\bRCT|\btrials?\b", re.I)
#: A question that asks for one of these must not have it counted against a record.
_ASKS_FOR = {
    "secondary": re.compile(r"\b(?:reviews|meta.?analyses|protocols)\b", re.I),
    "anecdote": re.compile(r"\bcase reports?|\banimals?\b|\b(?:rats|mice|rodents?|vitro)\b", re.I),
}


def question_signals(text: str, features: Features) -> numpy.ndarray:
    """
    Compare a question with the records, leaving out its sentences on what is not wanted.
    Shape: (num_records, len(WEIGHTS)).
    """
    statements = _STATEMENT_END.split(text)
    kept = [each for each in statements if not _RULES_OUT.search(each) or "nclusion" in each]
    wanted = " ".join(kept).strip() or text
    words = features.weigh(wanted, without=_FORM_WORDS)
    meaning = features.meaning_of(wanted, without=_FORM_WORDS)
    signals = {
        f"words in {part}": numpy.sqrt(rows @ words) for part, rows in features.words.items()
    }
    signals |= {f"meaning of {part}": rows @ meaning for part, rows in features.meanings.items()}
    for name, typical in (("trial", _TRIAL), ("study", _STUDY)):
        signals[f"reads like a {name}"] = numpy.sqrt(
            features.words["text"] @ features.weigh(typical)
        )
    traits = dict(zip(TRAITS, features.traits.T, strict=True))
    signals |= {name: traits.pop(name) for name in ("methods", "results")}
    signals = {name: standardised(values) for name, values in signals.items()}
    # The other traits are 0 or 1. Standardised, a rare one would outweigh all else.
    signals |= traits
    unused = [name for name, pattern in _ASKS_FOR.items() if pattern.search(wanted)]
    for name in unused + ["randomised"] * (not _TRIALS.search(wanted)):
        signals[name] = numpy.zeros_like(signals[name])
    return numpy.stack([signals[name] for name in WEIGHTS], axis=1)


def standardised(values: numpy.ndarray) -> numpy.ndarray:
    """`values` with a mean of 0 and, unless all are the same, a standard deviation of 1."""
    return (values - values.mean()) / max(float(values.std()), 1e-4)
