"""What must hold for every metric. Values come from scikit-learn and SciPy (benchmarks/truths.py), by brute force."""

import multiprocessing
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import testsize as ts
from benchmarks.scenarios import Amounts, CellTypes, Readers, Risks
from benchmarks.truths import THRESHOLD, truth
from testsize.inputs.outcomes import Binary
from testsize.kernels import draws
from testsize.metrics import METRICS
from testsize.metrics.units import Units

SCENARIOS = {
    "binary": Risks(14, 12, 0.6),
    "continuous": Amounts(14, 8, 0.6, bias=0.4),
    "multiclass": CellTypes(10, 25, 0.4),
}
CASES = [
    (kind, name)
    for kind in SCENARIOS
    for name, metric in METRICS.items()
    if kind in [each.kind for each in metric.build] and name not in ("ici", "e90")  # see test_smoothing.py
]
CASES.remove(("continuous", "oe_ratio"))  # the simulated amounts are not all positive
every_metric = pytest.mark.parametrize(("kind", "metric"), CASES)


def data(kind, scenario=None):
    table = (scenario or SCENARIOS[kind]).draw(np.random.default_rng(3))
    p = table["p"].round(2).clip(0.01, 0.99) if kind == "binary" else table["p"]  # rounding makes ties
    return table["y"], p, table["cluster"]


def run(metric, y, p, **options):
    return ts.interval(metric, y, p, threshold=THRESHOLD if y.dtype == bool else None, **options)


def numbers(found):
    return pytest.approx((found.estimate, found.se, found.low, found.high), rel=1e-6)


def jackknife_se(value, cluster):
    everything = value(np.ones(len(cluster), dtype=bool))
    pulls = np.array([value(cluster != unit) - everything for unit in np.unique(cluster)])
    return np.sqrt((pulls**2).sum() * (1 - 1 / len(pulls)))


@every_metric
@pytest.mark.parametrize("weighted", [False, True])
def test_estimate_and_standard_error_equal_brute_force(kind, metric, weighted):
    y, p, cluster = data(kind)
    weight = np.random.default_rng(0).uniform(0.3, 3, len(y)) if weighted else np.ones(len(y))
    found = run(metric, y, p, cluster=cluster, sample_weight=weight)
    assert found.estimate == pytest.approx(truth(metric, y, p, weight), abs=1e-7)
    assert found.se == pytest.approx(
        jackknife_se(lambda rows: truth(metric, y[rows], p[rows], weight[rows]), cluster), rel=1e-4
    )


@pytest.mark.parametrize("metric", ["auc", "average_precision", "calibration_slope", "calibration_intercept", "mcc"])
@pytest.mark.parametrize("scenario", [Risks(150), Risks(120, 15, 0.8)])
def test_shortcuts_for_many_units_equal_brute_force(metric, scenario):
    y, p, cluster = data("binary", scenario)
    expected = jackknife_se(lambda rows: truth(metric, y[rows], p[rows]), cluster)
    assert run(metric, y, p, cluster=cluster).se == pytest.approx(expected, rel=2e-5)


@pytest.mark.parametrize("metric", [name for kind, name in CASES if kind == "binary"])
@pytest.mark.parametrize("scenario", [Risks(45), Risks(8, 60, 0.5), Risks(90, 3, 0.5)])
def test_compiled_resamples_equal_repeated_rows(metric, scenario):
    y, p, cluster = data("binary", scenario)
    counts = draws.multinomial_counts(1, 0, 64, np.arange(scenario.count), np.array([0, scenario.count]))
    statistic = METRICS[metric].build[Binary](Binary(y, p, threshold=THRESHOLD), Units(scenario.count, cluster))
    for lane in (0, 31, 63):
        rows = np.repeat(np.arange(len(y)), counts[cluster, lane])
        assert statistic.resampled(counts)[lane] == pytest.approx(truth(metric, y[rows], p[rows]), abs=1e-5)


@pytest.mark.parametrize("scale", [1e-16, 1e-14, 1e-12, 1e-3])
def test_scores_that_differ_in_their_last_digits_are_ranked_exactly(scale):
    rng = np.random.default_rng(0)
    y, close = rng.random(3000) < 0.4, rng.integers(-300, 300, 3000) * scale
    for scores in (rng.integers(-200, 200, 3000) / 64 + close, 0.5 + close, np.where(y, -0.0, 0.0) + (close > 0)):
        for metric in ("auc", "average_precision"):
            assert ts.interval(metric, y, scores * 3).estimate == pytest.approx(truth(metric, y, scores * 3), abs=1e-12)


