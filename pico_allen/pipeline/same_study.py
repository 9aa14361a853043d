"""
The one rule for whether two records are the same study, for `label`, `index` and the page.

In doubt they are not: a study listed twice is a nuisance, but one merged away is lost.
"""

from __future__ import annotations

from typing import NamedTuple

from pico_allen.pipeline import agreement
from pico_allen.pipeline.agreement import Titles
from pico_allen.pipeline.traits import Traits

# Publishers also give each abstract of a supplement the pages of the whole of it.
_LONGEST_PAPER = 40
# A title of fewer words than this is too common to stand without a year.
_TELLING_TITLE = 6
_FIRM = frozenset({"PMID", "DOI", "authors", "pages", "year"})
_TITLE_REMARKS = {
    Titles.EXTENDED: "one title is longer",
    Titles.REWORDED: "similar title",
    Titles.DIFFERENT: "different title",
    Titles.COMPANIONS: "one title is another part, a comment or an erratum",
}


class Comparison(NamedTuple):
    """
    How two records compare.

    # Parameters

    titles : `Titles`
    agree, conflict : `tuple[str, ...]`
        The other details that both records have, by whether they agree.
    by : `str`, optional
        If they are one study, what chiefly shows it.
    unsure : `bool`
        Whether they are not taken for one study, but a person should look.
    """

    titles: Titles
    agree: tuple[str, ...]
    conflict: tuple[str, ...]
    by: str | None = None
    unsure: bool = False

    @property
    def weight(self) -> int:
        """How much speaks for their being one study."""
        return 10 * ("PMID" in self.agree) + self.titles + len(self.agree) - len(self.conflict)

    @property
    def forbids(self) -> bool:
        """Whether they must stay apart even if a third record is like both."""
        elsewhere = {"journal", "volume"} & {*self.conflict} and "pages" not in self.agree
        firm = self.titles is Titles.COMPANIONS or elsewhere or _FIRM.intersection(self.conflict)
        return not self.by and bool(firm)

    @property
    def reason(self) -> str:
        """The comparison in words."""
        agree = ("title",) * (self.titles is Titles.SAME) + self.agree
        parts = [
            _TITLE_REMARKS.get(self.titles),
            f"same {_listed(agree)}" if agree else "",
            f"different {_listed(self.conflict)}" if self.conflict else "",
        ]
        text = "; ".join(filter(None, parts)) or "the same record"
        return text[0].upper() + text[1:]


_UNRELATED = Comparison(Titles.DIFFERENT, (), ("authors",))


def compare(ours: Traits, theirs: Traits) -> Comparison:
    """Compare two records. Their order does not matter."""
    doubtful = ours.doubtful_pmid or theirs.doubtful_pmid
    pmid = None if doubtful else agreement.values(ours.pmid, theirs.pmid)
    authors = agreement.authors(ours.authors, theirs.authors)
    pages = agreement.pages(ours, theirs)
    if authors is False and not (pmid or pages):
        return _UNRELATED  # Most of a crowded block ends here, before the slower comparisons.
    details = {
        "PMID": pmid,
        "DOI": agreement.values(ours.doi, theirs.doi),
        "authors": authors,
        "year": agreement.values(ours.year, theirs.year),
        "journal": agreement.journals(ours.journal, theirs.journal),
        "volume": agreement.values(ours.volume, theirs.volume),
        "issue": agreement.values(ours.issue, theirs.issue),
        "pages": pages,
        "abstract": agreement.abstracts(ours.opening, theirs.opening),
    }
    agree = tuple(name for name, state in details.items() if state)
    conflict = tuple(name for name, state in details.items() if state is False)
    titles = agreement.titles(ours.title, theirs.title)
    pair = _Pair(ours, theirs, titles, {*agree}, {*conflict})
    if "PMID" in conflict:
        return Comparison(titles, agree, conflict)
    by = pair.by_pmid() or pair.by_doi() or pair.by_pages() or pair.by_title() or pair.by_text()
    return Comparison(titles, agree, conflict, by, not by and pair.is_unsure())


def _listed(names: tuple[str, ...]) -> str:
    return " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))


