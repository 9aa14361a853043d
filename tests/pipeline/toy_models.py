"""A stand-in for the models. It is a module of its own because worker processes import it."""

import os
import signal
from dataclasses import dataclass
from pathlib import Path

from pico_allen import InputError
from pico_allen.pipeline.settings import Settings
from pico_allen.text.segments import segments_of


class ToyLabeller:
    """Calls a sentence METHODS if it has a digit. Some words make it refuse, or die."""

    def __init__(self, folder=None):
        self.folder = folder

    def label(self, abstracts):
        return [self._label(abstract) for abstract in abstracts]

    def _label(self, abstract):
        if "Refuse" in abstract.text:
            raise InputError("too long for the model")
        is_first_time = "Die once" in abstract.text and not (self.folder / "died").exists()
        if "Die always" in abstract.text or (is_first_time and (self.folder / "armed").exists()):
            (self.folder / "died").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        record = abstract.to_record()
        labels = [
            "METHODS" if set(text) & set("0123456789") else "OTHER" for text in record["sentences"]
        ]
        segments = [
            dict(zip(("label", "first", "last"), run, strict=True)) for run in segments_of(labels)
        ]
        return record | {"labels": labels, "segments": segments, "models": {"toy": "0"}}


@dataclass(frozen=True)
class ToySettings(Settings):
    """`model` is any file. Each load is noted beside it."""

    def load_labeller(self, cuda_device):
        folder = Path(self.model).parent
        if Path(self.model).read_text() == "damaged":
            raise InputError("is not a model archive", self.model)
        with (folder / "loads").open("a") as loads:
            print(os.getpid(), file=loads)
        return ToyLabeller(folder)
