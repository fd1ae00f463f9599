"""Accuracy of `predict` on a held-out third of each cohort, with the rest labelled.

python benchmarks/prediction.py COHORTS [--seeds 3] [--only NAME ...]
"""

import argparse
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

from tumordask import TumorClustering, TumordaskWarning
from tumordask.io.memory import as_cohort
from tumordask.io.public import fetch_cohort
from tumordask.kernels.simulate import simulate_expression
from tumordask.pipeline.prepare import prepare
from tumordask.values.arrays import Array
from tumordask.values.errors import InputError
from tumordask.values.predicting import Predicting
from tumordask.values.prepared import UNLOGGED
from tumordask.values.preparing import Preparing
from tumordask.workflows.predict import Prediction, predict


def cohorts(folder: Path, only: list[str]) -> Iterator[tuple[str, str, Array, Array]]:
    """Yield each cohort's suite, name, values and classes."""
    for path in sorted([*folder.glob("*/*_database.txt"), *folder.glob("*/*.parquet")]):
        name = path.stem.removesuffix("_database")
        if not only or name in only:
            yield path.parent.name, name, *read_labelled(name, path)
    for seed in range(0 if only else 3):
        simulated = simulate_expression(150, 1000, 4, effect=1.0, outliers=0.03, seed=seed)
        yield "simulated", f"seed {seed}", *simulated


def read_labelled(name: str, path: Path) -> tuple[Array, Array]:
    if path.suffix == ".parquet":
        values = pd.read_parquet(path).drop(columns="sample").to_numpy(np.float32)
        classes = pd.read_csv(path.with_suffix(".labels.csv"))["label"].to_numpy(str)
    else:
        cohort = fetch_cohort(name, path.parent)
        values, classes = np.asarray(cohort), cohort.annotations["class"].to_numpy(str)
    return values, np.unique(classes, return_inverse=True)[1]


def other_platform(values: Array, model: TumorClustering, rng: np.random.Generator) -> Array:
    """Give each gene a gain (sd 25%) and an offset (sd: the median gene's) on the log scale."""
    prepared = model.result_.prepared
    unlogged = prepared.recipe.scale.name in UNLOGGED
    with np.errstate(divide="ignore"):
        logs = np.log2(values) if unlogged else values
    centres = np.where(np.isfinite(logs), logs, 0).mean(axis=0)
    gains = rng.lognormal(0, 0.25, len(centres))
    offsets = rng.normal(0, np.median(prepared.values.std(axis=0)), len(centres))
    moved = centres + offsets + gains * (logs - centres)
    return np.exp2(moved) if unlogged else moved


def logistic_accuracy(values: Array, classes: Array, held: Array) -> float:
    """The peer gets the whole cohort prepared at once, which can only help it."""
    prepared = prepare(as_cohort(values), Preparing())
    classes, held = classes[prepared.rows], held[prepared.rows]
    centred = prepared.values - prepared.values[~held].mean(axis=0, dtype=float)
    peer = LogisticRegression(max_iter=2000).fit(centred[~held], classes[~held])
    return float(peer.score(centred[held], classes[held]))


def unseen_caught(values: Array, classes: Array, seed: int) -> float:
    """Fit without one class, and return the share of that class that is left unclassified."""
    if classes.max() < 2:
        return np.nan
    unseen = classes == seed % (classes.max() + 1)
    model = TumorClustering(classes.max(), random_state=seed)
    model.fit(values[~unseen], known_labels=classes[~unseen])
    return float(np.mean(model.predict(values[unseen]) < 0))


def measure(values: Array, classes: Array, seed: int) -> dict[str, float]:
    rng = np.random.default_rng(seed)
    held = np.zeros(len(classes), bool)
    held[np.lexsort((rng.random(len(classes)), classes))[1::3]] = True
    model = TumorClustering(len(set(classes[~held])), random_state=seed)
    model.fit(values[~held], known_labels=classes[~held])
    class_of = np.array([*map(int, model.cluster_names_), -1])

    def call(new: Array, reference: Array | None = None) -> Prediction:
        return predict(model.result_, as_cohort(new), Predicting(reference))

    def accuracy(new: Array, reference: Array | None = None) -> float:
        return float(np.mean(class_of[call(new, reference).labels] == classes[held]))

    def flagged(new: Array) -> bool:
        try:
            return any("--reference" in notice.text for notice in call(new).notices)
        except InputError:
            return True

    moved = other_platform(values, model, rng)
    shuffled = np.vstack([rng.permuted(values[held][:5], axis=1), values[held]])
    return {
        "logistic": logistic_accuracy(values, classes, held),
        "predict": accuracy(values[held]),
        "bridged": accuracy(moved[held], moved[~held]),
        "own reference": accuracy(moved[held], moved[held]),
        "unclassified": float(np.mean(call(values[held]).labels < 0)),
        "shuffled caught": float(np.mean(call(shuffled).labels[:5] < 0)),
        "unseen caught": unseen_caught(values, classes, seed),
        "offsets flagged": flagged(moved[held]),
        "false flags": flagged(values[held]),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds classic/ and modern/")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--only", nargs="+", default=[], metavar="NAME")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", TumordaskWarning)
    rows = [
        {"suite": suite, "cohort": name, **measure(values, classes, seed)}
        for suite, name, values, classes in cohorts(arguments.folder, arguments.only)
        for seed in range(arguments.seeds)
    ]
    means = pd.DataFrame(rows).groupby(["suite", "cohort"]).mean()
    print(
        means.round(2).to_string(), means.groupby("suite").mean().round(3).to_string(), sep="\n\n"
    )


if __name__ == "__main__":
    main()
