"""Out-of-fold predictions. Expected values come from scikit-learn's metrics, from formulas, or from brute force."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics

import testsize as ts
from testsize.intervals.dependence import Dependence
from testsize.intervals.summary import Summary
from testsize.metrics import METRICS


def predictions(clusters=60, size=4, folds=5, seed=0):
    rng = np.random.default_rng(seed)
    donor = np.repeat(np.arange(clusters), size)
    signal = rng.normal(size=len(donor)) + rng.normal(size=clusters)[donor]
    table = pd.DataFrame({"donor": donor, "fold": donor % folds, "amount": signal + rng.normal(size=len(donor))})
    other = signal + rng.normal(size=len(donor))
    return table.assign(y=table["amount"] > 0.3, p=stats.norm.cdf(signal), q=stats.norm.cdf(other), x=signal)


def found(metric, table, pred="p", **options):
    return ts.interval(metric, table["y"], table[pred], cluster=table["donor"], fold=table["fold"], **options)


def weighted_auc(table):
    folds = [rows for _, rows in table.groupby("fold") if rows["y"].nunique() == 2]
    weights = [rows["y"].sum() * (1 - rows["y"].mean()) for rows in folds]
    return np.average([metrics.roc_auc_score(rows["y"], rows["p"]) for rows in folds], weights=weights)


def test_the_auc_is_the_mean_of_the_folds_with_twice_its_jackknife_variance():
    table = predictions(clusters=150, size=2)
    without = np.array([weighted_auc(table[table["donor"] != donor]) for donor in range(150)])
    result = found("auc", table)
    assert result.estimate == pytest.approx(weighted_auc(table))
    assert result.se**2 == pytest.approx(2 * 149 / 150 * ((without - result.estimate) ** 2).sum(), rel=0.01)
    assert result.fold_factor == 2 and "needs an external test" in str(result)


@pytest.mark.parametrize("metric", ["auc", "average_precision", metrics.roc_auc_score])
def test_a_folds_own_scale_of_scores_changes_no_rank_metric(metric):
    table = predictions()
    table["moved"] = table["x"] * (1 + table["fold"]) + 10 * table["fold"]
    first, second = (found(metric, table, pred, n_resamples=30, rng=0) for pred in ("p", "moved"))
    assert (first.estimate, first.low, first.high) == pytest.approx((second.estimate, second.low, second.high))
    assert "within_folds" in first.steps


def test_several_classes_and_times_to_an_event_are_ranked_within_folds():
    table = predictions()
    classes, scores = np.digitize(table["amount"], [-1, 1]), np.outer(table["x"], [-1, 0.1, 1])
    shift, shared = 9 * table["fold"].to_numpy(), {"cluster": table["donor"], "fold": table["fold"]}
    first, second = (ts.interval("macro_auc", classes, scores + by * shift[:, None], **shared) for by in (0, 1))
    assert first.low == pytest.approx(second.low)
    shared |= {"follow_up": np.exp(-table["amount"]), "horizon": 1.5}
    for metric in ("auc", "harrell_c", "uno_c"):
        first, second = (ts.interval(metric, table.index % 7 > 0, table["x"] + by * shift, **shared) for by in (0, 1))
        assert first.low == pytest.approx(second.low)


@pytest.mark.parametrize(
    "name", [name for name, each in METRICS.items() if any(k.kind == "binary" for k in each.build)]
)
def test_every_metric_is_wider_than_for_a_fixed_model(name):
    table = predictions()
    fixed, own = ts.interval(name, table["y"], table["p"], cluster=table["donor"]), found(name, table)
    assert own.width > 1.15 * fixed.width
    assert METRICS[name].ranks_rows or own.estimate == pytest.approx(fixed.estimate)


def test_the_limit_on_the_good_side_allows_one_standard_error_for_learning():
    table = predictions()
    errors = table["amount"] - table["x"]
    own = ts.interval("calibration_intercept", table["amount"], table["x"], cluster=table["donor"], fold=table["fold"])
    se = errors.groupby(table["donor"]).mean().sem()
    assert own.se == pytest.approx(2**0.5 * se)
    assert own.margin == pytest.approx((2**0.5 * stats.t.ppf(0.975, 59) + 1) * se, rel=0.03)
    accuracy = found("accuracy", table.assign(p=table["p"].sample(frac=1, random_state=0).to_numpy()))
    assert accuracy.high - accuracy.estimate > 1.25 * (accuracy.estimate - accuracy.low)


def test_the_variance_that_folds_add_has_no_skewness():
    """A sum keeps its skewed part's third moment, so that stays as the variance grows."""
    fixed = Summary(1.0, 0.1, skewness=0.4)
    widened = Dependence(2.0, (0.0, 0.0), "worst_dependence").widened(fixed)
    assert (widened.se**2, widened.skewness * widened.se**3) == pytest.approx((2 * 0.1**2, 0.4 * 0.1**3))


def test_a_fold_with_one_class_is_left_out_of_the_auc_and_named():
    table = predictions()
    table.loc[table["fold"] == 0, "y"] = False
    result = found("auc", table)
    assert result.estimate == pytest.approx(weighted_auc(table))
    assert "no value in 1 of the 5 folds" in str(result)


def test_leaving_one_out_does_not_make_a_constant_model_look_reversed():
    y = np.arange(30) % 3 == 0
    prior = (y.sum() - y) / 29  # what a model with only an intercept predicts; its pooled AUC is 0
    result = ts.interval("auc", y, prior, fold=np.arange(30))
    assert result.low <= 0.5 <= result.high and "pooled_folds" in result.steps
    assert "too small to rank" in str(result)
    faint = 1e-3 * np.random.default_rng(0).normal(y, 1)  # a real signal, which the intercept's moves drown
    assert ts.interval("auc", y, prior + faint, fold=np.arange(30)).high > metrics.roc_auc_score(y, faint) + 0.1


