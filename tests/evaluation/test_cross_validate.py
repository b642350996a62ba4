"""Predictions are checked against scikit-learn's cross_val_predict on the same folds."""

from itertools import combinations

import joblib
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.calibration import CalibratedClassifierCV
from sklearn.linear_model import LogisticRegression, Ridge, RidgeClassifier
from sklearn.model_selection import (
    GridSearchCV,
    GroupKFold,
    KFold,
    LeaveOneOut,
    PredefinedSplit,
    RepeatedKFold,
    TimeSeriesSplit,
    cross_val_predict,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier, ExtraTreeClassifier

import testsize as ts

RNG = np.random.default_rng(0)
DONOR = np.repeat(np.arange(50), 3)
X = RNG.normal(size=(150, 6))
AMOUNT = X[:, 0] + RNG.normal(size=150)
Y = (AMOUNT > 0).astype(int)
FITS = []


def run(estimator, features=X, y=Y, **options):
    return ts.cross_validate(estimator, features, y, **{"cluster": DONOR, "rng": 0} | options)


def theirs(report, estimator, features=X, y=Y, method="predict"):
    return cross_val_predict(estimator, features, y, cv=PredefinedSplit(report.predictions["fold"]), method=method)


class Spy(RegressorMixin, BaseEstimator):
    """Its one feature is the donor, which it must never predict after training on it."""

    def __init__(self, shift=0):
        self.shift = shift

    def fit(self, X, y):
        FITS.append(set(X[:, 0]))
        self.seen_ = FITS[-1]
        return self

    def predict(self, X):
        assert not self.seen_ & set(X[:, 0])
        return np.sin(X[:, 0]) + self.shift


class MeanDifference(RegressorMixin, BaseEstimator):
    def fit(self, X, y):
        self.direction_ = X[y].mean(axis=0) - X[~y].mean(axis=0)
        return self

    def predict(self, X):
        return X @ self.direction_


@pytest.mark.parametrize("form", [np.asarray, pd.DataFrame, sparse.csr_matrix, np.ndarray.tolist])
def test_the_predictions_are_out_of_fold_on_the_folds_of_split(form):
    report = run(LogisticRegression(), form(X), metrics="auc")
    table = report.predictions
    expected = theirs(report, LogisticRegression(), method="predict_proba")[:, 1]
    assert table["LogisticRegression"].to_numpy() == pytest.approx(expected, abs=1e-4)
    parts = ts.split({"d": DONOR, "y": Y}, cluster="d", y="y", test=0, folds=5, rng=0)
    assert table["fold"].tolist() == parts.to_frame()["fold"].astype(int).tolist()
    saved = ts.evaluate(table, y="y", pred="LogisticRegression", cluster="cluster", fold="fold", metrics="auc")["auc"]
    assert saved.estimate == report["auc"].estimate and saved.width > report["auc"].width


def test_the_dependence_is_the_documented_sum():
    report = run(Ridge(), y=AMOUNT, metrics="mse")
    fold = report.predictions["fold"].to_numpy() - 1
    losses = np.zeros((150, 5))  # under the model that lacks the row's own fold and the column's
    for pair in [*combinations(range(5), 2), *((k, k) for k in range(5))]:
        held = np.isin(fold, pair)
        losses[held, sum(pair) - fold[held]] = (
            Ridge().fit(X[~held], AMOUNT[~held]).predict(X[held]) - AMOUNT[held]
        ) ** 2
    shifted = np.take_along_axis(losses, (fold[:, None] + np.arange(5)) % 5, axis=1).reshape(50, 3, 5).mean(axis=1)
    variance, centred = shifted[:, 0].var(ddof=1) / 50, (shifted - shifted.mean(axis=0)) / 49
    instability = 3 / 4 * ((centred[:, 1:] - centred[:, 1:].mean(axis=1, keepdims=True)) ** 2).sum()
    assert report["mse"].se ** 2 == pytest.approx(variance + instability)


def test_the_limit_on_the_good_side_moves_by_the_last_folds_gain():
    """The model errs by a known amount for each row that it lacks, so its gain is known and it is stable."""

    class Learner(RegressorMixin, BaseEstimator):
        def fit(self, x, y):
            self.lacking_ = 150 - len(x)
            return self

        def predict(self, x):
            return x[:, 0] + 5 + self.lacking_ / 30

    noise = np.linspace(-1, 1, 50)[DONOR]
    found = run(Learner(), noise[:, None], np.zeros(150), folds=DONOR % 5, metrics="mae")["mae"]
    fixed = ts.interval("mae", np.zeros(150), noise + 6, cluster=DONOR)
    assert (found.low, found.high) == pytest.approx((fixed.low - 1, fixed.high), abs=0.01)


@pytest.mark.parametrize(
    ("options", "fits"),
    [
        ({}, 15),
        ({"folds": 10}, 30),
        ({"folds": 2}, 2),
        ({"refits": False}, 5),
        ({"repeats": 3}, 25),
        ({"method": "corrected_t"}, 5),
    ],
)
def test_the_number_of_fits(options, fits):
    FITS.clear()
    report = run(Spy(), DONOR[:, None], AMOUNT, metrics="mse", **options)
    assert len(FITS) == fits
    if fits >= 15:  # a model that learns nothing has independent folds
        assert report["mse"].fold_factor == pytest.approx(1)


@pytest.mark.parametrize("cv", [None, 3, GroupKFold(3)])
@pytest.mark.parametrize("wrap", [lambda search: search, make_pipeline])
def test_a_searchs_inner_folds_keep_donors_whole(cv, wrap):
    FITS.clear()
    run(
        wrap(GridSearchCV(Spy(), {"shift": [0, 1]}, cv=cv, error_score="raise")),
        DONOR[:, None],
        AMOUNT,
        refits=False,
        metrics="mse",
    )
    assert len(FITS) == 5 * (1 + 2 * (5 if cv is None else 3))


def test_inner_folds_that_ignore_donors_are_pointed_out():
    by_row, by_donor = (
        run(CalibratedClassifierCV(RidgeClassifier(), cv=cv), refits=False, metrics="brier").notes
        for cv in (KFold(2), GroupKFold(2))
    )
    assert "divide rows and not" in by_row[-1] and by_donor == by_row[:-1]


def test_several_estimators_share_folds_and_a_seed_repeats_them():
    models = {"linear": make_pipeline(StandardScaler(), LogisticRegression()), "tree": ExtraTreeClassifier(max_depth=2)}
    seen = []
    with ts.watch_progress(lambda task, share: seen.append(task)):
        report = run(models, metrics="auc")
    assert seen.count("Fits") == 30 and report.optimism.model == "linear" and models["tree"].random_state is None
    assert report.comparisons["linear"]["auc"].estimate > 0
    with joblib.parallel_config(backend="threading"):
        assert run(models, metrics="auc", n_jobs=2).to_dict() == report.to_dict()


def test_dask_gives_the_same_report():
    from distributed import Client

    alone = run(LogisticRegression(), metrics="auc")["auc"]
    with Client(n_workers=1, host="127.0.0.1", dashboard_address=None), joblib.parallel_config(backend="dask"):
        assert run(LogisticRegression(), metrics="auc")["auc"].low == pytest.approx(alone.low)


def test_labels_scores_classes_and_kernels():
    words = np.array(["case", "control"])[1 - Y]
    report = run(RidgeClassifier(), y=words, pos_label="case", metrics=["auc", "accuracy"])
    assert report["auc"].estimate > 0.7
    assert report["accuracy"].estimate == np.mean(theirs(report, RidgeClassifier(), y=words) == words)
    grades, tree = np.array(["a", "b", "c"])[np.digitize(AMOUNT, [-0.5, 0.5])], DecisionTreeClassifier(random_state=0)
    report = run({"one": LogisticRegression(), "two": tree}, y=grades)
    assert list(report.models) == ["one", "two"]
    assert (
        report.predictions["two: b"].tolist() == theirs(report, tree, y=grades, method="predict_proba")[:, 1].tolist()
    )
    assert run(tree, y=grades, metrics="accuracy")["accuracy"].estimate == np.mean(
        theirs(report, tree, y=grades) == grades
    )
    kernel, linear = run(SVC(kernel="precomputed"), X @ X.T, metrics="auc"), run(SVC(kernel="linear"), metrics="auc")
    assert kernel["auc"].estimate == pytest.approx(linear["auc"].estimate)


def test_sites_are_left_out_in_turn():
    report = run(LogisticRegression(), site=DONOR % 4, folds="site", metrics="auc")
    assert report.claim == "average_site" and len(report.sites) == 4
    assert report.predictions.groupby("site")["fold"].nunique().max() == 1


@pytest.mark.parametrize(
    ("folds", "design"),
    [
        (RepeatedKFold(n_splits=3, n_repeats=2), (3, 2)),
        (LeaveOneOut(), (30, 1)),
        (DONOR[:30] % 4, (4, 1)),
        (list(KFold(3).split(X[:30])), (3, 1)),
    ],
)
def test_folds_may_be_given(folds, design):
    folded = run(Ridge(), X[:30], AMOUNT[:30], cluster=None, folds=folds, metrics="mse").scored.folded
    assert (folded.folds, folded.repeats) == design


def test_fit_parameters_follow_their_rows():
    weights = 1.0 + 9 * Y
    report = run(Ridge(), y=AMOUNT, params={"sample_weight": weights}, metrics="mse")
    cv = PredefinedSplit(report.predictions["fold"])
    expected = cross_val_predict(Ridge(), X, AMOUNT, cv=cv, params={"sample_weight": weights})
    assert report.predictions["Ridge"].to_numpy() == pytest.approx(expected)


def test_a_fit_that_fails_names_its_fold():
    with pytest.raises(ts.InputError, match=r"'LogisticRegression' failed without fold 3. ValueError: .*class"):
        run(LogisticRegression(), y=DONOR % 5 == 2, folds=DONOR % 5)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"folds": KFold(4, shuffle=True)}, "That is a leak"),
        ({"folds": TimeSeriesSplit(3)}, "each row out once"),
        ({"folds": DONOR % 5, "repeats": 2}, "drawn here"),
        ({"cluster": None, "folds": GroupKFold(3)}, "needs groups"),
        ({"cluster": DONOR[1:]}, "X has 150 rows"),
        ({"cluster": "donor"}, "not a name"),
        ({"metrics": "msee"}, "mse"),
        ({"method": "wald"}, "too narrow"),
        ({"confidence": 0.9}, "confidence_level"),
        ({"crossed": DONOR}, "does not take crossed"),
        ({"baseline": "other"}, "comparing models"),
    ],
)
def test_bad_input_is_refused_before_any_fit(options, message):
    FITS.clear()
    with pytest.raises(ts.InputError, match=message):
        run(Spy(), DONOR[:, None], AMOUNT, **options)
    assert not FITS


def test_both_routes_cover_where_a_fixed_models_interval_does_not(assert_covers):
    """With no signal, the true AUC is one half, and the folds are at their most dependent."""
    rng, runs, fold, covered = np.random.default_rng(1), 800, DONOR % 5, []
    for _ in range(runs):
        x, y = rng.normal(size=(50, 8))[DONOR] + rng.normal(size=(150, 8)), rng.random(50)[DONOR] < 0.5
        report = run(MeanDifference(), x, y, folds=fold, metrics="auc")
        scores = report.predictions["MeanDifference"]
        found = report["auc"], *(ts.interval("auc", y, scores, cluster=DONOR, fold=own) for own in (fold, None))
        covered.append([each.low <= 0.5 <= each.high for each in found])
    refitted, saved, fixed = np.mean(covered, axis=0)
    assert_covers(refitted, runs, "refits")
    assert_covers(saved, runs, "saved predictions")
    assert fixed < 0.9
