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
_RANKED = "The phrases model, then a small model that tells the arms apart"

# The figures are those of docs/labelling.md, which says how each was measured.
_LEGEND = {
    "Study": ("The first author and the year, or else the id", _EXPORT, ""),
    "Title": ("The title", _EXPORT, ""),
    "Study design": (
        "The design. A blank rules none out",
        "Your export's publication types, else what the authors state, else a classifier",
        "See the manual (%)",
    ),
    "Sample size": (
        "The people randomised, or else enrolled; a protocol's target; or the arms added up",
        "A small model that chooses among the abstract's numbers, and rules",
        "See the manual (%)",
    ),
    "Population": ("Who was studied", _PHRASES, "See the manual (%)"),
    "Intervention": (
        "What was given or done, the likeliest first",
        _RANKED,
        "See the manual (%)",
    ),
    "Comparator": ("What it was compared with", _RANKED, "See the manual (%)"),
    "Arms": ("Each group, with its size in brackets", _RULES, "See the manual (%)"),
    "Primary outcome": (
        "Only where the abstract calls one primary",
        _RULES,
        "See the manual (%)",
    ),
    "Outcome": ("Up to five things that were measured", _PHRASES, "See the manual (%)"),
    "Effect": (
        "One estimate with its interval: the primary outcome's, or else the first reported",
        _RULES,
        "See the manual (%)",
    ),
    "Follow-up": (
        "The median or mean, or else the longest time given",
        _RULES,
        "See the manual (%)",
    ),
    "Registration": ("Trial or review registry numbers", _RULES, "See the manual (%)"),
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
            "See the manual (%)",
        )
        for name in ELEMENTS.values()
    },
    **{
        label.title: ("The sentences with this role", "The roles model", "See the manual (%)")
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
