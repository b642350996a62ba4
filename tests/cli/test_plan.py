import inspect
import json
import math
import shlex

import pytest
from click.testing import CliRunner

import testsize as ts
from testsize.cli.common import Commands
from testsize.cli.plan import plan


@pytest.fixture(autouse=True)
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ts.example().to_csv("pilot.csv", index=False)
    return ts.example()


def run(arguments):
    return CliRunner().invoke(Commands(commands=[plan]), ["plan", *shlex.split(arguments)], catch_exceptions=False)


def test_every_keyword_has_a_flag():
    assert set(inspect.signature(ts.plan).parameters) <= {option.name for option in plan.params}


@pytest.mark.parametrize(
    "stated",
    [
        {"metric": "accuracy", "expected": 0.9, "margin": 0.02, "available_rows": 3000},
        {"metric": "accuracy", "expected": (0.92, 0.88), "power": 0.8, "paired": False},
        {"metric": "mean", "expected": 2.0, "sd": 1.0, "bounds": (0, math.inf), "rows": 50, "n_simulations": 20},
        {"metric": "mean", "expected": -2.0, "sd": 1.0, "bounds": (-math.inf, 0), "bound": -2.5, "power": 0.9},
        {"metric": "brier", "risks": [0.1, 0.2, 0.6] * 4, "margin": 0.02},
        {
            "metric": "auc",
            "auc": 0.8,
            "prevalence": 0.2,
            "margin": 0.1,
            "icc": 0.5,
            "cluster_size": 4,
            "cluster_label": True,
        },
        {
            "targets": [{"metric": "auc"}, {"metric": "oe_ratio", "share": 0.5, "name": "St Mary's"}],
            "risks": "beta(1, 3)",
            "margin": 0.1,
        },
    ],
)
def test_a_plans_own_command_gives_it_again(stated):
    found = ts.plan(**stated)
    assert json.loads(run(found.command.removeprefix("testsize plan") + " --json").stdout) == found.to_dict()


def test_a_plan_prints_and_saves():
    printed = run("accuracy --expected 0.9 --margin 0.02 --save plan.json --save plan.csv").stdout
    assert "Test on 868 rows" in printed and ts.load_plan("plan.json").rows == 868


def test_a_pilot_table(table):
    pilot = ts.interval("sensitivity", table["y"], table["p"], cluster=table["donor"], threshold=0.3)
    found = run("sensitivity --pilot pilot.csv --y Y --pred p --cluster donor --threshold 0.3 --margin 0.02 --json")
    assert json.loads(found.stdout) == ts.plan("sensitivity", pilot=pilot, margin=0.02).to_dict()
    assert "threshold=0.3" in json.loads(found.stdout)["call"]


def test_a_pilot_of_two_systems_scores(table):
    pilot = ts.compare("mean", table["p"], table["p_simple"])
    found = run("mean --pilot pilot.csv --y p --y p_simple --independent --margin 0.005 --json")
    assert json.loads(found.stdout)["rows"] == ts.plan(pilot=pilot, margin=0.005).rows


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("accuracy --expected 0.9 --margin 0.03 --icc 0.1 --clusters 30", "cannot be reached with 30 clusters"),
        ("accuracy --expected 0.9 --margin 0.03 --sites 4", "needs --site-icc"),
        ("accuracy --expected 0.9 --margin 0.03 --cluster donor", "Give --pilot FILE"),
        ("auc --margin 0.03 --pilot pilot.csv --y y --pred p", "--cluster, or else say --independent"),
        ("auc --margin 0.03 --pilot pilot.csv --y y --independent", "Name the pilot's columns"),
        ("auc --margin 0.03 --pilot pilot.csv --y y --pred risk --independent", "risk"),
        ("--target 'auc --rows 5'", "Write a target as"),
        ("", "to plan for"),
    ],
)
def test_bad_input_is_a_message(arguments, message):
    result = run(arguments)
    assert result.exit_code and message in result.stderr and not result.stdout


@pytest.mark.parametrize(
    "flags", ["accuracy --y y --y p", "auc --pred y --pred p", "auc --y y --y sex --pred p", "mean --y y --pred p"]
)
def test_a_pilots_columns_must_have_the_roles_that_the_metric_takes(flags):
    assert "Name the pilot's columns" in run(f"{flags} --pilot pilot.csv --cluster donor --margin 0.05").stderr


def test_a_target_cannot_repeat_a_flag():
    assert "--margin was given more than once" in run("--target 'auc --margin 0.05 --margin 0.1'").stderr
