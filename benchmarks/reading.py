"""How fast, and in how much memory, a clean table is read, against pandas and pyarrow.

    python benchmarks/reading.py [--samples 1000] [--genes 20000] [--repeats 3] [--cpu]

Each read runs in a new process, after the imports. Ten times the size is ten times the samples.
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.csv

from tumordask import read_expression

READERS = {
    "tumordask": read_expression,
    "pandas": lambda path: pd.read_csv(path, index_col=0),
    "pyarrow": pyarrow.csv.read_csv,
}


def write_table(path: Path, n_samples: int, n_genes: int, rows: str) -> Path:
    ids = [f"S{at}" for at in range(n_samples)], [f"ENSG{at:011d}" for at in range(n_genes)]
    column_ids, row_ids = ids if rows == "genes" else ids[::-1]
    rng = np.random.default_rng(0)
    numbers = np.array([f"{x:.4f}" for x in rng.normal(8, 2, 100_000)], dtype=object)
    with path.open("w") as file:
        print("id", *column_ids, sep=",", file=file)
        for name in row_ids:
            file.write(f"{name},{','.join(rng.choice(numbers, len(column_ids)))}\n")
    return path


def measure_here(reader: str, path: Path) -> dict[str, float]:
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    wall, cpu = time.perf_counter(), time.process_time()
    READERS[reader](path)
    return {
        "wall": time.perf_counter() - wall,
        "cpu": time.process_time() - cpu,
        "memory": (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) / 1024,  # Linux
    }


def measure(reader: str, path: Path, repeats: int, clock: str) -> tuple[float, float]:
    """Return the least time in seconds, and the least growth of peak memory in MB."""
    command = [sys.executable, __file__, "--one", reader, str(path)]
    runs = [json.loads(subprocess.check_output(command)) for _ in range(repeats)]
    return min(run[clock] for run in runs), min(run["memory"] for run in runs)


def compare(folder: Path, n_samples: int, n_genes: int, repeats: int, clock: str) -> None:
    for rows in ("samples", "genes"):
        path = write_table(folder / "table.csv", n_samples, n_genes, rows)
        found = {reader: measure(reader, path, repeats, clock) for reader in READERS}
        print(f"{n_samples:,} samples x {n_genes:,} genes, {rows} as rows")
        for reader, (seconds, memory) in found.items():
            print(f"  {reader:10} {seconds:6.2f} s {memory:7,.0f} MB")
        fastest = min(found["pandas"][0], found["pyarrow"][0])
        print(f"  time over that of the faster library: {found['tumordask'][0] / fastest:.2f}")
    path = write_table(folder / "table.csv", 10 * n_samples, n_genes, "genes")
    large = measure("tumordask", path, repeats, clock)
    growth = np.divide(large, found["tumordask"])
    print(f"Ten times the size: {growth[0]:.1f} times the time, {growth[1]:.1f} times the memory")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=1000)
    parser.add_argument("--genes", type=int, default=20_000)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--cpu", action="store_true", help="CPU time, for a busy machine")
    parser.add_argument("--one", nargs=2, help=argparse.SUPPRESS)
    given = parser.parse_args()
    if given.one:
        print(json.dumps(measure_here(given.one[0], Path(given.one[1]))))
        return
    with tempfile.TemporaryDirectory() as folder:
        clock = "cpu" if given.cpu else "wall"
        compare(Path(folder), given.samples, given.genes, given.repeats, clock)


if __name__ == "__main__":
    main()
