"""Sizes from pmvalsampsize, presize, pROC and epiR, under the matching named method."""

import json
import math
from pathlib import Path

import pytest
import scipy.stats

import testsize as ts
from testsize.intervals.sequential import spent_tails

CASES = {
    function: [(case["given"], case["answer"]) for case in cases]
    for file in ("sizes.json", "riley_sizes.json")
    for function, cases in json.loads(Path(__file__).with_name(file).read_text())["values"].items()
}


def cases_of(*functions):
    return pytest.mark.parametrize(("given", "answer"), [case for function in functions for case in CASES[function]])


def risks_of(given):
    return (
        "beta({}, {})".format(*given["lpbeta"])
        if "lpbeta" in given
        else "logit_normal({}, {})".format(*given["lpnormal"])
    )


@cases_of("pmvalsampsize")
def test_pmvalsampsize(given, answer):
    def rows(metric, width, **stated):
        return ts.plan(metric, margin=width / 2, method="riley", **stated).rows

    prevalence = given["prevalence"]
    # It raises the standard error of log(O/E) in steps of 0.0001, and so stops a little short.
    oe = rows("oe_ratio", given.get("oeciwidth", 0.2), prevalence=prevalence, expected=given.get("oe"))
    assert answer["O/E"] <= oe <= 1.004 * answer["O/E"] + 1
    # It averages over a million simulated risks, where we integrate.
    slope = rows("calibration_slope", given.get("csciwidth", 0.2), risks=risks_of(given))
    assert slope == pytest.approx(answer["C-slope"], rel=0.005)
    auc = rows("auc", given.get("cstatciwidth", 0.1), expected=given["cstatistic"], prevalence=prevalence)
    assert auc == pytest.approx(answer["C statistic"], abs=1)


def test_pmvalsampsizes_measures_at_a_threshold():
    given, answer = CASES["pmvalsampsize"][0]
    stated = {"risks": risks_of(given), "threshold": given["threshold"]}
    standardised = ts.plan("net_benefit", prevalence=0.43, margin=0.1 * 0.43, method="riley", **stated)
    assert standardised.rows == pytest.approx(answer["St Net Benefit"], rel=0.01)
    for name in ("Accuracy", "Specificity", "Recall", "Precision", "NPV"):  # the manual says why F1 differs
        assert ts.plan(name, margin=0.05, method="wald", **stated).rows == pytest.approx(answer[name], rel=0.01)


def test_pmvalsampsizes_net_benefit_from_stated_rates():
    """From R's release 0.1.0, since Python's fails on these arguments:

    pmvalsampsize("b", prevalence = 0.43, cstatistic = 0.77, lpbeta = c(1.33, 1.75), sensitivity = 0.88,
                  specificity = 0.5, threshold = 0.3)
    """
    stated = {"prevalence": 0.43, "sensitivity": 0.88, "specificity": 0.5, "threshold": 0.3}
    found = ts.plan("net_benefit", margin=0.1 * 0.43, method="riley", **stated)
    assert (found.rows, found.expected) == (276, pytest.approx(0.2562571))


def test_pmvalsampsizes_own_example_contradicts_itself():
    with pytest.raises(ts.InputError, match=r"0\.018.*0\.052"):
        ts.plan("calibration_slope", risks="logit_normal(-5, 2.5)", prevalence=0.018, margin=0.1)


