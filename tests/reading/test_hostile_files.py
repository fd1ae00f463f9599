"""Damaged and enormous files end in the product's own error."""

import gzip
import os
import random
import re
import subprocess
import sys
from contextlib import suppress

import numpy as np
import pytest

from tests.reading import writers
from tests.reading.writers import FRAME, save, write_csv
from tumordask import InputError, read_expression
from tumordask.values.reading import Reading
from tumordask.workflows.inputs import load_inputs

PIECES = [
    *'\n\r\t,;" #!.-:0', "", "NA", "1e999", "9" * 30, "text", "é", "\0", "²", "\n\n", "sample",
    "gene", "label", "Total", "P01", "must-link", "1,234", "1.2.3",
]  # fmt: skip
SIDE_FILES = {
    "labels.csv": "sample,label,note\nP01,A,x\nP02,B,y\nP03,A,z\n",
    "labels.cls": "8 2 1\n# A B\n0 0 1 1 0 0 1 1\n",
    "constraints.csv": "sample_a,sample_b,relation\nP01,P02,ML\nP03,P04,cannot-link\n",
    "annotations.tsv": "#a\tb\tc\n#d\te\tf\n"
    "patient\tsample\tage\nx\tP01\t1.5\nx\tP02\t7\ny\tP02\t8\n",
    "annotations.txt": "!Series_title\tx\n!Sample_geo_accession\tP01\tP02\n"
    "!Sample_characteristics_ch1\ta: 1\tb: 2\n",
}
ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "50"))


def damaged(text, rng):
    """Replace, remove or repeat a few cells, separators or lines."""
    parts = re.split(rng.choice([r"([\t,\n ])", r"(?<=\n)"]), text)
    for _ in range(rng.randint(1, 4)):
        at = rng.randrange(len(parts))
        span = rng.choice([0, 1, 1, 1, 3, len(parts)])
        parts[at : at + span] = [rng.choice([rng.choice(PIECES), rng.choice(parts)])]
    return "".join(parts)


@pytest.mark.parametrize("write", writers.TEXT_WRITERS)
def test_damaged_text(write, tmp_path):
    rng, path = random.Random(0), write(FRAME[:3], tmp_path)
    files = sorted(file for file in tmp_path.rglob("*") if file.is_file())
    for _ in range(ROUNDS):
        file = rng.choice(files)
        sound = file.read_bytes()
        save(
            file, damaged((gzip.decompress(sound) if file.suffix == ".gz" else sound).decode(), rng)
        )
        with suppress(InputError):
            cohort = read_expression(path)
            assert (
                cohort.values.shape == cohort.shape == (len(cohort.annotations), len(cohort.genes))
            )
            assert not np.isinf(np.asarray(cohort)).any()
        file.write_bytes(sound)


@pytest.mark.parametrize("name", SIDE_FILES)
def test_damaged_labels_pairs_and_annotations(name, tmp_path):
    rng, expression = random.Random(0), write_csv(FRAME, tmp_path)
    for _ in range(ROUNDS):
        path = save(tmp_path / name, damaged(SIDE_FILES[name], rng))
        with suppress(InputError):
            inputs = load_inputs(expression, Reading(**{path.stem: (path,)}))
            assert len(inputs.prior.labels) == len(inputs.cohort.annotations) == 8


@pytest.mark.parametrize("write", writers.BINARY_WRITERS[:3])
def test_truncated_binary_files(write, tmp_path):
    path = write(FRAME, tmp_path)
    path.write_bytes(path.read_bytes()[:1000])
    with pytest.raises(InputError, match="it is damaged"):
        read_expression(path)


def test_a_matrix_that_ends_badly(tmp_path):
    matrix = writers.write_10x(FRAME, tmp_path) / "matrix.mtx"
    text = matrix.read_text().rstrip()
    writers.assert_holds(read_expression(save(matrix, text + "\t")))
    with pytest.raises(InputError, match="',' among its numbers"):
        read_expression(save(matrix, text + ",5"))


def bomb(path, head, unit):
    """Write about 4 GB of `unit` in a few megabytes."""
    path.write_bytes(gzip.compress(head) + gzip.compress(unit * (2**23 // len(unit))) * 512)
    return path


def test_declared_sizes_are_refused_before_anything_is_read(tmp_path):
    with pytest.raises(InputError, match=r"4,000,000 x 4,000,001 values needs .* GB"):
        read_expression(save(tmp_path / "x.gct", "#1.2\n4000000\t4000000\n"))
    writers.write_10x(FRAME, tmp_path)
    save(
        tmp_path / "matrix.mtx", "%%MatrixMarket matrix coordinate real general\n7 8 99999999999\n"
    )
    with pytest.raises(InputError, match="99,999,999,999 declared values"):
        read_expression(tmp_path)


def test_an_anndata_that_declares_more_than_it_stores(tmp_path):
    import h5py

    with h5py.File(tmp_path / "x.h5ad", "w") as root:
        root.create_dataset("X", (20_000, 10_000), "f4", chunks=True)
    with pytest.raises(InputError, match=r"limit is 300 times|needs .* GB"):
        read_expression(tmp_path / "x.h5ad")


def test_a_sheet_with_one_distant_cell(tmp_path):
    import openpyxl

    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save(tmp_path / "x.xlsx")
    with pytest.raises(InputError, match="17,179,869,184 cells in a sheet"):
        read_expression(tmp_path / "x.xlsx")


def test_a_file_that_expands_enormously(tmp_path):
    with pytest.raises(InputError, match="limit is 300 times"):
        read_expression(bomb(tmp_path / "x.csv.gz", b"gene,A\n", b"G,0\n"))


@pytest.mark.system
@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limit on a process's data")
@pytest.mark.parametrize(
    "unit", [b"0", b"0,", b"\n", b"G,1,2\n", b"G,x,y\n", b"G,1, NA\n", b"# x\n"]
)
@pytest.mark.parametrize("as_labels", [False, True])
def test_bombs_are_refused_under_caps_on_memory_and_time(unit, as_labels, tmp_path):
    path = str(bomb(tmp_path / "bomb.csv.gz", b"gene,A,B\n", unit))
    words = [str(write_csv(FRAME, tmp_path)), "--labels", path] if as_labels else [path]
    capped = 'ulimit -d 1500000 && ulimit -t 15 && exec "$@"'
    command = ["sh", "-c", capped, "sh", sys.executable, "-m", "tumordask", "inspect", *words]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 2
    assert done.stderr.count("\n") == 1 and "memory" not in done.stderr
