"""The outcome that an abstract itself calls primary."""

from __future__ import annotations

import re
from collections.abc import Iterator

from pico_allen.extraction.prose import Cue, Line, Prose
from pico_allen.extraction.tidying import tidy
from pico_allen.record.facts import PRIMARY_OUTCOME, Fact

_PRIMARY = Cue(
    "primary|main |principal",
    r"\b(?:(?:co-?)?primary|(?P<main>main|principal))"
    r"(?: (?!and |or |secondary |care |tumou?r )[a-z-]+){0,2}? "
    r"(?:outcomes?|end[ -]?points?|(?<=efficacy )(?:variable|measure|parameter)s?)"
    r"(?: (?:measure(?:ment)?|variable|parameter)s?)?\b",
)
_NAMES_AFTER = re.compile(
    r"(?: (?:of|for|in) (?:th(?:e|is) |our )?(?:present |current )?[a-z-]+(?: study| trial)?)?"
    r"(?:,? (?:assessed|measured|evaluated|analy[sz]ed)\b[^.;]{0,70}?| ?\([^()]{1,60}\))?"
    r"(?: (?P<verb>was|were|is|are|will be|being|included?|comprised|consisted of)\b:?|:)"
    r"(?: (?:defined as|assessed (?:by|as|using|with)|measured (?:by|as|using|with)|based on))? ?"
)
_APPOSITION = re.compile(r" ?\((?![0-9])|, (?=[^,]{3,90}, (?:was|were|did|occurred)\b)| of ")
_NAMES_BEFORE = re.compile(
    r"(?:,? (?:was|were|as|being|is|are|served as)(?: (?:used|chosen|defined|considered)(?: as)?)?"
    r" (?:the |a |our )?| ?\((?:the )?|, the )$"
)
_START = re.compile(
    r".*(?:[;:(]|, |\b(?:with|were|was|included|on|using|assess(?:ed)?|measured?|evaluated?"
    r"|improved"
    r"|reduced?|increased?|for) (?!regard))"
)
_ASIDE = re.compile(r"\([^()]*\)")
_END = re.compile(
    r"[;()\[\]]|\.(?: |$)|(?:,| and| while| whereas| with)(?: the| key| main| other)* secondary\b"
    r"|,? \(?(?:as )?(?:defined|measured|assessed|evaluated|determined|analy[sz]ed|calculated"
    r"|expressed|recorded|rated|scored|obtained|collected|compared|tested|using|(?<=, )which"
    r"|which (?:was|were|is)|and to [a-z]+ the|according"
    r"|(?<=, )(?:reported|quantified)"
    r"|based on|in the (?:intent|modified|per[ -]protocol|full analysis)|by intent|and (?:was|were)"
    r"|with (?:a )?non-?inferiority|between (?:the )?(?:two )?(?:groups|arms))\b"
    r"|, (?:with|and the|and we)\b"
)
_CLAUSE = re.compile(
    r" (?:was|were|did|occurred|showed|had|has|is|are|improved|decreased|differed)\b|,"
)
# "The primary outcome was met" tells of the outcome without naming it.
_NO_NAME = re.compile(
    r"(?:not|no|also|met|similar|comparable|lower|higher|better|worse|greater|less|more|available"
    r"|seen|found|shown|non-?inferior|significant(?:ly)?|statistically|in|at|for|by|on|as|that"
    r"|(?:achiev|reach|assess|evaluat|analy[sz]|measur|observ|record|compar|calculat|determin"
    r"|obtain|deriv|collect|associat|examin|defin|unchang|unaffect|maintain|test|us"
    r"|perform|adjust)ed|baseline at"
    r"|(?:improv|reduc|increas|decreas|report)ed (?:in|by|from|with|at|significantly)"
    r"|interest|th(?:e|is) (?:study|trial))\b(?!-)|[0-9.]+ ?%(?! (?:reduct|improv|decre))"
    r"|[0-9.]+ ?(?:[(/;,±]|vs|versus|in |of |and )"
)
_TO_DO = re.compile(
    r"to (?:assess|evaluate|compare|determine|measure|estimate|examine|establish) |\(?[1ai]\) "
)
_VERB = re.compile(r" (?:was|were|occurred)\b")
_LIST_END = re.compile(r"(?:, [^,]{1,40}?)+,? (?:and|or) ")
_MOST_WORDS = 32


def primary_outcome(prose: Prose) -> Iterator[Fact]:
    """Its words as they stand. Outright statements count before mentions in passing."""
    lines = (line for line in prose.sentences if not line.role.startswith("background"))
    marks = [(line, match) for line in lines for match in _PRIMARY.finditer(line.lower)]
    for find in (_stated, _in_passing):
        for line, match in marks:
            span = find(line, match)
            if span and (span := tidy(line, *span)):
                value = line.words(*span)
                if len(value.split()) <= _MOST_WORDS and not _NO_NAME.match(value.lower()):
                    yield line.fact(PRIMARY_OUTCOME, value, span)
                    return


def _stated(line: Line, match: re.Match[str]) -> tuple[int, int] | None:
    """As in "The primary outcome was pain"."""
    text = line.lower
    if not (link := _NAMES_AFTER.match(text, match.end())):
        return None
    if not link["verb"]:
        # "Main outcome measures:" heads a list of them all. A sentence may follow any heading.
        rest = text[link.end() :]
        if match["main"] or _PRIMARY.search(rest) or " were " in rest or " was " in rest:
            return None
    elif match["main"] and link["verb"] not in ("was", "is"):
        return None
    purpose = _TO_DO.match(text, link.end())
    start = purpose.end() if purpose else link.end()
    return None if _NO_NAME.match(text, start) else (start, _end(text, start))


def _in_passing(line: Line, match: re.Match[str]) -> tuple[int, int] | None:
    """As in "Pain was the primary outcome" and "the primary outcome (pain) fell"."""
    text = line.lower
    if match["main"]:
        return None
    if link := _NAMES_BEFORE.search(text, max(match.start() - 40, 0), match.start()):
        is_aside = "(" in link[0]
        if not is_aside or text[match.end() : match.end() + 1] in (")", ";", ","):
            opening = _START.match(_ASIDE.sub(lambda x: "_" * len(x[0]), text[: link.start()]))
            start = opening.end() if opening else 0
            is_short = len(text[start : link.start()].split()) <= (7 if is_aside else 12)
            # Between commas lies a remark on the outcome, and not its name.
            is_remark = link[0].startswith(", was") or link[0].startswith(", were")
            if is_short and not is_remark and not _CLAUSE.search(text, start, link.start()):
                return start, link.start()
    if link := _APPOSITION.match(text, match.end()):
        end = _end(text, link.end())
        clause = _CLAUSE.search(text, link.end(), end) if "(" not in link[0] else None
        if clause and clause[0] == "," and link[0] == " of ":
            is_list = _LIST_END.match(text, clause.start(), end)
            clause = _VERB.search(text, link.end(), end) or (None if is_list else clause)
        end = clause.start() if clause else end
        if link[0] != " of " or text.count(" ", link.end(), end) < 9:
            return link.end(), end
    return None


def _end(text: str, start: int) -> int:
    """Where the name that begins at `start` ends. Brackets within it are passed over."""
    depth = 0
    for match in _END.finditer(text, start):
        if match[0] in "([" or match[0].lstrip(", ").startswith("("):
            if not depth and match[0] not in "([":
                return match.start()
            depth += 1
        elif depth:
            depth -= match[0] in ")]"
        else:
            return match.start()
    return len(text)
