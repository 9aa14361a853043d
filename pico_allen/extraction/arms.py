"""A study's arms, each with its name and size."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from pico_allen.extraction.counts import Count
from pico_allen.extraction.prose import Line
from pico_allen.extraction.sample_size import PEOPLE
from pico_allen.extraction.tidying import tidy
from pico_allen.extraction.word_lists import any_of
from pico_allen.record.facts import ARM_SIZE, Fact

_PEOPLE = f"(?:{any_of(PEOPLE)}|eyes)"
_GIVEN = (
    r"(?:receiv(?:ed?|ing)|undergo(?:ing)?|underwent|given|treated (?:with|by)|took|take|taking"
    r"|used?|(?:randomi[sz]ed|assigned|allocated)(?: randomly)? (?:in)?to)"
)
_OF_ARMS = re.compile(
    r"random(?!i[sz]ed (?:\w+ )?(?:trial|study))|assign|allocat|receiv|treated|divided|group"
    r"|\barms?\b|underwent"
)
_OF_ALLOCATION = re.compile("random|assign|allocat|enrol|recruit|included")
_OF_EVENTS = re.compile(
    r"\b(?:died|occurred|observed|developed|experienced|withdrew|deaths|dropped)\b"
)

# "ginger (n = 35)", "ginger (1 g; n = 35)", "ginger (35 women)" and "(ginger, n = 35; ...".
_N = re.compile(r"(?P<mark>[(\[]|[,;:] ?| )n ?= ?$")
_IN_BRACKETS = re.compile(rf" {_PEOPLE}[)\];,]")
_ASIDE = re.compile(r" ?(?:\([^()]*\)|\[[^\[\]]*\])")
_NAME_START = re.compile(
    rf".*(?:[:;(\[]|\b(?:{_GIVEN}|either|into|between|versus|vs\.?|compared (?:with|to)"
    r"|comparing|groups,|arms,|namely,?|(?:in|to|from) (?=(?:the|an?|group) )|were|was|included"
    r"|randomi[sz]ed|randomly|ratio|(?:[0-9]\)|ratio|assigned|allocated|randomi[sz]ed) to"
    rf"|{_PEOPLE}(?: \w+ly)? to)(?= |(?<= ))|[0-9]\)? to (?![0-9]))"
)
_NEXT = re.compile(r"[,;]| (?:or|and|versus|vs\.?) ")
_AFTER_AN_ARM = re.compile(
    r"(?:[ ,;/]|\b(?:and|or|versus|vs\.?|to|with|in|the|an?|while|whereas)\b(?!-))*"
)
# "35 were given ginger", "35 in the ginger group" and "35 to ginger".
_NAME_AFTER = re.compile(
    rf"(?: ?[(\[][0-9.]+ ?%[)\]])?(?: (?:[a-z-]+ )?{_PEOPLE})?(?: ?[(\[][0-9.]+ ?%[)\]])?"
    r"(?: (?:who|were|was|randomly|included|enrolled))*"
    rf" (?:{_GIVEN}|to|(?P<within>in))(?: {_GIVEN})? (?:the |an? )?"
    r"(?P<name>[^,;:()\[\]]{1,90}?)"
    r"(?= ?[,;:()\[\]]|\.?$| (?:and|or|vs\.?|versus|while|whereas) (?:[^ ]+ ){0,2}?(?:$|n ?=)"
    r"| (?:were|was|for|from|between|during|had|completed)\b)"
)
# "group A (n = 35) received ginger, and the other group (n = 32) tea".
_GROUP_AND_N = re.compile(
    r"(?:^|[,;:] |\b(?:and|while|whereas|with|in) )"
    r"(?P<label>(?:(?!(?:and|with|while|whereas) )[\w/+-]+ ){0,3}group(?: \w{1,3})?) ?\(n ?= ?$"
)
_THEN_GIVEN = re.compile(rf"\),?(?: (?:who|which|they|{_PEOPLE}|were|was))* {_GIVEN} ")
_BARE_LABEL = re.compile(
    r"(?:(?:the|in) )*(?:(?:one|other|another|first|second|third|fourth) group|group \w{1,3})"
)
_CLAUSE_END = re.compile(r"[,;] | (?:for|during) ")
_SHARE = re.compile(r" ?[(\[]([0-9]+(?:\.[0-9]+)?) ?%[)\]]")
_COUNTED = re.compile(
    rf" ((?:(?!(?:were|of|in|had|to) )[\w'/-]+,? ){{0,6}}?{_PEOPLE}\b"
    rf"(?: {_PEOPLE}\b)?"
    r"(?: with(?:out)? [\w' -]{1,50}?(?=[_,.]| (?:and|were|was|in|from|who)\b))?)"
)
_A_SAMPLE_OF = re.compile(r"(?:total|sample|study|consist\w+|group|cohort|series) of $")
_CONTROLS = re.compile(r"\bcontrols?\b|\bhealthy\b")
_AND = re.compile(r"\b(?:and|versus|vs\.?|compared (?:with|to))(?: in| from)? $")
_GROUP = re.compile(r"\b(?:group|arm|condition|cohort)s?\b")
_NOT_A_NAME = re.compile(
    rf"(?:{_PEOPLE}|men|total|each|both|all|group|arm|groups|treatment with|(?:fe)?male)$"
    r"|(?:each|both|one of|two|three|four) .*(?:group|arm)"
    r"|.*\b(?:were|was|had|did|who|we|aged?|n ?=)\b"
    r"|[^a-z]*$|(?:study|trial)$|.*\b(?:study|trial) of\b"
)
_TRAILING = re.compile(r" (?:group|arm|condition)$")
_LIST_MARK = re.compile(
    r"\(?(?:[0-9a-e]|i{1,3})\) |i\.?e\.?,? |[0-9]--|group \w{1,3}[,:] (?=.)"
    r"|(?:second|other)(?: one)? - |(?:least |≥ ?)(?:one|1) dose of "
)
_NUMBERED = re.compile(r", (?:and |or )?\(?[2-9]\) ")
_EACH = re.compile(
    rf"(?: {_PEOPLE})?\)? (?:each\b|(?:in |to )?(?:each|per) (?:\w+ )?(?:group|arm))|/group"
)
_NUMBER_OF_GROUPS = re.compile(r"\b(two|three|four|five|[2-5])(?: [a-z-]+){0,2} (?:groups|arms)\b")
_SMALL = {"two": "2", "three": "3", "four": "4", "five": "5"}
_MOST_WORDS = 10


class Arm(NamedTuple):
    """An arm's size, and where in the same line its name is."""

    size: Count
    start: int
    end: int

    @property
    def name(self) -> str:
        return self.size.line.words(self.start, self.end)

    def fact(self) -> Fact:
        return self.size.line.fact(ARM_SIZE, self.size.value, self.size.span, arm=self.name)


