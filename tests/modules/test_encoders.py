import pytest
import torch
from allennlp.common import Params
from allennlp.modules import Seq2VecEncoder
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

import pico_allen.components  # noqa: F401
from pico_allen.modules.sequence_encoders import BiGru, BiLstm, MultiWidthCnn

LENGTHS = torch.tensor([3, 1, 6])
MASK = torch.arange(6) < LENGTHS.unsqueeze(1)


@pytest.mark.parametrize("kind", [BiLstm, BiGru])
def test_rnns_equal_pytorchs_on_packed_sequences(kind):
    ours, theirs = kind(4, 5), kind.layer(4, 5, batch_first=True, bidirectional=True)
    backward = {f"{name}_reverse": w for name, w in ours.backward_layer.state_dict().items()}
    theirs.load_state_dict(ours.forward_layer.state_dict() | backward)
    inputs = torch.randn(3, 6, 4)
    packed, _ = theirs(pack_padded_sequence(inputs, LENGTHS, True, enforce_sorted=False))
    torch.testing.assert_close(ours(inputs, MASK), pad_packed_sequence(packed, True)[0])


def test_a_skip_connection_joins_the_inputs_to_the_states():
    plain, skipping = BiLstm(4, 5), BiLstm(4, 5, skip=True)
    skipping.load_state_dict(plain.state_dict())
    inputs = torch.randn(3, 6, 4)
    states = skipping(inputs, MASK)
    assert states.size(-1) == skipping.get_output_dim()
    torch.testing.assert_close(states[MASK], torch.cat([plain(inputs, MASK), inputs], -1)[MASK])


@pytest.mark.parametrize("pooling", ["attention", "max", "mean", "last", ["attention", "max"]])
@pytest.mark.parametrize(
    "encoder", [{"type": "multi_width_cnn", "num_filters": 3}, {"type": "bilstm", "hidden_size": 3}]
)
def test_padding_does_not_reach_a_sentence_vector(encoder, pooling):
    settings = {"type": "pooled", "encoder": dict(encoder), "pooling": pooling, "num_contexts": 2}
    module = Seq2VecEncoder.from_params(Params(settings), input_dim=4)
    inputs = torch.randn(3, 6, 4)
    together = module(inputs, MASK)
    assert together.shape == (3, module.get_output_dim())
    for row, length in enumerate(LENGTHS):
        alone = module(inputs[row : row + 1, :length], MASK[row : row + 1, :length])
        torch.testing.assert_close(together[row], alone[0])


@pytest.mark.parametrize("widths", [(2, 3, 4), (1,), (5, 2)])
@pytest.mark.parametrize("length", [1, 6])
def test_the_cnn_gives_the_same_states_with_and_without_gradients(widths, length):
    torch.manual_seed(0)
    cnn = MultiWidthCnn(4, 3, widths)
    inputs = torch.randn(2, length, 4)
    mask = torch.arange(length) < torch.tensor([[length], [1]])
    with torch.no_grad():
        expected = cnn(inputs, mask)
    torch.testing.assert_close(cnn(inputs, mask), expected)


def test_a_large_ragged_batch_gives_the_states_of_small_ones():
    torch.manual_seed(0)
    rnn, inputs = BiLstm(3, 2), torch.randn(70, 9, 3)
    mask = torch.arange(9) < torch.randint(0, 10, (70, 1))
    apart = [rnn(*pair) for pair in zip(inputs.split(7), mask.split(7), strict=True)]
    torch.testing.assert_close(rnn(inputs, mask), torch.cat(apart))
