"""The work of `allennlp predict`: from an input file to lines of JSON."""

import argparse
import json
from collections.abc import Iterator, Sequence
from typing import Any

from allennlp.common.checks import check_for_gpu
from allennlp.common.util import lazy_groups_of
from allennlp.data.dataset_readers import MultiTaskDatasetReader
from allennlp.models import load_archive
from allennlp.predictors import Predictor

import pico_allen.components  # noqa: F401
from pico_allen.errors import InputError
from pico_allen.pipeline.annotate import BATCH_SIZE, annotate
from pico_allen.pipeline.ingest import ingest_path
from pico_allen.pipeline.pools import Pool
from pico_allen.predictors.base import AbstractPredictor
from pico_allen.pretrained import resolve
from pico_allen.record.annotator import Annotator
from pico_allen.record.document import Document
from pico_allen.record.reporter import Reporter
from pico_allen.streams import open_text


def predicted_lines(args: argparse.Namespace, reporter: Reporter) -> Iterator[str]:
    """
    Load the predictor that the command's arguments describe, and yield its output lines.

    Any AllenNLP predictor works. Ours also read exports and name the place of a bad record.
    """
    predictor = _load_predictor(args)
    multitask = isinstance(predictor._dataset_reader, MultiTaskDatasetReader)
    if (multitask and args.use_dataset_reader) != (args.multitask_head is not None):
        raise InputError(
            "--multitask-head goes with --use-dataset-reader on a multitask model, "
            "and is needed there"
        )
    outputs = _our_outputs if isinstance(predictor, AbstractPredictor) else _other_outputs
    return map(predictor.dump_line, outputs(predictor, args, reporter))


def _our_outputs(predictor: Any, args: argparse.Namespace, reporter: Reporter) -> Iterator[Any]:
    items: Iterator[Any]
    if args.use_dataset_reader:
        placed = predictor._dataset_reader.read_abstracts(args.input_file)
        items = (Document.from_text(each.abstract) for each in placed)
    else:
        columns = {"abstract_column": args.abstract_column, "title_column": args.title_column}
        items = ingest_path(args.input_file, reporter, with_source=False, **columns)
    documents = (item for item in items if isinstance(item, Document))
    if predictor.inherits("label_abstracts", "predict_abstracts"):
        annotated: Iterator[Any] = annotate(documents, Pool(predictor), reporter, args.batch_size)
        yield from (document.to_json() for document in annotated)
        return
    checked: Iterator[Any] = annotate(documents, Pool(_OnlyChecks()), reporter, args.batch_size)
    for batch in lazy_groups_of(checked, args.batch_size or BATCH_SIZE):
        yield from predictor.predict_abstracts([document.text for document in batch])


class _OnlyChecks(Annotator):
    """Keeps bad records from a subclass of our predictors that makes its own JSON."""

    def annotate(self, documents: Sequence[Document]) -> None:
        pass


def _other_outputs(predictor: Any, args: argparse.Namespace, reporter: Reporter) -> Iterator[Any]:
    if args.use_dataset_reader:
        task = {"force_task": args.multitask_head} if args.multitask_head else {}
        inputs = predictor._dataset_reader.read(args.input_file, **task)
        one, many = predictor.predict_instance, predictor.predict_batch_instance
    else:
        inputs = _json_lines(predictor, args.input_file, reporter)
        one, many = predictor.predict_json, predictor.predict_batch_json
    # Other predictors may only be able to take their inputs singly.
    size = args.batch_size or 1
    for batch in lazy_groups_of(inputs, size):
        yield from many(batch) if size > 1 else [one(batch[0])]


def _json_lines(predictor: Predictor, path: str, reporter: Reporter) -> Iterator[Any]:
    with open_text(path) as lines:
        for number, line in enumerate(lines, start=1):
            try:
                if line.strip():
                    yield predictor.load_line(line)
            except json.JSONDecodeError as error:
                reporter.problem(InputError(f"not valid JSON: {error.msg}", path, f"line {number}"))


def _load_predictor(args: argparse.Namespace) -> Predictor:
    try:
        extra = json.loads(args.predictor_args.strip() or "{}")
    except json.JSONDecodeError as error:
        raise InputError(f"--predictor-args is not valid JSON: {error.msg}") from None
    if not isinstance(extra, dict):
        raise InputError("--predictor-args must be a JSON object")
    if args.ignore_headings:
        extra["ignore_headings"] = True
    if args.precision != "full":
        extra["precision"] = args.precision
    check_for_gpu(args.cuda_device)
    archive = load_archive(
        resolve(args.archive_file),
        weights_file=args.weights_file,
        cuda_device=args.cuda_device,
        overrides=args.overrides,
    )
    try:
        predictor = Predictor.from_archive(
            archive, args.predictor, args.dataset_reader_choice, extra_args=extra
        )
    except TypeError as error:
        if not extra:
            raise
        raise InputError(f"the predictor does not take these arguments: {error}") from None
    if isinstance(predictor, AbstractPredictor):
        predictor.archive = args.weights_file or args.archive_file
    return predictor
