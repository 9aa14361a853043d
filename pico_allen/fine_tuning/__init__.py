"""Train a finished model further on a person's own labels."""
