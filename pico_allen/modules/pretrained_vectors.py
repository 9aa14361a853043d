"""The embedder that holds a whole table of word vectors, and spells the words that it lacks."""

import numpy
import torch
from allennlp.common.checks import ConfigurationError
from allennlp.data import Vocabulary
from allennlp.models import load_archive
from allennlp.modules import TokenEmbedder
from overrides import overrides
from torch.nn import Parameter, functional

from pico_allen.dataset_readers.vector_indexer import NAMESPACE, ROW_BITS
from pico_allen.errors import InputError
from pico_allen.modules.embeddings import LookupTable, principal_components
from pico_allen.modules.vector_files import local_path
from pico_allen.vectors.spelling import SHARES
from pico_allen.vectors.table import BIOMEDICAL, MOST_WORDS, Vectors, load_vectors

# An archive's model is built before its weights are read, when only the vocabulary can say how
# wide the vectors are. A name that ends in "tags" gets no entries for padding.
_DIMENSIONS = "vector_dimension_tags"
_FIRST_ROW = 2  # After the vocabulary's entries for padding and unknown words, which are zeros.
_ROW_MASK = (1 << ROW_BITS) - 1


@TokenEmbedder.register("pretrained_vectors")
class PretrainedVectors(LookupTable):
    """
    Pretrained vectors for any word, in the training data or not. Registered as
    "pretrained_vectors"; use it with the indexer of that name.

    The table becomes part of the model's weights, at a byte a number, so an archive needs no file.

    # Parameters

    pretrained_file : `str`, optional
        "biomedical" for the bundled vectors, a file or URL of word vectors, or a model's
        `.tar.gz` for its copy. It is not needed to load an archive.
    embedding_dim : `int`, optional
        By default the file's own. Wider vectors are reduced to their principal components, and
        narrower ones are filled up with zeros.
    normalise : `bool`, optional (default = `False`)
        Give each dimension mean 0 and variance 1 over the training data's words.
    scale : `float`, optional (default = `0.3`)
        The standard deviation of the table.
    trainable : `bool`, optional (default = `False`)
        Learn a change to each vector. It hurts on a small corpus.
    most_words : `int`, optional (default = `200_000`)
        How many words to keep from the top of a word2vec, GloVe or fastText file.
    """

    vocab_namespace = NAMESPACE

    def __init__(
        self,
        vocab: Vocabulary,
        pretrained_file: str | None = None,
        embedding_dim: int | None = None,
        normalise: bool = False,
        scale: float = 0.3,
        trainable: bool = False,
        most_words: int = MOST_WORDS,
    ) -> None:
        if (embedding_dim is not None and embedding_dim < 1) or not 1 < most_words <= 2_000_000:
            raise ConfigurationError("needs embedding_dim above 0, and most_words of 2 to 2000000")
        vectors = None
        if pretrained_file:
            vectors = _resized(_read(pretrained_file, most_words), embedding_dim)
            _add_to_vocabulary(vectors, vocab, pretrained_file)
        count, size = vocab.get_vocab_size(NAMESPACE), vocab.get_vocab_size(_DIMENSIONS)
        if not size:
            raise ConfigurationError('"pretrained_vectors" needs a pretrained_file')
        super().__init__(count, size, normalise)
        self.codes = Parameter(torch.zeros(count, size, dtype=torch.int8), requires_grad=False)
        self.steps = Parameter(torch.zeros(count), requires_grad=False)
        self.changes = Parameter(torch.zeros(count, size)) if trainable else None
        self._vocab = vocab
        if vectors is not None:
            spread = numpy.sqrt(numpy.square(vectors.rows()[: len(vectors.words)]).mean())
            self.codes[_FIRST_ROW:] = torch.tensor(vectors.codes)
            self.steps[_FIRST_ROW:] = torch.tensor(vectors.steps * (scale / (spread or 1)))

    def names(self) -> list[str]:
        """The words and affixes of the table, in order."""
        return list(self._vocab.get_token_to_index_vocabulary(NAMESPACE))[_FIRST_ROW:]

    @overrides
    def observe(self, ids: torch.Tensor) -> None:
        super().observe(ids[ids <= _ROW_MASK])  # Spelled words have no row to count.

    @overrides
    def rows(self, ids: torch.Tensor) -> torch.Tensor:
        flat = ids.flatten()
        vectors = self._stored(flat & _ROW_MASK)
        spelled = (flat > _ROW_MASK).nonzero().squeeze(1)
        for slot in range(1, len(SHARES)):
            parts = self._stored((flat[spelled] >> (ROW_BITS * slot)) & _ROW_MASK)
            vectors.index_add_(0, spelled, parts, alpha=SHARES[slot])
        return vectors.view(*ids.shape, self.get_output_dim())

    def _stored(self, rows: torch.Tensor) -> torch.Tensor:
        vectors = self.codes.index_select(0, rows).to(self.steps.dtype)
        vectors.mul_(self.steps.index_select(0, rows).unsqueeze(1))
        if self.changes is None:
            return vectors
        return vectors + functional.embedding(rows, self.changes, padding_idx=0)


def check_same_vectors(model: torch.nn.Module, trained: torch.nn.Module, archive: str) -> None:
    """Refuse to start `model` from weights that were learned on other vectors than its own."""
    for ours, theirs in zip(_tables_in(model), _tables_in(trained), strict=False):
        if ours.names() != theirs.names():
            raise ConfigurationError(
                f"{archive} was trained on other word vectors; to go on with its own, set "
                "PICO_VECTORS or pretrained_file to its model.tar.gz"
            )


def _tables_in(model: torch.nn.Module) -> list[PretrainedVectors]:
    return [module for module in model.modules() if isinstance(module, PretrainedVectors)]


def _read(file: str, most_words: int) -> Vectors:
    if file == BIOMEDICAL:
        return load_vectors()
    if not file.endswith(".tar.gz"):
        return load_vectors(local_path(file), most_words)
    for table in _tables_in(load_archive(file).model):
        codes, steps = (part.detach()[_FIRST_ROW:].numpy() for part in (table.codes, table.steps))
        return Vectors(table.names(), codes, steps)
    raise InputError('is a model with no embedder "pretrained_vectors"', file)


def _resized(vectors: Vectors, size: int | None) -> Vectors:
    if size is None or size == vectors.dimension:
        return vectors
    rows = torch.from_numpy(vectors.rows())
    if size < vectors.dimension:
        rows = rows @ principal_components(rows[: len(vectors.words)], size)
    return Vectors.from_rows(vectors.names, functional.pad(rows, (0, size - rows.size(1))).numpy())


def _add_to_vocabulary(vectors: Vectors, vocab: Vocabulary, file: str) -> None:
    rows = vocab.add_tokens_to_namespace(vectors.names, NAMESPACE)
    vocab.add_tokens_to_namespace(list(map(str, range(vectors.dimension))), _DIMENSIONS)
    in_step = rows == list(range(_FIRST_ROW, vocab.get_vocab_size(NAMESPACE)))
    if not in_step or vocab.get_vocab_size(_DIMENSIONS) != vectors.dimension:
        raise ConfigurationError(f"the vocabulary was made with other word vectors than {file}")
