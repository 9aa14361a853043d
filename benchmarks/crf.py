"""
Our CRF beside AllenNLP's: loss with backward, and decoding, on the same scores.

    python benchmarks/crf.py [--smoke]

Batch 32, 5 to 20 sentences, 5 labels. The two are checked to agree before they are timed.
"""

import argparse
import statistics
import time
from collections.abc import Callable, Mapping

import torch
from allennlp.modules.conditional_random_field import ConditionalRandomField
from torch import Tensor

from pico_allen.structure.chain import ChainDistribution

BATCH, SENTENCES, LABELS = 32, 20, 5


def parse_arguments(description: str | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--smoke", action="store_true", help="one round, at the smallest sizes")
    parser.add_argument("--rounds", type=int, default=100)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--device", default="cpu")
    args = parser.parse_args()
    if args.smoke:
        args.rounds = 1
    torch.set_num_threads(args.threads)
    torch.set_default_device(args.device)
    torch.manual_seed(0)
    print(f"torch {torch.__version__}, {args.device}, {args.threads} thread(s), medians")
    return args


def interleaved(jobs: Mapping[str, Callable[[], object]], rounds: int) -> dict[str, float]:
    """Each job's median milliseconds. They take turns, after one round of warming up."""
    times: dict[str, list[float]] = {name: [] for name in jobs}
    for _ in range(rounds + 1):
        for name, job in jobs.items():
            started = time.perf_counter()
            job()
            if torch.cuda.is_initialized():
                torch.cuda.synchronize()
            times[name].append(1000 * (time.perf_counter() - started))
    return {name: statistics.median(values[1:]) for name, values in times.items()}


def random_batch(batch: int, sentences: int) -> tuple[Tensor, Tensor]:
    """A mask, of abstracts from a quarter of `sentences` to all of them, and gold labels."""
    lengths = torch.linspace(sentences, sentences / 4, batch).round()
    return torch.arange(sentences) < lengths.unsqueeze(1), torch.randint(LABELS, (batch, sentences))


def main() -> None:
    args = parse_arguments(__doc__)
    mask, gold = random_batch(BATCH, SENTENCES)
    emissions = torch.randn(BATCH, SENTENCES, LABELS, requires_grad=True)
    peer = ConditionalRandomField(LABELS)

    def ours() -> ChainDistribution:
        return ChainDistribution(
            emissions,
            mask,
            transitions=peer.transitions,
            start=peer.start_transitions,
            end=peer.end_transitions,
        )

    def our_likelihood() -> Tensor:
        return ours().log_likelihood(torch.nn.functional.one_hot(gold, LABELS).bool()).sum()

    def our_paths() -> list[list[int]]:
        rows = zip(ours().viterbi().tolist(), mask.sum(1).tolist(), strict=True)
        return [labels[:length] for labels, length in rows]

    torch.testing.assert_close(our_likelihood(), peer(emissions, gold, mask))
    if our_paths() != [path for path, _ in peer.viterbi_tags(emissions, mask)]:
        raise SystemExit("the two CRFs decode differently")

    training = {
        "ours": lambda: our_likelihood().backward(),
        "peer": lambda: peer(emissions, gold, mask).backward(),
    }
    decoding: dict[str, Callable[[], object]] = {
        "ours": our_paths,
        "full": lambda: ours().decode(),
        "peer": lambda: peer.viterbi_tags(emissions, mask),
    }
    loss = interleaved(training, args.rounds)
    with torch.no_grad():
        paths = interleaved(decoding, args.rounds)
    print(f"{'':44}{'ours ms':>9}{'AllenNLP ms':>13}{'speed-up':>10}")
    for name, own, others, note in [
        ("loss and backward", loss["ours"], loss["peer"], "target 2x"),
        ("decoding", paths["ours"], paths["peer"], "target 10x"),
        ("decoding, with marginals and segments (ours)", paths["full"], paths["peer"], ""),
    ]:
        print(f"{name:44}{own:9.2f}{others:13.2f}{others / own:9.1f}x  {note}")


if __name__ == "__main__":
    main()
