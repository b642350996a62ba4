"""Gates, monitoring and looks, as a visitor meets them."""

import json

import testsize as ts

BOUND = "question=bound&who=rows&basis=stated&solve=size&metric=accuracy&bound=0.7&power=0.8&expected=0.8"


def test_a_gate_and_a_trend_reach_the_page_and_the_offered_calls(visit):
    visitor = visit("evaluate").set("Use the example table", True).set("Site", None).set("Metrics", ["auc"])
    visitor.set("Require", "auc").press("Evaluate")
    assert "cannot read 'auc'" in visitor.errors[0]
    visitor.set("Require", "auc>=0.7; auc>=0.75 in every subgroup;").set("Date", "date")
    visitor.set("Results for each", "year").set("Reference period", "2023").press("Evaluate")
    assert visitor.answer.startswith("Not passed: auc >= 0.75 in every subgroup is undecided.")
    assert [row[-1] for row in visitor.rows[:4]] == ["Verdict", "shown", "undecided", "shown"]
    assert [row[0] for row in visitor.open("evaluate.tab", "Monitoring").rows] == ["Year", "2023", "2022", "2024"]
    assert len(visitor.app.get("plotly_chart")) == 1
    report = visitor.open("evaluate.tab", "Methods and code").run_python()["report"]
    assert json.loads(visitor.run_commands("--json")[0]) == json.loads(report.to_json())


def test_looks_are_planned_linked_and_split_into_batches(visit):
    link = dict(part.split("=") for part in f"{BOUND}&confidence_level=0.95&method=auto&v=1".split("&"))
    visitor = visit(link=link).set("Label in batches", 3)
    plan = ts.plan("accuracy", expected=0.8, bound=0.7, power=0.8, looks=3)
    assert f"up to {plan.rows} rows, in 3 batches" in visitor.answer
    assert f"stops after {plan.saving.rows} rows" in visitor.answer
    assert [row[1] for row in visitor.rows[1:]] == [str(look.rows) for look in plan.looks]
    assert visit(link=visitor.app.query_params).answer == visitor.answer
    assert not visitor.go("tradeoffs").errors
    visitor.go("split").set("Use the example table", True).set("Size of the test set", "plan").press("Split")
    assert ["Batch", "Rows", "Independent units"] in visitor.rows
