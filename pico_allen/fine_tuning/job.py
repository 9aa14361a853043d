"""Fine-tuning from start to end: read, train, and score before and after."""

import copy
import json
import logging
import os
import shutil
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from allennlp.commands.train import train_model
from allennlp.common import Params
from allennlp.common.checks import check_for_gpu
from allennlp.common.params import parse_overrides, with_overrides
from allennlp.data import Vocabulary
from allennlp.models import Archive, load_archive
from allennlp.predictors import Predictor

from pico_allen import pretrained
from pico_allen.archives import provenance
from pico_allen.dataset_readers.labels_field import NAMESPACE
from pico_allen.errors import InputError
from pico_allen.experiments.tables import Table, percent
from pico_allen.files import PathLike, write_text
from pico_allen.fine_tuning.config import START_VOCABULARY, model_config, training_config
from pico_allen.fine_tuning.data import Data, read_data
from pico_allen.fine_tuning.label_plan import closest_labels
from pico_allen.fine_tuning.tasks import PhraseTask, Record, SentenceTask, Task
from pico_allen.models.abstract_tagger import AbstractTagger
from pico_allen.models.phrase_tagger import PhraseTagger
from pico_allen.text.abstract import Abstract
from pico_allen.training.logs import restoring_logs

logger = logging.getLogger(__name__)

EPOCHS = 10
DEV_SHARE = 0.15
# Enough to tell which old label each new one resembles.
_ABSTRACTS_TO_MATCH = 500


@dataclass
class FineTuned:
    """
    What fine-tuning made.

    # Parameters

    archive : `Path`
        The new model, for `pico_allen.load`.
    labels : `list[str]`
    before, after : `dict[str, dict[str, float]]`
        The scores of the starting model and the new one on "dev" and, if given, "test".
    sizes : `dict[str, int]`
        The abstracts in each part.
    """

    archive: Path
    labels: list[str]
    before: dict[str, dict[str, float]]
    after: dict[str, dict[str, float]]
    sizes: dict[str, int]

    def __str__(self) -> str:
        tables = []
        for part, after in self.after.items():
            caption = f"F1 in percent on {self.sizes[part]:,} {part} abstracts."
            if part == "dev":
                caption += " They chose the epoch, so 'after' runs a little high."
            before = self.before[part]
            rows = [[name, percent(before[name]), percent(after[name])] for name in after]
            tables.append(Table(caption, ["metric", "before", "after"], rows).markdown())
        return "\n".join(tables)


def fine_tune(
    start: PathLike,
    files: Mapping[str, Sequence[PathLike]],
    folder: PathLike,
    *,
    epochs: int = EPOCHS,
    dev_share: float = DEV_SHARE,
    multi_label: bool = False,
    seed: int | None = None,
    cuda_device: int | None = None,
    overrides: str | Mapping[str, Any] = "",
    force: bool = False,
    recover: bool = False,
    include_package: Sequence[str] = (),
) -> FineTuned:
    """Train `start` on `files["train"]`. `pico_allen.fine_tune` describes the arguments."""
    if not 0 < dev_share < 1:
        raise InputError(f"the dev share must lie between 0 and 1, not {dev_share}")
    path, folder = _lasting_name(start), Path(os.path.abspath(folder))
    sources = [os.fspath(each) for part in files.values() for each in part]
    _check_folder(folder, [path, *sources], force, recover)
    changes = parse_overrides(overrides if isinstance(overrides, str) else json.dumps(overrides))
    device = cuda_device if cuda_device is not None else 0 if torch.cuda.is_available() else -1
    check_for_gpu(device)
    archive = load_archive(path, cuda_device=device)
    task = _task_of(archive, os.fspath(start), multi_label)
    data = read_data(files, task, archive.model.labels, dev_share)
    plan, scored = data.plan, [part for part in ("dev", "test") if part in data.parts]

    similar: dict[str, str] = {}
    read_as: dict[str, str] = {}
    if plan.is_new:
        sample = data.parts["train"][:_ABSTRACTS_TO_MATCH]
        pairs = zip(sample, _predictions(archive, sample), strict=True)
        similar, read_as = closest_labels(each for pair in pairs for each in task.meetings(*pair))
    before = {
        part: [task.renamed(each, read_as) for each in _predictions(archive, data.parts[part])]
        for part in scored
    }
    unmarked = [label for label in plan.labels if not (plan.is_new or data.counts[label])]
    model = model_config(archive, path, plan, similar, unmarked, _most_labels(task, data))
    config = training_config(archive, model, task, plan.labels, folder, epochs)
    config["trainer"]["cuda_device"] = device
    if "test" in scored:
        config |= {"test_data_path": str(folder / "test.jsonl"), "evaluate_on_test": True}
    if seed is not None:
        config |= dict.fromkeys(("random_seed", "numpy_seed", "pytorch_seed"), seed)
    params = Params(with_overrides(config, changes))
    _describe(data, similar, unmarked)

    if not recover:
        _lay_out(folder, params, data, archive.model.vocab)
        provenance.record_inputs(folder, sources)
    elif not _holds(folder, data):
        raise InputError("was begun on other data; give --force to start again", str(folder))
    del archive
    with restoring_logs():
        # The folder already holds the data, and only a recovered run may start in such a one.
        train_model(params, folder, recover=True, include_package=list(include_package))
    for checkpoint in folder.glob("*_state_e*_b*.th"):
        checkpoint.unlink()

    tuned = load_archive(folder / "model.tar.gz", cuda_device=device)
    after = {part: _predictions(tuned, data.parts[part]) for part in scored}
    scores: dict[str, dict[str, dict[str, float]]] = {}
    for when, found in (("before", before), ("after", after)):
        for part in scored:
            write_text(folder / f"{part}_{when}.jsonl", _lines(found[part]))
        scores[when] = {p: task.scores(data.parts[p], found[p], plan.labels) for p in scored}
    write_text(folder / "scores.json", json.dumps(scores, indent=2) + "\n")
    sizes = {part: len(abstracts) for part, abstracts in data.parts.items()}
    return FineTuned(folder / "model.tar.gz", plan.labels, scores["before"], scores["after"], sizes)


