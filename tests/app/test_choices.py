"""What every page's inputs and downloads share, in a real browser."""

import json
from pathlib import Path

import pytest

import testsize as ts
from benchmarks.browsing import IDLE, answer, button, enter, upload

TABLE = ts.example()[["donor", "y", "p", "p_simple"]]


def opened_fold(page, label):
    """The input with this label, once every fold is open."""
    page.get_by_label(label, exact=True).wait_for(state="attached")
    for summary in page.locator("details:not([open]) > summary", has=page.get_by_text("Interval method")).all():
        summary.click()
    return page.get_by_label(label, exact=True)


def test_choices_survive_a_reload_in_their_own_tab_alone(open_page, saved):
    page, file = open_page("evaluate"), saved(TABLE)
    upload(page, file)
    opened_fold(page, "Confidence level")
    enter(page, "Confidence level", 0.8)
    button(page, "Evaluate").click()
    before = answer(page)
    assert "80%" in before and "donor" not in page.url.replace("unit=donor", "")
    page.reload()
    page.wait_for_selector(IDLE)
    upload(page, file)
    button(page, "Evaluate").click()
    assert answer(page) == before

    other = open_page(page.url)
    upload(other, file)
    button(other, "Evaluate").click()
    assert "95%" in answer(other)


@pytest.mark.parametrize("held", [0, 1500], ids=["quick click", "slow click"])
def test_a_download_holds_what_was_typed_just_before(open_page, saved, held):
    page, files = open_page("evaluate"), []
    page.on("download", lambda file: files.append(file))
    upload(page, saved(TABLE))
    button(page, "Evaluate").click()
    answer(page)
    opened_fold(page, "Confidence level").fill("0.8")
    with page.expect_download() as download:
        button(page, "JSON").click(delay=held)
    assert json.loads(Path(download.value.path()).read_text())["metrics"]["auc"]["confidence_level"] == 0.8
    assert "80%" in answer(page)
    page.wait_for_timeout(500)
    assert len(files) == 1
