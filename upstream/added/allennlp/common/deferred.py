"""Libraries that are imported on first use, because they are slow to import or optional."""

import sys
from importlib import import_module
from typing import Any

from allennlp.common.checks import ConfigurationError

_PIP_NAMES = {"sklearn": "scikit-learn"}


class Deferred:
    """
    Stands in for a module, or for a callable in it, until it is used.

    # Parameters

    module : `str`
        The module's full name.
    attribute : `str`, optional
        The name in that module to stand in for.
    """

    def __init__(self, module: str, attribute: str | None = None) -> None:
        self._module = module
        self._attribute = attribute

    def _target(self) -> Any:
        library = self._module.partition(".")[0]
        try:
            module = import_module(self._module)
        except ModuleNotFoundError as error:
            if error.name != library:
                raise
            name = _PIP_NAMES.get(library, library)
            raise ConfigurationError(
                f"this AllenNLP component needs {name}, which is optional: pip install {name}"
            ) from error
        return module if self._attribute is None else getattr(module, self._attribute)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") and name != "__version__":
            raise AttributeError(name)
        return getattr(self._target(), name)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self._target()(*args, **kwargs)


def is_spacy_token(value: object) -> bool:
    """Whether `value` is a spaCy token. There can be none until spaCy has been imported."""
    tokens = sys.modules.get("spacy.tokens")
    return tokens is not None and isinstance(value, tokens.Token)
