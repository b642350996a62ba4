import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import testsize as ts

EXAMPLE = ts.example()
CSV = EXAMPLE.to_csv(index=False)


@pytest.fixture
def example(visit):
    return visit("evaluate").set("Use the example table", True)


def reproduced(visitor):
    """The report from the offered Python, once it is known to match the page and the offered command."""
    shown = visitor.answer
    assert shown, visitor.errors
    report = visitor.open("evaluate.tab", "Methods and code").run_python()["report"]
    assert shown in " ".join(str(report).split())
    assert visitor.app.code[0].value == report.methods
    assert json.loads(visitor.run_commands("--json")[0]) == json.loads(report.to_json())
    return report


def test_suggestions_wait_for_confirmation_and_a_changed_input_hides_the_old_result(example):
    assert [example.input(name).value for name in ("True outcome", "Independent unit")] == ["y", ["donor"]]
    assert example.answer is None
    assert f"was {roc_auc_score(EXAMPLE['y'], EXAMPLE['p']):.3f} " in example.press("Evaluate").answer
    assert example.set("Predictions", ["p_simple"]).answer is None


def test_the_naive_interval_stands_beside_the_honest_one(example):
    example.set("Site", None).press("Evaluate").open("evaluate.tab", "All metrics")
    start = next(place for place, row in enumerate(example.rows) if "Ignoring donors" in row)
    auc = example.rows[start + 1]
    honest = ts.interval("auc", EXAMPLE["y"], EXAMPLE["p"], cluster=EXAMPLE["donor"])
    naive = ts.interval("auc", EXAMPLE["y"], EXAMPLE["p"])
    assert [auc[2], auc[-1]] == [f"{found.low:.3f} to {found.high:.3f}" for found in (honest, naive)]


def test_each_part_of_the_report_has_its_tab(example):
    example.set("Predictions", ["p", "p_simple"]).press("Evaluate").open("evaluate.tab", "All metrics")
    assert sum("Ignoring donors" in row for row in example.rows) == 2
    for tab, text, figures in [("Comparison", "minus", 0), ("Hospitals", "North", 1), ("Subgroups", "female", 1)]:
        assert text in example.open("evaluate.tab", tab).text
        assert len(example.app.get("plotly_chart")) == figures
    assert len(example.open("evaluate.tab", "Curves").app.get("plotly_chart")) == 4
    assert list(reproduced(example).models) == ["p", "p_simple"]


def test_options_reach_the_library_and_the_offered_calls(example):
    options = {
        "Metrics": ["ppv", "auc"],
        "Threshold": 0.3,
        "Confidence level": 0.9,
        "Limits": "greater",
        "Method": "bootstrap",
        "Resamples": 200,
        "Seed": 7,
        "What counts equally": "cluster",
        "Subgroup intervals hold together": True,
    }
    for label, value in options.items():
        example.set(label, value)
    report = reproduced(example.press("Evaluate"))
    found = report["ppv"]
    assert (found.threshold, found.confidence_level, found.alternative) == (0.3, 0.9, "greater")
    assert (found.n_resamples, found.seed, report.unit, report.simultaneous) == (200, 7, "cluster", True)


def test_a_file_as_people_save_it(visit):
    table = EXAMPLE.assign(y=EXAMPLE["y"].map({0: "No", 1: "Yes"}), donor=EXAMPLE["donor"].str[1:])
    table.loc[table["donor"] == "002", "donor"] = "1"  # not the same donor as 001
    table.loc[0, "y"] = table.loc[0, "y"].lower() + " "
    content = ("Résultats;;;;;;;\n" + table.to_csv(index=False, sep=";", decimal=",")).encode("cp1252")
    Path("-my results.csv").write_bytes(content)
    visitor = visit("evaluate").upload("-my results.csv", content).set("Positive class", "Yes").press("Evaluate")
    report = reproduced(visitor)
    assert report.clusters == 300
    assert report["auc"].estimate == pytest.approx(roc_auc_score(EXAMPLE["y"], EXAMPLE["p"]))


