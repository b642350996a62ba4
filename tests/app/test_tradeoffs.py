import json
import math

import pytest

import testsize as ts
from ui.plan.presets import PRESETS

TABS = ("Size", "Cheapest design", "Too few sites or donors", "If a guess is wrong", "Pinned")
GROUPED = {"expected": 0.75, "margin": 0.02, "cluster_size": 5, "cluster_size_cv": 0.4, "icc": 0.2}


def at(visit, preset, tab):
    return visit("tradeoffs").press(preset).open("tradeoffs.tab", tab)


def priced(visit, preset):
    return at(visit, preset, "Cheapest design").press("Try example costs")


def designs(visitor):
    """Your plan's figures and the cheapest's."""
    cells = {name: cells for name, cells in table_of(visitor).items() if name}
    return {name: [float(cell.replace(",", "").rstrip("%")) for cell in both] for name, both in cells.items()}


def offered(visitor):
    return "Use the cheapest design" in [each.label for each in visitor.app.button]


def table_of(visitor):
    return {first: rest for first, *rest in visitor.rows}


def figures(visitor):
    return [json.loads(each.proto.spec) for each in visitor.app.get("plotly_chart")]


@pytest.mark.parametrize("preset", PRESETS)
def test_every_tab_of_every_preset_draws_and_its_python_runs(visit, preset):
    visitor = visit("tradeoffs").press(preset).press("Pin to compare")
    for tab in TABS:
        assert not visitor.open("tradeoffs.tab", tab).errors
        if tab == "Cheapest design" and "who=rows" not in PRESETS[preset].link:
            assert not visitor.press("Try example costs").errors
        if "who=rows" in PRESETS[preset].link and tab in TABS[1:3]:
            assert "independent" in visitor.app.info[0].value
        else:
            assert figures(visitor)
            assert visitor.run_python()["plan"].methods in [each.value for each in visitor.app.code]


def test_four_times_the_size_halves_the_margin(visit):
    _, half, *_, double = at(visit, "Grouped questions", "Size").rows
    assert float(half[-1]) / float(double[-1]) == pytest.approx(2, rel=0.02)


def test_the_cheapest_design_can_be_adopted(visit):
    visitor = at(visit, "Grouped questions", "Cheapest design").set("Cost of a passage", 100).set("Cost of a row", 1)
    table = designs(visitor)
    # The textbook optimum is sqrt(cost ratio x (1 - icc) / (icc (1 + cv^2))).
    assert table["Rows per passage"] == [5, pytest.approx(math.sqrt(100 * 0.8 / (0.2 * 1.16)), abs=2)]
    assert table["Cost"] == [100 * units + rows for units, rows in zip(table["Passages"], table["Rows"], strict=True)]
    assert table["Cost"][1] == visitor.run_python()["plan"].cost < table["Cost"][0]
    assert {"Cheapest", "Your plan", "Same cost"} <= {trace["name"] for trace in figures(visitor)[0]["data"]}
    assert f"{table['Passages'][1]:,.0f} passages" in visitor.press("Use the cheapest design").answer


def test_a_cheapest_design_of_one_row_a_unit_keeps_the_icc(visit):
    visitor = at(visit, "Grouped questions", "Cheapest design").set("Passage likeness (ICC)", 0.8)
    before = visitor.set("Cost of a passage", 100).set("Cost of a row", 50).answer
    assert visitor.press("Use the cheapest design").input("Rows per passage").value == 1
    assert visitor.input("Passage likeness (ICC)").value == 0.8
    assert not offered(visitor)
    assert [visitor.open("tradeoffs.tab", tab).errors for tab in TABS] == [[]] * len(TABS)
    assert visitor.set("Rows per passage", 5).answer == before


def test_the_readmes_plan_comes_back_after_its_cheapest_design(visit):
    visitor = visit("tradeoffs").set("Who is the model for?", "clusters").set("Metric", "auc")
    visitor.set("Prevalence", 0.2)
    before = visitor.set("Donor likeness (ICC)", 0.8).open("tradeoffs.tab", "Cheapest design").answer
    visitor.set("Cost of a donor", 100).set("Cost of a row", 50).press("Use the cheapest design")
    elsewhere = visit(link=visitor.app.query_params)
    assert visitor.set("Rows per donor", 4).answer == elsewhere.set("Rows per donor", 4).answer == before


@pytest.mark.parametrize(("question", "quantity", "sign"), [("estimate", "margin", -1), ("bound", "power", 1)])
def test_the_cheapest_design_for_a_given_size_gives_no_less_for_less(visit, question, quantity, sign):
    visitor = priced(visit, "Grouped questions").set("What must you decide?", question).set("Expected value", 0.89)
    own = json.loads(visitor.set("Work out", "precision").set("Test passages", 150).download("JSON"))
    cheapest = json.loads(visitor.press("Use the cheapest design").download("JSON"))
    assert cheapest["cost"] < own["cost"]
    assert 0 <= sign * (cheapest[quantity] - own[quantity]) < 0.02 * own[quantity]
    assert visitor.input("Work out").value == "precision"


def test_no_target_is_made_up_for_a_size_with_little_power(visit):
    visitor = priced(visit, "Grouped questions").set("What must you decide?", "bound").set("Expected value", 0.89)
    visitor.set("Work out", "precision").set("Test passages", 10)
    assert visitor.answer and not visitor.rows and not offered(visitor)


