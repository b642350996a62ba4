import inspect
import itertools
import json
import re
from pathlib import Path

import pytest

import testsize as ts
from testsize.metrics import METRICS
from ui.plan import questions
from ui.plan.interview import arguments, interview
from ui.plan.presets import PRESETS

EXAMPLE = ts.example()
DECIDE, WHO = "What must you decide?", "Who is the model for?"


def reproduced(visitor):
    """The plan from the offered Python, once it is known to match the page and the offered command."""
    assert visitor.answer, visitor.errors
    plan = visitor.open("plan.tab", "Link, methods and code").run_python()["plan"]
    assert f"{plan.rows:,} rows" in visitor.answer
    assert plan.methods in [each.value for each in visitor.app.code]
    typed = json.loads(visitor.run_commands("--json")[0])
    assert [typed[name] for name in ("rows", "margin", "power")] == [plan.rows, plan.margin, plan.power]
    return plan


def values(visitor):
    return {each.label: each.value for each in visitor.inputs}


def tone(visitor):
    return re.search(r'data-tone="(\w+)"', visitor.markup)[1]


def test_a_newcomer_starts_on_the_simplest_plan_and_nothing_else_is_assumed(visit):
    visitor = visit()
    assert not visitor.app.query_params
    assert len(visitor.open("plan.tab", "Figure").app.get("plotly_chart")) == 1
    assert reproduced(visitor).methods == ts.plan("accuracy", expected=0.9, margin=0.02).methods
    assert (visitor.set("Metric", "auc").input("Prevalence").value, visitor.answer) == (None, None)
    assert "Prevalence" in visitor.app.info[0].value
    visitor.set("Metric", "accuracy")
    assert "prevalence" not in reproduced(visitor).arguments


def test_the_answer_says_all_that_decides(visit):
    visitor = visit().press("Multi-site omics")
    plan = reproduced(visitor)
    for part in (f"{plan.sites} sites", f"{plan.clusters:,} donors", plan.binding, f"leaves {40 - plan.sites} sites"):
        assert part in visitor.answer


@pytest.mark.parametrize("preset", PRESETS)
def test_each_preset_answers_and_is_reproduced(visit, preset):
    visitor = visit().set("Prevalence", 0.11).press(preset)
    assert [each for each in visitor.app.caption if PRESETS[preset].story in each.value]
    assert tone(visitor) == "good"
    assert reproduced(visitor).arguments.get("prevalence") != 0.11


@pytest.mark.parametrize("question", questions.QUESTIONS["question"].options)
def test_every_metric_starts_on_values_that_give_a_plan(question):
    planned = {name for name, metric in METRICS.items() if metric.planning or metric.needs_follow_up}
    planned -= {"calibration_intercept_joint"}
    assert set(questions.TYPICAL) == planned
    for who, solve, metric in itertools.product(("rows", "clusters", "sites"), ("size", "precision"), planned):
        chosen = {"question": question, "who": who, "solve": solve, "metric": metric}

        def ask(section, name, asked, chosen=chosen):
            if name in ("prevalence", "censoring") and not asked.blank:
                return 0.2  # these are never guessed for the visitor
            return chosen[name] if chosen.get(name) in (asked.options or ()) else asked.start

        plan = ts.plan(**arguments(interview(ask)))
        assert (plan.solved_for == who) == (solve == "size")


def test_the_questions_lead_to_the_librarys_plan(visit):
    visitor = visit().set(WHO, "clusters").set("Metric", "auc").set("Prevalence", 0.2)
    visitor.set("Margin (±)", 0.04).set("Donor likeness (ICC)", 0.5).set("Each group is a", "patient")
    known = {"expected": 0.8, "prevalence": 0.2, "cluster_size": 4, "icc": 0.5}
    assert f"{ts.plan('auc', margin=0.04, **known).clusters} patients" in visitor.answer
    visitor.set("Work out", "precision").set("Test patients", 80)
    assert f"± {ts.plan('auc', clusters=80, **known).margin:.3g}" in visitor.answer


