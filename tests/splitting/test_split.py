"""Random designs. Expected counts come from arithmetic or from trying every split."""

import itertools
import json

import numpy as np
import pandas as pd
import pytest

from testsize import InputError
from testsize.splitting import split


def held(table, parts, column="donor"):
    return set(table.loc[parts.test, column])


@pytest.mark.parametrize("option", ["site", "stratify"])
@pytest.mark.parametrize("seed", range(5))
def test_600_people_in_6_clinics_give_20_from_each(option, seed):
    table = pd.DataFrame({"clinic": np.repeat(list("ABCDEF"), 100)})
    parts = split(table, test=0.2, rng=seed, **{option: "clinic"})
    assert table.loc[parts.test, "clinic"].value_counts().to_dict() == dict.fromkeys("ABCDEF", 20)
    assert parts.claim == "new_individuals"
    assert ("at the same clinics" in parts.statement) == (option == "site")


@pytest.mark.parametrize("seed", range(5))
def test_80_families_of_3_give_16_families(donors, seed):
    table = donors([3] * 80)
    parts = split(table, cluster="donor", test=0.2, rng=seed)
    assert (len(held(table, parts)), parts.test.sum()) == (16, 48)
    assert (parts.parts["test"].clusters, parts.parts["test"].rows, parts.claim) == (16, 48, "new_clusters")


@pytest.mark.parametrize("option", ["stratify", "y"])
def test_two_positive_donors_end_up_one_on_each_side(donors, option):
    table = donors([4] * 10, y=[1, 1] + [0] * 8)
    for seed in range(40):
        parts = split(table, cluster="donor", test=0.2, rng=seed, **{option: "y"})
        assert table.groupby(parts.partition)["y"].agg(["sum", "size"]).to_numpy().tolist() == [[4, 8], [4, 32]]


def test_the_share_counts_rows_and_the_result_names_the_donor_it_forces(donors):
    table = donors([60, 10, 10, 10, 10]).assign(y=[0, 1] * 50)
    drawn = set()
    for seed in range(40):
        parts = split(table, cluster="donor", stratify="y", test=0.2, rng=seed)
        test = parts.parts["test"]
        assert (test.rows, test.clusters, test.events) == (20, 2, 10)
        assert len(parts.warnings) == 1
        assert "donor '0' (60 rows) out of the test set" in parts.warnings[0]
        drawn.add(frozenset(held(table, parts)))
    assert len(drawn) == 6  # every pair of the four small donors


def test_a_unit_forced_into_the_test_set_is_named(donors):
    parts = split(donors([20, 45, 35]), cluster="donor", rng=0)
    assert np.array_equal(parts.test, np.arange(100) < 20)
    assert any("donor '0' (20 rows) in the test set" in warning for warning in parts.warnings)


def test_large_clusters_are_tested_as_often_as_the_share_says(donors):
    table = donors([150, 120, 90] + [8] * 80)
    table["y"] = (np.arange(len(table)) % 10 == 0).astype(int)
    splits = [split(table, cluster="donor", stratify="y", rng=seed) for seed in range(200)]
    # Not all of them fit together, which takes a little off 20%. 20 of 200 is over 3 SDs below it.
    for donor in range(3):
        assert 20 <= sum(donor in held(table, parts) for parts in splits) <= 58
    assert all(abs(parts.parts["test"].rows - 200) <= 6 for parts in splits)
    assert not any("not random" in warning for parts in splits for warning in parts.warnings)


@pytest.mark.parametrize("seed", range(15))
def test_the_size_is_as_near_as_that_of_any_split(donors, seed):
    sizes = np.random.default_rng(seed).integers(5, 120, 9)
    sums = np.array(list(itertools.product([0, 1], repeat=9))) @ sizes
    wanted = int(0.3 * sizes.sum() + 0.5)
    found = split(donors(sizes), cluster="donor", test=0.3, rng=seed).test.sum()
    assert abs(found - wanted) <= np.abs(sums - wanted).min() + 0.004 * sizes.sum()


