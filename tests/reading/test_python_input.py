"""Arrays, pairs and labels as a Python caller passes them."""

import dask.array
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
import zarr

from tests.reading.writers import FRAME, SAMPLES, VALUES, assert_holds
from tumordask import InputError
from tumordask.io.memory import as_cohort
from tumordask.pipeline.knowledge import build_prior

NAMED, UNNAMED = as_cohort(FRAME), as_cohort(VALUES)


@pytest.mark.parametrize(
    "wrap",
    [
        np.ndarray.tolist,
        lambda x: x.astype(object),
        scipy.sparse.coo_matrix,
        scipy.sparse.lil_array,
        pd.DataFrame,
        lambda x: pd.DataFrame(x).convert_dtypes(),
        lambda x: dask.array.from_array(x, chunks=3),
        zarr.array,
    ],
)
def test_every_kind_of_matrix(wrap):
    cohort = as_cohort(wrap(VALUES))
    np.testing.assert_array_equal(np.asarray(cohort), VALUES)
    assert not cohort.named_samples and not cohort.named_genes


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_float_array_is_not_copied(dtype):
    values = VALUES.astype(dtype)
    assert as_cohort(values).values is values


def test_ids_and_annotations_are_kept():
    import anndata

    assert_holds(NAMED)
    data = anndata.AnnData(FRAME)
    data.obs["kind"] = pd.Categorical([*"AABBAAB", None])
    data.obs["n"] = pd.array([1, 2, 3, 4, 5, 6, 7, None], "Int64")
    cohort = as_cohort(data)
    assert_holds(cohort)
    assert cohort.annotations["kind"].fillna("?").tolist() == list("AABBAAB?")
    assert cohort.annotations["n"].dtype == float


@pytest.mark.parametrize(
    ("X", "message"),
    [
        ([[1, 2], [3, np.inf]], "gene '1' in sample '1' is infinite"),
        (scipy.sparse.csr_array([[0, 0], [np.inf, 0]]), "gene '0' in sample '1' is infinite"),
        (np.ones((2, 2), complex), "Complex data not supported"),
        (np.ones(3), "Reshape your data"),
        (np.ones((0, 3)), r"0 sample\(s\) \(shape=\(0, 3\)\)"),
        (np.ones((3, 0)), r"0 feature\(s\) \(shape=\(3, 0\)\) while a minimum of 1 is required"),
        ([[1, 2], [3]], "table of numbers"),
        (FRAME.assign(kind="A"), "text in the columns 'kind'"),
        (FRAME.rename(index={"P02": "P01"}), "repeated: 'P01'"),
        ("expression.csv", "read_expression"),
    ],
)
def test_bad_matrices(X, message):
    with pytest.raises(InputError, match=message):
        as_cohort(X)


@pytest.mark.parametrize(
    "pairs",
    [
        [(2, 0), (1, 3), (0, 2), (4, 4)],
        np.array([[0.0, 2.0], [1.0, 3.0]]),
        {("P01", "P03"), ("p04", "P02")},
        pd.DataFrame({"a": ["P01", "P02"], "b": ["P03", "P04"]}),
        [frozenset((0, 2)), frozenset((1, 3))],
    ],
)
def test_pairs_as_positions_or_ids(pairs):
    prior, _ = build_prior(NAMED, pairs, [(5, 6)])
    assert prior.pairs.tolist() == [[0, 2], [1, 3], [5, 6]]
    assert prior.same.tolist() == [True, True, False]


def test_integer_ids():
    prior, _ = build_prior(as_cohort(FRAME.set_axis(range(101, 109))), [(101, 103)], [], {108: "A"})
    assert (prior.pairs.tolist(), prior.labels[7]) == ([[0, 2]], 0)
    prior, notices = build_prior(as_cohort(FRAME.set_axis(range(1, 9))), [(1, 3)])
    assert prior.pairs.tolist() == [[1, 3]]
    assert notices[0].warning and "taken as positions" in notices[0].text


@pytest.mark.parametrize(
    "labels",
    [
        [10, -1, 2, None, np.nan, 10.0, -1, -1],
        np.array([10, -1, 2, -1, -1, 10, -1, -1]),
        pd.Series([10, None, 2, None, None, 10, None, None], dtype="Int64"),
        pd.Series({"P06": 10, "P03": 2, "P01": 10, "P02": np.nan}),
        pd.Categorical(["10", None, "2", "NA", "", "10", None, None]),
        {"P06": "10", "p03": 2, "P01": 10},
    ],
)
def test_labels_by_position_or_id(labels):
    prior, _ = build_prior(NAMED, known_labels=labels)
    assert (prior.classes, prior.labels.tolist()) == (("2", "10"), [1, -1, 0, -1, -1, 1, -1, -1])


def test_nothing_known_and_one_class():
    assert not build_prior(UNNAMED, [], np.empty((0, 2)), [-1] * 8)[0].has_labels
    assert (
        build_prior(UNNAMED, known_labels={3: "A"})[0].labels.tolist() == [-1, -1, -1, 0] + [-1] * 4
    )


@pytest.mark.parametrize(
    ("cohort", "knowledge", "message"),
    [
        (UNNAMED, {"must_link": [(0, 8)]}, "position 8, but positions go from 0 to 7"),
        (UNNAMED, {"must_link": [(0, -1)]}, "position -1"),
        (UNNAMED, {"must_link": [(0, 1.5)]}, "whole positions"),
        (UNNAMED, {"must_link": [0, 1]}, r"shape \(2,\)"),
        (UNNAMED, {"must_link": [(0, 1), (2,)]}, "shape"),
        (UNNAMED, {"cannot_link": [("P01", "P02")]}, "X has no ids"),
        (NAMED, {"cannot_link": [("P01", "Q")]}, "matched no sample: 'Q'"),
        (NAMED, {"known_labels": [0, 1]}, "each of the 8 samples"),
        (NAMED, {"known_labels": {"Q": 1}}, "No id in known_labels"),
        (UNNAMED, {"known_labels": pd.Series(1, range(7, -1, -1))}, "index of its own"),
        (UNNAMED, {"known_labels": pd.Series(1, SAMPLES)}, "index of its own"),
    ],
)
def test_bad_knowledge(cohort, knowledge, message):
    with pytest.raises(InputError, match=message):
        build_prior(cohort, **knowledge)
