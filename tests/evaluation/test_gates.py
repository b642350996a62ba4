"""Gates. Limits are checked against SciPy's and statsmodels' own, and against the public one-sided intervals."""

import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy import stats
from statsmodels.stats.multitest import multipletests

import testsize as ts
from testsize.cli import main

TABLE = ts.example()


def evaluated(**options):
    return ts.evaluate(TABLE, **{"y": "y", "pred": "p", "cluster": "donor", "metrics": "auc"} | options)


def scored(right, rows, require, **options):
    return ts.evaluate({"ok": np.arange(rows) < right}, y="ok", cluster=None, require=require, **options)


def wilson(right, rows, alternative, level=0.95):
    return stats.binomtest(right, rows, alternative=alternative).proportion_ci(level, "wilson")


@pytest.mark.parametrize(
    ("require", "verdict"),
    [
        ("mean>=0.83", "shown"),  # the two-sided limit, 0.826, would not show it
        ("mean>=0.85", "undecided"),
        ("mean>=0.93", "undecided"),
        ("mean>=0.942", "refuted"),
        ("mean<=0.942", "shown"),
        ("mean<0.83", "refuted"),
    ],
)
def test_a_verdict_follows_the_one_sided_limits(require, verdict):
    report = scored(90, 100, require)
    (check,) = report.gate.checks
    assert (check.low, check.high) == pytest.approx((wilson(90, 100, "greater").low, wilson(90, 100, "less").high))
    assert (check.verdict, report.passed) == (verdict, verdict == "shown")
    assert f"is {verdict}" in str(report).split("\n\n")[1]
    assert json.loads(report.to_json())["passed"] is report.passed
    assert report.to_frame().query("table == 'requirement'")["note"].tolist() == [f"It is {verdict}."]


def test_without_a_gate_nothing_passes_or_fails():
    assert evaluated().passed is None


def test_the_confidence_level_is_the_gates():
    (check,) = scored(90, 100, "mean>=0.83", confidence_level=0.99).gate.checks
    assert (check.low, check.verdict) == (pytest.approx(wilson(90, 100, "greater", 0.99).low), "undecided")


@pytest.mark.parametrize("text", ["precision >= 50%", "PPV≥.5", " ppv>=5e-1 "])
def test_spellings_agree_and_the_metric_joins_the_report(text):
    report = evaluated(require=[text, "ppv>=0.5"])
    (check,) = report.gate.checks
    own = ts.interval("ppv", TABLE["y"], TABLE["p"], cluster=TABLE["donor"], alternative="greater")
    assert (check.requirement, check.low) == ("ppv >= 0.5", pytest.approx(own.low))
    assert list(report.metrics) == ["auc", "ppv"]


def test_a_difference_is_from_the_baseline_which_need_not_pass():
    require = ["auc difference>=-0.02", "auc>=0.72"]
    good, bad = (evaluated(pred=["p", "p_simple"], baseline=name, require=require) for name in ("p_simple", "p"))
    own = ts.compare("auc", TABLE["y"], TABLE["p"], TABLE["p_simple"], cluster=TABLE["donor"], noninferiority=0.02)
    assert good.passed and good.gate.checks[0].low == pytest.approx(own.low)
    assert [(each.model, each.verdict) for each in bad.gate.checks] == [
        ("p_simple", "refuted"),
        ("p_simple", "undecided"),
    ]
    assert bad.gate.verdict == "refuted"


def test_every_subgroup_must_pass_and_only_refuting_is_adjusted():
    table = {"ok": np.r_[np.arange(400) < 380, np.arange(50) < 35], "ward": ["a"] * 400 + ["b"] * 50}
    report = ts.evaluate(table, y="ok", cluster=None, by="ward", require=["mean>=0.8", "mean>=0.8 in every subgroup"])
    assert [(each.group, each.verdict) for each in report.gate.checks] == [
        (None, "shown"),
        ("ward: a", "shown"),
        ("ward: b", "undecided"),
    ]
    small = report.gate.checks[-1]
    assert wilson(35, 50, "less").high < 0.8 < small.high == pytest.approx(wilson(35, 50, "less", 0.975).high)
    assert small.low == pytest.approx(wilson(35, 50, "greater").low) and report.passed is False


def test_groups_may_be_one_column_sites_or_periods():
    options = {"by": "sex", "site": "hospital", "time": "date", "period": "year"}
    for scope, count in {"sex": 2, "site": 4, "period": 3}.items():
        assert len(evaluated(**options, require=f"auc>=0.5 in every {scope}").gate.checks) == count


