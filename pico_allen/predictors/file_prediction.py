"""The work of `allennlp predict`: from an input file to lines of JSON."""

import argparse
import json
from collections.abc import Callable, Iterator
from typing import Any

from allennlp.common.checks import check_for_gpu
from allennlp.common.util import lazy_groups_of
from allennlp.data.dataset_readers import MultiTaskDatasetReader
from allennlp.models import load_archive
from allennlp.predictors import Predictor

import pico_allen.components  # noqa: F401
from pico_allen.errors import InputError
from pico_allen.formats.abstracts import read_abstracts
from pico_allen.formats.streams import open_text
from pico_allen.predictors.base import BATCH_SIZE, AbstractPredictor
from pico_allen.pretrained import resolve
from pico_allen.text.abstract import Abstract


class FilePrediction:
    """
    Loads the predictor that the command's arguments describe, and runs it over their input.

    Any AllenNLP predictor works. Ours also read exports and name the place of a bad record.
    """

    def __init__(self, args: argparse.Namespace, report: Callable[[str], None]) -> None:
        self._args = args
        self._report = report
        self.skipped = 0
        self._predictor = _load_predictor(args)
        multitask = isinstance(self._predictor._dataset_reader, MultiTaskDatasetReader)
        if (multitask and args.use_dataset_reader) != (args.multitask_head is not None):
            raise InputError(
                "--multitask-head goes with --use-dataset-reader on a multitask model, "
                "and is needed there"
            )

    def batches(self) -> Iterator[list[str]]:
        """The output lines, a batch at a time."""
        args, predictor = self._args, self._predictor
        inputs: Iterator[Any]
        predict: Callable[[list], list]
        if isinstance(predictor, AbstractPredictor):
            inputs, predict = self._abstracts(), predictor.predict_abstracts
            size = args.batch_size or BATCH_SIZE
        else:
            if args.use_dataset_reader:
                task = {"force_task": args.multitask_head} if args.multitask_head else {}
                inputs = predictor._dataset_reader.read(args.input_file, **task)
                one, many = predictor.predict_instance, predictor.predict_batch_instance
            else:
                inputs = self._json_lines()
                one, many = predictor.predict_json, predictor.predict_batch_json
            # Other predictors may only be able to take their inputs singly.
            size = args.batch_size or 1
            predict = many if size > 1 else lambda batch: [one(batch[0])]
        for batch in lazy_groups_of(inputs, size):
            yield [predictor.dump_line(output) for output in predict(batch)]

    def _abstracts(self) -> Iterator[Abstract]:
        args = self._args
        if args.use_dataset_reader:
            for placed in self._predictor._dataset_reader.read_abstracts(args.input_file):
                yield placed.abstract
            return
        yield from read_abstracts(
            args.input_file,
            on_problem=self._bad,
            on_warning=lambda warning: self._report(f"warning: {warning}"),
            abstract_column=args.abstract_column,
            title_column=args.title_column,
        )

    def _json_lines(self) -> Iterator[Any]:
        with open_text(self._args.input_file) as lines:
            for number, line in enumerate(lines, start=1):
                try:
                    if line.strip():
                        yield self._predictor.load_line(line)
                except json.JSONDecodeError as error:
                    cause = f"not valid JSON: {error.msg}"
                    self._bad(InputError(cause, self._args.input_file, f"line {number}"))

    def _bad(self, error: InputError) -> None:
        if not self._args.skip_bad:
            raise error
        self.skipped += 1
        self._report(f"skipped: {error}")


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
        return Predictor.from_archive(
            archive, args.predictor, args.dataset_reader_choice, extra_args=extra
        )
    except TypeError as error:
        if not extra:
            raise
        raise InputError(f"the predictor does not take these arguments: {error}") from None
