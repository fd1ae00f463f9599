"""`suggest` and `recut`, as a user runs them."""

import io
import shutil

import numpy as np
import pandas as pd
import pytest

from tests.running.datasets import bits, run_words, write_dataset
from tests.trust.cases import fitted, labels_of, pairs_of, planted
from tumordask.analysis.questions import suggest
from tumordask.cli.main import main
from tumordask.io.store import load_result
from tumordask.values.errors import InputError
from tumordask.values.reading import Reading
from tumordask.workflows.inputs import load_inputs


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("follow-up")
    expression, _ = write_dataset(folder)
    words = run_words(expression, "--members", 12)
    assert main([*words, "-o", str(folder / "out")]) == 0
    return folder


def test_suggested_pairs_can_be_filled_in_and_passed_back(run, tmp_path, capsys):
    assert main(["suggest", str(run / "out"), "-n", "7"]) == 0
    table = pd.read_csv(io.StringIO(capsys.readouterr().out))
    assert list(table) == ["sample_a", "sample_b", "relation"]
    table["relation"] = ["must-link"] * 3 + ["cannot-link"] * 2 + [""] * 2
    table.to_csv(tmp_path / "next.csv", index=False)
    reading = Reading(constraints=(run / "cohort-pairs.csv", tmp_path / "next.csv"))
    assert len(load_inputs(run / "cohort.csv", reading).prior.pairs) == 60 + 5


def test_suggested_samples_can_be_passed_back_and_answers_are_never_overwritten(run, tmp_path):
    path = tmp_path / "next.csv"
    words = ["suggest", str(run / "out"), "--samples", "-o", str(path)]
    assert main(words) == main(words) == 0
    path.write_text(answers := path.read_text().replace(",\n", ",basal\n", 2))
    assert main(words) == 2
    assert path.read_text() == answers
    assert (load_inputs(run / "cohort.csv", Reading(labels=(path,))).prior.labels >= 0).sum() == 2


def test_no_question_is_repeated_or_follows_from_what_is_known():
    values, classes = planted(effect=1)
    known = pairs_of(classes) | labels_of(classes)
    result = fitted(values, known, n_clusters=3)
    asked = suggest(result, 1000)[["sample_a", "sample_b"]].to_numpy(int)
    given = np.vstack([known["must_link"], known["cannot_link"], np.c_[:90, :90]])
    assert len(asked) > 60
    assert len(set(map(frozenset, asked)) - set(map(frozenset, given))) == len(asked)
    assert (result.prior.labels[asked] < 0).any(axis=1).all()
    samples = suggest(result, 1000, "samples")["sample"].astype(int)
    assert sorted(samples) == np.flatnonzero(result.prior.labels < 0).tolist()


def test_the_samples_asked_about_are_those_that_were_called_wrongly():
    values, classes = planted(3, 200, effect=0.6)
    result = fitted(values, labels_of(classes, each=15), n_clusters=3)
    wrong = result.clustering.labels != classes
    assert wrong[suggest(result)["sample_a"].astype(int)].mean() > 2 * wrong.mean() > 0


def test_the_first_samples_to_label_name_every_cluster():
    values, classes = planted()
    first = suggest(fitted(values, n_clusters=3), 3, "samples")["sample"].astype(int)
    assert set(classes[first]) == {0, 1, 2}


def test_one_cluster_still_gives_questions_and_a_bad_count_is_refused():
    result = fitted(planted()[0], n_clusters=1)
    assert len(suggest(result)) == 10
    with pytest.raises(InputError, match="count is 0"):
        suggest(result, 0)


def test_recut_equals_a_run_at_that_k_and_needs_no_input_file(run, tmp_path):
    shutil.copytree(run / "out", tmp_path / "moved")
    assert main(["recut", str(tmp_path / "moved"), "-k", "2", "-o", str(tmp_path / "two")]) == 0
    words = run_words(run / "cohort.csv", "--members", 12, "-k", 2, "-o", tmp_path / "fresh")
    assert main(words) == 0
    recut, fresh = load_result(tmp_path / "two"), load_result(tmp_path / "fresh")
    assert bits(recut) == bits(fresh)
    assert recut.notices == fresh.notices
    assert (tmp_path / "two" / "report.html").exists()


@pytest.mark.parametrize(("k", "name", "cause"), [(61, "new", "61"), (2, "out", "replace the run")])
def test_recut_refuses_before_it_writes(run, k, name, cause, capsys):
    assert main(["recut", str(run / "out"), "-k", str(k), "-o", str(run / name)]) == 2
    assert cause in capsys.readouterr().err
    assert not (run / "new").exists()
