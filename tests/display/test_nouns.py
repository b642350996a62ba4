"""Results call their units by the user's word, and by a plain one where a column's name gives none."""

import json
import re
from pathlib import Path

import pytest
from click.testing import CliRunner

import testsize as ts
from testsize.cli import main
from testsize.support.nouns import noun_in

TABLE = ts.example()
# What may keep these words: options and the names of statistical methods.
FIXED = r"""unit="\w+"|\w*(cluster|site)\w*=\w*|cluster jackknife|cluster-robust|site_icc|give sites|as cluster"""
PLAN = {"expected": 0.9, "margin": 0.05, "cluster_size": 4, "icc": 0.3}
WITH_SITES = PLAN | {"site_icc": 0.02, "clusters_per_site": 20}


def plain_words(text):
    return re.findall(r".{0,20}\b(?:cluster|site)s?\b.{0,20}", re.sub(FIXED, "", " ".join(text.split())), re.IGNORECASE)


@pytest.mark.parametrize(
    ("name", "noun"),
    [
        *((name, "donor") for name in ("donor", "donor_id", "DONOR", "donors", "id_donor", "organ.donor", "DonorNo")),
        *((name, "patient") for name in ("PatientID", "Patient ID", "patientid", "PATIENTID", "patient #")),
        *((name, None) for name in ("mrn", "id", "x3", "患者", "médecin", "Pflegeheim", "", 3, "patient_age")),
        *((name, None) for name in ("hospital_number", "study_id", "n_patients", "visits per patient", "is_donor")),
        ("Families", "family"),
        ("hospital_id", "hospital"),
    ],
)
def test_a_name_gives_a_noun_only_where_that_is_safe(name, noun):
    assert noun_in([name]) == noun


@pytest.mark.parametrize(
    ("ids", "size"),
    [
        (TABLE["donor"].rename("FamilyID"), "300 families"),
        (TABLE["donor"].rename("mouse"), "300 mice"),
        (TABLE[["donor"]], "300 donors"),
        (TABLE["donor"].rename("mrn"), "300 clusters"),
        (TABLE["donor"].to_numpy(), "300 clusters"),
        (TABLE[["sex", "donor"]], "300 clusters"),
    ],
)
def test_an_interval_takes_the_name_of_its_ids(ids, size):
    assert size in str(ts.interval("auc", TABLE["y"], TABLE["p"], cluster=ids))


@pytest.mark.parametrize(
    "options",
    [
        {"pred": ["p", "p_simple"], "site": "hospital", "by": "sex"},
        {"site": "hospital", "claim": "new_site", "require": "auc>=0.79"},
        {"unit": "cluster", "time": "date", "period": "year", "require": "auc>=0.79"},
        {"unit": "cluster_mean"},
        {"unit": "per_cluster", "metrics": ["sensitivity", "auc"]},
        {"fold": "fold", "site": "hospital"},
        {"fold": "hospital", "site": "hospital", "metrics": "auc"},
    ],
)
def test_no_sentence_of_a_report_keeps_the_plain_words(options):
    table = TABLE.assign(fold=TABLE["donor"].str[-1].astype(int) % 5) if options.get("fold") == "fold" else TABLE
    report = ts.evaluate(table, **{"y": "y", "pred": "p", "cluster": "donor", **options})
    assert "300 donors" in " ".join(str(report).split())
    assert plain_words(report.to_text()) == []
    assert report.to_dict()["clusters"] == 300


def test_new_sites_splits_and_audits_use_the_words_too():
    parts = ts.split(TABLE, cluster="donor", site="hospital", y="y", folds=3, rng=0)
    leaky = TABLE.assign(partition=["train", "test"] * 599)
    for result in (
        ts.new_site("auc", TABLE["y"], TABLE["p"], site=TABLE["hospital"], cluster=TABLE["donor"]),
        parts,
        ts.split(TABLE, cluster="donor", time="date", cutoff="2024-06-01"),
    ):
        assert plain_words(result.to_text()) == []
    audit = ts.audit(leaky, cluster="donor", site="hospital")
    assert f"{audit.leaks[0].count} donors" in audit.leaks[0].message
    assert plain_words(str(audit)) == []


def test_a_label_that_holds_the_plain_word_is_left_alone():
    table = TABLE.rename(columns={"p": "cluster model"}).replace({"hospital": {"North": "cluster site 1"}})
    text = ts.evaluate(table, y="y", pred="cluster model", cluster="donor", site="hospital", metrics="auc").to_text()
    assert "'cluster model'" in text
    assert "cluster site 1" in text


def test_blocks_of_time_and_items_are_named():
    assert "months" in str(ts.interval("auc", TABLE["y"], TABLE["p"], time=TABLE["date"], block="month"))
    long = ts.evaluate(ts.example("benchmark"), y="correct", model="model", item="question", cluster="passage")
    assert "600 questions from 120 passages" in " ".join(str(long).split())


def test_a_plan_carries_its_words_everywhere_but_its_keys(tmp_path):
    words = {"cluster_noun": "family", "site_noun": "clinic"}
    plain, plan = ts.plan("accuracy", **WITH_SITES), ts.plan("accuracy", **WITH_SITES, **words, available_sites=9)
    assert f"{plan.clusters} families at {plan.sites} clinics" in plan.summary
    assert plain_words(str(plan)) == []
    assert (plan.rows, list(plan.assumptions)) == (plain.rows, list(plain.assumptions))
    for figure in (ts.plot_plan(plan, "cluster_size"), ts.plot_plan(plan), ts.plot_tradeoff(plan)):
        assert plain_words(json.dumps(json.loads(figure.to_json())["layout"] | {"template": ""})) == []
    plan.save(tmp_path / "plan.json")
    assert str(ts.load_plan(tmp_path / "plan.json")) == str(plan)
    assert "families" in plan.replan(margin=0.04).summary
    with pytest.raises(ts.UnreachableError, match="10 families"):
        ts.plan("accuracy", expected=0.9, margin=0.03, icc=0.1, clusters=10, cluster_noun="family")


def test_a_plan_takes_its_pilot_s_word_unless_it_has_its_own():
    pilot = ts.interval("auc", TABLE["y"], TABLE["p"], cluster=TABLE["donor"])
    plan = ts.plan(pilot=pilot, margin=0.05)
    assert f"{plan.clusters} donors" in plan.summary
    assert plain_words(str(plan)) == []
    assert str(ts.load_plan(plan.to_dict())) == str(plan)
    assert "donor" not in str(ts.plan(pilot=pilot, margin=0.05, cluster_noun="patients"))


def test_a_plan_of_the_first_release_has_the_plain_words():
    assert ts.load_plan(Path(__file__).parents[1] / "planning" / "plan_v1.json").cluster_noun == "cluster"


def test_the_command_takes_a_plan_s_words():
    plan = ts.plan("accuracy", **PLAN, cluster_noun="donor")
    assert CliRunner().invoke(main, plan.command.split()[1:]).stdout.strip() == str(plan)


@pytest.mark.parametrize("noun", ["", "widgets", "<b>donor</b>", "{0}", "d" * 31, 3])
def test_a_word_that_is_no_singular_noun_is_refused(noun):
    with pytest.raises(ts.InputError, match="cluster_noun"):
        ts.plan("accuracy", **PLAN, cluster_noun=noun)


def test_a_word_for_units_that_a_plan_lacks_is_refused():
    with pytest.raises(ts.InputError, match="site_noun"):
        ts.plan("accuracy", **PLAN, site_noun="clinic")
