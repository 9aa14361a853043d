"""The reader for masked-language-model training."""

import logging
import math
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

import numpy
import torch
from allennlp.common import cached_transformers
from allennlp.common.checks import ConfigurationError
from allennlp.data import DatasetReader, Instance
from allennlp.data.fields import TensorField
from overrides import overrides

from pico_allen import hub_files
from pico_allen.dataset_readers.held_out import HeldOut
from pico_allen.errors import InputError
from pico_allen.modules.windows import window_of
from pico_allen.pipeline.ingest import read_abstracts
from pico_allen.text.abstract import Abstract
from pico_allen.text.same_text import text_key

logger = logging.getLogger(__name__)

PADDING = -1


@DatasetReader.register("plain_abstracts")
class PlainAbstractReader(DatasetReader):
    """
    Reads anything that `pico_allen.read` does, as rows of a transformer's word pieces. Registered
    as "plain_abstracts".

    A row holds the title and the sentences, without the headings and boilerplate that taggers
    never see. An abstract beyond the window becomes several rows of about equal length.

    # Parameters

    model_name : `str`
        The Hub name or folder of the model that is trained.
    max_length : `int`, optional
        A window below the model's own.
    exclude : `list[str]`, optional
        Corpus files whose abstracts are dropped. Name the dev and test files of every corpus that
        the encoder will be scored on.
    part : `str`, optional (default = `"all"`)
        "train" or "dev" reads one side of a split that is made by a hash of the text, so that
        copies of an abstract fall on the same side.
    dev_share : `float`, optional (default = `0.01`)
        The share of abstracts on the "dev" side.
    """

    def __init__(
        self,
        model_name: str,
        max_length: int | None = None,
        exclude: list[str] | None = None,
        part: str = "all",
        dev_share: float = 0.01,
        **kwargs: Any,
    ) -> None:
        from transformers import AutoConfig

        super().__init__(
            manual_distributed_sharding=True, manual_multiprocess_sharding=True, **kwargs
        )
        if part not in ("all", "train", "dev"):
            raise ConfigurationError(f'part must be "all", "train" or "dev", not {part!r}')
        if not 0 < dev_share < 1:
            raise ConfigurationError(f"dev_share must lie between 0 and 1, not {dev_share}")
        self._tokenizer = cached_transformers.get_tokenizer(model_name)
        if self._tokenizer.cls_token_id is None or self._tokenizer.sep_token_id is None:
            raise InputError("is not an encoder: it has no [CLS] and [SEP] tokens", model_name)
        config = AutoConfig.from_pretrained(hub_files.fetch(model_name))
        self._room = window_of(config, self._tokenizer, max_length) - 2
        self._held_out = HeldOut(exclude or [])
        self._part = part
        self._dev_share = dev_share

    @overrides
    def _read(self, file_path: Any) -> Iterable[Instance]:
        for text in self.shard_iterable(self._texts(str(file_path))):
            pieces = self._tokenizer(
                text, add_special_tokens=False, split_special_tokens=True, verbose=False
            )["input_ids"]
            for row in numpy.array_split(pieces, max(1, math.ceil(len(pieces) / self._room))):
                yield self.text_to_instance(row.tolist())

    @overrides(check_signature=False)
    def text_to_instance(self, pieces: list[int]) -> Instance:
        row = [self._tokenizer.cls_token_id, *pieces, self._tokenizer.sep_token_id]
        return Instance({"token_ids": TensorField(torch.tensor(row), padding_value=PADDING)})

    def _texts(self, path: str) -> Iterator[str]:
        kept = 0
        dropped: Counter[str] = Counter()
        for abstract in read_abstracts(path):
            if not (bodies := abstract.bodies()):
                dropped["have no text"] += 1
            elif not self._is_in_part(abstract):
                continue
            elif path not in self._held_out.paths and abstract in self._held_out:
                dropped["are also in an excluded file"] += 1
            else:
                kept += 1
                yield " ".join([abstract.title, *bodies]).strip()
        for reason, count in dropped.items():
            logger.warning("%s: left out %d records that %s", path, count, reason)
        if not kept and self._part == "all":
            raise InputError("has no usable abstracts", path)
        if not kept:
            cause = (
                f"has no usable abstracts in its {self._part} part; add text or change dev_share"
            )
            raise InputError(cause, path)

    def _is_in_part(self, abstract: Abstract) -> bool:
        if self._part == "all":
            return True
        is_dev = int(text_key(abstract)[:8], 16) < self._dev_share * 16**8
        return is_dev == (self._part == "dev")
