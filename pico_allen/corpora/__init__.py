"""Training corpora made from other data."""
