import numpy
import pytest
import torch
from allennlp.commands.train import train_model
from allennlp.common.checks import ConfigurationError
from allennlp.data import Vocabulary

import pico_allen
from pico_allen.dataset_readers.tokenizers import WordTokenizer
from pico_allen.dataset_readers.vector_indexer import VectorIndexer
from pico_allen.modules.pretrained_vectors import PretrainedVectors
from pico_allen.vectors import load_vectors, split_words

TEXT = "Zorvelimumab (12.5 mg) eased hypercholesterolaemias in ᚠᚠ and @ adults."


def write_vectors(path, dimension, words="the of and pain patients 0 ."):
    rows = numpy.random.default_rng(0).normal(size=(len(words.split()), dimension))
    lines = (" ".join([w, *map(str, row)]) for w, row in zip(words.split(), rows, strict=True))
    path.write_text("\n".join(lines))
    return str(path)


def test_the_embedder_gives_the_vectors_that_the_table_does():
    vocab, indexer = Vocabulary(), VectorIndexer()
    embedder = PretrainedVectors(vocab, "biomedical")
    ids = indexer.ids(TEXT, vocab)
    assert indexer.tokens_to_indices(WordTokenizer().tokenize(TEXT), vocab) == {"tokens": ids}
    expected = torch.from_numpy(load_vectors().lookup(split_words(TEXT)))
    found = embedder(torch.tensor([ids]))[0]
    torch.testing.assert_close(found / found.norm(), expected / expected.norm())
    assert not any(weight.requires_grad for weight in embedder.parameters())


@pytest.mark.parametrize("size", [3, 9])
def test_vectors_are_resized_on_request(size, tmp_path):
    vocab = Vocabulary()
    embedder = PretrainedVectors(vocab, write_vectors(tmp_path / "v.txt", 5), embedding_dim=size)
    found = embedder(torch.tensor(VectorIndexer().ids("the pain of patients", vocab)))
    assert found.any(dim=0).tolist() == [at < 5 for at in range(size)]


def test_a_trainable_table_learns_only_the_rows_that_it_sees(tmp_path):
    vocab = Vocabulary()
    embedder = PretrainedVectors(vocab, write_vectors(tmp_path / "v.txt", 5), trainable=True)
    ids = VectorIndexer().ids("the pain", vocab)
    embedder(torch.tensor([*ids, 0])).sum().backward()
    assert embedder.changes.grad.any(dim=1).nonzero().flatten().tolist() == ids


@pytest.mark.parametrize(("name", "dimension"), [("nicta/light", 7), ("nicta/jin", 300)])
def test_an_archive_keeps_its_own_vectors(name, dimension, config_of, tmp_path):
    file = write_vectors(tmp_path / "v.txt", dimension)
    params = config_of(name, {"trainer.num_epochs": 1}, PICO_VECTORS=file)
    trained = train_model(params, tmp_path / "run", return_model=True)
    (tmp_path / "v.txt").unlink()
    predictor = pico_allen.load(tmp_path / "run/model.tar.gz")
    ids = torch.tensor(VectorIndexer().ids(TEXT, predictor._model.vocab))
    before, after = (each.embedder.token_embedder_tokens for each in (trained, predictor._model))
    assert after.get_output_dim() == dimension
    torch.testing.assert_close(after(ids), before.cpu()(ids))
    assert predictor.predict(TEXT)["labels"][0]


def test_training_on_from_an_archive_needs_its_vectors(config_of, tmp_path):
    def train(folder, vectors, **more):
        params = config_of("nicta/light", {"trainer.num_epochs": 1, **more}, PICO_VECTORS=vectors)
        return train_model(params, tmp_path / folder, return_model=True)

    train("first", write_vectors(tmp_path / "v.txt", 4))
    archive = str(tmp_path / "first/model.tar.gz")
    start = {"model.initializer": {"archive": archive}}
    with pytest.raises(ConfigurationError, match="trained on other word vectors"):
        train("second", write_vectors(tmp_path / "w.txt", 4, "a b c d e f g"), **start)
    assert train("third", archive, **start).embedder.get_output_dim() == 4


def test_the_indexer_needs_its_embedder():
    with pytest.raises(ConfigurationError, match="needs the embedder"):
        VectorIndexer().ids("pain", Vocabulary())
