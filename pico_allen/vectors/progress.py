"""Show how far the training of word vectors has got, on standard error."""

from typing import Self

from rich.console import Console
from rich.progress import Progress


class TrainingProgress:
    """A bar on a terminal, and in a log a line for each tenth of the training."""

    def __init__(self) -> None:
        self._console = Console(stderr=True, highlight=False)
        self._bar = Progress(
            console=self._console, transient=True, disable=not self._console.is_terminal
        )
        self._task = self._bar.add_task("Reading", total=None)
        self._records = 0
        self._tenths = 0

    def __enter__(self) -> Self:
        self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if not self._bar.disable:  # Even a disabled bar prints an empty line as it stops.
            self._bar.stop()

    def record_read(self) -> None:
        self._records += 1
        if self._records % 100 == 0:
            self._bar.update(self._task, description=f"Read {self._records:,} records")

    def trained(self, share: float) -> None:
        self._bar.update(self._task, description="Training", total=1, completed=share)
        if self._bar.disable and int(10 * share) > self._tenths:
            self._tenths = int(10 * share)
            self._console.print(f"Training: {share:.0%}")
