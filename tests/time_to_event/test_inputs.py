"""Status codes, follow-up and horizons as users give them, right and wrong."""

import numpy as np
import pandas as pd
import pytest

import testsize as ts


@pytest.fixture(scope="module")
def table(cohort):
    return cohort(400)


def auc(table, status=None, p=None, metric="auc", **options):
    given = {"follow_up": table.months, "horizon": 20} | options
    return ts.interval(metric, table.status if status is None else status, table.p if p is None else p, **given)


@pytest.mark.parametrize(
    ("labels", "options"),
    [
        ((False, True), {}),
        ((1, 2), {"pos_label": 2}),
        ((1, 2), {"censored": 1}),
        ((1, 2), {"pos_label": "2", "censored": ["1"]}),
        ((2, 1), {"pos_label": 1, "censored": 2}),
        ((1, 0), {"censored": 1}),
        ((1, 0), {"pos_label": 0}),
        (("alive", "dead"), {"pos_label": "dead"}),
        (("0", "1"), {}),
    ],
)
def test_every_coding_of_the_status_gives_one_result(table, labels, options):
    assert auc(table, table.status.map(dict(enumerate(labels))), **options).low == auc(table).low


def test_several_labels_may_mean_censored(table):
    status = np.where(table.status == 1, "relapse", np.where(table.sex == "F", "lost", "study ended"))
    assert auc(table, status, pos_label="relapse", censored=["lost", "study ended"]).low == auc(table).low
    competing = auc(table, status, pos_label="relapse", censored="lost")
    assert competing.scored.follow_up.competing == ((status == "study ended") & (table.months <= 20)).sum()
    assert "'study ended' had a competing event" in str(competing)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda t: {"follow_up": t.months - 3}, r"follow_up has \d+ negative values, down to -2"),
        (lambda t: {"follow_up": t.months.replace(5, np.inf)}, "infinite value"),
        (lambda t: {"follow_up": t.months.replace(5, np.nan)}, r"follow_up has \d+ missing values"),
        (lambda t: {"follow_up": t.months[:10].to_numpy()}, "400 rows but follow_up has 10"),
        (lambda t: {"follow_up": "months"}, "each row's time, not the name"),
        (lambda t: {"follow_up": pd.to_timedelta(t.months, unit="D")}, "durations.*number of days"),
        (lambda t: {"follow_up": pd.Timestamp("2020") + pd.to_timedelta(t.months, unit="D")}, "dates.*number of days"),
        (lambda t: {"follow_up": t.status, "status": t.months}, "swap them"),
        (lambda t: {"follow_up": None}, "horizon needs .* follow_up"),
        (lambda t: {"follow_up": None, "horizon": None, "censored": 0}, "censored is for a time to an event"),
        (lambda t: {"follow_up": None, "horizon": None, "censoring_by": t.site}, "censoring_by is for a time"),
        (lambda t: {"follow_up": None, "horizon": None, "metric": "uno_c"}, "Give follow_up and horizon"),
        (lambda t: {"horizon": None}, "follow_up needs horizon.*runs from 1 to"),
        (lambda t: {"horizon": 0}, "horizon must be above 0"),
        (lambda t: {"horizon": "5 years"}, "horizon must be a finite number"),
        (lambda t: {"horizon": 609}, "beyond all follow-up, so nobody is left at risk.*same units"),
        (lambda t: {"follow_up": t.months * 30}, "No event happened by the horizon 20.*same units"),
        (lambda t: {"horizon": 20 / 12}, "seems to be in other units"),
        (lambda t: {"status": t.status + 1}, "labels 1 and 2.*pos_label=2 and censored=1"),
        (lambda t: {"status": t.status + 1, "pos_label": 1}, "which means censored"),
        (
            lambda t: {"status": t.status + 1, "pos_label": 1, "censored": 0},
            "censored names 0, but status has the labels",
        ),
        (lambda t: {"status": t.status * (1 + (t.sex == "F"))}, "pos_label=1 and censored=0.*competing events"),
        (lambda t: {"pos_label": 1, "censored": 1}, "both name 1"),
        (lambda t: {"status": t.status.rename("CNSR")}, "named for censoring"),
        (lambda t: {"metric": "rmse"}, "With follow_up, give the status as y"),
        (lambda t: {"outcome": "continuous"}, "follow_up makes the outcome a time to an event"),
        (lambda t: {"prevalence": 0.1}, "prevalence has no form for a time to an event"),
        (lambda t: {"method": "delong"}, "does not allow for censoring"),
        (lambda t: {"cluster": t.patient, "unit": "cluster_mean"}, "needs the outcome to belong to the cluster"),
    ],
)
def test_bad_input_names_its_cause(table, change, message):
    with pytest.raises(ts.InputError, match=message):
        auc(table, **change(table))


