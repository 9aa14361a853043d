"""A transformer archive's speed and F1 at reduced precision, against full precision."""

import argparse
import time

import pico_allen
from pico_allen.formats.readers.corpus import read_corpus
from pico_allen.metrics.sentence_labels import SentenceLabelMetric


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archive")
    parser.add_argument("corpus")
    parser.add_argument("--cuda-device", type=int, default=-1)
    args = parser.parse_args()
    abstracts = [abstract for abstract, _ in read_corpus(args.corpus)]

    times = []
    for precision in ("full", "int8" if args.cuda_device < 0 else "half"):
        model = pico_allen.load(args.archive, cuda_device=args.cuda_device, precision=precision)
        model.label_abstracts(abstracts[:4])
        start = time.perf_counter()
        outputs = model.label_abstracts(abstracts)
        times.append(time.perf_counter() - start)
        metric = SentenceLabelMetric(model.label_names)
        metric([each["labels"] for each in outputs], [each.labels for each in abstracts])
        scores = metric.get_metric()
        print(
            f"{precision}: {len(abstracts) / times[-1]:.1f} abstracts/s, "
            f"{times[0] / times[-1]:.2f}x full, sentence F1 {100 * scores['sentence_f1']:.1f}, "
            f"span F1 {100 * scores['span_f1']:.1f}"
        )


if __name__ == "__main__":
    main()
