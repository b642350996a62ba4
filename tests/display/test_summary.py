"""A printed report is short, and hides nothing that was asked for or that bears on what it shows."""

import re

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

import testsize as ts
from testsize.cli import main
from testsize.display.alignment import aligned
from testsize.display.document import Table, describe
from testsize.display.phrases import cell, title_of

TABLE = ts.example().assign(w=lambda table: 3.0 - 2 * table["y"], band=lambda table: np.arange(len(table)) % 20)
BUSY = {"pred": ["p", "p_simple"], "site": "hospital", "by": "sex"}
FLAGS = ["evaluate", "--example", "--pred", "p", "--pred", "p_simple", "--site", "hospital", "--by", "sex"]


def report_of(table=TABLE, **options):
    return ts.evaluate(table, **{"y": "y", "pred": "p", "cluster": "donor", **options})


def words(text):
    return " ".join(text.split())


def tables_of(result):
    return [block for block in describe(result).blocks if isinstance(block, Table)]


@pytest.fixture(scope="module")
def busy():
    return report_of(**BUSY)


@pytest.mark.parametrize(
    ("example", "options"),
    [
        ("cohort", BUSY),
        ("cohort", {"time": "date", "period": "month", "require": "auc>=0.7"}),
        ("cross_validation", {"pred": ["p", "p_simple"], "fold": "fold"}),
        ("classes", {"y": "subtype", "pred": "predicted", "cluster": "patient"}),
        ("benchmark", {"y": "correct", "pred": None, "model": "model", "item": "question", "cluster": "passage"}),
        ("segmentation", {"y": ["dice", "dice_old"], "pred": None, "cluster": "patient", "site": "scanner"}),
        ("time_to_event", {"y": "relapsed", "pred": "risk", "follow_up": "years", "horizon": 5, "cluster": None}),
    ],
)
def test_every_kind_of_report_fits_a_screen_and_leads_with_its_main_metric(example, options):
    report = report_of(ts.example(example), **options)
    summary, full = str(report), report.to_text()
    assert len(summary.splitlines()) <= 42
    assert title_of(report.main_metric) in summary.split("\n\n")[1]
    assert full.startswith(summary.rpartition("\n\n")[0])
    assert words(report.methods) in words(full)


def test_the_whole_text_has_every_model_s_every_metric(busy, tmp_path):
    busy.save(tmp_path / "report.txt")
    saved = words((tmp_path / "report.txt").read_text(encoding="utf-8"))
    assert saved == words(busy.to_text())
    assert all(cell(found) in saved for own in busy.models.values() for found in own.pooled.values())
    assert "to_text()" in str(busy).splitlines()[-1]


def test_the_command_prints_the_summary_unless_it_is_asked_for_all(busy, tmp_path):
    def without_notes(text):  # in which the command spells options its own way
        return [part for part in text.strip().split("\n\n") if not part.startswith("- ")]

    short = CliRunner().invoke(main, [*FLAGS, "--save", str(tmp_path / "report.md")]).stdout
    *parts, last = without_notes(short)
    assert parts == without_notes(str(busy))[:-1]
    assert "--full" in last
    assert len(short.splitlines()) <= 42
    assert (tmp_path / "report.md").read_text(encoding="utf-8") == busy.to_markdown()
    assert without_notes(CliRunner().invoke(main, [*FLAGS, "--full"]).stdout) == without_notes(busy.to_text())


def test_metrics_that_were_asked_for_are_never_hidden():
    names = ["mcc", "f1", "npv", "ppv", "e90", "log_loss", "net_benefit", "accuracy"]
    report = report_of(pred=["p", "p_simple"], metrics=names)
    shown = [*(own.metrics for own in report.models.values()), report.comparisons["p"]]
    assert all(cell(results[name]) in words(str(report)) for results in shown for name in names)
    report = report_of(pred=["p", "p_simple"], noninferiority={"mcc": 0.05}, threshold=[0.5, 0.2])
    assert cell(report["mcc"]) in words(str(report))
    assert "non-inferiority" in words(str(report))
    assert cell(report.thresholds[1].metrics["sensitivity"]) in words(str(report))
    board = report_of(TABLE.assign(third=TABLE["p"] ** 2), pred=["p", "p_simple", "third"], metrics=names[:5])
    assert all(cell(found) in words(str(board)) for own in board.models.values() for found in own.metrics.values())


def test_every_requirement_s_verdict_is_shown_among_many_checks():
    report = report_of(by="band", require=["sensitivity>=0.6 in every subgroup", "auc>=0.7", "npv>=0.99"])
    first, every = (table.rows for table in tables_of(report) if table.columns[0] == "Requirement")
    verdicts = {(row[0], row[-1]) for row in first}
    assert {("auc >= 0.7", "shown"), ("npv >= 0.99", "refuted")} <= verdicts
    assert len(first) < len(every) == len(report.gate.checks)


