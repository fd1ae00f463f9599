"""`tumordask batch`: run every dataset of a manifest."""

import argparse
import sys

from tumordask.cli.run import add_run_options
from tumordask.values.options import from_text
from tumordask.values.running import Running
from tumordask.values.wording import counted


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "manifest",
        metavar="MANIFEST",
        help="a table with the columns name and expression. Any option below but those of where "
        "it runs can be a column too, and its flag then fills the empty cells",
    )
    add_run_options(parser)


def execute(arguments: argparse.Namespace) -> int:
    running = from_text(Running, vars(arguments))

    from tumordask.cli.progress import show_progress
    from tumordask.workflows.batch import run_rows, sized_for
    from tumordask.workflows.manifest import SUMMARY, read_manifest

    rows = read_manifest(arguments.manifest, vars(arguments))
    with show_progress() as monitor:
        summary = run_rows(rows, arguments.output, sized_for(rows, running), monitor)
    failed = summary[summary["status"] != "ok"]
    for row in summary[summary["status"] == "ok"].itertuples():
        print(f"{row.name}: k = {row.k} ({row.sizes})")
    total = counted(len(summary), "dataset")
    print(f"{len(summary) - len(failed):,} of {total} finished: see {arguments.output}/{SUMMARY}.")
    if len(failed):
        print(f"error: {len(failed):,} of {total} failed; {SUMMARY} says why.", file=sys.stderr)
    return 1 if len(failed) else 0
