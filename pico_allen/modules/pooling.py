"""The light sentence encoder: a token-level encoder, then pooling."""

import torch
from allennlp.common import Lazy
from allennlp.common.checks import ConfigurationError
from allennlp.modules import Seq2SeqEncoder, Seq2VecEncoder
from allennlp.nn.util import get_final_encoder_states, masked_max, masked_mean
from overrides import overrides

from pico_allen.modules.slots import fill_slot

_POOLINGS = ("attention", "max", "mean", "last")


@Seq2VecEncoder.register("pooled")
class PooledEncoder(Seq2VecEncoder):
    """
    Encodes tokens and pools them into one vector (Jin and Szolovits, equations 2 and 3).
    Registered as "pooled".

    # Parameters

    input_dim : `int`
    encoder : `Seq2SeqEncoder`
        Such as "bilstm", "bigru" or "multi_width_cnn".
    pooling : `str | list[str]`, optional (default = `"attention"`)
        "attention", "max", "mean" or "last". The results of several are joined.
    attention_dim : `int`, optional (default = `50`)
    num_contexts : `int`, optional (default = `1`)
        Each context vector attends on its own, and their summaries are joined.
    """

    def __init__(
        self,
        input_dim: int,
        encoder: Lazy[Seq2SeqEncoder],
        pooling: str | list[str] = "attention",
        attention_dim: int = 50,
        num_contexts: int = 1,
    ) -> None:
        super().__init__()
        self._poolings = [pooling] if isinstance(pooling, str) else pooling
        if not self._poolings or any(each not in _POOLINGS for each in self._poolings):
            raise ConfigurationError(f"pooling is {pooling!r}; choose from {', '.join(_POOLINGS)}")
        self.encoder = fill_slot(encoder, input_dim)
        size = self.encoder.get_output_dim()
        self._output_dim = size * sum(
            num_contexts if each == "attention" else 1 for each in self._poolings
        )
        if "attention" in self._poolings:
            self.alignment = torch.nn.Linear(size, attention_dim)
            self.contexts = torch.nn.Linear(attention_dim, num_contexts, bias=False)

    @overrides
    def get_input_dim(self) -> int:
        return self.encoder.get_input_dim()

    @overrides
    def get_output_dim(self) -> int:
        return self._output_dim

    def forward(self, tokens: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        return self.pool(self.encoder(tokens, mask), mask)

    def pool(
        self, states: torch.Tensor, mask: torch.Tensor, padding_is_least: bool = False
    ) -> torch.Tensor:
        """
        One vector a sentence, from states of shape (num_sentences, num_tokens, hidden_dim). If no
        state of padding exceeds its sentence's real ones, max pooling needs no mask.
        """
        pooled = [
            states.amax(dim=1)
            if each == "max" and padding_is_least
            else self._pool(each, states, mask)
            for each in self._poolings
        ]
        return pooled[0] if len(pooled) == 1 else torch.cat(pooled, dim=-1)

    def _pool(self, pooling: str, states: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        if pooling == "max":
            return masked_max(states, mask.unsqueeze(-1), dim=1)
        if pooling == "mean":
            return masked_mean(states, mask.unsqueeze(-1), dim=1)
        if pooling == "last":
            return get_final_encoder_states(states, mask, self.encoder.is_bidirectional())
        # Shape: (num_sentences, num_contexts, num_tokens)
        scores = self.contexts(self.alignment(states).tanh_()).transpose(1, 2)
        attention = scores.masked_fill(~mask.unsqueeze(1), -torch.inf).softmax(dim=-1)
        return (attention @ states).flatten(1)
