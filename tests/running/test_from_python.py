"""`load` and `write_report`, which join the Python API to a run's folder."""

import numpy as np
import pytest
from sklearn.base import clone

from tests.running.datasets import snapshot, write_dataset
from tumordask import InputError, TumorClustering, load, read_expression, write_report
from tumordask.cli.main import main


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """A cohort, and the folder of the command's run on it."""
    folder = tmp_path_factory.mktemp("run")
    expression, _ = write_dataset(folder)
    options = ["-k", "3", "--members", "6", "--top-genes", "80", "--seed", "5"]
    assert main(["run", str(expression), *options, "-o", str(folder / "out")]) == 0
    return read_expression(expression), folder / "out"


def test_a_loaded_model_has_the_parameters_that_repeat_its_run(run):
    cohort, folder = run
    model = load(folder)
    assert model.top_genes == 80
    np.testing.assert_array_equal(clone(model).fit(cohort).membership_, model.membership_)


def test_a_report_from_python_has_the_commands_tables_and_spares_the_users(run, tmp_path):
    cohort, folder = run
    (tmp_path / "tables").mkdir()
    (tmp_path / "tables" / "clusters.csv").write_text("mine")
    model = TumorClustering(3, n_members=6, top_genes=80, random_state=5).fit(cohort)
    ages = "".join(f"{sample},{40 + row}\n" for row, sample in enumerate(cohort.samples))
    (tmp_path / "clinical.csv").write_text(f"sample,age\n{ages}")
    notices = write_report(
        model, tmp_path, annotations=tmp_path / "clinical.csv", title="My cohort"
    )
    assert "\nage," in (tmp_path / "tables" / "associations.csv").read_text()
    for name in ("assignments.csv", "tables/markers.csv"):
        assert (tmp_path / name).read_bytes() == (folder / name).read_bytes()
    assert "My cohort" in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert (tmp_path / "tables" / "clusters.csv").read_text() == "mine"
    assert any("clusters.new-1.csv" in notice.text for notice in notices)


@pytest.mark.parametrize(("name", "message"), [("", "another run"), ("run.zarr", "a store")])
def test_a_report_is_not_written_over_another_run(run, name, message):
    cohort, folder = run
    before = snapshot(folder)
    with pytest.raises(InputError, match=message):
        write_report(TumorClustering(2, n_members=4).fit(cohort), folder / name)
    assert snapshot(folder) == before
