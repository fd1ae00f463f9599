"""Score the default method with one stage off at a time.

    python benchmarks/ablation.py classic --source COHORTS/classic

Each cell is the mean NMI over the cohorts, its change from the whole method, and a * where a
paired t-test over the cohorts gives p < 0.05.
"""

import argparse
from dataclasses import replace
from functools import partial

import pandas as pd

from tumordask.pipeline import paper_cuts, paper_members
from tumordask.pipeline.engine import equal_weights, keep_all
from tumordask.pipeline.methods import METHODS
from tumordask.runtime.runner import Monitor
from tumordask.values.comparing import Comparing
from tumordask.values.preparing import Preparing
from tumordask.values.reading import Reading
from tumordask.values.running import Running
from tumordask.values.settings import Settings
from tumordask.workflows.compare import run_comparison
from tumordask.workflows.labelled import load_labelled
from tumordask.workflows.trials import Entrant

KNOWLEDGE = {
    "pairs": Comparing(knowledge=("pairs",), amounts=(1,)),
    "noisy pairs": Comparing(knowledge=("pairs",), amounts=(1,), noise=0.1),
    "labels": Comparing(knowledge=("labels",), amounts=(1,)),
    "none": Comparing(amounts=(0,)),
}


def variants():
    default, fitted = METHODS["ss-sbnc"], {}

    def shared_members(problem, tasks):
        """Most variants differ only after the members. Each cohort and repeat has its own seed."""
        if problem.settings.seed not in fitted:
            fitted[problem.settings.seed] = default.members(problem, tasks)
        return fitted[problem.settings.seed]

    whole = replace(default, members=shared_members)
    return {
        "the whole method": whole,
        "the paper's members": replace(whole, members=paper_members.on_picked_genes),
        "no second round of members": replace(
            whole, members=partial(default.members, guided_share=0)
        ),
        "no selection of solutions": replace(whole, select=keep_all),
        "no confidence factor": replace(whole, weigh=equal_weights),
        "no last message passing": replace(whole, finish=paper_cuts.by_biased_ncut),
        "nor any bias in the cut": replace(whole, finish=paper_cuts.by_ncut),
    }


def ablate(cohorts, comparing):
    entrants = [Entrant(name, Settings(), method) for name, method in variants().items()]
    rows = run_comparison(cohorts, entrants, comparing, Running(), Monitor()).overall
    whole = rows["nmi"].iloc[0]
    return {
        row.method: f"{row.nmi:.3f} ({row.nmi - whole:+.3f}{'*' * (row.nmi_p < 0.05)})"
        for row in rows.itertuples()
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cohorts", nargs="+", help="as for tumordask compare")
    parser.add_argument("--source", help="a folder of the public cohorts")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    cohorts = load_labelled(arguments.cohorts, arguments.source, Reading(), Preparing())
    columns = {
        name: ablate(cohorts, replace(comparing, repeats=arguments.repeats))
        for name, comparing in KNOWLEDGE.items()
    }
    print(pd.DataFrame(columns).to_string())


if __name__ == "__main__":
    main()
