"""Agreement with riskRegression and survival. time_to_event.R has the call behind each value."""

import pytest


@pytest.mark.against("events_by_horizon")
def test_events_are_counted_up_to_the_horizon(table, r):
    assert table.result("p", "auc").events == r


@pytest.mark.against("censored_errors")
def test_standard_errors_on_independent_rows(table, r):
    """concordance() lacks the factor n / (n - 1). Score() gives our Brier error once ties are broken, events first."""
    assert {key: table.result(*key.split("/"), method="wald").se for key in r} == pytest.approx(r, rel=0.01)


@pytest.mark.against("refitted_jackknife")
def test_standard_errors_of_clusters(table, r):
    """R fits the censoring weights again without each cluster, and we follow their change to the first order."""
    found = {key: table.result(*key.split("/"), {"cluster": table.about["cluster"]}).se for key in r}
    assert found == pytest.approx(r, rel=0.005)


@pytest.mark.against("censoring_by_group")
def test_censoring_that_differs_between_groups(table, r):
    found = {key: table.result(*key.split("/"), {"censoring_by": table.about["censoring_by"]}).estimate for key in r}
    assert found == pytest.approx(r)