def test_leaving_out_one_donor_still_compares_donors():
    table = predictions().assign(fold=lambda rows: rows["donor"])
    assert found("auc", table).estimate == pytest.approx(metrics.roc_auc_score(table["y"], table["p"]))


@pytest.mark.parametrize("metric", ["auc", "accuracy", "brier", "mcc"])
@pytest.mark.parametrize("clustered", [True, False])
def test_repeats_are_no_new_evidence(metric, clustered):
    table = predictions()
    long = pd.concat([table.assign(repeat=each) for each in "abc"]).sample(frac=1, random_state=0)
    once, thrice = (
        ts.compare(
            metric,
            t["y"],
            t["p"],
            t["q"],
            cluster=t["donor"] if clustered else None,
            fold=t["fold"],
            repeat=t.get("repeat"),
        )
        for t in (table, long)
    )
    assert (thrice.low, thrice.high, thrice.rows) == pytest.approx((once.low, once.high, once.rows))
    assert thrice.p_value == pytest.approx(once.p_value, rel=1e-3)


@pytest.mark.parametrize("alternative", ["two-sided", "greater", "less"])
def test_repeats_are_averaged_and_the_p_value_agrees(alternative):
    first = predictions()
    second = first.assign(fold=first["donor"] // 12, p=first["q"] ** 1.1)
    long = pd.concat([first.assign(repeat=1), second.assign(repeat=2)])

    def compared(table, **options):
        columns = table["y"], table["p"], table["q"]
        options |= {"repeat": table.get("repeat"), "alternative": alternative}
        return ts.compare("brier", *columns, cluster=table["donor"], fold=table["fold"], **options)

    whole, own = compared(long), [compared(each) for each in (first, second)]
    assert whole.estimate == pytest.approx(np.mean([each.estimate for each in own]))
    assert whole.estimates[0] - whole.estimates[1] == pytest.approx(whole.estimate)
    assert whole.margin == pytest.approx(np.mean([each.margin for each in own]))
    if alternative == "greater":
        assert whole.p_value > 0.5
    else:
        assert compared(long, confidence_level=1 - whole.p_value).high == pytest.approx(0, abs=1e-6)


def test_losses_may_differ_between_repeats():
    table = predictions()
    long = pd.concat([table.assign(repeat=1, loss=table["p"]), table.assign(repeat=2, loss=table["q"])])
    result = ts.interval("mean", long["loss"], cluster=long["donor"], fold=long["fold"], repeat=long["repeat"])
    assert (result.estimate, result.rows) == pytest.approx((long["loss"].mean(), 240))


@pytest.mark.parametrize("repeats", [1, 2])
def test_the_corrected_t_is_nadeau_and_bengios(repeats):
    tables = [predictions().assign(fold=lambda t, by=by: t["donor"] // by % 5, repeat=by) for by in (1, 2)[:repeats]]
    values = [metrics.roc_auc_score(rows["y"], rows["p"]) for each in tables for _, rows in each.groupby("fold")]
    half = stats.t.ppf(0.975, 5 * repeats - 1) * np.sqrt((1 / (5 * repeats) + 1 / 4) * np.var(values, ddof=1))
    long = pd.concat(tables)
    result = found("auc", long, repeat=long["repeat"], method="corrected_t")
    assert (result.low, result.high) == pytest.approx((np.mean(values) - half, np.mean(values) + half))


@pytest.mark.parametrize(
    "options",
    [
        {"unit": "cluster"},
        {"prevalence": 0.1},
        {"method": "bootstrap", "rng": 0},
        {"sample_weight": 1 + np.arange(240) % 3},
    ],
)
def test_weights_and_resampling_work_within_folds(options):
    table = predictions()
    for metric in ("auc", "average_precision"):
        fixed, own = (
            ts.interval(metric, table["y"], table["p"], cluster=table["donor"], **options),
            found(metric, table, **options),
        )
        assert own.low < fixed.estimate < own.high and own.se == pytest.approx(2**0.5 * fixed.se, rel=0.35)


def test_averaged_clusters_keep_their_folds():
    table = predictions().assign(y=lambda rows: rows["donor"] % 3 == 0).sample(frac=1, random_state=0)
    means = table.groupby("donor", as_index=False).agg({"y": "first", "fold": "first", "p": "mean"})
    assert found("auc", table, unit="cluster_mean").low == pytest.approx(found("auc", means).low)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda t: {"fold": t.index % 5}, "60 clusters can be found in more than one fold"),
        (lambda t: {"fold": t["fold"] * 0}, "single fold"),
        (lambda t: {"fold": t["fold"].mask(t.index == 0)}, "1 missing value"),
        (lambda t: {"fold": t[["fold", "donor"]]}, "one column"),
        (lambda t: {"fold": None, "repeat": t["fold"]}, "Give fold too"),
        (lambda t: {"repeat": t["donor"] < 30}, "same rows once"),
        (lambda t: {"crossed": t.index % 4}, "would leak"),
        (lambda t: {"method": "delong"}, "too narrow"),
        (lambda t: {"fold": None, "method": "corrected_t"}, "Give fold"),
        (lambda t: {"fold": t["donor"], "method": "corrected_t"}, "in one of the folds"),
    ],
)
def test_what_would_mislead_is_refused(change, message):
    table = predictions()
    with pytest.raises(ts.InputError, match=message):
        ts.interval("auc", table["y"], table["p"], **{"cluster": table["donor"], "fold": table["fold"]} | change(table))


def test_a_cross_validated_result_is_no_pilot():
    with pytest.raises(ts.InputError, match="without fold"):
        ts.plan(pilot=found("auc", predictions()), margin=0.05)
