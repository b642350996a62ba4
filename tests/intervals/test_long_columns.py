"""Long columns take other paths than short ones, which must give the same results."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy.special import expit
from sklearn.metrics import average_precision_score

import testsize as ts
from testsize.inputs.distinct import dictionary_encoded
from testsize.inputs.outcomes import Binary
from testsize.intervals.design import Design
from testsize.metrics import METRICS, units
from testsize.metrics.estimands import Estimand, Gap
from testsize.metrics.ranking import AveragePrecision, falling_order
from testsize.support import arrays

ROWS = arrays.WORTH_COMPILING + 77


@pytest.mark.parametrize("distinct", [1, 7, 10_000, 50_000])
def test_tied_scores_fall_in_the_order_of_a_stable_sort_with_events_first(distinct):
    random = np.random.default_rng(distinct)
    scores = random.choice(np.r_[0.0, -0.0, random.normal(size=distinct - 1)], ROWS)
    events = random.random(ROWS) < 0.3
    order, event, tied = falling_order(scores, events)
    assert np.array_equal(order, np.lexsort((~events, -scores)))
    assert np.array_equal(event, events[order])
    assert np.array_equal(tied, np.r_[np.diff(scores[order]) == 0, False])


@pytest.mark.parametrize("clusters", [5, 300, 4000, None])
@pytest.mark.parametrize("decimals", [3, 15])
def test_average_precision_without_a_unit_is_scikit_learns(clusters, decimals):
    """There are enough events for several stretches of the series, and some rows are heavy."""
    random, rows = np.random.default_rng(3), 12_000
    p, weight = random.random(rows).round(decimals), random.lognormal(0, 1.5, rows)
    y, unit = random.random(rows) < p, np.arange(rows) if clusters is None else random.permutation(rows) % clusters
    statistic = AveragePrecision(Binary(y, p, weight=weight), units.Units(clusters or rows, clusters and unit))
    chosen = np.unique(unit[[*np.argsort(-p)[[0, 1, 20, -1]], weight.argmax(), *range(5)]])
    expected = [average_precision_score(y[unit != u], p[unit != u], sample_weight=weight[unit != u]) for u in chosen]
    assert statistic.leave_one_out()[chosen] == pytest.approx(expected, abs=2e-9)


@pytest.mark.parametrize(
    "texts",
    [
        ["a", "b", "", "ab"],
        ["12345678", "123456789", "1234567", "12345678abcdefgh", "12345678abcdefgi", "é", "e\u0301", "a\0b", "a\0c"],
        [f"donor-{number}" for number in range(60_000)],
        ["short", "long" * 500],
        [""],
    ],
    ids=["brief", "alike", "many", "uneven", "empty"],
)
def test_texts_are_told_apart_as_arrow_does(texts):
    assert arrays.kernel_pays(ROWS)
    column = pa.array(texts).take(np.random.default_rng(0).integers(len(texts), size=ROWS + 9))
    for values in (pa.chunked_array([column[9:]]), pa.chunked_array([column[:50], column[50:]])):
        found, expected = dictionary_encoded(values), values.combine_chunks().dictionary_encode()
        assert found.dictionary.to_pylist() == expected.dictionary.to_pylist()
        assert found.indices.equals(expected.indices)


@pytest.mark.parametrize("prefix", ["d", "dönor "])
def test_every_form_of_text_ids_gives_the_interval_of_their_numbers(prefix):
    random = np.random.default_rng(1)
    donor, score = random.integers(1, 30_000, size=ROWS), random.random(ROWS)
    names = np.char.add(prefix, donor.astype(str))
    gappy = np.where(np.arange(ROWS) == 5, None, names)
    expected = ts.interval("mean", score, cluster=donor)
    for ids in (names, np.repeat(names, 2)[::2], names.astype(object), pd.Series(names, dtype="string[pyarrow]")):
        found = ts.interval("mean", score, cluster=ids)
        assert (found.clusters, found.se) == (expected.clusters, pytest.approx(expected.se, rel=1e-12))
    assert ts.interval("mean", score, cluster=gappy, nan_policy="omit").dropped == 1


def test_a_report_is_the_same_in_one_thread_and_with_numpys_sums(monkeypatch):
    random = np.random.default_rng(2)
    p = expit(random.normal(-1, 1, 2 * ROWS + 3000))
    table = {"y": random.random(len(p)) < p, "p": p, "donor": random.integers(300, size=len(p))}
    table["sex"] = random.integers(2, size=len(p))

    def numbers(n_jobs):
        report = ts.evaluate(table, y="y", pred="p", cluster="donor", by="sex", threshold=[0.2, 0.4], n_jobs=n_jobs)
        return report.to_frame()[["estimate", "low", "high"]].to_numpy()

    compiled = numbers(2)
    assert np.array_equal(compiled, numbers(1))
    monkeypatch.setattr(arrays, "WORTH_COMPILING", np.inf)
    monkeypatch.setattr(units, "BLOCK", np.inf)
    assert compiled == pytest.approx(numbers(1), rel=1e-9)


@pytest.mark.parametrize(
    "metric",
    [
        "accuracy",
        "sensitivity",
        "ppv",
        "f1",
        "mcc",
        "net_benefit",
        "auc",
        "average_precision",
        "calibration_slope",
        "ici",
    ],
)
def test_independent_rows_are_as_clusters_of_one(metric):
    """Rows as units take short cuts, in a subgroup's gap too, and the same rows named as clusters do not."""
    random, rows = np.random.default_rng(4), 500 if metric != "ici" else 60_000  # so that no row is notable
    p = expit(random.normal(-0.5, 1, rows))
    sample, group = Binary(random.random(rows) < p, p, "probabilities", threshold=0.4), random.random(rows) < 0.2
    gap = Gap(METRICS[metric], [sample.take(group), sample.take(~group)], (units.Subset(group), units.Subset(~group)))
    alone, named = units.Units(rows), units.Units(rows, np.arange(rows))
    for estimand in (gap, Estimand(METRICS[metric], [sample]))[: 2 - (metric in ("auc", "ici"))]:  # own formulas
        quick, slow = (Design([each]).spread([estimand.on(each)]) for each in (alone, named))
        assert quick == pytest.approx(slow, rel=1e-6)
