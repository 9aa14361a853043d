"""Build a slot's component with the size of the slot before it."""

from contextlib import suppress
from typing import Any

import torch
from allennlp.common import Lazy, Params
from allennlp.common.checks import ConfigurationError
from allennlp.modules import Seq2SeqEncoder
from allennlp.modules.seq2seq_encoders import ComposeEncoder
from allennlp.modules.seq2vec_encoders import CnnEncoder, CnnHighwayEncoder


def fill_slot(lazy: Lazy, size: int) -> Any:
    """Construct `lazy`, offering `size` under each name that AllenNLP's encoders use for it."""
    settings, place = lazy._params.params, lazy._params.history
    if settings.get("type") == "compose" and settings.keys() == {"type", "encoders"}:
        return _composed(settings["encoders"], size, place)
    encoder = lazy.construct(input_size=size, input_dim=size, embedding_dim=size)
    # A user's own encoder need not say what it takes.
    with suppress(NotImplementedError):
        if (taken := encoder.get_input_dim()) != size:
            raise ConfigurationError(
                f'"{place[:-1]}" takes vectors of size {taken}, but is given size {size}'
            )
    return encoder


def _composed(parts: Any, size: int, place: str) -> ComposeEncoder:
    """AllenNLP would give every part the same input size, where each needs that of the last."""
    if not (isinstance(parts, list) and parts and all(isinstance(p, dict | str) for p in parts)):
        raise ConfigurationError(f'"{place}encoders" must be a list of one or more encoders')
    encoders = []
    for index, part in enumerate(parts):
        params = Params(
            {"type": part} if isinstance(part, str) else part, f"{place}encoders.{index}."
        )
        encoders.append(fill_slot(Lazy(Seq2SeqEncoder, params), size))
        size = encoders[-1].get_output_dim()
    return _Stack(encoders)


class _Stack(ComposeEncoder):
    """Unlike AllenNLP's, it may mix bidirectional encoders with others. The last one decides."""

    def __init__(self, encoders: list[Seq2SeqEncoder]) -> None:
        Seq2SeqEncoder.__init__(self)
        self.encoders = encoders
        self.bidirectional = encoders[-1].is_bidirectional()
        for index, encoder in enumerate(encoders):
            self.add_module(f"encoder{index}", encoder)


def fewest_tokens(encoder: torch.nn.Module | None) -> int:
    """The length that a group must be padded to: AllenNLP's CNNs need their widest filter's."""
    if not isinstance(encoder, CnnEncoder | CnnHighwayEncoder):
        return 1
    return max(
        part.kernel_size[0] for part in encoder.modules() if isinstance(part, torch.nn.Conv1d)
    )
