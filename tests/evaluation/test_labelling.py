"""A locked test set that is labelled in batches, and a PPV from the flagged rows alone."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import testsize as ts
from testsize.cli import main

PLAN = ts.plan("accuracy", expected=0.8, bound=0.73, power=0.8, cluster_size=4, icc=0.1, looks=4, prevalence=0.3)


def pool(accuracy, rows=2000):
    rng = np.random.default_rng(0)
    truth = (rng.random(rows) < 0.3).astype(int)
    called = np.where(rng.random(rows) < accuracy, truth, 1 - truth)
    table = {"id": [f"r{row}" for row in range(rows)], "user": np.arange(rows) // 4, "truth": truth}
    return pd.DataFrame(table | {"p": 0.1 + 0.6 * called + 0.2 * rng.random(rows)})


@dataclass
class Locked:
    table: pd.DataFrame
    path: Path

    @classmethod
    def of(cls, table, folder, plan=PLAN):
        parts = ts.split(
            table.drop(columns="truth"),
            test=plan,
            cluster="user",
            id="id",
            rng=1,
            threshold=0.5,
            manifest=folder / "m.json",
        )
        return cls(table.join(parts.to_frame())[parts.test], folder / "m.json")

    def labelled(self, batches):
        return self.table.assign(y=self.table["truth"].where(self.table["batch"] <= batches))

    def look(self, table, **options):
        table = self.labelled(table) if isinstance(table, int) else table
        return ts.evaluate(table, **{"y": "y", "pred": "p", "cluster": "user", "manifest": self.path} | options)


def test_batches_are_whole_clusters_in_an_order_that_the_seed_fixes(tmp_path):
    table = pool(0.8)
    test = Locked.of(table, tmp_path).table
    assert test.groupby("user")["batch"].nunique().max() == 1
    assert test.groupby("batch")["user"].nunique().cumsum().tolist() == [look.clusters for look in PLAN.looks]
    assert not test.sort_values("user")["batch"].is_monotonic_increasing
    shuffled = Locked.of(table.sample(frac=1, random_state=0), tmp_path).table
    assert shuffled["batch"].sort_index().equals(test["batch"])


def test_each_look_takes_the_next_batch_at_its_level(tmp_path):
    locked = Locked.of(pool(0.74), tmp_path)
    for look in PLAN.looks:
        report, rows = locked.look(look.number), locked.labelled(look.number).dropna()
        options = {"cluster": rows["user"], "confidence_level": look.confidence_level, "alternative": "greater"}
        (check,) = report.gate.checks
        assert check.low == pytest.approx(ts.interval("accuracy", rows["y"], rows["p"], **options).low)
        assert (report.rows, report.stopping.batch, report.passed) == (look.rows, look.number, False)
        assert report.stopping.decision == ("stop" if look.number == 4 else "go on")
        assert ("Stop labelling" if look.number == 4 else f"Go on: label batch {look.number + 1} of 4") in str(report)
        assert not report.warnings and not report.look.development_data


@pytest.mark.parametrize(("accuracy", "verdict"), [(0.95, "shown"), (0.4, "refuted")])
def test_a_settled_test_stays_stopped(accuracy, verdict, tmp_path):
    locked = Locked.of(pool(accuracy), tmp_path)
    first, again = locked.look(4), locked.look(4)
    assert (first.gate.verdict, first.stopping.decision, first.stopping.batch) == (verdict, "stop", 1)
    assert again.gate == first.gate and again.stopping.repeated and not again.warnings


def test_a_look_is_not_spent_by_a_rerun_or_by_a_mistake(tmp_path):
    locked = Locked.of(pool(0.74), tmp_path)
    with pytest.raises(ts.InputError, match=f"Batch 1 of 4 has {PLAN.looks[0].rows} rows still to be labelled"):
        locked.look(0)
    assert [locked.look(1).stopping.repeated for _ in range(2)] == [False, True]
    partly = locked.labelled(2)
    partly.loc[partly.index[partly["batch"] == 2][0], "y"] = np.nan
    for table, options, message in [
        (partly, {}, "Batch 2 of 4 has 1 row still"),
        (2, {"method": "percentile"}, "quantiles"),
        (2, {"require": "accuracy difference>=0"}, "two models"),
        (locked.labelled(2).assign(p=lambda rows: rows["p"].where(rows["batch"] <= 2)), {}, "every test row"),
        (locked.labelled(2).dropna(), {}, "not those rows"),
    ]:
        with pytest.raises(ts.InputError, match=message):
            locked.look(table, **options)
    assert locked.look(partly, nan_policy="omit").stopping.batch == 2


@pytest.mark.parametrize(
    ("column", "batch", "words"), [("y", 1, "outcome"), ("y", 2, "outcome"), ("p", 4, "predictions")]
)
def test_changing_an_earlier_label_or_the_model_is_noticed(column, batch, words, tmp_path):
    locked = Locked.of(pool(0.74), tmp_path)
    locked.look(1), locked.look(2)
    table = locked.labelled(3)
    row = table.index[table["batch"] == batch][0]
    table.loc[row, column] = 1 - table.loc[row, column]
    look = locked.look(table).look
    assert look.development_data and words in look.warnings[0]


def test_a_further_requirement_gets_the_same_level_and_keeps_the_test_going(tmp_path):
    report = Locked.of(pool(0.9), tmp_path).look(1, require="specificity>=0.9")
    assert [each.verdict for each in report.gate.checks] == ["shown", "undecided"]
    assert {each.confidence_level for each in report.gate.checks} == {PLAN.looks[0].confidence_level}
    assert report.stopping.decision == "go on"


@pytest.mark.parametrize("damage", [lambda m: m.pop("batches"), lambda m: m["batches"][0]["rows"].pop()])
def test_damaged_batches_are_refused(damage, tmp_path):
    locked = Locked.of(pool(0.8), tmp_path)
    content = json.loads(locked.path.read_text())
    damage(content)
    locked.path.write_text(json.dumps(content))
    with pytest.raises(ts.InputError, match="damaged, in 'batches'"):
        locked.look(1)


def test_the_ppv_needs_labels_for_flagged_rows_alone():
    table = pool(0.9).assign(y=lambda rows: rows["truth"].where(rows["p"] >= 0.5))
    options = {"pred": "p", "cluster": None, "metrics": "precision", "require": "ppv>=0.7"}
    report, whole = (ts.evaluate(table, y=y, **options) for y in ("y", "truth"))
    assert report.gate.checks[0].low == pytest.approx(whole.gate.checks[0].low)
    assert report.rows == report["ppv"].denominator and "flagged rows were scored" in report.notes[0]
    assert not report.figures() and not report.to_dict()["curves"]
    for more in (
        {"require": "sensitivity>=0.5"},
        {"prevalence": 0.1},
        {"threshold": 0.2},
        {"threshold": [0.5, 0.2]},
        {"metrics": "npv"},
    ):
        with pytest.raises(ts.InputError, match=r"not flagged|missing value"):
            ts.evaluate(table, y="y", **options | more)


def test_from_plan_to_verdict_by_the_commands(tmp_path, monkeypatch):
    def run(words):
        return CliRunner().invoke(main, words.split())

    monkeypatch.chdir(tmp_path)
    table = pool(0.92).assign(truth=lambda rows: rows["truth"].map({0: "ham", 1: "spam"}))
    table.drop(columns="truth").to_csv("pool.csv", index=False)
    run("plan ppv --expected 0.88 --bound 0.8 --power 0.8 --prevalence 0.3 --sensitivity 0.94 --looks 3 --save p.json")
    assert run("split pool.csv --plan p.json --id id --manifest m.json -o parts.csv --rng 3").exit_code == 0
    parts, said = pd.read_csv("parts.csv"), []
    while not said or said[-1][0] == "go on":
        done = (parts["batch"] <= len(said) + 1) & (parts["p"] >= 0.5)
        parts.assign(y=table["truth"].where(done)).to_csv("labelled.csv", index=False)
        result = run(
            "evaluate labelled.csv --y y --pos-label spam --pred p --independent --part test --manifest m.json --json"
        )
        found = json.loads(result.stdout)
        assert found["stopping"]["labels_used"] == found["rows"] == done.sum()
        assert not found["look"]["development_data"]
        said.append((found["stopping"]["decision"], result.exit_code))
    assert len(said) > 1 and said == [("go on", 3)] * (len(said) - 1) + [("stop", 0 if found["passed"] else 3)]
