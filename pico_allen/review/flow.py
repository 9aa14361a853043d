"""The counts of PRISMA's flow diagram, as far as the screening of titles and abstracts."""

from __future__ import annotations

from collections import Counter
from typing import TypedDict

from pico_allen.review.listings import Listings

NO_REASON = "No reason given"


class FileFlow(TypedDict):
    """One file's share of the counts."""

    name: str
    identified: int
    duplicates: int
    withdrawn: int
    skipped: int
    finished: bool


class Flow(TypedDict):
    """
    `identified = duplicates + withdrawn + studies`, `studies = screened + undecided`, and
    `screened = included + maybe + excluded`. `files` add up to the first line, and `reasons` to
    `excluded`. `unsure` counts the pairs that are still to be settled.
    """

    identified: int
    files: list[FileFlow]
    duplicates: int
    withdrawn: int
    studies: int
    screened: int
    undecided: int
    included: int
    maybe: int
    excluded: int
    reasons: dict[str, int]
    unsure: int


def count_flow(listings: Listings) -> Flow:
    """The counts of one state of the review."""
    files, decisions = listings.files(), listings.decisions().values()
    choices = Counter(each.decision for each in decisions)
    # "Wrong design" and "wrong design" are one reason, spelt as it first was.
    spellings: dict[str, str] = {}
    reasons = Counter(
        spellings.setdefault(each.reason.casefold(), each.reason or NO_REASON)
        for each in decisions
        if each.decision == "exclude"
    )
    studies = sum(file.new for file in files)
    return Flow(
        identified=sum(file.read for file in files),
        files=[
            FileFlow(
                name=file.name,
                identified=file.read,
                duplicates=file.duplicates,
                withdrawn=file.withdrawn,
                skipped=file.skipped,
                finished=file.finished,
            )
            for file in files
        ],
        duplicates=sum(file.duplicates for file in files),
        withdrawn=sum(file.withdrawn for file in files),
        studies=studies,
        screened=len(decisions),
        undecided=studies - len(decisions),
        included=choices["include"],
        maybe=choices["maybe"],
        excluded=choices["exclude"],
        reasons=dict(reasons.most_common()),
        unsure=len(listings.unsure_rows()),
    )
