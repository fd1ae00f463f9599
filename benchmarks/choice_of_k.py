"""How often the automatic k is right, on simulations and on cohorts, and what it costs.

python benchmarks/choice_of_k.py COHORTS [--seeds 3] [--parts simulated cohorts cost]
"""

import time

import numpy as np
import pandas as pd
from judging import arguments, fitted, runs
from simulations import FAMILIES, knowledge, simulate
from sklearn.metrics import adjusted_rand_score


def says_gradient(result):
    return any("gradient" in notice.text for notice in result.notices)


def simulated_outcomes(family, seed):
    """Yield each question, and whether its answer was right."""
    rng = np.random.default_rng(seed)
    for repeat in range(4 * seed, 4 * seed + 4):
        result = fitted(simulate(family, 1, repeat)[0], "auto", seed, {})
        yield "no subtypes: k = 1", result.choice.k == 1
    for k in range(2, 7):
        values, classes = simulate(family, k, seed)
        result = fitted(values, "auto", seed, {})
        yield "planted: the right k", result.choice.k == k
        found, truth = result.clustering.labels, classes[result.prepared.rows]
        yield "planted: the right calls (ARI > 0.8)", adjusted_rand_score(truth, found) > 0.8
        yield "planted: not called a gradient", not says_gradient(result)
    values, classes = simulate(family, k := 2 + seed % 5, seed)
    result = fitted(values, "auto", seed, knowledge(classes, "noisy", rng))
    yield "planted, noisy pairs: the right k", result.choice.k == k
    result = fitted(values, "auto", seed, knowledge(classes, "but-one", rng))
    named = result.clustering.labels[classes == k - 1] < k - 1
    yield "one class unlabelled: right k, no name", result.choice.k == k and named.mean() < 0.1
    values = simulate(family, 2, seed, gradient=True)[0]
    result = fitted(values, "auto", seed, {})
    yield "gradient: k = 1, or called one", result.choice.k == 1 or says_gradient(result)


def simulated(options):
    rows = [
        (family, *outcome)
        for family in FAMILIES
        for seed in range(options.seeds)
        for outcome in simulated_outcomes(family, seed)
    ]
    table = pd.DataFrame(rows, columns=["family", "question", "right"])
    shares = table.pivot_table("right", "question", "family", margins=True, sort=False)
    return shares.assign(runs=table.groupby("question").size())


def cohorts(options):
    rows = []
    for suite, name, seed, values, classes, rng in runs(options):
        for setting in ("none", "pairs"):
            k = fitted(values, "auto", seed, knowledge(classes, setting, rng)).choice.k
            rows.append((suite, name, classes.max() + 1, setting, k))
    table = pd.DataFrame(rows, columns=["suite", "cohort", "published", "setting", "k"])
    print(table.pivot_table("k", ["suite", "cohort", "published"], "setting", list).to_string())
    table["right"] = table["k"] == table["published"]
    return table.pivot_table("right", "suite", "setting")


def cost(options):
    """Return the CPU time with an automatic k, over that with the same k given."""
    options.only, rows = options.only or ["su-2001", "metabric_pam50"], []
    for _, name, seed, values, classes, rng in runs(options):
        for setting in ("none", "pairs", "labels"):
            known, k = knowledge(classes, setting, rng), "auto"
            for mode in ("warm-up", "auto", "given"):
                start = time.process_time()
                result = fitted(values, k, seed, known)
                rows.append((name, setting, mode, time.process_time() - start))
                k = result.choice.k if mode == "auto" else k
    table = pd.DataFrame(rows, columns=["cohort", "setting", "mode", "seconds"])
    seconds = table.pivot_table("seconds", ["cohort", "setting"], "mode", "median")
    return (seconds["auto"] / seconds["given"]).unstack()


if __name__ == "__main__":
    PARTS = {"simulated": simulated, "cohorts": cohorts, "cost": cost}
    OPTIONS = arguments(__doc__, list(PARTS))
    for part in OPTIONS.parts:
        print(PARTS[part](OPTIONS).round(2).to_string(), end="\n\n", flush=True)
