"""Which of the things given to people is the intervention, and which the comparator."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy

from pico_allen.extraction.arms import Arm
from pico_allen.extraction.linear import bundled, softmax
from pico_allen.extraction.mentions import Thing
from pico_allen.extraction.prose import TOKEN, Prose
from pico_allen.extraction.treatments import CONTROL_WORDS
from pico_allen.record.facts import COMPARATOR, INTERVENTION

_ARTICLES = ("the", "a", "an")
_AGAINST = re.compile(
    r" (?:than|versus|vs|compared (?:with|to)|or|superior|inferior|alternative)\b"
)


def features_of(things: Sequence[Thing], prose: Prose, arms: Sequence[Arm]) -> list[list[str]]:
    """For each thing: its words, how and where it is mentioned, and how it stands to the rest."""
    title = prose.title.lower
    # Each thing is also mentioned wherever a longer name has all its words.
    holders = [[x for x in things if x.words >= thing.words] for thing in things]
    counts = [len({place.line for x in each for place in x.places}) for each in holders]
    by_count = sorted(set(counts), reverse=True)
    has_placebo = any("placebo" in thing.words for thing in things)
    has_control = any(not CONTROL_WORDS.isdisjoint(thing.words) for thing in things)
    settings = {thing: _setting(thing, arms) for thing in things}
    found = []
    for order, (thing, count) in enumerate(zip(things, counts, strict=True)):
        size, places = min(len(thing.key), 7), thing.places
        is_control = not CONTROL_WORDS.isdisjoint(thing.words)
        in_title = int(3 * sum(word in title for word in thing.key) / len(thing.key))
        inner = [other for other in things if other.words < thing.words]
        own, shared = settings[thing]
        names = {f"word {'#' if word[0].isdigit() else word}" for word in thing.key} | own | shared
        names.update(f"way {place.way} {min(size, 3)}" for place in places)
        names.update(f"kin {x}" for each in (*inner, *holders[order]) for x in settings[each][1])
        names |= {
            f"last {thing.key[-1]}",
            f"lists {' or ' in thing.shown.lower} {' and ' in thing.shown.lower}",
            f"end {thing.key[-1][-3:]}",
            f"only {thing.key[0] if size == 1 else size}",
            f"size {size} {is_control}",
            f"order {order.bit_length()} {is_control}",
            f"times {min(len(places), 6)} {is_control}",
            f"within {count.bit_length()} {min(size, 3)}",
            f"rank {min(by_count.index(count), 4)} {is_control}",
            f"sure {int(thing.probability * 5)} {is_control}",
            f"title {in_title} {is_control} {bool(title)}",
            f"title {in_title} beside {has_control} {is_control}",
            f"placebo {has_placebo} {is_control} {'placebo' in thing.words}",
            f"holds {min(len(inner), 3)} {min(len(holders[order]), 4)}",
            f"short {thing.shown.way == 'spelled'} {thing.text.isupper()}",
        }
        found.append(sorted(names))
    return found


def _setting(thing: Thing, arms: Sequence[Arm]) -> tuple[set[str], set[str]]:
    """Features of the words around its mentions: those for it alone, and those for its kin too."""
    own: set[str] = set()
    shared: set[str] = set()
    for line, start, end, *_ in thing.places[:6]:
        text, role = line.lower, line.role[:4]
        l2, l1 = ["^", "^", *TOKEN.findall(text, max(start - 24, 0), start)][-2:]
        r1, r2, *_ = *TOKEN.findall(text, end, end + 24), "$", "$"
        own.update((f"l1 {l1}", f"ll {l2} {l1}", f"r1 {r1}", f"rr {r1} {r2}", f"in {role}"))
        shared.update((f"< {l2 if l1 in _ARTICLES else l1}", f"> {r1}"))
        if against := _AGAINST.search(text):
            shared.add(f"{against[0][:7]} {'before' if against.start() < start else 'after'}")
            shared.add(f"{role} against {against.start() < start}")
        if role in ("titl", "conc", "obje"):
            shared.add(f"at {role} {min(start // 20, 3)}")
        for index, arm in enumerate(arms):
            if arm.size.line is line and arm.start <= start < arm.end:
                shared.add(f"arm {index == 0} {index == len(arms) - 1}")
    return own, shared


def chances_of(things: Sequence[Thing], prose: Prose, arms: Sequence[Arm]) -> numpy.ndarray:
    """
    Shape: (num_things, 2). The probability that each is the intervention, and the comparator. The
    phrase model's ranking gives them where there is one, and otherwise a linear model does.
    """
    votes = numpy.array([[x.votes(INTERVENTION), x.votes(COMPARATOR)] for x in things])
    if votes.any():
        # The ranking is too sure of its first choice. Roots even it out, and keep its total.
        shares = numpy.sqrt(votes)
        shares *= votes.sum(axis=0) / shares.sum(axis=0).clip(min=1e-9)
    else:
        shares = softmax(bundled("comparison").score_each(features_of(things, prose, arms)))
    # Near wordings split one arm's probability, so each also counts towards the others.
    columns = {word: at for at, word in enumerate({word for x in things for word in x.words})}
    sizes = numpy.array([len(thing.words) for thing in things])
    has = numpy.zeros((len(things), len(columns)))
    has[numpy.arange(len(things)).repeat(sizes), [columns[w] for x in things for w in x.words]] = 1
    alike = 2 * (has @ has.T) / (sizes + sizes[:, None])
    return numpy.where(alike >= 0.5, alike, 0) @ shares
