"""A time to an event on each page, and nowhere in the way of a simpler outcome."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import testsize as ts
from benchmarks.cohorts import Cohort

ROWS = Cohort(200, 3, competing=0.2).draw(np.random.default_rng(0))
TABLE = pd.DataFrame(
    {
        "patient": ROWS["cluster"],
        "days": np.ceil(ROWS["time"] * 365),
        "outcome": np.array(["alive", "relapse", "died"])[ROWS["status"]],
        "risk": ROWS["p"].round(4),
    }
)
CODED = {"horizon": 365, "pos_label": "relapse", "censored": ["alive"]}


def uploaded(visitor):
    TABLE.to_csv("cohort.csv", index=False)
    return visitor.upload("cohort.csv", Path("cohort.csv").read_bytes())


def described(visitor):
    visitor.set("Follow-up time", "days").set("Horizon", 365.0)
    return visitor.set("Status for the event", "relapse").set("Status for censored", ["alive"])


def test_evaluating(visit):
    visitor = uploaded(visit("evaluate"))
    assert "Horizon" not in [each.label for each in visitor.inputs]
    visitor.set("The table holds", "times").set("Status at the end of follow-up", "outcome").set(
        "Predictions", ["risk"]
    )
    described(visitor).set("Metrics", ["uno_c", "oe_ratio"]).set("Independent unit", ["patient"]).press("Evaluate")
    expected = ts.interval("uno_c", TABLE.outcome, TABLE.risk, follow_up=TABLE.days, cluster=TABLE.patient, **CODED)
    assert f"was {expected.estimate:.3f} " in visitor.answer and "still at risk" in visitor.text
    report = visitor.open("evaluate.tab", "Methods and code").run_python()["report"]
    assert report["uno_c"].low == expected.low
    assert json.loads(visitor.run_commands("--json")[0]) == json.loads(report.to_json())


@pytest.mark.parametrize("metric", ["harrell_c", "auc", "ppv"])
def test_planning_from_assumptions(visit, metric):
    visitor = (
        visit().set("What must you decide?", "estimate").set("Who is the model for?", "rows").set("Metric", metric)
    )
    visitor.set("Censored before the horizon", 0.5).set("Risk by the horizon", 0.3).set("Margin (±)", 0.04)
    stated = {"auc": 0.8, "threshold": 0.2} if metric == "ppv" else {"expected": visitor.input("Expected value").value}
    rows = ts.plan(metric, **stated, prevalence=0.3, censoring=0.5, margin=0.04).rows
    assert f"{rows:,} rows" in visitor.answer
    assert f"{rows:,} rows" in visit(link=visitor.app.query_params).answer


def test_planning_from_a_pilot(visit):
    visitor = visit().set("What must you decide?", "estimate").set("Who is the model for?", "clusters")
    uploaded(visitor.set("Metric", "uno_c").set("Assumptions come from", "pilot"))
    visitor.set("True outcome", "outcome").set("Predictions", ["risk"]).set("Independent unit", ["patient"])
    described(visitor).set("Margin (±)", 0.02)
    pilot = ts.interval("uno_c", TABLE.outcome, TABLE.risk, follow_up=TABLE.days, cluster=TABLE.patient, **CODED)
    assert f"{ts.plan(pilot=pilot, margin=0.02).clusters:,} " in visitor.answer


def test_splitting(visit):
    visitor = uploaded(visit("split")).set("Outcome", "outcome").set("It is a time to an event", True)
    assert "relapse by 365" in described(visitor).press("Split").text


def test_censoring_is_asked_for_and_then_stays_with_the_cohort(visit):
    visitor = visit().set("Metric", "harrell_c").set("Risk by the horizon", 0.3)
    assert "Censored before the horizon" in visitor.app.info[0].value
    assert "censored" not in visitor.set("Metric", "auc").text
    visitor.set("Metric", "harrell_c").set("Censored before the horizon", 0.4)
    assert "censored" in visitor.set("Metric", "auc").text
