"""`tumordask report`, on a real run."""

import shutil

import pandas as pd
import pytest

from tests.report.pages import Page
from tests.report.planted import clinical, planted
from tumordask.cli.main import main


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder, truth = tmp_path_factory.mktemp("run"), planted(60, 3, 200, clinical)
    pd.DataFrame(truth.prepared.values.T, truth.prepared.genes, truth.samples).to_csv(
        folder / "x.csv"
    )
    truth.annotations.to_csv(folder / "clinical.csv", index_label="sample")
    files = [
        str(folder / "x.csv"),
        "--annotations",
        str(folder / "clinical.csv"),
        "-o",
        str(folder / "out"),
    ]
    assert main(["run", *files, "-k", "3", "--members", "10", "--covariates", "age"]) == 0
    return folder / "out"


@pytest.fixture
def run(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "out")


def test_without_options_the_report_is_that_of_the_run(run):
    before = (run / "report.html").read_bytes()
    (run / "report.html").unlink()
    assert main(["report", str(run)]) == 0
    assert (run / "report.html").read_bytes() == before
    assert "adjusted for age" in Page(run).text
    assert "(10 members;" in Page(run).text


def test_new_annotations_replace_their_namesakes_and_no_file_of_the_user_is_lost(
    run, tmp_path, capsys
):
    calls = pd.read_csv(run / "assignments.csv")
    calls.assign(batch=calls["cluster"])[["sample", "batch"]].to_csv(
        tmp_path / "new.csv", index=False
    )
    (run / "figures/mine.svg").write_text("mine")
    options = [
        "--annotations",
        str(tmp_path / "new.csv"),
        "--covariates",
        "sex",
        "--figure-format",
        "pdf",
    ]
    assert main(["report", str(run), *options]) == 0
    assert "warning: The clusters follow batch" in capsys.readouterr().err
    assert set(pd.read_csv(run / "tables/hazard_ratios.csv")["variable"]) == {"cluster", "sex"}
    assert [path.name for path in run.glob("figures/*.svg")] == ["mine.svg"]
    assert pd.read_csv(run / "assignments.csv").equals(calls)


def test_a_bad_option_leaves_the_report_as_it_was(run, capsys):
    before = (run / "report.html").read_bytes()
    assert main(["report", str(run), "--covariates", "stage"]) == 2
    assert "covariates names 'stage'" in capsys.readouterr().err
    assert (run / "report.html").read_bytes() == before
