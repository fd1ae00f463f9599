"""What the benchmarks of k, confidence and suggestions share."""

import argparse
import warnings
import zlib
from pathlib import Path

import numpy as np
from prediction import cohorts

from tumordask import TumorClustering, TumordaskWarning


def arguments(description, parts):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("cohorts", type=Path, help="the folder that holds classic/ and modern/")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--only", nargs="+", default=[], metavar="NAME")
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    return parser.parse_args()


def runs(options, suites=("classic", "modern")):
    """Yield each cohort once a seed, shuffled: suite, name, seed, values, classes, generator."""
    for suite, name, values, classes in cohorts(options.cohorts, options.only):
        for seed in range(options.seeds * (suite in suites)):
            rng = np.random.default_rng([zlib.crc32(name.encode()), seed])
            order = rng.permutation(len(classes))
            yield suite, name, seed, values[order], classes[order], rng


def fitted(values, k, seed, known):
    with warnings.catch_warnings(action="ignore", category=TumordaskWarning):
        return TumorClustering(k, random_state=seed).fit(values, **known).result_
