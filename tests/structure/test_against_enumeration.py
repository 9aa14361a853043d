from functools import partial

import pytest
import torch
from hypothesis import example, given, settings
from hypothesis import strategies as st

seeded = settings(max_examples=15, derandomize=True, deadline=None, database=None)
sizes = st.fixed_dictionaries(
    {
        "lengths": st.lists(st.integers(1, 4), min_size=1, max_size=3),
        "num_labels": st.integers(1, 3),
        "scale": st.sampled_from([1.0, 0.01, 30.0, 1e5]),
        "seed": st.integers(0, 2**31),
        "padding": st.integers(0, 1),
    }
)
MIXED = {"lengths": [5, 1, 3], "num_labels": 2}
SINGLE_SENTENCES = {"lengths": [1, 1]}
EXTREME = {"lengths": [3, 1, 2], "scale": 1e5}
assert_close = partial(torch.testing.assert_close, atol=1e-7, rtol=1e-9)


@seeded
@given(size=sizes)
@example(size=MIXED)
@example(size=SINGLE_SENTENCES)
@example(size=EXTREME)
def test_inference(kind, make_case, size):
    case = make_case(kind, **size)
    ours, oracle = case.build(), case.oracle()
    for allowed in (None, case.allowed):
        expected = oracle.decode(allowed)
        assert_close(ours.decode(allowed), expected)
        assert_close(ours.viterbi(allowed), expected.labels)
        assert_close(ours.marginals(allowed), expected.marginals)
        assert_close(ours.span_marginals(allowed), oracle.span_marginals(allowed))
        assert_close(ours.log_partition(allowed), oracle.log_partition(allowed))
    assert not ours.marginals(case.allowed)[~(case.allowed & case.mask.unsqueeze(-1))].any()


@seeded
@given(size=sizes)
@example(size=MIXED)
@example(size=SINGLE_SENTENCES)
@example(size=EXTREME)
def test_losses_and_their_gradients(kind, make_case, size):
    case = make_case(kind, **size)
    other = make_case(kind, **{**size, "seed": size.get("seed", 0) + 1})
    results = []
    for distribution, reference in ((case.build(), other.build()), (case.oracle(), other.oracle())):
        losses = [
            distribution.log_partition(case.allowed),
            distribution.log_likelihood(case.allowed),
            reference.kl_divergence(distribution),
        ]
        results.append([(loss, case.gradients(loss)) for loss in losses])
    assert_close(*results)


@pytest.mark.parametrize("factor", [0.0, 0.4, -2.0])
def test_scaling(kind, make_case, device, factor):
    case = make_case(kind, **MIXED)
    factor = torch.tensor(factor, dtype=torch.float64, device=device, requires_grad=True)
    reference = case.build()
    reference.kl_divergence(reference)  # What this caches must not pass to the scaled copy.
    results = []
    for distribution in (reference, case.oracle()):
        scaled = distribution.detach().scaled(factor)
        likelihood = scaled.log_likelihood(case.allowed)
        slope = torch.autograd.grad(likelihood.sum(), factor)
        results.append((likelihood, slope, scaled.marginals(), scaled.kl_divergence(distribution)))
    assert_close(*results)


def test_shifting(kind, make_case, device):
    case = make_case(kind, [4, 1, 3], padding=1)
    offsets = torch.tensor([0.7, -1.2, 0.1], dtype=torch.float64, device=device)
    results = []
    for distribution in (case.build(), case.oracle()):
        shifted = distribution.shifted(offsets)
        likelihood = shifted.log_likelihood(case.allowed)
        values = shifted.log_partition(), shifted.decode(), distribution.log_partition()
        results.append((likelihood, case.gradients(likelihood), *values))
    assert_close(*results)


def test_the_oracle_on_a_case_worked_out_in_full(make_case, device):
    # The sequences 00, 01, 10 and 11 have weights 1, 2, 3 and 4.
    case = make_case("positional", [2], num_labels=2).changed(torch.zeros_like)
    weights = torch.tensor([[[[1.0, 2.0], [3.0, 4.0]]]], dtype=torch.float64, device=device)
    case.scores["transitions"] = weights.log()
    labels, marginals, segments = case.oracle().decode()
    assert case.oracle().log_partition().exp().item() == pytest.approx(10)
    assert labels.tolist() == [[1, 1]]
    assert marginals.flatten().tolist() == pytest.approx([0.3, 0.7, 0.4, 0.6])
    assert segments.flatten().tolist() == pytest.approx([0.4, 0.4])
