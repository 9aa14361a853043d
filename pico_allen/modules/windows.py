"""How many tokens a transformer reads at once."""

from typing import Any

import torch
from allennlp.common.checks import ConfigurationError


def window_of(config: Any, tokenizer: Any, max_length: int | None = None) -> int:
    """The most tokens in one pass, special ones included, and no more than `max_length`."""
    from transformers import AutoModel

    if max_length is not None and max_length < 3:
        raise ConfigurationError("max_length must be at least 3: two special tokens and a piece")
    with torch.device("meta"):
        embeddings = getattr(AutoModel.from_config(config), "embeddings", None)
    # RoBERTa and MPNet number positions from after their padding index, so 514 hold 512 tokens.
    # Only the model shows this: many tokenizers state no limit.
    padding = getattr(getattr(embeddings, "position_embeddings", None), "padding_idx", None)
    positions = config.max_position_embeddings - (0 if padding is None else padding + 1)
    return min(positions, tokenizer.model_max_length, max_length or positions)
