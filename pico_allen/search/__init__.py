"""Search labelled abstracts by role, in an index that is one SQLite file."""

from pico_allen.search.hits import Hit
from pico_allen.search.index import Index
from pico_allen.search.query import QueryError

__all__ = ["Hit", "Index", "QueryError"]
