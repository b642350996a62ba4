import hashlib
import io
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import testsize as ts
from testsize import InputError
from testsize.inputs.tables import read_table
from testsize.splitting import open_manifest, record_look, split
from testsize.splitting.lock.log import log_path

PLAN = {"metric": "auc", "rows": 240, "clusters": 60, "events": None, "margin": 0.1}
LOOK = {"y": "y", "pred": ["p"], "cluster": ["donor"], "metrics": ["auc"], "threshold": 0.3}


@pytest.fixture
def locked(cohort, tmp_path):
    """The manifest's path, and the test rows."""
    path = tmp_path / "split.json"
    parts = split(cohort, cluster="donor", y="y", id="aliquot", test=PLAN, threshold=0.3, manifest=path, rng=0)
    return path, cohort[parts.test]


def look(locked, margins=None, **changes):
    return record_look(*locked, LOOK | changes, margins=margins or {})


def entries(path):
    return [json.loads(line) for line in log_path(path).read_text().splitlines()]


def test_the_manifest_holds_the_rule_the_rows_and_the_analysis(locked):
    path, test = locked
    saved = json.loads(path.read_text())
    assert saved["rows"] == {"test": sorted(test["aliquot"])}
    assert (saved["version"], saved["rng"], saved["plan"], saved["rule"]["cluster"]) == (1, 0, PLAN, "donor")
    manifest = open_manifest(path)
    assert (manifest.metrics, manifest.threshold, manifest.columns) == (["auc"], 0.3, ["aliquot", "donor", "y"])


def test_the_manifest_is_available_in_memory_and_ignores_row_order(cohort, locked):
    options = {"cluster": "donor", "y": "y", "id": "aliquot", "test": PLAN, "threshold": 0.3, "rng": 0}
    manifest = split(cohort[::-1], **options).manifest
    assert manifest.to_json() == locked[0].read_text()
    assert split(cohort, rng=0).manifest is None
    with pytest.raises(InputError, match="Save it first"):
        look((manifest, locked[1]))


def test_another_split_cannot_replace_a_manifest(cohort, locked):
    path, before = locked[0], locked[0].read_bytes()
    open_manifest(path).save(path)
    with pytest.raises(InputError, match="would unlock"):
        split(cohort, id="aliquot", manifest=path, rng=1)
    assert path.read_bytes() == before


def test_the_same_split_in_other_words_leaves_its_manifest_alone(cohort, locked):
    before = locked[0].read_bytes()
    options = {"cluster": ["donor"], "y": "y", "id": ["aliquot"], "test": PLAN, "manifest": locked[0], "rng": 0}
    split(cohort, **options, threshold=0.3, claim="new_clusters")
    with pytest.raises(InputError, match="would unlock"):
        split(cohort, **options, threshold=0.4)
    assert locked[0].read_bytes() == before


def test_a_version_1_manifest_still_works(tmp_path):
    path = Path(shutil.copy(Path(__file__).with_name("manifest_v1.json"), tmp_path))
    test = pd.read_csv(Path(__file__).with_name("manifest_v1.csv"))
    found = look((path, test), y="score", metrics=["mae"], threshold=None)
    assert (found.number, found.not_prespecified, found.planned_margin) == (1, (), 0.5)
    with pytest.raises(InputError, match="'score' have changed"):
        open_manifest(path).check_rows(test.assign(score=test["score"] + 0.001))


def test_the_fingerprint_is_as_documented():
    manifest = split({"id": ["007", "b"], "y": [True, False], "t": [1, 0]}, id="id", y="y", time="t").manifest
    assert manifest.fingerprint == {
        "rows": hashlib.sha256(b'[["7"]]').hexdigest(),
        "columns": {"y": hashlib.sha256(b'[["7","1"]]').hexdigest()},
    }


RANDOM = np.random.default_rng(0)
IDS = {
    "numbers": np.arange(300),
    "floats": np.arange(300.0),
    "padded": [f"{number:04}" for number in range(300)],
    "long": np.arange(300) + 10**18,
    "text": [f'é, "{number}"' for number in range(300)],
    "dates": pd.date_range("2020-01-01", periods=300),
    "moments": pd.date_range("2020-01-01", periods=300, freq="7h", tz="Europe/Paris"),
}
OUTCOMES = {
    "booleans": RANDOM.random(300) < 0.3,
    "nullable": pd.array([0, 1, None] * 100, dtype="Int64"),
    "labels": pd.Categorical(["None", "Mild", "Severe"] * 100),
    "doubles": RANDOM.lognormal(0, 4, 300),
    "singles": RANDOM.lognormal(0, 9, 300).astype("float32"),
}


