"""Importing this module registers every component with AllenNLP."""

from importlib import import_module

for _module in (
    "dataset_readers.abstracts",
    "dataset_readers.mixed",
    "dataset_readers.phrases",
    "modules.decoders",
    "modules.embeddings",
    "modules.pooling",
    "modules.sentence_embedders",
    "modules.sequence_encoders",
    "models.phrase_tagger",
    "models.abstract_tagger",
    "predictors.phrase_tagger",
    "predictors.abstract_tagger",
    "training.epoch_line",
):
    import_module(f"pico_allen.{_module}")
