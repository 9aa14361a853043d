"""Load a transformer through `hub_files`, so that a cached one needs no network."""

from typing import Any

from pico_allen import hub_files
from pico_allen.errors import InputError

# With one of these, only transformers knows which files to fetch.
_HUB_ARGUMENTS = {"cache_dir", "revision", "subfolder", "token", "trust_remote_code"}
# ModernBERT and DistilBERT call this "attention_dropout".
_BERT_DROPOUT = "attention_probs_dropout_prob"


def from_pretrained(
    auto_class: Any, model_name: str, *, weights: bool = False, **kwargs: Any
) -> Any:
    """`auto_class.from_pretrained`, with a one-line error for a model that cannot be loaded."""
    hub_arguments = {name: kwargs[name] for name in _HUB_ARGUMENTS & kwargs.keys()}
    if _BERT_DROPOUT in kwargs:
        from transformers import AutoConfig

        if not hasattr(from_pretrained(AutoConfig, model_name, **hub_arguments), _BERT_DROPOUT):
            kwargs["attention_dropout"] = kwargs.pop(_BERT_DROPOUT)
    source = model_name if hub_arguments else str(hub_files.fetch(model_name, weights=weights))
    try:
        return auto_class.from_pretrained(source, **kwargs)
    except (OSError, TypeError, ValueError) as error:
        reason = str(error).strip().partition("\n")[0]
        raise InputError(f"transformers cannot load it: {reason}", model_name) from error
