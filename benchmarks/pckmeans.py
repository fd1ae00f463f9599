"""Time `PCKMeans` against that of active-semi-supervised-clustering, and compare objectives.

    pip install --no-deps active-semi-supervised-clustering
    python benchmarks/pckmeans.py COHORTS/modern/metabric_pam50.parquet

The table has samples as rows, and NAME.labels.csv beside it. Both get the same values, one random
pair a sample and the same penalty, on one thread. One function scores both results.
"""

import argparse
import sys
import time
from importlib import import_module
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from tumordask.estimators.pckmeans import PCKMeans
from tumordask.kernels.simulate import draw_pairs

# The peer imports metric-learn for its other methods, and that fails with scikit-learn 1.10.
sys.modules["metric_learn"] = Mock()
PeerPCKMeans = import_module("active_semi_clustering.semi_supervised.pairwise_constraints").PCKMeans


def objective(values, labels, pairs, same, penalty):
    spread = sum(values[labels == c].var(axis=0).sum() * (labels == c).sum() for c in set(labels))
    return spread / 2 + penalty * ((labels[pairs[:, 0]] == labels[pairs[:, 1]]) != same).sum()


def race(values, classes, penalty, seed):
    pairs, same = draw_pairs(classes, len(classes), np.random.default_rng(seed))
    k, must, cannot = classes.max() + 1, pairs[same].tolist(), pairs[~same].tolist()
    np.random.seed(seed)  # noqa: NPY002 (the peer draws from the global generator)
    ours, peer = PCKMeans(k, penalty=penalty, random_state=seed), PeerPCKMeans(k, w=penalty)
    row = {"penalty": penalty, "seed": seed}
    for name, fit in (
        ("ours", lambda: ours.fit(values, must_link=must, cannot_link=cannot)),
        ("peer", lambda: peer.fit(values, ml=must, cl=cannot)),
    ):
        start = time.process_time()
        labels = fit().labels_
        row[f"{name} s"] = time.process_time() - start
        row[f"{name} objective"] = objective(values, labels, pairs, same, penalty)
    return row | {"speed-up": row["peer s"] / row["ours s"]}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cohort", type=Path)
    parser.add_argument("--seeds", type=int, default=3)
    arguments = parser.parse_args()
    values = pd.read_parquet(arguments.cohort).drop(columns="sample").to_numpy(float).copy("C")
    classes = pd.read_csv(arguments.cohort.with_suffix(".labels.csv"))["label"].factorize()[0]
    PCKMeans(2).fit(values[:9], must_link=[(0, 1)])  # compiles
    penalties = values.var(axis=0).sum(), 1.0  # each package's default
    with threadpool_limits(1):
        rows = [race(values, classes, w, s) for w in penalties for s in range(arguments.seeds)]
    print(pd.DataFrame(rows).round(2).to_string(index=False))


if __name__ == "__main__":
    main()
