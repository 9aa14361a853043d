"""Exact inference over the label sequences of a batch of abstracts. Needs torch, not AllenNLP."""
