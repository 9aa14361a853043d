"""Let training run inside a longer program, such as a notebook."""

import logging
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def restoring_logs() -> Iterator[None]:
    """Undo what `train_model` does to the process: its log handlers and its hooks."""
    root = logging.getLogger()
    handlers, level, hook = root.handlers[:], root.level, sys.excepthook
    on_terminate = signal.getsignal(signal.SIGTERM)
    try:
        yield
    finally:
        for handler in set(root.handlers) - set(handlers):
            handler.close()
        root.handlers, sys.excepthook = handlers, hook
        root.setLevel(level)
        if threading.current_thread() is threading.main_thread() and on_terminate is not None:
            signal.signal(signal.SIGTERM, on_terminate)
