"""Metrics, as registered AllenNLP components."""
