import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import testsize as ts

EXAMPLE = ts.example()
CLAIM = "The model is meant for"


@pytest.fixture
def example(visit):
    return visit("split").set("Use the example table", True)


def reproduced(visitor, output="testsize_example_split.csv"):
    """The table for download, once the offered Python and commands are known to write the same files."""
    assert visitor.answer, visitor.errors
    state = visitor.app.session_state
    (outcome,) = [held[1] for key, held in state.items() if key.startswith("split.") and key.endswith(".result")]
    visitor.open("split.tab", "Methods and code")
    for by_python in (True, False):
        if by_python:
            names = visitor.run_python()
            assert visitor.answer in " ".join(str(names["parts"]).split())
            assert names["audit"].to_dict() == outcome.audit.to_dict()
        else:
            assert json.loads(visitor.run_commands("--json")[-1])["parts"] == outcome.audit.to_dict()["parts"]
        assert Path(output).read_bytes() == outcome.table
        if outcome.split.manifest:
            assert Path("manifest.json").read_text() == outcome.split.manifest.to_json()  # the command found it there
        table = pd.read_csv(output, dtype=str)
        Path(output).unlink()
    return table


def test_donors_stay_whole(example):
    example.press("Split")
    assert "No leak" in example.app.success[0].value
    assert b"partition" in example.download("Table with partitions") and b"testsize" in example.download("Manifest")
    assert "Test set against development" in example.open("split.tab", "Audit").text
    table = reproduced(example)
    assert table.groupby("donor")["partition"].nunique().max() == 1
    assert (table["partition"] == "test").mean() == pytest.approx(0.2, abs=0.005)


def test_new_sites(example):
    example.set(CLAIM, "new_sites").set("Size of the test set", "test_sites").press("Split")
    held = reproduced(example).groupby("hospital")["partition"].unique().map("".join)
    assert sorted(held) == ["test", "train", "train", "train"]
    assert "'hospital' in two partitions" in example.app.code[0].value


def test_a_future_period(example):
    example.set(CLAIM, "future").set("Size of the test set", "cutoff").set("First date of the test set", "2024-06-01")
    dates = reproduced(example.set("Gap before the test set", "30").press("Split")).groupby("partition")["date"]
    assert dates.min()["test"] >= "2024-06-01"
    assert dates.max()["train"] <= "2024-05-02"


def test_a_new_region(visit):
    places = pd.DataFrame(np.random.default_rng(0).uniform(0, 100, (400, 2)).round(2), columns=["east", "north"])
    places.to_csv("plots.csv", index=False)
    visitor = visit("split").upload("plots.csv", Path("plots.csv").read_bytes()).set(CLAIM, "new_region")
    visitor.set("Coordinates", ["east", "north"]).set("Side of a block", 25).set("Buffer", 5).press("Split")
    partition = reproduced(visitor, "plots_split.csv")["partition"]
    apart = places[partition == "test"].to_numpy()[:, None] - places[partition == "train"].to_numpy()
    assert np.linalg.norm(apart, axis=2).min() >= 5


def test_validation_folds_and_the_users_own_cells(visit):
    lines = ["id,weight,sex", *(f"{row:04},{row}.50,{'fm'[row % 2]}" for row in range(100))]
    Path("people.csv").write_text("\n".join(lines))
    visitor = visit("split").upload("people.csv", "\n".join(lines)).set(CLAIM, "new_individuals").set("Outcome", None)
    visitor.set("Validation share", 0.1).set("Folds", 3).set("Also balance", ["sex"]).press("Split")
    table = reproduced(visitor, "people_split.csv")
    assert [",".join(row) for row in table.iloc[:, :3].to_numpy()] == lines[1:]
    assert table["partition"].value_counts().to_dict() == {"train": 70, "test": 20, "validation": 10}
    assert {"1", "2", "3"} <= set(table["fold"])


def test_an_existing_split_is_audited(visit):
    EXAMPLE.assign(partition=np.where(EXAMPLE.index % 5, "train", "test")).to_csv("parts.csv", index=False)
    visitor = visit("split").upload("parts.csv", Path("parts.csv").read_bytes()).press("Audit")
    assert "leaks" in visitor.errors[0]
    leak = visitor.open("audit.tab", "Methods and code").run_python()["audit"].leaks[0]
    assert "'donor'" in leak.message
    assert leak.message in visitor.app.code[0].value
    assert not json.loads(visitor.run_commands("--json")[0])["ok"]


