"""Each model's interval, beside the ranks that it could have."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from testsize.display.figures.forest import drawn_ends, span_of
from testsize.display.figures.rows import Rows
from testsize.display.theme import colour, figure, label
from testsize.evaluation.leaderboard import Leaderboard

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

MOST_SHOWN = 40


def ranks(board: Leaderboard, title: str) -> Figure:
    shown = board.ranking[:MOST_SHOWN]
    places, last = list(range(len(shown))), max(each.rank_high for each in shown)
    rows = Rows({place: each.model for place, each in enumerate(shown)})
    drawing = figure(
        height=rows.height + 100,
        yaxis=rows.axis,
        showlegend=False,
        xaxis={"domain": [0, 0.56], "title": label(title), "range": span_of(shown)},
        xaxis2={"domain": [0.63, 1], "title": "Rank", "range": [0.4, last + 0.6], "anchor": "y"},
    )
    drawing.update_layout(xaxis2_tickvals=list(range(1, last + 1, math.ceil(last / 6))))
    drawing.add_bar(
        base=[each.rank_low - 0.5 for each in shown],
        x=[each.rank_high - each.rank_low + 1 for each in shown],
        y=places,
        orientation="h",
        width=0.3 if rows.names_above else 0.55,
        marker={"color": colour(1, 0.3), "line": {"width": 0}},
        hoverinfo="skip",
        xaxis="x2",
    )
    drawing.add_scatter(
        x=[end for each in shown for end in (*drawn_ends(each), None)],
        y=[place for place in places for _ in range(3)],
        mode="lines",
        line={"color": colour(0), "width": 2},
        hoverinfo="skip",
    )
    for series, field, axis in ((0, "estimate", "x"), (1, "rank", "x2")):
        drawing.add_scatter(
            x=[getattr(each, field) for each in shown],
            y=places,
            mode="markers",
            marker={"color": colour(series), "size": 8, "symbol": "circle" if series else "square"},
            text=[
                f"{label(each.model)}: {each.estimate:.3g}, ranks {each.rank_low} to {each.rank_high}" for each in shown
            ],
            hovertemplate="%{text}<extra></extra>",
            xaxis=axis,
        )
    return drawing
