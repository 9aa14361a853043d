import pytest
import torch
from allennlp.nn.util import move_to_device

from pico_allen.modules.lookup import encode_by_lookup
from pico_allen.modules.token_vectors import observe_tokens


@pytest.mark.parametrize("name", ["nicta/jin", "nicta/light"])
@pytest.mark.parametrize("widths", [[2, 3, 4], [1], [5, 2]])
def test_it_gives_the_vectors_of_the_ordinary_path(name, widths, untrained):
    model, batch = untrained(name, {"model.sentence_encoder.encoder.widths": widths})
    model.cpu()
    groups = [move_to_device(each, torch.device("cpu")) for each in batch["sentences"]["groups"]]
    observe_tokens(model.embedder, groups)
    expected = model.eval()._encode(groups, None)
    torch.testing.assert_close(
        encode_by_lookup(model.embedder, model.sentence_encoder, groups), expected
    )


@pytest.mark.parametrize("name", ["nicta/hsln_rnn", "bundled/phrases_start"])
def test_a_flat_lstm_gives_the_scores_of_the_ordinary_path(name, untrained):
    model, batch = untrained(name)
    sentences = move_to_device(batch["sentences"], torch.device("cpu"))
    observe_tokens(model.cpu().eval().embedder, sentences["groups"])
    run = model.scores if "phrases" in name else model.sentence_vectors
    expected = run(sentences)
    with torch.inference_mode():
        torch.testing.assert_close(run(sentences), expected, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("name", ["nicta/mlp", "nicta/dernoncourt"])
def test_other_parts_take_the_ordinary_path(name, untrained):
    model, batch = untrained(name)
    groups = batch["sentences"]["groups"]
    assert encode_by_lookup(model.embedder, model.sentence_encoder, groups) is None
