"""Score the bundled models: the figures on their cards. `--split dev` is for choosing models."""

import argparse
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pico_allen
from pico_allen.dataset_readers.mixed import CorpusUse
from pico_allen.experiments.calibration import expected_calibration_error
from pico_allen.formats.readers.corpus import read_corpus
from pico_allen.metrics.phrase_scores import PhraseMetric
from pico_allen.metrics.sentence_labels import SentenceLabelMetric
from pico_allen.text.abstract import Abstract
from pico_allen.text.phrase_spans import Phrase, gold_phrases

KINDS = ["P", "I", "O"]


def corpus(path: Path) -> list[Abstract]:
    return [abstract for abstract, _ in read_corpus(path)]


def show(name: str, scores: dict[str, float], keys: Iterable[str]) -> None:
    print(f"{name}: " + "  ".join(f"{key} {100 * scores[key]:.1f}" for key in keys))


def sentence_scores(model: Any, abstracts: list[Abstract]) -> tuple[dict[str, float], Counter]:
    """The metrics with `ece`, and the count of each (gold, predicted) error."""
    outputs = model.label_abstracts(abstracts)
    metric = SentenceLabelMetric([*model.label_names, "OTHER"])
    metric([each["labels"] for each in outputs], [each.labels for each in abstracts])
    rows = [
        (gold, label, probabilities[label])
        for abstract, output in zip(abstracts, outputs, strict=True)
        for gold, label, probabilities in zip(
            abstract.labels, output["labels"], output["probabilities"], strict=True
        )
        if gold and label
    ]
    right = [label in gold for gold, label, _ in rows]
    scores = metric.get_metric(reset=True)
    scores["ece"] = expected_calibration_error([row[2] for row in rows], right)
    scores["flawless"] = sum(
        all(
            label in gold for gold, label in zip(each.labels, output["labels"], strict=True) if gold
        )
        for each, output in zip(abstracts, outputs, strict=True)
    ) / len(abstracts)
    return scores, Counter((gold[0], label) for gold, label, _ in rows if label not in gold)


def score_cut(model: Any, abstracts: list[Abstract]) -> None:
    """How often a conclusion is invented where it was cut off, and kept where it was not."""
    closing = ("CONCLUSIONS",)
    whole = [each for each in abstracts if closing in each.labels[1:]]
    cut = [
        Abstract.from_record({"sentences": each.bodies()[: each.labels.index(closing)]})
        for each in whole
    ]
    with_one = [
        sum("CONCLUSIONS" in output["labels"] for output in model.label_abstracts(part)) / len(part)
        for part in (cut, whole)
    ]
    rates = {"cut, given none": 1 - with_one[0], "whole, given one": with_one[1]}
    show(f"  conclusions of {len(whole)} abstracts", rates, rates)


def score_roles(model: Any, data: Path, split: str) -> None:
    headed = corpus(data / f"headed_roles/{split}.txt")
    scores, errors = sentence_scores(model, headed)
    show("headed_roles", scores, ["sentence_f1", "span_f1", "ece"])
    print(f"  {errors.total()} errors, as (gold, predicted): {errors.most_common(4)}")
    lenient = CorpusUse(confusable=["BACKGROUND", "OBJECTIVE"])
    scores, _ = sentence_scores(model, list(map(lenient.relabel, headed)))
    show(
        "  where one heading covers background and objective, either",
        scores,
        ["sentence_f1", "span_f1"],
    )
    score_cut(model, headed)
    if split == "test":
        prose = corpus(data / "biorc800/dev.jsonl")
    else:
        prose = list(filter(CorpusUse(tenths=[8, 9]).keeps, corpus(data / "biorc800/train.jsonl")))
    prose = [each for each in prose if each.record["stru_unstru"] != "stru"]
    scores, errors = sentence_scores(model, prose)
    size = f"{len(prose)} abstracts, {sum(len(each.sentences) for each in prose)} sentences"
    keys = ["sentence_f1", "span_f1", "ece", "flawless"]
    show(f"BIORC800 without headings ({size})", scores, keys)
    show("  by label", scores, [f"sentence_f1_{label}" for label in model.label_names])
    print(f"  {errors.total()} errors, as (gold, predicted): {errors.most_common(6)}")