class _Pair(NamedTuple):
    """The ways in which two records can be shown to be one study."""

    ours: Traits
    theirs: Traits
    titles: Titles
    agree: set[str]
    conflict: set[str]

    @property
    def named(self) -> bool:
        return self.ours.named and self.theirs.named

    @property
    def years_apart(self) -> int:
        return abs(self.ours.year - self.theirs.year) if "year" in self.conflict else 0

    @property
    def same_page(self) -> bool:
        """Whether both are on one page of one journal. A year online may precede that in print."""
        in_volume = "volume" in self.agree or {"journal", "year"} <= self.agree
        return in_volume and "pages" in self.agree and self.years_apart <= 1

    @property
    def same_range(self) -> bool:
        """Whether both fill the same pages. Conference abstracts share a page, but not several."""
        first, last = self.ours.first_page, self.ours.last_page
        same = (first, last) == (self.theirs.first_page, self.theirs.last_page)
        in_volume = "volume" in self.agree and "year" not in self.conflict
        return same and in_volume and 1 < last - first < _LONGEST_PAPER

    def by_pmid(self) -> str | None:
        """PubMed revises titles, but a table's column may hold some other number."""
        if "PMID" not in self.agree:
            return None
        if self.ours.from_table or self.theirs.from_table:
            found = self.titles in (Titles.SAME, Titles.EXTENDED, Titles.UNKNOWN) or (
                self.titles is not Titles.COMPANIONS and bool(self.agree & {"authors", "abstract"})
            )
        else:
            other_study = self.conflict & {"authors", "DOI"} and "abstract" not in self.agree
            found = self.titles >= Titles.UNKNOWN or not other_study
        return "pmid" if found else None

    def by_doi(self) -> str | None:
        """A supplement's abstracts may all bear its DOI, so it needs support."""
        _, _, titles, agree, conflict = self
        if "DOI" not in agree or "authors" in conflict:
            return None
        if titles is Titles.SAME:
            other_text = "abstract" in conflict and ("pages" in conflict or "authors" not in agree)
            found = not other_text if self.named else not conflict
        elif titles is Titles.UNKNOWN:
            found = "pages" not in conflict and not (
                self.ours.from_table and "abstract" in conflict
            )
        elif conflict & {"pages", "abstract"} or titles is Titles.COMPANIONS:
            found = False
        elif titles is Titles.EXTENDED:
            found = bool(agree & {"authors", "abstract"})
        else:  # Databases translate a title differently.
            found = self.same_range and "authors" in agree
        return "doi" if found else None

    def by_pages(self) -> str | None:
        """The less alike the titles are, the more exactly the rest must agree."""
        _, _, titles, agree, conflict = self
        if not self.same_page or titles < Titles.REWORDED:
            return None
        if conflict & {"authors", "DOI"}:
            # One database may name a trial's group, and another its chair.
            exact = self.same_range and len(conflict) == 1 and "journal" in agree
            found = exact and titles is Titles.SAME and self.named
        elif titles is Titles.SAME and self.named:
            found = "authors" in agree or "abstract" not in conflict
        elif "authors" not in agree or "abstract" in conflict:
            found = False
        else:
            found = titles is not Titles.REWORDED or self.same_range
        if not found:
            return None
        return "title and year" if titles is Titles.SAME and "year" in agree else "pages"

    def by_title(self) -> str | None:
        """Without pages to go by, nothing else may conflict."""
        ours, theirs, titles, agree, conflict = self
        if titles is not Titles.SAME or not self.named:
            return None
        if conflict == {"year"} and {"authors", "journal", "volume"} <= agree:
            return "title and volume" if self.years_apart == 1 else None
        words = min(sum(len(word) > 1 for word in each.title.split()) for each in (ours, theirs))
        # "Asthma" and "Wilson's disease" head many papers in any year.
        support = {"abstract", "authors"} if words == 2 else {"abstract"} if words < 2 else None
        if conflict or (support and not support & agree and ours.title.isascii()):
            return None
        if "year" in agree:
            return "title and year"
        if "abstract" in agree:
            return "title and abstract"
        return (
            "title and journal"
            if {"authors", "journal"} <= agree and words >= _TELLING_TITLE
            else None
        )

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
        _, _, titles, agree, conflict = self
        if "PMID" in agree:
            return True
        if titles is Titles.COMPANIONS or self.years_apart > 1:
            return False
        if "authors" in conflict:
            return titles is Titles.SAME and self.named and self.same_page
        elsewhere = len(conflict & {"year", "journal", "volume", "pages"}) > 1
        if titles is Titles.SAME and self.named:
            return not (elsewhere and "year" in conflict)
        if elsewhere or "pages" in conflict:
            return False
        if "authors" in agree and titles >= Titles.REWORDED and self.named:
            return True
        return bool(agree & {"authors", "DOI"}) and (self.same_range or "abstract" in agree)
