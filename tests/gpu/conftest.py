"""The `gpu` fixture: the first GPU if there is one, and otherwise a pretend one."""

import re
from contextlib import contextmanager, nullcontext

import pytest
import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

CUDA = torch.device("cuda", 0)
GETTERS = {"device": CUDA, "is_cuda": True, "is_cpu": False, "get_device": 0}
# These take tensors of both devices on real hardware too.
CROSSING = {"copy_", "__set__", "_has_compatible_shallow_copy_type", "view_as", "expand_as"}
# A packed sequence's lengths stay on the CPU: they are these calls' second argument and result.
PACKING = {"_pack_padded_sequence", "_pad_packed_sequence"}
RANDOM = re.compile("dropout|^rand|bernoulli|normal_|uniform_|attention")


def tensors_in(value):
    if isinstance(value, Tensor):
        return [value]
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple):
        return [tensor for item in value for tensor in tensors_in(item)]
    return []


def is_tagged(tensor):
    return hasattr(tensor.untyped_storage(), "on_gpu")


def tag(value):
    # The storage has the tag, so that views and parameters share it.
    for tensor in tensors_in(value):
        tensor.untyped_storage().on_gpu = True
    return value


def names_cuda(device):
    return type(device) is int or str(device).startswith("cuda")


class PretendCuda(TorchFunctionMode):
    """
    Computes on the CPU, but tags the tensors that would be on a GPU. They report that device, draw
    from a random generator of their own, and fail as CUDA's do when they meet a CPU's or NumPy.

    It does not see inside a backward pass, and knows nothing of kernels, memory or streams.
    """

    def __init__(self):
        super().__init__()
        self.random_state = torch.Generator().manual_seed(0).get_state()

    def __torch_function__(self, function, types, args=(), kwargs=None):
        kwargs = dict(kwargs or {})
        name = function.__name__
        if name == "__get__":
            name = function.__self__.__name__
        if function is torch.device:
            return CUDA if names_cuda(args[0]) else function(*args, **kwargs)
        if name in GETTERS:
            return GETTERS[name] if is_tagged(args[0]) else function(*args)
        if name in ("to", "cuda", "cpu", "type_as"):
            return self.move(name, args[0], list(args[1:]), kwargs)

        inputs = tensors_in([args, kwargs])
        on_gpu = any(map(is_tagged, inputs))
        if on_gpu and name in ("numpy", "__array__"):
            raise TypeError("can't convert cuda:0 device type tensor to numpy")
        if kwargs.get("device") is not None:
            on_gpu = names_cuda(kwargs["device"])
            kwargs["device"] = "cpu" if on_gpu else kwargs["device"]
            return self.run(function, name, args, kwargs, on_gpu, copy=name == "as_tensor")
        if name in CROSSING:
            return function(*args, **kwargs)
        if on_gpu:
            self.check(name, args, inputs)
        if on_gpu and name in PACKING:
            data, lengths = function(*args, **kwargs)
            return tag(data), lengths
        return self.run(function, name, args, kwargs, on_gpu)

    def check(self, name, args, inputs):
        exempt = []
        if name in ("__getitem__", "__setitem__") and is_tagged(args[0]):
            exempt = tensors_in(args[1])
        elif name in PACKING or (name in ("lstm", "gru", "rnn_tanh") and args[0].dim() == 2):
            if is_tagged(args[1]):
                raise RuntimeError("'lengths' argument should be a 1D CPU int64 tensor")
            exempt = [args[1]]
        changes_first = re.fullmatch(r"[a-z].*_|__i(add|sub|mul|truediv|or|and)__", name)
        for index, tensor in enumerate(inputs):
            is_scalar = tensor.dim() == 0 and not (changes_first and index == 0)
            if not (is_tagged(tensor) or is_scalar or any(tensor is each for each in exempt)):
                raise RuntimeError(f"Expected all tensors to be on the same device, in {name}")

    def run(self, function, name, args, kwargs, on_gpu, copy=False):
        if not on_gpu:
            return function(*args, **kwargs)
        with self.own_generator() if RANDOM.search(name) else nullcontext():
            result = function(*args, **kwargs)
        return tag(result.clone() if copy else result)

    def move(self, name, tensor, args, kwargs):
        to_gpu = {"cuda": True, "cpu": False}.get(name, is_tagged(tensor))
        if name in ("cuda", "cpu"):
            args, kwargs = [], {}
        elif args and isinstance(args[0], Tensor):
            to_gpu = is_tagged(args[0])
        elif args and isinstance(args[0], int | str | torch.device):
            to_gpu, args[0] = names_cuda(args[0]), "cpu"
        elif kwargs.get("device") is not None:
            to_gpu, kwargs["device"] = names_cuda(kwargs["device"]), "cpu"
        result = tensor.to(*args, **kwargs)
        if to_gpu != is_tagged(tensor):
            result = result.clone()
        return tag(result) if to_gpu else result

    @contextmanager
    def own_generator(self):
        cpu_state = torch.get_rng_state()
        torch.set_rng_state(self.random_state)
        yield
        self.random_state = torch.get_rng_state()
        torch.set_rng_state(cpu_state)

    def stand_in(self, monkeypatch):
        """Answer the questions that are put to `torch.cuda`, and lend it the CPU's autocast."""
        answers = {
            "device_count": lambda: 1,
            "device": lambda _: nullcontext(),
            "is_bf16_supported": lambda **_: True,
            "get_rng_state": lambda *_: self.random_state,
            "set_rng_state": lambda state, *_: setattr(self, "random_state", state),
            "manual_seed_all": lambda seed: setattr(
                self, "random_state", torch.Generator().manual_seed(seed + 1).get_state()
            ),
            "LongTensor": lambda size, device: torch.empty(size, dtype=torch.long, device=device),
        }
        for name, answer in answers.items():
            monkeypatch.setattr(torch.cuda, name, answer)
        monkeypatch.setattr(torch.backends.cudnn, "is_acceptable", lambda _: False)
        start = torch.autocast.__init__
        monkeypatch.setattr(
            torch.autocast,
            "__init__",
            lambda this, device_type, *args, **kwargs: start(this, "cpu", *args, **kwargs),
        )


@pytest.fixture
def gpu(monkeypatch):
    if torch.cuda.is_available():
        yield CUDA
        return
    mode = PretendCuda()
    mode.stand_in(monkeypatch)
    # Only some CPUs have oneDNN's half-precision kernels.
    monkeypatch.setattr(torch.backends.mkldnn, "enabled", False)
    with mode:
        yield CUDA
