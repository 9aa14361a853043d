"""Registered additions to the trainer."""
