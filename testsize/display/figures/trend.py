"""A metric over time, against its reference period."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from testsize.display.figures.forest import drawn_ends
from testsize.display.theme import colour, figure, label
from testsize.evaluation.trend import PeriodResult

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

MOST_TICKS = 7
# A flag has a shape as well as a colour, so that it shows in print.
MARKS = {
    "": ("Not flagged", 0, "circle"),
    "untested": ("Too few rows to test", 0, "circle-open"),
    "worse": ("Worse", 1, "diamond"),
    "better": ("Better", 2, "star"),
    "higher": ("Higher", 1, "triangle-up"),
    "lower": ("Lower", 1, "triangle-down"),
}


def trend(series: Sequence[PeriodResult], title: str) -> Figure:
    """Each period's estimate and interval on a calendar axis, over the reference's as a band."""
    import pandas as pd

    reference, *periods = series
    shown = [each for each in periods if each.result.estimate is not None]
    days = {each.period: pd.Period(each.period.partition("/")[0]).start_time for each in periods}
    ticks = list(days)[:: math.ceil(len(days) / MOST_TICKS)]
    pad = min(pd.Series(days).diff().dropna(), default=pd.Timedelta(days=2)) / 2
    ends = [min(days.values()) - pad, max(days.values()) + pad]
    drawing = figure(
        yaxis_title=label(title),
        xaxis={
            "type": "date",
            "range": ends,
            "tickvals": [days[name] for name in ticks],
            "ticktext": [name.partition("/")[0] for name in ticks],
            "showgrid": False,
        },
        showlegend=True,
        legend_traceorder="normal",
    )
    if (base := reference.result).estimate is not None:
        low, high = drawn_ends(base)
        drawing.add_scatter(
            x=[*ends, *ends[::-1]],
            y=[low, low, high, high],
            fill="toself",
            fillcolor="rgba(128,128,128,0.16)",
            mode="none",
            hoverinfo="skip",
            showlegend=False,
        )
        line = {"color": "rgba(128,128,128,0.9)", "width": 1.5, "dash": "dash"}
        name = f"Reference, {reference.period}"
        drawing.add_scatter(x=ends, y=[base.estimate] * 2, mode="lines", line=line, name=name, hoverinfo="skip")
    for flag, (name, place, symbol) in MARKS.items():
        if own := [each for each in shown if each.flag == flag]:
            arms = [[abs(limit - each.result.estimate) for limit in drawn_ends(each.result)] for each in own]  # type: ignore[operator]
            below, above = zip(*arms, strict=True)
            drawing.add_scatter(
                x=[days[each.period] for each in own],
                y=[each.result.estimate for each in own],
                error_y={"array": above, "arrayminus": below, "width": 0, "thickness": 1.5, "color": colour(place)},
                mode="markers",
                marker={"color": colour(place), "symbol": symbol, "size": 11 if own[0].is_flagged else 7},
                name=name,
                text=[f"{each.period}, {each.rows:,} rows" for each in own],
                hovertemplate="%{text}: %{y:.3g}<extra></extra>",
            )
    return drawing
