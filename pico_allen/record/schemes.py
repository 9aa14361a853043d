"""Every label set, described once for tables, search and the pages."""

from __future__ import annotations

from typing import NamedTuple


class Colours(NamedTuple):
    """A label's colour for lines, a tint to put behind text, and a shade to write in."""

    line: str
    tint: str
    dark: str


class Label(NamedTuple):
    """
    One label.

    # Parameters

    name : `str`
        What models and JSON call it. A phrase label's name is also its letter on the pages.
    title : `str`
        What people see.
    aliases : `tuple[str, ...]`
        What queries and other people's models may call it, in lower case.
    colours : `Colours`, optional
    """

    name: str
    title: str
    aliases: tuple[str, ...] = ()
    colours: Colours | None = None

    @property
    def field(self) -> str:
        """Its search field. For a phrase label, this is also the `kind` of its facts."""
        return self.title.lower()


class Scheme(NamedTuple):
    """A label set, with the name of the bundled model that gives it and its key in the JSON."""

    name: str
    title: str
    key: str
    labels: tuple[Label, ...]

    def get(self, name: str) -> Label | None:
        """The label with this name."""
        return next((label for label in self.labels if label.name == name), None)


ROLES = Scheme(
    "roles",
    "Role",
    "labels",
    (
        Label("BACKGROUND", "Background"),
        Label("OBJECTIVE", "Objective", ("objectives", "aim", "aims", "a")),
        Label("METHODS", "Methods", ("method", "m")),
        Label("RESULTS", "Results", ("result", "r")),
        Label("CONCLUSIONS", "Conclusions", ("conclusion", "c")),
    ),
)
PICO = Scheme(
    "pico",
    "PICO",
    "pico_labels",
    (
        Label("A", "Aim"),
        Label("P", "Participants"),
        Label("I", "Intervention"),
        Label("O", "Outcome"),
        Label("M", "Method"),
        Label("R", "Results"),
        Label("C", "Conclusions"),
    ),
)
# The lines are Okabe and Ito's blue, orange and green, which colour-blind readers can tell apart.
PHRASES = Scheme(
    "phrases",
    "Phrases",
    "phrases",
    (
        Label("P", "Population", ("participants", "p"), Colours("#0072b2", "#d6e9f5", "#005a8e")),
        Label(
            "I", "Intervention", ("interventions", "i"), Colours("#e69f00", "#fcecc8", "#7d5200")
        ),
        Label("O", "Outcome", ("outcomes", "o"), Colours("#009e73", "#d2efe6", "#00674b")),
    ),
)
SCHEMES = (ROLES, PICO, PHRASES)

_PICO_TITLES = {label.name: label.title for label in PICO.labels}
# Titles are matched by their start, so that other people's schemes are put in order too.
_READING_ORDER = (
    *("background", "objective", "aim", "study design", "participants", "population"),
    *("intervention", "method", "outcome", "result", "conclusion"),
)


def spell_out(label: str) -> str:
    """
    The name that people see: `C` is "Conclusions" and `METHODS` is "Methods".

    A label in mixed case is taken to be spelled as its author wants it.
    """
    if label in _PICO_TITLES:
        return _PICO_TITLES[label]
    return label.capitalize() if label.isupper() or label.islower() else label


def reading_order(label: str) -> tuple[int, str]:
    """A key that sorts labels as they come in an abstract, with unknown ones last."""
    title = spell_out(label)
    ranks = (n for n, start in enumerate(_READING_ORDER) if title.casefold().startswith(start))
    return next(ranks, len(_READING_ORDER)), title


def style_rules() -> str:
    """CSS that gives the class `kind-NAME` each phrase label's colours, for the server's page."""
    return "".join(
        f":root {{ --{title.lower()}: {colours.line}; }}\n"
        f".kind-{name} {{ --colour: {colours.line}; --tint: {colours.tint}; "
        f"--dark: {colours.dark}; }}\n"
        for name, title, _, colours in PHRASES.labels
        if colours
    )
