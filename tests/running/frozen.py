"""Writes the frozen store that every later version must still load.

    python -m tests.running.frozen

Once a format has been released, its file is never written again: a new format gets a new file.
"""

import shutil
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.running.datasets import write_dataset
from tumordask.cli.main import main
from tumordask.io.store import FORMAT

FROZEN = Path(__file__).parent / "stores"


def freeze():
    with TemporaryDirectory() as folder, chdir(folder):
        expression, classes = write_dataset(Path(), n_samples=24, n_genes=30)
        rows = [f"S{i:04},{'ABC'[c] if i < 12 else ''},{50 + i}" for i, c in enumerate(classes)]
        Path("labels.csv").write_text("\n".join(["sample,label,age", *rows]))
        prior = ["--labels", "labels.csv", "--constraints", "cohort-pairs.csv"]
        assert main(["run", str(expression), *prior, "--members", "4", "-o", "run"]) == 0
        Path("kept").mkdir()
        for name in ("run.zarr", "assignments.csv"):
            shutil.move(Path("run", name), "kept")
        shutil.make_archive(str(FROZEN / f"format-{FORMAT}"), "zip", "kept")


if __name__ == "__main__":
    freeze()