def test_outcome_and_covariates_are_balanced_together(cohort):
    for seed in range(5):
        parts = split(cohort, cluster="donor", site="hospital", stratify=["y", "sex", "p"], rng=seed)
        fifths = pd.qcut(cohort["p"], 5)
        for column in (cohort["y"], cohort["sex"], cohort["hospital"], fifths):
            assert pd.Series(parts.test).groupby(column, observed=True).mean().to_numpy() == pytest.approx(
                0.2, abs=0.015
            )
        assert parts.event == "y = 1"
        assert any("'p' is a measurement" in note for note in parts.notes)


def test_missing_strata_are_a_level_and_are_counted():
    table = pd.DataFrame({"sex": ["f"] * 40 + ["m"] * 40 + [None] * 10 + [""] * 10})
    parts = split(table, stratify="sex", rng=0)
    assert parts.levels["sex"]["(missing)"] == {"train": 16, "test": 4}
    assert "20 missing values" in parts.notes[0]


def test_a_class_in_one_cluster_is_reported(donors):
    parts = split(donors([4] * 10, y=[1] + [0] * 9), cluster="donor", y="y", rng=0)
    assert "The test set has no rows where 'y' is '1'." in parts.warnings


def test_counts_and_a_validation_set(cohort):
    def sizes(**options):
        return split(cohort, cluster="donor", y="y", rng=0, **options).parts

    assert sizes(test_rows=101)["test"].rows == 101
    assert sizes(test_clusters=37)["test"].clusters == 37
    assert sizes(validation=0.1)["validation"].rows == 120
    assert sizes(validation_rows=77)["validation"].rows == 77
    assert sizes(validation_clusters=9)["validation"].clusters == 9
    assert sizes(validation=0.1)["test"] == sizes()["test"]


def test_a_count_of_sites_is_a_fair_draw_whatever_their_size_or_prevalence(cohort):
    options = {"cluster": "donor", "site": "hospital", "claim": "new_sites", "y": "y", "test_sites": 1}
    drawn = [held(cohort, split(cohort, rng=seed, **options), "hospital") for seed in range(100)]
    counts = pd.Series([site for (site,) in drawn]).value_counts()
    assert len(counts) == 4
    assert counts.min() >= 12  # 3 SDs below 25


def test_the_claim_decides_whether_sites_are_shared(cohort):
    same = split(cohort, cluster="donor", site="hospital", rng=0)
    new = split(cohort, cluster="donor", site="hospital", claim="new_sites", rng=0)
    assert same.partition.groupby(cohort["hospital"]).nunique().eq(2).all()
    assert new.partition.groupby(cohort["hospital"]).nunique().eq(1).all()
    assert "new hospitals" in new.statement
    assert any("one hospital" in warning for warning in new.warnings)


def test_a_site_too_small_to_share_is_named(donors):
    table = donors([2] * 21, site=["A"] * 20 + ["B"])
    assert any("no rows from site 'B'" in each for each in split(table, cluster="donor", site="site", rng=0).warnings)


