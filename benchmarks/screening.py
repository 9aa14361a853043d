"""
Our ranker against ASReview's default, on finished reviews. Needs `pip install asreview`.

Ours starts from the question alone. ASReview's starts from one included record, drawn anew for
each seed and left out of its score. Both are replayed by the same loop.

Each review is scored with weights and settings that were chosen on the other reviews. The last
lines give those chosen on all of them, which are the ones to ship.

    python benchmarks/screening.py --folder DIR    # labels once, then reuses DIR
    python benchmarks/screening.py --speed 20000 --folder DIR
    python benchmarks/screening.py --smoke         # invented text, and no ASReview
"""

from __future__ import annotations

import argparse
import json
import random
import tempfile
import time
import zlib
from collections.abc import Mapping
from contextlib import chdir
from dataclasses import replace
from itertools import cycle, islice, product
from pathlib import Path
from typing import NamedTuple

import numpy
from sklearn.linear_model import LogisticRegression

import pico_allen
from pico_allen.commands.main import main as allennlp
from pico_allen.record.document import Document
from pico_allen.record.screening import Decision
from pico_allen.review.features import Features, Vocabulary
from pico_allen.review.question import WEIGHTS, question_signals
from pico_allen.review.queue import Queue
from pico_allen.review.ranker import Ranker, Settings
from pico_allen.review.simulation import replay, was_included
from pico_allen.review.store import pack

GRID = [{"cost": cost, "fading": fading} for cost, fading in product((0.005, 0.02), (0.5, 1.0))]
PAIRS = 1_000
PENALTY = 0.02


class Finished(NamedTuple):
    question: str
    texts: list[dict[str, str]]
    included: numpy.ndarray
    features: Features


def finished(question: str, documents: list[Document]) -> Finished:
    random.Random(0).shuffle(documents)
    vocabulary = Vocabulary()
    return Finished(
        question,
        [{"title": each.citation.title, "abstract": each.abstract} for each in documents],
        numpy.array([was_included(each) for each in documents]),
        Features([vocabulary.profile(each) for each in documents], vocabulary),
    )


def differences(review: Finished) -> numpy.ndarray:
    """The signals of included records less those of excluded ones, for as many pairs a review."""
    signals = question_signals(review.question, review.features)
    generator = numpy.random.default_rng(0)
    first, second = (generator.choice(signals[review.included == k], PAIRS) for k in (True, False))
    return first - second


def fit_weights(pairs: list[numpy.ndarray]) -> dict[str, float]:
    rows = numpy.concatenate(pairs)
    model = LogisticRegression(C=1 / (2 * PENALTY * len(rows)), fit_intercept=False)
    model.fit(numpy.concatenate([rows, -rows]), numpy.arange(2 * len(rows)) < len(rows))
    return dict(zip(WEIGHTS, model.coef_[0].astype(float).round(2).tolist(), strict=True))


def ours(review: Finished, settings: Settings, growth: float) -> tuple[float, float]:
    ranker = Ranker(review.features, review.question, settings)
    result = replay(ranker.scores, review.included.tolist(), growth)
    return result.loss, result.work_saved


def baseline(review: Finished, seeds: int, growth: float) -> numpy.ndarray:
    # Importing ASReview leaves a cache file in the working folder.
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        import pandas
        from asreview import ActiveLearningCycle
        from asreview.models.models import get_ai_config

    learner = ActiveLearningCycle.from_meta(get_ai_config()["value"])
    matrix = learner.transform(pandas.DataFrame(review.texts))

    def run(seed: int) -> tuple[float, float]:
        generator = numpy.random.default_rng(seed)
        given = generator.choice(numpy.flatnonzero(review.included))
        rest = numpy.delete(numpy.arange(len(review.texts)), given)

        def score(decisions: Mapping[int, bool]) -> numpy.ndarray:
            if all(decisions.values()):  # It cannot learn until something has been excluded.
                return generator.random(len(rest))
            rows = [given, *rest[list(decisions)]]
            learner.fit(matrix[rows], review.included[rows].astype(int))
            return learner.classifier.decision_function(matrix)[rest]

        result = replay(score, review.included[rest].tolist(), growth)
        return result.loss, result.work_saved

    return numpy.mean([run(seed) for seed in range(seeds)], axis=0)


