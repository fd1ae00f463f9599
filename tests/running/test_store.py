import json
import shutil
from dataclasses import fields, is_dataclass, replace

import numpy as np
import pandas as pd
import pytest
import zarr
from scipy.sparse import csr_array, issparse

from tests.running.datasets import bits, snapshot
from tests.running.frozen import FROZEN
from tumordask import InputError, TumorClustering, load, read_expression
from tumordask.io.consensus import FactoredConsensus
from tumordask.io.digest import digest
from tumordask.io.store import load_result, write_store
from tumordask.values.preparing import Preparing
from tumordask.values.summary import Summary
from tumordask.values.version import __version__
from tumordask.workflows.execute import fit_cohort
from tumordask.workflows.provenance import input_hash


def assert_same(a, b):
    if is_dataclass(a):
        for field in fields(a):
            assert_same(getattr(a, field.name), getattr(b, field.name))
    elif isinstance(a, pd.DataFrame):
        pd.testing.assert_frame_equal(a, b, check_column_type=False)
    elif issparse(a):
        assert_same(a.toarray(), b.toarray())
    elif hasattr(a, "shape"):
        np.testing.assert_array_equal(np.asarray(a), np.asarray(b), strict=True)
    elif isinstance(a, tuple | list | dict):
        assert (type(a), len(a)) == (type(b), len(b))
        for x, y in zip(*(v.items() if isinstance(v, dict) else v for v in (a, b)), strict=True):
            assert_same(x, y)
    else:
        np.testing.assert_equal(a, b)


def edit_json(path, change):
    content = json.loads(path.read_text())
    change(content["attributes"])
    path.write_text(json.dumps(content))


def test_a_stored_fit_loads_field_for_field(dataset, finished, tmp_path):
    cohort, like = read_expression(dataset[0]), load_result(finished)
    result = fit_cohort(cohort, like.prior, like.settings, Preparing(), store=tmp_path / "a.zarr")
    assert_same(result, load_result(tmp_path / "a.zarr"))
    assert result.input_hash == input_hash(cohort) == like.input_hash
    assert bits(result) == bits(like)


def test_awkward_values_survive(finished, tmp_path):
    result = load_result(finished)
    n, factor = len(result.samples), csr_array(result.clustering.factor)
    columns = {
        "age": np.resize([61.5, np.nan, np.inf], n),
        "a/b.c": np.resize(np.array(["é", np.nan, "007"], object), n),
        "type": np.resize([True, False], n),
        3: np.arange(n),
    }
    clustering = replace(
        result.clustering,
        factor=factor,
        consensus=FactoredConsensus(factor),
        evidence=np.empty((0, 3)),
        error_rate=float("nan"),
    )
    annotations = pd.DataFrame(columns, result.annotations.index)
    result = replace(result, annotations=annotations, clustering=clustering, seconds={"../a": 1.0})
    write_store(result, Summary.of(result), {}, tmp_path / "run.zarr")
    assert_same(result, load_result(tmp_path))
    assert len(list(tmp_path.glob("run.zarr/result/*factor.data"))) == 1  # though it is held twice


def test_plain_zarr_reads_the_documented_layout(finished):
    root = zarr.open_group(finished / "run.zarr", mode="r")
    header = root.attrs["tumordask"]
    assert (header["format"], header["version"], header["seed"]) == (1, __version__, 0)
    assert header["libraries"]["numpy"] == np.__version__
    assert header["parameters"]["settings"]["n_members"] == 10
    assert {"read", "members", "consensus", "report"} <= set(header["seconds"])
    arrays = dict(root["result"].arrays())  # which would warn of any stray file
    factor = arrays["clustering.factor"][:]
    np.testing.assert_allclose(arrays["clustering.consensus"][:], factor @ factor.T, atol=1e-5)


@pytest.mark.parametrize("name", ["clustering.labels", "clustering.consensus"])
@pytest.mark.parametrize("damage", ["flip", "cut", "remove"])
def test_a_damaged_chunk_never_reads_as_data(copy, name, damage):
    chunk = next(p for p in (copy / "run.zarr/result" / name / "c").rglob("*") if p.is_file())
    content = bytearray(chunk.read_bytes())
    content[len(content) // 2] ^= 1
    chunk.unlink() if damage == "remove" else chunk.write_bytes(
        content[: -9 * (damage == "cut") or None]
    )
    with pytest.raises(InputError, match=r"damaged|missing"):
        np.asarray(load_result(copy).clustering.consensus)


def test_a_loaded_run_never_shows_the_consensus_of_its_successor(dataset, copy):
    former = load(copy)
    TumorClustering(2, n_members=4, store=copy).fit(read_expression(dataset[0]))
    with pytest.raises(InputError, match="replaced"):
        former.consensus_[0]


def test_a_store_can_name_only_the_packages_records(copy):
    edit_json(
        copy / "run.zarr/result/zarr.json", lambda a: a["tree"]["settings"].update(type="Path")
    )
    with pytest.raises(InputError, match="damaged"):
        load_result(copy)


def test_a_later_format_is_refused_with_both_numbers(copy):
    edit_json(copy / "run.zarr/zarr.json", lambda a: a["tumordask"].update(format=2))
    with pytest.raises(InputError, match=r"has format 2.*reads format 1"):
        load_result(copy)


def test_a_folder_without_a_run_is_refused(tmp_path):
    with pytest.raises(InputError, match="no finished run"):
        load_result(tmp_path / "nothing")


def test_the_estimator_leaves_a_foreign_zarr_store_alone(dataset, tmp_path):
    zarr.create_group(tmp_path / "mine.zarr").create_array("x", data=np.arange(3))
    before = snapshot(tmp_path)
    with pytest.raises(InputError, match="not a run of tumordask"):
        TumorClustering(3, store=tmp_path / "mine.zarr").fit(read_expression(dataset[0]))
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize("archive", sorted(FROZEN.glob("*.zip")), ids=lambda path: path.stem)
def test_every_frozen_format_still_loads(archive, tmp_path):
    shutil.unpack_archive(archive, tmp_path)
    result, calls = load_result(tmp_path), pd.read_csv(tmp_path / "assignments.csv", dtype=str)
    assert [result.cluster_names[i] for i in load(tmp_path).labels_] == list(calls["cluster"])
    assert np.asarray(result.clustering.consensus).shape == (24, 24)


def test_a_hash_follows_content_and_not_layout(tmp_path):
    values = np.arange(12.0).reshape(3, 4)
    assert digest(values) == digest(np.asfortranarray(values))
    others = [values, values.reshape(4, 3), values + 1e-9, csr_array(values), ["a", "b"], ["ab"]]
    others += [(1, 23), (12, 3), "1", 1, ((1,), 2), (1, (2,))]
    assert len(set(map(digest, others))) == len(others)
