"""Sizes beyond the reach of enumeration, against independent implementations."""

import torch
from allennlp.modules.conditional_random_field import ConditionalRandomField
from hypothesis import given, settings
from hypothesis import strategies as st
from torch.testing import assert_close

from pico_allen.structure.semi_markov import SemiMarkovDistribution

seeded = settings(max_examples=10, derandomize=True, deadline=None, database=None)
sizes = st.fixed_dictionaries(
    {
        "lengths": st.lists(st.integers(2, 25), min_size=1, max_size=4).map(
            lambda rest: [*rest, 1]
        ),
        "num_labels": st.integers(2, 7),
        "scale": st.sampled_from([1.0, 20.0]),
        "seed": st.integers(0, 2**31),
    }
)


@seeded
@given(size=sizes)
def test_crf_agrees_with_allennlp(make_case, size):
    case = make_case("crf", **size)
    peer = ConditionalRandomField(size["num_labels"])
    for ours, theirs in [
        ("transitions", "transitions"),
        ("start", "start_transitions"),
        ("end", "end_transitions"),
    ]:
        case.scores[ours] = torch.nn.Parameter(case.scores[ours].detach())
        setattr(peer, theirs, case.scores[ours])
    peer.to(case.mask.device)
    emissions, gold = case.scores["emissions"], case.allowed.long().argmax(-1)
    distribution = case.build()

    allowed = torch.nn.functional.one_hot(gold, size["num_labels"]).bool()
    found = distribution.log_likelihood(allowed).sum(0, keepdim=True)
    expected = peer(emissions, gold, case.mask).unsqueeze(0)
    assert_close((found, case.gradients(found)), (expected, case.gradients(expected)))

    paths = [
        row[mask].tolist() for row, mask in zip(distribution.viterbi(), case.mask, strict=True)
    ]
    assert paths == [path for path, _ in peer.viterbi_tags(emissions.float(), case.mask)]


@seeded
@given(size=sizes)
def test_the_two_semi_markov_forms_agree(make_case, size):
    case = make_case("boundary", **size)
    scores = dict(case.scores)
    spans = scores.pop("opening").unsqueeze(2) + scores.pop("closing").unsqueeze(1)
    results = []
    for form in (case.build(), SemiMarkovDistribution(spans, case.mask, **scores)):
        loss = form.scaled(0.5).kl_divergence(form) - form.log_likelihood(case.allowed)
        inferred = (form.decode(), form.decode(case.allowed), form.span_marginals(case.allowed))
        results.append((loss, case.gradients(loss), form.log_partition(), inferred))
    assert_close(*results)
