"""`tumordask report`: analyse a finished run again, perhaps with further annotations."""

import argparse
from pathlib import Path

from tumordask.cli.shared import add_options, print_notices
from tumordask.values.options import from_text, options_of
from tumordask.values.reporting import Reporting


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", help="the folder of a finished run")
    parser.add_argument(
        "--annotations",
        metavar="FILE",
        type=Path,
        action="append",
        default=[],
        help="a table of samples or patients, to add to the run's own; may be repeated",
    )
    add_options(parser, "the report (what is not given stays as in the run)", Reporting)


def execute(arguments: argparse.Namespace) -> int:
    given = from_text(Reporting, vars(arguments))
    changes = {
        field: getattr(given, field)
        for field, option in options_of(Reporting).items()
        if getattr(arguments, option.name) is not None
    }
    from tumordask.workflows.report import rewrite_report

    page, notices = rewrite_report(arguments.folder, arguments.annotations, changes)
    print_notices(notices)
    print(f"Wrote {page}")
    return 0