def test_answers_outlast_other_pages_and_other_questions(visit):
    visitor = visit().press("Multi-site omics").set("AUC ±", 0.03).set("Sites in all", 70).set("O/E ratio ±", None)
    answer = visitor.answer
    assert visitor.go("tradeoffs").answer == visitor.go("split").go("plan").answer == answer
    assert visitor.set(DECIDE, "bound").set(WHO, "rows").set(DECIDE, "validate").set(WHO, "sites").answer == answer


def test_too_few_data_are_said_so_and_look_different(visit):
    visitor = visit().press("Vendor comparison")
    assert (tone(visitor), visitor.button("Split my data").disabled) == ("good", False)
    assert re.search(r"leaves only \d+ rows", visitor.set("Rows in all", 600).answer)
    assert tone(visitor) == "caution"
    assert "cannot be done with the 100 rows available" in visitor.set("Rows in all", 100).answer
    assert (tone(visitor), visitor.button("Split my data").disabled) == ("bad", True)
    assert "nested cross-validation" in visitor.text


def test_a_given_size_says_which_targets_it_misses(visit):
    visitor = visit().press("Multi-site omics").set("Work out", "precision").set("Test sites", 4)
    assert "misses 3 of your 3 targets" in visitor.answer
    assert tone(visitor) == "bad"


def test_an_impossible_target_gets_the_librarys_message_and_recovers(visit):
    visitor = visit().press("Multi-site omics").set("Work out", "clusters_per_site").set("Test sites", 3)
    assert "cannot be reached with 3 sites" in visitor.errors[0]
    assert visitor.answer is None
    assert "15 sites" in visitor.set("Test sites", 15).answer


def test_a_pilot_fills_in_the_assumptions(visit):
    visitor = visit().press("Single-cell donors").set("Assumptions come from", "pilot")
    assert "Upload the pilot" in visitor.app.info[0].value
    EXAMPLE.to_csv("pilot.csv", index=False)
    visitor.upload("pilot.csv", Path("pilot.csv").read_bytes())
    pilot = ts.interval("auc", EXAMPLE["y"], EXAMPLE["p"], cluster=EXAMPLE["donor"])
    expected = ts.plan("auc", margin=0.05, pilot=pilot)
    assert f"{expected.clusters} donors" in visitor.answer  # and not by the preset's 2,000 cells or its ICC
    assert f"{expected.icc:.3g}" in visitor.text
    other = visitor.go("tradeoffs").set("Predictions", ["p_simple"]).answer
    assert f"{expected.clusters} donors" not in other
    assert visitor.go("plan").answer == other
    visitor.set("Predictions", ["p"])
    assert reproduced(visitor).rows == expected.rows
    assert "pilot.csv" not in str(visitor.app.query_params)
    assert "Upload the pilot" in visit(link=visitor.app.query_params).app.info[0].value


def test_a_pilot_of_two_models_and_one_that_contradicts_the_claim(visit):
    visitor = visit().press("Vendor comparison").set("Assumptions come from", "pilot")
    assert "several rows for each unit" in visitor.set("Use the example table", True).app.info[0].value
    plan = reproduced(visitor.set(WHO, "clusters").set("Threshold", 0.3))
    right = [((EXAMPLE[name] >= 0.3) == EXAMPLE["y"]).mean() for name in ("p", "p_simple")]
    assert plan.difference == pytest.approx(right[0] - right[1])


def test_a_pilot_never_changes_who_the_model_is_for(visit):
    visitor = visit().press("Multi-site omics").set("Assumptions come from", "pilot").press("Try the example pilot")
    plan = reproduced(visitor)
    assert (plan.solved_for, plan.clusters_per_site) == ("sites", 60)
    assert f"{plan.sites} hospitals" in visitor.answer
    rows = visitor.go("tradeoffs").open("tradeoffs.tab", "Cheapest design").press("Try example costs").rows
    assert rows[1][:2] == ["Hospitals", str(plan.sites)]
    assert rows[-2][:2] == ["Margin", f"{plan.margin:.3g}"]
    assert visitor.set(WHO, "clusters").set("Every row is independent", True).answer is None


