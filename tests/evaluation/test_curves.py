import numpy as np
import pytest
from scipy.special import expit, ndtr, ndtri
from sklearn.metrics import roc_curve

import testsize as ts
from testsize.evaluation import curves


def report_on(y, p, cluster):
    return ts.evaluate({"y": y, "p": p, "id": cluster}, y="y", pred="p", cluster="id", metrics="auc")


def test_the_roc_line_is_scikit_learns():
    table = ts.example()
    report = report_on(table["y"], table["p"], table["donor"])
    found = report.curves["roc"]
    points = np.c_[roc_curve(table["y"], table["p"], drop_intermediate=False)[:2]]
    assert {tuple(point) for point in np.c_[found.x, found.y].round(9)} <= {tuple(point) for point in points.round(9)}


def test_bands_hold_the_binormal_truth(assert_covers):
    """Half the donors are cases, whose scores lie 1.5 SD higher; `p` is the exact posterior."""
    truths = {
        "roc": lambda x: ndtr(1.5 + ndtri(x)),
        "precision_recall": lambda x: x / (x + ndtr(ndtri(x) - 1.5)),
        "calibration": lambda x: x,
        "decision": lambda x: (
            (ndtr(0.75 - np.log(x / (1 - x)) / 1.5) - ndtr(-0.75 - np.log(x / (1 - x)) / 1.5) * x / (1 - x)) / 2
        ),
    }
    rng, donor, held = np.random.default_rng(0), np.arange(600) // 6, {name: [] for name in truths}
    for _ in range(200):
        y = (rng.random(100) < 0.5)[donor]
        score = 1.5 * y + 0.8 * rng.normal(size=100)[donor] + 0.6 * rng.normal(size=600)
        report = report_on(y, expit(1.5 * score - 1.125), donor)
        for name, truth in truths.items():
            band = curves.curve_of(name, report.study, 0, 0.95)
            inside = (band.x > 0.05) & (band.x < 0.95) & np.isfinite(band.low)
            values = truth(band.x[inside])
            held[name].append(np.mean((band.low[inside] <= values) & (values <= band.high[inside])))
    for name, shares in held.items():
        assert 0.92 < np.mean(shares) < 0.99, name
    # A study's points miss together, so they count as the independent runs that would be as precise.
    by_study = np.mean(list(held.values()), axis=0)
    share = by_study.mean()
    assert_covers(share, share * (1 - share) / by_study.var() * len(by_study))


def test_figures_stay_small_however_many_rows():
    rng = np.random.default_rng(0)
    p = rng.random(100_000)
    figures = report_on(rng.random(len(p)) < p, p, rng.integers(0, 500, len(p))).figures()
    assert set(figures) == {"roc", "precision_recall", "calibration", "decision"}
    assert all(sum(len(trace.x) for trace in figure.data) < 500 for figure in figures.values())


def test_bands_hold_their_curves_at_a_stated_prevalence():
    curves = ts.evaluate(ts.example(), y="y", pred="p", cluster=None, prevalence=0.1).curves
    for curve in curves.curves["p"].values():
        banded = np.isfinite(curve.low)
        assert banded.sum() > 15
        assert (curve.low[banded] - 1e-9 <= curve.y[banded]).all()
        assert (curve.y[banded] <= curve.high[banded] + 1e-9).all()


@pytest.mark.parametrize("seed", range(6))
def test_a_weighted_roc_band_does_not_depend_on_the_order_of_rows(seed):
    random = np.random.default_rng(seed)
    p = random.random(60).round(2)
    table = {"y": random.random(60) < p, "p": p, "w": random.lognormal(0, 0.5, 60)}
    forwards, backwards = (
        ts.evaluate(each, y="y", pred="p", cluster=None, sample_weight="w", metrics="auc").curves["roc"]
        for each in (table, {name: column[::-1] for name, column in table.items()})
    )
    assert np.diff(forwards.x).min() >= 0
    assert np.c_[forwards.low, forwards.high] == pytest.approx(np.c_[backwards.low, backwards.high], nan_ok=True)
