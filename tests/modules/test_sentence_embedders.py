import shutil

import pytest
import torch
from allennlp.commands.train import train_model
from transformers import AutoModel, AutoTokenizer

import pico_allen
from pico_allen.formats.readers.corpus import read_corpus
from pico_allen.modules.sentence_embedders import FrozenTransformer, JointTransformer

SENTENCES = ["The trial was small.", "It was a trial of the patients in the trial.", "No."]


def states_of(folder, text, layer):
    inputs = AutoTokenizer.from_pretrained(folder)(text, return_tensors="pt")
    inputs.pop("token_type_ids", None)
    output = AutoModel.from_pretrained(folder)(**inputs, output_hidden_states=True)
    return inputs["input_ids"][0], output.hidden_states[layer][0]


def test_frozen_vectors_are_the_penultimate_cls_and_are_computed_once(tiny_encoder, tmp_path):
    def embedder(**settings):
        return FrozenTransformer(tiny_encoder, cache_directory=str(tmp_path), **settings)

    expected = torch.stack([states_of(tiny_encoder, text, -2)[1][0] for text in SENTENCES])
    torch.testing.assert_close(embedder()([SENTENCES]), expected, atol=1e-5, rtol=1e-4)

    later = embedder()
    torch.testing.assert_close(later([SENTENCES[::-1]]), expected.flip(0), atol=1e-5, rtol=1e-4)
    assert later._loaded == []
    assert not torch.allclose(embedder(layer=-1)([SENTENCES]), expected, atol=1e-3)


def test_the_cache_tells_models_apart_by_their_weights(tiny_encoder, tmp_path):
    folder = shutil.copytree(tiny_encoder, tmp_path / "model")
    before = FrozenTransformer(str(folder), cache_directory=str(tmp_path))([SENTENCES])
    AutoModel.from_config(AutoModel.from_pretrained(folder).config).save_pretrained(folder)
    after = FrozenTransformer(str(folder), cache_directory=str(tmp_path))([SENTENCES])
    assert not torch.allclose(before, after, atol=1e-3)


def test_joint_vectors_are_the_separators_of_one_pass(tiny_encoder):
    ids, states = states_of(tiny_encoder, " [SEP] ".join(SENTENCES), -1)
    vectors = JointTransformer(tiny_encoder).eval()([SENTENCES, ["Another abstract."]])
    torch.testing.assert_close(vectors[:3], states[ids == ids[-1]], atol=1e-5, rtol=1e-4)


def test_a_long_abstract_is_split_at_sentence_edges(tiny_encoder):
    embedder = JointTransformer(tiny_encoder, max_length=16).eval()
    sentence = "the " * 6
    vectors = embedder([[sentence] * 5 + ["the " * 40]])
    assert vectors.shape == (6, 16)
    pair = embedder([[sentence] * 2])
    torch.testing.assert_close(vectors[:4], pair.repeat(2, 1), atol=1e-5, rtol=1e-4)


@pytest.mark.parametrize("name", ["nicta/yamada", "nicta/cohan", "nicta/minilm", "nicta/hsln_cnn"])
def test_an_archive_needs_nothing_outside_itself(name, config_of, tiny_encoder, tmp_path):
    encoder = shutil.copytree(tiny_encoder, tmp_path / "encoder")
    params = config_of(name, {"trainer.num_epochs": 1}, PICO_ENCODER=str(encoder))
    train_model(params, tmp_path / "run")
    shutil.rmtree(encoder)
    archive = tmp_path / "run/model.tar.gz"
    text = "We enrolled 40 adults. It was " + "very " * 600 + "long. Pain fell."
    full = pico_allen.load(archive).predict(text)
    assert len(full["labels"]) == 3 and None not in full["labels"]

    if name == "nicta/hsln_cnn":
        with pytest.raises(pico_allen.InputError, match="no transformer"):
            pico_allen.load(archive, precision="int8")
        return
    faster = [{"precision": "int8"}]
    faster += [{"precision": "half", "cuda_device": 0}] * torch.cuda.is_available()
    for settings in faster:
        rough = pico_allen.load(archive, **settings).predict(text)["probabilities"]
        assert rough != full["probabilities"]
        assert rough[0] == pytest.approx(full["probabilities"][0], abs=0.05)


def test_frozen_vectors_are_standardised_over_the_training_batches(untrained):
    model, batch = untrained("nicta/yamada")
    first = batch["sentences"]["texts"]
    second = [["Pain fell.", "Sleep improved in adults."]]
    model(**batch)
    model.embedder.observe(second)
    variance, mean = torch.var_mean(model.embedder(first + second), dim=0, correction=0)
    torch.testing.assert_close(mean, torch.zeros_like(mean), atol=1e-3, rtol=0)
    torch.testing.assert_close(variance, torch.ones_like(mean), atol=1e-2, rtol=0)


@pytest.mark.parametrize("cache_vectors", [False, True])
def test_a_predictor_skips_the_transformer_only_if_asked(cache_vectors, config_of, tmp_path):
    params = config_of("nicta/yamada", {"trainer.num_epochs": 1})
    abstracts = [abstract for abstract, _ in read_corpus(params["validation_data_path"])]
    train_model(params, tmp_path)
    predictor = pico_allen.load(tmp_path, cache_vectors=cache_vectors)
    predictor.label_abstracts(abstracts)
    assert bool(predictor._model.embedder._loaded) != cache_vectors
