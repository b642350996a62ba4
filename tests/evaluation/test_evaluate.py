"""Reports. Their numbers must be those of `interval`, `compare` and scikit-learn on the matching rows."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as sk

import testsize as ts
from benchmarks.scenarios import CellTypes
from testsize.evaluation.suggestions import suggest_columns

TABLE = ts.example()
USUAL = {"y": "y", "pred": "p", "cluster": "donor"}


def evaluate(table=TABLE, **options):
    return ts.evaluate(table, **USUAL | options)


def limits(found):
    return pytest.approx((found.estimate, found.low, found.high))


def same(first, second):
    return (first.estimate, first.low, first.high) == limits(second)


def test_every_metric_is_that_of_interval():
    report = evaluate(threshold=0.3)
    assert {"auc", "brier", "calibration_slope", "ppv", "net_benefit"} <= set(report.metrics)
    for name, found in report.metrics.items():
        assert same(found, ts.interval(name, TABLE["y"], TABLE["p"], cluster=TABLE["donor"], threshold=0.3))
        naive = ts.interval(name, TABLE["y"], TABLE["p"], threshold=0.3)
        assert found.rows_as_unit == pytest.approx((naive.low, naive.high))
    text = " ".join(report.to_text().split())
    for words in (report.statements["new_clusters"], "245 of 346", *report.notes):
        assert words in text


def test_the_unit_must_be_named():
    with pytest.raises(ts.InputError, match=r"cluster=None.*Likely columns: 'donor'"):
        ts.evaluate(TABLE, y="y", pred="p")
    assert evaluate(cluster=None).claim == "new_rows"


@pytest.mark.parametrize(
    ("columns", "options", "has", "lacks"),
    [
        ({"p": 10 * TABLE["p"]}, {}, "auc", "accuracy"),
        ({"p": 10 * TABLE["p"]}, {"threshold": 3}, "accuracy", "brier"),
        ({"p": TABLE["p"] > 0.3}, {}, "mcc", "auc"),
        ({"y": TABLE["p_simple"]}, {}, "r2", "auc"),
        ({}, {"method": "exact"}, "ppv", "auc"),
    ],
)
def test_metrics_suit_the_data(columns, options, has, lacks):
    found = evaluate(TABLE.assign(**columns), **options).metrics
    assert has in found
    assert lacks not in found
    assert all(isinstance(each, ts.Interval) for each in found.values())


def test_one_undefined_metric_stops_no_other():
    report = evaluate(threshold=0.9999)
    assert json.loads(report.to_json())["metrics"]["ppv"]["low"] is None
    assert "ppv is undefined: there are no rows called positive" in report.to_text()
    assert isinstance(report["auc"], ts.Interval)


def test_three_claims_keep_pooled_and_within_site_auc_apart():
    rng = np.random.default_rng(0)
    site = np.repeat(np.arange(6), 300)
    risk = np.linspace(0.05, 0.8, 6)[site]
    table = {"y": rng.random(1800) < risk, "p": risk + rng.normal(0, 0.005, 1800), "site": site}
    report = ts.evaluate(table, y="y", pred="p", cluster=None, site="site", metrics="auc", claim="average_site")
    own = [sk.roc_auc_score(table["y"][site == each], table["p"][site == each]) for each in range(6)]
    pooled, average, new = (report.claims[claim]["auc"] for claim in ("these_sites", "average_site", "new_site"))
    assert pooled.estimate == pytest.approx(sk.roc_auc_score(table["y"], table["p"]))
    assert [part.metrics["auc"].estimate for part in report.sites] == pytest.approx(own)
    assert report["auc"].estimate == pytest.approx(np.mean(own))
    assert new.low <= average.low < 0.5 < average.high <= new.high < 0.7 < pooled.low
    assert same(new, ts.new_site("auc", table["y"], table["p"], site=site))
    assert any(f"{report.claims['average_site']['auc'].estimate:.2f}" in note for note in report.notes)


def test_a_one_class_site_is_named():
    table = TABLE.assign(y=TABLE["y"].where(TABLE["hospital"] != "West", 0))
    report = evaluate(table, site="hospital")
    assert (report.claims["new_site"]["auc"].sites_used, report.claims["new_site"]["specificity"].sites_used) == (3, 4)
    assert report.to_dict()["sites"][3]["left_out"]["auc"] == "only one class"
    assert "'West'" in str(report)


@pytest.mark.parametrize("metric", ["mse", "calibration_intercept"])
def test_a_new_site_is_free_of_units(metric):
    y, p = TABLE["p_simple"], TABLE["p"]
    plain, scaled = (ts.new_site(metric, unit * y, unit * p, site=TABLE["hospital"]) for unit in (1, 1000))
    factor = 1e6 if metric == "mse" else 1e3
    assert (scaled.low / factor, scaled.high / factor) == pytest.approx((plain.low, plain.high))


def test_models_are_compared_with_holms_adjustment():
    table = TABLE.assign(blend=(TABLE["p"] + TABLE["p_simple"]) / 2)
    report = evaluate(table, pred=["p", "blend", "p_simple"], metrics=["auc", "brier"], noninferiority={"brier": 0.01})
    found = [report.comparisons[name]["auc"] for name in ("p", "blend")]
    assert same(found[0], ts.compare("auc", table["y"], table["p"], table["p_simple"], cluster=table["donor"]))
    smaller, larger = sorted(found, key=lambda each: each.p_value)
    assert (smaller.p_adjusted, larger.p_adjusted) == (2 * smaller.p_value, max(2 * smaller.p_value, larger.p_value))
    assert report.comparisons["p"]["brier"].null == 0.01
    assert set(evaluate(table, pred=["p", "blend"], baseline="p", metrics="auc").comparisons) == {"blend"}


def test_two_systems_scores():
    report = ts.evaluate(TABLE, y=["p", "p_simple"], cluster="donor")
    assert same(
        report.comparisons["p"]["mean"], ts.compare("mean", TABLE["p"], TABLE["p_simple"], cluster=TABLE["donor"])
    )


def test_subgroups_and_their_gaps():
    report = evaluate(by=["sex", "hospital"], metrics=["auc", "calibration_slope"])
    female, male = report.subgroups["sex"]
    rows = TABLE[TABLE["sex"] == "female"]
    assert (female.name, female.rows, female.events, female.clusters) == ("female", len(rows), rows["y"].sum(), 161)
    assert same(female.metrics["auc"], ts.interval("auc", rows["y"], rows["p"], cluster=rows["donor"]))
    gap, first, second = (each["calibration_slope"] for each in (female.gaps, female.metrics, male.metrics))
    assert gap.estimate == pytest.approx(first.estimate - second.estimate)
    assert gap.margin == pytest.approx(np.hypot(first.margin, second.margin), rel=0.01)  # no donor is in both
    joint = evaluate(by="hospital", metrics="auc", simultaneous=True).subgroups["hospital"]
    assert (
        joint[0].metrics["auc"].confidence_level == joint[0].gaps["auc"].confidence_level == pytest.approx(1 - 0.05 / 4)
    )


def test_a_small_subgroup_says_how_many_more_it_needs():
    female = evaluate(by="sex", metrics="auc", subgroup_margin=0.04).subgroups["sex"][0]
    copies = round((female.clusters + female.more_clusters) / female.clusters)
    larger = pd.concat([TABLE.assign(donor=TABLE["donor"] + str(copy)) for copy in range(copies)])
    assert evaluate(larger, by="sex", metrics="auc").subgroups["sex"][0].metrics["auc"].margin == pytest.approx(
        0.04, rel=0.05
    )
    lone = evaluate(TABLE.assign(rare=TABLE["donor"] == "D001"), by="rare")
    assert lone.subgroups["rare"][1].more_clusters > 50
    assert f"{lone.subgroups['rare'][1].more_clusters} more" in " ".join(lone.to_text().split())


def test_influential_clusters():
    top = evaluate().first.influential[0]
    without = {
        donor: sk.roc_auc_score(*TABLE.loc[TABLE["donor"] != donor, ["y", "p"]].T.to_numpy())
        for donor in TABLE["donor"].unique()
    }
    everything = sk.roc_auc_score(TABLE["y"], TABLE["p"])
    assert top.cluster == max(without, key=lambda donor: abs(without[donor] - everything))
    assert top.without == pytest.approx(without[top.cluster])


def test_classes_from_probabilities_and_from_labels():
    cells, names = CellTypes(12, 60).draw(np.random.default_rng(0)), np.array(["T", "B", "NK", "Mono"])
    table = pd.DataFrame(cells["p"], columns=[f"p_{name}" for name in names])
    table = table.assign(y=names[cells["y"]], call=names[cells["p"].argmax(axis=1)], donor=cells["cluster"])
    expected = sk.classification_report(table["y"], table["call"], output_dict=True)
    for pred in ("call", {name: f"p_{name}" for name in names}):
        report = evaluate(table, pred=pred)
        assert report["macro_f1"].estimate == pytest.approx(expected["macro avg"]["f1-score"])
        assert {part.name: part.metrics["ppv"].estimate for part in report.classes} == pytest.approx(
            {name: expected[name]["precision"] for name in names}
        )
    assert report.classes[2].metrics["auc"].estimate == pytest.approx(
        sk.roc_auc_score(table["y"] == "NK", table["p_NK"])
    )
    assert same(
        report["log_loss"], ts.interval("log_loss", table["y"], cells["p"], labels=names, cluster=table["donor"])
    )


def test_a_function_beside_the_built_in_metrics():
    report = evaluate(cluster="hospital", metrics=["brier", sk.brier_score_loss], n_resamples=50)
    assert report["brier_score_loss"].estimate == pytest.approx(report["brier"].estimate)


def test_a_manifest_checks_the_rows_and_counts_the_looks(tmp_path):
    path = tmp_path / "split.json"
    parts = ts.split(
        TABLE, cluster="donor", test=0.4, stratify="y", id="aliquot", metrics=["auc", "ppv"], threshold=0.3, rng=0
    )
    parts.manifest.save(path)
    test = TABLE[np.asarray(parts.partition) == "test"]
    with pytest.raises(ts.InputError):
        evaluate(manifest=path)
    first = evaluate(test, manifest=path)
    assert (list(first.metrics), first.threshold, first.look.number, first.warnings) == (["auc", "ppv"], 0.3, 1, ())
    second = str(evaluate(test, manifest=path, pred="p_simple", metrics=["auc", "brier"]))
    assert "has become development data" in second
    assert "Brier score *" in second


def test_the_frame_holds_every_table():
    report = evaluate(pred=["p", "p_simple"], site="hospital", by="sex", metrics="auc")
    frame = report.to_frame()
    assert frame["table"].value_counts().to_dict() == {
        "site": 8,
        "overall": 6,
        "subgroup": 4,
        "gap": 4,
        "difference": 1,
    }
    assert frame["estimate"].iloc[0] == report["auc"].estimate


def test_labels_stay_text_in_every_form():
    table = TABLE.assign(hospital=TABLE["hospital"].replace({"West": "=1+1", "East": "<img src=x>"}))
    report = evaluate(table.rename(columns={"p": "<b>p"}), pred="<b>p", site="hospital", metrics="auc")
    for text in (report.to_html(), report.to_markdown().replace("\\<", "")):
        assert "<img src=x>" not in text
        assert "<b>p" not in text
    assert ",=1+1" not in report.to_csv()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"pred": "P"}, "Did you mean 'p'"),
        ({"pred": ["p", "p"]}, "named twice"),
        ({"claim": "new_site"}, "Give site"),
        ({"baseline": "p"}, "two or more"),
        ({"by": "p"}, "2 to 200 groups"),
        ({"simultaneous": True}, "Give by"),
        ({"site": "donor"}, "nothing varies within a site"),
        ({"y": "sex"}, "'female' and 'male'.*pos_label"),
        ({"y": "three"}, "look like probabilities"),
        ({"y": "three", "pred": "y"}, "classes or amounts"),
    ],
)
def test_bad_requests(options, message):
    with pytest.raises(ts.InputError, match=message):
        evaluate(TABLE.assign(three=np.arange(len(TABLE)) % 3), **options)


def test_a_function_gets_the_users_class_labels():
    y, pred = np.repeat([1, 2, 10], 20), np.repeat([1, 10, 7], 20)
    report = ts.evaluate(
        {"y": y, "p": pred}, y="y", pred="p", cluster=None, metrics=["accuracy", sk.mean_absolute_error], n_resamples=50
    )
    assert report["mean_absolute_error"].estimate == pytest.approx(11 / 3)


def test_each_subgroup_is_at_the_stated_prevalence():
    rows = TABLE[TABLE["sex"] == "female"]
    female = evaluate(by="sex", prevalence=0.02, metrics=["ppv", "brier"]).subgroups["sex"][0]
    for name, found in female.metrics.items():
        assert same(found, ts.interval(name, rows["y"], rows["p"], cluster=rows["donor"], prevalence=0.02))


def test_a_sites_overall_weight_does_not_change_a_new_site():
    given = {"y": TABLE["y"], "pred": TABLE["p"], "site": TABLE["hospital"], "cluster": TABLE["donor"]}
    weight = np.where(TABLE["hospital"] == "East", 100, 1)
    assert same(
        ts.new_site("calibration_slope", **given, sample_weight=weight), ts.new_site("calibration_slope", **given)
    )


@pytest.mark.parametrize("errors", [0, 1])
def test_sites_that_are_all_but_perfect(errors):
    found = ts.new_site("mean", np.arange(20_000) >= errors, site=np.arange(20_000) // 5000)
    assert 0.9 < found.low <= found.average.low < 19_999 / 20_000
    assert found.average.low > 0.99


@pytest.mark.parametrize("seed", range(8))
def test_rare_outcomes_and_tiny_groups_give_a_report(seed):
    rng = np.random.default_rng(seed)
    p, table = rng.beta(1, 20, 403), {"site": np.arange(403) % 5, "group": np.arange(403) // 200}
    for y in (rng.random(403) < p, rng.normal(p, 0.05)):
        report = ts.evaluate(table | {"y": y, "p": p}, y="y", pred="p", cluster=None, site="site", by="group")
        assert 0 < report.subgroups["group"][2].more_clusters < 10_000
        assert "nan" not in str(report)


def test_columns_of_bytes_and_lists_are_no_obstacle():
    table = TABLE.assign(image=[bytes([255, row % 256]) for row in range(len(TABLE))], tags=[[1]] * len(TABLE))
    assert ts.suggest_columns(table)["cluster"][0] == "donor"
    parts = ts.split(table, cluster="donor", rng=0)
    assert ts.audit(table.assign(partition=parts.partition), cluster="donor").ok


@pytest.mark.parametrize("dtype", ["str", "string", "category", object])
def test_part_picks_rows_of_a_split_table(dtype):
    held = TABLE["donor"] < "D100"
    table = TABLE.assign(partition=pd.Series(np.where(held, "Test", "train")).mask(TABLE.index == 1197).astype(dtype))
    with pytest.raises(ts.InputError, match='part="test"'):
        evaluate(table)
    report = evaluate(table, part="test")
    assert report["auc"].estimate == pytest.approx(sk.roc_auc_score(TABLE["y"][held], TABLE["p"][held]))
    assert "389 of the 1,198 rows" in str(report.scored)
    assert same(evaluate(table[held])["auc"], report["auc"])
    assert same(evaluate(table, part="all")["auc"], evaluate()["auc"])
    with pytest.raises(ts.InputError, match="none was found"):
        evaluate(part="test")


def test_the_difference_stands_under_the_headline():
    gap = sk.roc_auc_score(TABLE["y"], TABLE["p"]) - sk.roc_auc_score(TABLE["y"], TABLE["p_simple"])
    assert f"'p' minus 'p_simple', was {gap:.3f}" in " ".join(str(evaluate(pred=["p", "p_simple"])).split())[:400]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"pred": None, "metrics": "accuracy"}, 'the metric is "mean"'),
        ({"metrics": [lambda y, p: p.mean(), lambda y, p: y.mean()]}, "with def"),
        ({"metrics": "roc_auc"}, "Did you mean 'auc'"),
        ({"metrics": "f1_macro"}, "Did you mean 'macro_f1'"),
    ],
)
def test_a_mistaken_metric_is_pointed_to_the_right_one(options, message):
    with pytest.raises(ts.InputError, match=message):
        evaluate(**options)


def test_dates_kept_as_text_are_not_suggested_as_the_unit():
    table = TABLE[["y", "p"]].assign(visit=TABLE["date"].astype(str))
    assert suggest_columns(table)["cluster"] == []


def test_a_report_leads_with_a_metric_that_a_few_rows_do_not_carry():
    rng = np.random.default_rng(0)
    p, noise = rng.normal(size=(2, 500))
    options = {"y": "y", "pred": "p", "cluster": None}
    assert ts.evaluate({"y": p + noise, "p": p}, **options).main_metric == "r2"
    costs = {"y": p + np.r_[noise[1:], 25], "p": p}
    report = ts.evaluate(costs, **options)
    assert (report.main_metric, report["mse"].heavy_tailed) == ("mae", True)
    assert report["mae"].estimate == pytest.approx(sk.mean_absolute_error(costs["y"], p))
    assert "A few rows carry the MSE" in ts.evaluate(costs, **options, metrics=["mse", "mae"]).warnings[0]
