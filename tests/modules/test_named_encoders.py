"""Each kind of encoder that users name, as a tiny local model laid out like the real ones."""

import json
import shutil
import string

import pytest
import torch
import transformers
from allennlp.commands.train import train_model
from allennlp.common import cached_transformers
from allennlp.data.tokenizers import PretrainedTransformerTokenizer
from tokenizers import Tokenizer, models, pre_tokenizers, processors

import pico_allen
from pico_allen import hub_files
from pico_allen.dataset_readers.tokenizers import WordPieceTokenizer
from pico_allen.modules.sentence_embedders import FrozenTransformer, JointTransformer

SIZES = {"hidden_size": 8, "intermediate_size": 8, "num_attention_heads": 2, "num_hidden_layers": 2}
BERT_SPECIALS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]


def old_bert(folder, letters=string.ascii_letters):
    """As BioBERT was first uploaded: an untyped config, vocab.txt and pickled weights."""
    pieces = [*BERT_SPECIALS, *letters, *".,0", *("##" + letter for letter in letters)]
    config = transformers.BertConfig(vocab_size=len(pieces), **SIZES)
    weights = transformers.BertForPreTraining(config).state_dict()
    weights["bert.embeddings.LayerNorm.weight"].fill_(0.5)
    renamed = {
        name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta"): weight
        for name, weight in weights.items()
    }
    torch.save(renamed, folder / "pytorch_model.bin")
    (folder / "vocab.txt").write_text("\n".join(pieces) + "\n")
    stated = SIZES | {"vocab_size": len(pieces), "type_vocab_size": 2}
    (folder / "config.json").write_text(json.dumps(stated | {"max_position_embeddings": 512}))


def byte_vocabulary(specials):
    pieces = [*specials, *sorted(pre_tokenizers.ByteLevel.alphabet())]
    return {piece: index for index, piece in enumerate(pieces)}


def roberta(folder):
    """Like roberta-base before 2024, it has no tokenizer_config.json to state its limit."""
    vocabulary = byte_vocabulary(["<s>", "<pad>", "</s>", "<unk>", "<mask>"])
    (folder / "vocab.json").write_text(json.dumps(vocabulary))
    (folder / "merges.txt").write_text("#version: 0.2\n")
    config = transformers.RobertaConfig(
        vocab_size=len(vocabulary), max_position_embeddings=514, type_vocab_size=1, **SIZES
    )
    transformers.RobertaForMaskedLM(config).save_pretrained(folder)


def modern_bert(folder):
    vocabulary = byte_vocabulary(BERT_SPECIALS)
    backend = Tokenizer(models.BPE(vocabulary, []))
    backend.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    backend.post_processor = processors.TemplateProcessing(
        "[CLS] $A [SEP]", "[CLS] $A [SEP] $B [SEP]", [("[CLS]", 2), ("[SEP]", 3)]
    )
    transformers.PreTrainedTokenizerFast(
        tokenizer_object=backend,
        model_input_names=["input_ids", "attention_mask"],
        **{f"{token[1:-1].lower()}_token": token for token in BERT_SPECIALS},
    ).save_pretrained(folder)
    ids = {"pad": 0, "cls": 2, "bos": 2, "sep": 3, "eos": 3}
    config = transformers.ModernBertConfig(
        vocab_size=len(vocabulary),
        max_position_embeddings=1024,
        **{f"{name}_token_id": index for name, index in ids.items()},
        **SIZES,
    )
    transformers.ModernBertForMaskedLM(config).save_pretrained(folder)


@pytest.fixture
def made(tmp_path):
    def make(kind, **options):
        folder = tmp_path / "encoder"
        folder.mkdir()
        kind(folder, **options)
        return folder

    return make


@pytest.mark.parametrize("kind", [old_bert, roberta, modern_bert])
@pytest.mark.parametrize("embedder", ["fine_tuned", "frozen", "joint", "table"])
def test_every_embedder_takes_it(kind, embedder, made, config_of, tmp_path):
    folder = made(kind)
    named = {"model_name": str(folder)}
    if embedder in ("frozen", "joint"):
        name, overrides = {"frozen": "nicta/yamada", "joint": "nicta/cohan"}[embedder], {}
    elif embedder == "fine_tuned":
        name, overrides = "nicta/minilm", {}
    else:
        table = named | {"type": "word_pieces", "embedding_dim": 4, "pretrained_file": str(folder)}
        name, overrides = "tiny", {"model.embedder.token_embedders.tokens": table}
        overrides["dataset_reader.tokenizer"] = named | {"type": "word_pieces"}
        overrides["dataset_reader.token_indexers"] = {"tokens": {"type": "word_pieces"}}
    overrides |= {"trainer.num_epochs": 1, "evaluate_on_test": False}
    train_model(config_of(name, overrides, PICO_ENCODER=str(folder)), tmp_path / "run")
    shutil.rmtree(folder)
    predictor = pico_allen.load(tmp_path / "run/model.tar.gz")

    long = predictor.predict("We enrolled adults. It was " + "very " * 260 + "long. Pain fell.")
    assert len(long["labels"]) == 3 and None not in long["labels"]
    upper, lower = (
        predictor.predict(text) for text in ("We gave AIDS care.", "We gave aids care.")
    )
    assert upper["probabilities"] != lower["probabilities"]


