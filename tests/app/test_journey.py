"""From a plan to a locked split, and on to its looks."""

import io
import json
from pathlib import Path

import pandas as pd
import pytest

import testsize as ts

EXAMPLE = ts.example()
LOOK = "Evaluate, and log this look"
BOUND = "question=bound&who=rows&basis=stated&solve=size&metric=accuracy&bound=0.7&power=0.8&expected=0.8"
ROWS = EXAMPLE.drop_duplicates("donor")[["sex", "y", "p", "p_simple"]]


def planned(visit):
    return visit(link=dict(part.split("=") for part in f"{BOUND}&confidence_level=0.95&method=auto&v=1".split("&")))


def locked(visitor, table, manifest):
    visitor.go("evaluate").upload("results.csv", table.to_csv(index=False)).set("I have a manifest from a split", True)
    assert visitor.button("Evaluate").disabled
    return visitor.set("Manifest", ("lock.json", manifest, "application/json"))


def split_by(visitor, table):
    visitor.press("Split my data").go("split").upload("cohort.csv", table.to_csv(index=False)).press("Split")
    assert visitor.answer, visitor.errors
    return pd.read_csv(io.BytesIO(visitor.download("Table with partitions"))), visitor.download("Manifest")


def test_a_plans_claim_size_and_bound_reach_the_manifest_and_the_verdict(visit):
    visitor, plan = planned(visit), ts.plan("accuracy", expected=0.8, bound=0.7, power=0.8)
    parts, manifest = split_by(visitor, ROWS)
    saved = json.loads(manifest)
    assert (saved["claim"], saved["plan"]["bound"], len(saved["rows"]["test"])) == ("new_individuals", 0.7, plan.rows)
    locked(visitor, parts, manifest).set("Every row is independent", True).press(LOOK)
    assert "accuracy >= 0.7" in visitor.answer
    assert list(Path().iterdir()) == []


def test_a_plan_for_new_sites_is_not_met_by_a_split_that_shares_them(visit):
    visitor = visit().set("Who is the model for?", "sites")
    visitor.press("Split my data").go("split").set("Use the example table", True)
    assert visitor.input("The model is meant for").value == "new_sites"
    assert visitor.set("The model is meant for", "new_clusters").button("Split").disabled


def test_an_invalid_plan_splits_nothing(visit):
    visitor = planned(visit).set("Expected value", 1.5).go("split").set("Use the example table", True)
    assert visitor.set("Size of the test set", "plan").button("Split").disabled


def test_only_the_button_logs_a_look(visit):
    parts = ts.split(EXAMPLE, cluster="donor", y="y", metrics="auc", rng=0)
    visitor = locked(visit("evaluate"), parts.add_to(EXAMPLE), parts.manifest.to_json().encode()).press(LOOK)
    visitor.open("evaluate.tab", "Methods and code").go("split").go("evaluate").download("Report")
    assert visitor.set("Predictions", ["p_simple"]).answer is None
    assert len(visitor.download("Access log so far").splitlines()) == 1
    assert json.loads(visitor.press(LOOK).download("JSON"))["look"]["development_data"]

    stale = visitor.download("Access log").splitlines()[0]
    visitor.set("Access log, if there is one", ("lock.log.jsonl", stale, "text/plain")).press(LOOK)
    assert [json.loads(line)["look"] for line in visitor.download("Access log").splitlines()] == [1, 2, 3]


def test_a_refused_look_is_not_logged_and_the_manifests_columns_are_offered(visit):
    parts = ts.split(
        EXAMPLE, cluster="donor", site="hospital", y="y", claim="new_sites", test_sites=2, manifest=True, rng=0
    )
    table = parts.add_to(EXAMPLE)
    visitor = locked(visit("evaluate"), table[table["p"] > 0.1], parts.manifest.to_json().encode()).press(LOOK)
    assert "missing" in visitor.errors[0]
    visitor.upload("results.csv", table.to_csv(index=False)).set("Every row is independent", True)
    look = json.loads(visitor.press("Use the manifest's columns").press(LOOK).download("JSON"))["look"]
    assert look["number"] == 1 and not {"cluster", "claim"} & set(look["not_prespecified"])


@pytest.mark.parametrize("wrong", ["Manifest", "Access log, if there is one"])
def test_a_wrong_file_for_the_lock_is_named_and_takes_no_look(visit, wrong):
    parts = ts.split(EXAMPLE, cluster="donor", manifest=True, rng=0)
    visitor = locked(visit("evaluate"), parts.add_to(EXAMPLE), parts.manifest.to_json().encode())
    visitor.set(wrong, ("other.csv", b"\xff,p\n1,2\n", "text/csv"))
    assert "damaged" in visitor.errors[0] and visitor.button("Evaluate").disabled


def test_looks_in_batches_say_whether_to_go_on(visit):
    visitor = planned(visit).set("Label in batches", 3)
    parts, manifest = split_by(visitor, ROWS.drop(columns="y"))
    test = parts.assign(truth=ROWS["y"].to_numpy()).query("partition == 'test'")
    # Right in three rows of four, which no look can tell from the bound.
    test["p"] = (test["truth"] == (test.groupby("batch").cumcount() % 4 > 0)) * 0.8 + 0.1

    def labelled(batches):
        return test.assign(y=test["truth"].where(test["batch"] <= batches)).drop(columns="truth")

    locked(visitor, labelled(1), manifest).set("Every row is independent", True).press(LOOK)
    assert json.loads(visitor.download("JSON"))["stopping"]["decision"] == "go on"
    assert "go on" in visitor.answer.lower()
    visitor.upload("results.csv", labelled(3).to_csv(index=False)).press(LOOK).press("Go on to the next batch")
    stopping = json.loads(visitor.press(LOOK).download("JSON"))["stopping"]
    assert (stopping["decision"], stopping["batch"]) == ("stop", 3) and "stop" in visitor.answer.lower()
