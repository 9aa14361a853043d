"""Registered dataset readers, with their tokenizers and fields."""
