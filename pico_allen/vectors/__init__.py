"""Word vectors: ours, and the means to make your own. Importing this does not import torch."""

from pico_allen.vectors.table import BIOMEDICAL, Vectors, load_vectors
from pico_allen.vectors.words import split_words

__all__ = ["BIOMEDICAL", "Vectors", "load_vectors", "split_words"]
