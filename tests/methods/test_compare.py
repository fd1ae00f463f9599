import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_rel

from tumordask.cli.main import main
from tumordask.kernels.draws import draw_knowledge
from tumordask.kernels.simulate import simulate_expression
from tumordask.values.comparing import Comparing
from tumordask.workflows.compare import compare

COHORTS = {f"c{seed}": simulate_expression(45, 80, 3, effect=1.2, seed=seed) for seed in range(3)}
METHODS = ["pckmeans", "pckmeans:penalty=0", "seeded-kmeans", "kce:members=4"]


@pytest.fixture(scope="module")
def comparison():
    return compare(COHORTS, METHODS, repeats=3, amounts=[1, 0])


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TUMORDASK_COHORTS", str(tmp_path))
    values, classes = COHORTS["c0"]
    samples = [f"S{index}" for index in range(45)]
    pd.DataFrame(values, samples).add_prefix("G").T.to_csv("c0.csv", index_label="gene")
    labels = pd.DataFrame({"sample": samples, "label": classes})
    labels.to_csv("c0.labels.csv", index=False)
    labels[5:].to_csv("some.csv", index=False)
    return tmp_path


def test_each_method_gets_the_part_that_it_can_use(comparison):
    columns = ["method", "knowledge", "pairs", "labels"]
    given = comparison.runs.query("amount == 1")[columns].drop_duplicates().to_numpy().tolist()
    assert given[1:] == [
        ["pckmeans:penalty=0", "pairs+labels", 45, 9],
        ["seeded-kmeans", "labels", 0, 9],
        ["kce:members=4", "none", 0, 0],
    ]


def test_the_draws_are_the_same_for_every_method_and_in_any_company(comparison):
    def scores(runs, method):
        return runs.query("method == @method and cohort == 'c1' and amount == 1")["nmi"].tolist()

    # At no penalty, PC-KMeans is seeded k-means: they differ only if their labels do.
    seeded = scores(comparison.runs, "seeded-kmeans")
    assert seeded == scores(comparison.runs, "pckmeans:penalty=0")
    assert len(set(seeded)) == 3
    alone = compare({"c1": COHORTS["c1"]}, "seeded-kmeans", repeats=3, amounts=1)
    assert seeded == scores(alone.runs, "seeded-kmeans")


def test_means_and_tests_are_scipys(comparison):
    runs = comparison.runs.query("amount == 1")
    summary = comparison.summary.query("amount == 1 and method == 'kce:members=4'")
    ours, theirs = (
        runs[runs["method"] == name]
        .pivot(index="cohort", columns="repeat", values="ari")
        .to_numpy()
        for name in ("kce:members=4", "pckmeans")
    )
    p = [*ttest_rel(ours, theirs, axis=1).pvalue, ttest_rel(ours.mean(1), theirs.mean(1)).pvalue]
    np.testing.assert_allclose(summary["ari_p"], p)
    np.testing.assert_allclose(summary["ari"], [*ours.mean(axis=1), ours.mean()])
    spreads = np.vstack([ours, ours.mean(axis=0)]).std(axis=1, ddof=1)
    np.testing.assert_allclose(summary["ari_sd"], spreads)
    assert summary["ari_verdict"].tolist() == ["worse" if each < 0.05 else "level" for each in p]


def test_methods_that_tie_in_every_repeat_are_level(comparison):
    tied = comparison.summary.query("amount == 0 and method == 'seeded-kmeans'")
    assert tied[["nmi_p", "nmi_verdict"]].to_numpy().tolist() == [[1, "level"]] * 4


def test_more_knowledge_includes_less_and_noise_is_its_share():
    classes = np.arange(100) % 4
    comparing = Comparing(amounts=(0, 0.5, 2), noise=0.1)
    nothing, less, more = draw_knowledge(classes, comparing, np.random.default_rng(0))
    assert not (nothing.has_pairs or nothing.has_labels)
    np.testing.assert_array_equal(less.pairs, more.pairs[:50])
    assert ((less.labels < 0) | (less.labels == more.labels)).all()
    assert np.bincount(classes[more.labels == classes]).tolist() == [10] * 4
    assert (np.equal(*classes[more.pairs].T) != more.same).sum() == 20


def test_the_command_gives_the_scores_of_the_function(folder, comparison, capsys):
    arguments = ["--methods", "Seeded-KMeans", "--against", "pckmeans", "--repeats", "3"]
    assert main(["compare", "c0.csv", *arguments, "-o", "out"]) == 0
    assert "against pckmeans" in capsys.readouterr().out
    found = pd.read_csv("out/runs.csv").query("amount == 1 and method == 'pckmeans'")
    expected = comparison.runs.query("amount == 1 and method == 'pckmeans' and cohort == 'c0'")
    np.testing.assert_allclose(found["nmi"], expected["nmi"])
    for figure in ("scores", "knowledge"):
        assert "seeded-kmeans" in (folder / f"out/{figure}.svg").read_text()


def test_samples_without_a_class_are_counted_and_one_repeat_is_not_tested(folder, capsys):
    arguments = ["--labels", "some.csv", "--methods", "pckmeans,seeded-kmeans", "--repeats", "1"]
    assert main(["compare", "c0.csv", *arguments]) == 0
    printed = capsys.readouterr()
    assert "c0: Left out 5 samples without a class" in printed.err
    assert "p=" not in printed.out


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("su2001", "neither a file nor a public cohort"),
        ("su-2001", "holds no su-2001_database.txt"),
        ("su-2001 --labels some.csv", "every cohort is a public one"),
        ("some.csv", "needs its classes"),
        ("c0.csv c0.csv", "Two cohorts are named 'c0'"),
        ("c0.csv --methods kmeans", "must be one of"),
        ("c0.csv --methods kce:gamma=-1", "would ignore"),
        ("c0.csv --methods kce:k=3", "An option of kce:k=3"),
        ("c0.csv --amounts 1,5", "from 0 to 4"),
        ("c0.csv --knowledge labels --noise 0.1", "applies to pairs"),
        ("c0.csv -o .", "tumordask did not write it"),
    ],
)
def test_bad_input_is_refused_before_any_fit(folder, capsys, words, message):
    (folder / "runs.csv").write_text("mine")
    assert main(["compare", *words.split()]) == 2
    printed = capsys.readouterr().err
    assert message in printed
    assert "fits on" not in printed


@pytest.mark.system
def test_a_cluster_gives_the_scores_of_threads(folder):
    options = ["c0.csv", "--repeats", "1", "--members", "4", "--amounts", "1"]
    assert main(["compare", *options, "-o", "threads"]) == 0
    assert main(["compare", *options, "-o", "cluster", "--workers", "2"]) == 0
    first, second = (pd.read_csv(f"{name}/runs.csv") for name in ("threads", "cluster"))
    pd.testing.assert_frame_equal(first.drop(columns="seconds"), second.drop(columns="seconds"))
