import json
from pathlib import Path

import numpy as np
import pandas as pd

import testsize as ts

RNG = np.random.default_rng(0)
LONG = pd.DataFrame(
    {
        "model": np.repeat(["small", "large", "medium"], 200),
        "question": np.tile(np.arange(200), 3),
        "passage": np.tile(np.arange(200) // 5, 3),
        "score": (RNG.random(600) < np.repeat([0.4, 0.9, 0.65], 200)) * 1,
    }
)


def repeated_outside(visitor):
    """The report from the offered Python, which the offered command must match."""
    shown = visitor.press("Evaluate").answer
    assert shown, visitor.errors
    report = visitor.open("evaluate.tab", "Methods and code").run_python()["report"]
    assert shown in " ".join(str(report).split())
    assert json.loads(visitor.run_commands("--json")[0]) == json.loads(report.to_json())
    return report


def test_a_long_table_is_recognised_and_ranked(visit):
    visitor = visit("evaluate").upload("long.csv", LONG.to_csv(index=False))
    chosen = [visitor.input(label).value for label in ("Model", "Item", "Scores", "Independent unit")]
    assert chosen == [["model"], ["question"], ["score"], ["passage"]]
    assert visitor.input("Baseline").options == ["small", "large", "medium"]
    assert visitor.press("Evaluate").answer.startswith("Of 3 models, 'large' had the highest mean")
    assert [row[1] for row in visitor.rows[1:4]] == ["large", "medium", "small"]
    assert len(visitor.open("evaluate.tab", "Leaderboard").app.get("plotly_chart")) == 1
    LONG.to_csv("long.csv", index=False)
    assert repeated_outside(visitor.set("Which is better", "lower")).ranking[0].model == "small"


def test_several_files_with_nested_fields_are_joined(visit):
    files = []
    for model, rows in LONG.groupby("model"):
        records = ({"id": row.question, "doc": {"passage": row.passage}, "acc": row.score} for row in rows.itertuples())
        Path(name := f"{model}.jsonl").write_text("\n".join(map(json.dumps, records)))
        files.append((name, Path(name).read_bytes(), "text/plain"))
    visitor = visit("evaluate").upload(*files[0][:2]).set("Each model has its own file", True)
    visitor.set("Other models' files", files[1:])
    visitor.set("The table holds", "scores").set("Scores", ["acc"]).set("Independent unit", ["doc.passage"])
    assert visitor.button("Evaluate").disabled
    report = repeated_outside(visitor.set("Item", ["id"]))
    assert (report.clusters, [each.model for each in report.ranking]) == (40, ["large", "medium", "small"])


def test_a_ratio_is_planned_from_a_pilot_or_from_assumptions(visit):
    visitor, table = visit().press("Grouped questions").set("What must you decide?", "estimate"), ts.example()
    assert "ratio" in visitor.set("Metric", "ratio").answer
    visitor.set("Assumptions come from", "pilot").set("Use the example table", True)
    visitor.set("Numerators", ["y"]).set("Denominator", ["p"]).open("plan.tab", "Link, methods and code")
    found = visitor.run_python()
    assert np.isclose(found["pilot"].estimate, table["y"].sum() / table["p"].sum())
    assert json.loads(visitor.run_commands("--json")[0])["rows"] == found["plan"].rows


def test_a_ratio_and_a_mean_over_clusters(visit):
    table = ts.example()
    visitor = visit("evaluate").set("Use the example table", True).set("Site", None)
    visitor.set("Metrics", ["f1"]).set("What counts equally", "per_cluster")
    expected = ts.interval("f1", table["y"], table["p"], cluster=table["donor"], unit="per_cluster")
    assert repeated_outside(visitor)["f1"].estimate == expected.estimate
    visitor.set("What counts equally", "default").set("The table holds", "ratios")
    report = repeated_outside(visitor.set("Numerators", ["y"]).set("Denominator", ["p"]))
    assert np.isclose(report["ratio"].estimate, table["y"].sum() / table["p"].sum())
