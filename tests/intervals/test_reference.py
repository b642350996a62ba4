"""Agreement with R 4.2.2 on six real tables: ../shared/reference/intervals.json names the tool behind each block."""

import math

import pytest

import testsize as ts
from testsize.metrics import METRICS

TABLES = ["retinopathy", "contraception", "preterm", "immunization", "exam", "asah"]
CLUSTERED = [
    ("retinopathy", "patient"),
    ("contraception", "district"),
    ("preterm", "clinic"),
    ("immunization", "community"),
    ("immunization", "mother"),
    ("exam", "school"),
]


@pytest.fixture
def compute(real_table, r_values):
    """Runs `interval`, or `compare` for R's "difference", on a real table."""

    def run(name, model, metric, cluster=None, **options):
        table, fuller = real_table(name), "pred" if name == "exam" else "p"
        options |= {"cluster": table[cluster] if cluster else None, "threshold": r_values[name].get("threshold")}
        if model == "difference":
            return ts.compare(metric, table["y"], table[fuller], table[f"{fuller}_simple"], **options)
        return ts.interval(metric, table["y"], table[model], **options)

    return run


def cases(block):
    found = [
        (model, metric, values)
        for model, metrics in block.items()
        if model != "tool"
        for metric, values in metrics.items()
        if metric in METRICS
    ]
    assert found
    return found


def close(expected, metric=""):
    """Iterated fits are held to 1e-4."""
    return pytest.approx(expected, abs=1e-4 if metric.startswith("calibration") else 1e-6)


@pytest.mark.parametrize("name", TABLES)
def test_estimates(compute, r_values, name):
    for model, metric, value in cases(r_values[name]["point"]):
        assert compute(name, model, metric).estimate == close(value), (model, metric)


@pytest.mark.parametrize(("name", "cluster"), CLUSTERED)
def test_jackknife_standard_errors(compute, r_values, name, cluster):
    for model, metric, values in cases(r_values[name]["clustered"][cluster]["jackknife"]):
        found = compute(name, model, metric, cluster)
        assert found.estimate == close(values["estimate"]), (model, metric)
        assert found.se == close(values["se_about_estimate"], metric), (model, metric)


@pytest.mark.parametrize("name", TABLES)
def test_textbook_intervals_on_independent_rows(compute, r_values, name):
    for model, metric, values in cases(r_values[name]["unclustered"]):
        methods = {"delong" if metric == "auc" else "wald": "ci"}
        if "wilson" in values:
            methods = {"auto": "wilson", "wilson": "wilson", "exact": "clopper_pearson"}
        for method, key in methods.items():
            found = compute(name, model, metric, method=method)
            assert [found.low, found.high] == close(values[key], metric), (model, metric, method)
        if "p_value" in values:
            assert found.p_value == close(values["p_value"])


@pytest.mark.parametrize("name", [name for name in TABLES if name != "exam"])
def test_mcnemar(compute, r_values, name):
    expected, found = r_values[name]["unclustered"]["difference"]["mcnemar"], compute(name, "difference", "accuracy")
    assert (found.wins, found.losses) == (expected["only_p_correct"], expected["only_p_simple_correct"])
    assert found.mcnemar_p_value == pytest.approx(expected["exact_p_value"])


@pytest.mark.parametrize(("name", "cluster"), CLUSTERED)
def test_textbook_intervals_on_clusters(compute, r_values, name, cluster):
    blocks = r_values[name]["clustered"][cluster]
    for model, metric, values in cases(blocks["sandwich"]):
        assert compute(name, model, metric, cluster, method="wald").se == close(values["CR1"]["se"], metric), metric
    if name == "exam":
        return
    for model in ("p", "p_simple", "difference"):
        assert compute(name, model, "auc", cluster, method="delong").se == close(blocks["obuchowski"][model]["se"])
    for model, metric, values in cases(blocks["survey"]):
        if "domain" in values:
            found = compute(name, model, metric, cluster, method="exact")
            assert [found.low, found.high] == close(values["domain"]["beta"]), (model, metric)


def test_raw_scores_with_ties(real_table, r_values):
    table, expected = real_table("asah"), r_values["asah"]["raw_scores"]
    for score in ("s100b", "wfns"):
        found = ts.interval("auc", table["y"], table[score], method="delong")
        assert [found.low, found.high] == close(expected[score]["ci"])
    found = ts.compare("auc", table["y"], table["s100b"], table["wfns"], method="delong")
    assert found.p_value == close(expected["first_minus_second"]["p_value"])


@pytest.mark.parametrize("model", ["p", "p_simple"])
@pytest.mark.parametrize(("name", "cluster"), [("preterm", None), ("contraception", None), ("immunization", "mother")])
def test_sites_by_reml(real_table, r_values, name, cluster, model):
    table, block = real_table(name), r_values[name]["per_site_auc"]
    expected = block[model]
    given = {
        "site": table[block["site_column"]],
        "cluster": table[cluster] if cluster else None,
        "min_events": expected["min_events_and_nonevents"],
    }
    found = ts.new_site("auc", table["y"], table[model], method="reml", **given)
    riley = ts.new_site("auc", table["y"], table[model], method="reml_riley", **given)
    scale = expected["auc_scale"]
    assert found.sites_used == expected["sites_used"]
    assert (found.between_sd**2, 100 * found.i_squared) == pytest.approx(
        (expected["tau2"], expected["I2_percent"]), abs=1e-4
    )
    assert [found.estimate, found.average.low, found.average.high] == close([scale["estimate"], *scale["ci"]])
    assert [found.low, found.high] == close(scale["prediction_interval_df_k_minus_1"])
    assert [riley.low, riley.high] == close(scale["prediction_interval_df_k_minus_2"])
    own = {site.name: site for site in found.sites}
    for site in expected["sites"]:
        assert (own[site["site"]].left_out is None) == ("left_out" not in site)
        if "left_out" not in site:
            result = own[site["site"]].result
            assert (result.estimate, result.se) == close((site["auc"], math.sqrt(site["variance"])))
