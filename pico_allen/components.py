"""Importing this module registers every component with AllenNLP."""

from importlib import import_module

for _module in (
    "dataset_readers.abstracts",
    "dataset_readers.distillation",
    "dataset_readers.mixed",
    "dataset_readers.mixed_phrases",
    "dataset_readers.phrases",
    "dataset_readers.plain_abstracts",
    "modules.decoders",
    "modules.embeddings",
    "modules.pooling",
    "modules.pretrained_vectors",
    "modules.sentence_embedders",
    "modules.sequence_encoders",
    "models.masked_language_model",
    "modules.tf_idf",
    "models.phrase_tagger",
    "models.abstract_tagger",
    "predictors.phrase_tagger",
    "predictors.abstract_tagger",
    "training.epoch_line",
    "training.save_encoder",
):
    import_module(f"pico_allen.{_module}")
