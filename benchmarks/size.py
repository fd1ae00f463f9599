"""How the time and the memory of a fit grow with the number of samples.

python benchmarks/size.py [--repeats 3] [--parts memory time]

Each cohort is simulated with 5 subtypes. Memory is the peak of a new process, the input included.
"""

import argparse
import multiprocessing
import resource
import warnings
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import pandas as pd
from speed import in_turn, our_fit

from tumordask import TumordaskWarning
from tumordask.kernels.simulate import simulate_expression

K, SETTINGS = 5, ("none", "pairs", "labels")


def growth(options):
    timers = {}
    for n in (5_000, 50_000):
        values, classes = simulate_expression(n, 1000, K)
        timers |= {(n, setting): partial(our_fit, values, classes, setting) for setting in SETTINGS}
    took = in_turn(timers, options.repeats)
    table = took.set_axis(pd.MultiIndex.from_tuples(took.index)).unstack(0)
    return table.add_suffix(" samples, s").assign(ratio=table[50_000] / table[5_000])


def peak_here(n, n_genes, setting, k):
    warnings.simplefilter("ignore", TumordaskWarning)
    values, classes = simulate_expression(n, n_genes, K)
    took = our_fit(values, classes, setting, 0, k)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024  # Linux counts in KiB
    return {"s": took, "input, GB": values.nbytes / 1e9, "peak, GB": peak / 1e9}


def memory(options):
    cases = [
        (*shape, setting, k)
        for shape in ((50_000, 1000), (100_000, 2500))
        for setting, k in (("none", K), ("pairs", K), ("pairs", "auto"))
    ]
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as new:
        rows = {case: new.submit(peak_here, *case).result() for case in cases}
    table = pd.DataFrame(rows).T
    return table.assign(**{"(peak - 1) / input": (table["peak, GB"] - 1) / table["input, GB"]})


def main():
    parts = {"memory": memory, "time": growth}  # a new process starts at the peak of its parent
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    options = parser.parse_args()
    warnings.simplefilter("ignore", TumordaskWarning)
    for part in options.parts:
        print(parts[part](options).round(2).to_string(), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