def test_together_keeps_linked_sites_on_one_side():
    table = pd.DataFrame({"site": np.repeat(range(10), 10), "family": np.arange(100) // 2})
    table.loc[10, "family"] = 0  # family 0 is at sites 0 and 1
    sides = set()
    for seed in range(30):
        partition = split(table, together=["family", "site"], rng=seed).partition
        assert partition[:20].nunique() == 1
        assert (partition == "test").sum() == 20
        sides.add(partition[0])
    assert sides == {"train", "test"}


def test_links_that_leave_one_unit_are_named():
    table = {"site": list("AABBCC"), "family": ["f1", "f2", "f2", "f3", "f3", "f4"]}
    with pytest.raises(InputError, match="family 'f2' links site 'A' and 'B'; family 'f3' links site 'B' and 'C'"):
        split(table, together=["family", "site"])


def test_ids_that_restart_at_each_site():
    table = pd.DataFrame({"site": np.repeat(["A", "B"], 20), "patient": np.tile(np.arange(20) // 2, 2)})
    with pytest.raises(InputError, match=r"Is that one person.*cluster=\[.site., .patient.\].*together=.patient."):
        split(table, cluster="patient", site="site")
    assert split(table, cluster=["site", "patient"], site="site", rng=0).parts["test"].clusters == 4
    assert split(table, together="patient", site="site", rng=0).parts["test"].clusters == 2


def test_copies_stay_together_without_a_cluster():
    rows = pd.DataFrame(np.random.default_rng(0).normal(size=(50, 3)))
    table = pd.concat([rows, rows[:20]], ignore_index=True)
    parts = split(table, rng=0)
    assert parts.partition[:20].tolist() == parts.partition[50:].tolist()
    assert "20 repeats" in parts.notes[0]


PLAN = {"metric": "auc", "rows": 200, "clusters": 40, "events": 60, "sites": None, "margin": 0.08}


@pytest.mark.parametrize("needs", [{}, {"clusters": 90}, {"events": 120}, {"rows": 500}])
def test_a_plan_is_met_in_every_count_without_waste(cohort, needs):
    plan = PLAN | needs
    for seed in range(5):
        parts = split(cohort, cluster="donor", y="y", test=plan, rng=seed)
        test = cohort[parts.test]
        ratios = len(test) / plan["rows"], test["donor"].nunique() / plan["clusters"], test["y"].sum() / plan["events"]
        assert 1 <= min(ratios) <= 1.06
    assert parts.metrics == ["auc"]


def test_a_plan_for_independent_rows_is_flagged_on_clustered_ones(cohort):
    parts = split(cohort, cluster="donor", y="y", test=PLAN | {"clusters": None}, rng=0)
    assert any("takes rows to be independent" in warning for warning in parts.warnings)
    assert not split(cohort, cluster="donor", y="y", test=PLAN, rng=0).warnings


def test_a_real_plan_and_its_saved_form_give_one_split(cohort):
    from testsize.planning import plan

    made = plan("auc", expected=0.8, prevalence=0.3, margin=0.09, cluster_size=4, icc=0.5)
    options = {"cluster": "donor", "y": "y", "id": "aliquot", "rng": 0}
    parts = split(cohort, test=made, **options)
    test = parts.parts["test"]
    assert test.rows >= made.rows and test.clusters >= made.clusters and test.events >= made.events
    assert split(cohort, test=json.loads(made.to_json()), **options).manifest == parts.manifest


def test_every_target_of_a_plan_is_prespecified(cohort):
    plan = PLAN | {"targets": [{"metric": "brier"}, {"metric": "auc"}]}
    assert split(cohort, cluster="donor", y="y", test=plan, rng=0).metrics == ["auc", "brier"]


def test_a_plan_for_sites(cohort):
    options = {"cluster": "donor", "site": "hospital", "y": "y", "rng": 0}
    assert split(cohort, test=PLAN | {"sites": 3}, claim="new_sites", **options).parts["test"].sites == 3
    planned = split(cohort, test=PLAN | {"sites": 2}, **options)
    assert (planned.claim, planned.rule["claim"], planned.parts["test"].sites) == ("new_sites", "new_sites", 2)
    assert not set(cohort["hospital"][planned.test]) & set(cohort["hospital"][planned.development])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "Name their column with site"),
        ({"site": "hospital", "claim": "new_clusters"}, "Leave out claim"),
        ({"site": "hospital", "time": "date"}, "Leave out time"),
        ({"site": "hospital", "time": "date", "together": "hospital", "spanning": "both"}, "Leave out time"),
    ],
)
def test_a_plan_for_new_sites_is_not_met_by_a_split_that_shares_them(cohort, options, message):
    with pytest.raises(InputError, match=message):
        split(cohort, test=PLAN | {"sites": 2}, cluster="donor", y="y", **options)


def test_pos_label_picks_the_event(donors):
    table = donors([1] * 50, y=["case"] * 10 + ["control"] * 40)
    events = [split(table, y="y", pos_label=label, rng=0).parts["test"].events for label in (None, "case", "control")]
    assert events == [None, 2, 8]


def test_a_fresh_seed_is_recorded_and_the_rule_repeats_the_split(cohort):
    first = split(cohort, cluster="donor", stratify="y", validation=0.1)
    saved = json.loads(first.to_json())
    assert split(cohort, **saved["rule"], rng=saved["rng"]).partition.equals(first.partition)
    assert not split(cohort, **saved["rule"], rng=saved["rng"] + 1).partition.equals(first.partition)


def test_every_form_of_table_and_id_gives_the_same_split(donors):
    import polars

    table = donors([3, 1, 2] * 20, y=[0, 0, 0, 1] * 15)
    forms = [table.to_dict("list"), polars.from_pandas(table), table.astype({"donor": "str"})]
    forms += [table.astype({"donor": kind}) for kind in ("category", "Int64", float, object)]
    expected = split(table, cluster="donor", y="y", rng=0).partition
    for form in forms:
        assert split(form, cluster="donor", y="y", rng=0).partition.equals(expected)


def test_the_table_is_untouched_and_the_labels_keep_its_index(cohort):
    table = cohort.set_index("aliquot")
    before = table.copy()
    assert split(table, cluster="donor", rng=0).partition.index.equals(table.index)
    assert table.equals(before)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"test": 20}, "such as 0.2 for 20%.*test_rows"),
        ({"test": 0}, "for cross-validation. Give folds"),
        ({"test": 0.2, "test_rows": 5}, "only one of test and test_rows"),
        ({"test_clusters": 3}, "test_clusters needs cluster"),
        ({"cluster": "donor", "test_clusters": 300}, "at most 299 clusters"),
        ({"test": 0.6, "validation": 0.5}, "at most 478 rows"),
        ({"cluster": "hospital", "test": 0.02}, "nearest test set found has 213 rows.*test_rows=213"),
        ({"cluster": "donor", "y": "y", "test": PLAN | {"events": 400}}, "out of 1,198 rows, 300 clusters and 346"),
        ({"y": "y", "test": PLAN}, "40 clusters.*Name their column with cluster"),
        ({"cluster": "donor", "test": PLAN}, "60 events.*Name the outcome"),
        ({"test": {"rows": 3}}, "or a plan"),
        ({"claim": "new_site"}, "Did you mean 'new_sites'"),
        ({"claim": "new_sites"}, "needs site"),
        ({"claim": "new_clusters"}, "needs cluster"),
        ({"site": "hospital", "test_sites": 1}, 'claim="new_sites"'),
        ({"gap": 3}, "Give time too"),
        ({"time": "date", "claim": "new_sites", "site": "hospital"}, "time is for the claim 'future'"),
        ({"cluster": "donr"}, "Did you mean 'donor'"),
        ({"stratify": "aliquot"}, "the limit is 1,000"),
        ({"y": "y", "pos_label": "yes"}, "holds 0 and 1"),
        ({"id": "donor"}, "id must identify a row"),
        ({"id": "aliquot", "metrics": "auk"}, "auc"),
    ],
)
def test_impossible_requests_say_what_is_possible(cohort, options, message):
    with pytest.raises(InputError, match=message):
        split(cohort, **options)


@pytest.mark.parametrize(
    ("ids", "message"),
    [
        (["a", "a", "b", "b", None, np.nan], "2 missing values"),
        (["a b", "a  b", "b", "c"], "differ only in letter case or in how they were typed"),
        (["a", "a"], "one unit"),
        ([], "at least 2"),
    ],
)
def test_unusable_ids(ids, message):
    with pytest.raises(InputError, match=message):
        split({"donor": ids}, cluster="donor")


def test_users_labels_stay_text_in_the_page(donors):
    parts = split(donors([2] * 10, arm=["<b>x</b>", "y"] * 5), cluster="donor", stratify="arm", rng=0)
    assert "<b>x</b>" in str(parts)
    assert "<b>x</b>" not in parts.to_html()
