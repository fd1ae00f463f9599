"""The speed of a fit and of the command, as ratios to other work on the same cores.

python benchmarks/speed.py COHORTS [--repeats 7] [--parts yardstick peers command first-run]

The peers are R's ConsensusClusterPlus and Python's consensusclustering; install both first.
"""

import argparse
import os
import subprocess
import sys
import time
import warnings
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from prediction import cohorts
from simulations import knowledge
from sklearn.cluster import KMeans
from threadpoolctl import threadpool_limits

from tumordask import TumorClustering, TumordaskWarning

COMMAND = Path(sys.executable).with_name("tumordask")
R_PEER = """
arguments <- commandArgs(TRUE)
values <- t(as.matrix(read.csv(arguments[1])))
suppressMessages(library(ConsensusClusterPlus))
cat(system.time(suppressMessages(ConsensusClusterPlus(
  values, maxK = as.integer(arguments[2]), reps = 100, seed = 1, plot = "pdf", title = "plots"
)))[["elapsed"]])
"""


def seconds(work, *arguments, **keywords):
    start = time.perf_counter()
    work(*arguments, **keywords)
    return time.perf_counter() - start


def our_fit(values, classes, setting, seed, k=None):
    """Time a whole fit from the values as published, preparation included."""
    known = knowledge(classes, setting, np.random.default_rng(seed))
    return seconds(TumorClustering(k or classes.max() + 1, random_state=seed).fit, values, **known)


def prepared(values):
    """Return the logged, most variable genes in float32, which the others get for free."""
    return TumorClustering(1).fit(values).result_.prepared.values


def plain_kmeans(values, k, seed):
    rng, total = np.random.default_rng(seed), 0
    for _ in range(100):
        half = values.take(rng.permutation(values.shape[1])[: values.shape[1] // 2], axis=1)
        total += seconds(KMeans(k, n_init=1, random_state=rng.integers(2**31)).fit, half)
    return total


def on_one_thread(timer, seed):
    with threadpool_limits(1):
        return timer(seed)


def in_turn(timers, repeats):
    """Return each timer's median. They take turns, with a new seed each round; the first warms."""
    rounds = [{name: timer(seed) for name, timer in timers.items()} for seed in range(repeats + 1)]
    return pd.DataFrame(rounds[1:]).median()


def yardstick(options):
    """Compare with KMeans on all threads or on one, whichever is the faster."""
    rows = {}
    for _, name, values, classes in chosen(options, "su-2001", "scanb_pam50", "metabric_pam50"):
        kmeans = partial(plain_kmeans, prepared(values), classes.max() + 1)
        theirs = {"KMeans, s": kmeans, "on one thread, s": partial(on_one_thread, kmeans)}
        ours = {
            each: partial(our_fit, values, classes, each) for each in ("pairs", "labels", "none")
        }
        took = in_turn(theirs | ours, options.repeats)
        rows[name] = {**took[list(theirs)], **took[list(ours)] / took[list(theirs)].min()}
    return pd.DataFrame(rows).T


def r_peer(values, k):
    with TemporaryDirectory() as folder:
        pd.DataFrame(values).to_csv(Path(folder, "values.csv"), index=False)
        command = ["Rscript", "-e", R_PEER, "values.csv", str(k)]
        return float(subprocess.check_output(command, cwd=folder))


def python_peer(values, k):
    from consensusclustering import ConsensusClustering

    peer = ConsensusClustering(KMeans(n_init=1), min_clusters=k, max_clusters=k, n_resamples=100)
    return seconds(peer.fit, values)


def peers(options):
    rows = {}
    for _, name, values, classes in chosen(options, "su-2001", "metabric_pam50"):
        timers = {each: partial(our_fit, values, classes, each) for each in ("pairs", "none")}
        ours = in_turn(timers, options.repeats)
        given = prepared(values), classes.max() + 1
        for peer, timer in (("ConsensusClusterPlus", r_peer), ("consensusclustering", python_peer)):
            with threadpool_limits(1):  # as fast as on two, or faster
                times = [timer(*given)]
                while len(times) < options.repeats and sum(times) < 20:  # short times vary most
                    times.append(timer(*given))
            theirs = np.median(times)
            rows[name, peer] = {"peer, s": theirs, **(theirs / ours).add_suffix(", times faster")}
    return pd.DataFrame(rows).T


def process(*command, **environment):
    environment = os.environ | environment
    return seconds(subprocess.run, command, check=True, capture_output=True, env=environment)


def run_command(folder, *options, **environment):
    with TemporaryDirectory() as output:
        table = Path(folder, "expression.csv")
        return process(COMMAND, "run", table, "-o", output, *options, **environment)


def write_inputs(options, folder):
    """Write the cohort as users have it, and return the options that give its k and pairs."""
    _, _, values, classes = next(chosen(options, "su-2001"))
    table = pd.DataFrame(values.T).add_prefix("S").add_prefix("G", axis=0)
    table.to_csv(Path(folder, "expression.csv"), index_label="gene")
    known = knowledge(classes, "pairs", np.random.default_rng(0))
    lines = [f"S{a},S{b},{kind}\n" for kind in known for a, b in known[kind]]
    Path(folder, "pairs.csv").write_text("sample_a,sample_b,relation\n" + "".join(lines))
    return "-k", str(classes.max() + 1), "--constraints", Path(folder, "pairs.csv")


def command(options):
    imports = "import sklearn.cluster, pandas, matplotlib.pyplot"
    with TemporaryDirectory() as folder:
        given = write_inputs(options, folder)
        timers = {
            "numpy": lambda seed: process(sys.executable, "-c", "import numpy"),
            "--help": lambda seed: process(COMMAND, "--help"),
            "imports": lambda seed: process(sys.executable, "-c", imports),
            "run, k and pairs": lambda seed: run_command(folder, f"--seed={seed}", *given),
            "run, defaults": lambda seed: run_command(folder, f"--seed={seed}"),
        }
        took = in_turn(timers, options.repeats)
    against = ["numpy"] * 2 + ["imports"] * 3
    return pd.DataFrame({"s": took, "against": against, "ratio": took / took[against].to_numpy()})


def first_run(options):
    """Time a run with an empty cache of compiled code, and again with the cache that it left."""
    with TemporaryDirectory() as folder, TemporaryDirectory() as cache:
        given = write_inputs(options, folder)
        first, second = (run_command(folder, *given, NUMBA_CACHE_DIR=cache) for _ in range(2))
    return pd.Series({"first run, s": first, "second run, s": second, "compiling": first - second})


def chosen(options, *usual):
    return cohorts(options.cohorts, options.only or usual)


def main():
    parts = {"yardstick": yardstick, "peers": peers, "command": command, "first-run": first_run}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cohorts", type=Path, help="the folder that holds classic/ and modern/")
    parser.add_argument("--repeats", type=int, default=7)
    parser.add_argument("--only", nargs="+", default=[], metavar="NAME")
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    options = parser.parse_args()
    warnings.simplefilter("ignore", TumordaskWarning)
    for part in options.parts:
        print(parts[part](options).round(2).to_string(), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