@pytest.mark.parametrize(
    ("ids", "outcomes"), [*((name, "booleans") for name in IDS), *(("text", name) for name in OUTCOMES)]
)
def test_the_fingerprint_survives_an_honest_round_trip_but_not_a_change(ids, outcomes):
    table = pd.DataFrame({"id": IDS[ids], "y": OUTCOMES[outcomes]})
    parts = split(table, id="id", y="y", test=0.5, rng=0)
    data = table[parts.test].sample(frac=1, random_state=0).assign(p=0.5).to_csv(index=False).encode()
    for back in (pd.read_csv(io.BytesIO(data)), read_table(io.BytesIO(data), ids="id", columns="y")):
        parts.manifest.check_rows(back)
        with pytest.raises(InputError, match="'y' have changed"):
            parts.manifest.check_rows(back.assign(y=np.roll(back["y"].to_numpy(), 1)))


def test_a_composite_id(tmp_path):
    table = pd.DataFrame({"site": np.repeat(["A", "B"], 10), "number": np.tile(range(10), 2)})
    parts = split(table, id=["site", "number"], manifest=tmp_path / "m.json", rng=0)
    open_manifest(tmp_path / "m.json").check_rows(table[parts.test])
    with pytest.raises(InputError, match="16 rows not in the test set"):
        open_manifest(tmp_path / "m.json").check_rows(table)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda test: test[1:], "1 row missing"),
        (lambda test: pd.concat([test, test[:2]]), "2 rows repeated"),
        (lambda test: test.replace({test["aliquot"].iloc[0]: "Z"}), r"1 row not in the test set \('Z'\)"),
        (lambda test: test.assign(y=[1 - test["y"].iloc[0], *test["y"][1:]]), "'y' have changed"),
        (lambda test: test.assign(donor=test["aliquot"]), "'donor' have changed"),
        (lambda test: test.drop(columns="aliquot"), "'aliquot', which the table lacks"),
    ],
)
def test_other_rows_are_refused_and_not_logged(locked, change, message):
    path, test = locked
    with pytest.raises(InputError, match=message):
        look((path, change(test)))
    assert not log_path(path).exists()


def test_different_predictions_turn_the_test_set_into_development_data_for_good(locked):
    path, test = locked
    first = look(locked)
    again = look((path, test[::-1].rename(columns={"p": "risk"})), pred=["risk"])
    other, back = look(locked, pred=["p_simple"]), look(locked)
    assert [(each.number, each.development_data) for each in (first, again, other, back)] == [
        (1, False),
        (2, False),
        (3, True),
        (4, True),
    ]
    assert first.warnings == again.warnings == ()
    assert "has become development data: look 3 used different predictions" in back.warnings[0]
    assert [entry["look"] for entry in entries(path)] == [1, 2, 3, 4]


def test_a_comparison_may_be_revisited_but_the_threshold_may_not_be_tuned(locked):
    look(locked, pred=["p", "p_simple"])
    assert not look(locked, pred=["p_simple"], threshold=None).development_data
    assert "a different threshold" in look(locked, threshold=0.4).warnings[0]


def test_what_was_not_prespecified_is_marked(locked):
    found = look(locked, metrics=["sensitivity", "my_score"], threshold=0.5, cluster=[], y="sex")
    assert found.not_prespecified == ("sensitivity", "my_score", "threshold", "outcome", "cluster")
    assert found.not_reported == ("auc",)
    assert len(found.warnings) == 5


def test_the_margin_is_compared_with_the_plan(locked):
    met, missed = look(locked, margins={"auc": 0.09}), look(locked, margins={"auc": 0.125})
    assert (met.planned_margin, met.reached_margin, met.warnings) == (0.1, 0.09, ())
    assert "25% wider" in missed.warnings[0]


@pytest.mark.parametrize(
    ("kind", "margins", "reached", "sentence"),
    [
        ({}, {"auc": 0.104}, 0.104, "4% wider"),
        ({"alternative": "greater"}, {"auc": 0.12}, 0.12, "only if this interval is one-sided"),
        ({"difference": 0.05}, {"auc": 0.2}, None, "auc difference, which this look does not give"),
        ({"difference": 0.05}, {"auc": 0.2, "auc difference": 0.08}, 0.08, "margin reached is 0.08"),
    ],
)
def test_only_a_clear_miss_of_a_like_margin_is_a_warning(cohort, tmp_path, kind, margins, reached, sentence):
    path = tmp_path / "split.json"
    parts = split(cohort, cluster="donor", y="y", id="aliquot", test=PLAN | kind, threshold=0.3, manifest=path, rng=0)
    found = look((path, cohort[parts.test]), margins=margins)
    assert (found.reached_margin, found.warnings) == (reached, ())
    assert sentence in found.notes[-1]


