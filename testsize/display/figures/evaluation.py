"""A report's curves, one line and band for each model."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from testsize.display.theme import NEUTRAL, colour, dash, figure, legend_name
from testsize.evaluation import curves
from testsize.evaluation.report import Report
from testsize.metrics import cells

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

REFERENCE = {"color": NEUTRAL, "width": 1, "dash": "dot"}
UNIT_AXIS = {"range": [-0.01, 1.01], "constrain": "domain"}


def roc(report: Report) -> Figure:
    drawing = figure(
        xaxis={"title": "1 - specificity", **UNIT_AXIS},
        yaxis={"title": "Sensitivity", "scaleanchor": "x", **UNIT_AXIS},
        height=440,
    )
    _reference(drawing, [0, 1], [0, 1], "Chance")
    _add_models(drawing, report, "roc")
    return drawing


def precision_recall(report: Report) -> Figure:
    drawing = figure(
        xaxis={"title": "Recall (sensitivity)", **UNIT_AXIS},
        yaxis={"title": "Precision (PPV)", "scaleanchor": "x", **UNIT_AXIS},
        height=440,
    )
    _reference(drawing, [0, 1], [curves.prevalence(report.study.samples[0])] * 2, "Chance")
    _add_models(drawing, report, "precision_recall")
    return drawing


def decision(report: Report) -> Figure:
    drawing = figure(xaxis_title="Threshold", yaxis_title="Net benefit")
    cuts = np.linspace(0, _add_models(drawing, report, "decision")[0].x[-1], 50)
    share = curves.prevalence(report.study.samples[0])
    everyone = cells.net_benefit(cuts, share, 1 - share)
    _reference(drawing, cuts, everyone, "Call all positive")
    _reference(drawing, cuts[[0, -1]], [0, 0], "Call none", dash="solid")
    return drawing.update_yaxes(range=[-0.25 * everyone[0], 1.2 * everyone[0]])


def calibration(report: Report) -> Figure:
    titles = (
        ("Prediction", "Mean outcome") if report.events is None else ("Predicted probability", "Observed proportion")
    )
    across, up = ("Predicted risk", "Observed risk by the horizon") if report.follow_up else titles
    drawing = figure(
        xaxis={"title": across, "anchor": "y2"},
        yaxis={"title": up, "domain": [0.2, 1]},
        yaxis2={"title": "Rows", "domain": [0, 0.15], "showticklabels": False, "ticks": "", "showgrid": False},
        barmode="overlay",
        height=480,
    )
    _add_models(drawing, report, "calibration")
    samples = report.study.samples
    ends = [min(sample.pred.min() for sample in samples), max(sample.pred.max() for sample in samples)]
    _reference(drawing, ends, ends, "Perfect calibration")
    for model, sample in enumerate(samples):
        middles, shares = curves.histogram(sample)
        drawing.add_bar(
            x=_short(middles),
            y=_short(shares),
            yaxis="y2",
            marker={"color": colour(model, 0.5), "line_width": 0},
            showlegend=False,
            hoverinfo="skip",
        )
    return drawing


def _add_models(drawing: Figure, report: Report, which: str) -> list[curves.Curve]:
    found = [own[which] for own in report.curves.curves.values()]
    for model, (name, curve) in enumerate(zip(report.models, found, strict=True)):
        known = np.isfinite(curve.low)
        x = curve.x[known]
        drawing.add_scatter(
            x=_short(np.r_[x, x[::-1]]),
            y=_short(np.r_[curve.low[known], curve.high[known][::-1]]),
            mode="none",
            fill="toself",
            fillcolor=colour(model, 0.16),
            legendgroup=str(model),
            showlegend=False,
            hoverinfo="skip",
        )
        line = {"color": colour(model), "width": 2, "dash": dash(model)}
        drawing.add_scatter(
            x=_short(curve.x),
            y=_short(curve.y),
            mode="lines",
            line=line,
            name=legend_name(name),
            legendgroup=str(model),
        )
    return found


def _reference(drawing: Figure, x: Any, y: Any, name: str, **line: str) -> None:
    drawing.add_scatter(
        x=_short(x), y=_short(y), mode="lines", line=REFERENCE | line, name=name, hoverinfo="skip", legendrank=2000
    )


def _short(values: Any) -> Any:
    return np.asarray(values, dtype=np.float32)
