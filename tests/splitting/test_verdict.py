"""What the headline of an audit or a split says. Expected counts come from pandas or from the construction."""

import json

import numpy as np
import pandas as pd
import pytest

import testsize as ts
from testsize.display.document import describe
from testsize.splitting import audit, split


def headline(result):
    return describe(result).blocks[0].text


@pytest.fixture
def studies(inputs):
    return pd.read_csv(inputs / "split_by_study.csv")


@pytest.mark.parametrize("unit", [{"cluster": "study_id"}, {"together": "study_id"}, {"id": "image"}, {}])
def test_a_coarser_id_on_both_sides_is_in_the_verdict(studies, unit):
    both = (studies.groupby("patient_id")["partition"].nunique() > 1).sum()
    found = audit(studies, **unit)
    assert f"'patient_id', which has {both} of its 200 values in two partitions" in headline(found)
    assert "No leak found" not in str(found)
    saved = json.loads(found.to_json())
    assert (saved["ok"], saved["complete"], saved["verdict"]) == (True, False, headline(found))
    assert [(each["column"], each["shared"]) for each in saved["unchecked"] if each["column"]] == [("patient_id", both)]


@pytest.mark.parametrize(
    ("name", "spell"),
    [
        ("x7", lambda number: "K" + number.astype(str)),
        ("x7", lambda number: number + 1),
        ("x7", lambda number: 1_000_000 + 4099 * number),
        ("x7", lambda number: ("K" + number.astype(str)).astype("category")),
        ("PATIENTID", lambda number: (3.0 * number).mask(number == 5)),
        ("Household no.", lambda number: number // 40),
    ],
)
def test_a_coarser_id_is_known_by_its_name_or_its_values(studies, name, spell):
    studies[name] = spell(studies.pop("patient_id").str[1:].astype(int))
    assert repr(name) in audit(studies, cluster="study_id").verdict


def test_what_describes_a_patient_is_no_id(studies):
    random, number = np.random.default_rng(0), studies.pop("patient_id").str[1:].astype(int)
    traits = {"patient_age": random.integers(18, 90, 200), "sex": random.choice(["f", "m"], 200)}
    traits |= {"weight": random.normal(70, 9, 200), "platelets": random.normal(250, 60, 200).round()}
    traits |= {"crp": np.array([f"{value:.3f}".replace(".", ",") for value in random.uniform(1, 90, 200)])}
    found = audit(studies.assign(**{name: values[number] for name, values in traits.items()}), cluster="study_id")
    assert (found.complete, found.verdict) == (True, "No leak found.")


def test_the_ways_out_settle_the_doubt(studies):
    assert not audit(studies, cluster="study_id", together="patient_id").ok
    assert audit(studies, cluster="study_id", covariates="patient_id").complete
    assert audit(studies, cluster="study_id", site="patient_id").complete


def test_no_unit_is_no_pass(studies):
    found = audit(studies[["x", "label", "partition"]])
    assert (found.ok, found.complete) == (True, False)
    assert "Not checked: whether one person" in headline(found)


def test_sites_and_dates_are_named_but_matter_only_to_their_claims(cohort):
    table = cohort.assign(partition=split(cohort, cluster="donor", rng=0).partition)
    for found in (audit(table, cluster="donor"), audit(table, cluster="donor", site="hospital")):
        assert found.complete and found.verdict.startswith("No leak found. Not checked:")
        assert {(each.kind, each.column) for each in found.unchecked} == {("site", "hospital"), ("time", "date")}


def test_most_rows_excluded_is_said_first():
    random = np.random.default_rng(0)
    visits = pd.DataFrame({"patient": np.repeat(range(150), 8)})
    visits["day"] = random.integers(0, 300, 150)[visits["patient"]] + np.tile(np.arange(8) * 200, 150)
    parts = split(visits, cluster="patient", time="day")
    share = (parts.partition == "excluded").mean()
    assert share > 0.5
    assert headline(parts).startswith(f"{share:.0%} of the rows are excluded")
    assert 'spanning="both"' in headline(parts) and parts.warnings[0] == parts.drawbacks[0]
    assert headline(split(visits, cluster="patient", time="day", spanning="both")).startswith("Test set")
    assert "A shorter gap" in headline(split(visits, time="day", gap=600))


def test_a_wide_buffer_is_said_first():
    places = pd.DataFrame(np.random.default_rng(0).uniform(0, 100, (500, 2)), columns=["east", "north"])
    assert "smaller buffer" in headline(split(places, coordinates=["east", "north"], block_size=10, buffer=8, rng=0))


def test_few_donors_left_to_train_on_is_said_first(donors):
    table = donors([30_000, 15_000, 4000, 3500, 3000, 2000, 1000, 700, 400, 300, 60, 40])
    parts = split(table, cluster="donor", test=0.25, rng=0)
    assert table["donor"][parts.development].nunique() == 2
    assert headline(parts).startswith("Only 2 of the 12 donors") and "test_clusters=3" in headline(parts)
    assert not split(table, cluster="donor", test_clusters=3, rng=0).drawbacks


def test_a_plan_for_new_sites_holds_out_whole_sites(cohort):
    table = cohort.assign(site=cohort["donor"].astype(str).str[1:].astype(int) % 30)
    design = {"sites": 8, "clusters_per_site": 10, "cluster_size": 4, "icc": 0.3, "site_icc": 0.05}
    parts = split(table, test=ts.plan("accuracy", expected=0.8, **design), cluster="donor", site="site", rng=0)
    assert parts.claim == "new_sites" and parts.parts["test"].sites >= 8
    assert not set(table["site"][parts.test]) & set(table["site"][parts.development])
