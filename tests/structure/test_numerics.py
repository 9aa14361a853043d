"""Precision, padding, execution modes and refusals, for every structure."""

import math

import pytest
import torch
from torch.testing import assert_close
from torch.utils._python_dispatch import TorchDispatchMode

from pico_allen.structure.chain import BeginInsideDistribution


def everything(case):
    distribution = case.build()
    return (
        distribution.log_likelihood(case.allowed),
        distribution.scaled(0.5).kl_divergence(distribution),
        distribution.span_marginals(case.allowed),
        *distribution.decode(case.allowed),
    )


def test_an_abstract_gets_the_same_results_in_any_batch(kind, make_case):
    lengths = [7, 1, 12]
    case = make_case(kind, lengths, num_labels=5, padding=2, dtype=torch.float32)
    together = everything(case)
    for row in range(len(lengths)):
        for batched, single in zip(together, everything(case.alone(row)), strict=True):
            assert_close(batched[row][tuple(slice(size) for size in single.shape[1:])], single[0])


def test_padding_may_hold_anything(kind, make_case):
    case = make_case(kind, [3, 1], padding=1)
    dirty = case.changed(lambda part: torch.full_like(part, math.nan))
    with torch.no_grad():
        for row in range(2):
            for name, view in dirty.alone(row).scores.items():
                view.copy_(case.alone(row).scores[name])
    dirty.allowed = case.allowed ^ ~case.mask.unsqueeze(-1)
    expected, found = everything(case), everything(dirty)
    assert dirty.scores["emissions"].isnan().any()
    assert_close(found, expected)
    assert_close(dirty.gradients(found[0] + found[1]), case.gradients(expected[0] + expected[1]))


@pytest.mark.parametrize("scale", [1e4, 1e30])
def test_extreme_scores_stay_finite_in_float32(kind, make_case, scale):
    case = make_case(kind, [30, 1, 9], scale=scale, dtype=torch.float32)
    results = everything(case)
    assert all(result.isfinite().all() for result in results)
    assert case.gradients(results[0] + results[1]).isfinite().all()
    labels, marginals, _ = results[3:]
    assert case.allowed.gather(2, labels.unsqueeze(-1))[case.mask].all()
    assert_close(marginals.sum(-1), case.mask.float())


def test_a_score_of_minus_infinity_forbids_the_label(kind, make_case):
    case = make_case(kind, [4, 2])
    emissions = case.scores["emissions"]
    allowed = case.allowed.repeat(1, 1, emissions.size(-1) // case.allowed.size(-1))
    forbidding = case.build(emissions=emissions.masked_fill(~allowed, -math.inf))
    assert_close(forbidding.decode(), case.build().decode(case.allowed))
    divergence = forbidding.kl_divergence(case.build())
    assert_close(divergence, -case.build().log_likelihood(case.allowed))


def test_an_abstract_with_no_allowed_sequence_spoils_no_other(kind, make_case):
    case = make_case(kind, [3, 4])
    expected = case.build().log_likelihood(case.allowed)
    case.allowed[0, 1] = False
    likelihood = case.build().log_likelihood(case.allowed)
    assert likelihood.tolist() == [-math.inf, expected[1].item()]
    assert case.gradients(likelihood).isfinite().all()
    decoding = case.build().decode(case.allowed)
    assert not decoding.marginals[0].any() and not decoding.segment_probabilities[0].any()


def test_500_sentences_are_accurate_in_float32(kind, make_case):
    case = make_case(kind, [500], scale=3.0, dtype=torch.float32)
    found, expected = case.build().decode(), case.changed(torch.Tensor.double).build().decode()
    tolerance = 1e-3 if kind == "semi_markov" else 1e-5
    assert_close(found, expected, atol=tolerance, rtol=0, check_dtype=False)


def test_kl_gradient_of_a_confident_model_under_a_small_perturbation(kind, make_case):
    clean = make_case(kind, [4, 3], scale=8.0, dtype=torch.float32)
    # On this grid float32 adds scores exactly, so any error is the divergence's own.
    clean = clean.changed(lambda part: (part * 64).round() / 64)
    generator = torch.Generator(clean.mask.device).manual_seed(0)
    shifted = clean.changed(
        lambda part: part + torch.empty_like(part).random_(-2, 3, generator=generator) / 2**14
    )
    found = clean.build().kl_divergence(shifted.build())
    precise = shifted.changed(torch.Tensor.double)
    expected = clean.changed(torch.Tensor.double).oracle().kl_divergence(precise.oracle())
    error = shifted.gradients(found) - precise.gradients(expected)
    assert found.dtype == torch.float32
    assert error.norm() < 1e-4 * precise.gradients(expected).norm()


def test_kl_sends_no_gradient_to_the_reference(kind, make_case):
    case = make_case(kind, [3])
    assert not case.build().kl_divergence(case.build().detach()).requires_grad


@pytest.mark.parametrize("mode", [torch.no_grad, torch.inference_mode])
def test_modes_without_autograd(kind, make_case, mode):
    case = make_case(kind, [4, 1])
    expected = everything(case)
    with mode():
        assert_close(everything(case), expected)


def test_half_precision_scores_are_widened_and_autocast_changes_nothing(kind, make_case, device):
    case = make_case(kind, [6, 2], dtype=torch.bfloat16)
    with torch.autocast(device, torch.bfloat16):
        found = everything(case)
    assert_close(found, everything(case.changed(torch.Tensor.float)))


def test_inputs_are_left_as_they_were(kind, make_case):
    case, untouched = make_case(kind, [3]), make_case(kind, [3])
    everything(case)
    assert_close((case.scores, case.allowed), (untouched.scores, untouched.allowed))


def test_no_value_is_ever_read_back_from_the_device(kind, make_case):
    seen = set()

    class Recorder(TorchDispatchMode):
        def __torch_dispatch__(self, function, types, args=(), kwargs=None):
            seen.update(function.tags)
            return function(*args, **(kwargs or {}))

    case = make_case(kind, [4, 2])
    with Recorder():
        case.gradients(everything(case)[0])
    assert seen and torch.Tag.data_dependent_output not in seen
    # Meta tensors have no values, so any step that needs one fails.
    meta = case.changed(lambda part: part.to("meta"))
    meta.mask, meta.allowed = case.mask.to("meta"), case.allowed.to("meta")
    assert all(result.is_meta for result in everything(meta))


def test_wrong_shapes_are_refused(kind, make_case):
    case = make_case(kind, [3, 2])
    with pytest.raises(ValueError, match=r"allowed must have shape \(2, 3, 3\)"):
        case.build().log_likelihood(case.allowed[:1])
    with pytest.raises(ValueError, match="allowed must be of type torch.bool"):
        case.build().viterbi(case.allowed.long())
    with pytest.raises(ValueError, match="same kind and shape"):
        case.build().kl_divergence(make_case(kind, [2, 2]).build())
    with pytest.raises(ValueError, match="transitions must have shape"):
        case.build(transitions=case.scores["emissions"].new_zeros(1, 1))
    case.mask = case.mask[:, :1]
    with pytest.raises(ValueError, match="mask must have shape"):
        case.build()


def test_an_odd_number_of_tags_is_refused(make_case):
    case = make_case("crf", [2], num_labels=3)
    with pytest.raises(ValueError, match="come in pairs"):
        BeginInsideDistribution(mask=case.mask, **case.scores)
