"""Readers and writers, a file a format."""

from pico_allen.released import moved_names

__getattr__ = moved_names(__name__)
