"""
The one rule for whether two records are the same study, for `label`, `index` and the page.

In doubt they are not: a study listed twice is a nuisance, but one merged away is lost.
"""

from __future__ import annotations

from typing import NamedTuple

from pico_allen.pipeline import agreement
from pico_allen.pipeline.agreement import Titles
from pico_allen.pipeline.traits import Traits

_TITLE_WORDS = {
    Titles.SAME: "Same title",
    Titles.EXTENDED: "One title is longer",
    Titles.REWORDED: "Similar title",
    Titles.UNKNOWN: "",
    Titles.DIFFERENT: "Different title",
    Titles.COMPANIONS: "One title is another part, a comment or an erratum",
}


class Comparison(NamedTuple):
    """How two records compare: their titles, and the other details that agree and conflict."""

    titles: Titles
    agree: tuple[str, ...]
    conflict: tuple[str, ...]
    #: If they are one study, what chiefly shows it.
    by: str | None = None
    #: Whether they are not taken for one study, but a person should look.
    unsure: bool = False

    @property
    def weight(self) -> int:
        """How much speaks for their being one study."""
        return 10 * ("PMID" in self.agree) + self.titles + len(self.agree) - len(self.conflict)

    @property
    def forbids(self) -> bool:
        """Whether they must stay apart even if a third record is like both."""
        firm = {"PMID", "DOI", "authors", "pages", "year"}
        return not self.by and (self.titles is Titles.COMPANIONS or bool(firm & {*self.conflict}))

    @property
    def reason(self) -> str:
        """The comparison in words."""
        agree = ("title",) * (self.titles is Titles.SAME) + self.agree
        parts = [
            "" if self.titles is Titles.SAME else _TITLE_WORDS[self.titles].lower(),
            f"same {_listed(agree)}" if agree else "",
            f"different {_listed(self.conflict)}" if self.conflict else "",
        ]
        text = "; ".join(filter(None, parts)) or "the same record"
        return text[0].upper() + text[1:]


def _listed(names: tuple[str, ...]) -> str:
    return " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))


_UNLIKE = Comparison(Titles.DIFFERENT, (), ("authors",))


def compare(ours: Traits, theirs: Traits) -> Comparison:
    """Compare two records. Their order does not matter."""
    authors = agreement.authors(ours.authors, theirs.authors)
    doubtful = ours.doubtful_pmid or theirs.doubtful_pmid
    pmid = agreement.values(ours.pmid, theirs.pmid)
    titles = agreement.titles(ours.title, theirs.title)
    if authors is False and titles is Titles.DIFFERENT and (doubtful or not pmid):
        return _UNLIKE
    details = {
        "PMID": None if doubtful else pmid,
        "DOI": agreement.values(ours.doi, theirs.doi),
        "authors": authors,
        "year": agreement.values(ours.year, theirs.year),
        "journal": agreement.journals(ours.journal, theirs.journal),
        "volume": agreement.values(ours.volume, theirs.volume),
        "issue": agreement.values(ours.issue, theirs.issue),
        "pages": agreement.pages(ours, theirs),
        "abstract": agreement.abstracts(ours.opening, theirs.opening),
    }
    agree = tuple(name for name, state in details.items() if state)
    conflict = tuple(name for name, state in details.items() if state is False)
    pair = _Pair(ours, theirs, titles, {*agree}, {*conflict})
    by = pair.by_pmid() or (
        "PMID" not in conflict and (pair.by_doi() or pair.by_citation() or pair.by_text())
    )
    return Comparison(titles, agree, conflict, by or None, not by and pair.is_unsure())


class _Pair(NamedTuple):
    ours: Traits
    theirs: Traits
    titles: Titles
    agree: set[str]
    conflict: set[str]

    @property
    def same_range(self) -> bool:
        """Whether both fill the same pages of one volume. Abstracts share a page, but not these."""
        ours, theirs = self.ours, self.theirs
        several = ours.last_page == theirs.last_page > ours.first_page + 1
        return several and {"volume", "pages"} <= self.agree and "year" not in self.conflict

    def by_pmid(self) -> str | None:
        if "PMID" not in self.agree:
            return None
        if self.titles >= Titles.UNKNOWN:
            return "pmid"
        # PubMed revises titles, but a column may hold some other number.
        if self.ours.from_table or self.theirs.from_table:
            return "pmid" if self.agree & {"authors", "abstract"} else None
        return (
            "pmid" if "abstract" in self.agree or not self.conflict & {"authors", "DOI"} else None
        )

    def by_doi(self) -> str | None:
        """A supplement's abstracts may all bear its DOI, so it needs support."""
        if "DOI" not in self.agree or "authors" in self.conflict:
            return None
        titles, agree, conflict = self.titles, self.agree, self.conflict
        if titles is Titles.SAME:
            found = (self.ours.named or not conflict) and not (
                "abstract" in conflict and ("pages" in conflict or "authors" not in agree)
            )
        elif titles is Titles.UNKNOWN:
            found = "pages" not in conflict and not (
                self.ours.from_table and "abstract" in conflict
            )
        elif titles is Titles.EXTENDED:
            found = bool(agree & {"authors", "abstract"}) and not conflict & {"pages", "abstract"}
        else:
            found = titles > Titles.COMPANIONS and self.same_range and "authors" in agree
        return "doi" if found else None

    def by_citation(self) -> str | None:
        ours, theirs, titles, agree, conflict = self
        located = {"volume", "pages"} <= agree or {"journal", "year", "pages"} <= agree
        if "authors" in conflict or "pages" in conflict or titles < Titles.EXTENDED - 1:
            return None
        if "DOI" in conflict and not (self.same_range and titles is Titles.SAME):
            return None
        # A paper may be dated by its appearance online, a year before that in print.
        if "year" in conflict and not (located and abs(ours.year - theirs.year) == 1):
            return None
        if titles is Titles.REWORDED:
            return "authors and pages" if self.same_range and "authors" in agree else None
        if titles is Titles.EXTENDED or not (ours.named and theirs.named):
            found = located and "authors" in agree and "abstract" not in conflict
            return "authors and pages" if found else None
        if not located and conflict - {"issue"}:
            return None
        if " " not in ours.title and ours.title.isascii() and not (located or "abstract" in agree):
            return None
        if "year" in agree:
            return "title and year"
        if "abstract" in agree:
            return "title and abstract"
        return "title and pages" if located else None

    def by_text(self) -> str | None:
        """A record with few details is known again by its whole text, or by where it lay."""
        ours, theirs = self.ours, self.theirs
        if self.conflict - {"abstract"} or ours.pmid != theirs.pmid:
            return None
        if ours.text == theirs.text:
            return "text"
        # A new export may take an old one's file name.
        alike = self.titles in (Titles.SAME, Titles.UNKNOWN) and "abstract" in self.agree
        return "place" if ours.place == theirs.place != 0 and alike else None

    def is_unsure(self) -> bool:
        ours, theirs, titles, agree, conflict = self
        if "PMID" in agree:
            return True
        if titles is Titles.COMPANIONS or "PMID" in conflict:
            return False
        if "authors" in conflict:
            return titles is Titles.SAME and ours.named and {"volume", "pages"} <= agree
        if {"DOI", "abstract"} <= agree and "pages" not in conflict:
            return True
        if titles >= Titles.EXTENDED and ours.named and theirs.named:
            near = abs(ours.year - theirs.year) <= 1 or not (ours.year and theirs.year)
            return near and (titles is Titles.SAME or "authors" in agree)
        return "authors" in agree and (self.same_range or "abstract" in agree) and "year" in agree
