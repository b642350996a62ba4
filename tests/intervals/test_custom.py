"""A user's own metric, on threads and on a Dask cluster."""

import os
import pickle
from functools import partial

import joblib
import numpy as np
import pytest
from sklearn.metrics import mean_absolute_error, roc_auc_score

import testsize as ts
from benchmarks.scenarios import Risks
from testsize.metrics import METRICS

TABLE = Risks(25, 8).draw(np.random.default_rng(0))
Y, P, CLUSTER = TABLE["y"], TABLE["p"], TABLE["cluster"]


def absolute_error(y, pred, sample_weight=None):
    return np.average(abs(y - pred), weights=sample_weight)


def test_a_function_gets_the_jackknife_of_the_built_in_metric():
    own, built_in = (ts.interval(metric, Y, P, cluster=CLUSTER, n_resamples=200) for metric in (roc_auc_score, "auc"))
    assert (own.metric, own.estimate, own.se) == (
        "roc_auc_score",
        pytest.approx(built_in.estimate),
        pytest.approx(built_in.se),
    )


def test_weights_reach_the_function_or_are_refused():
    weight = 1 + CLUSTER % 3
    assert ts.interval(absolute_error, Y, P, sample_weight=weight).estimate == pytest.approx(
        mean_absolute_error(Y, P, sample_weight=weight)
    )
    with pytest.raises(ts.InputError, match="sample_weight argument"):
        ts.interval(lambda y, pred: 0.5, Y, P, sample_weight=weight)


def test_functions_compare():
    own, built_in = (ts.compare(metric, Y * 1.0, P, TABLE["p2"], cluster=CLUSTER) for metric in (absolute_error, "mae"))
    assert own.se == pytest.approx(built_in.se)


@pytest.mark.parametrize("rows", [301, 2001])
def test_a_median_is_resampled_since_the_jackknife_fails_it(rows):
    found = [
        ts.interval(np.median, np.random.default_rng(seed).normal(size=rows), n_resamples=300) for seed in range(6)
    ]
    expected = (np.pi / 2 / rows) ** 0.5  # the large-sample standard error of a normal median
    assert np.median([each.se for each in found]) == pytest.approx(expected, rel=0.3)
    assert min(each.se for each in found) > expected / 2


def test_a_built_in_metric_is_still_one_on_another_machine():
    assert all(pickle.loads(pickle.dumps(metric)).declared for metric in METRICS.values())


@pytest.mark.filterwarnings("ignore")
def test_workers_change_no_result_even_if_one_is_lost(tmp_path):
    distributed = pytest.importorskip("distributed")
    marker, parent = tmp_path / "a worker died", os.getpid()
    run = partial(ts.interval, y=Y, pred=P, cluster=CLUSTER, method="bootstrap", n_resamples=200, rng=3)
    expected = run(absolute_error)
    assert run(absolute_error, n_jobs=3) == expected

    def fragile(y, pred):
        if os.getpid() != parent and not marker.exists():
            marker.touch()
            os._exit(1)
        return np.average(abs(y - pred))

    plan = ts.plan("auc", expected=0.8, prevalence=0.3, margin=0.08)
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(**options) as cluster, distributed.Client(cluster), joblib.parallel_config("dask"):
        found, simulated = run(fragile), plan.assure(n_simulations=200, rng=1)
    assert simulated.to_dict() == plan.assure(n_simulations=200, rng=1).to_dict()
    assert marker.exists()
    assert (found.low, found.high) == (expected.low, expected.high)


def test_pos_label_tells_a_function_which_class_is_the_event():
    labels = np.where(Y, "case", "control")  # scikit-learn alone would take the later name as the event
    found = ts.interval(roc_auc_score, labels, P, cluster=CLUSTER, pos_label="case", n_resamples=200)
    assert found.estimate == pytest.approx(roc_auc_score(Y, P))


def test_a_threshold_that_a_function_would_never_see_is_refused():
    with pytest.raises(ts.InputError, match="Leave out threshold"):
        ts.interval(absolute_error, Y, P, threshold=0.3)
