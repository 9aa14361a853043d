"""The exception for faults in what a user gave us."""

from __future__ import annotations

from collections.abc import Callable, Sequence


class InputError(ValueError):
    """
    A fault in the user's input. Commands print it as one line and exit non-zero.

    # Parameters

    cause : `str`
        What is wrong and, where known, how to put it right.
    file : `str`, optional
        The file or URL at fault.
    place : `str`, optional
        Where in it, such as `"line 12"` or `"record 3"`.
    """

    def __init__(self, cause: str, file: str | None = None, place: str | None = None) -> None:
        super().__init__(cause, file, place)
        self.cause = cause
        self.file = file
        self.place = place

    def at(self, file: object = None, place: str | None = None) -> InputError:
        """The same fault, with the file and place filled in where it had none."""
        name = self.file or (None if file is None else str(file))
        return InputError(self.cause, name, self.place or place)

    def __str__(self) -> str:
        where = ", ".join(part for part in (self.file, self.place) if part)
        cause = " ".join(self.cause.split())
        return f"{where}: {cause}" if where else cause


class ColumnError(InputError):
    """
    It is not clear which column or key of a file holds the abstracts or the titles.

    `columns` are the names that `abstract_column` and `title_column` can take.
    """

    def __init__(
        self,
        cause: str,
        file: str | None = None,
        place: str | None = None,
        columns: Sequence[str] = (),
    ) -> None:
        super().__init__(cause, file, place)
        self.columns = list(columns)

    def at(self, file: object = None, place: str | None = None) -> InputError:
        placed = super().at(file, place)
        return ColumnError(placed.cause, placed.file, placed.place, self.columns)


#: A caller's function that is told of a problem or a warning.
OnFault = Callable[[InputError], None]