def test_dropped_rows_and_what_bears_on_a_shown_number_are_shown():
    gaps = TABLE.assign(p=TABLE["p"].where(TABLE["p"] < 0.7))
    report = report_of(gaps, nan_policy="omit", by="band")
    assert report.warnings
    assert all(words(text) in words(str(report)) for text in (*report.warnings, *report.notes))
    assert f"{report.dropped} of 1,198" in words(str(report))
    assert "too small" in str(report)

    rng = np.random.default_rng(0)
    costs = {"y": rng.lognormal(0, 1.5, 1000), "p": rng.normal(size=1000)}
    report = report_of(costs, cluster=None)
    assert report["rmse"].notes
    assert all(words(note) in words(str(report)) for note in report["rmse"].notes)

    one_class = TABLE.assign(y=TABLE["y"].where(TABLE["hospital"] != "West", 0))
    report = report_of(one_class, site="hospital")
    assert all(words(note) in words(str(report)) for note in report.claims["new_site"]["auc"].notes)
    assert words(report.sites[-1].metrics["auc"].reason) in words(str(report))


def test_a_further_threshold_s_undefined_value_is_explained():
    report = report_of(metrics="ppv", threshold=[0.5, 0.9999])
    assert words(report.thresholds[1].metrics["ppv"].reason) in words(str(report))


def test_a_note_names_just_the_model_that_it_is_about():
    report = report_of(pred=["p", "p_simple"], at_sensitivity=0.9)
    for model, own in report.models.items():
        (note,) = own.metrics["specificity"].notes
        assert f"Specificity for {model!r}: {note}" in words(str(report))
        assert words(str(report)).count(note) == 1


def test_a_chosen_baseline_gives_every_other_model_s_verdict():
    models = {f"m{place}": TABLE["p"] * place / 4 + TABLE["p_simple"] * (1 - place / 4) for place in range(5)}
    report = report_of(TABLE.assign(**models), pred=list(models), baseline="m0", metrics="auc")
    assert all(cell(own["auc"]) in words(str(report)) for own in report.comparisons.values())


@pytest.mark.parametrize("options", [{"sample_weight": "w"}, {"unit": "cluster"}, {"prevalence": 0.05}])
def test_no_raw_count_stands_beside_a_weighted_rate(options):
    def counts(report):
        return re.findall(r"\b\d+ of +258\b|\bEvents\b", report.to_text())

    assert counts(report_of(metrics="ppv", by="sex"))
    assert counts(report_of(metrics="ppv", by="sex", **options)) == []


@pytest.mark.parametrize(("alternative", "name", "end"), [("greater", "lower", "low"), ("less", "upper", "high")])
def test_a_one_sided_interval_names_its_limit(alternative, name, end):
    report = report_of(site="hospital", metrics="auc", alternative=alternative)
    interval = ts.interval("auc", TABLE["y"], TABLE["p"], alternative=alternative)
    new_site = ts.new_site("auc", TABLE["y"], TABLE["p"], site=TABLE["hospital"], alternative=alternative)
    for result, found in ((report, report["auc"]), (interval, interval), (new_site, new_site)):
        limit = re.search(rf"{name} limit ([\d.]*\d)", words(str(result)))
        assert float(limit[1]) == pytest.approx(getattr(found, end), abs=0.005)


def test_the_cost_of_ignoring_clusters_is_shown_as_the_limits_that_it_gives():
    naive = ts.interval("auc", TABLE["y"], TABLE["p"])
    assert f"{naive.low:.3f} to {naive.high:.3f}" in words(str(report_of()))


def test_the_digits_of_a_column_line_up(busy):
    for table in re.findall(r"^-{9,}\n((?:.+\n)+)", busy.to_text(), re.MULTILINE):
        points = [[found.start() for found in re.finditer(r"(?<=\d)\.\d", line)] for line in table.splitlines()]
        most = max(points, key=len)
        assert all(set(own) <= set(most) for own in points), table


NUMBERS = st.builds("{:,.{}f}".format, st.floats(-1e5, 1e5), st.integers(0, 4))
CELLS = NUMBERS | st.builds("{} ({} to {})".format, NUMBERS, NUMBERS, NUMBERS) | st.sampled_from(["", "undefined"])


@settings(max_examples=50, derandomize=True)
@given(st.lists(CELLS, min_size=1, max_size=6))
def test_aligning_adds_only_spaces_and_lines_up_the_units(cells):
    padded = aligned(cells)
    assert [each.split() for each in padded] == [each.split() for each in cells]
    assert len({len(each) for each in padded}) == 1
    assert len({found.end() for each in padded if (found := re.match(r" *-?[\d,]+", each))}) <= 1
