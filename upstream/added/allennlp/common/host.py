"""All that this AllenNLP knows of pico_allen, the package that carries it."""

import os
from importlib import import_module

from pico_allen.commands.console import console_level, wants_tracebacks
from pico_allen.errors import InputError
from pico_allen.files import whole_file

__all__ = [
    "InputError",
    "console_level",
    "import_components",
    "resolve_archive",
    "wants_tracebacks",
    "whole_file",
]

#: A Jsonnet external variable whose name starts so reads as "" when it is not set.
OPTIONAL_VARIABLE_PREFIX = "PICO_"


def import_components() -> None:
    """Register pico_allen's models, readers and other components."""
    import_module("pico_allen.components")


def resolve_archive(name_or_path: str | os.PathLike[str]) -> str:
    """The path of the bundled model of that name. A path or URL stays as it is."""
    return import_module("pico_allen.pretrained").resolve(os.fspath(name_or_path))
