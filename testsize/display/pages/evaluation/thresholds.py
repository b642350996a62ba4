"""Results at several thresholds, and curves, as tables."""

from collections.abc import Iterator

import numpy as np

from testsize.display.document import Table, filled_table
from testsize.display.phrases import cell, title_of
from testsize.evaluation.curves import Curve, Curves
from testsize.evaluation.report import Report
from testsize.support.wording import capitalised, percent, rounded

THRESHOLDS_A_TABLE = 3


def threshold_tables(report: Report, model: str) -> Iterator[Table]:
    found, level = report.models[model].thresholds, percent(report.confidence_level)
    for start in range(0, len(found), THRESHOLDS_A_TABLE):
        some = found[start : start + THRESHOLDS_A_TABLE]
        rows = [[capitalised(title_of(name)), *(cell(at.metrics[name]) for at in some)] for name in some[0].metrics]
        yield Table(["Threshold", *(at.name for at in some)], rows, f"{model!r} at each threshold ({level} CI).")
    if report.decision_thresholds:
        yield _table(report.curves.curves[model]["decision"], f"The decision curve of {model!r} ({level} CI).")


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
