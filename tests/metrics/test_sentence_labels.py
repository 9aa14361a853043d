import subprocess
import sys

from allennlp.common import Params
from allennlp.training.metrics import Metric

GOLD = [(label,) for label in "BMMRC"]

WORKER = """
import sys
import torch.distributed
from pico_allen.metrics.sentence_labels import SentenceLabelMetric

rank = int(sys.argv[1])
torch.distributed.init_process_group("gloo", init_method=sys.argv[2], rank=rank, world_size=2)
metric = SentenceLabelMetric("MR")
for _ in range(1 + 2 * rank):
    metric([["MR"[rank]]], [[("M",)]])
    own = metric.get_metric(reset=False)["sentence_f1"]
print(own, metric.get_metric(reset=True)["sentence_f1"])
torch.distributed.destroy_process_group()
"""


def test_batches_add_up_until_reset():
    metric = Metric.from_params(Params({"type": "sentence_labels", "labels": list("BMRCX")}))
    metric([list("BMRRC")], [GOLD])
    assert metric.get_metric(reset=False) == {"sentence_f1": 4 / 5, "span_f1": 2 / 4}
    metric([list("BMMRC"), ["B"]], [GOLD, [None]])
    final = metric.get_metric(reset=True)
    assert (final["sentence_f1"], final["span_f1"], final["span_f1_X"]) == (9 / 10, 6 / 8, 0)
    assert metric.get_metric(reset=False) == {"sentence_f1": 0, "span_f1": 0}


def test_workers_with_unequal_numbers_of_batches_sum_their_counts(tmp_path):
    store = (tmp_path / "store").as_uri()
    workers = [
        subprocess.Popen([sys.executable, "-c", WORKER, rank, store], stdout=subprocess.PIPE)
        for rank in "01"
    ]
    try:
        outputs = [worker.communicate(timeout=300)[0].split()[-2:] for worker in workers]
    finally:
        for worker in workers:
            worker.kill()
    assert [[float(score) for score in output] for output in outputs] == [[1, 0.25], [0, 0.25]]
