"""The demonstration: a simulated cohort, run from its files as a user's would be."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from tumordask.io.location import Location
from tumordask.io.outputs import check_free, place_files
from tumordask.io.store import load_result
from tumordask.io.tables import write_table
from tumordask.kernels.simulate import draw_pairs, simulate_expression
from tumordask.pipeline.selection import mutual_nmi
from tumordask.runtime.runner import Monitor
from tumordask.values.arrays import Array
from tumordask.values.job import Job
from tumordask.values.running import Running
from tumordask.workflows.run import run_job

N_SAMPLES, N_GENES, N_SUBTYPES, N_BATCHES = 150, 1500, 3, 3


@dataclass(frozen=True, eq=False)
class Outcome:
    """One run, against the planted subtypes."""

    title: str
    folder: Path
    table: pd.DataFrame  # planted subtypes by clusters
    nmi: float


def run_demo(folder: Path, monitor: Monitor) -> list[Outcome]:
    """Write the cohort to `folder`, and cluster it without and with pairs."""
    values, subtypes = simulate_expression(N_SAMPLES, N_GENES, N_SUBTYPES, effect=1.0)
    batches = np.arange(N_SAMPLES) % N_BATCHES
    values += np.random.default_rng(1).normal(0, 0.25, (N_BATCHES, N_GENES))[batches]
    _write_files(_tables(values, subtypes, batches), folder)
    outcomes = []
    for name, title, knowledge in (
        ("no-pairs", "Without prior knowledge", {}),
        ("with-pairs", f"With {N_SAMPLES} pairs", {"constraints": "constraints.csv"}),
    ):
        options = {"k": str(N_SUBTYPES), "annotations": "annotations.csv", **knowledge}
        job = Job.from_text(name, "expression.csv", options, folder)
        run_job(job, folder / name, Running(), monitor)
        found = load_result(folder / name).clustering.labels
        table = pd.crosstab(subtypes + 1, found + 1, rownames=["planted"], colnames=["cluster"])
        nmi = float(mutual_nmi(np.column_stack([subtypes, found]))[0, 1])
        outcomes.append(Outcome(title, folder / name, table, nmi))
    return outcomes


def _tables(values: Array, subtypes: Array, batches: Array) -> dict[str, pd.DataFrame]:
    samples = np.array([f"S{number + 1:03}" for number in range(N_SAMPLES)])
    expression = pd.DataFrame(values.T.round(3), columns=samples)
    expression.insert(0, "gene", [f"G{number + 1}" for number in range(N_GENES)])
    pairs, same = draw_pairs(subtypes, N_SAMPLES, np.random.default_rng(0))
    constraints = pd.DataFrame(samples[pairs], columns=["sample_a", "sample_b"])
    constraints["relation"] = np.where(same, "must-link", "cannot-link")
    annotations = pd.DataFrame({"sample": samples, "batch": batches + 1})
    return {
        "expression.csv": expression,
        "constraints.csv": constraints,
        "annotations.csv": annotations,
    }


def _write_files(tables: dict[str, pd.DataFrame], folder: Path) -> None:
    """Write the tables, but never over a user's own files of the same names."""
    check_free(Location.of(folder), tables)
    with tempfile.TemporaryDirectory() as staging:
        for name, table in tables.items():
            write_table(table, Path(staging, name))
        place_files({name: Path(staging, name) for name in tables}, Location.of(folder))
