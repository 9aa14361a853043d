"""Read any input as abstracts, naming the place of each bad record."""

from collections.abc import Callable, Iterator
from typing import Any

from pico_allen.errors import InputError
from pico_allen.formats import expand, read
from pico_allen.formats.streams import display_name
from pico_allen.text.abstract import Abstract


def read_abstracts(
    path: str, *, on_problem: Callable[[InputError], None] | None = None, **options: Any
) -> Iterator[Abstract]:
    """Like `pico_allen.read`, but JSON records keep exactly their own keys."""
    names = set(map(display_name, expand([path])))
    for number, record in enumerate(read(path, on_problem=on_problem, **options), start=1):
        file, place = display_name(path), f"record {number}"
        source = record["source"]
        if isinstance(source, dict) and source.get("file") in names and source.get("line"):
            file, place = source["file"], f"line {source['line']}"
            if not source.get("fields"):
                del record["source"]
        try:
            yield Abstract.from_record(record)
        except InputError as error:
            if on_problem is None:
                raise error.at(file, place) from None
            on_problem(error.at(file, place))
