"""The sample size and the arms, each checked against the other."""

from __future__ import annotations

from pico_allen.extraction.arms import Arm, equal_groups, find_arms
from pico_allen.extraction.counts import candidates, likeliest_total
from pico_allen.extraction.prose import Prose
from pico_allen.record.facts import SAMPLE_SIZE, Fact

#: The probability at which a count is taken for the sample size.
_SURE = 0.35
#: Other studies count many things besides their sample, and the model has seen fewer of them.
_SURE_OUTSIDE_TRIALS = 0.6


def sizes(prose: Prose, is_trial: bool = True) -> tuple[Fact | None, list[Arm]]:
    """The sample size and the arms. Where only the arms are given, they are added up."""
    counts, features = candidates(prose)
    if not counts:
        return None, []
    count, chance = likeliest_total(counts, features)
    total = count.value if chance >= (_SURE if is_trial else _SURE_OUTSIDE_TRIALS) else None
    arms = find_arms(counts, total)
    in_arms = [arm.size.value for arm in arms]
    if arms and count.value == sum(in_arms):
        total = count.value
    equal = None if arms else equal_groups(counts)

    size = None
    if arms and (total is None or total in in_arms):
        first, last = arms[0].size, arms[-1].size
        size = first.line.fact(
            SAMPLE_SIZE, sum(in_arms), (first.span[0], last.span[1]), summed=True
        )
    elif equal and total in (None, equal[0].value):
        each, groups = equal
        size = each.line.fact(SAMPLE_SIZE, each.value * groups, each.span, summed=True)
    elif total:
        size = count.line.fact(SAMPLE_SIZE, total, count.span, "model", round(chance, 3))
    return size, arms
