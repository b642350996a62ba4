"""The Plan and Trade-offs pages in real Chromium: the address, Back, a reload, and what is in view."""

import json

import pytest
from playwright.sync_api import expect

import testsize as ts
from benchmarks.browsing import IDLE, PATIENCE, answer, button, downloaded, enter, upload

expect.set_options(timeout=PATIENCE * 1000)
GROUPED = (
    "?question=estimate&who=clusters&basis=stated&solve=size&unit=donor&metric=accuracy&margin=0.06&expected=0.75"
    "&cluster_size=5&icc=0.2&cluster_label=no&confidence_level=0.95&method=auto&v=1"
)


def rows_for(margin, expected=0.9):
    return f"{ts.plan('accuracy', expected=expected, margin=margin).rows:,} rows"


def says(page, words):
    expect(page.locator(".answer")).to_contain_text(words)
    page.wait_for_selector(IDLE)


def field(page, label):
    return page.get_by_label(label, exact=True)


def go(page, title):
    page.locator("a:visible", has_text=title).click()
    page.get_by_role("heading", name=title, exact=True).wait_for()
    page.wait_for_selector(IDLE)


def test_back_undoes_and_forward_redoes_each_step_and_no_other(open_page):
    page = open_page()
    says(page, rows_for(0.02))
    steps = page.evaluate("history.length")
    for margin in (0.03, 0.04):
        enter(page, "Margin (±)", margin)
        says(page, rows_for(margin))
    go(page, "Trade-offs")
    enter(page, "Margin (±)", 0.05)
    says(page, rows_for(0.05))
    assert page.evaluate("history.length") == steps + 4

    trail = [("Plan", 0.02), ("Plan", 0.03), ("Plan", 0.04), ("Trade-offs", 0.04), ("Trade-offs", 0.05)]
    for move, stops in ((page.go_back, trail[-2::-1]), (page.go_forward, trail[1:])):
        for title, margin in stops:
            move()
            page.get_by_role("heading", name=title, exact=True).wait_for()
            says(page, rows_for(margin))
            expect(field(page, "Margin (±)")).to_have_value(str(margin))
            assert (f"margin={margin}" in page.url) == (margin != 0.02)


def test_quick_changes_are_all_kept(open_page):
    page = open_page()
    answer(page)
    field(page, "Margin (±)").fill("0.03")
    field(page, "Expected value").fill("0.8")
    page.get_by_role("tab", name="Assurance").click(delay=80)
    says(page, rows_for(0.03, 0.8))
    field(page, "Margin (±)").fill("0.04")
    assert f"{json.loads(downloaded(page, 'JSON'))['rows']} rows" == rows_for(0.04, 0.8)
    field(page, "Margin (±)").fill("0.05")
    go(page, "Trade-offs")
    says(page, rows_for(0.05, 0.8))


@pytest.mark.parametrize("title", ["Plan", "Trade-offs", "Split", "Evaluate"])
def test_costs_and_pins_outlast_a_reload_on_any_page(open_page, title):
    page = open_page("tradeoffs" + GROUPED)
    first = answer(page)
    button(page, "Pin to compare").click()
    button(page, "Pinned as A").wait_for()
    page.get_by_role("tab", name="Cheapest design").click()
    button(page, "Try example costs").click()
    button(page, "Use the cheapest design").click()
    cheapest = answer(page, unlike=first)
    go(page, title)
    page.wait_for_url("**/*cluster_cost=200*")
    page.reload()
    page.get_by_role("heading", name=title, exact=True).wait_for()
    go(page, "Trade-offs")
    assert answer(page) == cheapest
    page.get_by_role("tab", name="Pinned").click()
    page.get_by_role("row").filter(has_text="Cost of a donor").filter(has_text="200").wait_for()
    button(page, "Go back to A").click()
    assert answer(page, unlike=cheapest) == first


def test_a_hidden_answer_outlasts_a_reload_and_never_overrules_a_link(open_page):
    page = open_page(GROUPED)
    grouped = answer(page)
    page.get_by_text("New patients or items").click()
    single = answer(page, unlike=grouped)
    page.reload()
    assert answer(page) == single
    page.get_by_text("New donors or groups").click()
    says(page, grouped)
    page.goto(page.url.replace("icc=0.2", "icc=0.5") + ").")
    other = answer(page)
    go(page, "Trade-offs")
    expect(field(page, "Donor likeness (ICC)")).to_have_value("0.5")
    assert answer(page) == other != grouped


def test_a_deleted_bound_stays_deleted(open_page):
    page = open_page()
    button(page, "Rare class").click()
    enter(page, "Bound to beat", "")
    page.get_by_text("Fill in “Bound to beat”").wait_for()
    page.reload()
    page.get_by_text("Fill in “Bound to beat”").wait_for()
    expect(field(page, "Bound to beat")).to_have_value("")


def test_going_back_to_a_pinned_pilot_brings_its_table(open_page, saved):
    page = open_page("tradeoffs")
    button(page, "From a pilot").click()
    says(page, "donors")
    answers = [answer(page)]
    for name, rows in (("A", 400), ("B", 800)):
        upload(page, saved(ts.example()[:rows]))
        answers.append(answer(page, unlike=answers[-1]))
        button(page, "Pin to compare").click()
        button(page, f"Pinned as {name}").wait_for()
    page.get_by_role("tab", name="Pinned").click()
    button(page, "Go back to A").click()
    assert answer(page, unlike=answers[2]) == answers[1]
    expect(page.get_by_text("table.csv", exact=False).first).to_contain_text("Remove")  # and no picker shows B's file


@pytest.mark.parametrize("size", [(1280, 800), (390, 844)])
@pytest.mark.parametrize("path", ["", "tradeoffs"])
def test_the_answer_and_its_buttons_stay_in_view_beside_the_lowest_input(open_page, path, size):
    page = open_page(path + GROUPED)
    page.set_viewport_size({"width": size[0], "height": size[1]})
    answer(page)
    page.get_by_text("More options").click()
    enter(page, "Confidence level", 0.9)
    says(page, "90%")
    page.mouse.move(100, 600)
    page.mouse.wheel(0, 300)
    for part in (page.locator(".answer"), button(page, "Split my data"), button(page, "Report")):
        expect(part).to_be_in_viewport(ratio=1)
        assert part.bounding_box()["y"] >= 56  # below the bar at the top


def test_the_plan_leads_on_to_its_split(open_page):
    page = open_page(GROUPED + "&fbclid=IwAR0")
    plan = ts.plan("accuracy", expected=0.75, margin=0.06, cluster_size=5, icc=0.2)
    says(page, f"{plan.clusters} donors")
    button(page, "Split my data").click()
    page.get_by_role("heading", name="Split", exact=True).wait_for()
    page.get_by_text("as large as your plan needs").wait_for()
    page.reload()
    page.get_by_text("as large as your plan needs").wait_for()
    page.get_by_text("Use the example table").click()
    page.get_by_text(f"{plan.clusters} donors").first.wait_for()
    page.go_back()
    says(page, f"{plan.clusters} donors")
