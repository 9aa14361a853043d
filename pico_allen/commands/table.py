"""Every subcommand by name, so that listing or finding one imports none of them."""

from __future__ import annotations

#: Each is the module of that name in this package, with "_" for "-".
OURS = {
    "predict": "Label abstracts with one model, and write JSONL.",
    "label": "Label a literature export, and write a spreadsheet, RIS, HTML or JSONL.",
    "index": "Label literature exports and add them to a search index.",
    "search": "Search an index by role and PICO element.",
    "simulate": "Replay a finished review, to see how much work the ranker would have saved.",
    "serve": "Serve the web page and the HTTP API.",
    "fine-tune": "Train a model further on your own labels.",
    "model-card": "Print what a model was trained on, and its scores.",
    "configs": "List the shipped training configs, or copy one out.",
    "build-corpus": "Make training data from structured abstracts.",
    "train-vectors": "Train word vectors on your own abstracts.",
    "split-corpus": "Split a labelled corpus, and report its labels and overlap.",
    "cross-validate": "Train and test a config on folds of its data, or with several seeds.",
    "tune": "Search for a config's best hyperparameters.",
    "compare": "Test whether two systems' scores differ.",
    "report": "Write a report on one system's predictions.",
}

#: These are handed to AllenNLP.
UPSTREAM = {
    "train": "Train a model.",
    "evaluate": "Score a model on labelled data, and print the metrics as JSON.",
    "find-lr": "Plot the loss over a range of learning rates.",
    "build-vocab": "Build a vocabulary from a config.",
    "count-instances": "Count a config's training instances.",
    "print-results": "Print the metrics of training runs as CSV.",
    "diff": "Compare two models' weights.",
    "cached-path": "Download files to AllenNLP's cache, or inspect it.",
    "test-install": "Check that AllenNLP imports.",
}

#: These build no component, so they do not import torch for the sake of a plugins file.
WITHOUT_PLUGINS = frozenset({"search", "build-corpus", "train-vectors", "configs", "split-corpus"})
