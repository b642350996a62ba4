"""Results at several thresholds, and curves, as tables."""

from collections.abc import Iterator, Sequence

import numpy as np

from testsize.display.document import Table, filled_table
from testsize.display.pages.evaluation.entries import COLUMNS, level_of
from testsize.display.pages.evaluation.notes import Shown
from testsize.display.phrases import cell, title_of
from testsize.evaluation.curves import Curve, Curves
from testsize.evaluation.report import Report
from testsize.support.wording import capitalised, percent, rounded


def at_thresholds(report: Report, models: Sequence[str], metrics: Sequence[str]) -> Iterator[list[Shown]]:
    """For the summary, a row for each model and threshold, with those of these metrics that depend on it."""
    for model in models:
        for at in report.models[model].thresholds:
            names = [name for name in at.metrics if name in metrics] or list(at.metrics)[:1]
            yield [Shown(at.metrics[name], model, f"threshold {at.name}") for name in names]


def thresholds_summary(report: Report, models: Sequence[str], metrics: Sequence[str]) -> Iterator[Table]:
    for model in models:
        if found := list(at_thresholds(report, [model], metrics)):
            titles = [capitalised(title_of(each.result.metric)) for each in found[0]]
            cuts = report.models[model].thresholds
            rows = [[at.name, *(cell(each.result) for each in row)] for at, row in zip(cuts, found, strict=True)]
            yield Table(["Threshold", *titles], rows, _caption(report, model))


def threshold_tables(report: Report, model: str) -> Iterator[Table]:
    found = report.models[model].thresholds
    for start in range(0, len(found), COLUMNS):
        some = found[start : start + COLUMNS]
        rows = [[capitalised(title_of(name)), *(cell(at.metrics[name]) for at in some)] for name in some[0].metrics]
        yield Table(["Threshold", *(at.name for at in some)], rows, _caption(report, model))


def _caption(report: Report, model: str) -> str:
    return f"{model!r} at each threshold ({level_of(report)})."


def decision_tables(report: Report, model: str) -> Iterator[Table]:
    if report.decision_thresholds:
        caption = f"The decision curve of {model!r} ({percent(report.confidence_level)} CI)."
        yield _table(report.curves.curves[model]["decision"], caption)


def curve_tables(found: Curves) -> Iterator[Table]:
    for model, curves in found.curves.items():
        for name, curve in curves.items():
            band = f"its pointwise {percent(found.confidence_level)} band"
            yield _table(curve, f"The curve {name!r} of {model!r}, where it has {band}. The CSV holds every point.")


def _table(curve: Curve, caption: str) -> Table:
    rows = []
    for at in np.flatnonzero(np.isfinite(curve.low) | (curve.treat_all is not None)):
        margin = (curve.high[at] - curve.low[at]) / 2
        limits = f"{rounded(curve.low[at], margin)} to {rounded(curve.high[at], margin)}" if margin >= 0 else ""
        everyone = "" if curve.treat_all is None else rounded(curve.treat_all[at], margin)
        rows.append([f"{curve.x[at]:.3g}", rounded(curve.y[at], margin), limits, everyone])
    return filled_table([capitalised(curve.x_is), capitalised(curve.y_is), "CI", "Call all positive"], rows, caption)