# What presize 0.3.7 answers to each call, as `n` or `ntot`. No script makes these: README.md says why.
PRESIZE = {
    'prec_prop(0.9, conf.width = 0.05, method = "wald")': (553.17, "accuracy", 0.9, 0.05, "wald", {}),
    'prec_prop(0.9, conf.width = 0.05, method = "wilson")': (556.08, "accuracy", 0.9, 0.05, "wilson", {}),
    'prec_prop(0.9, conf.width = 0.05, method = "exact")': (592.19, "accuracy", 0.9, 0.05, "exact", {}),
    'prec_prop(0.99, conf.width = 0.02, method = "wilson")': (453.87, "accuracy", 0.99, 0.02, "wilson", {}),
    'prec_prop(0.5, conf.width = 0.1, conf.level = 0.9, method = "wilson")': (
        267.85, "accuracy", 0.5, 0.1, "wilson", {"confidence_level": 0.9}
    ),
    'prec_sens(0.85, prev = 0.1, conf.width = 0.1, method = "wilson")': (
        1956.97, "sensitivity", 0.85, 0.1, "wilson", {"prevalence": 0.1}
    ),
    'prec_spec(0.95, prev = 0.3, conf.width = 0.06, method = "exact")': (
        338.75, "specificity", 0.95, 0.06, "exact", {"prevalence": 0.3}
    ),
    "prec_auc(0.74, prev = 0.5, conf.width = 0.1)": (374.64, "auc", 0.74, 0.1, "hanley_mcneil", {"prevalence": 0.5}),
    "prec_auc(0.8, prev = 0.018, conf.width = 0.1)": (6113.06, "auc", 0.8, 0.1, "hanley_mcneil", {"prevalence": 0.018}),
    "prec_mean(0.15, sd = 0.2, conf.width = 0.02)": (1539.005, "mean", 0.15, 0.02, "wald", {"sd": 0.2}),
    "prec_mean(5, sd = 2, conf.width = 1.9)": (19.49, "mean", 5, 1.9, "wald", {"sd": 2}),
}  # fmt: skip


@pytest.mark.parametrize("call", PRESIZE)
def test_presizes_sizes(call):
    rows, metric, expected, width, method, more = PRESIZE[call]
    assert ts.plan(metric, expected=expected, margin=width / 2, method=method, **more).rows == math.ceil(rows)


def test_presizes_widths():
    """prec_prop(0.85, n = 200, method = "wilson") and prec_auc(0.9, prev = 0.2, n = 500)"""
    assert ts.plan("accuracy", expected=0.85, rows=200, method="wilson").width == pytest.approx(0.09891986)
    found = ts.plan("auc", expected=0.9, prevalence=0.2, rows=500, method="hanley_mcneil")
    assert found.width == pytest.approx(0.08294608)


@cases_of("power.roc.test")
def test_procs_test_against_chance(given, answer):
    stated = {"expected": given["auc"], "bound": 0.5, "alternative": "two-sided", "method": "obuchowski"}
    if "power" in given:
        found = ts.plan("auc", prevalence=1 / (1 + given["kappa"]), power=given["power"], **stated)
        assert found.rows == math.ceil(answer["rows"])
    else:
        found = ts.plan("auc", prevalence=given["ncases"] / answer["rows"], rows=answer["rows"], **stated)
        assert found.power == pytest.approx(answer["power"], abs=1e-6)


@cases_of("epi.ssclus1estb", "epi.ssclus1estc")
def test_epirs_clusters(given, answer):
    size, sd = given["b"] if isinstance(given["b"], list) else (given["b"], 0)
    metric, stated = ("mean", {"sd": given["xsigma"]}) if "xsigma" in given else ("accuracy", {"expected": given["Py"]})
    layout = {"cluster_size": size, "cluster_size_cv": sd / size, "icc": given["rho"]}
    found = ts.plan(metric, margin=given["epsilon"], method="wald", **stated, **layout)
    assert {"clusters": found.clusters, "design_effect": found.design_effect} == pytest.approx(answer)


@cases_of("epi.ssdxsesp")
def test_epirs_sensitivity_and_specificity(given, answer):
    metric = {"se": "sensitivity", "sp": "specificity"}[given["type"]]
    found = ts.plan(metric, expected=given["test"], prevalence=given["Py"], margin=given["epsilon"], method="wald")
    assert found.rows == answer


@cases_of("getDesignGroupSequential")
def test_rpacts_levels_for_several_looks(given, answer):
    assert spent_tails(given["alpha"], tuple(given["informationRates"])) == pytest.approx(answer, abs=1e-6)


@pytest.mark.parametrize(
    ("stated", "rows"),
    [
        ({"metric": "accuracy", "expected": 0.9, "margin": 0.02, "method": "wald"}, 865),
        (
            {"metric": "calibration_slope", "risks": scipy.stats.beta(1.33, 1.75), "margin": 0.15, "method": "riley"},
            949,
        ),
        *(
            ({"metric": "auc", "expected": 0.8, "prevalence": 0.018, "margin": 0.05, "method": method}, rows)
            for method, rows in {"hanley_mcneil": 6114, "newcombe": 4252, "binormal": 4099}.items()
        ),
    ],
)
def test_published_sizes(stated, rows):
    assert ts.plan(**stated).rows == rows
