"""A trial registry's record, which has fields where a paper has an abstract."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection

from pico_allen.formats.readers.shared import citations
from pico_allen.formats.readers.shared.cells import as_date, whole_number
from pico_allen.formats.readers.shared.markup import tidy
from pico_allen.record.document import Document
from pico_allen.record.facts import DESIGN, REGISTRATION, SAMPLE_SIZE, Fact

#: Gives the filled cells of the columns with these simplified names, separated by spaces.
Cells = Callable[[str], list[str]]

_NUMBER = "nctnumber nctid trialid mainid"
_TITLE = "studytitle brieftitle publictitle scientifictitle officialtitle title"
_DATE = "firstposted dateregistration3 dateregistration dateofregistration startdate"
# What stands in for a missing summary.
_SECTIONS = {
    "Condition": "conditions condition",
    "Design": "studydesign studydesigns",
    "Participants": "inclusioncriteria",
    "Intervention": "interventions intervention",
    "Primary outcome": "primaryoutcomemeasures primaryoutcome outcomemeasures",
    "Secondary outcome": "secondaryoutcomemeasures secondaryoutcome",
}
_RANDOMISED = re.compile(
    r"(?<![a-z])(?<!non[-_ ])(?<!not )(?<!quasi-)randomi[sz]ed(?!\s*[:?] ?(?!yes))"
)
_PAPER_COLUMNS = ("abstract", "pmid", "doi", "journal", "authors")


def is_registry(names: Collection[str]) -> bool:
    """Whether these simplified column names are ClinicalTrials.gov's or the WHO ICTRP's."""
    numbered, titled = (any(n in names for n in each.split()) for each in (_NUMBER, _TITLE))
    return numbered and titled and not any(name in names for name in _PAPER_COLUMNS)


def trial_document(cells: Cells, summary: str) -> Document:
    """A trial, with its registration, its size and, if it is randomised, its design as facts."""

    def first(names: str) -> str:
        return tidy(next(iter(cells(names)), ""))

    number = first(_NUMBER)
    described = (
        f"{heading}: {text.replace('|', '; ').rstrip('.; ')}."
        for heading, names in _SECTIONS.items()
        if (text := re.sub("(?i)^inclusion criteria: ?", "", first(names)))
    )
    document = citations.make_document(
        title=first(_TITLE),
        abstract=summary or " ".join(described),
        identifier=number,
        year=citations.find_year(*map(as_date, cells(_DATE))),
        journal=first("sourceregister") or "ClinicalTrials.gov" * number.startswith("NCT"),
        keywords=citations.split_keywords(
            tidy(cell.replace("<br>", ";")) for cell in cells("conditions condition keywords")
        ),
        publication_types=["Trial registration", first("studytype")],
    )
    if facts := trial_facts(number, first(_SECTIONS["Design"]), first("enrollment targetsize")):
        document.add_facts(facts)
    return document


def trial_facts(number: str, design: str, enrolment: str) -> list[Fact]:
    """What a registry's fields state."""
    facts = [Fact(REGISTRATION, number, "export")] if number else []
    if _RANDOMISED.search(design.lower()):
        facts.append(Fact(DESIGN, "Randomised trial", "export"))
    if size := _size(enrolment):
        facts.append(Fact(SAMPLE_SIZE, size, "export"))
    return facts


def _size(text: str) -> int:
    """One number, or the sum of the Chinese registry's "Drug group:49;Control group:49;"."""
    if found := re.fullmatch("[0-9]{1,9}", whole_number(text)):
        return int(found[0])
    return sum(map(int, re.findall(r": ?([0-9]{1,9})(?=;|$)", text)))
