"""Ids match across damage, never wrongly, and stay text in every output."""

import csv

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from hypothesis import given, settings
from hypothesis import strategies as st

from tumordask.io.ids import match_ids
from tumordask.io.patients import patients_of
from tumordask.io.tables import read_table, write_table
from tumordask.kernels.simulate import simulate_expression
from tumordask.kernels.twins import find_twins


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("T-1 (b)", "T.1..b."),
        ("12-a", "X12.a"),
        (" Abc", "aBC "),
        ("007", "7"),
        ("Zoe\u0308", "Zoë"),
        ("=a", "'=a"),
        ("bams/s1.sorted.bam", "S1"),
        ("TCGA-AB-0001", "TCGA.AB.0001.01A.11R"),
        ("TCGA-AB-0001-01", "TCGA-AB-0001-01A-11R-A084-07"),
    ],
)
def test_damage_is_matched_both_ways_with_a_notice(one, other):
    for wanted, known in ((one, other), (other, one)):
        match = match_ids([wanted], ["decoy", known])
        assert match.positions.tolist() == [1]
        assert "1 id matched" in match.notices("the labels")[0].text


@pytest.mark.parametrize(
    ("wanted", "known", "positions"),
    [
        (["a", "A"], ["A", "a"], [1, 0]),
        (["a", "A"], ["a"], [0, -1]),
        (["ab"], ["aB", "Ab"], [-1]),
        (["P1+"], ["P1-"], [-1]),
        (["P1+", "P1-"], ["P1."], [-1, -1]),
        (["S1-1"], ["S11"], [-1]),
        (["TCGA-AB-0001-11"], ["TCGA-AB-0001-01"], [-1]),
        (["TCGA-AB-0001"], ["TCGA-AB-0001-11"], [-1]),
        (["TCGA-AB-0001"], ["TCGA-AB-0001-06", "TCGA-AB-0001-11", "TCGA-AB-0001-01"], [2]),
        (["TCGA-AB-0001"], ["TCGA-AB-0001-01A", "TCGA-AB-0001-01B"], [-1]),
    ],
)
def test_no_guess_is_made(wanted, known, positions):
    assert match_ids(wanted, known).positions.tolist() == positions


def test_patients():
    annotations = pd.DataFrame({"Patient ID": [7.0, 7.0, np.nan, 1.0]})
    samples = ["a", "b", "c", "TCGA.AB.0001.01"]
    assert patients_of(samples, annotations) == ["7", "7", "c", "TCGA-AB-0001"]


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(st.lists(st.text("=+-@'a0,;\"é#", min_size=1, max_size=5), min_size=1, max_size=5))
def test_written_text_is_no_formula_and_is_read_back(tmp_path_factory, ids):
    path = tmp_path_factory.mktemp("table") / "out.csv"
    write_table(pd.DataFrame({"sample": ids, "=label": pd.Categorical(ids), "x": -1.5}), path)
    with path.open(encoding="utf-8") as stream:
        rows = list(csv.reader(stream))
    assert not any(cell[0] in "=+-@" for row in rows for cell in row[:2])
    assert {row[2] for row in rows[1:]} == {"-1.5"}
    table = read_table(path)
    assert table["sample"].tolist() == table["=label"].tolist() == ids


@pytest.mark.parametrize("n_samples", [60, 5000])
def test_planted_twins_are_found_and_no_others(n_samples):
    values, _ = simulate_expression(n_samples, 300, effect=4)
    noise = np.random.default_rng(0).normal(0, 0.03, (10, 300))
    values[-10:] = values[:10] + noise + 1
    values[0, :5] = np.nan
    planted = [[row, n_samples - 10 + row] for row in range(10)]
    assert find_twins(values).tolist() == planted


def test_tight_subtypes_and_empty_samples_are_no_twins():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(3, 100))[np.arange(60) % 3] + rng.normal(0, 0.05, (60, 100))
    values[:2] = 0
    assert not len(find_twins(values))
    values[7] = values[9]
    assert find_twins(scipy.sparse.csr_array(values)).tolist() == [[7, 9]]
