import json
import shutil
import tarfile

import pytest
import torch
from allennlp.common import cached_transformers
from allennlp.data import Vocabulary
from allennlp.data.token_indexers import PretrainedTransformerIndexer
from allennlp.data.tokenizers import PretrainedTransformerTokenizer
from allennlp.models.archival import load_archive
from allennlp.modules.token_embedders import PretrainedTransformerEmbedder

from pico_allen import InputError, hub_files


def test_tokenizer_indexer_and_embedder_fold_a_long_text(bert):
    tokens = PretrainedTransformerTokenizer(str(bert)).tokenize("The cats run well")
    assert [token.text for token in tokens] == [
        "[CLS]",
        "the",
        "cat",
        "##s",
        "run",
        "well",
        "[SEP]",
    ]
    assert (tokens[3].idx, tokens[3].idx_end) == (7, 8)

    indexer = PretrainedTransformerIndexer(str(bert), max_length=5)
    indexed = indexer.tokens_to_indices(tokens, Vocabulary())
    assert indexed["token_ids"] == [2, 7, 8, 13, 3, 2, 10, 12, 3]

    embedder = PretrainedTransformerEmbedder(str(bert), max_length=5).eval()
    vectors = embedder(**{key: torch.tensor([value]) for key, value in indexed.items()})
    second_window = embedder.transformer_model(torch.tensor([[2, 10, 12, 3]])).last_hidden_state
    torch.testing.assert_close(vectors[0, 4:], second_window[0, 1:], atol=1e-4, rtol=0)


def test_every_trainable_weight_gets_a_gradient(bert):
    embedder = PretrainedTransformerEmbedder(str(bert), gradient_checkpointing=True).train()
    embedder(torch.tensor([[2, 7, 3]]), torch.ones(1, 3, dtype=torch.bool)).sum().backward()
    assert all(weight.grad is not None for weight in embedder.parameters() if weight.requires_grad)


def test_only_the_layers_asked_for_start_afresh(bert):
    def queries(**options):
        layers = cached_transformers.get(str(bert), False, **options).encoder.layer
        return [layer.attention.self.query.weight for layer in layers]

    untrained, trained, mixed = queries(load_weights=False), queries(), queries(reinit_modules=1)
    assert list(map(torch.equal, trained, untrained)) == [False, False]
    assert list(map(torch.equal, trained, mixed)) == [True, False]


def test_archives_stand_alone_and_train_on(
    bert, hub_cache, train, with_transformer, tagged, output_of
):
    repository = hub_cache / "models--example--tiny"
    (repository / "refs").mkdir(parents=True)
    (repository / "refs/main").write_text("0" * 40)
    shutil.move(bert, repository / "snapshots" / ("0" * 40))
    overrides = with_transformer("example/tiny")

    def check(run):
        shutil.rmtree(hub_cache, ignore_errors=True)
        cached_transformers._clear_caches()
        loss = json.loads(output_of("evaluate", run / "model.tar.gz", tagged))["loss"]
        metrics = json.loads((run / "metrics.json").read_text())
        assert loss == pytest.approx(metrics["best_validation_loss"], rel=1e-4)
        with tarfile.open(run / "model.tar.gz") as file:
            assert "hub/0/tokenizer.json" in file.getnames()
            assert "hub/0/model.safetensors" not in file.getnames()
        config = load_archive(run / "model.tar.gz").config.as_flat_dict()
        assert {config[key] for key in config if key.endswith("model_name")} == {"example/tiny"}

    first = train(overrides, "first")
    check(first)
    del overrides["model.text_field_embedder.token_embedders.tokens"]
    overrides["model"] = {"type": "from_archive", "archive_file": str(first / "model.tar.gz")}
    second = train(overrides, "second")
    shutil.rmtree(first)
    check(second)


def test_training_on_with_new_words(archive, train, tmp_path):
    (tmp_path / "new.txt").write_text("birds###N sing###V\n")
    model = {"type": "from_archive", "archive_file": str(archive)}
    run = train({"model": model, "train_data_path": str(tmp_path / "new.txt")})
    old, new = (load_archive(path).model.vocab for path in (archive, run / "model.tar.gz"))
    words = old.get_token_to_index_vocabulary()
    expected = words | {"birds": len(words), "sing": len(words) + 1}
    assert new.get_token_to_index_vocabulary() == expected


def test_weights_travel_for_types_that_need_them(bert, train, with_transformer, monkeypatch):
    monkeypatch.setattr(hub_files, "TYPES_NEEDING_WEIGHTS", {"pretrained_transformer_mismatched"})
    with tarfile.open(train(with_transformer(bert)) / "model.tar.gz") as file:
        carried = file.extractfile("hub/0/model.safetensors").read()
    assert carried == (bert / "model.safetensors").read_bytes()


def test_a_missing_weight_is_not_forgiven(bert, train, with_transformer):
    run = train(with_transformer(bert))
    weights = torch.load(run / "best.th")
    del weights["crf.transitions"]
    torch.save(weights, run / "fewer.th")
    with pytest.raises(InputError, match=r"1 missing \['crf.transitions'\]"):
        load_archive(run / "model.tar.gz", weights_file=str(run / "fewer.th"))


@pytest.mark.parametrize(
    ("name", "expected"),
    [("example/absent", "could not be fetched"), ("./absent", "no such model folder")],
)
def test_an_unreachable_model_gives_one_line(
    hub_cache, config, with_transformer, tmp_path, error_of, name, expected
):
    overrides = json.dumps(with_transformer(name))
    line = error_of("train", config, "-s", tmp_path / "run", "-o", overrides)
    assert f"{name}: " in line and expected in line