def _lasting_name(start: PathLike) -> str:
    """A name for the starting model that holds in any working folder."""
    is_bundled = isinstance(start, str) and start in pretrained.NAMES
    return os.path.abspath(start) if os.path.exists(start) and not is_bundled else os.fspath(start)


def _check_folder(folder: Path, inputs: Sequence[PathLike], force: bool, recover: bool) -> None:
    name = str(folder)
    if force and recover:
        raise InputError("give --force or --recover, not both")
    if recover and not (folder / START_VOCABULARY).is_dir():
        raise InputError("holds no fine-tuning to recover", name)
    if folder.exists() and not folder.is_dir():
        raise InputError("is a file; give a folder for the new model", name)
    if recover or not (folder.exists() and any(folder.iterdir())):
        return
    if not force:
        raise InputError("is not empty; give --force to replace it, or --recover to go on", name)
    if not (folder / "config.json").exists():
        raise InputError("is not a training folder, so --force will not delete it", name)
    for each in inputs:
        if os.path.exists(each) and Path(each).resolve().is_relative_to(folder.resolve()):
            raise InputError(f"holds {each}, which --force would delete; choose another", name)


def _task_of(archive: Archive, name: str, multi_label: bool) -> Task:
    if isinstance(archive.model, AbstractTagger):
        return SentenceTask(multi_label or archive.model.is_multi_label)
    if not isinstance(archive.model, PhraseTagger):
        raise InputError("labels neither sentences nor phrases; use `allennlp train` for it", name)
    if multi_label:
        raise InputError("finds phrases, which may overlap already; leave out --multi-label", name)
    return PhraseTask()


def _most_labels(task: Task, data: Data) -> int | None:
    if not isinstance(task, SentenceTask):
        return None
    sizes = [len(labels or ()) for each in data.parts["train"] for labels in each.labels or ()]
    if task.multi_label:
        return max(2, *sizes)
    if several := sum(size > 1 for size in sizes):
        logger.warning(
            "%d training sentences have several labels, and any one of them will count as right; "
            "give --multi-label to learn them all",
            several,
        )
    return None


def _predictions(archive: Archive, abstracts: Sequence[Abstract]) -> list[Record]:
    predictor = Predictor.from_archive(archive, extra_args={"ignore_headings": True})
    return predictor.predict([abstract.record for abstract in abstracts])


def _describe(data: Data, similar: Mapping[str, str], unmarked: Sequence[str]) -> None:
    sizes = ", ".join(f"{len(abstracts):,} {part}" for part, abstracts in data.parts.items())
    counts = ", ".join(f"{label} {count:,}" for label, count in data.counts.items())
    lines = [f"Abstracts: {sizes}. Labels in training: {counts}."]
    if data.plan.is_new:
        starts = (f"{label} from {similar.get(label, 'nothing')}" for label in data.plan.labels)
        lines.append(f"These replace the model's labels. Their weights start: {', '.join(starts)}.")
    elif unmarked:
        lines.append(f"The model also keeps {', '.join(unmarked)}, which training does not use.")
    print(*lines, sep="\n", file=sys.stderr, flush=True)


def _lines(records: Iterable[Record]) -> str:
    return "".join(json.dumps(record) + "\n" for record in records)


def _holds(folder: Path, data: Data) -> bool:
    wanted = {
        folder / f"{part}.jsonl": _lines(each.record for each in abstracts)
        for part, abstracts in data.parts.items()
    }
    return all(path.is_file() and path.read_text("utf-8") == text for path, text in wanted.items())


def _lay_out(folder: Path, params: Params, data: Data, old: Vocabulary) -> None:
    """Write the config, the data, and the starting model's vocabulary with the new labels."""
    if folder.exists() and any(folder.iterdir()):
        shutil.rmtree(folder)
    write_text(folder / "config.json", json.dumps(params.params, indent=4))
    for part, abstracts in data.parts.items():
        write_text(folder / f"{part}.jsonl", _lines(each.record for each in abstracts))
    vocabulary = copy.deepcopy(old)
    del vocabulary._token_to_index[NAMESPACE], vocabulary._index_to_token[NAMESPACE]
    vocabulary.add_tokens_to_namespace(data.plan.labels, NAMESPACE)
    vocabulary.save_to_files(str(folder / START_VOCABULARY))
