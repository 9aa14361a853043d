import copy

import pytest
import torch
from allennlp.common import Lazy, Params
from allennlp.common.checks import ConfigurationError
from torch.testing import assert_close

from pico_allen.modules.decoders import CrfDecoder, Decoder, mlp_span_scorer

WIDTH, LABELS = 6, 3


def mlp(**settings):
    return {"type": "semi_crf", "span_scorer": {"type": "mlp", **settings}}


EXTRACTORS = ["endpoint", "bidirectional_endpoint", "self_attentive", "max_pooling"]
MLPS = {"mlp": mlp(), **{name: mlp(span_extractor=name) for name in EXTRACTORS}}
CONFIGS = {
    **{name: {"type": name} for name in ["softmax", "crf", "bi_crf", "semi_crf"]},
    "linear": {"type": "crf", "hidden_dim": None},
    "sentence_scores": {"type": "semi_crf", "sentence_scores": True},
    "mlp_sentence_scores": {**mlp(), "sentence_scores": True},
    **MLPS,
}
every_decoder = pytest.mark.parametrize("config", CONFIGS.values(), ids=CONFIGS)
every_mlp = pytest.mark.parametrize("config", MLPS.values(), ids=MLPS)


@pytest.fixture(
    params=[
        "cpu",
        pytest.param(
            "cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
        ),
    ]
)
def device(request):
    return request.param


def build(config, bidirectional=True, input_dim=WIDTH):
    torch.manual_seed(0)
    decoder = Lazy(Decoder, params=Params(copy.deepcopy(config))).construct(
        input_dim=input_dim, num_labels=LABELS, bidirectional=bidirectional
    )
    for parameter in decoder.parameters():
        torch.nn.init.normal_(parameter, std=0.3)
    return decoder


def batch(lengths, device="cpu"):
    shape = (len(lengths), max(lengths))
    mask = torch.arange(max(lengths)) < torch.tensor(lengths).unsqueeze(1)
    gold = torch.nn.functional.one_hot(torch.randint(LABELS, shape), LABELS).bool()
    return torch.randn(*shape, WIDTH).to(device), mask.to(device), gold.to(device)


def paper_vector(states, first, last, bidirectional):
    """[f(i-1); b(i); f(j); b(j+1)] for one unpadded abstract."""
    forward, backward = states.chunk(2, -1) if bidirectional else (states, states)
    zero = torch.zeros_like(forward[0])
    before = forward[first - 1] if first else zero
    after = backward[last + 1] if last + 1 < len(states) else zero
    return torch.cat([before, backward[first], forward[last], after])


def spans_of(lengths):
    for row, length in enumerate(lengths):
        for first, last in torch.triu_indices(length, length).T.tolist():
            yield row, length, first, last


def test_the_default_is_the_crf():
    assert type(build({})) is CrfDecoder


@every_decoder
@pytest.mark.parametrize("lengths", [[5, 1, 3, 3], [1, 1]], ids=["mixed", "single"])
def test_every_weight_gets_a_gradient(config, lengths, device):
    decoder = build(config).to(device)
    states, mask, gold = batch(lengths, device)
    decoder(states, mask).log_likelihood(gold).sum().backward()
    for name, parameter in decoder.named_parameters():
        assert parameter.grad is not None and parameter.grad.isfinite().all(), name
        # A softmax over a span's sentences cancels the attention's bias.
        if max(lengths) > 1 and not name.endswith("_global_attention._module.bias"):
            assert parameter.grad.any(), name


@every_decoder
@pytest.mark.parametrize("bidirectional", [True, False])
def test_batched_equals_single(config, bidirectional, device):
    decoder, lengths = build(config, bidirectional).to(device), [3, 1, 6, 3]
    states, mask, _ = batch(lengths, device)
    together = decoder(states, mask).decode()
    for row, length in enumerate(lengths):
        alone = decoder(states[row : row + 1, :length], mask[row : row + 1, :length]).decode()
        assert_close([part[row, :length] for part in together], [part[0] for part in alone])


@every_decoder
def test_it_learns_a_batch(config):
    decoder = build(config)
    states, mask, gold = batch([4, 1, 2])
    optimizer = torch.optim.Adam(decoder.parameters(), lr=0.1)
    for _ in range(25):
        optimizer.zero_grad()
        (-decoder(states, mask).log_likelihood(gold).sum()).backward()
        optimizer.step()
    assert torch.equal(decoder(states, mask).viterbi(), gold.long().argmax(-1) * mask)


@every_decoder
def test_mixed_precision(config, device):
    decoder = build(config).to(device)
    states, mask, gold = batch([4, 2], device)
    with torch.autocast(device, torch.bfloat16):
        likelihood = decoder(states.bfloat16(), mask).log_likelihood(gold)
    likelihood.sum().backward()
    assert_close(likelihood, decoder(states, mask).log_likelihood(gold), atol=0.2, rtol=0)
    assert all(parameter.grad.isfinite().all() for parameter in decoder.parameters())


