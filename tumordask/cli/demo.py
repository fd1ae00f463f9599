"""`tumordask demo`: cluster a simulated cohort, with and without prior knowledge."""

import argparse
from pathlib import Path

from tumordask.cli.progress import show_progress


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        default=Path("tumordask-demo"),
        metavar="DIR",
        help="the folder for the simulated files and the results (default tumordask-demo)",
    )


def execute(arguments: argparse.Namespace) -> int:
    from tumordask.workflows import demo

    print(
        f"This cohort is SIMULATED: {demo.N_SAMPLES} tumours of {demo.N_SUBTYPES} planted subtypes "
        f"and {demo.N_GENES:,} genes,\nmeasured in {demo.N_BATCHES} batches "
        "that differ more than the subtypes do.",
        flush=True,
    )
    with show_progress() as monitor:
        outcomes = demo.run_demo(arguments.output, monitor)
    for outcome in outcomes:
        print(f"\n{outcome.title}: NMI {outcome.nmi:.2f} with the planted subtypes (1 is perfect)")
        print(outcome.table.to_string())
        print(f"Report: {outcome.folder / 'report.html'}")
    print("\nOn your own data: tumordask run EXPRESSION --constraints FILE -o DIR")
    return 0
