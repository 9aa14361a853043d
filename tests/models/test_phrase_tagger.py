import json

import numpy
import pytest
from allennlp.commands.train import train_model
from allennlp.common import Params
from allennlp.data import DatasetReader

import pico_allen
import pico_allen.components
from pico_allen.dataset_readers.tokenizers import WordTokenizer
from pico_allen.metrics.phrase_scores import PhraseMetric
from pico_allen.text.abstract import Abstract
from pico_allen.text.phrase_spans import Phrase, join_words


def test_it_learns_the_exact_phrases_of_its_training_data(config_of, fixtures, tmp_path):
    train = fixtures / "corpora/ebm_nlp/train.jsonl"
    settings = {
        "validation_data_path": str(train),
        "dataset_reader.exclude": [],
        "data_loader.batch_size": 1,
        "trainer.num_epochs": 25,
        "trainer.checkpointer": None,
        "model.dropout": 0,
        "model.token_dropout": 0,
    }
    train_model(config_of("ebm_nlp/phrase_tagger", settings), tmp_path)
    records = [json.loads(line) for line in train.read_text().splitlines()]
    for record, output in zip(
        records, pico_allen.load(tmp_path / "model.tar.gz").predict(records), strict=True
    ):
        assert [
            {key: each[key] for key in ("label", "start", "end")} for each in output["phrases"]
        ] == record["phrases"]


@pytest.mark.parametrize(
    ("text", "chosen", "expected"),
    [
        ("Adults ( n = 40 ) , slept", [0, 1, 2, 3, 4], ["Adults ( n = 40 )"]),
        (", saline 0.9 % and tea .", [0, 1, 2, 5, 6], ["saline 0.9 %", "tea"]),
        ("a , b", [1], []),
        ("of vitamin A and", [0, 1, 2, 3], ["vitamin A"]),
        ("evidence-based care in-patients", [2, 3], ["evidence-based care"]),
        ("in-patients , day-to-day life -", [2, 4, 8, 10], ["in-patients", "day-to-day"]),
    ],
)
def test_phrases_end_on_words_or_what_closes_them(text, chosen, expected):
    words = WordTokenizer().words(text)
    runs = join_words(text, words, numpy.array(chosen))
    assert [text[words[first][0] : words[last][1]] for first, last in runs] == expected


def test_metrics_count_words_and_whole_phrases():
    abstract = Abstract.from_record({"title": "Tea", "abstract": "Forty old men drank tea."})
    gold = [Phrase("P", 0, 13), Phrase("I", 20, 24), Phrase("I", 0, 3, True)]
    metric = PhraseMetric(["P", "I"])
    metric(abstract, [Phrase("P", 6, 19), Phrase("I", 20, 23)], gold)
    scores = metric.get_metric(reset=True)
    assert scores["word_f1_P"] == pytest.approx(2 / 3) and scores["phrase_f1_P"] == 0
    assert (scores["phrase_precision_I"], scores["phrase_recall_I"]) == (1, 0.5)
    assert metric.get_metric()["word_f1"] == 0


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        ({}, 'has no "phrases"'),
        ({"phrases": "P"}, "must be a list"),
        ({"phrases": [{"label": "P"}]}, "item 1 .* must be an object"),
        ({"phrases": [{"label": "Z", "start": 0, "end": 3}]}, "unknown label 'Z'"),
        ({"phrases": [{"label": "P", "start": 0, "end": 99}]}, "from 0 to 99 in 10 characters"),
        ({"phrases": [{"label": "P", "start": "0", "end": 2.5}]}, "needs whole numbers"),
    ],
)
def test_bad_phrases_name_their_line(extra, message, tmp_path):
    (tmp_path / "a.jsonl").write_text(json.dumps({"text": "Pain fell.", **extra}) + "\n")
    reader = DatasetReader.from_params(Params({"type": "phrases"}))
    with pytest.raises(pico_allen.InputError, match=f"a.jsonl, line 1: .*{message}"):
        list(reader.read(str(tmp_path / "a.jsonl")))


def test_the_baselines_tags(fixtures):
    reader = DatasetReader.from_params(Params({"type": "phrase_tags"}))
    first = next(iter(reader.read(str(fixtures / "corpora/ebm_nlp/train.jsonl"))))
    assert first["tags"].labels == ["B-I", "I-I", "O", "B-O", "O", "B-P", "I-P", "O"]


@pytest.mark.parametrize(
    ("text", "chosen", "expected"),
    [
        ("with the pain score", [0, 1, 2, 3], ["the pain score"]),
        ("of the , tea", [0, 1, 2], []),
        ("placebo-controlled , web-based", [0, 4], ["placebo", "web-based"]),
    ],
)
def test_noun_phrases_keep_their_article_and_lose_a_participle(text, chosen, expected):
    words = WordTokenizer().words(text)
    runs = join_words(text, words, numpy.array(chosen), noun_phrases=True)
    assert [text[words[first][0] : words[last][1]] for first, last in runs] == expected


def test_a_phrase_is_close_at_an_f1_of_four_fifths():
    abstract = Abstract.from_record("Old frail men drank green tea.")
    metric = PhraseMetric(["P", "I"])
    metric(
        abstract,
        [Phrase("P", 4, 13), Phrase("I", 26, 29)],
        [Phrase("P", 0, 13), Phrase("I", 20, 29)],
    )
    scores = metric.get_metric(reset=True)
    assert (scores["close_f1_P"], scores["close_f1_I"], scores["phrase_f1"]) == (1, 0, 0)


def test_it_learns_to_rank_answers_that_the_text_words_otherwise(config_of, tmp_path):
    pairs = [("green tea", "water"), ("yoga", "usual care"), ("aspirin", "green tea")]
    records = [
        {
            "abstract": f"Adults were given {given} or {control}. Pain fell.",
            "phrases": [],
            "answers": {"intervention": [f"daily {given}"], "comparator": [control]},
        }
        for given, control in pairs
    ]
    (train := tmp_path / "train.jsonl").write_text("\n".join(map(json.dumps, records)))
    labels = ["intervention", "comparator"]
    settings = {
        **dict.fromkeys(("train_data_path", "validation_data_path"), str(train)),
        **dict.fromkeys(("dataset_reader.ranked_labels", "model.ranked_labels"), labels),
        "dataset_reader.exclude": [],
        "dataset_reader.tokenizer": "words",
        "dataset_reader.token_indexers": {"tokens": {"type": "single_id"}},
        "model.embedder.token_embedders.tokens": {"type": "word_vectors", "embedding_dim": 16},
        "model.adversarial": {"epsilon": 0.1, "weight": 1},
        "model.ranking_weight": 1,
        "model.dropout": 0,
        "model.token_dropout": 0,
        "data_loader.batch_size": 1,
        "trainer.optimizer.lr": 0.01,
        "trainer.num_epochs": 15,
        "trainer.checkpointer": None,
        "trainer.validation_metric": "-loss",
        "evaluate_on_test": False,
    }
    config = config_of("ebm_nlp/phrase_tagger", settings)
    config.pop("validation_dataset_reader")
    train_model(config, tmp_path / "run")
    outputs = pico_allen.load(tmp_path / "run/model.tar.gz").predict(records)
    for pair, output in zip(pairs, outputs, strict=True):
        ranked = output["ranked_phrases"]
        assert tuple(next(x["text"] for x in ranked if x["label"] == k) for k in labels) == pair
        assert all(output[x["field"]][x["start"] : x["end"]] == x["text"] for x in ranked)
