"""Split and Evaluate in real Chromium, away from the straight path."""

import io
import json
import shlex
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner
from playwright.sync_api import expect

import testsize as ts
from benchmarks.browsing import IDLE, answer, button, downloaded, enter, pick, upload
from testsize.cli import main

EXAMPLE = ts.example()
BY_STUDY = Path(__file__).parents[1] / "splitting/inputs/split_by_study.csv"


def opened_with(open_page, name, path, action):
    page = open_page(name)
    upload(page, path)
    ready(page, action)
    return page


def ready(page, action):
    button(page, action).wait_for()
    page.wait_for_selector(IDLE)


def tick(page, label):
    page.get_by_text(label, exact=True).click()


def chosen(page, label):
    """What a list shows as chosen."""
    field = page.locator(".stSelectbox, .stMultiSelect").filter(has=page.get_by_text(label, exact=True))
    return field.locator("input").input_value() or field.inner_text().removeprefix(label).strip()


def commands(page):
    page.get_by_role("tab", name="Methods and code").click()
    lines = page.locator("code.language-bash").inner_text().replace("\\\n", "").splitlines()
    return [shlex.split(line)[1:] for line in lines]


def test_the_patient_is_suggested_and_an_audit_without_it_is_not_green(open_page):
    page = opened_with(open_page, "split", BY_STUDY, "Audit")
    assert chosen(page, "Unit to keep whole") == "patient_id"
    page.get_by_role("combobox", name="Unit to keep whole").press("Backspace")
    page.keyboard.press("Escape")
    page.wait_for_timeout(500)
    button(page, "Audit").click()
    verdict = page.get_by_role("alert").filter(has_text="Audit:")
    assert "may leak" in verdict.inner_text() and "patient_id" in verdict.inner_text()


def test_a_corrected_file_a_reload_and_back_keep_the_choices(open_page, saved):
    page = opened_with(open_page, "evaluate", saved(EXAMPLE), "Evaluate")
    tick(page, "How to read the file")
    pick(page, "What NA means", "A missing value")
    tick(page, "Metrics and threshold")
    enter(page, "Threshold", 0.3)
    page.wait_for_selector(IDLE)
    button(page, "Evaluate").click()
    first, corrected = answer(page), saved(EXAMPLE[4:])

    def check_choices():
        expect(page.get_by_label("Threshold", exact=True)).to_have_value("0.3")
        assert (chosen(page, "What NA means"), chosen(page, "Independent unit")) == ("A missing value", "donor")

    upload(page, corrected)
    page.get_by_text("1,194 rows, 8 columns").wait_for()
    ready(page, "Evaluate")
    assert not page.locator(".answer").count()
    check_choices()
    page.get_by_role("link", name="Split").first.click()
    page.get_by_text("Your data").wait_for()
    page.go_back()
    ready(page, "Evaluate")
    check_choices()
    page.reload()
    page.get_by_text("Upload table.csv again").wait_for()
    upload(page, corrected)
    ready(page, "Evaluate")
    check_choices()
    button(page, "Evaluate").click()
    assert "1,194 rows" in answer(page, unlike=first)


def test_a_margin_that_is_deleted_stays_empty(open_page):
    page = open_page("evaluate")
    button(page, "Segmentation").click()
    tick(page, "Metrics and threshold")
    for label in ("Non-inferiority margin", "Highest possible score"):
        enter(page, label, 2)
        page.wait_for_selector(IDLE)
        enter(page, label, "")
    page.wait_for_timeout(500)
    button(page, "Evaluate").click()
    answer(page)
    assert page.get_by_label("Non-inferiority margin", exact=True).input_value() == ""
    (_, command) = commands(page)
    assert "--noninferiority" not in command and command[command.index("--bounds") + 2] == "inf"


@pytest.mark.parametrize(
    ("name", "action", "fold", "label", "value"),
    [
        ("evaluate", "Evaluate", "Interval method", "Confidence level", 0.9),
        ("split", "Split", "Lock and prespecify", "Threshold", 0.3),
    ],
)
def test_the_button_and_the_result_stay_in_view(open_page, saved, name, action, fold, label, value):
    def in_view(target):
        box = target.bounding_box()
        return 50 < box["y"] < 800 - box["height"]

    page = opened_with(open_page, name, saved(EXAMPLE), action)
    button(page, action).click()
    answer(page)
    page.mouse.move(900, 600)
    page.mouse.wheel(0, 3000)
    tick(page, fold)
    page.wait_for_timeout(600)  # while the fold opens
    enter(page, label, value)
    page.locator(".answer").wait_for(state="detached")
    ready(page, action)
    assert in_view(button(page, action)) and in_view(page.get_by_label(label, exact=True))
    button(page, action).click()
    answer(page)
    assert in_view(page.locator(".answer"))


