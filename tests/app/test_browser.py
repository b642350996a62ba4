"""The real server in real Chromium."""

import io
import json
import socket
import time
from urllib.parse import urlsplit

import pandas as pd
import pytest

import testsize as ts
from benchmarks import browsing
from benchmarks.browsing import answer, button, downloaded, enter, pick, upload

EXAMPLE = ts.example()
RESAMPLES = 4000
PRESS_AT = """(_, time) => {
    const look = () => window.sawProgress ||= Boolean(document.querySelector("[role=progressbar]"));
    new MutationObserver(look).observe(document.body, {childList: true, subtree: true});
    setTimeout(() => document.querySelector(".stButton button[kind=primary]").click(), time - Date.now());
}"""


def test_a_plan_is_changed_and_its_link_restores_it(open_page):
    page = open_page()
    first = answer(page)
    button(page, "Rare class").click()
    preset = answer(page, unlike=first)
    enter(page, "Prevalence", 0.05)
    changed = answer(page, unlike=preset)
    plan = ts.plan("ppv", expected=0.9, bound=0.8, power=0.8, prevalence=0.05, sensitivity=0.7)
    assert f"{plan.rows:,} rows" in changed
    assert json.loads(downloaded(page, "JSON"))["rows"] == plan.rows

    page.get_by_role("tab", name="Link, methods and code").click()
    assert page.locator("code", has_text="v=1").inner_text() == page.url
    other = open_page(page.url)
    assert answer(other) == changed
    other.get_by_role("link", name="Trade-offs").click()
    other.get_by_text("From half your size to double").wait_for()
    assert answer(other) == changed

    broken = open_page(page.url.replace("prevalence=0.05", "prevalence=five"))
    assert "prevalence='five'" in broken.get_by_role("alert").inner_text()


def test_a_table_is_uploaded_and_its_report_downloaded(open_page, saved):
    # Above 1 MB, where an upload would by default pass through a temporary file.
    table = EXAMPLE.assign(padding="x" * 1000).replace({"North": "<i>North</i>"})
    page = open_page("evaluate")
    upload(page, saved(table))
    button(page, "Evaluate").click()
    expected = ts.evaluate(table, y="y", pred="p", cluster="donor", site="hospital", by="sex")["auc"]
    shown = answer(page)
    assert f"{expected.low:.3f} to {expected.high:.3f}" in shown
    page.get_by_role("tab", name="Hospitals").click()
    page.locator(".ytick", has_text="<i>North</i>").wait_for()
    page.get_by_role("cell", name="<i>North</i>").wait_for()
    assert f"{expected.low:.3f} to {expected.high:.3f}" in downloaded(page, "Report").decode()


def test_a_split_and_its_manifest_are_downloaded(open_page, saved):
    page = open_page("split")
    upload(page, saved(EXAMPLE))
    button(page, "Split").click()
    answer(page)
    parts = pd.read_csv(io.BytesIO(downloaded(page, "Table with partitions")))
    locked = json.loads(downloaded(page, "Manifest"))["rows"]["test"]
    assert locked == parts.loc[parts["partition"] == "test", "aliquot"].tolist()


def test_two_visitors_bootstrapping_at_once_both_finish(open_page, saved):
    tables = [EXAMPLE[["donor", "y", "p"]], EXAMPLE[["donor", "y", "p_simple"]]]
    pages = [open_page("evaluate") for _ in tables]
    for page, table in zip(pages, tables, strict=True):
        upload(page, saved(table))
        page.get_by_text("Interval method").click()
        pick(page, "Method", "Percentile bootstrap")
        enter(page, "Resamples", RESAMPLES)
        page.wait_for_selector(browsing.IDLE)
    start = 1000 * (time.time() + 1.5)
    for page in pages:
        button(page, "Evaluate").evaluate(PRESS_AT, start)
    for page, table in zip(pages, tables, strict=True):
        answer(page)
        assert page.evaluate("window.sawProgress")
        options = {"cluster": table["donor"], "method": "percentile", "n_resamples": RESAMPLES, "rng": 0}
        alone = ts.interval("auc", table["y"], table.iloc[:, 2], **options)
        found = json.loads(downloaded(page, "JSON"))["metrics"]["auc"]
        assert (found["low"], found["high"]) == pytest.approx((alone.low, alone.high), rel=1e-12)


def test_the_server_listens_on_loopback_alone(server):
    # A server on every interface would hold this port on the other loopback addresses too.
    with socket.create_server(("127.0.0.2", urlsplit(server[0]).port)) as spare:
        assert spare.getsockname()[0] == "127.0.0.2"
