"""What a report says about one system's predictions: the content of `report.json`."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

from pico_allen.experiments.calibration import calibration_bins, expected_calibration_error
from pico_allen.experiments.pairing import GoldAbstract, Prediction, tally_of
from pico_allen.experiments.storage import VERSION
from pico_allen.experiments.tables import Table, percent
from pico_allen.record.schemes import spell_out
from pico_allen.text.scoring import Judgement, LabelCounts, Score, judge, spans_of

#: Spans of this many sentences or more are scored together.
LONGEST_SPAN = 8
NO_LABEL = "(no label)"


def _figures(score: Score) -> dict[str, float]:
    return {"precision": score.precision, "recall": score.recall, "f1": score.f1} | score._asdict()


def _by_length(judged: Sequence[list[Judgement]]) -> list[dict[str, Any]]:
    """Precision is over the predicted spans of a length, and recall over the gold ones."""
    names = [*map(str, range(1, LONGEST_SPAN)), f"{LONGEST_SPAN}+"]
    counts = LabelCounts()
    for judgements in judged:
        gold = spans_of([judgement.gold for judgement in judgements])
        found = spans_of([judgement.predicted for judgement in judgements])
        kinds = (counts.gold, gold), (counts.predicted, found), (counts.correct, gold & found)
        for counter, spans in kinds:
            counter.update(names[min(last - first, LONGEST_SPAN - 1)] for _, first, last in spans)
    return [{"length": n} | _figures(counts.of(n)) for n in names if n in counts.labels()]


def _reading_order(judged: Sequence[list[Judgement]]) -> list[str]:
    """Labels by where they tend to come in an abstract, so that neighbours are side by side."""
    places = defaultdict(list)
    for judgements in judged:
        for index, judgement in enumerate(judgements):
            places[judgement.gold].append((index + 0.5) / len(judgements))
    found = {judgement.predicted for judgements in judged for judgement in judgements}
    others = sorted(label for label in found if label is not None and label not in places)
    return sorted(places, key=lambda name: (sum(places[name]) / len(places[name]), name)) + others


def _confusion(judged: Sequence[list[Judgement]], labels: list[str]) -> dict[str, Any]:
    pairs = Counter((j.gold, j.predicted) for judgements in judged for j in judgements)
    columns: list[str | None] = [*labels]
    if any(predicted is None for _, predicted in pairs):
        columns.append(None)
    counts = [[pairs[gold, predicted] for predicted in columns] for gold in labels]
    return {"gold": labels, "predicted": columns, "counts": counts}


def _calibration(
    judged: Sequence[list[Judgement]], predictions: Sequence[Prediction], bins: int
) -> dict[str, Any]:
    confidences, correct = [], []
    for judgements, prediction in zip(judged, predictions, strict=True):
        for position, gold, predicted in judgements:
            if (confidence := prediction.confidences[position]) is not None:
                confidences.append(confidence)
                correct.append(gold == predicted)
    if not confidences:
        return {"expected_calibration_error": None, "calibration": None}
    filled = [bin_._asdict() for bin_ in calibration_bins(confidences, correct, bins)]
    return {
        "expected_calibration_error": expected_calibration_error(confidences, correct, bins),
        "calibration": {"num_bins": bins, "sentences": len(confidences), "bins": filled},
    }


def _errors(
    gold: Sequence[GoldAbstract],
    predictions: Sequence[Prediction],
    judged: Sequence[list[Judgement]],
) -> Iterator[dict[str, Any]]:
    """Each abstract with an error, at its most confident one, from the most confident down."""
    worst = []
    for index, (judgements, prediction) in enumerate(zip(judged, predictions, strict=True)):
        wrong = [j.position for j in judgements if j.gold != j.predicted]
        if wrong:
            worst.append(min((-(prediction.confidences[at] or 0), index, at) for at in wrong))
    for _, index, position in sorted(worst):
        entry, prediction = gold[index], predictions[index]
        yield {
            "id": entry.abstract.id,
            "place": entry.place,
            "sentence": position,
            "confidence": prediction.confidences[position],
            "sentences": entry.sentences,
            "gold_labels": [list(labels) if labels else None for labels in entry.labels],
            "labels": prediction.labels,
            "confidences": prediction.confidences,
        }


def build_report(
    gold: Sequence[GoldAbstract],
    predictions: Sequence[Prediction],
    *,
    bins: int = 15,
    errors: int = 20,
) -> dict[str, Any]:
    """Scores as fractions, the confusion matrix, calibration, and `errors` abstracts to read."""
    tally = tally_of(gold, predictions)
    judged = [judge(p.labels, entry.labels) for entry, p in zip(gold, predictions, strict=True)]
    labels = _reading_order(judged)
    report: dict[str, Any] = {"version": VERSION} | tally.headline()
    for level, counts in tally.levels().items():
        report[f"{level}_precision"] = counts.micro().precision
        report[f"{level}_recall"] = counts.micro().recall
        report[f"{level}_macro_f1"] = counts.macro_f1()
        report[f"{level}_weighted_f1"] = counts.weighted_f1()
    return (
        report
        | {
            "abstracts": len(gold),
            "sentences": tally.sentence.gold.total(),
            "spans": tally.span.gold.total(),
            "labels": labels,
            "per_label": {
                level: {label: _figures(counts.of(label)) for label in labels}
                for level, counts in tally.levels().items()
            },
            "confusion_matrix": _confusion(judged, labels),
            "span_f1_by_length": _by_length(judged),
        }
        | _calibration(judged, predictions, bins)
        | {"errors": list(islice(_errors(gold, predictions, judged), errors))}
    )


def shown(label: str | None) -> str:
    """A label as people see it."""
    return NO_LABEL if label is None else spell_out(label)


def _score_cells(figures: Mapping[str, Any]) -> list[str]:
    scores = [percent(figures[name]) for name in ("precision", "recall", "f1")]
    return [*scores, f"{figures['gold']:,}"]


def report_tables(report: Mapping[str, Any]) -> dict[str, Table]:
    """The report's tables, by name."""
    columns = ["precision", "recall", "F1", "gold"]
    tables = {}
    for level, per_label in report["per_label"].items():
        total = report[f"{level}s"]
        micro = {name: report[f"{level}_{name}"] for name in ("precision", "recall", "f1")}
        rows = [[shown(label), *_score_cells(figures)] for label, figures in per_label.items()]
        rows.append(["micro average", *_score_cells(micro | {"gold": total})])
        for kind in ("macro", "weighted"):
            f1 = percent(report[f"{level}_{kind}_f1"])
            rows.append([f"{kind} average", "", "", f1, f"{total:,}"])
        tables[level] = Table(
            f"{level.capitalize()} scores, in percent.", ["label", *columns], rows
        )
    confusion = report["confusion_matrix"]
    tables["confusion"] = Table(
        "Sentences by gold label (rows) and predicted label (columns).",
        ["gold", *map(shown, confusion["predicted"])],
        [
            [shown(label), *(f"{count:,}" for count in row)]
            for label, row in zip(confusion["gold"], confusion["counts"], strict=True)
        ],
    )
    tables["length"] = Table(
        "Span scores by length in sentences, in percent.",
        ["length", *columns],
        [[row["length"], *_score_cells(row)] for row in report["span_f1_by_length"]],
    )
    if report["calibration"]:
        tables["calibration"] = Table(
            "Accuracy by confidence, in percent. Expected calibration error: "
            f"{percent(report['expected_calibration_error'])}.",
            ["bin", "confidence", "accuracy", "sentences"],
            [
                [f"{percent(row['low'])} to {percent(row['high'])}"]
                + [percent(row["confidence"]), percent(row["accuracy"]), f"{row['size']:,}"]
                for row in report["calibration"]["bins"]
            ],
        )
    if transitions := report.get("transitions"):
        tables["transitions"] = Table(
            f"Scores that {transitions['run']} learned for one label (rows) before another.",
            ["from", *map(shown, transitions["labels"])],
            [
                [shown(label), *(f"{score:.2f}" for score in row)]
                for label, row in zip(transitions["labels"], transitions["scores"], strict=True)
            ],
        )
    return tables
