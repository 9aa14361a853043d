"""Start training from a trained model's weights."""

import logging
from functools import cached_property
from typing import Any

import torch
from allennlp.common.checks import ConfigurationError
from allennlp.data import Vocabulary
from allennlp.models import Model, load_archive
from allennlp.nn import InitializerApplicator
from overrides import overrides

from pico_allen.dataset_readers.labels_field import NAMESPACE, check_named_labels
from pico_allen.modules.embeddings import WordVectors
from pico_allen.modules.pretrained_vectors import check_same_vectors

logger = logging.getLogger(__name__)


class StartingWeights(InitializerApplicator):
    """
    AllenNLP's initializer, which can also copy a trained model's weights.

    # Parameters

    archive : `str`, optional
        An archive's path or a bundled model's name. Weights are copied where their names and
        shapes match. Those of words and labels are matched by the word or label, so the
        vocabulary and the label set may both be new.
    similar_labels : `dict[str, str]`, optional
        For each new label, the archive's label whose weights it starts from.
    keep_labels : `bool`, optional (default = `False`)
        If the archive has every label of the data, keep its other labels too.
    """

    def __init__(
        self,
        archive: str | None = None,
        similar_labels: dict[str, str] | None = None,
        keep_labels: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self._archive = archive
        self._similar = similar_labels or {}
        self._keep_labels = keep_labels

    @cached_property
    def _source(self) -> Model:
        return load_archive(self._archive).model

    def add_labels(self, vocab: Vocabulary) -> list[str]:
        """Put the labels that `keep_labels` keeps into `vocab`, and give those that it lacked."""
        if not (self._archive and self._keep_labels):
            return []
        ours, theirs = (
            v.get_token_to_index_vocabulary(NAMESPACE) for v in (vocab, self._source.vocab)
        )
        added = (
            [label for label in theirs if label not in ours] if ours.keys() <= theirs.keys() else []
        )
        vocab.add_tokens_to_namespace(added, NAMESPACE)
        return added

    @overrides
    def __call__(self, module: torch.nn.Module) -> None:
        super().__call__(module)
        if not self._archive:
            return
        source = self._source
        check_same_vectors(module, source, self._archive)
        known = list(source.vocab.get_token_to_index_vocabulary(NAMESPACE))
        check_named_labels("initializer.similar_labels", self._similar.values(), known)
        trained = source.state_dict()
        fresh = []
        for name, weight in module.state_dict().items():
            new, old = _names_along(name, module, source)  # type: ignore[arg-type]
            if name.startswith("decoder."):
                new = [self._similar.get(label, label) for label in new]
            if name not in trained or not _copy(weight, trained[name], new, old):
                fresh.append(name)
        if len(fresh) == len(module.state_dict()):
            raise ConfigurationError(f"{self._archive} has no weights that fit this model")
        if fresh:
            logger.warning("not in %s, so starting fresh: %s", self._archive, ", ".join(fresh))


def _names_along(name: str, target: Model, source: Model) -> tuple[list[str], list[str]]:
    """The labels or words, in each model, that an axis of the weight `name` may run over."""
    owner = target.get_submodule(name.rpartition(".")[0])
    if isinstance(owner, WordVectors):
        namespace = owner.vocab_namespace
    elif name.startswith("decoder."):
        namespace = NAMESPACE
    else:
        return [], []
    new, old = (
        list(each.vocab.get_token_to_index_vocabulary(namespace)) for each in (target, source)
    )
    return new, old


def _copy(target: torch.Tensor, source: torch.Tensor, new: list[str], old: list[str]) -> bool:
    if target.dim() != source.dim():
        return False
    old_index = {name: index for index, name in enumerate(old)}
    shared = [(index, old_index[name]) for index, name in enumerate(new) if name in old_index]
    # For each axis, pairs of a target index and a source index.
    axes = []
    for target_size, source_size in zip(target.shape, source.shape, strict=True):
        blocks = target_size // len(new) if new else 0
        # Start and end scores, or B and I tags, stack two blocks of labels on one axis.
        if blocks in (1, 2) and (target_size, source_size) == (
            blocks * len(new),
            blocks * len(old),
        ):
            pairs = [
                (block * len(new) + to, block * len(old) + origin)
                for block in range(blocks)
                for to, origin in shared
            ]
            axes.append(torch.tensor(pairs, dtype=torch.long).view(-1, 2))
        elif target_size == source_size:
            axes.append(torch.arange(target_size).unsqueeze(1).expand(-1, 2))
        else:
            return False
    if new == old:
        target.copy_(source)
    else:
        into, out_of = (
            torch.meshgrid([a[:, side] for a in axes], indexing="ij") for side in (0, 1)
        )
        target[into] = source[out_of]
    return True
