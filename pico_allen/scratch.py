"""Temporary folders that last as long as the process."""

import os
import shutil
import tempfile
from pathlib import Path


def scratch_folder() -> Path:
    """A new, empty folder that is removed when this process exits."""
    # Unlike `atexit`, this also runs in `multiprocessing` workers, and never in a forked child.
    from multiprocessing.util import Finalize

    folder = os.path.realpath(tempfile.mkdtemp(prefix="allennlp-"))
    Finalize(None, shutil.rmtree, (folder,), {"ignore_errors": True}, exitpriority=0)
    return Path(folder)
