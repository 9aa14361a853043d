"""How a person's labels relate to those of the model that they start from."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from pico_allen.text.label_spelling import label_key, usual_spellings


@dataclass
class LabelPlan:
    """
    # Parameters

    labels : `list[str]`
        The new model's. If the old model has every label of the data, these are all of its own.
        Otherwise they are the data's, in the order that they first appear.
    spellings : `dict[str, str]`
        The one of `labels` that each spelling in the data stands for.
    is_new : `bool`
        Whether the label set has changed.
    """

    labels: list[str]
    spellings: dict[str, str]
    is_new: bool

    @classmethod
    def of(cls, used: Counter[str], known: Sequence[str]) -> "LabelPlan":
        by_key = {label_key(label): label for label in known}
        if all(label_key(label) in by_key for label in used):
            spellings = {each: each if each in known else by_key[label_key(each)] for each in used}
            return cls(list(known), spellings, is_new=False)
        spellings = usual_spellings(used)
        return cls(list(dict.fromkeys(spellings.values())), spellings, is_new=True)


def closest_labels(
    meetings: Iterable[tuple[str, str, int]],
) -> tuple[dict[str, str], dict[str, str]]:
    """
    For each new label the old one that it most often meets, and for each old label the new one.
    Names play no part: one scheme's O may be outcomes, and another's objectives.
    """
    totals: Counter[tuple[str, str]] = Counter()
    for new, old, amount in meetings:
        totals[new, old] += amount
    rarest_first = totals.most_common()[::-1]
    return {new: old for (new, old), _ in rarest_first}, {
        old: new for (new, old), _ in rarest_first
    }
