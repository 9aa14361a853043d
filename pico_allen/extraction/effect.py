"""A study's main effect: a named measure, its estimate, and its interval or p value."""

from __future__ import annotations

import re
from collections.abc import Iterator, Set

from pico_allen.extraction.prose import Line, Prose
from pico_allen.extraction.word_lists import word_set
from pico_allen.record.facts import EFFECT, Fact

_ABBREVIATIONS = {
    "HR": "hazard ratio",
    "OR": "odds ratio",
    "RR": "relative risk",
    "IRR": "incidence rate ratio",
    "PR": "prevalence ratio",
    "MD": "mean difference",
    "WMD": "mean difference",
    "SMD": "standardised mean difference",
    "RD": "risk difference",
    "ARR": "",
}
_MEASURE = re.compile(
    r"\b(?:(?:adjusted|pooled|crude|unadjusted) )?"
    r"(?:(?i:(?:hazards?|odds|risk|(?:incidence[ -])?rate"
    r"|prevalence|geometric mean)[ -]ratio|(?:relative|absolute) risk(?: reduction| difference)?"
    r"|(?:(?:standardi[sz]ed|weighted) )?(?:(?:mean|median|risk|absolute|treatment"
    r"|between-groups?) ){0,2}differences?|relative hazard|effect size|cohen'?s d|hedges'?s? g)"
    rf"|(?P<short>[aA]?(?:{'|'.join(_ABBREVIATIONS)})))\b"
)
_NUMBER = r"(?:[-+] ?)?(?:[0-9]{1,9}(?:\.[0-9]{1,6})?|\.[0-9]{1,6})(?![0-9]|[.,][0-9])"
_UNIT = r"(?: ?(?:%|[a-zµμ°][a-zµμ/0-9]{0,11}(?: points?| hg)?))?"
_CONFIDENCE = r"(?:(?:confidence|credible) (?:interval|limits?)|c\.?r?i\.?)"
_LEVEL = r"(?P<level>[89][0-9](?:\.[0-9]+)?) ?(?:%|per ?cent)[ -]?"
_P = r"\bp(?:[ -]value)? ?(?P<sign>[=<>≤]) ?(?P<p>0?\.[0-9]{1,8}|1(?:\.0+)?)(?![0-9]| ?[x×e])"
# An estimate that its interval follows. It is found from the interval, which is far rarer.
_ESTIMATE = re.compile(
    rf"(?<![\w.])(?P<estimate>{_NUMBER})(?P<unit>{_UNIT})[ ,;:(\[)]{{1,4}}(?:with (?:an? )?)?"
    rf"(?P<named>(?:{_LEVEL})?{_CONFIDENCE}(?: ?[(\[]{_CONFIDENCE}[)\]])?(?: ?95 ?%)?"
    rf"(?: of| from)?[ ,:=(\[]{{0,4}})?"
    rf"(?P<low>{_NUMBER})%?(?: to | ?[-,;~] ?| and )(?P<high>{_NUMBER})"
    rf"(?:{_UNIT}[ ,;)\]]{{1,4}}\(?{_P})?"
)
_ESTIMATE_AND_P = re.compile(
    rf"(?<![\w.])(?P<estimate>{_NUMBER})(?P<unit>{_UNIT})[ ,;(]{{1,3}}{_P}"
)
# What may lie between a measure and its estimate: "[HR], ", " for death was ".
_LINK = re.compile(
    r"(?: ?[(\[][a-z]{1,5}[)\]]|[)\]])?(?P<heading>,? ?[(\[]95 ?% ?c[a-z ]{1,18}[)\]])?"
    r"(?: (?:for|of|in|between|with|at|from)\b"
    r"(?! ?[0-9.]+ ?[%,])"
    r"(?:(?! was | were )[^;()\[\]=]){0,110}?(?:,|:| was| of| =))?(?: was| of| is)?[ ,:=(]{0,3}"
)
_SIGNS = word_set("ratio risk hazard difference differences size cohen hedges")
_SHORT_SIGN = re.compile("[HORP]R|[MR]D")
_PRIMARY = re.compile(r"\bprimary (?:\w+ ){0,2}(?:outcome|end[ -]?point|analysis)")


def effect(prose: Prose, primary_words: Set[str] = frozenset()) -> Iterator[Fact]:
    """The first effect in a sentence about the primary outcome, or else the first of all."""
    first = None
    for line in prose.sentences:
        if not line.is_own and not line.role.startswith("result"):
            continue
        if _SIGNS.isdisjoint(line.tokens) and not _SHORT_SIGN.search(line.text):
            continue
        if (fact := next(_effects(line), None)) is None:
            continue
        shared = len(primary_words & set(line.tokens))
        if not primary_words or 2 * shared >= len(primary_words) or _PRIMARY.search(line.lower):
            first = fact
            break
        first = first or fact
    if first:
        yield first


def _effects(line: Line) -> Iterator[Fact]:
    text = line.lower
    for measure in _MEASURE.finditer(line.text):
        for pattern in (_ESTIMATE, _ESTIMATE_AND_P):
            found = pattern.search(text, measure.end(), measure.end() + 220)
            link = found and _LINK.fullmatch(text, measure.end(), found.start())
            if found and link and (fact := _fact(line, measure, found, bool(link["heading"]))):
                yield fact
                break


def _fact(line: Line, measure: re.Match[str], found: re.Match[str], is_headed: bool) -> Fact | None:
    parts = {key: text.replace(" ", "") for key, text in found.groupdict().items() if text}
    if is_headed:  # As in "difference (95% CI) 4.5 (0.1 to 9.0)".
        parts |= {"named": "ci", "level": "95"}
    name = measure[0] if measure["short"] else measure[0].lower()
    long = _ABBREVIATIONS.get(name.split()[-1]) or _ABBREVIATIONS.get(name.split()[-1][1:]) or name
    details: dict[str, str | float] = {"measure": long.removeprefix("adjusted ")}
    details["estimate"] = estimate = float(parts["estimate"])
    unit = line.text[slice(*found.span("unit"))]
    is_ratio = "ratio" in long or long.endswith(("relative risk", "hazard"))
    if is_ratio and unit:  # "RR" is also the response rate, and "HR" the heart rate.
        return None
    value = f"{name} {parts['estimate']}{unit}"
    if "low" in parts:
        low, high = sorted((float(parts["low"]), float(parts["high"])))
        # Anything else is a misreading, or two numbers that are no interval.
        if not low <= estimate <= high or (is_ratio and low < 0):
            return None
        if "named" not in parts and not is_ratio and " ci" not in line.lower:
            return None
        details |= {"low": low, "high": high}
        level = f"{parts['level']}% " if "level" in parts else ""
        kind = "CrI" if "cr" in parts.get("named", "") else "CI"
        value += f", {level}{kind} {parts['low']} to {parts['high']}"
    if "p" in parts:
        details["p"] = float(parts["p"])
        value += f", p {parts['sign']} {parts['p']}"
    return line.fact(EFFECT, value, (measure.start(), found.end()), "rule", None, **details)
