"""Build a slot's component with the size of the slot before it."""

from typing import TypeVar

from allennlp.common import Lazy

Component = TypeVar("Component")


def fill_slot(lazy: Lazy[Component], size: int) -> Component:
    """Construct `lazy`, offering `size` under each name that AllenNLP's encoders use for it."""
    return lazy.construct(input_size=size, input_dim=size, embedding_dim=size)