def compare(reviews: dict[str, Finished], seeds: int, growth: float) -> None:
    pairs = {name: differences(review) for name, review in reviews.items()}
    # Shape: (num_reviews, len(GRID), 2), for the loss and the work saved.
    figures = numpy.zeros((len(reviews), len(GRID), 2))
    for row, (name, review) in enumerate(reviews.items()):
        settings = Settings(weights=fit_weights([pairs[n] for n in pairs if n != name]))
        figures[row] = [ours(review, replace(settings, **each), growth) for each in GRID]
    print(f"{'':30} records included   ours: loss  saved   ASReview: loss  saved")
    table = []
    for row, (name, review) in enumerate(reviews.items()):
        chosen = numpy.delete(figures, row, axis=0)[..., 0].mean(axis=0).argmin()
        theirs = baseline(review, seeds, growth) if seeds else (numpy.nan, numpy.nan)
        table.append([*figures[row, chosen], *theirs])
        counts = f"{len(review.texts):7,} {review.included.sum():8}"
        print(f"{name:30} {counts}" + "{:13.3f} {:6.1%} {:16.3f} {:6.1%}".format(*table[-1]))
    loss, saved, their_loss, their_saved = means = numpy.mean(table, axis=0)
    print(f"{'mean':47}" + "{:13.3f} {:6.1%} {:16.3f} {:6.1%}".format(*means))
    print(f"loss, ours / ASReview: {loss / their_loss:.2f} (target: at most 0.8)")
    print(f"work saved, ours - ASReview: {100 * (saved - their_saved):.1f} points (target: 5)")
    print("settings, on all:", GRID[figures[..., 0].mean(axis=0).argmin()])
    print("weights, on all:", fit_weights(list(pairs.values())))


def speed(documents: list[Document], question: str, size: int) -> None:
    """CPU time of the queue behind `Review.next`, on stored records, repeated to make `size`."""
    bodies = list(islice(cycle(map(pack, documents[:size])), size))

    def stored(study: int) -> Document:
        document = Document(json.loads(zlib.decompress(bodies[study])))
        document.study = study
        return document

    queue = Queue(lambda studies: map(stored, studies))
    revisions = dict.fromkeys(range(size), 0)

    def timed(what: str, decided: int) -> None:
        decisions = {n: Decision("exclude" if n % 20 else "include") for n in range(decided)}
        started = time.process_time()
        next(queue.undecided(dict(revisions), question, decisions))
        print(f"{size:,} records, {what}: {time.process_time() - started:.2f} s")

    timed("first ranking, reading them all", 0)
    for decided in (size // 200, size // 20, size - 1):
        timed(f"again with {decided:,} decisions (target: under 1 s for 20,000)", decided)
    revisions[0] = 1
    timed("again after one has changed", size // 20)


def invented(topic: str) -> list[Document]:
    generator = random.Random(topic)
    words = ["zinc", "honey", "adults", "cough", "sleep", "pain", "trial", "placebo", "walking"]
    texts = [" ".join(generator.choices(words, k=6)) for _ in range(60)]
    return [Document({"title": text, "included": int(topic in text)}) for text in texts]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--data", type=Path, default=Path(__file__).parents[2] / "shared" / "data")
    parser.add_argument("--folder", type=Path, help="keep the labelled records here, for reuse")
    parser.add_argument("--seeds", type=int, default=5, help="of ASReview; 0 leaves it out")
    parser.add_argument("--growth", type=float, default=0.1, help="of the decisions between fits")
    parser.add_argument("--speed", type=int, metavar="RECORDS", help="time the ranker instead")
    parser.add_argument("--smoke", action="store_true", help="a tiny run on invented text")
    args = parser.parse_args()
    if args.smoke:
        compare({topic: finished(topic, invented(topic)) for topic in ("zinc", "pain")}, 0, 1.0)
        return speed(invented("zinc"), "zinc", 200)
    source = args.data / "screening"
    questions = json.loads((source / "criteria.json").read_text(encoding="utf-8"))
    with tempfile.TemporaryDirectory() as scratch:
        folder = args.folder or Path(scratch)
        paths = {name: folder / f"{name}.jsonl" for name in sorted(questions)}
        if missing := [str(source / f"{n}.jsonl.gz") for n in paths if not paths[n].exists()]:
            allennlp(["label", *missing, "--output-dir", str(folder)])
        documents = {n: list(map(Document, pico_allen.read(path))) for n, path in paths.items()}
    if args.speed:
        everything = [document for each in documents.values() for document in each]
        return speed(everything, next(iter(questions.values())), args.speed)
    reviews = {name: finished(questions[name], documents.pop(name)) for name in paths}
    compare(reviews, args.seeds, args.growth)


if __name__ == "__main__":
    main()
