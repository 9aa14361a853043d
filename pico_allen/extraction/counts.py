"""The whole numbers of an abstract, and a learned choice of the one that is its sample size."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from pico_allen.extraction.linear import bundled, softmax
from pico_allen.extraction.prose import Line, Prose
from pico_allen.extraction.sample_size import NUMBER_WORDS, PEOPLE, read_words
from pico_allen.extraction.word_lists import word_set

_WHOLE = re.compile(r"[1-9][0-9]{0,7}|[1-9][0-9]{0,2}(?:[, ][0-9]{3}){1,2}")
_DIGIT = re.compile("[0-9]")
_DIGITS = frozenset("0123456789")
_UNITS = word_set(
    "% percent mg g kg ml l mm cm m gy mmhg iu min minute minutes h hr hour hours day days week "
    "weeks wk month months mo year years yr yrs y times fold cycles sessions points th"
)
_NOT_AFTER = word_set("± < > ≥ ≤ + $ day week month grade stage type phase covid per")
_MONTHS = word_set(
    "january february march april may june july august september october november december"
)
_AFTER_A_YEAR = frozenset(["", *word_set(", . ; ) and to through until at in we")])
_BEFORE_A_YEAR = word_set("in since during until to and between year disease -")
_CLASSES = {
    "PEOPLE": " ".join(PEOPLE) + " couples dyads families households twins inmates drivers "
    "teachers therapists dentists radiologists midwives staff toddlers juveniles citizens "
    "inhabitants clients consumers soldiers runners drinkers sufferers carriers beneficiaries",
    "PLANNED": "planned target targeted required needed potential potentially",
    "RANDOM": "randomized randomised randomly randomization randomisation random",
    "ASSIGN": "assigned allocated divided",
    "ENROL": "enrolled recruited included entered participated accrued registered studied "
    "enroll enrol recruit involving involved comprised participating consented",
    "SCREEN": "screened approached invited contacted mailed eligibility",
    "ANALYSE": "analyzed analysed evaluable assessable evaluated analysis analyses available",
    "LOSE": "withdrew dropped lost died excluded exclusion discontinued refused declined developed "
    "experienced occurred",
    "ARM": "group arm",
    "ARMS": "groups arms",
    "CONTROL": "control controls placebo",
    "SITES": "centers centres hospitals sites clinics practices schools countries institutions "
    "studies trials articles",
    "(": "( [",
    ")": ") ]",
}
_CLASS_OF = {word: name for name, words in _CLASSES.items() for word in words.split()}
_VERBS = frozenset({"RANDOM", "ASSIGN", "ENROL", "SCREEN", "ANALYSE", "LOSE", "completed"})
_ENDS_A_NOUN = word_set("# . ; : ) of in to for with by at on were was SITES ARMS")
_OF_JOINING = frozenset({"RANDOM", "ASSIGN", "ENROL"})
_PAD = 3
#: An abstract has a few dozen numbers. This bounds the time that a pasted table takes.
_MOST_COUNTS = 200


class Count(NamedTuple):
    """A whole number that might count people, from token `first` to before token `stop`."""

    value: int
    line: Line
    first: int
    stop: int

    @property
    def span(self) -> tuple[int, int]:
        return self.line.spans[self.first][0], self.line.spans[self.stop - 1][1]


def counts_in(line: Line) -> Iterator[Count]:
    """The line's whole numbers, in digits or words, except dates and measures."""
    tokens, stop = line.tokens, 0
    if NUMBER_WORDS.isdisjoint(tokens) and not _DIGIT.search(line.lower):
        return
    for first in [n for n, t in enumerate(tokens) if t[0] in _DIGITS or t in NUMBER_WORDS]:
        if first < stop:
            continue
        token, stop = tokens[first], first + 1
        if token in NUMBER_WORDS:
            stop, value = _spelled(tokens, first)
        elif tokens[stop : stop + 1] != ["%"] and _WHOLE.fullmatch(token):
            value = int(token.replace(",", "").replace(" ", ""))
        else:
            continue
        before, after = tokens[first - 1] if first else "", [*tokens[stop : stop + 2], "", ""]
        in_a_range = (after[0] == "-" and after[1][:1] in _DIGITS) or (
            before == "-" and tokens[first - 2][0] in _DIGITS
        )
        has_unit = after[after[0] == "-"] in _UNITS or after[0] == "±"
        # "95 to 109 mm Hg", but not "35 to 10 mg", which is an arm.
        if after[0] == "to" and after[1].isdecimal() and value < int(after[1][:9]):
            has_unit |= "".join(tokens[stop + 2 : stop + 3]) in _UNITS - {"mg", "g"}
        is_date = before in _MONTHS or after[0] in _MONTHS
        if token.isdecimal() and 1900 < value < 2040:
            is_date |= after[0] in _AFTER_A_YEAR and before not in ("=", "(")
            counts_people = not PEOPLE.isdisjoint(tokens[stop : stop + 4])
            is_date |= before != "=" and (before in _BEFORE_A_YEAR or not counts_people)
        if value > 1 and not (has_unit or in_a_range or is_date or before in _NOT_AFTER):
            yield Count(value, line, first, stop)


