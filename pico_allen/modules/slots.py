"""Build a slot's component with the size of the slot before it."""

from typing import Any

from allennlp.common import Lazy


def fill_slot(lazy: Lazy, size: int) -> Any:
    """Construct `lazy`, offering `size` under each name that AllenNLP's encoders use for it."""
    return lazy.construct(input_size=size, input_dim=size, embedding_dim=size)