def test_scores_of_two_systems(visit):
    marks = np.random.default_rng(0).integers(0, 2, (2, 120))
    table = pd.DataFrame({"passage": np.arange(120) // 4, "old": marks[0], "new": marks[1]})
    table.to_csv("marks.csv", index=False)
    visitor = visit("evaluate").upload("marks.csv", Path("marks.csv").read_bytes())
    report = reproduced(visitor.set("The table holds", "scores").set("Scores", ["new", "old"]).press("Evaluate"))
    assert report.comparisons["new"]["mean"].estimate == pytest.approx(marks[1].mean() - marks[0].mean())


def test_class_probabilities(visit):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.dirichlet([1, 1, 1], 90), columns=["pa", "pb", "pc"]).assign(label=list("abc") * 30)
    table.to_csv("classes.csv", index=False)
    visitor = visit("evaluate").upload("classes.csv", Path("classes.csv").read_bytes())
    visitor.set("The table holds", "classes").set("Every row is independent", True)
    for label in "abc":
        visitor.set(f"Probability of {label}", f"p{label}")
    right = table[["pa", "pb", "pc"]].to_numpy().argmax(axis=1) == np.arange(90) % 3
    assert reproduced(visitor.press("Evaluate"))["accuracy"].estimate == pytest.approx(right.mean())


def test_several_classes_open_on_their_confusion_matrix(visit):
    table = ts.example("classes")
    counts = pd.crosstab(table["subtype"], table["predicted"])
    rows = visit("evaluate").press("Several classes").press("Evaluate").rows
    shown = [[cell.partition(" ")[0] for cell in row] for row in rows]
    assert all([label, *map(str, own)] in shown for label, own in counts.iterrows())


def test_independence_is_never_assumed(visit):
    visitor = visit("evaluate").upload("two.csv", EXAMPLE[["y", "p"]].to_csv(index=False))
    assert visitor.button("Evaluate").disabled
    assert "1,198 independent rows" in visitor.set("Every row is independent", True).press("Evaluate").answer


def test_training_rows_are_not_evaluated_by_mistake(visit):
    table = EXAMPLE.assign(partition=np.where(EXAMPLE["donor"] < "D100", "test", "train"))
    visitor = visit("evaluate")
    table.to_csv("parts.csv", index=False)
    visitor.upload("parts.csv", Path("parts.csv").read_bytes())
    assert reproduced(visitor.press("Evaluate"))["auc"].rows == (table["partition"] == "test").sum()
    assert reproduced(visitor.set("Rows to evaluate", "all").press("Evaluate"))["auc"].rows == len(table)


@pytest.mark.parametrize(("header", "label"), [("Partition", "test"), ("partition", "Test")])
def test_the_test_rows_are_found_in_any_letter_case(visit, header, label):
    held = EXAMPLE["donor"] < "D100"
    visitor = visit("evaluate")
    EXAMPLE.assign(**{header: np.where(held, label, "train")}).to_csv("parts.csv", index=False)
    visitor.upload("parts.csv", Path("parts.csv").read_bytes())
    assert reproduced(visitor.press("Evaluate"))["auc"].rows == held.sum()


@pytest.mark.parametrize(
    ("content", "message"),
    [(b"", "is empty"), (b"y,p\n", "no rows"), (b"PK\x03\x04broken", "cannot be read"), (b"y,y\n1,0\n", "repeated")],
)
def test_a_bad_file_gets_the_librarys_message(visit, content, message):
    (error,) = visit("evaluate").upload("bad.csv", content).errors
    assert message in error
    assert "bad.csv" in error


def test_a_workbook_of_several_sheets(visit):
    with pd.ExcelWriter("book.xlsx") as book:
        EXAMPLE.head(600).to_excel(book, sheet_name="first", index=False)
        EXAMPLE.head(400).to_excel(book, sheet_name="second", index=False)
    visitor = visit("evaluate").upload("book.xlsx", Path("book.xlsx").read_bytes())
    assert "“Excel sheet”" in visitor.errors[0] and "“How to read the file”" in visitor.errors[0]
    assert reproduced(visitor.set("Excel sheet", "second").set("Site", None).press("Evaluate")).rows == 400


def test_columns_of_images_or_lists_are_passed_over(visit):
    content = EXAMPLE.assign(image=b"\xff\xd8", embedding=[[0.1, 0.2]] * len(EXAMPLE)).to_parquet()
    assert "1,198 rows" in visit("evaluate").upload("rich.parquet", content).press("Evaluate").answer


def test_a_refusal_points_to_the_input_that_settles_it(visit):
    table = EXAMPLE.assign(p=EXAMPLE["p"].mask(EXAMPLE.index < 3))
    visitor = visit("evaluate").upload("gaps.csv", table.to_csv(index=False)).press("Evaluate")
    assert "“Missing values” set to “Drop those rows" in visitor.errors[0] and "nan_policy" not in visitor.errors[0]
    assert "1,195 rows" in visitor.set("Missing values", "omit").press("Evaluate").answer


def test_an_upload_outlasts_other_pages_is_private_and_can_be_removed(visit):
    visitor = visit("evaluate").upload("mine.csv", CSV).set("Site", None).press("Evaluate")
    answer = visitor.answer
    assert visit("evaluate").text.strip() == ""
    assert visitor.go("split").go("evaluate").answer == answer
    assert visitor.press("Remove mine.csv").answer is None
    assert not [key for key in visitor.app.session_state if key.endswith((".result", ".outline"))]
    assert list(Path().iterdir()) == []


def test_users_text_stays_text(visit):
    name = '<img src=x> "$(echo)" **p**'
    table = EXAMPLE.rename(columns={"p": name}).replace({"North": "<b>North</b>"})
    table.to_csv("it's.csv", index=False)
    visitor = visit("evaluate").upload("it's.csv", Path("it's.csv").read_bytes())
    visitor.set("Predictions", [name]).press("Evaluate").open("evaluate.tab", "Hospitals")
    assert name in visitor.answer
    assert "<b>North</b>" in visitor.text
    assert "<img" not in visitor.markup
    assert "<b>" not in visitor.markup
    assert list(reproduced(visitor).models) == [name]


def test_folds_beside_several_test_sets_ask_which_rows_with_their_labels(visit):
    table = ts.example("cross_validation")
    table["subset"] = np.array(["train", "test_a", "test_b"])[table["donor"].str[1:].astype(int) % 3]
    visitor = visit("evaluate").upload("folds.csv", table.to_csv(index=False)).press("Evaluate")
    assert "“Rows to evaluate”" in visitor.errors[0]
    assert (
        f"{(table['subset'] == 'test_a').sum()} rows"
        in visitor.set("Rows to evaluate", "test_a").press("Evaluate").answer
    )


def test_folds_are_offered_only_where_the_table_has_them(visit):
    table = ts.example().drop(columns="hospital")
    table = table.assign(**ts.split(table, cluster="donor", test=0, folds=5, rng=0).to_frame())
    visitor = visit("evaluate").upload("folds.csv", table.to_csv(index=False))
    table.to_csv("folds.csv", index=False)
    assert visitor.input("Cross-validation fold").value == "fold"
    visitor.set("Metrics", ["auc"]).press("Evaluate")
    assert "not a fixed model" in visitor.text, visitor.errors
    visitor.open("evaluate.tab", "Methods and code")
    assert visitor.run_python()["report"]["auc"].fold_factor == 2
    visitor.set("Cross-validation fold", False).set("Rows to evaluate", "all").press("Evaluate")
    assert "--no-fold" in visitor.code("bash") and "this fixed model" in visitor.run_commands()[0]
