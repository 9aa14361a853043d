"""Continue a Hugging Face encoder's pretraining."""

import logging
import math
from typing import Any

import numpy
import torch
from allennlp.common import cached_transformers
from allennlp.common.checks import ConfigurationError
from allennlp.data import Vocabulary
from allennlp.models import Model
from allennlp.nn.util import dist_reduce_sum
from overrides import overrides
from torch import Tensor

from pico_allen import hub_files
from pico_allen.dataset_readers.plain_abstracts import PADDING
from pico_allen.errors import InputError

logger = logging.getLogger(__name__)

# Of the chosen pieces, BERT hides 80%, replaces 10% at random and leaves 10% as they are.
_HIDDEN_SHARE, _REPLACED_SHARE = 0.8, 0.1


@Model.register("masked_language_model")
class MaskedLanguageModel(Model):
    """
    BERT's masked-language-model objective (Devlin et al. 2019), for the "plain_abstracts" reader.
    Registered as "masked_language_model".

    Training masks afresh at every step. Outside training a row's masks depend on its text alone,
    so scores compare across epochs, batch sizes and devices.

    # Parameters

    vocab : `Vocabulary`
        Unused: the encoder has its own.
    model_name : `str`
        A Hub name or local folder. An encoder that lacks its output layer gets a new one.
    mask_share : `float`, optional (default = `0.15`)
        The share of each row's pieces to predict.
    gradient_checkpointing : `bool`, optional (default = `False`)
        Save memory by recomputing each layer in the backward pass.
    """

    validates_in_lockstep = False
    _special_ids: Tensor

    def __init__(
        self,
        vocab: Vocabulary,
        model_name: str,
        mask_share: float = 0.15,
        gradient_checkpointing: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(vocab, **kwargs)
        if not 0 < mask_share < 1:
            raise ConfigurationError(f"mask_share must lie between 0 and 1, not {mask_share}")
        self._mask_share = mask_share
        self.tokenizer = cached_transformers.get_tokenizer(model_name)
        if self.tokenizer.mask_token_id is None:
            raise InputError("cannot be a masked language model: it has no mask token", model_name)
        self.transformer_model = _load(model_name).train()
        if gradient_checkpointing:
            self.transformer_model.gradient_checkpointing_enable({"use_reentrant": False})
        special_ids = torch.tensor([PADDING, *self.tokenizer.all_special_ids])
        self.register_buffer("_special_ids", special_ids, persistent=False)
        self._totals = numpy.zeros(3)  # The summed loss, the right guesses and all guesses.

    def mask(self, token_ids: Tensor) -> tuple[Tensor, Tensor]:
        """The model's input, and which pieces it must predict. All are (batch_size, length)."""
        order, treatment, replacement = self._noise(token_ids)
        ordinary = ~torch.isin(token_ids, self._special_ids)
        # Shape: (batch_size, 1)
        counts = (ordinary.sum(1, keepdim=True) * self._mask_share).round().clamp_min(1)
        ranks = order.masked_fill(~ordinary, math.inf).argsort(stable=True).argsort()
        chosen = ordinary & (ranks < counts)

        inputs = token_ids.masked_fill(token_ids == PADDING, self.tokenizer.pad_token_id or 0)
        inputs.masked_fill_(chosen & (treatment < _HIDDEN_SHARE), self.tokenizer.mask_token_id)
        replaced = chosen & (treatment >= 1 - _REPLACED_SHARE)
        at_random = (replacement.double() * self.tokenizer.vocab_size).long()
        return torch.where(replaced, at_random, inputs), chosen

    def _noise(self, token_ids: Tensor) -> Tensor:
        """Uniform numbers of shape (3, batch_size, length)."""
        if self.training:
            return torch.rand(3, *token_ids.shape, device=token_ids.device)
        noise = numpy.zeros((3, *token_ids.shape), dtype=numpy.float32)
        for index, row in enumerate(token_ids.cpu().numpy()):
            pieces = row[row != PADDING]
            generator = numpy.random.default_rng(pieces)
            noise[:, index, : len(pieces)] = generator.random((3, len(pieces)), numpy.float32)
        return torch.from_numpy(noise).to(token_ids.device)

    def _scores(self, inputs: Tensor, attended: Tensor, chosen: Tensor) -> Tensor:
        """Shape: (total_chosen, vocabulary_size)."""
        # In a small encoder the output layer is half of all the work, so it gets only the
        # positions that count.
        output_layer = self.transformer_model.get_output_embeddings()
        with output_layer.register_forward_pre_hook(lambda _, states: states[0][chosen]):
            scores = self.transformer_model(input_ids=inputs, attention_mask=attended.long()).logits
        # A few models use that layer's weights without calling it.
        return scores if scores.dim() == 2 else scores[chosen]

    @overrides(check_signature=False)
    def forward(self, token_ids: Tensor) -> dict[str, Tensor]:  # type: ignore[override]
        """`token_ids` has shape (batch_size, length). `loss` is the mean over predicted pieces."""
        inputs, chosen = self.mask(token_ids)
        scores = self._scores(inputs, token_ids != PADDING, chosen).float()
        targets = token_ids[chosen]
        loss = torch.nn.functional.cross_entropy(scores, targets, reduction="sum")
        if not self.training:
            self._totals += loss.item(), (scores.argmax(1) == targets).sum().item(), len(targets)
        return {"loss": loss / max(len(targets), 1)}

    @overrides
    def get_metrics(self, reset: bool = False) -> dict[str, float]:
        """`masked_loss` and `masked_accuracy`, over all the predicted pieces of all workers."""
        if self.training:
            return {}
        totals = self._totals.tolist()
        if reset:
            totals = [dist_reduce_sum(total) for total in totals]
            self._totals = numpy.zeros(3)
        loss, right, count = totals
        return {"masked_loss": loss / max(count, 1), "masked_accuracy": right / max(count, 1)}


def _load(model_name: str) -> Any:
    from transformers import MODEL_FOR_MASKED_LM_MAPPING, AutoConfig, AutoModelForMaskedLM

    config = AutoConfig.from_pretrained(hub_files.fetch(model_name))
    if type(config) not in MODEL_FOR_MASKED_LM_MAPPING:
        raise InputError(f"a {config.model_type} cannot be a masked language model", model_name)
    if hub_files.lacks_weights(model_name):
        # An archive is being loaded, and will supply the weights.
        return AutoModelForMaskedLM.from_config(config, dtype=torch.float32)
    model, report = AutoModelForMaskedLM.from_pretrained(
        hub_files.fetch(model_name, weights=True), dtype=torch.float32, output_loading_info=True
    )
    if missing := sorted(report["missing_keys"]):
        names = ", ".join(dict.fromkeys(name.rpartition(".")[0] for name in missing))
        logger.warning("%s lacks these layers, so they start afresh: %s", model_name, names)
    return model
