"""The HTTP server behind `allennlp serve`, and its page. Its routes are the public interface."""