def test_draws_have_the_right_distribution():
    units = np.arange(4000)
    counts = draws.poisson_counts(7, 0, 128, units)
    expected = np.diff(stats.poisson(1).cdf([-1, 0, 1, 2, 3, 4, np.inf])) * counts.size
    assert stats.chisquare(np.bincount(counts.ravel().clip(max=5)), expected).pvalue > 0.001
    assert np.corrcoef(counts.T)[np.triu_indices(128, 1)].std() == pytest.approx(4000**-0.5, rel=0.05)
    assert counts.sum(axis=0).var() == pytest.approx(4000, rel=0.35)
    assert (draws.poisson_counts(7, 64, 64, units) == counts[:, 64:]).all()
    stratified = draws.multinomial_counts(7, 0, 6400, units[:10], np.array([0, 3, 10]))
    assert (stratified[:3].sum(axis=0) == 3).all()
    assert stats.chisquare(stratified.sum(axis=1)).pvalue > 0.001


@every_metric
@pytest.mark.parametrize("method", ["auto", "bootstrap"])
def test_row_order_and_renamed_ids_change_nothing(kind, metric, method):
    y, p, cluster = data(kind)
    rng, options = np.random.default_rng(0), {"method": method, "rng": 1, "n_resamples": 200}
    order, names = rng.permutation(len(y)), np.array([f"id {number}" for number in rng.permutation(99)])
    moved = run(metric, y[order], p[order], cluster=names[cluster[order]], **options)
    assert (moved.estimate, moved.se, moved.low, moved.high) == numbers(run(metric, y, p, cluster=cluster, **options))


@pytest.mark.parametrize("prevalence", [None, 0.1])
@pytest.mark.parametrize("called", [0, 1])
def test_rounding_does_not_decide_an_mcc_that_rests_on_one_row(called, prevalence):
    """Without the one row that is called positive, the MCC is 0 / 0. Unweighted counts show that exactly."""
    y, p = np.arange(14) % 3 == 0, np.where(np.arange(14) == called, 0.8, 0.2)
    plain = ts.interval("mcc", y, p, prevalence=prevalence)
    for seed in range(12):
        weights = 1 + np.random.default_rng(seed).uniform(0, 1e-4, 14)
        found = ts.interval("mcc", y, p, prevalence=prevalence, sample_weight=weights)
        assert found.se == pytest.approx(plain.se, rel=1e-3)


@every_metric
def test_copying_rows_within_clusters_leaves_the_standard_error(kind, metric):
    y, p, cluster = data(kind)
    copied = run(metric, *(np.repeat(column, 3, axis=0) for column in (y, p)), cluster=np.repeat(cluster, 3))
    assert copied.se == pytest.approx(run(metric, y, p, cluster=cluster).se, rel=1e-4)


@every_metric
def test_scaling_weights_changes_nothing(kind, metric):
    y, p, cluster = data(kind)
    weight = np.random.default_rng(0).uniform(1, 5, len(y))
    scaled = run(metric, y, p, cluster=cluster, sample_weight=1e6 * weight)
    assert (scaled.estimate, scaled.se, scaled.low, scaled.high) == numbers(
        run(metric, y, p, cluster=cluster, sample_weight=weight)
    )


@every_metric
def test_the_bootstrap_agrees_with_the_jackknife(kind, metric):
    y, p, cluster = data(kind, type(SCENARIOS[kind])(600, 3))
    resampled = run(metric, y, p, cluster=cluster, method="bootstrap", rng=0)
    assert resampled.se == pytest.approx(run(metric, y, p, cluster=cluster).se, rel=0.08)


@pytest.mark.parametrize(("method", "name"), [("percentile", "percentile"), ("bca", "BCa")])
def test_textbook_bootstraps_equal_scipy(method, name):
    losses = np.random.default_rng(0).lognormal(size=60)
    expected = stats.bootstrap((losses,), np.mean, method=name, n_resamples=40_000, random_state=0).confidence_interval
    found = ts.interval("mean", losses, method=method, n_resamples=40_000, rng=0)
    assert (found.low, found.high) == pytest.approx(tuple(expected), rel=0.01)


def test_fixed_sites_give_the_stratified_variance():
    rng = np.random.default_rng(0)
    site = np.repeat([0, 1, 2], [10, 20, 30])
    values = rng.normal(10 * site)
    expected = sum((site == each).sum() * values[site == each].var(ddof=1) for each in range(3)) ** 0.5 / 60  # Cochran
    assert ts.interval("mean", values, site=site).se == pytest.approx(expected)
    assert ts.interval("mean", values, site=site, method="bootstrap", rng=0).se == pytest.approx(expected, rel=0.06)


