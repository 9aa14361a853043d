"""Search for the settings of a config that do best on its dev set."""

from __future__ import annotations

import json
import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pico_allen.errors import InputError
from pico_allen.experiments import configs
from pico_allen.experiments.configs import Config
from pico_allen.experiments.runs import Run
from pico_allen.experiments.search_space import SearchSpace, Values, with_values
from pico_allen.experiments.storage import VERSION, experiment_folder, read_json, write_json
from pico_allen.experiments.summary import spreads
from pico_allen.experiments.tables import Table, as_latex, as_markdown, percent
from pico_allen.experiments.workers import Workers
from pico_allen.files import PathLike, write_text
from pico_allen.record.terminal import say, warn

BEST_CONFIG = "best_config.json"
_TRIAL = "trial.json"


def _signed_metrics(metric: str | Sequence[str]) -> list[str]:
    """As in a trainer's `validation_metric`. Without a sign, losses go down and the rest up."""
    names = [metric] if isinstance(metric, str) else metric
    return [n if n.startswith(("+", "-")) else ("-" if "loss" in n else "+") + n for n in names]


@dataclass
class _Trial:
    folder: Path
    values: Values
    runs: list[Run]
    failure: str | None = None

    def save(self) -> None:
        content = {"version": VERSION, "values": self.values, "failure": self.failure}
        write_json(self.folder / _TRIAL, content)

    def dev(self) -> dict[str, float]:
        """Each dev metric, as its mean over the seeds."""
        figures = spreads([run.result()["dev"] for run in self.runs])
        return {name: spread["mean"] for name, spread in figures.items()}

    def score(self, metrics: Sequence[str]) -> float | None:
        """Higher is better. `None` while it is unfinished."""
        if self.failure:
            return -math.inf
        if not all(run.is_done() for run in self.runs):
            return None
        dev = self.dev()
        for metric in metrics:
            if metric[1:] not in dev:
                raise InputError(f"there is no dev metric '{metric[1:]}'; try {', '.join(dev)}")
        score = math.fsum(dev[name[1:]] * (1 if name[0] == "+" else -1) for name in metrics)
        return -math.inf if math.isnan(score) else score


def _open_trial(folder: Path, config: Config, values: Values, seeds: int | None) -> _Trial:
    config = with_values(config, values)
    runs = [
        Run(f"{folder.name}/{name}", folder / name, configs.for_run(config, seed))
        for seed in (range(1, seeds + 1) if seeds else [None])
        for name in ["run" if seed is None else f"seed_{seed}"]
    ]
    return _Trial(folder, values, runs)


def tuning_tables(summary: Mapping[str, Any]) -> list[Table]:
    """The trials, best first."""
    trials = summary["trials"]
    scores = [name for name in ("sentence_f1", "span_f1") if name in trials[0]["dev"]]
    others = [name[1:] for name in summary["metric"] if name[1:] not in scores]

    def cells(trial: Mapping[str, Any]) -> Iterator[str]:
        yield trial["name"]
        for value in trial["values"].values():
            yield f"{value:.4g}" if isinstance(value, float) else json.dumps(value).strip('"')
        dev = trial["dev"]
        for name in [*scores, *others]:
            if name not in dev:
                yield "failed"
            else:
                yield percent(dev[name]) if name in scores else f"{dev[name]:.4g}"

    header = ["trial", *trials[0]["values"], *(f"dev {name}" for name in [*scores, *others])]
    caption = f"Trials, best first by dev {' '.join(summary['metric'])}."
    return [Table(caption, header, [list(cells(trial)) for trial in trials])]


def _finish(
    folder: Path, config: Config, trials: Sequence[_Trial], metrics: list[str]
) -> dict[str, Any]:
    ranked = sorted(trials, key=lambda trial: -(trial.score(metrics) or 0.0))
    best = ranked[0]
    if best.failure:
        raise InputError(f"every trial failed; the first with: {best.failure}", str(folder))
    rows = [
        {
            "name": trial.folder.name,
            "values": trial.values,
            "dev": {} if trial.failure else trial.dev(),
            "failure": trial.failure,
        }
        for trial in ranked
    ]
    summary = {"version": VERSION, "metric": metrics, "best": rows[0], "trials": rows}
    write_json(folder / BEST_CONFIG, with_values(config, best.values))
    write_text(folder / "trials.md", as_markdown(tuning_tables(summary)))
    write_text(folder / "trials.tex", as_latex(tuning_tables(summary)))
    write_json(folder / "trials.json", summary)
    return summary


def tune(
    config: Config,
    space: SearchSpace,
    directory: PathLike,
    *,
    trials: int | None = None,
    sampler: str = "tpe",
    sampler_seed: int = 0,
    seeds: int | None = None,
    metric: str | None = None,
    workers: Workers | None = None,
) -> dict[str, Any]:
    """
    Train on every point of the grid or, given `trials`, on that many sampled ones. No run is told
    where the test data is. Returns what it writes to `trials.json`.
    """
    if not config.get("validation_data_path"):
        raise InputError("the config needs a 'validation_data_path' to select on")
    metrics = _signed_metrics(metric or config["trainer"].get("validation_metric", "-loss"))
    count = trials or space.grid_size()
    settings = {
        "protocol": f"{sampler} search with seed {sampler_seed}" if trials else "grid",
        "space": space.entries,
        "config": configs.without_device(config),
        "data_checksum": configs.checksums(config),
    }
    opened: dict[Path, _Trial] = {}

    def runs(folder: Path) -> Iterator[Run]:
        grid = None if trials else space.grid()
        for number in range(1, count + 1):
            home = folder / f"trial_{number:03d}"
            saved = read_json(home / _TRIAL) if (home / _TRIAL).exists() else {}
            values = next(grid) if grid else saved.get("values")
            if values is None:
                history = [(trial.values, trial.score(metrics)) for trial in opened.values()]
                values = space.sample(history, sampler=sampler, seed=sampler_seed)
            trial = opened[home] = _open_trial(home, config, values, seeds)
            trial.failure = saved.get("failure")
            trial.save()
            say(f"{home.name} of {count}: {json.dumps(values)}")
            yield from (run for run in trial.runs if not trial.failure)

    with experiment_folder(directory, settings) as folder:
        device = config["trainer"].get("cuda_device")
        with closing((workers or Workers()).carry_out(runs(folder), device)) as ended:
            for run, failure in ended:
                trial = opened[run.folder.parent]
                if failure:
                    trial.failure = failure.cause
                    trial.save()
                    warn(f"{run.name}: {failure.cause}")
                elif not trial.failure and trial.score(metrics) is not None:
                    scores = (f"{name[1:]} {trial.dev()[name[1:]]:.4f}" for name in metrics)
                    say(f"{trial.folder.name}: done, dev {', '.join(scores)}")
        return _finish(folder, config, list(opened.values()), metrics)
