"""Agreement with R for binary and continuous outcomes. intervals.R has the call behind each value."""

import math

import pytest

import testsize as ts


def close(expected, metric=""):
    """Iterated fits, and the jackknife's one step from them, are held to a little less."""
    return pytest.approx(expected, rel=1e-4 if metric.startswith("calibration") else 1e-6, abs=1e-9)


def cases(by_model):
    return [(model, metric, value) for model, own in by_model.items() for metric, value in own.items()]


@pytest.mark.against("estimates")
def test_estimates(table, r):
    """This takes in the tables with a time to an event too."""
    assert {key: table.result(*key.split("/")).estimate for key in r} == close(r)


@pytest.mark.against("estimates")
def test_estimates_in_a_design(table, design, r):
    assert {key: table.result(*key.split("/"), design).estimate for key in r} == close(r)


@pytest.mark.against("jackknife")
def test_jackknife_standard_errors(table, design, r):
    for key, se in r.items():
        model, metric = key.split("/")
        # At fixed sites, survey gives a missing cluster's weight to the rest of its site, and we centre each site's
        # influence values. The two agree to the first order.
        expected = pytest.approx(se, rel=0.005) if "site" in design else close(se, metric)
        assert table.result(model, metric, design).se == expected, key


@pytest.mark.against("textbook")
def test_textbook_intervals_on_independent_rows(table, r):
    for model, metric, by_method in cases(r):
        for method, limits in by_method.items():
            found = table.result(model, metric, method=method)
            assert [found.low, found.high] == close(limits, metric), (model, metric, method)


@pytest.mark.against("paired")
def test_paired_t_and_delong_tests(table, r):
    for metric, test in r.items():
        found = table.result("difference", metric, method="delong" if metric == "auc" else "wald")
        assert [found.low, found.high, found.p_value] == close([*test["limits"], test["p_value"]]), metric


@pytest.mark.against("mcnemar")
def test_mcnemar(table, r):
    found = table.result("difference", "accuracy")
    assert {"wins": found.wins, "losses": found.losses, "p_value": found.mcnemar_p_value} == close(r)


@pytest.mark.against("sandwich")
def test_cluster_robust_standard_errors(table, design, r):
    for model, metric, se in cases(r):
        assert table.result(model, metric, design, method="wald").se == close(se, metric), (model, metric)


@pytest.mark.against("obuchowski")
def test_obuchowskis_standard_errors(table, design, r):
    assert {model: table.result(model, "auc", design, method="delong").se for model in r} == close(r)


@pytest.mark.against("korn_graubard")
def test_korn_and_graubards_intervals(table, design, r):
    for model, metric, limits in cases(r):
        found = table.result(model, metric, design, method="exact")
        assert [found.low, found.high] == close(limits), (model, metric)


@pytest.mark.against("flexible_calibration")
def test_flexible_calibration(table, r):
    """Our spline is fitted on bins of the log odds, and R's on the rows."""
    assert {metric: table.result("p", metric).estimate for metric in r} == pytest.approx(r, abs=2e-4)


@pytest.mark.against("operating_points")
def test_operating_points(table, r):
    for model, own in r.items():
        found = {
            "specificity_at_sensitivity_90": table.result(model, "specificity", at_sensitivity=0.9).estimate,
            "sensitivity_at_specificity_90": table.result(model, "sensitivity", at_specificity=0.9).estimate,
        }
        assert found == close(own), model


@pytest.mark.against("raw_scores")
def test_raw_scores_with_ties(table, r):
    y, scores = table.rows["y"], [table.rows[name] for name in table.about["scores"]]
    for score in scores:
        found = ts.interval("auc", y, score, method="delong")
        assert [found.low, found.high] == close(r["limits"][score.name])
    found = ts.compare("auc", y, *scores, method="delong")
    assert [found.low, found.high, found.p_value] == close([*r["difference"]["limits"], r["difference"]["p_value"]])


@pytest.mark.against("raw_scores")
def test_procs_paired_size_depends_on_which_model_is_named_first_and_ours_does_not(table, r):
    scores = [table.rows[name] for name in table.about["scores"]]
    pilots = [ts.compare("auc", table.rows["y"], *pair) for pair in (scores, scores[::-1])]
    theirs, ours = ([ts.plan(pilot=p, power=0.9, method=m).rows for p in pilots] for m in ("obuchowski", "delong"))
    assert theirs == [math.ceil(rows) for rows in r["rows_for_90_power"]]
    assert theirs[0] != theirs[1] and ours[0] == ours[1]
    simulated = ts.plan(pilot=pilots[0], rows=ours[0], n_simulations=1000, rng=0).assurance
    assert simulated.chance == pytest.approx(0.9, abs=0.04)


@pytest.mark.parametrize("method", ["reml", "reml_riley"])
@pytest.mark.against("pooled_sites")
def test_sites_by_reml(table, r, method):
    roles = {role: table.rows[name] for role, name in table.about["sites"].items()}
    for model, own in r.items():
        found = ts.new_site(
            "auc", table.rows["y"], table.rows[model], method=method, min_events=own["min_events"], **roles
        )
        used = {str(site.name): [site.result.estimate, site.result.se] for site in found.sites if not site.left_out}
        assert used == {name: close(values) for name, values in own["sites"].items()}
        assert (found.between_sd**2, found.i_squared) == pytest.approx((own["tau2"], own["i_squared"]), abs=1e-6)
        assert [found.estimate, found.average.low, found.average.high] == pytest.approx(own["average"], abs=1e-6)
        assert [found.low, found.high] == pytest.approx(own[method], abs=1e-6)