def test_crossed_groupings_give_the_two_way_variance():
    table = Readers(30, 6).draw(np.random.default_rng(0))
    p, groupings = table["p"], (table["cluster"], table["crossed"], np.arange(180))
    first, second, both = (jackknife_se(lambda rows: p[rows].mean(), ids) ** 2 for ids in groupings)
    options = {"cluster": table["cluster"], "crossed": table["crossed"]}
    assert ts.interval("mean", p, **options).se == pytest.approx((first + second - both) ** 0.5)
    assert ts.interval("mean", p, **options, method="bootstrap", rng=0).se == pytest.approx(
        (first + second - both) ** 0.5, rel=0.06
    )


@pytest.mark.parametrize("metric", ["ppv", "brier", "oe_ratio", "calibration_intercept", "average_precision"])
def test_a_stated_prevalence_is_held_fixed(metric):
    y, p, cluster = data("binary", Risks(60, 10))

    def value(rows):
        share = y[rows].mean()
        return truth(metric, y[rows], p[rows], np.where(y[rows], 0.05 / share, 0.95 / (1 - share)))

    found = run(metric, y, p, cluster=cluster, prevalence=0.05)
    assert found.estimate == pytest.approx(value(slice(None)))
    assert found.se == pytest.approx(jackknife_se(value, cluster), rel=0.03)


@every_metric
@pytest.mark.parametrize("alternative", ["two-sided", "greater", "less"])
def test_a_p_value_agrees_with_its_interval(kind, metric, alternative):
    y, p, cluster = data(kind)
    other = np.where((np.arange(len(y)) % 3 == 0).reshape(-1, *[1] * (p.ndim - 1)), np.roll(p, 7, axis=0), p)
    options = {"cluster": cluster, "alternative": alternative, "threshold": THRESHOLD if kind == "binary" else None}
    found = ts.compare(metric, y, p, other, **options)
    assert found.estimate == pytest.approx(truth(metric, y, p) - truth(metric, y, other), abs=1e-7)
    assert found.significant == (not found.low <= 0 <= found.high)
    if 1e-9 < found.p_value < 0.5:
        edge = ts.compare(metric, y, p, other, confidence_level=1 - found.p_value, **options)
        assert min(abs(edge.low), abs(edge.high)) < 1e-6 * found.se


small_tables = st.lists(
    st.tuples(
        st.booleans(),
        st.sampled_from([0, 1e-9, 0.2, 0.5, 0.5, 0.7, 1]),
        st.sampled_from([0.1, 0.6, 1]),
        st.integers(0, 4),
    ),
    min_size=1,
    max_size=14,
)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(small_tables, st.booleans(), st.sampled_from(["auto", "auto", "bootstrap", "bca", "wald"]))
def test_an_interval_is_sound_or_refused_with_a_reason(rows, clustered, method):
    y, p, other, cluster = map(np.array, zip(*rows, strict=True))
    options = {
        "cluster": cluster if clustered else None,
        "method": method,
        "rng": 0,
        "n_resamples": 100,
        "threshold": 0.5,
    }
    for metric in (name for kind, name in CASES if kind == "binary"):
        least, most = METRICS[metric].range
        for call, bounds in (
            (lambda m: ts.interval(m, y, p, **options), (least, most)),
            (lambda m: ts.compare(m, y, p, other, **options), (least - most, most - least)),
        ):
            try:
                found = call(metric)
            except ts.InputError as error:
                assert len(str(error)) > 30
                continue
            assert bounds[0] <= found.low < found.high <= bounds[1] or "same value on every row" in str(found)
            assert method == "bca" or found.low <= found.estimate <= found.high
            assert np.isfinite([found.low, found.high, found.se]).all()
            assert "nan" not in str(found)


def bootstrapped(n_jobs):
    y, p, _ = data("binary", Risks(3000))
    found = ts.interval("auc", y, p, method="bootstrap", rng=5, n_jobs=n_jobs)
    return found.low, found.high


@pytest.mark.filterwarnings("ignore:.*fork")
def test_threads_and_forks_change_no_result():
    expected = bootstrapped(1)
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(bootstrapped, [1, 2, 3, -1])) == {expected}
    if "fork" in multiprocessing.get_all_start_methods():
        with multiprocessing.get_context("fork").Pool(1) as pool:
            assert pool.apply_async(bootstrapped, [2]).get(120) == expected


def test_long_columns_of_flags_are_counted_as_numpy_counts_them():
    rng = np.random.default_rng(0)
    codes, flags = rng.integers(0, 50, 200_000), rng.random(200_000) < 0.3
    assert np.array_equal(Units(60, codes).sums(flags), np.bincount(codes, flags, 60))
