"""A paper's volume, issue and pages."""

from __future__ import annotations

import re
from typing import NamedTuple

_RANGE = re.compile(r"(?:pp?\.? ?(?=[0-9]+ ?[-–]))?([^\s,;-]+?) ?(?:-+|[‐‑–—−]) ?([^\s,;]+?)\.?")
_NUMBERED = re.compile(r"([A-Za-z]*)([0-9]+)")
_PAGES = r"[A-Za-z]{0,4}[0-9][\w.]{0,20}?(?:-\w{1,12})?"
# PubMed's ";12(3):101-8." and Ovid's ". 12(3):101-8,"; then Embase's, on Ovid and on its own site.
_CITED = (
    re.compile(
        rf"[;.] ?([0-9][\w ]{{0,15}}?)(?:\(([^()]{{1,25}})\))?:({_PAGES})(?:[.,;](?: |$)|$)"
    ),
    re.compile(r"\. ([0-9]{1,4}) (?:\((?!pp |no )([^()]{1,25})\) )?\((?:pp ([\w-]+)|no pagin)"),
    re.compile(rf"\([12][0-9]{{3}}\) ([0-9]{{1,4}})(?::([\w -]{{1,20}}?))? \(({_PAGES})\)"),
)


class Pagination(NamedTuple):
    """Where in its journal a paper is. `pages` is as `Citation` describes it."""

    volume: str = ""
    issue: str = ""
    pages: str = ""


def pagination(
    volume: str = "", issue: str = "", pages: str = "", last_page: str = "", *, cited: str = ""
) -> Pagination:
    """
    `pages` is a range, a first page or an article number. `cited` is a citation in words, which
    is used if there is nothing else.
    """
    if not (volume or pages):
        found = next(filter(None, (each.search(cited[:600]) for each in _CITED)), None)
        volume, issue, pages = found.groups("") if found else ("", issue, "")
    first, last = split_pages(" ".join((pages or last_page).split()))
    last = _in_full(first, last or last_page.strip())
    pages = f"{first}-{last}" if first and last not in ("", "+", first) else first
    return Pagination(volume.strip(), issue.strip(), pages)


def split_pages(pages: str) -> tuple[str, str]:
    """The first page and the last, which is `""` unless `pages` starts with a range."""
    found = _RANGE.fullmatch(re.split("[,;]", pages[:100])[0].strip())
    return (found[1], _in_full(found[1], found[2])) if found else (pages, "")


def _in_full(first: str, last: str) -> str:
    """MEDLINE writes 101-108 as 101-8, and S14-S19 as S14-9."""
    start = _NUMBERED.fullmatch(first)
    if start and last.isdecimal():
        return start[1] + start[2][: max(0, len(start[2]) - len(last))] + last
    return last
