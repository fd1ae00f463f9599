"""Tables that would give a plausible but wrong cohort if they were taken at face value."""

import numpy as np
import pandas as pd
import pytest

from tumordask import InputError, read_expression
from tumordask.io.tables import read_table

_RANDOM = np.random.default_rng(0)
SAMPLES = [f"T{n}" for n in range(1, 13)]
BY_GENE = pd.DataFrame(
    _RANDOM.uniform(3, 12, (60, 1)) + _RANDOM.normal(0, 0.4, (60, 12)),
    pd.Index([f"ENSG{n:011}" for n in range(60)], name="gene"),
    SAMPLES,
).round(4)


def read(frame, folder, **options):
    frame.to_csv(folder / "x.csv")
    return read_expression(folder / "x.csv", **options)


def test_entrez_ids_under_the_heading_sample_are_not_taken_for_samples(tmp_path):
    xena = BY_GENE.set_axis(pd.Index(range(100, 280, 3), name="sample"))
    with pytest.raises(InputError, match="--orientation genes"):
        read(xena, tmp_path)
    assert read(xena, tmp_path, orientation="genes").samples == SAMPLES
    assert read(xena.T.rename_axis("sample"), tmp_path).samples == SAMPLES
    centred = read(xena.sub(xena.mean(axis=1), axis=0), tmp_path)
    assert any(each.warning and "--orientation genes" in each.text for each in centred.notices)


def test_statistics_after_the_samples_are_left_out(tmp_path):
    added = {"mean_tumour": BY_GENE.mean(axis=1), "SD": BY_GENE.std(axis=1)}
    assert read(BY_GENE.assign(**added, Max=BY_GENE.max(axis=1)), tmp_path).samples == SAMPLES


def test_samples_that_are_all_means_are_kept(tmp_path):
    names = [f"{letter}_mean" for letter in "ABCDEFGHIJKL"]
    assert read(BY_GENE.set_axis(names, axis=1), tmp_path).samples == names


def test_tables_side_by_side_must_have_one_order(tmp_path):
    def pasted(right):
        right = right.reset_index().set_axis(BY_GENE.index)
        return pd.concat([BY_GENE.iloc[:, :6], right], axis=1)

    cohort = read(pasted(BY_GENE.iloc[:, 6:]), tmp_path)
    np.testing.assert_allclose(cohort.values, BY_GENE.T, rtol=1e-6)
    with pytest.raises(InputError, match="same order"):
        read(pasted(BY_GENE.iloc[::-1, 6:]), tmp_path)


def test_evenly_spaced_ids_survive_parquet(tmp_path):
    BY_GENE.T.set_axis(range(101, 113)).to_parquet(path := tmp_path / "x.parquet")
    ids = [str(n) for n in range(101, 113)]
    assert read_expression(path).samples == ids
    assert read_table(path).iloc[:, 0].tolist() == ids


def test_a_slice_of_a_frame_keeps_the_ids_in_its_column(tmp_path):
    BY_GENE.T.reset_index(names="who").iloc[2:].to_parquet(path := tmp_path / "x.parquet")
    assert read_expression(path).samples == SAMPLES[2:]


@pytest.mark.parametrize(("name", "advice"), [("x.rds", "write.csv"), ("x.h5", "h5ad")])
def test_formats_that_are_not_read_get_advice(tmp_path, name, advice):
    (tmp_path / name).write_bytes(b"\x89\x00")
    with pytest.raises(InputError, match=f"not read.*{advice}"):
        read_expression(tmp_path / name)