def test_a_manifest_edited_after_a_look_is_noticed(locked):
    assert look(locked).warnings == look(locked).warnings == ()
    locked[0].write_text(locked[0].read_text().replace('"metrics": [', '"metrics": ["brier", '))
    assert "manifest has changed" in look(locked, metrics=["brier", "auc"]).warnings[0]


def test_a_new_split_under_an_old_name_does_not_hide_the_earlier_looks(cohort, locked):
    look(locked)
    locked[0].unlink()
    parts = split(cohort, cluster="donor", y="y", id="aliquot", manifest=locked[0], rng=1)
    assert open_manifest(locked[0]).looks == []  # those at this test set
    found = look((locked[0], cohort[parts.test]))
    assert (found.number, len(entries(locked[0]))) == (1, 2)
    assert "1 look at another test set" in found.warnings[0]


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda text: text[:200], "damaged"),
        (lambda text: "[]", "not a testsize manifest"),
        (lambda text: text.replace('"version": 1', '"version": 2'), "version 2"),
        (lambda text: text.replace('"test": ["A', '"test": ["B'), "edited or damaged"),
        (lambda text: text.replace('"threshold": 0.3', '"threshold": "high"'), "'threshold'"),
    ],
)
def test_unusable_manifests(locked, edit, message):
    locked[0].write_text(edit(locked[0].read_text()))
    with pytest.raises(InputError, match=message):
        open_manifest(locked[0])


def test_a_damaged_log_is_kept_as_it_is(locked):
    log_path(locked[0]).write_text("<<<<<<< HEAD\n")
    with pytest.raises(InputError, match="Entry 1 of the access log"):
        look(locked)
    assert log_path(locked[0]).read_text() == "<<<<<<< HEAD\n"


def start_looking(locked, statements):
    """A process that has `look` ready, and runs `statements` once its standard input closes."""
    path, test = locked
    test.to_csv(path.with_name("test.csv"), index=False)
    script = (
        "import os, sys, pandas; from testsize.splitting import record_look\n"
        "table = pandas.read_csv(sys.argv[2])\n"
        f"look = lambda: record_look(sys.argv[1], table, {LOOK}, margins={{}})\n"
        f"print(flush=True); sys.stdin.read()\n{statements}"
    )
    command = [sys.executable, "-c", script, path, path.with_name("test.csv")]
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    process.stdout.readline()
    return process


def test_concurrent_runs_lose_no_entry(locked):
    threaded = "from threading import Thread\nfor _ in range(10): Thread(target=look).start()"
    processes = [start_looking(locked, threaded) for _ in range(3)]
    for process in processes:
        process.stdin.close()
    assert [process.wait() for process in processes] == [0, 0, 0]
    assert [entry["look"] for entry in entries(locked[0])] == list(range(1, 31))


def test_a_run_that_dies_while_writing_corrupts_nothing_and_frees_the_lock(locked):
    look(locked)
    process = start_looking(locked, "os.fsync = lambda _: os._exit(9)\nlook()")
    process.communicate()
    assert process.returncode == 9
    assert look(locked).number == len(entries(locked[0])) == 2


def test_a_full_disk_is_an_error_and_the_log_stands(locked, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    look(locked)
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match=r"cannot be recorded.*No space"):
        look(locked)
    assert len(entries(locked[0])) == 1


def test_the_plans_threshold_is_locked_unless_another_is_given(cohort):
    planned = ts.plan("sensitivity", auc=0.8, prevalence=0.3, threshold=0.3, margin=0.15)
    options = {"y": "y", "id": "aliquot", "test": planned, "rng": 0}
    assert split(cohort, **options).manifest.threshold == 0.3
    other = split(cohort, **options, threshold=0.4)
    assert other.manifest.threshold == 0.4
    assert "The plan was sized for a threshold of 0.3, not 0.4." in other.warnings
    assert split(cohort, y="y", test=planned, rng=0).manifest is None


def test_no_result_is_saved_over_a_manifest(locked):
    path, rows = locked
    before = path.read_bytes()
    with pytest.raises(InputError, match="is a manifest"):
        ts.interval("auc", rows["y"], rows["p"]).save(path)
    assert path.read_bytes() == before
