"""Figures of the tables that a plan gives."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from testsize.display import theme

if TYPE_CHECKING:
    import pandas as pd

FORMS = {"margin": ".3g", "power": ".0%"}


def lines(
    tables: Mapping[str, pd.DataFrame],
    across: str,
    up: str,
    titles: tuple[str, str],
    *,
    points: Mapping[str, tuple[float, float]] | None = None,
    level: float | None = None,
    log: bool = False,
    height: int = 400,
) -> Any:
    """One line for each table, with its own plan as a point, and `level` as the target."""
    form = FORMS.get(up, ",")
    figure = theme.figure(
        xaxis={"title": titles[0], "tickformat": ",~r", **({"type": "log", "dtick": 1} if log else {})},
        yaxis={"title": titles[1], "rangemode": "tozero", "tickformat": "" if form == ".3g" else form},
        showlegend=len(tables) > 1,
        height=height,
    )
    for place, (name, table) in enumerate(tables.items()):
        figure.add_scatter(
            x=table[across],
            y=table[up],
            name=name,
            mode="lines",
            line={"width": 2.5, "color": theme.colour(place), "dash": theme.dash(place)},
            hovertemplate=f"{titles[0]}: %{{x:,.4~r}}<br>{titles[1]}: %{{y:{form}}}<extra>{name}</extra>",
        )
        if points and name in points:
            theme.mark(figure, *points[name], place if len(tables) > 1 else 1)
    if level is not None:
        figure.add_hline(
            level,
            line={"color": theme.NEUTRAL, "width": 1},
            annotation_text="Target",
            annotation_position="top left",
        )
    return figure
