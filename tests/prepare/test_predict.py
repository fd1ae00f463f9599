import pickle
from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from sklearn.linear_model import Ridge
from sklearn.model_selection import LeaveOneOut, cross_val_predict

from tests.prepare.cohorts import FORMS, counts, named
from tumordask import TumorClustering
from tumordask.cli.main import main
from tumordask.io.memory import as_cohort
from tumordask.kernels.classifier import training_rows
from tumordask.kernels.likeness import fit_likeness
from tumordask.kernels.simulate import simulate_expression
from tumordask.values.errors import InputError
from tumordask.values.predicting import Predicting
from tumordask.workflows.predict import predict

VALUES, CLASSES = simulate_expression(200, 800, 4, seed=3)
LOGS = named(VALUES, "ENSG0{}.2")
OLD = (np.arange(200) < 130) & (CLASSES < 3)
NEW, TRUTH = LOGS[~OLD & (CLASSES < 3)], CLASSES[~OLD & (CLASSES < 3)]
READS, _, READ_CLASSES = counts(120, fold=6, effect=1.5, mean=20)


def fitted(values, classes):
    model = TumorClustering(classes.max() + 1, n_members=8)
    return model.fit(values, known_labels=classes)


@cache
def on_logs():
    return fitted(LOGS[OLD], CLASSES[OLD])


@cache
def on_counts(form="counts"):
    return fitted(named(FORMS[form][1](READS[:80])), READ_CLASSES[:80])


def called(model, values, **options):
    return predict(model.result_, as_cohort(values), Predicting(**options))


def warned(prediction):
    return " ".join(notice.text for notice in prediction.notices if notice.warning)


def on_other_platform(frame):
    rng = np.random.default_rng(0)
    return frame * rng.lognormal(0, 0.25, frame.shape[1]) + rng.normal(0, 0.7, frame.shape[1])


def test_new_samples_get_their_class_without_a_warning():
    prediction = called(on_logs(), NEW)
    np.testing.assert_array_equal(prediction.labels, TRUTH)
    np.testing.assert_allclose(prediction.probabilities.sum(axis=1), 1)
    assert not warned(prediction)
    assert not warned(called(on_logs(), NEW[TRUTH == 2]))


def test_the_samples_of_the_run_keep_their_calls_even_in_noise():
    noise = np.random.default_rng(0).normal(size=(300, 12))
    model = TumorClustering(4, n_members=8).fit(noise)
    np.testing.assert_array_equal(called(model, noise.round(3)).labels, model.labels_)


@pytest.mark.parametrize("form", ["counts", "voom"])
def test_a_sample_gets_the_same_call_alone_or_in_any_batch(form):
    new = named(FORMS[form][1](READS[80:]))
    new.iloc[0, :50], new.iloc[1] = np.nan, np.log2(1 + READS[81])
    whole = called(on_counts(form), new)
    for row in range(8):
        alone = called(on_counts(form), new.iloc[[row]])
        assert alone.labels[0] == whole.labels[row] == READ_CLASSES[80 + row]
        np.testing.assert_allclose(alone.probabilities[0], whole.probabilities[row], atol=1e-9)


@pytest.mark.parametrize("trained", ["counts", "log2 counts"])
@pytest.mark.parametrize("given", ["counts", "fractions", "log2 counts", "scanpy", "xena hiseq"])
def test_other_forms_of_counts_are_reconciled(trained, given):
    prediction = called(on_counts(trained), named(FORMS[given][1](READS[80:])))
    np.testing.assert_array_equal(prediction.labels, READ_CLASSES[80:])


def test_unlogged_and_logged_intensities_are_reconciled():
    prediction = called(on_logs(), 2**NEW * 30)
    np.testing.assert_array_equal(prediction.labels, TRUTH)
    assert "as unlogged values" in warned(prediction)
    np.testing.assert_array_equal(called(fitted(2 ** LOGS[OLD], CLASSES[OLD]), NEW).labels, TRUTH)


def test_a_scale_that_cannot_be_reconciled_is_refused():
    scores = (LOGS - LOGS.mean()) / LOGS.std()
    with pytest.raises(InputError, match="look centred"):
        called(on_logs(), scores)
    with pytest.raises(InputError, match="look logged"):
        called(fitted(scores[OLD], CLASSES[OLD]), NEW)
    standardised = called(on_logs(), scores.loc[NEW.index], reference=scores[OLD])
    np.testing.assert_array_equal(standardised.labels, TRUTH)


def test_genes_match_in_any_order_and_version_and_the_overlap_is_reported():
    new = named(NEW.to_numpy(), "ensg0{}").iloc[:, :319:-1].assign(OTHER=1.0)
    prediction = called(on_logs(), new)
    np.testing.assert_array_equal(prediction.labels, TRUTH)
    assert "480 of the run's 800 genes (60%)" in warned(prediction)
    with pytest.raises(InputError, match=r"Only 80 of the run's 800 genes \(10%\).*50%"):
        called(on_logs(), NEW.iloc[:, :80])


def test_depth_is_judged_on_the_genes_that_are_there():
    new = named(READS[80:])
    prediction = called(on_counts(), new[new.mean().nsmallest(700).index])
    np.testing.assert_array_equal(prediction.labels, READ_CLASSES[80:])
    assert "offset" not in warned(prediction)


def test_genes_without_ids_match_by_position():
    sparse = called(on_counts(), csr_array(READS[80:]))
    np.testing.assert_array_equal(
        sparse.probabilities, called(on_counts(), named(READS[80:])).probabilities
    )
    with pytest.raises(InputError, match="X has 7 features, but TumorClustering is expecting 800"):
        called(on_logs(), VALUES[:, :7])


