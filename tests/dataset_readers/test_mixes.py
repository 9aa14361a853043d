import json
import random

import pytest
from allennlp.common import Params
from allennlp.common.checks import ConfigurationError
from allennlp.data import DatasetReader

import pico_allen.components  # noqa: F401
from pico_allen.dataset_readers.cuts import Cuts
from pico_allen.text.abstract import Abstract

SENTENCES = ["We asked.", "We looked.", "We saw.", "We saw more.", "It works."]
LABELS = ["A", "M", "R", "R", "C"]


def cut(seed, **shares):
    whole = Abstract.from_record({"sentences": SENTENCES, "labels": LABELS})
    short = Cuts("C", **shares)(whole, random.Random(seed))
    assert short.labels == [(LABELS[SENTENCES.index(each)],) for each in short.bodies()]
    return "".join(label for (label,) in short.labels)


def test_cuts_keep_each_sentence_with_its_label():
    assert {cut(seed, ending=0.5) for seed in range(20)} == {"AMRR", "AMRRC"}
    assert {cut(seed, section=1) for seed in range(40)} == {"MRRC", "ARRC", "AMC", "AMRR"}
    assert {len(cut(seed, excerpt=1)) for seed in range(40)} == {1, 2, 3, 4}
    with pytest.raises(ConfigurationError, match="at most 1 in all"):
        Cuts("C", ending=0.6, section=0.6)


def test_no_excerpt_of_an_excluded_abstract_gets_through(tmp_path):
    kept = {"sentences": ["Tea helps."], "labels": ["C"]}
    excluded = {"sentences": SENTENCES, "labels": LABELS}
    (tmp_path / "dev.jsonl").write_text(json.dumps(excluded))
    (tmp_path / "train.jsonl").write_text(f"{json.dumps(excluded)}\n{json.dumps(kept)}")
    config = {"type": "mixed", "exclude": [str(tmp_path / "dev.jsonl")]}
    reader = DatasetReader.from_params(
        Params(config | {"cuts": {"closing_label": "C", "excerpt": 1}})
    )
    instances = reader.read({"a": str(tmp_path / "train.jsonl")})
    assert [each["sentences"].texts for each in instances] == [["Tea helps."]]


def test_a_phrase_corpus_teaches_only_the_labels_that_it_marks(tmp_path):
    phrases = [{"label": "control", "start": 0, "end": 3}, {"label": "age", "start": 4, "end": 9}]
    (tmp_path / "a.jsonl").write_text(json.dumps({"text": "Tea helps.", "phrases": phrases}))
    use = {"phrase_labels": {"control": "I"}, "output_layer": 2, "weight": 0.5}
    reader = DatasetReader.from_params(Params({"type": "mixed_phrases", "corpora": {"a": use}}))
    (instance,) = reader.read({"a": str(tmp_path / "a.jsonl")})
    example = instance["example"].example
    assert example.targets.tolist() == [[0, 1, 0], [0, 0, 0], [0, 0, 0]]
    assert (example.weight.tolist(), example.output_layer) == ([0, 0.5, 0], 2)