def score_pico(model: Any, data: Path, split: str) -> None:
    scores, _ = sentence_scores(model, corpus(data / f"headed_pico/{split}.txt"))
    show("headed_pico", scores, [*(f"sentence_f1_{k}" for k in KINDS), "sentence_f1", "ece"])

    nicta = corpus(data / f"nicta_piboso/{split}.txt")
    pairs = Counter(
        (gold[0], label)
        for abstract, output in zip(nicta, model.label_abstracts(nicta), strict=True)
        for gold, label in zip(abstract.labels, output["labels"], strict=True)
    )
    for name, kind in (("population", "P"), ("intervention", "I")):
        wanted = sum(count for (gold, _), count in pairs.items() if gold == name)
        found = sum(count for (_, label), count in pairs.items() if label == kind)
        right = pairs[name, kind]
        scores = {"precision": right / max(found, 1), "recall": right / wanted}
        show(f"NICTA {name}", scores | {"f1": 2 * right / (found + wanted)}, [*scores, "f1"])

    hits, chance, counted = Counter(), Counter(), Counter()
    for whole in corpus(data / f"ebm_nlp/{split}.jsonl"):
        # The title comes first, and the sentence models do not read titles.
        shift = whole.text.find("\n\n") + 2
        abstract = Abstract.from_record(whole.text[shift:])
        (output,) = model.label_abstracts([abstract], ignore_headings=True)
        indices = abstract.content_indices()
        for kind in KINDS:
            spans = [each for each in gold_phrases(whole, KINDS) if each.label == kind]
            holds = {
                index: any(
                    each.start - shift < abstract.sentences[index].end
                    and each.end - shift > abstract.sentences[index].start
                    for each in spans
                )
                for index in indices
            }
            if holds:
                counted[kind] += 1
                hits[kind] += holds[max(indices, key=lambda i: output["probabilities"][i][kind])]
                chance[kind] += sum(holds.values()) / len(holds)
    for name, counts in (("likeliest", hits), ("random", chance)):
        rates = {kind: counts[kind] / counted[kind] for kind in KINDS}
        show(f"ebm_nlp, the {name} sentence holds a gold phrase", rates, KINDS)


def score_phrases(model: Any, data: Path, split: str) -> None:
    for names in (["ebm_nlp_mod", "pico_ad"], ["ebm_nlp_mod"], ["pico_ad"], ["ebm_nlp"]):
        abstracts = [each for name in names for each in corpus(data / f"{name}/{split}.jsonl")]
        score_phrase_corpus(model, " and ".join(names), abstracts)


def score_phrase_corpus(model: Any, title: str, abstracts: list[Abstract]) -> None:
    print(f"{title}, {len(abstracts)} abstracts")
    metric = PhraseMetric(KINDS)
    confidences, right = [], []
    for abstract, output in zip(abstracts, model.label_abstracts(abstracts), strict=True):
        # Comparators are among the interventions.
        marked = gold_phrases(abstract, [*KINDS, "C"])
        gold = [each._replace(label=each.label.replace("C", "I")) for each in marked]
        found = [Phrase(each["label"], each["start"], each["end"]) for each in output["phrases"]]
        metric(abstract, found, gold)
        for phrase, each in zip(found, output["phrases"], strict=True):
            inside = {at for g in gold if g.label == phrase.label for at in range(g.start, g.end)}
            position = phrase.start
            for word in each["text"].split():
                position = abstract.text.index(word, position)
                confidences.append(each["probability"])
                right.append(not inside.isdisjoint(range(position, position + len(word))))
                position += len(word)
    scores = metric.get_metric(reset=True)
    for name in ("word_precision", "word_recall", "word_f1", "close_f1", "phrase_f1"):
        show(f"  {name}", {kind: scores[f"{name}_{kind}"] for kind in KINDS}, KINDS)
    show("  mean over labels", scores, ["close_f1", "phrase_f1"])
    show(
        "  words of found phrases", {"ece": expected_calibration_error(confidences, right)}, ["ece"]
    )


def main() -> None:
    scorers = {"roles": score_roles, "pico": score_pico, "phrases": score_phrases}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", choices=scorers)
    parser.add_argument("--archive", help="score this archive instead of the bundled one")
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--split", choices=["dev", "test"], default="dev")
    args = parser.parse_args()
    scorers[args.name](pico_allen.load(args.archive or args.name), args.data, args.split)


if __name__ == "__main__":
    main()