def test_a_group_with_no_interval_does_not_pass():
    table = TABLE.assign(kind=np.where(TABLE["donor"] == "D001", "rare", "usual"))
    report = ts.evaluate(table, y="y", pred="p", cluster="donor", by="kind", require="auc>=0.6 in every kind")
    assert [each.verdict for each in report.gate.checks] == ["undecided", "shown"]
    assert "auc is undefined" in str(report).split("Results for")[0]


@pytest.mark.parametrize("claim", ["these_sites", "average_site", "new_site"])
def test_the_gate_is_for_the_headline_claim(claim):
    report = evaluated(site="hospital", claim=claim, require="auc>=0.72")
    own = evaluated(site="hospital", claim=claim, confidence_level=0.9)["auc"]
    assert (report.gate.checks[0].low, report.gate.checks[0].claim) == (pytest.approx(own.low), claim)
    assert report.passed == (own.low >= 0.72) and str(report)


def test_the_data_asked_for_give_about_the_power_stated():
    (check,) = scored(88, 100, "mean>=0.84").gate.checks
    total = 100 + check.more_clusters
    needed = next(right for right in range(total) if wilson(right, total, "greater").low >= 0.84)
    assert stats.binom.sf(needed - 1, total, 0.88) == pytest.approx(0.8, abs=0.05)
    (perfect,) = scored(10, 10, "mean>=0.9").gate.checks
    assert 10 + perfect.more_clusters == pytest.approx(25, abs=4)  # Wilson's limit is n / (n + 1.645^2)
    assert scored(80, 100, "mean>=0.8").gate.checks[0].more_clusters is None


def test_a_metric_of_ones_own_is_gated_by_its_name():
    def Gap(y, pred):
        return pred[y].mean() - pred[~y].mean()

    assert evaluated(metrics=Gap, require="Gap>0.1", n_resamples=100, rng=0).passed


def test_a_bound_on_the_wrong_side_is_pointed_out():
    backwards, usual = evaluated(require=["brier>=0.1", "brier<=0.3"]).gate.checks
    assert (backwards.side, backwards.verdict) == (1, "shown")  # it is checked as written, and never flipped
    assert "lower is better" in backwards.notes[-1] and len(usual.notes) == len(backwards.notes) - 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"require": "auc"}, "put it in quotes"),
        ({"require": "auc=0.7"}, "cannot read"),
        ({"require": "auc>=0,7"}, "cannot read"),
        ({"require": "auc>=0.7, ppv>=0.5"}, "by itself"),
        ({"require": 0.7}, "cannot read"),
        ({"require": []}, "1 to 100"),
        ({"require": "auk>=0.7"}, "Did you mean 'auc'"),
        ({"require": "ppv>=80"}, "give 0.8"),
        ({"require": "rmse<=1e999"}, "finite"),
        ({"require": "macro_f1>=0.5"}, "multiclass"),
        ({"require": "auc difference>=0"}, "two models"),
        ({"require": "auc>=0.7 in every subgroup"}, "by"),
        ({"require": "auc>=0.7 in every sx", "by": "sex"}, "Did you mean 'sex'"),
        ({"require": "auc>=0.7 in every site", "site": "hospital", "claim": "new_site"}, "these sites"),
    ],
)
def test_bad_requirements_are_refused(options, message):
    with pytest.raises(ts.InputError, match=message):
        evaluated(**options)


@pytest.mark.parametrize(("bound", "code"), [("auc>=0.7", 0), ("auc>=0.79", 3), ("auc>=0.9", 3), ("auc>=7", 1)])
def test_the_command_exits_with_3_unless_all_are_shown(bound, code, tmp_path):
    saved = tmp_path / "report.json"
    words = ["evaluate", "--example", "--metrics", "auc", "--require", "brier<=0.25", "--require", bound]
    assert CliRunner().invoke(main, [*words, "--save", str(saved)]).exit_code == code
    assert code == 1 or json.loads(saved.read_text())["passed"] is (code == 0)


def test_a_gated_report_replaces_an_earlier_one(tmp_path):
    for name in ("report.txt", "report.md", "report.csv", "report.json"):
        for bound in (0.7, 0.9):
            evaluated(require=f"auc>={bound}", time="date", period="year").save(tmp_path / name)
        assert "refuted" in (tmp_path / name).read_text(encoding="utf-8")


