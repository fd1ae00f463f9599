"""`tumordask recut`: get the calls of a finished run at another k."""

import argparse

from tumordask.cli.run import print_summary
from tumordask.cli.shared import add_options
from tumordask.values.options import from_text
from tumordask.values.running import Running


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", help="the folder of a finished run")
    parser.add_argument("-k", type=int, required=True, metavar="N", help="the number of clusters")
    parser.add_argument(
        "-o", "--output", required=True, metavar="DIR2", help="another folder, or an s3:// URL"
    )
    add_options(parser, "where it runs", Running)


def execute(arguments: argparse.Namespace) -> int:
    running = from_text(Running, vars(arguments))

    from tumordask.cli.progress import show_progress
    from tumordask.workflows.recut import recut_run

    with show_progress() as monitor:
        summary = recut_run(arguments.folder, arguments.k, arguments.output, running, monitor)
    print_summary(summary, arguments.output)
    return 0
