"""Jsonnet configs: our parts to import, optional variables, overrides that add keys, and errors."""

import copy
import functools
import json
import re
from collections.abc import Callable
from typing import Any

from allennlp.common import params

from pico_allen import shipped_configs
from pico_allen.errors import InputError

#: A Jsonnet external variable whose name starts so reads as "" when it is not set.
OPTIONAL_VARIABLE_PREFIX = "PICO_"


def evaluate_file(filename: str, *, ext_vars: dict[str, str]) -> str:
    """A config file, as JSON."""
    return _evaluate(params.evaluate_file.__wrapped__, [filename], ext_vars, filename)


def evaluate_snippet(filename: str, text: str, *, ext_vars: dict[str, str]) -> str:
    """The text of `--overrides`, as JSON."""
    return _evaluate(params.evaluate_snippet.__wrapped__, [filename, text], ext_vars, "--overrides")


@functools.cache
def _shipped_variables() -> set[str]:
    """Those that our own configs read. Finding each by its error would evaluate them again."""
    texts = (path.read_text(encoding="utf-8") for path in shipped_configs.FOLDER.glob("*/*sonnet"))
    return set(re.findall(rf"extVar\('({OPTIONAL_VARIABLE_PREFIX}\w+)'\)", "".join(texts)))


def _evaluate(
    evaluate: Callable[..., str], source: list[str], ext_vars: dict[str, str], name: str
) -> str:
    ext_vars = dict.fromkeys(_shipped_variables(), "") | ext_vars
    try:
        text = evaluate(*source, ext_vars=ext_vars, jpathdir=str(shipped_configs.FOLDER))
        content = json.loads(text)
    except (RuntimeError, ValueError) as error:
        unset = re.search(r"undefined external variable: (\S+)", str(error), re.IGNORECASE)
        if not (unset and unset[1].startswith(OPTIONAL_VARIABLE_PREFIX)) or unset[1] in ext_vars:
            raise InputError(_describe(error), name) from error
        return _evaluate(evaluate, source, ext_vars | {unset[1]: ""}, name)
    if not isinstance(content, dict):
        raise InputError('must be an object, such as {"trainer": ...}', name)
    return text


def _describe(error: Exception) -> str:
    """Jsonnet's message, and the innermost place of the trace that follows it."""
    cause, *trace = str(error).strip().split("\n\t")
    cause = re.sub(r"^(STATIC|RUNTIME) ERROR: :?", "", cause)
    places = [line.split("\t")[0] for line in trace if re.search(r":\(?\d", line)]
    where = f" (at {places[0].lstrip(':')})" if places else ""
    return f"Jsonnet error: {cause}{where}"


def with_overrides(original: Any, overrides_dict: dict[str, Any], prefix: str = "") -> Any:
    """A copy of `original` with each dotted key set. Missing parents are added."""
    if not isinstance(original, dict | list):
        raise InputError(
            f"overrides for '{prefix[:-1]}.*' expected list or dict in original, "
            f"found {original!r} instead"
        )
    merged: Any = copy.deepcopy(original)
    dotted = [key for key in original if "." in str(key)] if isinstance(original, dict) else []
    for name in dict.fromkeys(dotted + [key.partition(".")[0] for key in overrides_dict]):
        below = {
            key.removeprefix(f"{name}."): value
            for key, value in overrides_dict.items()
            if key.startswith(f"{name}.")
        }
        place: int | str = name
        if isinstance(merged, list):
            if name not in map(str, range(len(merged))):
                unused = [prefix + key for key in overrides_dict if key.partition(".")[0] == name]
                raise InputError(f"overrides dict contains unused keys: {unused}")
            place = int(name)
        if name in overrides_dict:
            merged[place] = copy.deepcopy(overrides_dict[name])
        elif below and (merged.get(name) if isinstance(merged, dict) else merged[place]) is None:
            merged[place] = {}
        if below:
            merged[place] = with_overrides(merged[place], below, f"{prefix}{name}.")
    return merged
