"""The settings that `tune` may try, and the order in which it tries them."""

from __future__ import annotations

import itertools
import json
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from pico_allen.errors import InputError
from pico_allen.experiments.configs import Config

Values = dict[str, Any]

_RANGE_FORM = 'a list of choices, or a range such as {"low": 0.001, "high": 0.1, "log": true}'
_RANGE_KEYS = {"low", "high", "log", "step", "type"}
_FIXED = {"validation_data_path", "test_data_path", "evaluate_on_test"}
_REDRAWS = 20


def _distribution(key: str, entry: Any) -> Any:
    from optuna import distributions

    if isinstance(entry, list) and entry:
        # Choices may be lists or objects, which Optuna knows by their JSON.
        return distributions.CategoricalDistribution([json.dumps(choice) for choice in entry])
    if not isinstance(entry, dict) or not {"low", "high"} <= entry.keys() <= _RANGE_KEYS:
        raise InputError(f"'{key}' must be {_RANGE_FORM}")
    settings = dict(entry)
    kind = settings.pop("type", "float")
    numbers = {"int": (int,), "float": (int, float)}.get(str(kind))
    if numbers is None:
        raise InputError(f'the type of \'{key}\' must be "int" or "float"')
    for name, value in settings.items():
        if type(value) not in ((bool,) if name == "log" else numbers):
            wanted = "true or false" if name == "log" else f"a number of type {kind}"
            raise InputError(f"the '{name}' of '{key}' must be {wanted}")
    try:
        make = distributions.IntDistribution if kind == "int" else distributions.FloatDistribution
        return make(**settings)
    except ValueError as error:
        raise InputError(f"'{key}': {error}") from None


def with_values(config: Config, values: Values) -> Config:
    """`config` with a trial's values. A key may name several settings, joined by commas."""
    from allennlp.common.params import with_overrides

    for key, value in values.items():
        for name in map(str.strip, key.split(",")):
            parent: Any = config
            try:
                for part in name.split(".")[:-1]:
                    parent = parent[int(part) if isinstance(parent, list) else part]
                config = with_overrides(config, {name: value})
            except (LookupError, TypeError, ValueError):
                raise InputError(f"the config has no place for '{name}'") from None
    return config


@dataclass
class SearchSpace:
    """
    # Parameters

    entries : `Mapping[str, Any]`
        For each dotted config key, a list of choices or a range.
    """

    entries: Mapping[str, Any]

    def __post_init__(self) -> None:
        if not self.entries:
            raise InputError(f"the space is empty; give each config key {_RANGE_FORM}")
        for name in (name.strip() for key in self.entries for name in key.split(",")):
            if name in _FIXED:
                raise InputError(f"'{name}' cannot be tuned: trials are compared on one dev set")
        self._distributions = {key: _distribution(key, part) for key, part in self.entries.items()}

    def check_against(self, config: Config) -> None:
        """Raise if a key leads nowhere in `config`."""
        first = {k: v[0] if isinstance(v, list) else v["low"] for k, v in self.entries.items()}
        with_values(config, first)

    def grid_size(self) -> int:
        for key, entry in self.entries.items():
            if not isinstance(entry, list):
                raise InputError(f"'{key}' is a range, so there is no grid; give --trials N")
        return math.prod(map(len, self.entries.values()))

    def grid(self) -> Iterator[Values]:
        for choices in itertools.product(*self.entries.values()):
            yield dict(zip(self.entries, choices, strict=True))

    def sample(
        self, history: Sequence[tuple[Values, float | None]], *, sampler: str, seed: int
    ) -> Values:
        """
        The next trial, given earlier ones with their scores (higher is better; `None` if not yet
        known). The study is rebuilt from these each time, so resuming needs no other state.
        """
        import optuna

        optuna.logging.set_verbosity(optuna.logging.ERROR)
        kind = {"tpe": optuna.samplers.TPESampler, "random": optuna.samplers.RandomSampler}[sampler]
        own_seed = (seed * 1_000_003 + len(history)) % 2**32
        study = optuna.create_study(direction="maximize", sampler=kind(seed=own_seed))
        listed = {key for key, entry in self.entries.items() if isinstance(entry, list)}
        for values, score in history:
            if score is not None:
                params = {k: json.dumps(v) if k in listed else v for k, v in values.items()}
                study.add_trial(
                    optuna.trial.create_trial(
                        params=params, distributions=self._distributions, value=score
                    )
                )
        for _ in range(_REDRAWS):  # Training is seeded, so a repeated trial would teach nothing.
            params = study.ask(self._distributions).params
            values = {k: json.loads(params[k]) if k in listed else params[k] for k in self.entries}
            if all(values != earlier for earlier, _ in history):
                break
        return values