def find_arms(counts: Sequence[Count], total: int | None) -> list[Arm]:
    """
    The arms that one sentence lists. They must add up to `total` or fall a little short, unless
    that is unknown or is itself one of them.
    """
    best: list[Arm] = []
    for line, group in groupby(counts, key=lambda count: count.line):
        found = list(group)
        if len(found) < 2 or not line.is_own:
            continue
        readers: list[_Reader] = []
        if _OF_ARMS.search(line.lower):
            readers += [_told_after, _named_before, _named_after]
        if "controls" in line.tokens or "healthy" in line.tokens or "control" in line.tokens:
            readers.append(_cases_and_controls)
        for read in readers:
            arms = _all_named(line, found, read, total)
            size = sum(arm.size.value for arm in arms)
            if size == total and not _OF_EVENTS.search(line.lower):
                return arms
            if arms and not best and _fit(line, [arm.size.value for arm in arms], total):
                best = arms
    return best


def _fit(line: Line, sizes: list[int], total: int | None) -> bool:
    if max(sizes) > 4 * min(sizes) or _OF_EVENTS.search(line.lower):
        return False
    if total is None or total in sizes:
        # Among the results, such numbers are more often of events.
        return bool(_OF_ALLOCATION.search(line.lower)) or not line.role.startswith("result")
    return 0.8 * total <= sum(sizes) < total


_Reader = Callable[[Line, Sequence[Count]], Iterator[tuple[Count, int, int]]]


def _all_named(line: Line, counts: list[Count], read: _Reader, total: int | None) -> list[Arm]:
    found = list(read(line, counts))
    rest = sum(count.value for count, _, _ in found[1:])
    if len(found) > 2 and found[0][0].value in (rest, total) and rest <= found[0][0].value:
        del found[0]  # The whole, which the others then divide.
    # "30 (90%) given tea and 25 (80%) given water" are shares of each arm, and not of the whole.
    shares = [float(x[1]) for count, *_ in found if (x := _SHARE.match(line.lower, count.span[1]))]
    if len(shares) == len(found) and not 97 <= sum(shares) <= 103:
        return []
    arms = []
    for count, start, end in found if len(found) > 1 else ():
        if not (span := _name(line, start, end)):
            return []  # A list with an arm missing would mislead.
        arms.append(Arm(count, *span))
    return arms if len({arm.name.lower() for arm in arms}) == len(arms) else []


def _name(line: Line, start: int, end: int) -> tuple[int, int] | None:
    text = line.lower
    if item := _NUMBERED.search(text, start, end):
        start = item.end()
    if not (span := tidy(line, start, end)):
        return None
    start, end = span
    if mark := _LIST_MARK.match(text, start, end):
        start = mark.end()
    if (trailing := _TRAILING.search(text, start, end)) and trailing.start() - start > 1:
        end = trailing.start()
    name = _ASIDE.sub("", text[start:end])
    if name.count(" ") >= _MOST_WORDS or (
        _NOT_A_NAME.match(name) and name not in ("cases", "controls")
    ):
        return None
    return tidy(line, start, end)


