from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from pico_allen.text.highlights import highlight


def test_overlapping_spans_are_cut_at_their_edges():
    pieces = highlight("adults on zinc pills", [(10, 20, "I"), (0, 14, "P")])
    assert pieces == [("adults on ", {"P"}), ("zinc", {"P", "I"}), (" pills", {"I"})]


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    st.text(max_size=12),
    st.lists(st.tuples(st.integers(-3, 15), st.integers(-3, 15), st.sampled_from("PIO"))),
)
def test_each_character_gets_the_labels_that_cover_it(text, spans):
    pieces = highlight(text, spans)
    assert "".join(piece for piece, _ in pieces) == text
    assert all(piece for piece, _ in pieces)
    assert all(left[1] != right[1] for left, right in pairwise(pieces))
    assert [labels for piece, labels in pieces for _ in piece] == [
        {label for start, end, label in spans if start <= index < end} for index in range(len(text))
    ]
