"""The simulated files that the examples of the docs work on."""

import shutil

import numpy as np
import pandas as pd
import pooch
import pytest

from tumordask.cli.main import main
from tumordask.io import public
from tumordask.kernels.simulate import draw_pairs, simulate_expression

N_SAMPLES, N_NEW, N_GENES = 48, 12, 150
CLASS_NAMES = np.array(["basal", "luminal", "immune"])


def simulate(n_samples, seed=0):
    """Return genes by samples, and the classes. S001 and S002 share one, which S003 does not."""
    values, classes = simulate_expression(n_samples, N_GENES, 3, effect=3.0, seed=seed)
    first = [*np.flatnonzero(classes == 0)[:2], np.flatnonzero(classes == 1)[0]]
    order = [*first, *np.delete(np.arange(n_samples), first)]
    samples = pd.Index([f"S{number + 1:03}" for number in range(n_samples)], name="sample")
    genes = pd.Index([f"G{number + 1}" for number in range(N_GENES)], name="gene")
    table = pd.DataFrame(values[order].T, genes, samples).round(3)
    return table, pd.Series(CLASS_NAMES[classes[order]], samples, name="label")


@pytest.fixture(scope="session")
def study(tmp_path_factory):
    """A folder with a user's files, and a finished run in results/."""
    folder, rng = tmp_path_factory.mktemp("study"), np.random.default_rng(0)
    table, classes = simulate(N_SAMPLES + N_NEW)
    classes = classes[:N_SAMPLES]
    table.iloc[:, :N_SAMPLES].to_csv(folder / "expression.csv")
    table.iloc[:, N_SAMPLES:].to_csv(folder / "new.csv")
    classes.groupby(classes).head(5).to_csv(folder / "labels.csv")

    pairs, same = draw_pairs(classes.to_numpy(), N_SAMPLES, rng)
    constraints = pd.DataFrame(classes.index.to_numpy()[pairs], columns=["sample_a", "sample_b"])
    constraints["relation"] = np.where(same, "must-link", "cannot-link")
    constraints.to_csv(folder / "constraints.csv", index=False)

    clinical = {
        "time": rng.exponential(40, N_SAMPLES).round(1),
        "event": rng.binomial(1, 0.7, N_SAMPLES),
        "batch": rng.choice(["A", "B"], N_SAMPLES),
        "age": rng.integers(35, 85, N_SAMPLES),
    }
    pd.DataFrame(clinical, classes.index).to_csv(folder / "clinical.csv")
    (folder / "manifest.csv").write_text("name,expression,k\nsimulated,expression.csv,3\n")

    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        knowledge = ["--constraints", "constraints.csv", "--annotations", "clinical.csv"]
        assert main(["run", "expression.csv", *knowledge, "-o", "results"]) == 0
    return folder


@pytest.fixture(scope="session")
def stand_ins(tmp_path_factory):
    """A folder with a simulated cohort under the name of each public one."""
    folder = tmp_path_factory.mktemp("public")
    for seed, name in enumerate(public.CHECKSUMS):
        table, classes = simulate(N_SAMPLES, seed)
        table.set_axis(classes, axis=1).to_csv(folder / f"{name}{public.SUFFIX}", sep="\t")
    return folder


@pytest.fixture
def in_study(study, stand_ins, tmp_path, monkeypatch):
    """Work in a copy of the study, where public cohorts come from their stand-ins."""
    monkeypatch.chdir(shutil.copytree(study, tmp_path / "study"))
    monkeypatch.setenv("TUMORDASK_COHORTS", str(stand_ins))
    for name in public.CHECKSUMS:
        checksum = pooch.file_hash(str(stand_ins / f"{name}{public.SUFFIX}"))
        monkeypatch.setitem(public.CHECKSUMS, name, f"sha256:{checksum}")