@pytest.mark.parametrize(
    ("unit", "colour", "verdict"),
    [("study_id", "warning", "'patient_id'"), ("patient_id", "error", "This split leaks")],
)
def test_an_audit_is_not_green_while_patients_are_on_both_sides(visit, unit, colour, verdict):
    content = (Path(__file__).parents[1] / "splitting/inputs/split_by_study.csv").read_bytes()
    visitor = visit("split").upload("scans.csv", content).set("Unit to keep whole", [unit]).press("Audit")
    assert not visitor.app.success
    assert verdict in getattr(visitor.app, colour)[0].value.replace("\\", "")


@pytest.mark.parametrize("label", ["True", "False"])
def test_a_partition_of_true_and_false(visit, label):
    EXAMPLE.assign(partition=EXAMPLE["hospital"] == "East").to_csv("parts.csv", index=False)
    visitor = visit("split").upload("parts.csv", Path("parts.csv").read_bytes())
    visitor.set("The test set's label", label).press("Audit").open("audit.tab", "Methods and code")
    assert visitor.run_python()["audit"].test == json.loads(visitor.run_commands("--json")[0])["test"] == [label]


def test_a_drawback_leads_in_the_pages_words(visit):
    visits = pd.DataFrame({"patient": np.arange(1200) % 150, "date": pd.date_range("2020-01-01", periods=1200)})
    visits.loc[1000:, "patient"] += 150 * (visits.index[1000:] % 2)
    visitor = visit("split").upload("visits.csv", visits.to_csv(index=False)).set(CLAIM, "future")
    visitor.set("Size of the test set", "cutoff").set("First date of the test set", "2021-06-01").press("Split")
    assert "“A unit that spans the date”" in visitor.answer and 'data-tone="caution"' in visitor.markup


def test_a_cutoff_must_be_typed(example):
    example.set(CLAIM, "future").set("Size of the test set", "cutoff")
    assert "Type the first date" in example.app.info[0].value
    assert all(button.disabled for button in example.app.button if button.label == "Split")


def test_an_impossible_size_gets_the_librarys_message_in_the_pages_words(example):
    (message,) = example.set("Test share", 1.5).press("Split").errors
    assert "“Test share”" in message and "“A number of rows”" in message and "test_rows" not in message


def test_a_split_is_compared_with_a_sample_from_real_use(visit):
    ts.split(EXAMPLE, cluster="donor", rng=0).add_to(EXAMPLE).to_csv("parts.csv", index=False)
    EXAMPLE[EXAMPLE["sex"] == "male"].to_csv("served.csv", index=False)
    visitor = visit("split").upload("parts.csv", Path("parts.csv").read_bytes())
    assert visitor.set("Compare with a sample from real use", True).button("Audit").disabled
    visitor.set("Sample from real use", ("served.csv", Path("served.csv").read_bytes(), "text/csv")).press("Audit")
    assert "against deployment" in visitor.text
    audit = visitor.open("audit.tab", "Methods and code").run_python()["audit"]
    assert audit.deployment and json.loads(visitor.run_commands("--json")[0]) == json.loads(audit.to_json())


def test_a_table_with_an_old_split_and_no_id_is_split_and_locked(visit):
    old = EXAMPLE.drop(columns="aliquot").assign(partition=np.where(EXAMPLE.index % 5, "train", "test"))
    old.to_csv("old.csv", index=False)
    visitor = visit("split").upload("old.csv", Path("old.csv").read_bytes())
    table = reproduced(visitor.set("It is already split: only audit it", False).press("Split"), "old_split.csv")
    assert list(table["partition_previous"]) == list(old["partition"])
    locked = json.loads(Path("manifest.json").read_text())["rows"]["test"]
    assert locked == list(table.loc[table["partition"] == "test", "row_id"])


def test_folds_without_a_test_set(example):
    example.set("Size of the test set", "none").set("Folds", 4).press("Split")
    assert example.answer == "No test set: 1,198 rows in 4 folds."
    assert reproduced(example).groupby("donor")["fold"].nunique().max() == 1
    example.set(CLAIM, "new_sites").set("Size of the test set", "each_site").press("Split")
    assert sorted(reproduced(example).groupby("hospital")["fold"].unique().map("".join)) == ["1", "2", "3", "4"]
