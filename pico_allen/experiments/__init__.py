"""Folds, sweeps, significance tests and reports."""