def test_a_download_holds_the_cutoff_that_was_just_typed(open_page, saved):
    page = opened_with(open_page, "split", saved(EXAMPLE), "Split")
    tick(page, "A future period")
    page.get_by_text("Date", exact=True).wait_for()
    pick(page, "Size of the test set", "Everything from a date on")
    page.get_by_text("Type the first date").wait_for()
    assert button(page, "Split").is_disabled()
    enter(page, "First date of the test set", "2024-01-01")
    button(page, "Split").click()
    answer(page)
    page.get_by_label("First date of the test set", exact=True).fill("2024-06-01")
    parts = pd.read_csv(io.BytesIO(downloaded(page, "Table with partitions")))
    assert parts.loc[parts["partition"] == "test", "date"].min().startswith("2024-06")


def test_a_text_outcome_with_three_labels_gets_its_input(open_page, saved):
    grades = EXAMPLE["y"].map({0: "benign", 1: "malignant"}).mask(EXAMPLE["p"] < 0.02, "unclear")
    page = opened_with(open_page, "evaluate", saved(EXAMPLE.assign(y=grades)), "Evaluate")
    button(page, "Evaluate").click()
    message = page.get_by_role("alert").filter(has_text="Positive class").inner_text()
    assert "pos_label" not in message
    assert page.get_by_role("combobox", name="Positive class").is_visible()


def test_figures_are_readable_on_a_phone_or_absent(open_page, saved):
    table = EXAMPLE.assign(hospital="University Teaching Hospital of the " + EXAMPLE["hospital"] + " Province")
    page = opened_with(open_page, "evaluate", saved(table), "Evaluate")
    pick(page, "Predictions", "p_simple")
    page.keyboard.press("Escape")
    page.set_viewport_size({"width": 390, "height": 844})
    page.wait_for_timeout(500)
    button(page, "Evaluate").click()
    first = answer(page)
    page.get_by_role("tab", name="Hospitals").click()
    expect(page.locator(".legendtext")).to_have_text(["p", "p_simple"], timeout=30_000)
    assert page.locator(".nsewdrag").first.bounding_box()["width"] > 200

    upload(page, saved(table.assign(y=0)))
    page.get_by_text("The first rows").wait_for()
    button(page, "Evaluate").click()
    answer(page, unlike=first)
    assert not page.locator(".js-plotly-plot").count()


def test_an_untidy_table_goes_from_a_split_to_a_logged_look_and_on_to_the_command(open_page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = EXAMPLE.drop(columns="aliquot").assign(partition=ts.split(EXAMPLE, rng=0).partition)
    Path("cohort.csv").write_text("Study,seven,as,it,was,sent,by,lab\n" + table.to_csv(index=False))
    page = open_page("split")
    upload(page, "cohort.csv")
    page.get_by_role("alert").filter(has_text="“Header row” set to 2").wait_for()
    enter(page, "Header row", 2)
    ready(page, "Audit")
    tick(page, "It is already split: only audit it")
    button(page, "Split").click()
    answer(page)
    parts = downloaded(page, "Table with partitions")
    assert list(pd.read_csv(io.BytesIO(parts))["partition_previous"]) == list(table["partition"])
    Path("manifest.json").write_bytes(downloaded(page, "Manifest"))
    assert CliRunner().invoke(main, commands(page)[0]).exit_code == 0  # beside the manifest, with a site
    assert Path("cohort_split.csv").read_bytes() == parts

    page.get_by_role("link", name="Evaluate").first.click()
    page.get_by_text("Test results").wait_for()
    upload(page, "cohort_split.csv")
    tick(page, "Locked test set")
    tick(page, "I have a manifest from a split")
    page.locator("input[type=file]").nth(1).set_input_files("manifest.json")
    button(page, "log this look").click()
    answer(page)
    Path("manifest.log.jsonl").write_bytes(downloaded(page, "Access log"))
    (command,) = commands(page)
    look = json.loads(CliRunner().invoke(main, [*command, "--json"]).stdout)["look"]
    assert (look["number"], look["development_data"]) == (2, False)

    page.reload()
    upload(page, "cohort_split.csv")
    page.locator("input[type=file]").nth(1).set_input_files("manifest.json")
    page.get_by_text("The log has 1 look.").wait_for()
    page.locator("input[type=file]").nth(2).set_input_files("manifest.log.jsonl")
    page.get_by_text("The log has 2 looks.").wait_for()
