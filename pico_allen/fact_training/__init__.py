"""Trains the linear models of `pico_allen.extraction`."""
