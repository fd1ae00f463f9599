"""`tumordask inspect`: how the input is read and prepared, without clustering."""

import argparse
import json
from pathlib import Path

from tumordask.cli.shared import add_options, print_notices
from tumordask.values.options import from_text
from tumordask.values.preparing import Preparing
from tumordask.values.reading import Reading


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("expression", type=Path, metavar="EXPRESSION", help="a file or a folder")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    add_options(parser, "input", Reading)
    add_options(parser, "preparation", Preparing)


def execute(arguments: argparse.Namespace) -> int:
    from tumordask.workflows.inspect import inspect

    reading, preparing = from_text(Reading, vars(arguments)), from_text(Preparing, vars(arguments))
    facts, notices = inspect(arguments.expression, reading, preparing)
    if arguments.json:
        print(json.dumps(facts, indent=2))
    else:
        print_notices(notices)
    return 0
