"""The `allennlp` entry point. It runs our subcommands, and hands the others to AllenNLP."""

from __future__ import annotations

import argparse
import difflib
import gc
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

import pico_allen
from pico_allen.commands import faults
from pico_allen.commands.table import OURS, UPSTREAM, WITHOUT_PLUGINS
from pico_allen.errors import InputError
from pico_allen.log_level import wants_tracebacks
from pico_allen.pipeline.plugins import import_plugins, include

PROGRAM = "allennlp"


class Terminated(KeyboardInterrupt):
    """SIGTERM or SIGHUP, raised so that it is cleaned up after just as Ctrl-C is."""


def run() -> NoReturn:
    """Run the command line as the whole of this process."""
    if sys.argv[1:2] in (["predict"], ["label"], ["index"]):
        # oneDNN keeps a kernel for each shape of input, and new text keeps bringing new shapes.
        for variable in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
            os.environ.setdefault(variable, "8")
    _clean_up_after(signal.SIGTERM)
    # Under nohup, a closed terminal is ignored, and must stay so.
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        _clean_up_after(signal.SIGHUP)
    # Importing torch and reading a corpus make many objects and little garbage. Looking for it
    # less often, and not at all on the way out, shortens every command.
    gc.set_threshold(50_000)
    faults.set_up_logging()
    status = main()
    gc.freeze()
    sys.exit(status)


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command line, by default this process's, and return its exit status."""
    args = argparse.Namespace()
    try:
        args = _parse(list(sys.argv[1:] if argv is None else argv))
        include(getattr(args, "include_package", []))
        result = args.func(args)
        sys.stdout.flush()
        return result if isinstance(result, int) else 0
    except BrokenPipeError:
        # Python would fail again as it flushed the stream at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _stop("stopped, as the output was closed", 141)
    except Terminated:
        return _stop("terminated", 143)
    except (Exception, KeyboardInterrupt) as error:
        if wants_tracebacks():
            raise
        if isinstance(error, KeyboardInterrupt):
            return _stop("interrupted", 130)
        line = faults.describe_fault(error, getattr(args, "param_path", None))
        if line is None:
            raise
        return _stop(f"error: {line}", 1)


def _clean_up_after(number: signal.Signals) -> None:
    signal.signal(number, _raise_terminated)
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=lambda: signal.signal(number, signal.SIG_DFL))


def _raise_terminated(*_: object) -> NoReturn:
    raise Terminated


def _stop(message: str, status: int) -> int:
    try:
        print(f"{PROGRAM}: {message}", file=sys.stderr, flush=True)
    except OSError:  # The pipe or the terminal has gone.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())
    return status


def _parse(argv: list[str]) -> argparse.Namespace:
    """The command's arguments, with the function that runs it as `func`."""
    name = argv[0] if argv else "--help"
    if name in ("-h", "--help"):
        return argparse.Namespace(func=lambda _: print(_help()))
    if name == "--version":
        version = import_module("allennlp").__version__
        text = f"{PROGRAM} {version} (pico_allen {pico_allen.__version__})"
        return argparse.Namespace(func=lambda _: print(text))
    if name in OURS:
        args = _our_parser(name).parse_args(argv[1:])
        if name not in WITHOUT_PLUGINS:
            import_plugins()
        return args
    if name in UPSTREAM or name in _plugin_commands():
        return import_module("allennlp.commands").parse_args(PROGRAM, argv)[1]
    near = difflib.get_close_matches(name, [*OURS, *UPSTREAM], n=1)
    advice = f"did you mean {near[0]!r}?" if near else f"see {PROGRAM} --help"
    raise InputError(f"there is no command {name!r}; {advice}")


def _our_parser(name: str) -> argparse.ArgumentParser:
    module = import_module(f"pico_allen.commands.{name.replace('-', '_')}")
    parser = argparse.ArgumentParser(
        prog=f"{PROGRAM} {name}",
        description=module.__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    module.add_arguments(parser)
    parser.add_argument(
        "--include-package",
        action="append",
        default=[],
        metavar="PACKAGE",
        help="a package of your own components to import first (may be repeated)",
    )
    parser.set_defaults(func=module.run)
    return parser


def _help() -> str:
    lines = [
        f"usage: {PROGRAM} COMMAND [ARGUMENTS]   (or --help, --version)",
        "",
        "Find the structure in biomedical abstracts, and train the models that do.",
    ]
    groups = {"pico_allen": OURS, "AllenNLP": UPSTREAM, "Plugins": _plugin_commands()}
    for title, commands in groups.items():
        if commands:
            lines += ["", f"{title}:", *(f"  {name:17}{text}" for name, text in commands.items())]
    lines += [
        "",
        f"`{PROGRAM} COMMAND --help` describes a command.",
        "ALLENNLP_LOG_LEVEL=INFO shows logs, and ALLENNLP_DEBUG=1 tracebacks too.",
    ]
    return "\n".join(lines)


def _plugin_commands() -> dict[str, str]:
    """The subcommands that plugins register, with the first line of each one's docstring."""
    if not import_plugins():
        return {}
    base = import_module("allennlp.commands").Subcommand
    return {
        name: (base.by_name(name).__doc__ or "").strip().partition("\n")[0]
        for name in base.list_available()
        if name not in OURS and name not in UPSTREAM
    }
