"""Registered parts for the tagger's slots."""
