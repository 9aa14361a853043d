"""Embedders that go from the text of sentences straight to sentence vectors."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
from allennlp.common import cached_transformers
from allennlp.common.checks import ConfigurationError
from allennlp.modules import TextFieldEmbedder
from overrides import overrides
from torch.nn.utils.rnn import pad_sequence

from pico_allen import hub_files
from pico_allen.modules.perturbation import Tap, tap_transformer
from pico_allen.modules.standardiser import Standardiser
from pico_allen.modules.vector_cache import VectorCache, fingerprint
from pico_allen.modules.windows import window_of

_TOKENS_A_PASS = 2048


class SentenceEmbedder(TextFieldEmbedder):
    """
    Fills both the embedder and the sentence encoder slots.

    It tokenises for itself, so the reader needs `token_indexers: {}`.
    """

    def forward(self, texts: list[list[str]], tap: Tap | None = None) -> torch.Tensor:  # type: ignore[override]
        """The abstracts' sentences in reading order, as (total_sentences, output_dim)."""
        raise NotImplementedError

    def observe(self, texts: list[list[str]]) -> None:
        """Called once with each training batch, before its passes."""


class _TransformerEmbedder(SentenceEmbedder):
    """What the BERT-style embedders share: pieces, windows and padding."""

    _anchor: torch.Tensor

    def __init__(self, model_name: str, max_length: int | None) -> None:
        from transformers import AutoConfig

        super().__init__()
        self._model_name = model_name
        self._config = AutoConfig.from_pretrained(hub_files.locate(model_name))
        self._tokenizer = cached_transformers.get_tokenizer(model_name)
        if self._tokenizer.cls_token_id is None or self._tokenizer.sep_token_id is None:
            raise ConfigurationError(f"{model_name} has no [CLS] and [SEP] tokens")
        self._window = window_of(self._config, self._tokenizer, max_length)
        self.register_buffer("_anchor", torch.empty(0), persistent=False)

    @overrides
    def get_output_dim(self) -> int:
        return self._config.hidden_size

    def _parts(self, sentences: list[str]) -> Iterator[tuple[int, list[int]]]:
        """Each sentence's index and pieces; in several parts if they exceed the window."""
        room = self._window - 2
        encoded = self._tokenizer(
            sentences, add_special_tokens=False, split_special_tokens=True, verbose=False
        )
        for index, pieces in enumerate(encoded["input_ids"]):
            for start in range(0, max(len(pieces), 1), room):
                yield index, pieces[start : start + room]

    def _passes(self, rows: list[list[int]]) -> Iterator[tuple[list[int], dict[str, Any]]]:
        """Sort `rows` by length into small passes; yield their indices and the model's input."""
        waiting = sorted(range(len(rows)), key=lambda index: -len(rows[index]))
        budget = _TOKENS_A_PASS * (16 if self._anchor.is_cuda else 1)
        start = 0
        while start < len(waiting):
            longest = len(rows[waiting[start]])
            members = waiting[start : start + max(1, budget // longest)]
            if not self._anchor.is_cuda:
                members = [index for index in members if len(rows[index]) >= 0.8 * longest]
            start += len(members)
            ids = pad_sequence([torch.tensor(rows[index]) for index in members], True, -1)
            ids = ids.to(self._anchor.device)
            padded = ids.masked_fill(ids < 0, self._tokenizer.pad_token_id or 0)
            yield members, {"input_ids": padded, "attention_mask": (ids >= 0).long()}

    def _average(self, vectors: torch.Tensor, sentences: list[int], count: int) -> torch.Tensor:
        """The mean of the vectors of each sentence's parts."""
        owners = torch.tensor(sentences, device=vectors.device)
        totals = vectors.new_zeros(count, vectors.size(1)).index_add(0, owners, vectors)
        return totals / torch.bincount(owners, minlength=count).unsqueeze(1)


@TextFieldEmbedder.register("frozen_transformer")
class FrozenTransformer(_TransformerEmbedder):
    """
    Fixed sentence vectors from a transformer (Yamada et al.). Registered as "frozen_transformer".

    Vectors for training and scoring are cached on disk by model, layer, pooling and text, and the
    transformer is loaded only if one is missing. Its weights are not in checkpoints; they travel
    in the archive as files.

    # Parameters

    model_name : `str`
        A Hub name or local folder.
    layer : `int`, optional (default = `-2`)
        The layer to read; -2 is the penultimate one.
    pooling : `str`, optional (default = `"cls"`)
        "cls" or "mean".
    cache_directory : `str`, optional (default = `"~/.cache/pico_allen"`)
    max_length : `int`, optional
        A window below the model's own. A longer sentence gets the mean of its parts' vectors.
    standardise : `bool`, optional (default = `False`)
        Give each dimension mean 0 and variance 1 over the first training sentences. Some
        encoders' [CLS] vectors vary too little to learn from without it.
    """

    def __init__(
        self,
        model_name: str,
        layer: int = -2,
        pooling: str = "cls",
        cache_directory: str = "~/.cache/pico_allen",
        max_length: int | None = None,
        standardise: bool = False,
    ) -> None:
        super().__init__(model_name, max_length)
        self.standardiser = Standardiser(self.get_output_dim()) if standardise else None
        states = self._config.num_hidden_layers + 1
        if pooling not in ("cls", "mean") or not -states <= layer < states:
            raise ConfigurationError(
                f'pooling must be "cls" or "mean", and layer from {-states} to {states - 1}'
            )
        self._layer = layer % states
        self._pooling = pooling
        self._cache_directory = Path(cache_directory).expanduser()
        self.caching = True
        # A list keeps the transformer out of the parameters and the state dict.
        self._loaded: list[torch.nn.Module] = []

    def transformer(self) -> torch.nn.Module:
        """The frozen model, loaded at first use."""
        if not self._loaded:
            from transformers import AutoModel

            with torch.random.fork_rng([]), torch.inference_mode(False):
                folder = hub_files.locate(self._model_name, weights=True)
                self._loaded.append(AutoModel.from_pretrained(folder).float().eval())
        return self._loaded[0].to(self._anchor.device)

    @cached_property
    def _cache(self) -> VectorCache:
        model = fingerprint(hub_files.locate(self._model_name, weights=True))
        name = f"{model}-layer{self._layer}-{self._pooling}-{self._window}"
        return VectorCache(self._cache_directory, name)

    @overrides(check_signature=False)
    def forward(self, texts: list[list[str]], tap: Tap | None = None) -> torch.Tensor:  # type: ignore[override]
        vectors = self._vectors(texts)
        if self.standardiser is not None:
            vectors = self.standardiser(vectors)
        if tap is None:
            return vectors
        owners = [index for index, abstract in enumerate(texts) for _ in abstract]
        abstracts = torch.tensor(owners, device=vectors.device)
        return tap(vectors, torch.ones_like(abstracts, dtype=torch.bool), abstracts)

    @overrides
    def observe(self, texts: list[list[str]]) -> None:
        if self.standardiser is not None and not self.standardiser.is_settled():
            self.standardiser.observe(self._vectors(texts))

    def _vectors(self, texts: list[list[str]]) -> torch.Tensor:
        sentences = [sentence for abstract in texts for sentence in abstract]
        if self.caching:
            return self._cache.fetch(sentences, self._compute_exactly).to(self._anchor.device)
        return self._compute(sentences)

    def _compute_exactly(self, sentences: list[str]) -> torch.Tensor:
        with torch.autocast(self._anchor.device.type, enabled=False):
            return self._compute(sentences)

    @torch.no_grad()
    def _compute(self, sentences: list[str]) -> torch.Tensor:
        parts = list(self._parts(sentences))
        first, last = self._tokenizer.cls_token_id, self._tokenizer.sep_token_id
        vectors, owners = [], []
        for members, inputs in self._passes([[first, *pieces, last] for _, pieces in parts]):
            output = self.transformer()(**inputs, output_hidden_states=True)
            states = output.hidden_states[self._layer].float()
            mask = inputs["attention_mask"].unsqueeze(-1)
            cls = self._pooling == "cls"
            vectors.append(states[:, 0].clone() if cls else (states * mask).sum(1) / mask.sum(1))
            owners += [parts[member][0] for member in members]
        return self._average(torch.cat(vectors), owners, len(sentences))


hub_files.TYPES_NEEDING_WEIGHTS.add("frozen_transformer")


@TextFieldEmbedder.register("joint_transformer")
class JointTransformer(_TransformerEmbedder):
    """
    The whole abstract in one pass, with a sentence's vector taken from the [SEP] after it
    (Cohan et al. 2019). Registered as "joint_transformer".

    An abstract beyond the window is split at sentence edges. Only a sentence that alone exceeds
    the window is split inside, and gets the mean of its parts' vectors.

    # Parameters

    model_name : `str`
        A Hub name or local folder.
    max_length : `int`, optional
        A window below the model's own.
    """

    def __init__(self, model_name: str, max_length: int | None = None) -> None:
        super().__init__(model_name, max_length)
        self.transformer_model = cached_transformers.get(model_name, make_copy=True)
        self.transformer_model.train()

    @overrides(check_signature=False)
    def forward(self, texts: list[list[str]], tap: Tap | None = None) -> torch.Tensor:  # type: ignore[override]
        abstract_of = [index for index, abstract in enumerate(texts) for _ in abstract]
        rows: list[list[int]] = []
        row_abstracts: list[int] = []
        # For each row, the position of each [SEP] and the sentence that it closes.
        marks: list[list[tuple[int, int]]] = []
        for sentence, pieces in self._parts([each for abstract in texts for each in abstract]):
            same = row_abstracts[-1:] == [abstract_of[sentence]]
            if not same or len(rows[-1]) + len(pieces) >= self._window:
                rows.append([self._tokenizer.cls_token_id])
                row_abstracts.append(abstract_of[sentence])
                marks.append([])
            rows[-1] += [*pieces, self._tokenizer.sep_token_id]
            marks[-1].append((len(rows[-1]) - 1, sentence))

        vectors, owners = [], []
        for members, inputs in self._passes(rows):
            abstracts = torch.tensor([row_abstracts[row] for row in members])
            with tap_transformer(tap, self.transformer_model, abstracts.to(self._anchor.device)):
                states = self.transformer_model(**inputs).last_hidden_state
            found = [(at, *mark) for at, row in enumerate(members) for mark in marks[row]]
            within, positions, sentences = map(list, zip(*found, strict=True))
            vectors.append(states[within, positions])
            owners += sentences
        return self._average(torch.cat(vectors), owners, len(abstract_of))
