"""Import the user's own components, in a command and in each of its workers."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from pico_allen.errors import InputError


def import_plugins() -> bool:
    """Import what AllenNLP's plugins files list, and say whether there is such a file."""
    files = (Path(".allennlp_plugins"), Path("~/.allennlp/plugins"))
    if not any(os.path.isfile(os.path.expanduser(file)) for file in files):
        return False
    import_module("allennlp.common.plugins").import_plugins()
    return True


def include(packages: Sequence[str]) -> None:
    """Import the packages of `--include-package`, with their submodules."""
    for package in packages:
        if not all(part.isidentifier() for part in package.split(".")):
            raise InputError(f"--include-package takes a name to import, not {package!r}")
        try:
            import_module("allennlp.common.util").import_module_and_submodules(package)
        except ModuleNotFoundError as error:
            raise InputError(f"--include-package {package}: {error}") from error
    # So that worker processes can import a package that lies in the current folder.
    if packages and os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())
