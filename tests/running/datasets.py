"""Small simulated datasets on disk, and ways to compare what runs make of them."""

import numpy as np
import pandas as pd

from tumordask.io.digest import digest
from tumordask.io.store import load_result
from tumordask.kernels.simulate import draw_pairs, simulate_expression


def write_dataset(folder, name="cohort", n_samples=60, n_genes=200, seed=0):
    """Write NAME.csv and NAME-pairs.csv, and return the first and the three true classes."""
    values, classes = simulate_expression(n_samples, n_genes, 3, effect=3.0, seed=seed)
    samples = np.array([f"S{number:04}" for number in range(n_samples)])
    genes = pd.Index([f"G{number}" for number in range(n_genes)], name="gene")
    pd.DataFrame(values.T, genes, samples).to_csv(folder / f"{name}.csv", float_format="%.3f")
    pairs, same = draw_pairs(classes, n_samples, np.random.default_rng(seed))
    table = pd.DataFrame(samples[pairs], columns=["sample_a", "sample_b"])
    table["relation"] = np.where(same, "must-link", "cannot-link")
    table.to_csv(folder / f"{name}-pairs.csv", index=False)
    return folder / f"{name}.csv", classes


def run_words(expression, *more):
    """Return the words of a run with pairs and k = 3, but for its output."""
    pairs = expression.with_name(f"{expression.stem}-pairs.csv")
    return [str(word) for word in ("run", expression, "-k", 3, "--constraints", pairs, *more)]


def write_manifest(folder, count, members=10, **size):
    names = [f"cohort-{letter}" for letter in "abcdefghijklmnopqrstuvwxyz"[:count]]
    lines = ["name,expression,constraints,k,members"]
    for seed, name in enumerate(names):
        write_dataset(folder, name, seed=seed, **size)
        lines.append(f"{name},{name}.csv,{name}-pairs.csv,3,{members}")
    (folder / "manifest.csv").write_text("\n".join(lines) + "\n")
    return folder / "manifest.csv", names


def bits(result):
    """Return a hash that any changed bit of a result, or of a run's folder, would change."""
    result = result if hasattr(result, "clustering") else load_result(result)
    found = result.clustering
    arrays = (found.labels, found.membership, found.factor, np.asarray(found.consensus))
    return digest(arrays, result.confidence, result.cluster_names)


def snapshot(folder):
    """Return each file's content and time of change."""
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in files}
