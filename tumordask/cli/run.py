"""`tumordask run`: find the subtypes of one cohort."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from tumordask.cli.shared import add_options, print_notices
from tumordask.values.job import OPTION_GROUPS, Job
from tumordask.values.options import from_text
from tumordask.values.running import Running
from tumordask.values.wording import counted

if TYPE_CHECKING:
    from tumordask.values.summary import Summary


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("expression", metavar="EXPRESSION", help="the expression file or folder")
    add_run_options(parser)


def add_run_options(parser: argparse.ArgumentParser) -> None:
    """Add the output folder, the options of a dataset, and where it runs."""
    parser.add_argument(
        "-o", "--output", required=True, metavar="DIR", help="the output folder, or an s3:// URL"
    )
    for title, group in {**OPTION_GROUPS, "where it runs": Running}.items():
        add_options(parser, title, group)


def execute(arguments: argparse.Namespace) -> int:
    texts = vars(arguments)
    name = Path(arguments.expression).name.split(".")[0]
    job, running = Job.from_text(name, arguments.expression, texts), from_text(Running, texts)

    from tumordask.cli.progress import show_progress
    from tumordask.workflows.run import run_job

    with show_progress() as monitor:
        summary = run_job(job, arguments.output, running, monitor)
    print_summary(summary, arguments.output)
    return 0


def print_summary(summary: Summary, output: str) -> None:
    """Print what was done, the sizes of the clusters, and where the results are."""
    print_notices(summary.notices)
    found = counted(len(summary.sizes), "cluster")
    print(f"\n{found} of {counted(summary.n_samples, 'sample')}, on {summary.n_genes:,} genes:")
    width = max(len("cluster"), *map(len, summary.sizes))
    print(f"  {'cluster':<{width}}  samples")
    for name, size in summary.sizes.items():
        print(f"  {name:<{width}}  {size:>7,}")
    print(f"\nResults are in {output}: assignments.csv, report.html and run.zarr.")
