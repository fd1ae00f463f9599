import shutil

import pandas as pd
import pytest

from tests.running.datasets import bits, snapshot, write_manifest
from tumordask import InputError
from tumordask.cli.main import main
from tumordask.values.job import OPTION_GROUPS
from tumordask.values.options import options_of
from tumordask.values.running import Running
from tumordask.workflows import batch, dispatch
from tumordask.workflows.batch import run_batch
from tumordask.workflows.manifest import read_manifest


@pytest.fixture(scope="module")
def done(tmp_path_factory):
    """A batch of two good datasets and three bad ones, and the status of its command."""
    folder = tmp_path_factory.mktemp("batch")
    manifest, _ = write_manifest(folder, 2)
    bad = ["absent,nowhere.csv,,3,", "../outside,cohort-a.csv,,3,", "large k,cohort-a.csv,,99,"]
    head, *good = manifest.read_text().splitlines()
    manifest.write_text("\n".join([head, bad[0], *good, *bad[1:]]))
    return manifest, folder / "out", main(["batch", str(manifest), "-o", str(folder / "out")])


def rows_of(tmp_path, text, **defaults):
    (tmp_path / "manifest.csv").write_text(text)
    return read_manifest(tmp_path / "manifest.csv", defaults)


def test_bad_datasets_get_their_cause_and_the_others_go_on(done):
    _, out, status = done
    summary = pd.read_csv(out / "summary.csv", keep_default_na=False)
    assert status == 1
    assert list(summary["status"]) == ["failed", "ok", "ok", "failed", "failed"]
    for cause, error in zip(["nowhere.csv", "", "", "name", "99"], summary["error"], strict=True):
        assert cause in error
    assert [path.name for path in sorted(out.glob("*/"))] == ["cohort-a", "cohort-b"]
    assert not (out.parent / "outside").exists()


def test_a_dataset_gets_what_run_gives_it(done, finished):
    out = done[1]
    assert bits(out / "cohort-a") == bits(finished)
    names = [{path.relative_to(f) for path in snapshot(f)} for f in (out / "cohort-a", finished)]
    assert names[0] == names[1]
    row = pd.read_csv(out / "summary.csv").iloc[1]
    sizes = pd.read_csv(finished / "assignments.csv")["cluster"].value_counts()
    assert (row["k"], row["sizes"]) == (3, "; ".join(f"{c}: {n}" for c, n in sizes.items()))
    assert row["preparation"]
    assert 'href="cohort-a/report.html"' in (out / "report.html").read_text().replace("./", "")


def test_a_run_and_a_batch_cannot_share_a_folder(done, words, copy, capsys):
    assert main([*words, "-o", str(done[1])]) == 2
    assert "summary.csv, from another kind" in capsys.readouterr().err
    with pytest.raises(InputError, match="from another kind"):
        run_batch(done[0], copy)


def test_only_what_is_unfinished_runs_again_also_on_the_long_route(done, tmp_path, monkeypatch):
    out = shutil.copytree(done[1], tmp_path / "out")
    shutil.rmtree(out / "cohort-b")
    before = snapshot(out / "cohort-a")
    monkeypatch.setattr(dispatch, "LONG_RUN", 0)
    assert list(run_batch(done[0], out)["status"]).count("ok") == 2
    assert snapshot(out / "cohort-a") == before
    assert bits(out / "cohort-b") == bits(done[1] / "cohort-b")
    assert (out / "summary.csv").read_text() == (done[1] / "summary.csv").read_text()


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffName;Expression;K;Top Genes\r\na;a.csv;3;\r\n;;;\r\n",
        "Our cohorts\n\nname\texpression\tk\tnotes\na\ta.csv\t3\tfrom 2019\n",
        '"","name","expression","k","labels"\n"1","a","a.csv",3,NA\n',
        ",name,expression,k,seed\n0,a,a.csv,3.0,0.0\n",
    ],
)
def test_a_manifest_as_saved_reads_as_the_clean_one(tmp_path, text):
    assert rows_of(tmp_path, text) == rows_of(tmp_path, "name,expression,k\na,a.csv,3\n")


def test_a_manifest_with_decimal_commas(tmp_path):
    (row,) = rows_of(tmp_path, "name;expression;k;max_missing;Remarks\na;a.csv;3,0;0,25;old\n")
    assert (row.job.settings.n_clusters, row.job.preparing.max_missing) == (3, 0.25)


def test_every_option_is_a_column_and_no_two_share_a_name(tmp_path):
    names = [each.name for group in OPTION_GROUPS.values() for each in options_of(group).values()]
    assert len(names) == len(set(names))
    assert rows_of(tmp_path, f"name,expression,{','.join(names)}\na,a.csv{',NA' * len(names)}\n")[
        0
    ].job


def test_cells_beat_flags_and_each_has_its_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path.parent)
    text = "name,expression,k,genes\na,a.csv,3,own.txt\nb,b.csv,,\n"
    a, b = (row.job for row in rows_of(tmp_path, text, k="5", genes="all.txt"))
    assert (a.settings.n_clusters, a.preparing.genes) == (3, tmp_path / "own.txt")
    assert (b.settings.n_clusters, b.preparing.genes) == (5, tmp_path.parent / "all.txt")


@pytest.mark.parametrize(
    "name", ["..", "/tmp/a", "a/b", "a\\b", "C:a", "Summary.csv", "", "a" * 300]
)
def test_a_name_is_one_new_folder(name):
    (row,) = read_manifest(pd.DataFrame({"name": [name], "expression": ["a.csv"]}), {})
    assert row.job is None
    assert "cannot name a folder" in row.error


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("name,expression,lables\na,a.csv,l.csv\n", "Is it 'labels'"),
        ("name,k\na,3\n", "no column 'expression'"),
        ("name,expression\n", "no dataset"),
        ("name,expression\na,a.csv\nA,b.csv\n", "name of its own"),
    ],
)
def test_a_bad_manifest_is_refused_whole(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        rows_of(tmp_path, text)


def test_only_a_large_batch_gets_processes_unasked(monkeypatch):
    monkeypatch.setattr(batch, "most_workers", lambda: 16)
    assert [batch.sized_for([None] * n, Running()).workers for n in (3, 10, 200)] == [None, 10, 16]
    assert batch.sized_for([None] * 200, Running(workers=1)).workers == 1
