import math
from zlib import crc32

import pytest
import torch

from pico_allen.modules.tf_idf import TfIdf

BUCKETS = 1009


def test_the_features_are_tf_idf_of_words_and_pairs_and_the_place():
    embedder = TfIdf(output_dim=BUCKETS + 2, buckets=BUCKETS, positions=2)
    with torch.no_grad():
        embedder.terms[:], embedder.places[:] = torch.eye(BUCKETS + 2).split(BUCKETS)
    embedder.observe([["Pain fell", "pain rose"], ["pain", "sleep"]])
    found = embedder([["unseen", "pain pain fell"]])

    assert found[0].nonzero().flatten().tolist() == [BUCKETS]
    rare = 1 + math.log(4)
    values = {"pain": (1 + math.log(2)) * (1 + math.log(4 / 3)), "fell": rare, "pain fell": rare}
    expected = [0.0] * (BUCKETS + 1) + [1.0]
    for term, value in values.items():
        expected[crc32(term.encode()) % BUCKETS] = value / math.hypot(*values.values())
    assert found[1].tolist() == pytest.approx(expected)
