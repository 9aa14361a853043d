"""A workbook's legend: what made each column, and how often it is right."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from pico_allen.formats.own_table import CHECKSUMS, LEGEND_HEADINGS
from pico_allen.formats.writers.shared.evidence_row import CITATION_COLUMNS, ELEMENTS
from pico_allen.formats.writers.shared.evidence_table import Column
from pico_allen.record.schemes import ROLES
from pico_allen.record.screening import DECISION_COLUMNS

_EXPORT, _RULES, _UNMEASURED = "Your export", "Rules", "Not measured"
_PHRASES = "The phrases model, then rules that choose and tidy"
_RANKED = "The phrases model's ranking, then rules that choose and tidy"

# The figures are those of docs/labelling.md and the model cards, which say how each was measured.
_LEGEND = {
    "Study": ("The first author and the year, or else the id", _EXPORT, ""),
    "Title": ("The title", _EXPORT, ""),
    "Study design": (
        "The design. A blank rules none out",
        "Your export's publication types, else what the authors state, else a classifier",
        "81% of 534 neuroscience abstracts, in nine families of design",
    ),
    "Sample size": (
        "The people randomised, or else enrolled; a protocol's target; or the arms added up",
        "A small model that chooses among the abstract's numbers, and rules",
        "99% of filled cells (79 of 80 trials in breast cancer); less in other designs",
    ),
    "Population": (
        "Who was studied",
        _PHRASES,
        "78% of filled cells need no trimming (model-judged, 61 of 78)",
    ),
    "Intervention": (
        "What was given or done, the likeliest first",
        _RANKED,
        "The first matches doctors' wording in 54% of 321 trials. 74% "
        "of filled cells need no trimming (model-judged, 46 of 62)",
    ),
    "Comparator": (
        "What it was compared with",
        _RANKED,
        "The first matches doctors' wording in 55% of 321 trials. 69% "
        "of filled cells need no trimming (model-judged, 29 of 42)",
    ),
    "Arms": (
        "Each group, with its size in brackets",
        _RULES,
        "100% of filled cells (model-judged, 16 of 16)",
    ),
    "Primary outcome": (
        "Only where the abstract calls one primary",
        _RULES,
        "100% of filled cells (model-judged, 12 of 12)",
    ),
    "Outcome": (
        "Up to four things that were measured",
        _PHRASES,
        "68% of filled cells need no trimming (model-judged, 52 of 77)",
    ),
    "Effect": (
        "One estimate with its interval: the primary outcome's, or else the first reported",
        _RULES,
        "88% of filled cells are read whole (model-judged, 7 of 8), but the effect "
        "may be for a lesser outcome",
    ),
    "Follow-up": (
        "The median or mean, or else the longest time given",
        _RULES,
        "83% of filled cells (model-judged, 5 of 6)",
    ),
    "Registration": (
        "Trial or review registry numbers",
        _RULES,
        "100% of filled cells (model-judged, 6 of 6)",
    ),
    "Relevance": ("How well the record fits your question", "A ranking model", ""),
    "Flags": (
        "Retractions and other notices, no abstract, not English, or a duplicate",
        "Your export, and rules",
        "",
    ),
    "Link": ("The DOI, else PubMed, else the export's own address", _EXPORT, ""),
    **dict.fromkeys(DECISION_COLUMNS, ("From screening", "You", "")),
    **{
        f"{name} sentence": (
            f"The best sentence on the {name.lower()}",
            "The pico model",
            "Its labels have an F1 of about 80% in structured abstracts",
        )
        for name in ELEMENTS.values()
    },
    **{
        label.title: ("The sentences with this role", "The roles model", "About 90% of sentences")
        for label in ROLES.labels
    },
    **dict.fromkeys(("Citation", *CITATION_COLUMNS), ("The reference", _EXPORT, "")),
    "Abstract": ("The whole abstract", _EXPORT, ""),
    "Source file": ("The file that the record came from", _EXPORT, ""),
    "Source record": ("Its place in that file", _EXPORT, ""),
    CHECKSUMS: (
        "Shows which cells you have edited, so that labelling this table again keeps your edits",
        "pico_allen",
        "",
    ),
}
_OTHER = ("Another finding or label", "Your own model, rules or corrections", _UNMEASURED)
_NOTES = (
    "The columns after Link are folded away. To open them, press the + above Link.",
    "The figures are for the bundled models. Model-judged means that a language model, not a "
    "person, read the abstracts and judged the filled cells.",
    "A blank means that nothing was found, not that the study lacks it. Check what you report.",
)
_WIDTHS = (22, 50, 44, 50)


def write_legend(
    book: Any, columns: Iterable[Column], write_text: Callable[[Any, int, int, str, Any], None]
) -> None:
    """Add the sheet, with a row for each of our columns and one for all of the user's."""
    look = {"font_size": 10, "valign": "top", "align": "left"}
    plain, note = book.add_format(look | {"text_wrap": True}), book.add_format(look)
    bold = book.add_format(look | {"bold": True, "bg_color": "#E4E7EB"})
    sheet = book.add_worksheet("Legend")
    sheet.freeze_panes(1, 0)
    for index, width in enumerate(_WIDTHS):
        sheet.set_column(index, index, width)
    rows = [LEGEND_HEADINGS, *_rows(list(columns))]
    for number, row in enumerate(rows):
        for index, text in enumerate(row):
            if text:
                write_text(sheet, number, index, text, plain if number else bold)
    for number, text in enumerate(_NOTES, len(rows) + 1):
        write_text(sheet, number, 0, text, note)


def _rows(columns: list[Column]) -> Iterator[tuple[str, ...]]:
    for column in columns:
        if column.is_ours:
            yield column.heading, *_LEGEND.get(column.key, _OTHER)
    if theirs := sum(not column.is_ours for column in columns):
        yield f"The last {theirs}", "Your own columns, or your export's tags, unchanged", _EXPORT
