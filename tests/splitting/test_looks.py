"""What the lock makes of real calls of `evaluate`."""

import inspect
import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import testsize as ts
from testsize.intervals.request import Options
from testsize.splitting import record_look
from testsize.splitting.lock.analysis import UNLOGGED
from testsize.splitting.lock.log import log_path

LOCK = {"cluster": "donor", "y": "y", "id": "aliquot", "metrics": ["auc", "ppv"], "threshold": 0.3, "rng": 0}
KEYWORDS = {*inspect.signature(ts.evaluate).parameters, *Options.__annotations__} - {"options"}
FAIR = "still a fair test"


@pytest.fixture
def table(cohort):
    agrees = (cohort["p"] > 0.3) == cohort["y"]
    return cohort.assign(
        agrees=agrees.astype(int),
        weight=1 + 9 * agrees,
        gappy=cohort["p"].where(agrees),
        row=np.arange(len(cohort)),
        family=cohort["hospital"].astype(str) + cohort["donor"].astype(str).str[-1],
        reader=np.arange(len(cohort)) % 7,
    )


@pytest.fixture
def lock(table, tmp_path):
    """Splits, and returns a function that evaluates the test rows and gives the look."""

    def make(**options):
        path = tmp_path / "split.json"
        test = table[ts.split(table, **LOCK | options, manifest=path).test]

        def look(edit=lambda rows: rows, **keywords):
            keywords = {"y": "y", "pred": "p", "cluster": "donor"} | keywords
            return ts.evaluate(edit(test), **keywords, manifest=path).look

        look.path, look.test = path, test
        return look

    return make


def said(look):
    return " ".join(look.notes + look.warnings)


def test_every_keyword_of_evaluate_is_logged_or_known_to_change_nothing(lock):
    look = lock()
    look()
    assert json.loads(log_path(look.path).read_text())["analysis"].keys() == KEYWORDS - set(UNLOGGED) | {
        "further_thresholds"
    }


@pytest.mark.parametrize("keyword", sorted(KEYWORDS - {*UNLOGGED, "metrics"} | {"an_option_yet_to_come"}))
def test_a_change_to_any_keyword_is_marked(lock, keyword):
    look = lock()
    look(pred=["p", "p_simple"], rng=1)
    first = {"an_option_yet_to_come": None} | json.loads(log_path(look.path).read_text())["analysis"]
    assert record_look(look.path, look.test, first, margins={}).not_prespecified == ()
    other = {"threshold": 0.4, "confidence_level": 0.9, "rng": 2}.get(keyword, "weight")
    found = record_look(look.path, look.test, first | {keyword: other}, margins={})
    assert keyword in found.not_prespecified
    assert found.warnings and FAIR not in said(found)


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"sample_weight": "agrees"}, "sample_weight"),
        ({"sample_weight": "weight"}, "sample_weight"),
        ({"unit": "cluster"}, "unit"),
        ({"unit": "cluster_mean"}, "unit"),
        ({"pos_label": 0}, "pos_label"),
        ({"prevalence": 0.6}, "prevalence"),
        ({"pred": "gappy", "nan_policy": "omit"}, "rows"),
        ({"cluster": None}, "cluster"),
        ({"site": "hospital"}, "site"),
        ({"crossed": "reader"}, "crossed"),
        ({"method": "wald"}, "method"),
        ({"alternative": "greater"}, "alternative"),
        ({"clip": 0.05}, "clip"),
    ],
)
def test_another_analysis_spends_the_test_set(lock, change, named):
    look = lock()
    first, second, back = look(), look(**change), look()
    assert first.warnings == ()
    assert named in second.not_prespecified
    assert second.development_data and back.development_data
    assert FAIR not in said(second) + said(back)


@pytest.mark.parametrize(
    "same",
    [
        {"pos_label": 1, "unit": "row", "confidence_level": 0.95, "outcome": "binary", "claim": "new_clusters"},
        {"pos_label": True, "threshold": 0.3, "nan_policy": "omit", "n_jobs": 1, "metrics": ["auc", "precision"]},
        {"pred": ["p"], "cluster": ("donor",), "by": [], "rng": np.random.default_rng(0)},
        {"edit": lambda rows: rows[::-1].assign(row=0).rename(columns={"p": "risk"}), "pred": "risk"},
    ],
)
def test_the_same_analysis_in_other_words_is_unmarked(lock, same):
    look = lock()
    look()
    again = look(**same)
    assert (again.warnings, again.not_prespecified, FAIR in said(again)) == ((), (), True)


def test_a_column_counts_by_its_contents(lock):
    look = lock()
    assert look(sample_weight="weight", method="bootstrap", n_resamples=50).warnings == ()
    options = {"method": "bootstrap", "n_resamples": 50}
    assert look(lambda rows: rows.rename(columns={"weight": "w"}), sample_weight="w", **options).warnings == ()
    edited = look(lambda rows: rows.assign(weight=rows["weight"] ** 2), sample_weight="weight", **options)
    assert edited.not_prespecified == ("sample_weight",)


