"""The bundled models. Importing this module does not import torch."""

import os
from pathlib import Path

NAMES = ("roles", "pico", "phrases")


def resolve(name_or_path: str | os.PathLike[str]) -> str:
    """
    The archive that a bundled model's name stands for. Anything else comes back as it is.

    A name always means the bundled model; `./roles` means a file or folder called `roles`.
    """
    if isinstance(name_or_path, str) and name_or_path in NAMES:
        return str(Path(__file__).with_name(f"{name_or_path}.tar.gz"))
    return os.fspath(name_or_path)
