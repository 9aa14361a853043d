"""Say which key of a config is wrong, and what was probably meant."""

import difflib
import inspect
import re
import traceback
from collections.abc import Callable, Iterable
from typing import Any

import torch
from allennlp.common import Params, from_params
from allennlp.common.checks import ConfigurationError
from allennlp.common.registrable import _get_suggestion


class WrongValue(ConfigurationError, ValueError):
    """A value that a constructor refused."""


def unknown_key_error(key: str, known: Iterable[str], history: str, owner: str) -> Exception:
    """The error for a `key` that `owner` does not take. `history` is the path to it."""
    known = sorted(known)
    near = " or ".join(f'"{name}"' for name in difflib.get_close_matches(key, known, n=2))
    advice = f"did you mean {near}?" if near else f"it takes {', '.join(known) or 'no keys'}"
    return ConfigurationError(f'unknown key "{history}{key}" for {owner}; {advice}')


def unknown_type_error(base: Any, key: str, name: object) -> Exception:
    """The error for a `name` under which no subclass of `base` is registered."""
    available = sorted(base.list_available())
    if name is None:
        return ConfigurationError(f'key "{key}" is required: one of {", ".join(available)}')
    suggestion = _get_suggestion(str(name), available)
    return ConfigurationError(
        f'"{key}": there is no {base.__name__} named {name!r}'
        + (f"; did you mean {suggestion!r}?" if suggestion else ".")
        + f" Choose from {', '.join(available)}, or add your own with --include-package"
    )


def create_kwargs(
    constructor: Callable[..., Any], cls: type, params: Params, **extras: Any
) -> dict[str, Any]:
    """Refuse a mistyped key before anything is built, or it would show up as a missing one."""
    known = _parameters(cls, constructor)
    unknown = [key for key in params if key not in known]
    lacks_one = any(
        parameter.default is parameter.empty and name not in params and name not in extras
        for name, parameter in known.items()
    )
    if unknown and (lacks_one or not from_params.takes_kwargs(constructor)):
        raise unknown_key_error(unknown[0], known.keys() - extras, params.history, cls.__name__)
    return from_params.create_kwargs.__wrapped__(constructor, cls, params, **extras)


def call_constructor(
    constructor: Callable[..., Any],
    kwargs: dict[str, Any],
    *,
    cls: type,
    inspected: Callable[..., Any],
    history: str,
    extras: dict[str, Any],
) -> Any:
    """Build a component, and name its place in the config if it refuses an argument."""
    try:
        return constructor(**kwargs)
    except TypeError as error:
        # A constructor with **kwargs passed on a key that nothing takes.
        known = _parameters(cls, inspected).keys()
        for key in kwargs.keys() - known:
            if f"unexpected keyword argument '{key}'" in str(error):
                raise unknown_key_error(
                    key, known - extras.keys(), history, cls.__name__
                ) from error
        _raise_if_refused(error, cls, history)
        raise
    except re.error as error:
        key = history[:-1] or cls.__name__
        message = f'"{key}": {error.pattern!r} is not a regular expression: {error}'
        raise WrongValue(message) from error
    except (ValueError, AssertionError, LookupError) as error:
        # This is how torch refuses a dropout above 1, a negative rate and the like.
        is_torch = issubclass(cls, torch.nn.Module | torch.optim.Optimizer)
        if type(error) is ValueError and is_torch and history:
            raise WrongValue(f'"{history[:-1]}": {error}') from error
        _raise_if_refused(error, cls, history)
        raise


def _raise_if_refused(error: Exception, cls: type, history: str) -> None:
    """A stock part refuses its settings with whatever error comes first. In others it is a bug."""
    frames = traceback.walk_tb(error.__traceback__)
    modules = {cls.__module__, *(frame.f_globals.get("__name__", "") for frame, _ in frames)}
    is_stock = all(name.startswith(("allennlp", "torch.", __name__)) for name in modules)
    if is_stock and history and type(error).__module__ == "builtins":
        raise WrongValue(f'"{history[:-1]}": {str(error) or "its settings do not fit"}') from error


def _parameters(cls: type, constructor: Callable[..., Any]) -> dict[str, inspect.Parameter]:
    return {
        name: parameter
        for name, parameter in from_params.infer_params(cls, constructor).items()
        if name != "self" and parameter.kind != parameter.VAR_KEYWORD
    }
