"""Leave a pretrained encoder where Hugging Face's libraries, and so our configs, can read it."""

import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

from allennlp.common.checks import ConfigurationError
from allennlp.training import GradientDescentTrainer, TrainerCallback
from overrides import overrides

from pico_allen.models.masked_language_model import MaskedLanguageModel
from pico_allen.scratch import owned_prefix


@TrainerCallback.register("save_encoder")
class SaveEncoder(TrainerCallback):
    """
    When training ends or is interrupted, writes the best epoch of a "masked_language_model" to
    the run's `encoder` folder. Registered as "save_encoder".
    """

    @overrides
    def on_start(
        self, trainer: GradientDescentTrainer, is_primary: bool = True, **kwargs: Any
    ) -> None:
        super().on_start(trainer, is_primary, **kwargs)
        if not isinstance(trainer.model, MaskedLanguageModel):
            raise ConfigurationError('the callback "save_encoder" needs a "masked_language_model"')

    @overrides
    def on_end(
        self,
        trainer: GradientDescentTrainer,
        metrics: dict[str, Any] | None = None,
        epoch: int | None = None,
        is_primary: bool = True,
        **kwargs: Any,
    ) -> None:
        if not is_primary or trainer._best_model_filename is None:
            return
        trainer._load_model_state(trainer._best_model_filename)
        target = Path(self.serialization_dir, "encoder")
        prefix = owned_prefix(target.parent, ".partial-")
        with tempfile.TemporaryDirectory(prefix=prefix, dir=target.parent) as scratch:
            folder = Path(scratch, target.name)
            trainer.model.transformer_model.save_pretrained(folder)
            trainer.model.tokenizer.save_pretrained(folder)
            if target.exists():
                shutil.move(target, Path(scratch, "old"))
            folder.rename(target)
        print(f"Use the encoder with PICO_ENCODER={target.resolve()}", file=sys.stderr, flush=True)