def test_classes_cannot_swap_their_columns(lock):
    def three(rows):
        return rows.assign(kind=rows["reader"] % 3, a=rows["p"], b=(1 - rows["p"]) * 0.3, c=(1 - rows["p"]) * 0.7)

    look, options = lock(threshold=None), {"y": "kind", "metrics": "accuracy"}
    look(three, pred={0: "a", 1: "b", 2: "c"}, **options)
    assert not look(three, pred={2: "c", 0: "a", 1: "b"}, **options).development_data
    assert look(three, pred={0: "b", 1: "a", 2: "c"}, **options).development_data


def test_new_subgroups_are_exploratory_but_spend_nothing(lock):
    look = lock()
    look()
    found = look(by="sex")
    assert (found.not_prespecified, found.development_data, FAIR in said(found)) == (("by",), False, False)
    assert look().warnings == ()


def test_correcting_the_unit_to_the_splits_own_is_no_new_choice(lock):
    look = lock()
    assert look(cluster=None).not_prespecified == ("cluster",)
    assert look().warnings == ()


def test_the_same_model_on_more_rows_spends_the_test_set(lock):
    look = lock()
    assert not look(pred=["p", "gappy"], nan_policy="omit").development_data
    again = look(pred="p")
    assert again.development_data and again.not_prespecified == ("rows",)


@pytest.mark.parametrize("options", [{"sample_weight": "agrees"}, {"pred": "gappy", "nan_policy": "omit"}])
def test_rows_left_out_are_marked_from_the_first_look(lock, options):
    look = lock()
    for found in (look(**options), look(**options)):
        assert found.not_prespecified == ("rows",)
        assert f"leaves out {(look.test['agrees'] == 0).sum()} for" in found.warnings[0]
        assert "exactly" not in said(found) and FAIR not in said(found)


@pytest.mark.parametrize(
    ("split", "analysis", "marked"),
    [
        ({}, {"pos_label": 0}, ("pos_label",)),
        ({"pos_label": 0}, {}, ("pos_label",)),
        ({"pos_label": 0}, {"pos_label": "0"}, ()),
        ({}, {"cluster": "aliquot"}, ("cluster",)),
        ({}, {"cluster": ["donor", "reader"]}, ("cluster",)),
        ({}, {"cluster": "family"}, ()),
        ({"together": "family"}, {}, ("cluster",)),
        ({"together": "family", "cluster": None}, {"cluster": None}, ("cluster",)),
        ({"together": "family"}, {"cluster": "family"}, ()),
        ({"site": "family", "claim": "new_sites"}, {}, ("claim",)),
        ({"site": "family", "claim": "new_sites"}, {"site": "family"}, ("claim",)),
        ({"site": "family", "claim": "new_sites"}, {"site": "family", "claim": "new_site"}, ()),
        ({"site": "family", "claim": "new_sites"}, {"cluster": "family"}, ()),
        ({"test": {"metric": "auc", "rows": 240, "confidence_level": 0.95}}, {"confidence_level": 0.99}, ()),
        (
            {"test": {"metric": "auc", "rows": 240, "confidence_level": 0.95}},
            {"alternative": "greater"},
            ("confidence_level",),
        ),
    ],
)
def test_a_weaker_analysis_than_the_splits_is_marked(lock, split, analysis, marked):
    look = lock(**split)
    first, second = look(**analysis), look(**analysis)
    assert first.not_prespecified == second.not_prespecified == marked
    assert (FAIR in said(second)) == (not marked)


def test_your_own_metric_is_known_by_what_it_gives(lock):
    cut = 0.3

    def auc(y, pred):
        return np.mean((pred > cut) == y)

    look = lock(metrics=["auc"], threshold=None)
    first = look(metrics=auc)
    assert (first.not_prespecified, first.not_reported) == (("auc",), ("auc",))
    assert not look(metrics=auc).development_data
    cut = 0.5
    assert "a different definition of your own metric" in look(metrics=auc).warnings[0]


@pytest.fixture
def after_version_1(table, tmp_path):
    """Release 0.1.0 wrote this manifest, and logged two looks at p and p_simple."""
    for name in ("looked_v1.json", "looked_v1.log.jsonl"):
        shutil.copy(Path(__file__).with_name(name), tmp_path)
    path = tmp_path / "looked_v1.json"
    test = table[table["aliquot"].isin(json.loads(path.read_text())["rows"]["test"])]
    usual = {"y": "y", "pred": ["p", "p_simple"], "cluster": "donor", "manifest": path}
    return lambda **keywords: ts.evaluate(test, **usual | keywords).look


def test_an_unchanged_analysis_stays_unmarked_after_version_1(after_version_1, tmp_path):
    before = (tmp_path / "looked_v1.log.jsonl").read_text()
    for number, found in enumerate([after_version_1(), after_version_1(pred="p")], start=3):
        assert (found.number, found.warnings, found.not_prespecified, FAIR in said(found)) == (number, (), (), True)
    assert (tmp_path / "looked_v1.log.jsonl").read_text().startswith(before)


@pytest.mark.parametrize(
    "change", [{"pred": "weight", "pred_kind": "scores"}, {"threshold": 0.4}, {"cluster": None}, {"y": "agrees"}]
)
def test_what_version_1_logged_is_compared(after_version_1, change):
    assert after_version_1(**change).development_data


def test_what_version_1_did_not_log_is_not_vouched_for(after_version_1):
    found = after_version_1(sample_weight="weight")
    assert "did not record sample_weight" in said(found) and FAIR not in said(found)
    assert not found.development_data
    assert after_version_1(sample_weight="agrees").development_data
