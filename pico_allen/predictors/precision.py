"""Faster, less exact arithmetic for transformer archives."""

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
    on_gpu = next(model.parameters()).is_cuda
    if precision == "full":
        return nullcontext
    if precision == "half":
        if not on_gpu:
            raise InputError("half precision needs a GPU (--cuda-device); on a CPU, use int8")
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
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # PyTorch announces that this API moves to torchao.
        from torch.ao.quantization import per_channel_dynamic_qconfig, quantize_dynamic

        for transformer in transformers:
            layers = {torch.nn.Linear: per_channel_dynamic_qconfig}
            quantize_dynamic(transformer, layers, inplace=True)
    return nullcontext
