"""
Check and time the GPU path, offline, on text and random-weight encoders that this script makes.

It runs the GPU tests, compares the bundled models' outputs on the CPU and the GPU, and times an
epoch of PubMed 20k's size, fine-tuning BERT-base, and labelling. It exits with 1 if a check fails.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
ROLES = ["BACKGROUND", "OBJECTIVE", "METHODS", "RESULTS", "CONCLUSIONS"]
# PubMed 20k's training set has 15,000 abstracts, of 12 sentences on average.
EPOCH_ABSTRACTS, FINE_TUNED_ABSTRACTS, LABELLED_ABSTRACTS = 15_000, 480, 5_000
TOLERANCE = 5e-3


def examples() -> list[dict[str, Any]]:
    with open(ROOT / "fixtures/abstracts.jsonl", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def invent(count: int, words: list[str]) -> list[dict[str, Any]]:
    generator = random.Random(0)
    records = []
    for _ in range(count):
        size = generator.randint(6, 18)
        lengths = [generator.randint(8, 44) for _ in range(size)]
        sentences = [" ".join(generator.choices(words, k=n)).capitalize() + "." for n in lengths]
        labels = sorted(generator.choices(ROLES, [2, 1, 4, 4, 2], k=size), key=ROLES.index)
        records.append({"sentences": sentences, "labels": labels})
    return records


def make_encoder(folder: Path, words: list[str], layers: int) -> str:
    """A BERT of BERT-base's width, in which each of `words` is one piece."""
    from transformers import BertConfig, BertModel, BertTokenizer

    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", ".", *words]
    BertTokenizer(vocab={piece: at for at, piece in enumerate(pieces)}).save_pretrained(folder)
    BertModel(BertConfig(num_hidden_layers=layers)).save_pretrained(folder)
    return str(folder)


class Bench:
    def __init__(self, device: int, scale: float, folder: Path) -> None:
        self.device, self.scale, self.folder = device, scale, folder
        text = json.dumps(examples()).lower()
        self.words = sorted({word for word in text.split() if word.isascii() and word.isalpha()})

    def abstracts(self, count: int) -> list[dict[str, Any]]:
        return invent(max(2, round(count * self.scale)), self.words)

    def seconds(self, action: Callable[..., Any], *arguments: Any) -> float:
        import torch

        start = time.perf_counter()
        action(*arguments)
        if self.device >= 0:
            torch.cuda.synchronize(self.device)
        return time.perf_counter() - start

    def epoch(self, config: str, encoder: str, records: list, overrides: dict[str, Any]) -> float:
        """The seconds of a second epoch. The first warms up, and fills the vector cache."""
        from allennlp.commands.train import TrainModel
        from allennlp.common import Params

        corpus = self.folder / "corpus.jsonl"
        corpus.write_text("".join(json.dumps(record) + "\n" for record in records))
        settings = {
            "dataset_reader.type": "jsonl",
            "dataset_reader.normalisation": None,
            "train_data_path": str(corpus),
            "validation_data_path": None,
            "test_data_path": None,
            "trainer.cuda_device": self.device,
            "trainer.checkpointer": None,
            "trainer.callbacks": [],
            "trainer.run_confidence_checks": False,
        }
        path = ROOT / f"training_configs/pubmed_20k/{config}.jsonnet"
        params = Params.from_file(path, settings | overrides, {"PICO_ENCODER": encoder})
        run = tempfile.mkdtemp(dir=self.folder)
        trainer = TrainModel.from_params(params, serialization_dir=run, local_rank=0).trainer
        return [self.seconds(trainer._train_epoch, epoch) for epoch in range(2)][1]

    def time_decoders(self) -> None:
        # An epoch reads cached vectors, so only the encoder's width matters, and not its depth.
        encoder = make_encoder(self.folder / "shallow", self.words, layers=1)
        records = self.abstracts(EPOCH_ABSTRACTS)
        cache = {"model.embedder.cache_directory": str(self.folder / "vectors")}
        for decoder in ({"type": "crf", "hidden_dim": None}, {"type": "semi_crf"}):
            seconds = self.epoch("yamada", encoder, records, cache | {"model.decoder": decoder})
            print(f"{decoder['type']}: an epoch of {len(records):,} abstracts in {seconds:.2f} s")
        print("  Yamada et al. report 5,400 s for 15,000; the goal on an H100 is under 5 s")

    def time_fine_tuning(self) -> None:
        import torch

        encoder = make_encoder(self.folder / "base", self.words, layers=12)
        records = self.abstracts(FINE_TUNED_ABSTRACTS)
        seconds = self.epoch("jin_bert", encoder, records, {"data_loader.batch_size": 8})
        kind = "fp32" if self.device < 0 else "bf16" if torch.cuda.is_bf16_supported() else "fp16"
        print(f"fine-tuning BERT-base in {kind}: {len(records) / seconds:.1f} abstracts a second")

    def check_and_time_labelling(self) -> bool:
        import pico_allen

        texts = [" ".join(record["sentences"]) for record in self.abstracts(LABELLED_ABSTRACTS)]
        agree = True
        for name in ("roles", "pico", "phrases"):
            model = pico_allen.load(name, cuda_device=self.device)
            there, here = (
                [number for record in each.predict(examples()) for number in probabilities(record)]
                for each in (model, pico_allen.load(name))
            )
            gaps = [abs(one - other) for one, other in zip(there, here, strict=False)]
            same = len(there) == len(here) and max(gaps) <= TOLERANCE
            agree &= same
            rate = len(texts) / self.seconds(model.predict, texts)
            verdict = "agrees with" if same else "DIFFERS from"
            print(f"{name}: {rate:,.0f} abstracts a second; {verdict} the CPU ({max(gaps):.1e})")
        return agree


def probabilities(record: dict[str, Any]) -> list[float]:
    rows = filter(None, record.get("probabilities", []))
    of_phrases = [phrase["probability"] for phrase in record.get("phrases", [])]
    return [number for row in rows for number in row.values()] + of_phrases


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cuda-device", type=int, default=0, help="-1 tries the script on a CPU")
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies the amounts of text")
    parser.add_argument("--skip-tests", action="store_true")
    args = parser.parse_args()
    os.environ.update(HF_HUB_OFFLINE="1", HF_HUB_DISABLE_PROGRESS_BARS="1")
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    import torch

    import pico_allen.components  # noqa: F401

    if args.cuda_device >= torch.cuda.device_count():
        sys.exit(f"there is no GPU {args.cuda_device}; for a CPU, --cuda-device -1 --scale 0.004")
    start = time.perf_counter()
    name = "CPU" if args.cuda_device < 0 else torch.cuda.get_device_name(args.cuda_device)
    print(f"{name}, torch {torch.__version__}", flush=True)
    tests = [sys.executable, "-m", "pytest", "-q", "tests/gpu"]
    passed = args.skip_tests or subprocess.run(tests, cwd=ROOT, check=False).returncode == 0
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(args.cuda_device, args.scale, Path(folder))
        passed &= bench.check_and_time_labelling()
        bench.time_decoders()
        bench.time_fine_tuning()
    print(f"checks {'passed' if passed else 'FAILED'}, in {time.perf_counter() - start:.0f} s")
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
