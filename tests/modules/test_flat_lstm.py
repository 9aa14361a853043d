import pytest
import torch

from pico_allen.modules.sequence_encoders import BiLstm


@pytest.mark.parametrize("skip", [False, True])
@pytest.mark.parametrize("count", [1, 5, 300])
def test_prediction_gives_the_states_of_training(count, skip):
    torch.manual_seed(count)
    encoder, inputs = BiLstm(6, 4, skip), 3 * torch.randn(count, 9, 6)
    mask = torch.arange(9) < torch.randint(int(count == 1), 10, (count, 1))
    assert not encoder.runs_flat
    expected = encoder(inputs, mask)
    with torch.inference_mode():
        assert encoder.runs_flat
        torch.testing.assert_close(encoder(inputs, mask), expected)
