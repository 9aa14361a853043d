from __future__ import annotations

import json
from collections.abc import Sequence

import pytest
import torch
from allennlp.common import FromParams, Lazy, Params
from allennlp.modules import Seq2SeqEncoder
from allennlp.nn import Activation


def test_optional_variables_are_empty_until_set(tmp_path, monkeypatch):
    monkeypatch.setenv("PICO_SET", "here")
    path = tmp_path / "config.jsonnet"
    path.write_text("{a: [std.extVar('PICO_' + name) for name in ['ONE', 'SET', 'TWO']]}")
    params = Params.from_file(path, "{b: std.extVar('PICO_THREE')}")
    assert params.as_dict() == {"a": ["", "here", ""], "b": ""}


@pytest.mark.parametrize(
    ("overrides", "model"),
    [
        ({"model.decoder": {"type": "b"}}, {"decoder": {"type": "b"}}),
        ({"model.decoder": None}, {"decoder": None}),
        ({"model.decoder.more": 1}, {"decoder": {"type": "a", "size": 2, "more": 1}}),
        ({"model.decoder": {"a": 1}, "model.decoder.b": 2}, {"decoder": {"a": 1, "b": 2}}),
        ({"model": {}, "model.new.deep": 1}, {"new": {"deep": 1}}),
    ],
)
def test_overrides(tmp_path, overrides, model):
    path = tmp_path / "config.jsonnet"
    path.write_text("{model: {decoder: {type: 'a', size: 2}}}")
    assert Params.from_file(path, overrides).as_dict() == {"model": model}


class Modern(FromParams):
    def __init__(
        self,
        one: Activation | None = None,
        many: Sequence[Activation] = (),
        sizes: tuple[int, ...] = (),
        later: Lazy[Activation] | None = None,
    ):
        self.parts = [one, *many, later.construct()]
        self.sizes = sizes


def test_modern_annotations_are_understood():
    params = {"one": "relu", "many": ["tanh"], "sizes": [1, 2, 3], "later": {"type": "gelu"}}
    built = Modern.from_params(Params(params))
    assert [type(part) for part in built.parts] == [torch.nn.ReLU, torch.nn.Tanh, torch.nn.GELU]
    assert built.sizes == (1, 2, 3)


def test_an_encoder_from_allennlp_models_runs():
    sizes = ["input_dim", "hidden_dim", "projection_dim", "feedforward_hidden_dim"]
    params = {"type": "stacked_self_attention", "num_layers": 1, "num_attention_heads": 2}
    encoder = Seq2SeqEncoder.from_params(Params(params | dict.fromkeys(sizes, 4)))
    assert encoder(torch.rand(2, 3, 4), torch.ones(2, 3, dtype=torch.bool)).shape == (2, 3, 4)


@pytest.mark.parametrize(
    ("overrides", "expected"),
    [
        ({"trainer.num_epoch": 1}, ['"trainer.num_epoch"', 'did you mean "num_epochs"']),
        ({"model.dropuot": 0.1}, ['"model.dropuot"', 'did you mean "dropout"']),
        ({"dataset_reader.token_delimeter": " "}, ['did you mean "token_delimiter"']),
        ({"test_data_pth": "x"}, ['did you mean "test_data_path"']),
        ({"distributed.cuda_device": [0]}, ['did you mean "cuda_devices"']),
        (
            {"model.encoder": {"type": "lstm", "input_size": 6, "hiden_size": 6}},
            ['"model.encoder.hiden_size"', 'did you mean "hidden_size"'],
        ),
        ({"model.encoder": {"type": "lstm"}}, ['"model.encoder.input_size" is required']),
        ({"model.encoder": {}}, ['"model.encoder.type" is required']),
        ({"model.type": "crf_tager"}, ['"model.type"', "did you mean 'crf_tagger'"]),
        ({"model.encoder": 3}, ['"model.encoder" is 3']),
        ({"trainer": [1]}, ['"trainer" is [1]']),
        ({"trainer.num_epochs": "two"}, ["\"trainer.num_epochs\" is 'two'", "whole number"]),
        ({"trainer.grad_norm": "big"}, ['"trainer.grad_norm"', "numeric"]),
        ({"trainer.optimizer.lr": -1}, ['"trainer.optimizer"', "learning rate"]),
        ({"trainer.num_epochs": 0}, ['"trainer.num_epochs" must be at least 1']),
        ({"trainer.num_gradient_accumulation_steps": 0}, ['steps" must be at least 1']),
        ({"trainer.no_grad": ["("]}, ["\"trainer\": '(' is not a regular expression"]),
        (
            {"trainer.optimizer.parameter_groups": [[["*crf"], {}]]},
            ["\"trainer.optimizer\": '*crf' is not a regular expression"],
        ),
        ({"model.initializer.regexes": [["[", {"type": "zero"}]]}, ["not a regular expression"]),
        ({"trainer.use_amp": "yes"}, ['true, false or "auto"']),
        ({"model.encoder": {"type": "os.getcwd"}}, ["os.getcwd is not a component"]),
    ],
)
def test_a_faulty_config_names_its_file_and_key(config, tmp_path, error_of, overrides, expected):
    line = error_of("train", config, "-s", tmp_path / "run", "-o", json.dumps(overrides))
    assert line.startswith(f"allennlp: error: {config}: ")
    assert [part for part in expected if part not in line] == [], line


@pytest.mark.parametrize(
    ("text", "overrides", "expected"),
    [
        ("{a: 1,\n b: }", "", "bad.jsonnet:2:"),
        ("{a: std.extVar('NOT_SET_ANYWHERE')}", "", "NOT_SET_ANYWHERE"),
        ("import 'absent.libsonnet'", "", "absent.libsonnet"),
        ("[1]", "", "bad.jsonnet: must be an object"),
        ("{a: 1}", "{a: ", "--overrides: Jsonnet error"),
        ("{a: 1}", "3", "--overrides: must be an object"),
        ("{a: 1}", "{'a.b': 1}", "overrides for 'a.*'"),
        ("{a: [1]}", "{'a.4': 1}", "a.4"),
    ],
)
def test_faulty_jsonnet(tmp_path, error_of, text, overrides, expected):
    (tmp_path / "bad.jsonnet").write_text(text)
    line = error_of("train", tmp_path / "bad.jsonnet", "-s", tmp_path / "run", "-o", overrides)
    assert expected in line


def test_missing_files(config, tmp_path, error_of):
    assert "absent.jsonnet: No such file" in error_of("train", "absent.jsonnet", "-s", tmp_path)
    line = error_of("train", config, "-s", tmp_path / "run", "-o", "{train_data_path: 'none.txt'}")
    assert "none.txt: No such file" in line
