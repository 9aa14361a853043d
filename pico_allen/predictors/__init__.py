"""Registered predictors, and the labeller that joins the bundled models."""
