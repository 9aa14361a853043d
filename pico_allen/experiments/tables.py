"""Tables of results as Markdown and LaTeX. Cells stay text in both."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

_MARKDOWN_SPECIAL = re.compile(r"[\\`*\[\]|&~$]|<(?! )|(?<![^\W_])_|_(?![^\W_])")
_LATEX = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "[": "{[}",
        "]": "{]}",
        "*": "{*}",
        "±": r"$\pm$",
    }
)


def _markdown(text: str) -> str:
    return _MARKDOWN_SPECIAL.sub(r"\\\g<0>", " ".join(text.split()))


def _latex(text: str) -> str:
    return " ".join(text.split()).translate(_LATEX)


def percent(fraction: float, *, signed: bool = False) -> str:
    """A fraction as points out of 100, to one decimal, as the papers print them."""
    return f"{100 * fraction:{'+' if signed else ''}.1f}"


@dataclass
class Table:
    """A captioned table. The first `text_columns` are set left, and the others right."""

    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    text_columns: int = 1

    def markdown(self) -> str:
        """Padded, so that it also reads well in a terminal."""
        rows = [[_markdown(cell) for cell in row] for row in [self.header, *self.rows]]
        widths = [max(3, *map(len, column)) for column in zip(*rows, strict=True)]
        left = [column < self.text_columns for column in range(len(widths))]
        rule = [
            "-" * (w - 1) + ("-" if text else ":") for w, text in zip(widths, left, strict=True)
        ]
        lines = [
            " | ".join(
                cell.ljust(width) if text else cell.rjust(width)
                for cell, width, text in zip(row, widths, left, strict=True)
            )
            for row in [rows[0], rule, *rows[1:]]
        ]
        return f"{_markdown(self.caption)}\n\n" + "".join(f"| {line} |\n" for line in lines)

    def latex(self) -> str:
        """A `table` environment that needs the `booktabs` package."""
        header, *rows = [" & ".join(map(_latex, row)) + r" \\" for row in [self.header, *self.rows]]
        columns = "l" * self.text_columns + "r" * (len(self.header) - self.text_columns)
        lines = [
            r"\begin{table}",
            r"\centering",
            rf"\caption{{{_latex(self.caption)}}}",
            rf"\begin{{tabular}}{{{columns}}}",
            r"\toprule",
            header,
            r"\midrule",
            *rows,
            r"\bottomrule",
            r"\end{tabular}",
            r"\end{table}",
        ]
        return "\n".join(lines) + "\n"


def as_markdown(tables: Iterable[Table]) -> str:
    return "\n".join(table.markdown() for table in tables)


def as_latex(tables: Iterable[Table]) -> str:
    return "% Needs \\usepackage{booktabs}\n" + "\n".join(table.latex() for table in tables)
