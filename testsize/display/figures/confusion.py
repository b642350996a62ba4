"""A confusion matrix as a heat map."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from testsize.display.theme import colour, figure, label, shortened
from testsize.evaluation.confusion import Confusion

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

MOST_NAMED = 24  # with more classes, their names would overlap, and show only on hovering
NAME = 12  # characters of a name on an axis


def heat_map(found: Confusion) -> Figure:
    """Each true class's row holds the share of it that was predicted as each class."""
    # A category axis merges labels that read alike, as "7" and 7 do, so each is known by its place.
    names = [label(name) for name in found.labels]
    ticks = [label(shortened(name, NAME)) for name in found.labels] if len(names) <= MOST_NAMED else []
    axis = {
        "tickvals": list(range(len(ticks))),
        "ticktext": ticks,
        "showgrid": False,
        "showline": False,
        "ticks": "outside",
    }
    drawing = figure(
        xaxis={"title": "Predicted class", "constrain": "domain", **axis},
        yaxis={"title": "True class", **axis},
        height=min(320 + 24 * len(found.classes), 620),
    )
    shares = np.array(found.shares, dtype=np.float32)
    drawing.add_heatmap(
        z=shares,
        zmin=0,
        zmax=1,
        # The scale rises fastest near 0, where the mistakes are.
        colorscale=[[0, colour(0, 0.03)], [0.02, colour(0, 0.15)], [0.2, colour(0, 0.45)], [1, colour(0)]],
        colorbar={"orientation": "h", "tickformat": ".0%", "dtick": 0.5, "thickness": 10, "outlinewidth": 0},
        hoverinfo="skip",
    )
    actual, predicted = np.nonzero(shares > 0)
    drawing.add_scatter(
        x=predicted,
        y=actual,
        mode="markers",
        marker={"opacity": 0},
        hovertext=[
            f"{names[row]} as {names[column]}: {shares[row, column]:.1%}"
            for row, column in zip(actual, predicted, strict=True)
        ],
        hoverinfo="text",
        showlegend=False,
    )
    drawing.update_xaxes(range=[-0.5, len(names) - 0.5])
    return drawing.update_yaxes(range=[len(found.classes) - 0.5, -0.5])
