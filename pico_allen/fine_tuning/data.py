"""Read a person's corpus, settle its labels, and set some of it aside for scoring."""

import difflib
import logging
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from pico_allen.corpora.splitting import split
from pico_allen.errors import InputError
from pico_allen.files import PathLike
from pico_allen.fine_tuning.label_plan import LabelPlan
from pico_allen.fine_tuning.tasks import Task
from pico_allen.formats.readers.corpus import read_corpus
from pico_allen.text.abstract import Abstract
from pico_allen.text.label_spelling import label_key
from pico_allen.text.same_text import OverlapIndex

logger = logging.getLogger(__name__)

# More than this, and the wrong column has been taken for the labels.
_MOST_LABELS = 200
_RARE = 3


@dataclass
class Data:
    """The abstracts of "train", "dev" and perhaps "test", with labels spelled as in `plan`."""

    parts: dict[str, list[Abstract]]
    plan: LabelPlan
    #: How often training uses each label.
    counts: Counter[str]


def read_data(
    files: Mapping[str, Sequence[PathLike]], task: Task, known: Sequence[str], dev_share: float
) -> Data:
    """`files` has the files of each part. `known` are the labels of the starting model."""
    used: Counter[str] = Counter()
    places: dict[str, tuple[str, str]] = {}
    parts: dict[str, list[Abstract]] = {name: [] for name, paths in files.items() if paths}
    for name in parts:
        for path in files[name]:
            before = used.total()
            for abstract, place in read_corpus(path):
                try:
                    labels = task.labels_of(abstract)
                except InputError as error:
                    raise error.at(path, place) from None
                used.update(labels)
                places |= {label: (str(path), place) for label in labels if label not in places}
                parts[name].append(abstract)
            if used.total() == before:
                raise InputError("has no labels to learn from or to score against", str(path))
    first = str(files["train"][0])
    plan = LabelPlan.of(used, known)
    if len(plan.labels) > _MOST_LABELS:
        raise InputError(f"has {len(plan.labels):,} labels, and the limit is {_MOST_LABELS}", first)
    for spelling, label in plan.spellings.items():
        if plan.is_new and spelling != label:
            logger.warning("%s, %s: read the label %r as %r", *places[spelling], spelling, label)
    _warn_of_slips(used, plan, known, places)

    parts = {
        name: [Abstract.from_record(task.record_of(each, plan.spellings)) for each in abstracts]
        for name, abstracts in parts.items()
    }
    parts = _with_dev(_without_scored(parts, first), task, dev_share)
    counts = Counter(label for each in parts["train"] for label in task.labels_of(each))
    for label in dict.fromkeys(plan.spellings.values()):
        if plan.is_new and not counts[label]:
            where = places.get(label) or (first, "held out")
            logger.warning("%s, %s: the label %r is in no training abstract", *where, label)
    return Data(parts, plan, counts)


def _warn_of_slips(
    used: Counter[str], plan: LabelPlan, known: Sequence[str], places: Mapping[str, tuple[str, str]]
) -> None:
    """One mistyped cell would otherwise be a label of its own, and make the label set a new one."""
    counts = Counter(plan.spellings[label] for label in used.elements())
    common = {
        label_key(each): each for each in (*known, *counts) if each in known or counts[each] > _RARE
    }
    for spelling, label in plan.spellings.items():
        if counts[label] <= _RARE and label_key(label) not in common:
            for near in difflib.get_close_matches(label_key(label), common, n=1, cutoff=0.8):
                message = "%s, %s: the rare label %r is kept; is it a slip for %r?"
                logger.warning(message, *places[spelling], spelling, common[near])


def _without_scored(parts: dict[str, list[Abstract]], file: str) -> dict[str, list[Abstract]]:
    scored = OverlapIndex()
    for abstract in [*parts.get("dev", ()), *parts.get("test", ())]:
        scored.add(abstract)
    train = [abstract for abstract in parts["train"] if abstract not in scored]
    if not train:
        raise InputError("has no abstract that is not also in the dev or test file", file)
    if count := len(parts["train"]) - len(train):
        logger.warning("%s: left out %d abstracts that the dev or test file has too", file, count)
    return parts | {"train": train}


def _with_dev(
    parts: dict[str, list[Abstract]], task: Task, share: float
) -> dict[str, list[Abstract]]:
    if "dev" in parts:
        return parts
    # An abstract with no label at all can score nothing, so it must not be all of dev.
    labelled = [each for each in parts["train"] if task.labels_of(each)]
    dev = split(labelled, {"dev": share})["dev"]
    if not dev:
        logger.warning("one abstract is too few to hold any out: dev is the training abstract")
        return parts | {"dev": parts["train"]}
    held_out = OverlapIndex()
    for abstract in dev:
        held_out.add(abstract)
    chosen = set(map(id, labelled)) - set(map(id, dev))
    train = [each for each in parts["train"] if id(each) in chosen or each not in held_out]
    return parts | {"train": train, "dev": dev}