def _told_after(line: Line, counts: Sequence[Count]) -> Iterator[tuple[Count, int, int]]:
    """Groups that are followed by what they were given, which names those with a bare label."""
    text = line.lower
    closed = [count for count in counts if text.startswith(")", count.span[1])]
    if len(closed) < 2 or not _THEN_GIVEN.match(text, closed[0].span[1]):
        return
    labels = []
    for count in closed:
        if not (label := _GROUP_AND_N.search(text, max(count.span[0] - 70, 0), count.span[0])):
            return
        labels.append(label)
    stops = [label.start() for label in labels[1:]] + [len(text)]
    spans = []
    for count, label, stop in zip(closed, labels, stops, strict=True):
        given = _THEN_GIVEN.match(text, count.span[1])
        start = given.end() if given else count.span[1] + 1
        clause_end = _CLAUSE_END.search(text, start, stop)
        told = start, clause_end.start() if clause_end else stop
        spans.append(told if _BARE_LABEL.fullmatch(label["label"]) else label.span("label"))
    if not all(_name(line, *span) for span in spans):
        spans = [label.span("label") for label in labels]
    yield from ((count, *span) for count, span in zip(closed, spans, strict=True))


def _named_before(line: Line, counts: Sequence[Count]) -> Iterator[tuple[Count, int, int]]:
    text, since = line.lower, 0
    for count in counts:
        start, end = count.span
        mark = _N.search(text, max(start - 8, 0), start)
        if not mark and not (text[start - 1 : start] == "(" and _IN_BRACKETS.match(text, end)):
            continue
        stop = mark.start() if mark else start - 1
        bracket = max(text.rfind(each, since, stop + 1) for each in "([")
        is_inside = bracket >= 0 and not re.search(r"[)\]]", text[bracket:stop])
        closing = re.compile(r"[)\]]|$").search(text, end)
        closed = closing.end() if closing else end
        is_alone = not re.search(r"\bn ?=", text[end:closed])
        if is_inside and is_alone:
            stop, end = bracket, closed
        blanked = _ASIDE.sub(_blank, text[since:stop])
        opening = _NAME_START.match(blanked)
        # "... (n = 19) for a week or tea (n = 31)".
        if since and not opening and not _NEXT.match(blanked):
            opening = _NEXT.search(blanked)
        skipped = _AFTER_AN_ARM.match(text, since + (opening.end() if opening else 0), stop)
        if skipped:
            yield count, skipped.end(), stop
        since = end


def _blank(match: re.Match[str]) -> str:
    """Hides what is in brackets, except a ratio such as "(1:1)", after which the names start."""
    return " ratio".rjust(len(match[0])) if re.search(r"\(\d:\d", match[0]) else "_" * len(match[0])


def _named_after(line: Line, counts: Sequence[Count]) -> Iterator[tuple[Count, int, int]]:
    text = line.lower
    stops = [count.span[0] for count in counts[1:]] + [len(text)]
    for count, stop in zip(counts, stops, strict=True):
        start, end = count.span
        if text.endswith(("of ", "/"), 0, start) and not text.endswith("total of ", 0, start):
            continue
        match = _NAME_AFTER.match(text, end, stop)
        if not match or (match["within"] and not _GROUP.search(match["name"])):
            continue
        if not match["name"].startswith("either") and " or " not in match["name"]:
            yield count, *match.span("name")


def _cases_and_controls(line: Line, counts: Sequence[Count]) -> Iterator[tuple[Count, int, int]]:
    """As in "40 patients with gout and 38 healthy controls"."""
    text, found = _ASIDE.sub(_blank, line.lower), []
    counts = [count for count in counts if text[count.span[0]] != "_"]
    for count, following in zip(counts, [*counts[1:], None], strict=False):
        start, end = count.span
        match = _COUNTED.match(text, end, following.span[0] if following else len(text))
        if not match or text.endswith("of ", 0, start) and not _A_SAMPLE_OF.search(text, 0, start):
            continue
        found.append((count, *match.span(1)))
        if _CONTROLS.search(match[1]) and _AND.search(text, 0, start):
            yield from found
            return


def equal_groups(counts: Sequence[Count]) -> tuple[Count, int] | None:
    """The size and number of the groups in "two groups of 30 each"."""
    for count in counts:
        text = count.line.lower
        if count.line.is_own and ("each" in text or "per " in text or "groups of" in text):
            start, end = count.span
            if _EACH.match(text, end) or text.endswith("groups of ", 0, start):
                groups = _NUMBER_OF_GROUPS.search(text)
                if groups and not re.match(r" (?:and|or) |, [0-9]", text[end:]):
                    return count, int(_SMALL.get(groups[1], groups[1]))
    return None
