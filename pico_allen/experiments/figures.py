"""The geometry of the report's pictures. `templates/figures.html` draws them as inline SVG."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

Point = tuple[float, float]


class Cell(NamedTuple):
    """`shade` runs from -1 (deep red) through 0 (white) to 1 (deep blue)."""

    text: str
    shade: float


@dataclass
class Heatmap:
    title: str
    row_title: str
    column_title: str
    rows: Sequence[str]
    columns: Sequence[str]
    cells: Sequence[Sequence[Cell]]


@dataclass
class Axis:
    """A linear scale from `low` to `high`, with its ticks as (value, text)."""

    title: str
    low: float
    high: float
    ticks: Sequence[tuple[float, str]]

    @classmethod
    def covering(cls, title: str, values: Sequence[float], *, whole: bool = False) -> Axis:
        """An axis with about five round ticks, which are whole numbers if asked."""
        low, high = min(values), max(values)
        rough = (high - low or 1) / 6
        power = 10.0 ** math.floor(math.log10(rough))
        step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
        step = max(step, 1) if whole else step
        first = math.floor(low / step)
        last = max(math.ceil(high / step), first + 1)
        ticks = [(index * step, f"{index * step:g}") for index in range(first, last + 1)]
        return cls(title, first * step, last * step, ticks)

    def share(self, value: float) -> float:
        """How far along the axis `value` lies, from 0 to 1."""
        return (value - self.low) / (self.high - self.low)


@dataclass
class Series:
    """`style` is "first" or "second" for a line with dots, "guide" for a dashed one, or "bars"."""

    name: str
    style: str
    points: Sequence[Point]
    notes: Sequence[str] = ()


@dataclass
class Plot:
    title: str
    horizontal: Axis
    vertical: Axis
    series: Sequence[Series]

    def legend(self) -> dict[str, str]:
        """The style of each named series."""
        return {series.name: series.style for series in self.series if series.name}