@pytest.mark.parametrize(
    "config",
    [{"dropout": 0.5}, {**CONFIGS["sentence_scores"], "dropout": 0.5}, mlp(dropout=0.5)],
)
def test_dropout_acts_in_training_only(config):
    decoder = build(config)
    inputs = batch([4])[:2]
    assert not torch.equal(decoder(*inputs).marginals(), decoder(*inputs).marginals())
    decoder.eval()
    assert torch.equal(decoder(*inputs).marginals(), decoder(*inputs).marginals())


def test_softmax_is_a_softmax():
    decoder = build({"type": "softmax"})
    states, mask, _ = batch([4, 4])
    assert_close(decoder(states, mask).marginals(), decoder.feedforward(states).softmax(-1))


@pytest.mark.parametrize("bidirectional", [True, False])
def test_boundary_scores_are_the_papers(bidirectional):
    scorer, lengths = build({"type": "semi_crf"}, bidirectional).span_scorer, [4, 1, 2]
    states, mask, _ = batch(lengths)
    opening, closing = scorer(states, mask)
    weights = torch.cat([scorer.projection.opening.weight, scorer.projection.closing.weight], 1)
    for row, length, first, last in spans_of(lengths):
        vector = paper_vector(states[row, :length], first, last, bidirectional)
        assert_close(opening[row, first] + closing[row, last], weights @ vector)


@pytest.mark.parametrize("extractor", [None, "endpoint"])
def test_mlp_scores_are_an_mlp_of_the_span_vector_and_length(extractor):
    scorer, lengths = build(mlp(span_extractor=extractor, num_lengths=3)).span_scorer, [2, 5, 2]
    states, mask, _ = batch(lengths)
    scores = scorer(states, mask)
    for row, length, first, last in spans_of(lengths):
        if extractor:
            hidden = scorer.hidden(torch.cat([states[row, first], states[row, last]]))
        else:
            sides = [scorer.boundaries.opening.weight, scorer.boundaries.closing.weight]
            hidden = torch.cat(sides, 1) @ paper_vector(states[row, :length], first, last, True)
        expected = scorer.output((hidden + scorer.lengths[min(last - first, 2)]).relu())
        assert_close(scores[row, first, last], expected)


@every_mlp
def test_chunks_change_nothing_and_keep_no_span_vectors(config, monkeypatch, device):
    decoder = build(config).to(device, torch.float64)
    states, mask, gold = batch([12, 2, 12], device)
    states = states.double().requires_grad_()

    def run():
        kept = []

        def keep(tensor):
            kept.append(tensor.numel())
            return tensor

        with torch.autograd.graph.saved_tensors_hooks(keep, lambda tensor: tensor):
            loss = decoder(states, mask).log_likelihood(gold).sum()
        weights = [states, *decoder.parameters()]
        # Adversarial training goes backward through one graph twice.
        first = torch.autograd.grad(loss, weights, retain_graph=True)
        return sum(kept), (loss, first, torch.autograd.grad(loss, weights))

    kept_whole, expected = run()
    monkeypatch.setattr(mlp_span_scorer, "_CHUNK_ELEMENTS", 5000)
    kept_in_chunks, found = run()
    assert_close(found, expected)
    assert kept_in_chunks < kept_whole / 4


@pytest.mark.parametrize("name", ["crf", "bi_crf", "semi_crf", "mlp"])
def test_500_sentences(name):
    decoder = build(CONFIGS[name])
    states, mask, gold = batch([500, 3])
    distribution = decoder(states, mask)
    distribution.log_likelihood(gold).sum().backward()
    assert all(parameter.grad.isfinite().all() for parameter in decoder.parameters())
    assert torch.equal(distribution.viterbi(gold), gold.long().argmax(-1) * mask)


def test_transition_scores():
    assert build({"type": "softmax"}).transition_scores() is None
    crf, semi, tags = (build({"type": name}) for name in ["crf", "semi_crf", "bi_crf"])
    assert torch.equal(crf.transition_scores(), crf.transitions.between)
    assert torch.equal(semi.transition_scores(), semi.transitions.between * (1 - torch.eye(LABELS)))
    assert semi.transitions.between.diagonal().all()
    between, scores = tags.transitions.between, tags.transition_scores()
    assert scores.shape == (LABELS, LABELS)
    assert_close(scores[0, 1], (between[0, 1] + between[LABELS, 1]) / 2)
    assert_close(scores[0, 0], (between[0, LABELS] + between[LABELS, LABELS]) / 2)


@pytest.mark.parametrize(
    "config, message",
    [
        ({"hidden_dim": 0}, "hidden_dim must be a positive integer"),
        ({"dropout": 1.0}, "dropout must be"),
        ({"hiden_dim": 5}, "hiden_dim"),
        ({"type": "semi_crf", "span_scorer": "unknown"}, "unknown"),
        (mlp(hidden_dim=-1), "hidden_dim must be a positive integer"),
        (mlp(num_lengths=0), "num_lengths must be"),
        (mlp(span_extractor={"type": "endpoint", "input_dim": 4}), "leave out its input_dim"),
    ],
)
def test_bad_settings_are_refused(config, message):
    with pytest.raises(ConfigurationError, match=message):
        build(config)


def test_bidirectional_states_need_two_halves():
    with pytest.raises(ConfigurationError, match="even size"):
        build({"type": "semi_crf"}, input_dim=5)
