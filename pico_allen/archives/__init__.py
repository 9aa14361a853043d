"""Our archive format. `allennlp.models.load_archive` and `archive_model` lead here."""
