from collections import Counter

import pytest

from pico_allen.errors import InputError
from pico_allen.experiments.folds import assign_folds
from pico_allen.text.abstract import Abstract


def folds_of(records, folds=10, seed=0):
    return assign_folds([Abstract.from_record(record) for record in records], folds, seed)


def test_folds_are_even_seeded_and_blind_to_order(record):
    records = [record(number, "AB", id=0) for number in range(103)]
    folds = folds_of(records)
    assert sorted(Counter(folds).values()) == [10] * 7 + [11] * 3
    assert folds_of(records[::-1]) == folds[::-1]
    assert folds_of(records, seed=1) != folds


@pytest.mark.parametrize("seed", range(3))
def test_copies_by_text_by_id_and_in_part_stay_together(record, seed):
    long = [f"The {word} group was followed for a whole year by nurses." for word in "abc"]
    records = [record(number, "AB") for number in range(40)] + [
        record(3, "AB", id="again"),
        record(100, "A", id="7000001"),
        record(101, "A", id="7000001"),
        record(101, "A", id="linked"),
        {"sentences": long},
        {"sentences": long[:2]},
    ]
    folds = folds_of(records, seed=seed)
    assert folds[3] == folds[40] and folds[41] == folds[42] == folds[43] and folds[44] == folds[45]
    assert len({folds[40], folds[41], folds[44]}) == 3
    assert set(Counter(folds).values()) == {4, 5}


def test_too_few_distinct_abstracts(record):
    with pytest.raises(InputError, match="there are 2"):
        folds_of([record(1, "A"), record(2, "A")] * 5, folds=3)
