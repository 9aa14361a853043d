"""Warn where test abstracts were also trained on."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from pico_allen.errors import InputError
from pico_allen.experiments.configs import Config, excluded_paths, paths_in
from pico_allen.experiments.storage import read_json
from pico_allen.formats.readers.corpus import read_corpus
from pico_allen.record.terminal import warn
from pico_allen.text.abstract import Abstract
from pico_allen.text.same_text import OverlapIndex

SUMMARY = "summary.json"


def _index(paths: Iterable[str], dropping: OverlapIndex | None = None) -> OverlapIndex:
    index = OverlapIndex()
    for path in paths:
        for abstract, _ in read_corpus(path):
            if dropping is None or abstract not in dropping:
                index.add(abstract)
    return index


def _warn(count: int, total: int, source: str) -> int:
    if count:
        warn(
            f"train/test overlap: {count} of {total} test abstracts are also in the training data "
            f"({source}), so the scores are optimistic"
        )
    return count


def overlap_with_files(test: Sequence[Abstract], train_paths: Sequence[str]) -> int:
    """How many of `test` are in those corpora, by id or text. Any at all gets a warning."""
    index = _index(train_paths)
    return _warn(sum(abstract in index for abstract in test), len(test), ", ".join(train_paths))


def overlap_with_config(test: Sequence[Abstract], config: Config) -> int:
    """The same for a config's training data, less what its reader excludes."""
    paths = paths_in(config.get("train_data_path"))
    index = _index(paths, _index(excluded_paths(config.get("dataset_reader"))))
    return _warn(sum(abstract in index for abstract in test), len(test), ", ".join(paths))


def overlap_with_run(test: Sequence[Abstract], folder: Path) -> int | None:
    """The same for a run's or a cross-validation's folder. `None` if its data has moved."""
    if (folder / SUMMARY).exists():
        summary = read_json(folder / SUMMARY)
        if summary.get("protocol") == "folds":
            return 0  # Each fold has its own training part, and duplicates stay together.
        folder = next(folder.glob("seed_*"), folder)
    if not (folder / "config.json").exists():
        raise InputError("is not the folder of a training run: no config.json", os.fspath(folder))
    try:
        return overlap_with_config(test, read_json(folder / "config.json"))
    except InputError as error:
        warn(f"the training data of {folder} was not checked (name it with --train): {error}")
        return None


def find_overlap(
    test: Sequence[Abstract], train_paths: Sequence[str], folders: Sequence[Path]
) -> int | None:
    """Check `train_paths`, or else the runs' configs. `None` if there was nothing to check."""
    if train_paths:
        return overlap_with_files(test, train_paths)
    counts = [overlap_with_run(test, folder) for folder in folders]
    return max((count for count in counts if count is not None), default=None)
