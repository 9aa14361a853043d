"""Train skip-gram word vectors, with gensim."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from gensim.models import KeyedVectors, Word2Vec
from gensim.models.word2vec import LineSentence

from pico_allen.errors import InputError
from pico_allen.scratch import temporary_folder
from pico_allen.vectors.corpus import Corpus
from pico_allen.vectors.table import Vectors

# A hundred abstracts or so. With less, even the commonest words' vectors are noise.
FEWEST_WORDS = 20_000
FEWEST_DISTINCT_WORDS = 100
_SENTENCES_A_REPORT = 2000


@dataclass(frozen=True)
class Settings:
    """The options of `allennlp train-vectors`, which describes them."""

    dimension: int
    epochs: int
    window: int
    min_count: int
    seed: int
    workers: int


class _Passes:
    """The sentences of a file, again for each epoch, reporting the share of training done."""

    def __init__(self, path: Path, total: int, on_progress: Callable[[float], None]) -> None:
        self._sentences = LineSentence(str(path))
        self._total = total
        self._on_progress = on_progress
        self._done = 0

    def __iter__(self) -> Iterator[list[str]]:
        for sentence in self._sentences:
            self._done += 1
            if self._done % _SENTENCES_A_REPORT == 0 or self._done == self._total:
                self._on_progress(self._done / self._total)
            yield sentence


def train_vectors(
    corpus: Corpus, settings: Settings, on_progress: Callable[[float], None] = lambda _: None
) -> KeyedVectors:
    """The vectors of `corpus`, commonest word first. With one worker, a seed fixes every bit."""
    model = Word2Vec(
        sg=1,
        vector_size=settings.dimension,
        window=settings.window,
        min_count=settings.min_count,
        negative=5,
        sample=1e-4,
        seed=settings.seed,
        workers=settings.workers,
    )
    # The inputs are read once, since parsing is slow and a pipe cannot be read again.
    with temporary_folder() as folder:
        path = Path(folder, "sentences.txt")
        with path.open("w", encoding="utf-8") as file:
            file.writelines(" ".join(words) + "\n" for words in corpus.sentences())
        model.build_vocab(LineSentence(str(path)))
        _check_size(model, corpus)
        passes = _Passes(path, model.corpus_count * settings.epochs, on_progress)
        model.train(passes, total_examples=model.corpus_count, epochs=settings.epochs)
    return model.wv


def write_vectors(vectors: KeyedVectors, path: Path) -> None:
    """Write word2vec text, or what the extension asks for. gensim compresses a `.gz` itself."""
    if path.suffix.lower() == ".npz":
        Vectors.from_words(vectors.index_to_key, vectors.vectors).save(path)
    else:
        vectors.save_word2vec_format(str(path), binary=path.suffix.lower() == ".bin")


def _check_size(model: Word2Vec, corpus: Corpus) -> None:
    if model.corpus_total_words < FEWEST_WORDS:
        cause = f"{model.corpus_total_words:,} words, where at least {FEWEST_WORDS:,} are needed"
    elif len(model.wv) < FEWEST_DISTINCT_WORDS:
        cause = f"only {len(model.wv)} words occur {model.min_count} times or more (--min-count)"
    else:
        return
    left_out = "".join(f"; left out {count:,}: {why}" for why, count in corpus.left_out.items())
    raise InputError(f"too little text for word vectors: {cause}{left_out}", corpus.name)
