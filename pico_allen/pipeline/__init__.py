"""Ingest, annotate, sink: the one path that every command and the server take."""