def test_a_model_that_is_far_too_gloomy_can_still_be_scored(table):
    found = auc(table, metric="oe_ratio", horizon=20 / 12, pred_kind="probabilities")
    assert found.high < 0.25


@pytest.mark.parametrize("metric", ["auc", "harrell_c", "brier"])
def test_survival_probabilities_get_a_hint_and_no_flip(table, metric):
    right, reversed_ = auc(table, metric=metric), auc(table, p=1 - table.p, metric=metric)
    assert "survival probabilities, give 1 - pred" in str(reversed_) and "survival" not in str(right)
    assert metric == "brier" or reversed_.estimate == pytest.approx(1 - right.estimate)


def test_counts_add_up_and_a_row_censored_at_the_horizon_is_at_risk():
    time, status = [1, 2, 3, 5, 5, 5, 7, 9, 2], [1, 0, 2, 1, 0, 2, 1, 0, 1]
    found = ts.interval("brier", status, np.linspace(0.9, 0.1, 9), follow_up=time, horizon=5, pos_label=1)
    counts = {"horizon": 5, "events": 3, "competing": 2, "censored": 1, "at_risk": 3}
    assert found.to_dict()["scored"]["follow_up"] == counts
    assert "3 events, 2 competing events, 1 censored and 3 still at risk" in str(found)
    assert "Only 3 rows reached the horizon" in str(found)


def test_follow_up_that_ends_at_the_horizon_in_32_bits(table):
    capped = table.assign(months=(table.months * 0.035).clip(upper=0.7), status=table.status * (table.months <= 20))
    assert auc(capped, follow_up=capped.months.astype("float32"), horizon=0.7).low == pytest.approx(auc(table).low)


@pytest.mark.parametrize("metric", ["auc", "scaled_brier"])
def test_a_horizon_at_the_very_end_leaves_too_few_at_risk(table, metric):
    last = table.months == table.months.max()
    with pytest.raises(ts.UndefinedMetricError, match="two independent units with rows still at risk at the horizon"):
        auc(table, table.status.mask(last, 0), metric=metric, horizon=table.months.max())
    with pytest.raises(ts.UndefinedMetricError, match="nobody is left at risk"):
        auc(table, table.status.mask(last, 1), metric=metric, horizon=table.months.max())
    assert auc(table, table.status.mask(last, 1), metric="harrell_c", horizon=table.months.max()).low > 0.5


def test_raw_scores_get_a_note_about_the_horizons_units(table):
    assert "Check that both are in the same units" in str(auc(table, p=table.p * 9, horizon=20 / 12))
    assert "same units" not in str(auc(table, p=table.p * 9))


def test_a_proportion_shows_no_raw_counts(table):
    """They would leave out the censored rows, and so disagree with the estimate."""
    assert auc(table, metric="ppv").denominator is None
    found = ts.compare("accuracy", table.status, table.p, table.p_simple, follow_up=table.months, horizon=20)
    with pytest.raises(ts.InputError, match="McNemar"):
        _ = found.mcnemar_p_value


def test_a_clusters_predictions_can_be_averaged(table):
    twice = pd.concat(
        [table.assign(p=table.p * share, patient=table.index) for share in (0.99, 1.01)], ignore_index=True
    )
    found = auc(twice, metric="brier", cluster=twice.patient, unit="cluster_mean")
    assert found.low == pytest.approx(auc(table, metric="brier").low)
