"""Sizes from pmvalsampsize, presize, pROC and epiR, under the matching named method."""

import json
import math

import pytest
import scipy.stats

import testsize as ts


@pytest.fixture(scope="module")
def cases(shared):
    found = json.loads((shared / "reference/sizing.json").read_text())["cases"]
    assert {case["tool"] for case in found} == {"pmvalsampsize", "presize", "pROC", "epiR"}
    return lambda tool: [(case["inputs"], case["answer"], case["function"]) for case in found if case["tool"] == tool]


def risks_of(inputs):
    return (
        "beta({}, {})".format(*inputs["lpbeta"])
        if "lpbeta" in inputs
        else "logit_normal({}, {})".format(*inputs["lpnormal"])
    )


def test_pmvalsampsize(cases):
    for inputs, answer, _ in cases("pmvalsampsize"):
        prevalence, exact = inputs["prevalence"], answer["noise_free"]

        def rows(metric, width, inputs=inputs, **stated):
            return ts.plan(metric, margin=width / 2, method="riley", **stated).rows

        oe = rows("oe_ratio", inputs.get("oeciwidth", 0.2), prevalence=prevalence, expected=inputs.get("oe"))
        assert oe == math.ceil(exact["oe_n"] * (scipy.stats.norm.isf(0.025) / 1.96) ** 2)
        slope = rows("calibration_slope", inputs.get("csciwidth", 0.2), risks=risks_of(inputs))
        assert slope == pytest.approx(exact["slope_n"] + 0.5, abs=0.75)
        auc = rows("auc", inputs.get("cstatciwidth", 0.1), expected=inputs["cstatistic"], prevalence=prevalence)
        assert auc == pytest.approx(answer["R"]["n"]["auc"], abs=1)


def test_pmvalsampsize_net_benefit_and_its_other_measures(cases):
    given, simulated = (case for case in cases("pmvalsampsize") if "threshold" in case[0])
    common = {"prevalence": 0.43, "threshold": 0.3, "margin": 0.1 * 0.43, "method": "riley"}  # theirs is standardised
    found = ts.plan("net_benefit", sensitivity=0.88, specificity=0.5, **common)
    assert (found.rows, found.expected) == (276, pytest.approx(given[1]["R"]["net_benefit"]))
    theirs = simulated[1]["python"]
    assert ts.plan("net_benefit", risks=risks_of(simulated[0]), **common).rows in theirs["net_benefit_n_over_10_seeds"]
    for name, measure in theirs["additional_measures_width_0.1"].items():
        if name != "F1-score":  # docs/coming-from.md says why; test_assurance.py checks ours
            ours = ts.plan(name, risks=risks_of(simulated[0]), threshold=0.3, margin=0.05, method="wald")
            assert ours.rows == pytest.approx(measure["n"], rel=0.01)


def test_pmvalsampsizes_own_example_contradicts_itself():
    with pytest.raises(ts.InputError, match=r"prevalence is 0\.018, but from risks it would be 0\.052"):
        ts.plan("calibration_slope", risks="logit_normal(-5, 2.5)", prevalence=0.018, margin=0.1)


def test_presize(cases):
    for inputs, answer, function in cases("presize"):
        metric, value = {
            "prec_prop": ("accuracy", "p"),
            "prec_sens": ("sensitivity", "sens"),
            "prec_spec": ("specificity", "spec"),
            "prec_auc": ("auc", "auc"),
            "prec_mean": ("mean", "mean"),
        }[function]
        found = ts.plan(
            metric,
            expected=inputs[value],
            sd=inputs.get("sd"),
            prevalence=inputs.get("prev"),
            rows=inputs.get("n"),
            margin=inputs["conf.width"] / 2 if "conf.width" in inputs else None,
            confidence_level=inputs.get("conf.level"),
            method=inputs.get("method", "hanley_mcneil" if metric == "auc" else "wald"),
        )
        assert found.rows == math.ceil(answer.get("ntot", answer["n"]))
        assert "n" not in inputs or found.width == pytest.approx(answer["conf.width"], rel=1e-6)


def test_proc(cases, real_table):
    (size, sized, _), (power, powered, _), (paired, pair, _) = cases("pROC")
    chance = {"bound": 0.5, "alternative": "two-sided", "method": "obuchowski"}
    found = ts.plan("auc", expected=size["auc"], prevalence=1 / (1 + size["kappa"]), power=size["power"], **chance)
    assert found.rows == math.ceil(sized["ncases"] + sized["ncontrols"])
    found = ts.plan("auc", expected=power["auc"], prevalence=1 / 3, rows=120, **chance)
    assert found.power == pytest.approx(powered["power"], abs=1e-6)
    table = real_table("asah")
    pilot = ts.compare("auc", table["y"], *(table[name] for name in paired["scores"]))
    assert ts.plan(pilot=pilot, power=0.9, method="obuchowski").rows == math.ceil(pair["ncases"] + pair["ncontrols"])


def test_procs_paired_size_depends_on_which_model_is_named_first_and_ours_does_not(real_table):
    table = real_table("asah")
    pilots = [ts.compare("auc", table["y"], table[a], table[b]) for a, b in (("s100b", "wfns"), ("wfns", "s100b"))]
    theirs, ours = ([ts.plan(pilot=p, power=0.9, method=m).rows for p in pilots] for m in ("obuchowski", "delong"))
    assert theirs[0] > 2 * theirs[1] and ours[0] == ours[1]
    assert ts.plan(pilot=pilots[0], rows=ours[0], n_simulations=1000, rng=0).assurance.chance == pytest.approx(
        0.9, abs=0.04
    )


def test_epir(cases):
    for inputs, answer, function in cases("epiR"):
        common = {"margin": inputs["epsilon"], "method": "wald"}
        if function == "epi.ssdxsesp":
            found = ts.plan("sensitivity", expected=inputs["test"], prevalence=inputs["Py"], **common)
            assert found.rows == answer["rounded"]["n"]
            continue
        size, sd = inputs["b"] if isinstance(inputs["b"], list) else (inputs["b"], 0)
        stated = (
            {"metric": "mean", "sd": inputs["xsigma"]}
            if "xsigma" in inputs
            else {"metric": "accuracy", "expected": inputs["Py"]}
        )
        found = ts.plan(**stated, cluster_size=size, cluster_size_cv=sd / size, icc=inputs["rho"], **common)
        assert found.clusters == answer["rounded"]["clusters"]
        assert found.design_effect == pytest.approx(answer["rounded"]["design_effect"])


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
