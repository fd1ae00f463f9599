"""`tumordask compare`: score methods on labelled cohorts."""

from __future__ import annotations

import argparse
from math import isnan
from typing import TYPE_CHECKING

from tumordask.cli.shared import add_options, print_notices
from tumordask.values.comparing import Comparing
from tumordask.values.options import from_text
from tumordask.values.preparing import Preparing
from tumordask.values.reading import Reading
from tumordask.values.running import Running
from tumordask.values.wording import counted

if TYPE_CHECKING:
    import pandas as pd

    from tumordask.workflows.compare import Comparison


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "cohorts",
        nargs="+",
        metavar="COHORT",
        help="a public cohort's name (classic is all 23), or an expression file whose classes are "
        "in --labels, --label-column, or NAME.labels.csv beside it",
    )
    parser.add_argument("-o", "--output", metavar="DIR", help="a folder for the tables and plots")
    parser.add_argument(
        "--source", metavar="DIR|URL", help="a folder or mirror of the public cohorts"
    )
    add_options(parser, "the comparison", Comparing)
    add_options(parser, "reading your own cohorts", Reading)
    add_options(parser, "preparation", Preparing)
    add_options(parser, "where it runs", Running)


def execute(arguments: argparse.Namespace) -> int:
    texts = vars(arguments)
    comparing, running = from_text(Comparing, texts), from_text(Running, texts)
    reading, preparing = from_text(Reading, texts), from_text(Preparing, texts)

    from tumordask.cli.progress import show_progress
    from tumordask.workflows.compare import FILES, checked_folder, entrants_of, run_comparison
    from tumordask.workflows.labelled import load_labelled

    entrants = entrants_of(comparing)
    cohorts = load_labelled(arguments.cohorts, arguments.source, reading, preparing)
    print_notices(notice for cohort in cohorts for notice in cohort.notices)
    if arguments.output:
        checked_folder(arguments.output)
    with show_progress() as monitor:
        comparison = run_comparison(cohorts, entrants, comparing, running, monitor)
    print_comparison(comparison)
    if arguments.output:
        print_notices(comparison.save(arguments.output))
        print(f"\nResults are in {arguments.output}: {', '.join(FILES)}.")
    return 0


def print_comparison(comparison: Comparison) -> None:
    """Print the scores at the largest amount of knowledge, then by cohort and by amount."""
    runs, summary, overall = comparison.runs, comparison.summary, comparison.overall
    most, cohorts = runs["amount"].max(), runs["cohort"].nunique()
    size = f"{counted(cohorts, 'cohort')}, {counted(runs['repeat'].nunique(), 'repeat')}"
    print(
        f"{size}, amount of knowledge {most:g}. Mean ± sd over repeats; paired t-tests over "
        f"{'cohorts' if cohorts > 1 else 'repeats'} at 95% against {summary['against'].iloc[0]}.\n"
    )
    print(_scores(overall[overall["amount"] == most]).to_string(index=False))
    if cohorts > 1:
        _print_grid("NMI by cohort", summary[summary["amount"] == most], "cohort", "method")
    if runs["amount"].nunique() > 1:
        _print_grid("NMI by amount of knowledge", overall, "method", "amount")


def _scores(rows: pd.DataFrame) -> pd.DataFrame:
    table = rows[["method", "knowledge"]].copy()
    for measure in ("nmi", "ari"):
        table[measure.upper()] = [
            f"{mean:.3f}" + f" ± {sd:.3f}" * (not isnan(sd))
            for mean, sd in zip(rows[measure], rows[f"{measure}_sd"], strict=True)
        ]
        table[f"{measure.upper()} test"] = [
            "-" if isnan(p) else f"{verdict}, p={p:.2g}"
            for verdict, p in zip(rows[f"{measure}_verdict"], rows[f"{measure}_p"], strict=True)
        ]
    return table.assign(seconds=rows["seconds"].round(3))


def _print_grid(title: str, rows: pd.DataFrame, down: str, across: str) -> None:
    grid = rows.pivot_table("nmi", down, across, sort=False).rename_axis(index=None, columns=None)
    print(f"\n{title}:\n{grid.to_string(float_format='{:.3f}'.format, line_width=110)}")