def test_probes_are_averaged_through_a_table(tmp_path):
    probes = pd.concat(
        [named(NEW.to_numpy() + 1, "{}_at"), named(NEW.to_numpy() - 1, "{}_s_at")], axis=1
    )
    table = {"gene": [*NEW.columns] * 2, "note": "x", "probe": probes.columns}
    pd.DataFrame(table).to_csv(tmp_path / "probes.csv", index=False)
    prediction = called(on_logs(), probes, probes=tmp_path / "probes.csv")
    expected = called(on_logs(), NEW).probabilities
    np.testing.assert_allclose(prediction.probabilities, expected, atol=1e-5)
    with pytest.raises(InputError, match="is in the probe table"):
        called(on_logs(), probes, probes={"a": "b"})


def test_offsets_never_pass_in_silence_and_a_reference_removes_them():
    new, reference = on_other_platform(NEW), on_other_platform(LOGS[OLD])
    assert "--reference" in warned(called(on_logs(), new))
    assert "--reference" in warned(called(on_logs(), new.iloc[:1]))
    slight = NEW + np.random.default_rng(0).normal(0, 0.22, 800)
    assert "share an offset" in warned(called(on_logs(), slight))
    prediction = called(on_logs(), new, reference=reference)
    np.testing.assert_array_equal(prediction.labels, TRUTH)
    assert not warned(prediction)
    alone = called(on_logs(), new.iloc[:1, ::-1], reference=reference)
    np.testing.assert_allclose(alone.probabilities[0], prediction.probabilities[0], atol=1e-9)
    with pytest.raises(InputError, match="In the reference: 3 samples"):
        called(on_logs(), new, reference=reference[:3])


def test_a_sample_unlike_any_subtype_is_left_unclassified():
    new = NEW.iloc[:6].copy()
    new.iloc[0] = np.random.default_rng(0).permutation(new.iloc[0].to_numpy())
    new.iloc[1], new.iloc[2], new.iloc[3, :500] = 0, new.iloc[2] + 50, np.nan
    np.testing.assert_array_equal(called(on_logs(), new).labels, [-1] * 4 + [*TRUTH[4:6]])
    assert np.mean(called(on_logs(), LOGS[CLASSES == 3]).labels == -1) > 0.5


def test_an_unseen_subtype_that_is_not_distant_is_left_unclassified():
    values, classes = simulate_expression(400, 800, 4, effect=1, nuisance=0.9, seed=1)
    old = (np.arange(400) < 250) & (classes < 3)
    model = fitted(values[old], classes[old])
    assert np.mean(called(model, values[classes == 3]).labels == -1) > 0.8
    known = values[~old & (classes < 3)]
    assert np.mean(called(model, known).labels == -1) < 0.03
    known[:, :320] = np.nan  # which draws a sample towards the mean, as a foreign subtype is
    assert np.mean(called(model, known).labels == -1) < 0.1


def test_left_out_likeness_is_that_of_refitted_ridge_regressions():
    values, classes = VALUES[:40].astype(float), CLASSES[:40]
    ridge, members = Ridge(0.3 * values.var(axis=0).sum()), np.eye(4)[classes]
    scores = cross_val_predict(ridge, values, members, cv=LeaveOneOut())
    likeness, left_out = fit_likeness(values, classes)
    scale = likeness.weights[0] / ridge.fit(values, members).coef_[:, 0]
    np.testing.assert_allclose(left_out, (scores * scale).max(axis=1))
    np.testing.assert_allclose(likeness.of(VALUES), (ridge.predict(VALUES) * scale).max(axis=1))


def test_a_run_without_subtypes_predicts_its_one_cluster():
    model = TumorClustering(1, n_members=4).fit(LOGS[OLD])
    prediction = called(model, NEW)
    assert (prediction.labels == 0).mean() > 0.95
    np.testing.assert_array_equal(prediction.probabilities, np.ones((len(NEW), 1)))


def test_a_model_that_has_predicted_still_pickles():
    expected = on_logs().predict_proba(NEW)
    np.testing.assert_array_equal(
        pickle.loads(pickle.dumps(on_logs())).predict_proba(NEW), expected
    )


def test_a_large_run_is_thinned_but_keeps_a_rare_cluster_whole():
    labels = (np.arange(100_000) % 5000 == 0).astype(int)
    rows = training_rows(labels)
    assert len(rows) <= 5000
    assert labels[rows].sum() == 20


def test_the_command_prints_calls_and_overwrites_only_its_own(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = np.array(["basal", "her2", "luminal"])
    TumorClustering(3, n_members=8, store="run").fit(LOGS[OLD], known_labels=names[CLASSES[OLD]])
    new = on_other_platform(NEW).rename({NEW.index[0]: "=odd"})
    new.iloc[0] = 1
    new.to_csv("new.csv")
    on_other_platform(LOGS[OLD]).T.to_csv("reference.csv")
    command = ["predict", "run", "new.csv", "--reference", "reference.csv"]
    assert main(command) == 0
    printed = capsys.readouterr()
    assert "800 of the run's 800 genes" in printed.err
    for _ in range(2):
        assert main([*command, "-o", "calls.csv"]) == 0
    assert (tmp_path / "calls.csv").read_text() == printed.out
    calls = pd.read_csv("calls.csv")
    assert calls["sample"][0] == "'=odd"
    assert list(calls["cluster"]) == ["unclassified", *names[TRUTH[1:]]]
    assert main([*command, "-o", "new.csv"]) == 2
    assert pd.read_csv("new.csv").shape == (len(NEW), 801)
