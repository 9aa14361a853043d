import json
import logging

import pytest
import torch
from allennlp.commands.train import train_model
from allennlp.common.checks import ConfigurationError
from allennlp.data import Vocabulary
from allennlp.models import load_archive
from transformers import AutoModel, AutoTokenizer

import pico_allen
from pico_allen.dataset_readers.plain_abstracts import PADDING, PlainAbstractReader
from pico_allen.models.masked_language_model import MaskedLanguageModel


@pytest.fixture
def text(fixtures):
    return str(fixtures / "corpora/unlabelled/abstracts.jsonl")


@pytest.fixture
def config(config_of):
    def read(overrides):
        whole = {"dataset_reader.part": "all", "validation_dataset_reader.part": "all"}
        brief = {"data_loader.batches_per_epoch": 8, "trainer.optimizer.lr": 0.02}
        return config_of("pretraining/short", whole | brief | overrides)

    return read


def rows_of(reader, path):
    return [instance["token_ids"].tensor.tolist() for instance in reader.read(path)]


def test_it_learns_and_leaves_an_encoder_that_a_tagger_takes(
    config, config_of, tiny_encoder, tmp_path
):
    train_model(config({"trainer.num_epochs": 3}), tmp_path / "run")
    first, last = (
        json.loads((tmp_path / f"run/metrics_epoch_{epoch}.json").read_text()) for epoch in (0, 2)
    )
    assert last["validation_masked_loss"] < first["validation_masked_loss"] - 0.1

    folder = str(tmp_path / "run/encoder")
    archived = load_archive(tmp_path / "run/model.tar.gz").model.transformer_model
    settings = {"trainer.num_epochs": 1, "trainer.optimizer": {"type": "sgd", "lr": 0.0}}
    tagger = train_model(config_of("nicta/cohan", settings, PICO_ENCODER=folder), tmp_path / "tag")
    before, after, used = (
        each.get_input_embeddings().weight.cpu()
        for each in (
            AutoModel.from_pretrained(tiny_encoder),
            archived,
            tagger.embedder.transformer_model,
        )
    )
    assert torch.equal(used, after) and not torch.equal(after, before)


def test_two_processes_train_and_score_all_of_dev(config, allennlp, text, tmp_path):
    settings = {"distributed": {"cuda_devices": [-1, -1]}, "trainer.num_epochs": 1}
    config(settings).to_file(tmp_path / "config.json")
    done = allennlp("train", tmp_path / "config.json", "-s", tmp_path / "run")
    assert done.returncode == 0, done.stderr
    assert done.stderr.count("PICO_ENCODER=") == 1

    folder = str(tmp_path / "run/encoder")
    model = MaskedLanguageModel(Vocabulary(), folder).eval()
    for row in rows_of(PlainAbstractReader(folder, max_length=128), text):
        model(torch.tensor([row]))
    together = json.loads((tmp_path / "run/metrics.json").read_text())
    alone = model.get_metrics(reset=True)["masked_loss"]
    assert together["validation_masked_loss"] == pytest.approx(alone, rel=1e-4)


def test_masking_follows_bert(tiny_encoder):
    model = MaskedLanguageModel(Vocabulary(), tiny_encoder)
    tokenizer = model.tokenizer
    torch.manual_seed(0)
    ids = torch.randint(5, tokenizer.vocab_size, (200, 122))
    ids[:, 0], ids[:, 101], ids[:, 102:] = tokenizer.cls_token_id, tokenizer.sep_token_id, PADDING
    inputs, chosen = model.mask(ids)
    assert (chosen[:, 1:101].sum(1) == 15).all() and chosen.sum() == 3000
    assert torch.equal(inputs[:, :102][~chosen[:, :102]], ids[:, :102][~chosen[:, :102]])
    hidden, kept = (inputs == tokenizer.mask_token_id)[chosen], (inputs == ids)[chosen]
    assert [hidden.sum() / 3000, kept.sum() / 3000] == pytest.approx([0.8, 0.1], abs=0.03)
    assert not torch.equal(model.mask(ids)[1], chosen)


def test_the_loss_is_hugging_faces(tiny_encoder):
    model = MaskedLanguageModel(Vocabulary(), tiny_encoder).eval()
    ids = torch.tensor([[2, *range(10, 30), 3], [2, *range(40, 50), 3, *[PADDING] * 10]])
    inputs, chosen = model.mask(ids)
    theirs = model.transformer_model(inputs, ids != PADDING, labels=ids.masked_fill(~chosen, -100))
    torch.testing.assert_close(model(ids)["loss"], theirs.loss)


def test_a_long_abstract_loses_no_piece(tiny_encoder, text):
    whole, cut = (rows_of(PlainAbstractReader(tiny_encoder, size), text) for size in (None, 16))
    assert max(map(len, cut)) <= 16 < min(map(len, whole))
    assert [p for row in cut for p in row[1:-1]] == [p for row in whole for p in row[1:-1]]
    assert AutoTokenizer.from_pretrained(tiny_encoder).decode(whole[0]).startswith("[CLS] night")


def test_the_parts_divide_the_file_and_exclusions_are_counted(tiny_encoder, text, tmp_path, caplog):
    train, dev, whole = (
        rows_of(PlainAbstractReader(tiny_encoder, part=part, dev_share=0.5), text)
        for part in ("train", "dev", "all")
    )
    assert train and dev and sorted(train + dev) == sorted(whole)
    with open(text) as lines:
        (tmp_path / "test.jsonl").write_text(next(lines))
    with caplog.at_level(logging.WARNING):
        reader = PlainAbstractReader(tiny_encoder, exclude=[str(tmp_path / "test.jsonl")])
        assert rows_of(reader, text) == whole[1:]
    assert "left out 1 records that are also in an excluded file" in caplog.text


def test_faults_get_one_line(tiny_encoder, text):
    with pytest.raises(pico_allen.InputError, match="abstracts.jsonl: has no usable .* dev part"):
        rows_of(PlainAbstractReader(tiny_encoder, part="dev", dev_share=1e-9), text)
    with pytest.raises(ConfigurationError, match="part must be"):
        PlainAbstractReader(tiny_encoder, part="test")
    with pytest.raises(ConfigurationError, match="mask_share must lie"):
        MaskedLanguageModel(Vocabulary(), tiny_encoder, mask_share=15)
