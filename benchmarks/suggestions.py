"""NMI after n/2 suggested pairs, asked in 5 rounds, against that after n/2 random pairs.

python benchmarks/suggestions.py COHORTS [--seeds 3] [--parts classic modern]
"""

import numpy as np
import pandas as pd
from judging import arguments, fitted, runs
from simulations import knowledge
from sklearn.metrics import normalized_mutual_info_score

from tumordask.analysis.questions import suggest

ROUNDS = 5


def after_suggestions(values, classes, seed):
    k, pairs = classes.max() + 1, np.empty((0, 2), int)
    result = fitted(values, k, seed, {})
    for asked in np.array_split(np.arange(len(classes) // 2), ROUNDS):
        questions = suggest(result, len(asked))[["sample_a", "sample_b"]]
        pairs = np.vstack([pairs, questions.to_numpy().astype(int)])
        same = np.equal(*classes[pairs.T])
        result = fitted(values, k, seed, {"must_link": pairs[same], "cannot_link": pairs[~same]})
    return result


def main():
    options, rows = arguments(__doc__, ["classic", "modern"]), []
    for suite, name, seed, values, classes, rng in runs(options, options.parts):
        random = fitted(values, classes.max() + 1, seed, knowledge(classes, "half", rng))
        scores = [
            normalized_mutual_info_score(classes[result.prepared.rows], result.clustering.labels)
            for result in (random, after_suggestions(values, classes, seed))
        ]
        rows.append((suite, name, *scores))
    table = pd.DataFrame(rows, columns=["suite", "cohort", "random", "suggested"])
    by_cohort = table.groupby(["suite", "cohort"]).mean()
    print(by_cohort.round(3).to_string(), by_cohort.groupby("suite").mean().round(3), sep="\n\n")


if __name__ == "__main__":
    main()
