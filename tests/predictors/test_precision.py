import platform
from types import SimpleNamespace

import pytest
import torch

from pico_allen import InputError
from pico_allen.modules.sentence_embedders import JointTransformer
from pico_allen.predictors.precision import set_precision


@pytest.mark.skipif("qnnpack" not in torch.backends.quantized.supported_engines, reason="no engine")
@pytest.mark.parametrize("machine", ["arm64", "aarch64"])
def test_int8_on_arm_runs_on_qnnpack(machine, tiny_encoder, monkeypatch):
    monkeypatch.setattr(platform, "machine", lambda: machine)
    # This puts the engine back afterwards.
    monkeypatch.setattr(torch.backends.quantized, "engine", torch.backends.quantized.engine)
    model = JointTransformer(tiny_encoder).eval()
    full = model([["Pain fell."]])
    set_precision(model, "int8")
    assert torch.backends.quantized.engine == "qnnpack"
    assert 0 < (model([["Pain fell."]]) - full).abs().max() < 0.2


def test_int8_without_an_engine_gives_one_line(tiny_encoder, monkeypatch):
    backend = SimpleNamespace(engine="none", supported_engines=["none"])
    monkeypatch.setattr(torch.backends, "quantized", backend)
    with pytest.raises(InputError, match="no int8 engine"):
        set_precision(JointTransformer(tiny_encoder), "int8")