def test_a_check_by_simulation_runs_on_request_and_is_reproduced(visit):
    visitor = visit().press("Grouped questions").open("plan.tab", "Assurance").set("Studies to simulate", 200)
    assert "simulated from" not in visitor.text
    plan = visitor.press("Simulate").run_python()["plan"]
    assert plan.assurance.n_simulations == 200
    assert f"{plan.assurance.chance:.1%}" in visitor.text
    assert "simulated from" not in visitor.set("Seed", 1).text


def test_a_plan_enlarged_for_assurance_is_the_plan_everywhere(visit):
    stated = {"expected": 0.9, "margin": 0.05}
    sure = ts.plan("accuracy", **stated, assurance=0.9, n_simulations=200, rng=3)
    assert sure.rows > ts.plan("accuracy", **stated).rows
    visitor = visit().set("Margin (±)", 0.05).open("plan.tab", "Assurance").set("Studies to simulate", 200)
    visitor.set("Seed", 3).press("Enlarge it to 90% assurance")
    assert reproduced(visitor).rows == json.loads(visitor.download("JSON"))["rows"] == sure.rows
    assert visit(link=visitor.app.query_params).answer == visitor.answer
    assert ["Rows", str(sure.rows)] in visitor.press("Pin to compare").go("tradeoffs").open(
        "tradeoffs.tab", "Pinned"
    ).rows
    elsewhere = visit(link=visitor.app.query_params).go("split").set("Use the example table", True)
    elsewhere.set("Size of the test set", "plan").press("Split").open("split.tab", "Methods and code")
    assert elsewhere.run_python()["plan"].rows == sure.rows
    assert "assurance" not in visitor.set("Assurance", None).answer


@pytest.mark.parametrize(
    ("choices", "label"),
    [({DECIDE: "bound"}, "Bound to beat"), ({DECIDE: "compare", "Show that A is": "not_worse"}, "Tolerated loss")],
)
def test_an_emptied_input_stays_empty_and_is_asked_for(visit, choices, label):
    visitor = visit()
    for choice in choices.items():
        visitor.set(*choice)
    answer, value = visitor.answer, visitor.input(label).value
    visitor.set(label, None).set("Power", 0.9).go("tradeoffs").set("Power", 0.8)
    assert (visitor.input(label).value, visitor.answer) == (None, None)
    assert label in visitor.app.info[0].value
    assert visitor.set(label, value).answer == answer


@pytest.mark.parametrize("preset", ["Vendor comparison", "Time to an event", "Multi-site omics"])
def test_every_number_can_be_emptied_and_no_other_changes(visit, preset):
    visitor = visit().press(preset)
    before = values(visitor)
    for label in [each.label for each in visitor.app.number_input if each.value is not None]:
        assert values(visitor.set(label, None)).items() - before.items() <= {(label, None)}
        assert values(visitor.set(label, before[label])) == before


@pytest.mark.parametrize(
    ("preset", "changes", "named"),
    [
        ("Vendor comparison", {"Expected for B": 1.2}, ["Expected for B"]),
        ("Vendor comparison", {"Expected for B": 0.92}, ["Expected for B", "Show that A is", "Work out"]),
        ("Multi-site omics", {"O/E ratio ±": -1.0}, ["O/E ratio ±"]),
        ("Multi-site omics", {"Site likeness (ICC)": 0.9}, ["Site likeness (ICC)", "Donor likeness (ICC)"]),
        ("Grouped questions", {"Cost of a passage": -1.0}, ["Cost of a passage"]),
        ("Simple", {"Assurance": 0.999}, ["Studies to simulate"]),
        ("Simple", {"Formula": "delong"}, ["Formula"]),
        ("Time to an event", {"Risk of a competing event": 0.8}, ["Risk by the horizon", "Risk of a competing event"]),
    ],
)
def test_a_message_names_inputs_that_are_on_the_page(visit, preset, changes, named):
    visitor = visit().press(preset)
    for change in changes.items():
        visitor.set(*change)
    (message,) = visitor.errors
    assert "in Python" not in message
    assert [label for label in named if f"“{label}”" in message and visitor.input(label)] == named


def test_the_longer_tails_that_a_plan_speaks_of_can_be_stated(visit):
    visitor = visit().set("Metric", "mae")
    assert "in Python" not in visitor.text
    assert reproduced(visitor.set("SD of a row's loss", 2.0)).arguments["sd"] == 2


