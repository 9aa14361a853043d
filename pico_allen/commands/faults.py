"""What the `allennlp` command shows on standard error: logs, and faults as one line."""

from __future__ import annotations

import logging
import os
import sys

from pico_allen.errors import InputError
from pico_allen.log_level import console_level


def set_up_logging() -> None:
    """Send logs to standard error, and hold the Hugging Face libraries to the same quiet."""
    level = console_level()
    logging.basicConfig(level=level, format="%(levelname)s - %(name)s - %(message)s")
    logging.getLogger("filelock").setLevel(logging.WARNING)
    # Environment variables need no import of these libraries, and reach worker processes.
    if level >= logging.WARNING:
        os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
        os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    if not sys.stderr.isatty():
        os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")


def describe_fault(error: BaseException, config: object = None) -> str | None:
    """
    One line for a fault that the user can mend. `None` for anything else, which is a bug and
    keeps its traceback.

    # Parameters

    error : `BaseException`
        What was raised.
    config : `object`, optional
        The config file that the command was given, to name beside a fault in a config.
    """
    # Importing this would import torch. Until it has been imported, nothing can raise its error.
    checks = sys.modules.get("allennlp.common.checks")
    if isinstance(error, InputError):
        line = str(error)
    elif checks is not None and isinstance(error, checks.ConfigurationError):
        line = f"{config}: {error}" if config else str(error)
    elif isinstance(error, OSError) and error.filename is not None:
        line = f"{error.filename}: {error.strerror}"
    elif isinstance(error, OSError | UnicodeDecodeError):
        line = str(error)
    else:
        return None
    return " ".join(line.split())
