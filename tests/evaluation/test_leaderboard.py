"""Ranks and pairs. Expected values are SciPy's studentized range, `compare`, and the truth of a simulation."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

import testsize as ts
from benchmarks.leaderboard import Field, spaced
from testsize.inputs.outcomes import Binary
from testsize.metrics import METRICS


def scores(means, items=400, seed=0):
    rng = np.random.default_rng(seed)
    shared = rng.normal(size=items)
    return pd.DataFrame({f"m{place}": mean + shared + rng.normal(size=items) for place, mean in enumerate(means)})


def ranked(table, **options):
    return ts.evaluate(table, y=list(table.columns), cluster=None, **options)


@pytest.fixture(scope="module")
def risks():
    table = ts.example()
    noise = np.random.default_rng(0).uniform(0.02, 0.98, len(table))
    return table.assign(blurred=0.5 * table["p"] + 0.5 * noise, reader=np.arange(len(table)) % 7, weight=1 + noise)


def test_the_ranking_is_best_first_with_the_ranks_that_the_data_allow():
    table = scores([0, 2, 1, 1])
    ranking = ranked(table).to_dict()["ranking"]
    assert [each["model"] for each in ranking] == list(table.mean().sort_values(ascending=False).index)
    found = [(each["rank"], each["rank_low"], each["rank_high"]) for each in ranking]
    assert found == [(1, 1, 1), (2, 2, 3), (3, 2, 3), (4, 4, 4)]
    own = ts.interval("mean", table["m1"])
    assert (ranking[0]["estimate"], ranking[0]["low"], ranking[0]["high"]) == (own.estimate, own.low, own.high)


@pytest.mark.parametrize("models", [3, 8])
def test_the_limits_for_alike_models_are_tukeys(models):
    pair = ranked(scores([0] * models, 20_000)).leaderboard.pairs[0]
    expected = stats.studentized_range.ppf(0.95, models, np.inf) / 2**0.5
    assert (pair.high - pair.low) / 2 / pair.se == pytest.approx(expected, rel=0.015)


def test_copies_of_a_model_tie_and_cost_nothing():
    table = scores([0, 0.5])
    report = ranked(table.assign(**{f"copy{number}": table["m0"] for number in range(6)}))
    assert [each.rank for each in report.ranking] == [1] + [2] * 7
    assert [(each.rank_low, each.rank_high) for each in report.ranking[1:]] == [(2, 8)] * 7
    assert report.ranking[1].more_clusters is None
    pair, alone = report.leaderboard.pairs[0], ts.compare("mean", table["m1"], table["m0"])
    assert (pair.low, pair.high) == pytest.approx((alone.low, alone.high), abs=0.03 * alone.se)


RANKED = [name for name, metric in METRICS.items() if Binary in metric.build]
DESIGNS = [{"site": "hospital"}, {"crossed": "reader"}, {"sample_weight": "weight"}, {"unit": "per_cluster"}]
DESIGNS += [{"prevalence": 0.1}, {"at_specificity": 0.8}, {"fold": "hospital"}]


@pytest.mark.parametrize(("metric", "design"), [(name, {}) for name in RANKED] + [("f1", each) for each in DESIGNS])
def test_each_pair_is_what_compare_gives(risks, metric, design):
    report = ts.evaluate(risks, y="y", pred=["p", "p_simple", "blurred"], cluster="donor", metrics=metric, **design)
    design = {name: risks.get(value, value) for name, value in design.items()}
    assert len(report.leaderboard.pairs) == 3
    for pair in report.leaderboard.pairs:
        alone = ts.compare(metric, risks["y"], risks[pair.model], risks[pair.minus], cluster=risks["donor"], **design)
        assert (pair.estimate, pair.se) == pytest.approx((alone.estimate, alone.se), rel=1e-6)
        assert pair.low < alone.low < alone.high < pair.high
        assert pair.p_value <= pair.p_adjusted <= 3 * pair.p_value * (1 + 1e-9)
        if METRICS[metric].ideal is None:
            assert pair.p_value == pytest.approx(alone.p_value, rel=1e-5)


def test_the_baselines_p_values_are_holms():
    report = ranked(scores([0.1, 0.3, 0.2, 0.2, 0]))
    own, adjusted = zip(
        *((each["mean"].p_value, each["mean"].p_adjusted) for each in report.comparisons.values()), strict=True
    )
    assert adjusted == pytest.approx(multipletests(own, method="holm")[1])


def test_stepping_down_separates_more_than_one_step_and_never_fewer():
    pairs = ranked(scores(np.arange(30) / 50, 1000)).leaderboard.pairs
    assert all(pair.separated for pair in pairs if pair.low > 0)
    bonferroni, one_step = sum(pair.p_value < 0.05 / 435 for pair in pairs), sum(pair.low > 0 for pair in pairs)
    assert bonferroni < one_step < sum(pair.separated for pair in pairs)


def test_losses_rank_lowest_first(risks):
    report = ts.evaluate(risks, y="y", pred=["blurred", "p", "p_simple"], cluster="donor", metrics="brier")
    assert [each.model for each in report.ranking] == ["p", "p_simple", "blurred"]
    table = scores([0, 2, 1])
    assert [each.model for each in ranked(table, better="lower").ranking] == ["m0", "m2", "m1"]
    assert "that lower is better" in str(ranked(table))
    assert "is better" not in str(ranked(table, better="lower"))
    with pytest.raises(ts.InputError, match="For auc, higher is better"):
        ts.evaluate(risks, y="y", pred=["p", "p_simple"], cluster="donor", better="lower")


def test_calibration_ranks_by_distance_from_the_ideal():
    table = scores([0] * 4, 2000)
    table = table.assign(m1=table["m1"] - 0.5, m2=table["m2"] + 0.5)
    options = {"pred": ["m1", "m2", "m3"], "cluster": None, "metrics": "calibration_intercept"}
    first, *mirrored = ts.evaluate(table, y="m0", **options).ranking
    assert (first.model, first.rank_high) == ("m3", 1)
    assert [(each.rank_low, each.rank_high) for each in mirrored] == [(2, 3)] * 2


@pytest.mark.parametrize("items", [60, 600])
def test_an_own_metric_is_called_for_each_model_and_not_for_each_pair(items):
    calls = []

    def upper_quartile(values):
        calls.append(1)
        return np.sort(values)[len(values) * 3 // 4]

    report = ranked(scores([0, 0, 0, 0, 0, 9], items), metrics=upper_quartile, n_resamples=96, rng=0)
    assert (report.ranking[0].model, report.ranking[0].rank_high, report.ranking[1].rank_low) == ("m5", 1, 2)
    assert len(calls) < 30 * (96 + min(items, 96))  # the 15 pairs alone would take that many


def test_a_model_with_no_value_is_named_and_not_ranked(risks):
    report = ts.evaluate(risks.assign(shy=0.01), y="y", pred=["p", "shy", "p_simple"], cluster="donor", metrics="ppv")
    assert {each.model for each in report.ranking} == {"p", "p_simple"}
    assert "Not ranked, since the PPV is undefined: 'shy'" in str(report)


def test_models_that_never_vary_are_not_separated_on_no_evidence():
    report = ranked(pd.DataFrame({"a": [1] * 4, "b": [1] * 4, "c": [0] * 4, "d": [0.5] * 4}))
    assert [(each.rank, each.rank_low) for each in report.ranking][:3] == [(1, 1), (1, 1), (3, 1)]
    assert json.loads(report.to_json())["ranking"] and "Leaderboard" in report.to_html()


def test_the_order_of_rows_and_models_changes_nothing():
    table = scores([0, 0.1, 0.2, 0.25, 0.4])
    found = [ranked(each).to_dict()["pairs"] for each in (table, table.iloc[::-1, ::-1])]
    pd.testing.assert_frame_equal(*map(pd.DataFrame, found), atol=2e-4)


def test_more_clusters_is_the_textbook_size_for_80_percent_power():
    table = scores([0, 0.05], 1000, seed=1)
    gaps = table["m1"] - table["m0"]
    needed = ((stats.norm.isf(0.025) + stats.norm.ppf(0.8)) * gaps.std() / gaps.mean()) ** 2
    first, last = ranked(table).ranking
    assert first.more_clusters == pytest.approx(needed - 1000, rel=0.03)
    assert last.more_clusters is None
    assert ranked(scores([0, 1])).ranking[0].more_clusters == 0


def test_tied_ranks_are_covered_together_with_clusters(assert_covers):
    field, rng = Field((0.7,) * 5, 25, 8, families=2), np.random.default_rng(0)
    reports = (field.report(*field.draw(rng)) for _ in range(800))
    missed = sum(any(each.rank_low > 1 or each.rank_high < 5 for each in report.ranking) for report in reports)
    assert_covers(1 - missed / 800, 800)


def test_many_models_make_one_short_page_a_figure_and_a_table():
    field = Field(spaced(0.5, 0.8, 6), 40, 5)
    report = field.report(*field.draw(np.random.default_rng(0)))
    text = str(report)
    assert len(text.splitlines()) < 65
    assert text.splitlines()[2].startswith("Of 6 models, '5' had the highest mean")
    assert "Mogstad" in report.methods
    assert list(report.figures()["leaderboard"].layout.yaxis.ticktext) == [each.model for each in report.ranking]
    assert report.to_frame()["table"].value_counts()[["rank", "pair"]].tolist() == [6, 15]
    assert pickle.loads(pickle.dumps(report)).ranking == report.ranking


def test_several_thresholds_and_a_chosen_claim_stay_on_the_page(risks):
    options = {"y": "y", "pred": ["p", "p_simple", "blurred"], "cluster": "donor", "metrics": "f1"}
    text = " ".join(
        str(ts.evaluate(risks, threshold=[0.3, 0.45], site="hospital", claim="new_site", **options)).split()
    )
    assert "0.45" in text
    assert text.index("New hospital: ") < text.index("The intervals are about this fixed model's value on new data")


def test_many_models_have_no_curves(risks):
    models = {f"p{power}": risks["p"] ** power for power in range(1, 8)}
    options = {"y": "y", "pred": list(models), "cluster": "donor", "metrics": "brier"}
    assert not ts.evaluate(risks.assign(**models), **options).to_dict()["curves"]
    with pytest.raises(ts.InputError, match="up to 6 models"):
        ts.evaluate(risks.assign(**models), decision_thresholds=[0.2], **options)


def test_one_or_two_models_keep_their_own_page():
    assert ranked(scores([0])).ranking == ()
    assert "Leaderboard" not in ranked(scores([0, 1])).to_text()


def test_sites_subgroups_and_a_chosen_baseline_stay_on_the_page(risks):
    options = {"y": "y", "pred": ["p", "p_simple", "blurred", "half"], "cluster": "donor", "metrics": ["auc", "brier"]}
    text = ts.evaluate(risks.assign(half=risks["p"] / 2), site="hospital", by="sex", baseline="p", **options).to_text()
    assert all(part in text for part in ("Other metrics", "Average hospital", "female (", "'half' minus 'p'"))
