import torch
from allennlp.data import Vocabulary
from hypothesis import given, settings
from hypothesis import strategies as st

from pico_allen.dataset_readers.batching import IndexedSentences, batch_sentences, in_abstracts
from pico_allen.dataset_readers.sentences_field import SentenceIndexer
from pico_allen.dataset_readers.tokenizers import WordPieceIndexer, WordPieceTokenizer


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.lists(st.lists(st.integers(1, 900), min_size=1, max_size=9), min_size=1, max_size=6))
def test_groups_hold_each_real_sentence_once(lengths):
    ids = iter(range(1, 100))
    rows = [[[next(ids)] * length for length in abstract] for abstract in lengths]
    batch = batch_sentences(
        [IndexedSentences([""] * len(r), list(map(len, r)), {"a": {"b": r}}) for r in rows]
    )
    sums = torch.cat([group["tokens"]["a"]["b"].sum(1, keepdim=True) for group in batch["groups"]])
    assert len(sums) == sum(map(len, lengths))
    padded = in_abstracts(sums[batch["order"]], batch).squeeze(-1)
    for index, abstract in enumerate(rows):
        assert padded[index][batch["mask"][index]].tolist() == list(map(sum, abstract))


@settings(derandomize=True, deadline=None)
@given(
    st.text(st.sampled_from("ab 12.,(-)é\u0301\u200b\x1c😀\n[SEP]"), min_size=1).filter(str.strip),
    st.booleans(),
)
def test_the_fast_path_gives_the_ids_of_the_token_path(tiny_encoder, text, fold_numbers):
    tokenizer = WordPieceTokenizer(tiny_encoder, fold_numbers)
    fast, ordinary = (SentenceIndexer(tokenizer, {"tokens": WordPieceIndexer()}) for _ in range(2))
    ordinary.pieces = None
    assert fast.pieces is not None
    (quick,), (slow,) = (
        each.index([text], Vocabulary()).rows["tokens"]["tokens"] for each in (fast, ordinary)
    )
    assert quick == slow.tolist()
    spans = [(start, end) for start, end, count in tokenizer.words(text) for _ in range(count)]
    assert spans == [(token.idx, token.idx_end) for token in tokenizer.tokenize(text)]


def test_pieces_are_the_transformers_own(tiny_encoder):
    from transformers import AutoTokenizer

    text = "Café patients (n=40) slept 7.5 h; CO2-rich air didn't help."
    expected = AutoTokenizer.from_pretrained(tiny_encoder).encode(text, add_special_tokens=False)
    assert WordPieceTokenizer(tiny_encoder).pieces.ids(text) == expected
    folding = WordPieceTokenizer(tiny_encoder, fold_numbers=True).pieces
    assert folding.ids("12.75 mg") == folding.ids("0 mg")