def test_an_untyped_bert_keeps_its_weights_and_its_folder_is_untouched(made):
    folder = made(old_bert)
    before = {path.name: path.read_bytes() for path in folder.iterdir()}
    model = cached_transformers.get(str(folder), make_copy=False)
    assert isinstance(model, transformers.BertModel)
    assert (model.embeddings.LayerNorm.weight == 0.5).all()
    assert {path.name: path.read_bytes() for path in folder.iterdir()} == before


@pytest.mark.parametrize(
    ("letters", "settings", "expected"),
    [
        (string.ascii_letters, None, ["A", "##b"]),
        (string.ascii_letters, {"model_max_length": 512}, ["A", "##b"]),
        (string.ascii_letters, {"do_lower_case": True}, ["a", "##b"]),
        (string.ascii_lowercase, None, ["a", "##b"]),
    ],
)
def test_casing_follows_the_vocabulary_unless_stated(letters, settings, expected, made):
    folder = made(old_bert, letters=letters)
    if settings:
        (folder / "tokenizer_config.json").write_text(json.dumps(settings))
    stock = PretrainedTransformerTokenizer(str(folder), add_special_tokens=False)
    for tokenizer in (stock, WordPieceTokenizer(str(folder))):
        assert [token.text for token in tokenizer.tokenize("Ab")] == expected


def test_casing_follows_a_lone_tokenizer_json(made, tmp_path):
    located = hub_files.locate(str(made(old_bert)))
    folder = shutil.copytree(located, tmp_path / "lone")
    (folder / "tokenizer_config.json").unlink()
    assert cached_transformers.get_tokenizer(str(folder)).tokenize("Ab") == ["A", "##b"]


def test_a_model_in_an_archive_is_read_as_it_is(made, tmp_path):
    carried = shutil.copytree(made(old_bert), tmp_path / "archive/hub/0")
    (tmp_path / "archive/archive.json").write_text("{}")
    assert hub_files.fetch(str(carried)) == carried


@pytest.mark.parametrize(
    ("config", "cause"),
    [('{"n_embd": 8}', 'no "model_type"'), ("{", "not valid JSON"), ("[]", "not a JSON object")],
)
def test_a_config_that_cannot_be_completed_gives_one_line(config, cause, made):
    folder = made(old_bert)
    (folder / "config.json").write_text(config)
    with pytest.raises(pico_allen.InputError, match=f"{folder}: .*{cause}"):
        hub_files.locate(str(folder))


@pytest.mark.parametrize(("kind", "window"), [(old_bert, 512), (roberta, 512), (modern_bert, 1024)])
def test_the_window_is_what_the_positions_hold(kind, window, made):
    folder = str(made(kind))
    assert FrozenTransformer(folder)._window == JointTransformer(folder)._window == window


@pytest.mark.parametrize("kind", [old_bert, roberta, modern_bert])
def test_its_pretraining_can_be_continued_and_keeps_its_casing(kind, made, config_of, tmp_path):
    folder = str(made(kind))
    (tmp_path / "long.txt").write_text("We gave AIDS care. It was " + "very " * 260 + "long.")
    settings = {"data_loader.batches_per_epoch": 1, "trainer.num_epochs": 1}
    for reader in ("dataset_reader", "validation_dataset_reader"):
        settings |= {f"{reader}.part": "all", f"{reader}.max_length": None}
    variables = {"PICO_ENCODER": folder, "PICO_TEXT": str(tmp_path / "long.txt")}
    model = train_model(config_of("pretraining/short", settings, **variables), tmp_path / "run")
    before, after = JointTransformer(folder), JointTransformer(str(tmp_path / "run/encoder"))
    assert list(after._parts(["AIDS aids"])) == list(before._parts(["AIDS aids"]))
    assert after._window == before._window
    saved, trained = (each.transformer_model.get_input_embeddings() for each in (after, model))
    assert torch.equal(saved.weight, trained.weight.cpu())
