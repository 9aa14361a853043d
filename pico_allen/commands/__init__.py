"""The `allennlp` command: its entry point, and one thin module for each subcommand of ours."""
