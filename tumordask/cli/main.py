"""The entry point: finds the subcommand, and turns errors into one message and a status."""

import argparse
import atexit
import gc
import sys
from collections.abc import Sequence
from importlib import import_module

from tumordask.values.errors import InputError, TumordaskError
from tumordask.values.version import __version__

# Each is a module with `configure(parser)` and `execute(arguments) -> exit status`.
COMMANDS = {
    "demo": "cluster a simulated cohort, with and without prior knowledge",
    "inspect": "show how a file is read and prepared, without clustering",
    "run": "find the subtypes of one cohort",
    "batch": "run every dataset of a manifest",
    "recut": "get the calls of a finished run at another k",
    "report": "write the report of a finished run again",
    "suggest": "list the pairs or samples that an expert should judge next",
    "predict": "assign new samples to the subtypes of a finished run",
    "compare": "score methods on labelled cohorts",
}


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    # The imports make a million objects that never die, and each collection visits them all.
    atexit.register(gc.freeze)
    if words[:1] != ["batch"]:  # which must free each dataset promptly
        gc.set_threshold(100_000)
    arguments = _parser(words[0] if words else "").parse_args(words)
    try:
        return int(arguments.execute(arguments))
    except TumordaskError as error:
        print(f"error: {error}", file=sys.stderr)
        return 2 if isinstance(error, InputError) else 1
    except MemoryError as error:
        print(f"error: Out of memory. {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        return 130


def _parser(chosen: str) -> argparse.ArgumentParser:
    """Build the parser, importing no subcommand but the chosen one."""
    parser = argparse.ArgumentParser(
        prog="tumordask",
        description="Find tumour subtypes in gene-expression data, guided by prior knowledge.",
        epilog="A research tool, not a diagnostic one.",
    )
    parser.add_argument("--version", action="version", version=f"tumordask {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        if name == chosen:
            module = import_module(f"tumordask.cli.{name}")
            module.configure(command)
            command.set_defaults(execute=module.execute)
    return parser
