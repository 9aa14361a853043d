"""Faster, less exact arithmetic for transformer archives."""

import platform
import warnings
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import partial

import torch

from pico_allen.errors import InputError
from pico_allen.modules.sentence_embedders import FrozenTransformer
from pico_allen.modules.token_vectors import transformers_in


def set_precision(model: torch.nn.Module, precision: str) -> Callable[[], AbstractContextManager]:
    """Prepare `model` for "full", "int8" or "half", and give the context to run it in."""
    device = next(model.parameters()).device
    on_gpu = device.type == "cuda"
    if precision == "full":
        return nullcontext
    if precision == "half":
        if not on_gpu:
            raise InputError("half precision needs a GPU (--cuda-device); on a CPU, use int8")
        with torch.cuda.device(device):
            native = torch.cuda.is_bf16_supported(including_emulation=False)
        return partial(torch.autocast, "cuda", torch.bfloat16 if native else torch.float16)
    if precision != "int8":
        raise InputError(f"unknown precision {precision!r}; choose full, int8 or half")
    if on_gpu:
        raise InputError("int8 runs on a CPU; on a GPU, use half")
    frozen = [each for each in model.modules() if isinstance(each, FrozenTransformer)]
    transformers = transformers_in(model) + [each.transformer() for each in frozen]
    if not transformers:
        raise InputError("int8 is for transformer archives, and this one has no transformer")
    _choose_int8_engine()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # PyTorch announces that this API moves to torchao.
        from torch.ao.quantization import per_channel_dynamic_qconfig, quantize_dynamic

        for transformer in transformers:
            layers = {torch.nn.Linear: per_channel_dynamic_qconfig}
            quantize_dynamic(transformer, layers, inplace=True)
    return nullcontext


def _choose_int8_engine() -> None:
    """On ARM, PyTorch starts with no engine, or with one whose kernels are for x86."""
    backend = torch.backends.quantized
    on_arm = platform.machine().lower().startswith(("arm", "aarch"))
    if not on_arm and backend.engine != "none":
        return
    if "qnnpack" not in backend.supported_engines:
        raise InputError("this build of PyTorch has no int8 engine for this CPU; use full")
    backend.engine = "qnnpack"