def test_the_cheapest_design_takes_no_more_than_there_are(visit):
    visitor = priced(visit, "Grouped questions").set("Cost of a passage", 1)
    assert designs(visitor)["Passages"][1] > 900
    table = designs(visitor.set("Passages in all", 900))
    plans = [
        ts.plan("accuracy", **GROUPED | {"cluster_size": size}, cluster_cost=1, row_cost=5) for size in range(2, 9)
    ]
    assert table["Cost"][1] == min(each.cost for each in plans if each.clusters <= 900)
    own, cheapest = designs(visitor.set("Passages in all", 600))["Passages"]
    assert own > 600 >= cheapest
    assert "cannot" not in visitor.press("Use the cheapest design").answer
    assert not offered(visitor.set("Passages in all", 100))


def test_a_bad_cost_can_be_put_right_where_it_was_typed(visit):
    visitor = priced(visit, "Grouped questions").set("Cost of a row", -1)
    assert "“Cost of a row”" in visitor.errors[0]
    assert offered(visitor.set("Cost of a row", 1))


def test_every_tab_starts_from_a_plan_that_was_enlarged(visit):
    visitor = priced(visit, "Grouped questions").set("Margin (±)", 0.08).set("Studies to simulate", 100)
    typical = designs(visitor)["Passages"][0]
    sure = json.loads(visitor.set("Assurance", 0.9).download("JSON"))
    assert designs(visitor)["Passages"][0] == sure["clusters"] > typical
    for tab in TABS[:4]:
        assert not visitor.open("tradeoffs.tab", tab).errors
    assert visitor.run_python()["plan"].clusters == sure["clusters"]
    visitor.open("tradeoffs.tab", "Cheapest design").set("Cost of a passage", 2000).press("Use the cheapest design")
    assert json.loads(visitor.download("JSON"))["assurance"]["chance"] >= 0.9


def test_the_cheapest_design_over_three_levels(visit):
    visitor = priced(visit, "Multi-site omics").set("Cost of a row", 300)
    assert table_of(visitor)["Rows per donor"] == ["3", "3"]
    assert table_of(visitor.set("Let the rows per donor change too", True))["Rows per donor"] == ["3", "1"]
    sites = table_of(visitor)["Sites"][1]
    assert f"{sites} sites" in visitor.press("Use the cheapest design").answer


def test_few_sites_impose_a_floor(visit):
    visitor = at(visit, "Multi-site omics", "Too few sites or donors")
    assert "cannot be reached with 4 sites" in visitor.app.warning[0].value
    assert visitor.run_python()["floors"].query("sites == 4")["margin"].min() > 0.2
    assert " 9 sites to" in visitor.set("What if you had only this many sites?", 9).app.success[0].value
    assert "at least 2" in visitor.set("What if you had only this many sites?", -1).errors[0]


def test_each_guess_is_varied(visit):
    titles = [figure["layout"]["xaxis"]["title"]["text"] for figure in figures(at(visit, "Multi-site omics", TABS[3]))]
    assert titles == ["Donor likeness (ICC)", "Site likeness (ICC)", "Prevalence", "Expected AUC"]
    captions = [each.value for each in at(visit, "Grouped questions", TABS[3]).app.caption]
    low, high = (ts.plan("accuracy", **GROUPED | {"icc": icc}).clusters for icc in (0, 0.6))
    assert f"Passages: {low:,} at 0, {high:,} at 0.6." in captions


def test_pinned_plans_stand_side_by_side(visit):
    visitor = visit().press("Grouped questions").press("Pin to compare").set("Margin (±)", 0.04)
    visitor.go("tradeoffs").open("tradeoffs.tab", "Pinned")
    table = table_of(visitor)
    assert table[""] == ["A", "Now"]
    assert table["Rows"] == [f"{ts.plan('accuracy', **GROUPED | {'margin': each}).rows:,}" for each in (0.02, 0.04)]
    assert table["Margin (±)"] == ["0.02", "0.04"]
    assert "Expected value" not in table
    assert table_of(visitor.press("Pin to compare"))[""] == ["A", "B"]
    assert visitor.press("Go back to A").input("Margin (±)").value == 0.02
    assert table_of(visitor.press("Unpin B"))[""] == ["A"]
    assert visit("tradeoffs").open("tradeoffs.tab", "Pinned").rows == []


def test_a_pinned_pilots_plan_comes_back_whole(visit):
    table = ts.example()
    visitor = at(visit, "From a pilot", "Pinned").upload("first.csv", table.to_csv(index=False))
    answers = {"A": visitor.press("Pin to compare").answer}
    answers["B"] = visitor.set("Predictions", ["p_simple"]).press("Pin to compare").answer
    answers["C"] = visitor.upload("second.csv", table[:500].to_csv(index=False)).press("Pin to compare").answer
    assert len(set(answers.values())) == 3
    assert table_of(visitor)["Pilot table"] == ["first.csv", "first.csv", "second.csv"]
    for name in "ACBA":
        assert visitor.press(f"Go back to {name}").answer == answers[name]
        assert visitor.button(f"Pinned as {name}").disabled
    assert visitor.input("Predictions").value == ["p"]
    assert not [word for word in ("first", "second", "p_simple") if word in str(visitor.app.query_params)]

    elsewhere = visit("tradeoffs", link=visitor.app.query_params).press("Try the example pilot")
    assert elsewhere.open("tradeoffs.tab", "Pinned").press("Go back to B").answer is None
