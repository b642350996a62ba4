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


def test_the_page_opens_on_a_worked_answer_in_one_sentence(visit):
    visitor = visit()
    assert len(visitor.open("plan.tab", "Figure").app.get("plotly_chart")) == 1
    plan = reproduced(visitor)
    parts = [f"{plan.sites} sites", f"{plan.clusters:,} donors", f"{plan.events:,} events", plan.binding]
    for part in [*parts, "hardest of your 3 targets", f"leaves {40 - plan.sites} sites"]:
        assert part in visitor.answer
    assert not re.search(r"\. ", visitor.answer)


@pytest.mark.parametrize("preset", PRESETS)
def test_each_preset_answers_and_is_reproduced(visit, preset):
    visitor = visit().set("Prevalence", 0.11).press(preset)
    assert PRESETS[preset].story in visitor.app.caption[2].value
    assert visitor.answer.endswith("for training.")
    assert reproduced(visitor).budget.enough


@pytest.mark.parametrize("question", questions.QUESTIONS["question"].options)
def test_every_metric_starts_on_values_that_give_a_plan(question):
    planned = {name for name, metric in METRICS.items() if metric.planning or metric.needs_follow_up}
    planned -= {"calibration_intercept_joint"}
    assert set(questions.TYPICAL) == planned
    for who, solve, metric in itertools.product(("rows", "clusters", "sites"), ("size", "precision"), planned):
        chosen = {"question": question, "who": who, "solve": solve, "metric": metric}

        def ask(section, name, asked, chosen=chosen):
            return chosen[name] if chosen.get(name) in (asked.options or ()) else asked.start

        plan = ts.plan(**arguments(interview(ask)))
        assert (plan.solved_for == who) == (solve == "size")


def test_the_questions_lead_to_the_librarys_plan(visit):
    visitor = visit().set(DECIDE, "estimate").set(WHO, "clusters").set("Metric", "auc")
    visitor.set("Margin (±)", 0.04).set("Donor likeness (ICC)", 0.5).set("Each group is a", "patient")
    known = {"expected": 0.8, "prevalence": 0.3, "cluster_size": 3, "icc": 0.5}
    assert f"{ts.plan('auc', margin=0.04, **known).clusters} patients" in visitor.answer
    visitor.set("Work out", "precision").set("Test patients", 80)
    assert f"± {ts.plan('auc', clusters=80, **known).margin:.3g}" in visitor.answer


def test_answers_outlast_other_pages_and_other_questions(visit):
    visitor = visit().set("AUC ±", 0.03).set("Sites in all", 70).set("O/E ratio ±", None)
    answer = visitor.answer
    assert visitor.go("tradeoffs").answer == visitor.go("split").go("plan").answer == answer
    assert visitor.set(DECIDE, "bound").set(WHO, "rows").set(DECIDE, "validate").set(WHO, "sites").answer == answer


def test_too_few_data_are_said_so(visit):
    visitor = visit().press("Vendor comparison")
    assert re.search(r"leaves only \d+ rows", visitor.set("Rows in all", 600).answer)
    assert "cannot be done with the 100 rows available" in visitor.set("Rows in all", 100).answer
    assert "nested cross-validation" in visitor.text


def test_a_given_size_says_which_targets_it_misses(visit):
    visitor = visit().set("Work out", "precision").set("Test sites", 4)
    assert "misses 3 of your 3 targets" in visitor.answer


def test_an_impossible_target_gets_the_librarys_message_and_recovers(visit):
    visitor = visit().set("Work out", "clusters_per_site").set("Test sites", 3)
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
    visitor = visit().set("Assumptions come from", "pilot").set("Use the example table", True)
    plan = reproduced(visitor)
    assert (plan.solved_for, plan.clusters_per_site) == ("sites", 60)
    assert f"{plan.sites} hospitals" in visitor.answer
    rows = visitor.go("tradeoffs").open("tradeoffs.tab", "Cheapest design").rows
    assert rows[1][:2] == ["Hospitals", str(plan.sites)]
    assert rows[-2][:2] == ["Margin", f"{plan.margin:.3g}"]
    assert visitor.set(WHO, "clusters").set("Every row is independent", True).answer is None


def test_assurance_runs_on_request_and_is_reproduced(visit):
    visitor = visit().press("Grouped questions").open("plan.tab", "Assurance").set("Studies to simulate", 200)
    assert "simulated from" not in visitor.text
    plan = visitor.press("Simulate").run_python()["plan"]
    assert f"{plan.assurance.chance:.1%}" in visitor.text
    assert "simulated from" not in visitor.set("Enlarge it to this assurance", 0.9).text
    larger = visitor.press("Simulate").run_python()["plan"]
    assert larger.clusters > plan.clusters
    assert f"{larger.clusters} passages" in visitor.app.success[0].value
    assert json.loads(visitor.run_commands("--json")[0])["clusters"] == larger.clusters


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
    own = {"question", "who", "basis", "solve", "aim", "unit", "expected_b", "margin_subgroup", "better"}
    assert set(questions.QUESTIONS) - set(inspect.signature(ts.plan).parameters) == own
