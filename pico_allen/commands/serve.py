"""
Serve the models over HTTP, with a page for reading abstracts and screening reviews.

With no arguments, this serves the three bundled models to this machine only.
"""

from __future__ import annotations

import argparse
import os
import re
import signal
import sys
from contextlib import suppress
from typing import TYPE_CHECKING

from pico_allen.errors import InputError
from pico_allen.server.settings import Settings

if TYPE_CHECKING:
    from fastapi import FastAPI

TOKEN_VARIABLE = "PICO_ALLEN_TOKEN"
# The models' thread lets go of the interpreter at every tensor operation, and by default would
# wait 5 ms each time to get it back from a thread that is reading an upload.
_SWITCH_SECONDS = 0.0005


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    add = parser.add_argument_group("models").add_argument
    add(
        "--archive-path",
        metavar="ARCHIVE",
        help="a model archive, or one bundled model's name, to serve instead of all three",
    )
    add("--predictor", metavar="NAME", help="a registered predictor to use for that archive")
    add("--cuda-device", type=int, default=-1, metavar="ID", help="the GPU to use (default: none)")
    add("-o", "--overrides", default="", metavar="JSON", help="changes to the archive's config")
    add("--ignore-headings", action="store_true", help="do not let headings limit the labels")

    add = parser.add_argument_group("page").add_argument
    add("--review", metavar="FILE", help="a review to open for screening, or to start")
    add(
        "--review-dir",
        metavar="FOLDER",
        help="where to keep reviews that are started on the page (default: your data folder)",
    )
    add("--index", metavar="FILE", help="an index made by `allennlp index`, to search only")
    add("--title", default=Settings.title, help="the page's title (default: %(default)s)")
    add(
        "--field-name",
        action="append",
        dest="field_names",
        metavar="NAME",
        help="a key for the page's form to send; repeat it for more (default: title, abstract)",
    )
    add("--static-dir", metavar="FOLDER", help="serve this folder's index.html instead of our page")

    add = parser.add_argument_group("network").add_argument
    add("--host", default=Settings.host, help="the interface to listen on (default: %(default)s)")
    add("-p", "--port", type=int, default=8000, help="the port; 0 picks a free one (default: 8000)")
    add("--token", help=f"a secret that every client must send (default: ${TOKEN_VARIABLE})")
    add(
        "--allow-host",
        action="append",
        default=[],
        metavar="NAME",
        help="another name by which the server is reached, such as a proxy's; may be repeated",
    )


def run(args: argparse.Namespace) -> None:
    """Serve until interrupted."""
    from pico_allen.server.guard import is_loopback
    from pico_allen.server.listening import address_of, listen, make_server

    settings = _settings(args)
    with listen(args.host, args.port) as listener:
        server = make_server(_load_app(args, settings))
        if settings.token is None and not is_loopback(listener.getsockname()[0]):
            print(
                f"WARNING: listening on {args.host} without --token. Anyone who can reach this "
                "machine can use the models, upload files, read the whole --index, and read "
                "and change the --review.",
                file=sys.stderr,
            )
        # Closing the terminal must also close the reviews and remove the temporary files.
        if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) == signal.SIG_DFL:
            signal.signal(signal.SIGHUP, server.handle_exit)
        sys.setswitchinterval(_SWITCH_SECONDS)
        with suppress(KeyboardInterrupt):
            print(f"Serving on {address_of(listener)} (Ctrl+C stops it)", flush=True)
            server.run([listener])


def _settings(args: argparse.Namespace) -> Settings:
    from pico_allen.review.index import Index
    from pico_allen.review.review import Review

    token = os.environ.get(TOKEN_VARIABLE) if args.token is None else args.token
    if token is not None and not re.fullmatch("[!-~]+", token):
        raise InputError("the token must be ASCII letters, digits or punctuation, and not empty")
    if not 0 <= args.port <= 65535:
        raise InputError("--port must be from 0 to 65535")
    if args.predictor and not args.archive_path:
        raise InputError("--predictor needs --archive-path")
    if args.static_dir is not None and not os.path.isdir(args.static_dir):
        raise InputError("no such folder", args.static_dir)
    for name in args.allow_host:
        if not re.fullmatch(r"[\w.-]+", name, re.ASCII):
            raise InputError(f"--allow-host takes a bare name, such as example.org, not {name!r}")
    if args.index is not None:
        Index(args.index).close()
    if args.review_dir is not None and os.path.isfile(args.review_dir):
        raise InputError(
            "is a file; --review-dir takes a folder, and --review a file", args.review_dir
        )
    if args.review is not None:
        Review(args.review, create=True).close()
    return Settings(
        review=args.review,
        review_dir=args.review_dir,
        host=args.host,
        title=args.title,
        field_names=tuple(dict.fromkeys(args.field_names or Settings.field_names)),
        static_dir=args.static_dir,
        index=args.index,
        token=token,
        allowed_hosts=tuple(args.allow_host),
    )


def _load_app(args: argparse.Namespace, settings: Settings) -> FastAPI:
    from pico_allen.server.app import make_app
    from pico_allen.server.models import ServedLabeller, keep_memory_steady

    keep_memory_steady()
    labeller = ServedLabeller(
        args.archive_path,
        cuda_device=args.cuda_device,
        overrides=args.overrides,
        predictor_name=args.predictor,
        ignore_headings=args.ignore_headings,
    )
    predictor = labeller.own_json_predictor()
    if predictor is not None and args.review is not None:
        raise InputError("--review needs a model that labels abstracts, and not its own predictor")
    return make_app(labeller, settings, predictor=predictor)
