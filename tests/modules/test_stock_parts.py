"""Every stock sampler and encoder either trains in its slot or is refused in one line."""

import pytest
from allennlp.commands.train import TrainModel
from allennlp.common.checks import ConfigurationError
from allennlp.data.samplers import BatchSampler
from allennlp.modules import Seq2SeqEncoder, Seq2VecEncoder

RNN = {"hidden_size": 6}
STACKED = {"hidden_size": 6, "num_layers": 2}
RECURRENT = dict.fromkeys(["gru", "lstm", "rnn", "augmented_lstm"], RNN) | dict.fromkeys(
    ["alternating_lstm", "stacked_bidirectional_lstm"], STACKED
)
ATTENTION = {"feedforward_hidden_dim": 8, "num_attention_heads": 2, "hidden_dim": 8}
QANET = ATTENTION | {"attention_projection_dim": 8, "conv_kernel_size": 3}
# The keys that each requires, with no input size.
SEQ2SEQ = RECURRENT | {
    "pass_through": {},
    "feedforward": {"feedforward": {"num_layers": 1, "hidden_dims": 6, "activations": "relu"}},
    "pytorch_transformer": {"num_layers": 1, "feedforward_hidden_dim": 8, "num_attention_heads": 2},
    "compose": {"encoders": [{"type": "bilstm", "hidden_size": 3}, {"type": "gru"} | RNN]},
    "gated-cnn-encoder": {"layers": [[[2, 12]]]},
    "stacked_self_attention": ATTENTION | {"projection_dim": 8, "num_layers": 1},
    "multi_head_self_attention": {"num_heads": 2, "attention_dim": 8, "values_dim": 8},
    "qanet_encoder": QANET | {"num_blocks": 1, "num_convs_per_block": 1},
    "qanet_encoder_block": QANET | {"num_convs": 1},
    "bidirectional_language_model_transformer": {"hidden_dim": 8, "num_layers": 1},
}
SEQ2VEC = RECURRENT | {
    "boe": {},
    "bag_of_embeddings": {},
    "cls_pooler": {},
    "bert_pooler": {},
    "cnn": {"num_filters": 2},
    "cnn-highway": {"filters": [[2, 3], [5, 3]], "num_highway": 1, "projection_dim": 6},
}
SAMPLERS = {"bucket": {"batch_size": 2}, "max_tokens_sampler": {"max_tokens": 200}}
SLOTS = {
    "model.contextualizer": SEQ2SEQ,
    "model.sentence_encoder.encoder": SEQ2SEQ,
    "model.sentence_encoder": SEQ2VEC,
}
# These are refused at first. They train on vectors of size 16, with the change given here.
REFUSED = {
    "qanet_encoder": ("run_confidence_checks", {"trainer.run_confidence_checks": False}),
    "qanet_encoder_block": ("must match hidden_dim", {"trainer.run_confidence_checks": False}),
    "bidirectional_language_model_transformer": ("multiple of num_heads", {}),
    "bert_pooler": ("takes vectors of size 16, but is given size 12", {}),
}
SIZE_16 = {"model.embedder.token_embedders.tokens.embedding_dim": 16}


@pytest.fixture
def train(config_of, fixtures, tmp_path):
    """Trains for an epoch. One abstract is a single word, shorter than any filter."""
    corpus = tmp_path / "train.txt"
    text = (fixtures / "corpora/headed_roles/train.txt").read_text()
    corpus.write_text(f"{text}###1\nRESULTS\tNone\n")

    def run(overrides, name="tiny"):
        settings = {"trainer.num_epochs": 1, "trainer.checkpointer": None, "test_data_path": None}
        if name == "tiny":
            settings |= {"train_data_path": str(corpus), "data_loader": {"batch_size": 1}}
        params = config_of(name, settings | overrides)
        loop = TrainModel.from_params(params, serialization_dir=str(tmp_path), local_rank=0)
        before = [weight.clone() for weight in loop.model.decoder.parameters()]
        assert 0 < loop.run()["training_loss"] < 1e3
        assert not any(map(type(before[0]).equal, before, loop.model.decoder.parameters()))
        return loop

    return run


@pytest.mark.parametrize(
    ("base", "tried"),
    [(Seq2SeqEncoder, SEQ2SEQ), (Seq2VecEncoder, SEQ2VEC), (BatchSampler, SAMPLERS)],
)
def test_no_stock_part_is_left_out(base, tried):
    modules = {name: base.by_name(name).__module__ for name in base.list_available()}
    assert {name for name, module in modules.items() if module.startswith("allennlp")} == set(tried)


@pytest.mark.parametrize(("slot", "name"), [(s, name) for s in SLOTS for name in SLOTS[s]])
def test_an_encoder_trains_or_is_refused(slot, name, train, tiny_encoder):
    settings = {slot: {"type": name} | SLOTS[slot][name]}
    if name == "bert_pooler":
        settings[slot]["pretrained_model"] = tiny_encoder
    if name in REFUSED:
        cause, change = REFUSED[name]
        with pytest.raises(ConfigurationError, match=cause):
            train(settings)
        settings = SIZE_16 | change | {"model.sentence_encoder": {"type": "boe"}} | settings
        if slot.endswith(".encoder"):
            del settings["model.sentence_encoder"]
        if name == "qanet_encoder_block":
            settings[f"{slot}.hidden_dim"] = 16
    train(settings)


@pytest.mark.parametrize("config", ["sentences", "unlabelled", "phrases"])
@pytest.mark.parametrize("name", SAMPLERS)
def test_a_sampler_trains(name, config, train, fixtures):
    unlabelled = {"path": str(fixtures / "corpora/unlabelled/abstracts.jsonl")}
    virtual = {
        "dataset_reader.unlabelled": unlabelled,
        "model.virtual_adversarial": {"epsilon": 1, "weight": 1},
    }
    settings = {"data_loader": {"batch_sampler": {"type": name} | SAMPLERS[name]}}
    settings |= virtual if config == "unlabelled" else {}
    train(settings, "ebm_nlp/phrase_tagger" if config == "phrases" else "tiny")


@pytest.mark.parametrize(("most", "sizes"), [(1, {1}), (10_000, {7})])
def test_max_tokens_counts_words(most, sizes, train):
    sampler = {"type": "max_tokens_sampler", "max_tokens": most}
    loop = train({"data_loader": {"batch_sampler": sampler}})
    assert {len(batch["abstract"]) for batch in loop.trainer.data_loader} == sizes


def test_the_default_decoder_is_a_crf(config_of, tmp_path):
    params = config_of("tiny")
    del params["model"]["decoder"]
    loop = TrainModel.from_params(params, serialization_dir=str(tmp_path), local_rank=0)
    assert type(loop.model.decoder).__name__ == "CrfDecoder"
