"""Time one `allennlp` command from start to exit, and take its peak memory."""

import subprocess
import sys
import time
from pathlib import Path

# A child's peak memory starts from its parent's, so a small process stands in between.
_MEASURE = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True); "
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def measure(*arguments: object) -> tuple[float, float]:
    """The command's seconds, and its largest process's peak memory in MB."""
    allennlp = Path(sys.executable).with_name("allennlp")
    command = [sys.executable, "-c", _MEASURE, *map(str, (allennlp, *arguments))]
    start = time.perf_counter()
    finished = subprocess.run(command, capture_output=True, text=True, check=False)
    seconds = time.perf_counter() - start
    if finished.returncode:
        sys.exit(finished.stderr)
    return seconds, int(finished.stdout.split()[-1]) / (1e6 if sys.platform == "darwin" else 1e3)
