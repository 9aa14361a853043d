"""The bundled models. Importing this module does not import torch."""

import os
from pathlib import Path

from pico_allen.pretrained.hub import fetch_if_named

NAMES = ("roles", "pico", "phrases")


def resolve(name_or_path: str | os.PathLike[str]) -> str:
    """
    The archive that a bundled model's name or a Hugging Face repository's stands for. Anything
    else comes back as it is.

    A name always means the bundled model; `./roles` means a file or folder called `roles`.
    """
    if isinstance(name_or_path, str) and name_or_path in NAMES:
        return str(Path(__file__).with_name(f"{name_or_path}.tar.gz"))
    return (
        fetch_if_named(name_or_path) if isinstance(name_or_path, str) else os.fspath(name_or_path)
    )
