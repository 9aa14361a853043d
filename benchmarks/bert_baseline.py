"""The baseline for labelling speed: what the papers' best systems cost."""

import random
import time

from pico_allen.text.abstract import Abstract

MODEL = "google-bert/bert-base-uncased"


def abstracts_per_second(abstracts: list[Abstract], sample: int = 24) -> float:
    """
    The rate of one fp32 BERT pass over a sample's sentences, sorted by length, in batches of 16.

    Loading and tokenising are left out. The rate is scaled by characters from the sample to all.
    """
    import torch
    from transformers import AutoModel, AutoTokenizer, logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    bodies = [body for abstract in abstracts if (body := abstract.bodies())]
    chosen = random.Random(0).sample(bodies, min(sample, len(bodies)))
    tokenizer, model = AutoTokenizer.from_pretrained(MODEL), AutoModel.from_pretrained(MODEL)
    sentences = sorted(
        (each for body in chosen for each in body), key=lambda s: len(tokenizer.encode(s))
    )
    batches = [
        tokenizer(sentences[start : start + 16], padding=True, truncation=True, return_tensors="pt")
        for start in range(0, len(sentences), 16)
    ]
    with torch.inference_mode():
        model(**batches[0])
        start = time.perf_counter()
        for batch in batches:
            model(**batch)
        seconds = time.perf_counter() - start
    characters = sum(len(each) for body in bodies for each in body)
    return len(abstracts) / (seconds * characters / sum(map(len, sentences)))