def test_a_plan_saved_in_version_1_is_carried(tmp_path):
    """Such a plan has no field for looks or labels."""
    plan = ts.plan("auc", expected=0.8, bound=0.6, power=0.8, prevalence=0.3, method="wald").to_dict()
    old = {name: value for name, value in plan.items() if name not in ("looks", "saving", "labels")}
    assert ts.load_plan(old).looks == ()
    report = locked(tmp_path, old)(pred="p")
    assert (report.gate.checks[0].requirement, report.stopping) == ("auc >= 0.6", None)


def locked(tmp_path, plan):
    path = tmp_path / "lock.json"
    split = ts.split(TABLE, cluster="donor", y="y", id="aliquot", test=plan, rng=0, manifest=path)
    return lambda **options: ts.evaluate(TABLE[split.test], y="y", cluster="donor", manifest=path, **options)


def test_a_manifest_carries_its_plans_bound_and_level(tmp_path):
    plan = ts.plan("auc", expected=0.8, bound=0.6, power=0.8, prevalence=0.3, confidence_level=0.99, method="wald")
    look = locked(tmp_path, plan)
    (check,) = look(pred="p").gate.checks
    assert (check.requirement, check.planned, check.confidence_level) == ("auc >= 0.6", True, pytest.approx(0.99))
    again = look(pred="p", metrics="brier", require="auc>=0.1")
    assert [each.bound for each in again.gate.checks] == [0.6, 0.1]
    assert "require" in again.look.not_prespecified and not again.look.development_data


def test_each_target_of_a_plan_is_carried(tmp_path):
    targets = [
        {"metric": "auc", "expected": 0.8, "bound": 0.6, "power": 0.8},
        {"metric": "brier", "auc": 0.8, "bound": 0.25, "power": 0.8},
        {"metric": "accuracy", "expected": [0.8, 0.8], "noninferiority": 0.2, "disagreement": 0.1, "power": 0.8},
        {"metric": "accuracy", "expected": 0.8, "margin": 0.05},
        {"metric": "auc", "expected": 0.8, "bound": 0.55, "power": 0.8, "share": 0.5, "name": "women"},
    ]
    report = locked(tmp_path, ts.plan(targets=targets, prevalence=0.3, method="wald"))(pred="p")
    checks = report.gate.checks
    assert [each.requirement for each in checks] == ["auc >= 0.6", "brier <= 0.25", "accuracy difference >= -0.2"]
    assert checks[-1].verdict == "undecided" and "two models" in checks[-1].notes[0]
    assert "does not hold the plan's test of women" in report.warnings[-1]


@pytest.mark.parametrize("metric", ["auc", "brier"])
def test_a_worse_model_is_significant_but_not_better(metric):
    def compared(first, second, **options):
        return ts.compare(metric, TABLE["y"], TABLE[first], TABLE[second], cluster=TABLE["donor"], **options)

    good, bad, within = (
        compared("p", "p_simple"),
        compared("p_simple", "p"),
        compared("p_simple", "p", noninferiority=0.3),
    )
    assert [(each.significant, each.better, each.not_worse) for each in (good, bad, within)] == [
        (True, True, True),
        (True, False, False),
        (True, False, True),
    ]
    assert (within.to_dict()["better"], within.to_dict()["not_worse"]) == (False, True)


def test_a_score_has_no_good_direction_until_one_is_named():
    first, second = np.random.default_rng(0).normal([[1], [0]], 1, (2, 100))
    assert ts.compare("mean", first, second).better is None
    assert ts.compare("mean", first, second, alternative="greater").better is True


def test_the_two_kinds_of_p_value_have_their_own_columns():
    table = TABLE.assign(mixed=(TABLE["p"] + TABLE["p_simple"]) / 2)
    options = {"y": "y", "pred": ["p", "mixed", "p_simple"], "cluster": "donor", "metrics": ["auc", "brier"]}
    report = ts.evaluate(table, **options, noninferiority=0.02)
    rows = report.to_frame().query("table == 'difference'")
    own = [report.comparisons[name]["auc"].p_value for name in ("p", "mixed")]
    assert rows["p_value"].isna().tolist() == rows["p_noninferiority"].notna().tolist() == [True, False] * 2
    assert pd.Series(rows["p_noninferiority_adjusted"]).dropna().tolist() == pytest.approx(
        multipletests(own, method="holm")[1]
    )
    assert "Non-inferiority p" in report.to_markdown()
