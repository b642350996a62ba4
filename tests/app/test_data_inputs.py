"""What Split and Evaluate have in common: the table, the examples, and an input for whatever a message names."""

import inspect
import re
from pathlib import Path

import pandas as pd
import pytest

import testsize as ts
from testsize.intervals.request import Options
from testsize.support.messages import Option

EXAMPLE = ts.example()
CSV = EXAMPLE.to_csv(index=False)
# The reader's other keywords name the columns, which the page does for it.
READING = {"sheet", "header", "decimal", "date_format", "na", "lookalikes", "encoding", "max_megabytes"}
# A message names these only to a caller who has given them, and the page never does.
NEVER_GIVEN = {
    "evaluate": {"table", "options", "n_jobs"},
    "split": {"table", "manifest"},
    "audit": {"table"},
}


def values(visitor):
    return {each.label: each.value for each in visitor.inputs if each.type != "file_uploader"}


def test_the_readers_keywords_are_all_known_here():
    roles = {"source", "columns", "labels", "ids", "numbers", "dates", "times", "only", "if_present"}
    assert inspect.signature(ts.open_table).parameters.keys() - roles == READING


@pytest.mark.parametrize(
    ("function", "steps"),
    [
        *(("evaluate", {"The table holds": layout}) for layout in ("predictions", "classes", "scores", "ratios")),
        ("evaluate", {"Every row is independent": True}),
        ("split", {}),
        ("split", {"The model is meant for": "new_individuals", "Size of the test set": "none"}),
        ("split", {"The model is meant for": "future"}),
        ("audit", {"It is already split: only audit it": True, "Partition": "sex"}),
    ],
)
def test_whatever_a_message_names_the_page_shows_and_nothing_else_changes(visit, monkeypatch, function, steps):
    keywords = {*inspect.signature(getattr(ts, function)).parameters, *READING}
    keywords |= {*Options.__annotations__, "metric"} if function == "evaluate" else set()
    calls = []

    def refuse(table, **given):
        calls.append(given)
        raise ts.InputError(
            *(part for name in sorted(keywords - NEVER_GIVEN[function]) for part in (Option(name), " "))
        )

    visitor = visit(function.replace("audit", "split")).upload("cohort.csv", CSV)
    filled = {
        "classes": {"Probability of 0": "p_simple", "Probability of 1": "p"},
        "scores": {"Scores": ["p"]},
        "ratios": {"Numerators": ["y"], "Denominator": ["p"]},
    }
    for label, value in (steps | filled.get(steps.get("The table holds"), {})).items():
        visitor.set(label, value)
    before = values(visitor)
    monkeypatch.setattr(ts, function, refuse)
    (message,) = visitor.press(function.capitalize()).errors
    assert "in Python" not in message
    named = set(re.findall("“(.*?)”", re.sub("set to “.*?”|Look under.*", "", message)))
    assert named <= {each.label for each in visitor.inputs}
    assert len(calls) == 1 and before.items() <= values(visitor).items()


@pytest.mark.parametrize(
    ("labels", "answered"), [(["yes"], "yes"), (["benign", "malignant", "unclear"], None), (["No", "Yes"], "Yes")]
)
def test_a_text_outcome_has_an_input_for_its_positive_class(visit, labels, answered):
    table = EXAMPLE.assign(y=[labels[row % len(labels)] for row in range(len(EXAMPLE))])
    visitor = visit("evaluate").upload("text.csv", table.to_csv(index=False)).set("True outcome", "y").press("Evaluate")
    assert "“Positive class”" in visitor.errors[0]
    assert visitor.input("Positive class").options == labels
    if answered:
        assert visitor.set("Positive class", answered).press("Evaluate").answer, visitor.errors


def test_an_input_that_a_message_added_stays_with_its_table(visit):
    visitor = visit("evaluate").upload("three.csv", EXAMPLE.assign(y=EXAMPLE.index % 3).to_csv(index=False))
    assert "Positive class" not in values(visitor.set("Metrics", ["sensitivity"]))
    assert "Positive class" in values(visitor.press("Evaluate"))
    assert "Positive class" not in values(visitor.set("Use the example table", True))


def test_a_hidden_input_is_remembered_but_does_not_reach_the_call(visit):
    visitor = visit("evaluate").set("Use the example table", True).set("Threshold", 0.3).set("Site", None)
    visitor.set("The table holds", "scores").set("Scores", ["p"]).press("Evaluate")
    assert "threshold" not in visitor.open("evaluate.tab", "Methods and code").code("python")
    assert visitor.set("The table holds", "predictions").input("Threshold").value == 0.3


@pytest.mark.parametrize(("page", "action"), [("evaluate", "Evaluate"), ("split", "Split")])
def test_a_corrected_file_keeps_the_choices_and_not_the_result(visit, page, action):
    visitor = visit(page).upload("cohort.csv", CSV).set("Site", None).set("What NA means", "text").press(action)
    before = values(visitor)
    assert visitor.answer
    visitor.upload("cohort, corrected.csv", EXAMPLE.iloc[5:, ::-1].to_csv(index=False))
    assert (visitor.answer, values(visitor)) == (None, before)


def test_another_table_is_not_read_in_the_last_ones_way(visit):
    visitor = visit("evaluate").upload("german.csv", "y;p\n1;0,250\n0;0,125\n").set("Decimal mark", ",")
    visitor.upload("other.csv", "y;cost\n1;1.250\n0;2.125\n")
    assert visitor.input("Decimal mark").value == "default"


def test_a_file_that_could_not_be_read_keeps_its_options_once_corrected(visit):
    visitor = visit("evaluate").upload("sums.csv", f"{CSV}Total,,,,,346,,\n").set("What NA means", "text")
    assert "totals" in visitor.errors[0]
    assert visitor.upload("sums.csv", CSV).input("What NA means").value == "text"


def test_traits_and_birth_dates_are_never_suggested(visit):
    born = pd.Timestamp("1940-01-01") + pd.to_timedelta(EXAMPLE["donor"].str[1:].astype(int) * 70, "D")
    table = EXAMPLE[["hospital", "sex"]].assign(birth_date=born, mrn=EXAMPLE["donor"], died=EXAMPLE["y"])
    visitor = visit("split").upload("records.csv", table.to_csv(index=False)).set("The model is meant for", "future")
    assert [values(visitor)[label] for label in ("Unit to keep whole", "Outcome", "Date")] == [["mrn"], "died", None]


@pytest.mark.parametrize(("page", "action"), [("evaluate", "Evaluate"), ("split", "Split")])
def test_each_example_opens_ready_to_run_and_its_python_agrees(visit, page, action):
    for title in [each.label for each in visit(page).app.button]:
        visitor = visit(page).press(title).press(action)
        assert visitor.answer, (title, visitor.errors)
        assert "in Python" not in visitor.text
        names = visitor.open(f"{page}.tab", "Methods and code").run_python()
        assert visitor.answer in " ".join(str(names.get("report") or names["parts"]).split())
        Path("manifest.json").unlink(missing_ok=True)
        for written in Path().glob("*_split.csv"):
            written.unlink()