def _spelled(tokens: list[str], first: int) -> tuple[int, int]:
    """The end and the value of the number in words that starts at `first`."""
    stop, value = first + 1, read_words(tokens[first])
    for index in range(stop, min(first + 16, len(tokens))):
        token = tokens[index]
        if token in NUMBER_WORDS:
            longer = read_words(" ".join(tokens[first : index + 1]))
            if not longer.isdecimal():
                break
            stop, value = index + 1, longer
        elif token != "-" and (token, tokens[stop - 1]) not in _JOINS:
            break
    return stop, int(value)


_JOINS = {("and", "hundred"), ("and", "thousand"), (",", "thousand")}


def candidates(prose: Prose) -> tuple[list[Count], list[list[str]]]:
    """The counts, and the features of each. One more list of features stands for "none"."""
    counts: list[Count] = []
    features: list[list[str]] = []
    kinds: list[str] = []
    verbs: list[str] = []
    for line in prose.lines:
        if not (found := list(counts_in(line))[: _MOST_COUNTS - len(counts)]):
            continue
        words = ["#" if t[0] in _DIGITS else _CLASS_OF.get(t, t) for t in line.tokens]
        for count in found:
            words[count.first : count.stop] = ["#"] * (count.stop - count.first)
        words = ["^"] * _PAD + words + ["$"] * _PAD
        for order, count in enumerate(found):
            kind, verb, names = _surroundings(count, words)
            counts.append(count)
            kinds.append(kind)
            verbs.append(verb)
            features.append([*names, f"order {min(order, 3)} {min(len(found), 3)} {kind}"])
    if not _OF_JOINING.isdisjoint(verbs):
        # People who were only screened are never the sample, if the abstract counts who joined.
        joined = [c.value for c, verb in zip(counts, verbs, strict=True) if verb in _OF_JOINING]
        kept = [
            n
            for n, count in enumerate(counts)
            if verbs[n] != "SCREEN"
            or not any(count.value > x > max(9, count.value / 50) for x in joined)
        ]
        counts, features = [counts[n] for n in kept], [features[n] for n in kept]
        kinds, verbs = [kinds[n] for n in kept], [verbs[n] for n in kept]
    _compare(counts, kinds, verbs, features)
    seen = {f"none {kind} {verb}" for kind, verb in zip(kinds, verbs, strict=True)}
    return counts, [*features, ["none", *sorted(seen)]]