def test_the_likeness_is_explained_and_leads_to_a_pilot(visit):
    visitor = visit()
    assert "likeness" not in visitor.text
    visitor.set(WHO, "clusters")
    # Four rows with an ICC of 0.3 have a design effect of 1 + 3 x 0.3.
    assert f"4 rows are worth about {4 / 1.9:.1f}" in visitor.text
    for icc in (0.15, 0.6):
        donors = ts.plan("accuracy", expected=0.9, margin=0.02, cluster_size=4, icc=icc).clusters
        shown = re.search(rf"(\d+) donors if [^,.]* were {icc}", visitor.text)
        assert int(shown[1]) == pytest.approx(donors, rel=0.01)
    visitor.press("Measure it from a pilot").press("Try the example pilot")
    pilot = ts.interval("accuracy", EXAMPLE["y"], EXAMPLE["p"], cluster=EXAMPLE["donor"])
    assert reproduced(visitor).clusters == ts.plan(pilot=pilot, margin=0.02).clusters
    assert visitor.set("Assumptions come from", "stated").input("Donor likeness (ICC)").value == 0.3


def test_no_guess_fills_an_input_that_was_left_to_the_pilot(visit):
    visitor = visit().press("From a pilot").set(DECIDE, "validate").set("Work out", "precision")
    assert (visitor.input("Rows per donor").value, visitor.answer) == (None, None)
    assert reproduced(visitor.set("Rows per donor", 3)).cluster_size == 3


def test_a_likeness_that_gives_no_plan_is_not_quoted_as_a_size(visit):
    visitor = visit().set(WHO, "clusters").set("Work out", "cluster_size").set("Test donors", 400)
    assert re.search(r"rows per donor if [^,]* were 0.15, and more donors if it were 0.6", visitor.text)
    visitor.press("Single-cell donors").set("Metric", "oe_ratio").set("Expected AUC", 0.7).set(
        "Donor likeness (ICC)", 1
    )
    assert visitor.answer and "You would" not in visitor.text


@pytest.mark.parametrize("preset", ["From a pilot", "Grouped questions", "Multi-site omics"])
def test_costs_price_a_plan_and_do_not_change_it(visit, preset):
    visitor = visit().press(preset)
    assert visitor.answer == visitor.set("Cost of a row", 5.0).answer
    answer, (label,) = visitor.answer, [each for each in values(visitor) if re.match("Cost of a (donor|passage)", each)]
    plan = reproduced(visitor.set(label, 200.0))
    assert visitor.answer == answer
    assert plan.cost == pytest.approx(200 * plan.clusters + 5 * plan.rows, abs=5)


def test_a_split_can_meet_the_plan(visit):
    visitor = visit().press("Grouped questions").set("Margin (±)", 0.06)
    plan = reproduced(visitor)
    visitor.go("split").set("Use the example table", True).set("Size of the test set", "plan").press("Split")
    held = visitor.open("split.tab", "Methods and code").run_python()["parts"].parts["test"]
    assert f"{held.rows} rows" in visitor.answer
    assert held.rows >= plan.rows
    assert held.clusters >= plan.clusters
    for name in ("manifest.json", "testsize_example_split.csv"):
        Path(name).unlink()
    assert json.loads(visitor.run_commands("--json")[1])["parts"]["test"]["rows"] == held.rows


def test_every_input_has_one_line_of_help(visit):
    pages = [visit(), *(visit(page).set("Use the example table", True) for page in ("split", "evaluate"))]
    helps = [each.help for page in pages for each in page.inputs] + [each.help for each in questions.QUESTIONS.values()]
    assert [text for text in helps if not 10 < len(text) <= 85] == []


def test_the_questions_are_named_after_the_librarys_keywords():
    own = {"question", "who", "basis", "solve", "aim", "unit", "expected_b", "better"}
    own |= {f"margin_{name}" for name in (*questions.CRITERIA, "subgroup")}
    assert set(questions.QUESTIONS) - set(inspect.signature(ts.plan).parameters) == own
