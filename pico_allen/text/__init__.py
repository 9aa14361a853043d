"""The Abstract record, sentence splitting and headings. Nothing here imports torch."""