def _surroundings(count: Count, words: list[str]) -> tuple[str, str, list[str]]:
    """What is counted, what is said to have happened to it, and the features of its place."""
    first, stop, line = count.first + _PAD, count.stop + _PAD, count.line
    l3, l2, l1 = words[first - 3 : first]
    r1, r2, r3 = words[stop : stop + 3]
    before, after = words[max(first - 9, 0) : first], words[stop : stop + 40]
    noun = next((w for w in after[:10] if w == "PEOPLE" or w in _ENDS_A_NOUN), "")
    if l1 == "=":
        kind = "n" if l2 == "n" else "other"
    elif noun == "PEOPLE" or r1 == "CONTROL":
        kind = "people"
    elif _OF_JOINING.intersection((l1, r1, r2, r3)) or (l2, l1) == ("total", "of"):
        kind = "joined"
    elif r1 in ("were", "to", "in", "received"):
        kind = "bare"
    else:
        kind = "other"
    verb = next((word for word in after if word in _VERBS), "")
    reach = after.index(verb) if verb else 0
    is_direct = "#" not in after[:reach]
    last = next((word for word in reversed(before) if word in _VERBS), "")
    aside = words[:first].count("(") > words[:first].count(")")
    value = count.value
    names = [
        *(f"l1 {l1}", f"l2 {l2}", f"r1 {r1}", f"r2 {r2}", f"ll {l2} {l1}", f"rr {r1} {r2}"),
        *(f"lll {l3} {l2} {l1}", f"rrr {r1} {r2} {r3}", f"l1 {l1} {kind}", f"noun {noun}"),
        f"verb {verb} {is_direct} {kind}",
        f"reach {verb} {reach.bit_length()}",
        f"last {last} {verb} {kind}",
        f"aside {aside} {kind}",
        f"of {'#' in before[-6:] and 'of' in before[-3:]} {'of' in after[:5] and '#' in after[:7]}",
        f"planned {'PLANNED' in before[-5:]} {'PLANNED' in after[:2]}",
        f"role {line.role[:4]} {line.is_own} {kind}",
        f"size {'year' if 1950 < value < 2035 else value.bit_length()} {kind == 'other'}",
        f"spelled {line.tokens[count.first] in NUMBER_WORDS} {value < 10}",
    ]
    if kind != "other":
        names += [f"< {word}" for word in dict.fromkeys(before[-6:])]
        names += [f"> {word}" for word in dict.fromkeys(after[:10])]
    return kind, verb if is_direct and verb else last, names


def _compare(
    counts: list[Count], kinds: list[str], verbs: list[str], features: list[list[str]]
) -> None:
    """Add what each count is to the others: their sum, a part of one, the first, the largest."""
    values = [count.value for count in counts]
    likely = [n for n, kind in enumerate(kinds) if kind != "other" and values[n] > 3]
    sizes = sorted({values[n] for n in likely}, reverse=True)
    sums, parts = set(), set()
    runs = [n for n, value in enumerate(values) if value > 3]
    for at in range(len(runs)):
        run = runs[at : at + 4]
        for length, total in enumerate(accumulate(values[n] for n in run), 1):
            if length > 1 and total in values:
                sums.add(total)
                parts.update(run[:length])
    told = {verbs[n] for n in likely}
    for n, (value, kind, verb, names) in enumerate(
        zip(values, kinds, verbs, features, strict=True)
    ):
        names += [f"sum {value in sums} {kind}", f"part {n in parts} {value in sums}"]
        names.append(
            f"twice {value / 2 in sizes or value / 3 in sizes} {value * 2 in sizes} {kind}"
        )
        names.append(f"repeats {min(values.count(value), 3)} {kind}")
        if n in likely:
            rank, order = min(sizes.index(value), 3), min(likely.index(n), 3)
            beside = [m for m in likely if m != n and counts[m].line is counts[n].line]
            is_paired = any(0.75 < values[m] / value < 1.33 and verbs[m] == verb for m in beside)
            names += [f"rank {rank} {verb}", f"first {order} {rank}", f"paired {is_paired} {kind}"]
            names += [
                f"share {int(5 * value / sizes[0])} {verb}",
                f"among {min(len(sizes), 4)} {rank}",
            ]
            names += [f"rival {verb} {other}" for other in sorted(told) if other != verb]


def likeliest_total(counts: list[Count], features: list[list[str]]) -> tuple[Count, float]:
    """The candidate likeliest to be the sample size, and the probability that its value is."""
    chances = softmax(bundled("sample_size").score_each(features)[:, 0]).tolist()
    totals: dict[int, float] = {}
    for count, chance in zip(counts, chances, strict=False):
        totals[count.value] = totals.get(count.value, 0.0) + chance
    best = max(range(len(counts)), key=lambda n: (totals[counts[n].value], chances[n]))
    return counts[best], totals[counts[best].value]
