"""Is confidence calibrated, is false knowledge warned of, and do wrong facts rank first?

python benchmarks/trust.py COHORTS [--seeds 3] [--parts pairs noisy labels ...]
"""

import numpy as np
import pandas as pd
from judging import arguments, fitted, runs
from scipy.optimize import linear_sum_assignment
from simulations import FAMILIES, knowledge, simulate
from sklearn.metrics import confusion_matrix, roc_auc_score

TRUE = ["pairs", "half", "noisy", "labels", "swapped", "none"]
FALSE = ["shuffled", "unrelated", "unrelated labels"]


def cases(options):
    yield from runs(options)
    for seed in range(0 if options.only else options.seeds):
        for k, family in enumerate(FAMILIES, 2):
            values, classes = simulate(family, k, seed, effect=0.5)
            yield "simulated", family, seed, values, classes, np.random.default_rng(seed)


def right_calls(result, classes):
    """A named cluster must be its class; other clusters get the best one-to-one match."""
    labels = result.clustering.labels
    if result.prior.has_labels:
        return labels == classes
    return linear_sum_assignment(-confusion_matrix(labels, classes))[1][labels] == classes


def suspect_auc(result, classes):
    prior, trust = result.prior, result.trust
    if prior.has_pairs:
        wrong, doubt = np.equal(*classes[prior.pairs.T]) != prior.same, trust.pair_doubt
    else:
        known = prior.labels >= 0
        wrong, doubt = (prior.labels != classes)[known], trust.label_doubt[known]
    return roc_auc_score(wrong, doubt) if wrong.any() else np.nan


def calibration(calls):
    bins = calls.groupby(np.minimum(calls["confidence"] // 0.1, 9))
    error = (bins["confidence"].sum() - bins["right"].sum()).abs().sum() / len(calls)
    sure = calls["right"][calls["confidence"] >= 0.9]
    return pd.Series(
        {
            "calls": len(calls),
            "right": calls["right"].mean(),
            "calibration error": error,
            "share >= 0.9": len(sure) / len(calls),
            "right of those": sure.mean(),
        }
    )


def measure(options):
    calls, fits = [], []
    for suite, _, seed, values, classes, rng in cases(options):
        for setting in options.parts:
            result = fitted(values, classes.max() + 1, seed, knowledge(classes, setting, rng))
            keys, truth = {"setting": setting, "suite": suite}, classes[result.prepared.rows]
            if result.trust:
                warned = result.trust.support.verdict == "unsupported"
                auc = suspect_auc(result, truth) if setting in TRUE else np.nan
                fits.append(keys | {"warned": warned, "suspects' AUC": auc})
            if setting in TRUE:
                keys["stated as"] = "probability" if result.calibrated else "agreement"
                each = {"confidence": result.confidence, "right": right_calls(result, truth)}
                calls.append(pd.DataFrame(keys | each)[result.prior.labels < 0])
    return calls, pd.DataFrame(fits)


def main():
    calls, fits = measure(arguments(__doc__, TRUE + FALSE))
    for keys in (["suite"], ["stated as"]) if calls else ():
        groups = pd.concat(calls).groupby(["setting", *keys])[["confidence", "right"]]
        print(groups.apply(calibration).round(3).to_string(), end="\n\n")
    if len(fits):
        print(fits.groupby(["setting", "suite"]).mean().round(3).to_string())


if __name__ == "__main__":
    main()
