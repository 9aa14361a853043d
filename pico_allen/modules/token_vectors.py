"""Run a `TextFieldEmbedder` over the sentence groups of a batch."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack

import torch
from allennlp.modules import Embedding, TextFieldEmbedder

from pico_allen.dataset_readers.batching import SentenceGroup
from pico_allen.modules.embeddings import LookupTable
from pico_allen.modules.perturbation import Tap, tap_transformer


def transformers_in(module: torch.nn.Module) -> list[torch.nn.Module]:
    """The Hugging Face models that `module` holds, by AllenNLP's name for them."""
    holders = [each for each in module.modules() if hasattr(each, "transformer_model")]
    return [each.get_submodule("transformer_model") for each in holders]


def token_embedders(embedder: torch.nn.Module) -> dict[str, torch.nn.Module]:
    return getattr(embedder, "_token_embedders", {})


def observe_tokens(embedder: TextFieldEmbedder, groups: Sequence[SentenceGroup]) -> None:
    """Tell the embedder's tables which tokens a training batch has."""
    for name, table in token_embedders(embedder).items():
        if isinstance(table, LookupTable):
            table.observe(torch.cat([g["tokens"][name]["tokens"][g["mask"]] for g in groups]))


def embed_groups(
    embedder: TextFieldEmbedder, groups: Sequence[SentenceGroup], tap: Tap | None = None
) -> Iterator[torch.Tensor]:
    """Each group's token vectors, of shape (group_size, num_tokens, embedding_dim)."""
    parts = token_embedders(embedder).values()
    only_tables = parts and all(isinstance(part, LookupTable | Embedding) for part in parts)
    if only_tables and embedder.training:
        yield from _look_up_together(embedder, groups, tap)
        return
    transformers = transformers_in(embedder) if tap else []
    for group in groups:
        with ExitStack() as hooks:
            for transformer in transformers:
                hooks.enter_context(tap_transformer(tap, transformer, group["abstracts"]))
            vectors = embedder(group["tokens"])
        if tap and not transformers:
            vectors = tap(vectors, group["mask"], group["abstracts"].unsqueeze(1))
        yield vectors


def _look_up_together(
    embedder: TextFieldEmbedder, groups: Sequence[SentenceGroup], tap: Tap | None
) -> Iterator[torch.Tensor]:
    """One lookup for the whole batch, since each lookup makes a gradient as big as the table."""
    ids = {
        name: {key: torch.cat([g["tokens"][name][key].flatten() for g in groups]) for key in keys}
        for name, keys in groups[0]["tokens"].items()
    }
    # Shape: (total_cells, embedding_dim)
    vectors = embedder(ids)
    masks = [group["mask"] for group in groups]
    if tap:
        owners = [g["abstracts"].repeat_interleave(g["mask"].size(1)) for g in groups]
        vectors = tap(vectors, torch.cat([mask.flatten() for mask in masks]), torch.cat(owners))
    for part, mask in zip(vectors.split([mask.numel() for mask in masks]), masks, strict=True):
        yield part.view(*mask.shape, -1)
