from pico_allen.record.schemes import spell_out
from pico_allen.text.segments import segments_of


def test_spell_out():
    labels = ["A", "C", "METHODS", "study design", "mRNA"]
    assert [*map(spell_out, labels)] == ["Aim", "Conclusions", "Methods", "Study design", "mRNA"]


def test_segments_skip_nulls():
    labels = [None, "B", "M", None, "M", None, "B", None]
    assert segments_of(labels) == [("B", 1, 1), ("M", 2, 4), ("B", 6, 6)]
    assert segments_of([None]) == []
