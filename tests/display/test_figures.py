"""Every figure is readable or absent, and a saved page works in a real browser."""

import os

import numpy as np
import pytest

import testsize as ts
from benchmarks import browsing

TABLE = ts.example()
LONG = " Regional University Teaching Hospital of Saint Bartholomew"
PHONE = {"width": 360, "height": 740}


def report_of(table=TABLE, **options):
    return ts.evaluate(table, **{"y": "y", "pred": "p", "cluster": "donor", "metrics": "auc", **options})


def markers(figure):
    return [trace for trace in figure.data if getattr(trace, "mode", None) == "markers"]


@pytest.mark.parametrize("outcome", [0, 1])
def test_one_class_gives_no_empty_figure(outcome):
    options = {"pred": ["p", "p_simple"], "site": "hospital", "by": "sex", "time": None}
    one_class = TABLE[TABLE["y"] == outcome]
    for report in (report_of(one_class, **options), report_of(one_class, time="date", period="year")):
        assert report.figures() == {}
        assert "plotly" not in report.to_html().partition("</head>")[0]
    assert "Hospitals" in report_of(one_class, **options).to_text()
    assert set(report_of(one_class, **options, metrics="brier").figures()) == {"sites", "subgroups"}


def test_sites_that_each_hold_one_class_have_no_figure_of_their_own():
    report = report_of(TABLE.assign(ward=TABLE["y"]), site="ward", by="ward")
    assert "roc" in report.figures()
    assert not {"sites", "subgroups"} & set(report.figures())


@pytest.mark.parametrize("count", [2, 4])
def test_every_model_is_drawn_by_site_and_subgroup(count):
    table = TABLE.assign(mean=(TABLE["p"] + TABLE["p_simple"]) / 2, least=TABLE[["p", "p_simple"]].min(axis=1))
    report = report_of(table, pred=["p", "p_simple", "mean", "least"][:count], site="hospital", by="sex")
    for name, parts_of in (("sites", lambda own: own.sites), ("subgroups", lambda own: own.subgroups["sex"])):
        drawn = {trace.name: list(trace.x) for trace in markers(report.figures()[name]) if trace.showlegend is None}
        assert drawn == {
            model: [part.metrics["auc"].estimate for part in parts_of(own)] for model, own in report.models.items()
        }


def test_both_models_are_drawn_over_time():
    report = report_of(pred=["p", "p_simple"], time="date", period="year")
    assert len([name for name in report.figures() if name.startswith("trend")]) == 2


@pytest.fixture(scope="module")
def browser():
    if browsing.chromium_path() is None:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("needs Chromium on PATH")
    with browsing.chromium() as found:
        yield found


@pytest.fixture
def opened(browser, tmp_path):
    def open_page(result, viewport=PHONE):
        result.save(tmp_path / "page.html")
        page.set_viewport_size(viewport)
        page.goto((tmp_path / "page.html").as_uri())
        return page

    page = browser.new_page()
    yield open_page
    page.close()


def with_long_names():
    names = {
        f"{name}{LONG}": TABLE["p"] * share + TABLE["p_simple"] * (1 - share)
        for name, share in zip("abc", (0, 0.5, 1), strict=True)
    }
    table = TABLE.assign(**names, hospital=TABLE["hospital"] + LONG, sex=TABLE["sex"] + LONG)
    return report_of(table, pred=list(names), site="hospital", by="sex")


def with_long_classes():
    y = np.arange(600) % 12
    table = {
        "y": [f"{each}{LONG}" for each in y],
        "p": [f"{each}{LONG}" for each in np.where(np.arange(600) % 5, y, 0)],
    }
    return report_of(table, cluster=None, metrics="accuracy")


@pytest.mark.parametrize("make", [with_long_names, with_long_classes])
def test_long_names_leave_room_for_the_plot_on_a_phone(opened, make):
    report = make()
    page = opened(report)
    for summary in page.locator("summary").all():
        summary.click()
    page.wait_for_function(
        "[...document.querySelectorAll('.js-plotly-plot .main-svg')].every(svg => svg.clientWidth <= innerWidth)"
    )
    plots = page.locator(".js-plotly-plot").all()
    assert len(plots) == len(report.figures())
    for plot in plots:
        areas = [area.bounding_box() for area in plot.locator(".nsewdrag").all()]
        assert max(area["width"] for area in areas) >= 150
        assert max(area["height"] for area in areas) >= 120
        for name in plot.locator(".ytick text, .legendtext").all():
            box = name.bounding_box()
            assert 0 <= box["x"] <= box["x"] + box["width"] <= PHONE["width"]
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


def test_a_page_opens_on_its_summary_and_prints_everything(opened):
    page = opened(report_of(metrics=None, pred=["p", "p_simple"]), {"width": 1280, "height": 800})
    tables = page.locator("table").all()
    assert [table.is_visible() for table in tables] == [True] + [False] * (len(tables) - 1)
    page.emulate_media(media="print")
    assert all(table.is_visible() for table in tables)


def test_the_digits_of_a_column_line_up_on_a_page(opened):
    page = opened(report_of(metrics=["brier", "calibration_intercept", "ppv"]))
    points = (
        page.locator("table")
        .first.locator("td.number")
        .evaluate_all(
            """cells => cells.map(({firstChild: text}) => [...text.data.matchAll(/[.]/g)].map(({index}) => {
            const range = new Range();
            range.setStart(text, index), range.setEnd(text, index + 1);
            return Math.round(range.getBoundingClientRect().x);
        }))"""
        )
    )
    assert len(points[0]) == 3
    assert points == [points[0]] * 3
