"""Estimates and intervals, one line each."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from testsize.display.figures.rows import Rows
from testsize.display.theme import NEUTRAL, SYMBOLS, colour, figure, label, legend_name

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

MOST_NAMED = 40  # more parts than this are ranked by value, and named only on hovering
CROWD = 16  # the rows of the figure that they then share
Results = Mapping[str, Sequence[Any]]  # by name, each model's interval or Undefined


def with_estimates(parts: Results) -> Results:
    """The parts that have something to draw."""
    return {name: own for name, own in parts.items() if any(found.estimate is not None for found in own)}


def forest(parts: Results, summaries: Results, title: str, models: Sequence[str] = ("",)) -> Figure:
    """`parts` above `summaries`, the first of which also gets a vertical line. Each model has its own colour."""
    parts, summaries = with_estimates(parts), with_estimates(summaries)
    if crowded := len(parts) > MOST_NAMED:
        parts = dict(sorted(parts.items(), key=lambda pair: -_first_estimate(pair[1])))
        places = [(CROWD - 1) * place / (len(parts) - 1) for place in range(len(parts))]
        names = {(CROWD - 1) / 2: f"{len(parts):,} in rank order"}
    else:
        places = [float(place) for place in range(len(parts))]
        names = dict(zip(places, parts, strict=True))
    summary_places = [places[-1] + 1.4 + place for place in range(len(summaries))]
    rows = Rows(names | dict(zip(summary_places, summaries, strict=True)), lines=len(models))
    drawing = figure(height=rows.height + 90 + 24 * (len(models) - 1), xaxis_title=label(title), yaxis=rows.axis)
    drawing.update_layout(showlegend=len(models) > 1, legend_itemsizing="constant")
    for model, name in enumerate(models):
        shift, group = rows.shift(model), {"legendgroup": str(model), "name": legend_name(name)}
        own = _drawn(parts, [place + shift * (CROWD / len(parts) if crowded else 1) for place in places], model)
        _add_lines(drawing, own, colour(model), SYMBOLS[model], 4 if crowded else 8, group)
        own = _drawn(summaries, [place + shift for place in summary_places], model)
        shade = colour(model if len(models) > 1 else 1)
        _add_lines(drawing, own, shade, "diamond", 11, group | {"showlegend": False})
        if own:
            line = {"color": shade if len(models) > 1 else NEUTRAL, "width": 1, "dash": "dot"}
            drawing.add_vline(own[0][2].estimate, line=line)
    every = [found for own in (*parts.values(), *summaries.values()) for found in own if found.estimate is not None]
    return drawing.update_xaxes(range=span_of(every))


def _first_estimate(own: Sequence[Any]) -> float:
    return float(next(found.estimate for found in own if found.estimate is not None))


def _drawn(results: Results, places: Sequence[float], model: int) -> list[tuple[float, str, Any]]:
    """The place, name and result of each of one model's lines."""
    lines = zip(places, results.items(), strict=True)
    return [(place, name, own[model]) for place, (name, own) in lines if own[model].estimate is not None]


def _add_lines(
    drawing: Figure, lines: Sequence[tuple[float, str, Any]], shade: str, symbol: str, size: int, legend: dict[str, Any]
) -> None:
    if not lines:
        return
    drawing.add_scatter(
        x=[end for _, _, found in lines for end in (*drawn_ends(found), None)],
        y=[place for place, _, _ in lines for _ in range(3)],
        mode="lines",
        line={"color": shade, "width": 1 if size < 8 else 2},
        opacity=0.6 if size < 8 else 1,
        hoverinfo="skip",
        **legend | {"showlegend": False},
    )
    drawing.add_scatter(
        x=[found.estimate for _, _, found in lines],
        y=[place for place, _, _ in lines],
        mode="markers",
        marker={"color": shade, "size": size, "symbol": symbol},
        text=[label(name) for _, name, _ in lines],
        hovertemplate="%{text}: %{x:.3g}<extra></extra>",
        **legend,
    )


def span_of(results: Sequence[Any]) -> list[float]:
    """An axis's range that holds these intervals, with a little room at each end."""
    ends = [end for found in results for end in drawn_ends(found)]
    room = (max(ends) - min(ends)) / 20 or abs(ends[0]) / 10 or 1
    return [min(ends) - room, max(ends) + room]


def drawn_ends(found: Any) -> list[float]:
    """An interval's limits. The estimate stands in for one that is missing or infinite."""
    return [float(end if end is not None and math.isfinite(end) else found.estimate) for end in (found.low, found.high)]
