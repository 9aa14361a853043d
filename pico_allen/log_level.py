"""How much the user has asked to see on standard error."""

import logging
import os


def wants_tracebacks() -> bool:
    """Whether `ALLENNLP_DEBUG` is on."""
    return os.environ.get("ALLENNLP_DEBUG", "").lower() not in ("", "0", "false")


def console_level() -> int:
    """The lowest level of log message to show: `ALLENNLP_LOG_LEVEL`, or else WARNING."""
    if wants_tracebacks():
        return logging.DEBUG
    name = os.environ.get("ALLENNLP_LOG_LEVEL", "").upper()
    return logging.getLevelNamesMapping().get(name, logging.WARNING)
