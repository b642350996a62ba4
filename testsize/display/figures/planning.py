"""Figures of a plan: what size buys, which level to spend it on, and how much studies vary."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from testsize.display import theme
from testsize.display.figures.lines import FORMS
from testsize.planning import Assurance, Plan
from testsize.support.errors import InputError
from testsize.support.wording import capitalised, counted

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

MOST_POINTS = 300
MARGIN_FACTORS = (1 / 2, 2 / 3, 5 / 6, 4 / 3, 5 / 3, 2)
POWERS = [0.2, 0.4, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99]


def title_in(plan: Plan, field: str) -> str:
    """What one of a plan's fields is called on an axis or in a table."""
    nouns = plan.nouns
    titles = {
        "clusters": nouns.clusters,
        "sites": nouns.sites,
        "cluster_size": f"rows per {nouns.cluster}",
        "clusters_per_site": f"{nouns.clusters if plan.clusters else 'rows'} per {nouns.site}",
    }
    return capitalised(titles.get(field, field))


def quantity_of(plan: Plan) -> str:
    return "margin" if plan.power is None else "power"


def _log_axis(title: str, values: Any) -> dict[str, Any]:
    """With round numbers written out, since plotly's own minor labels on a log axis are single digits."""
    low, high = min(values), max(values)
    steps = (1, 2, 5) if high > 12 * low else (1, 1.5, 2, 3, 4, 5, 7)
    ticks = [step * 10**power for power in range(11) for step in steps]
    return {
        "title": theme.label(title),
        "type": "log",
        "tickvals": [tick for tick in ticks if tick == int(tick)],
        "tickformat": ",d",
    }


def plot_plan(plan: Plan, vary: str | None = None) -> Figure:
    """Margin, or power for a test, against one size, with the plan marked.

    Against the size of the clusters or of the sites, the curve flattens at the floor that their number imposes.

    Parameters
    ----------
    plan
        A result of `plan`.
    vary
        The size on the horizontal axis, as in `Plan.curve`. By default it is the one that was solved for.

    Returns
    -------
    plotly.graph_objects.Figure
        Call its `show()`, or leave it as the value of a notebook's cell.

    Examples
    --------
    >>> import testsize as ts
    >>> figure = ts.plot_plan(ts.plan("accuracy", expected=0.90, margin=0.02))
    """
    from testsize.planning.exploring import default_level, levels

    table, level = plan.curve(vary, approximate=True), vary or default_level(plan)
    form = FORMS[quantity := quantity_of(plan)]
    table = table[np.isfinite(table[quantity])]
    inner, title = level != levels(plan)[0], title_in(plan, level)
    figure = theme.figure(
        xaxis=_log_axis(title, table[level]) if inner else {"title": theme.label(title), "tickformat": ",d"},
        yaxis={"title": quantity.capitalize(), "rangemode": "tozero", "tickformat": "" if plan.power is None else form},
        showlegend=False,
    )
    hover = f"{theme.label(title)}: %{{x:,}}<br>{quantity.capitalize()}: %{{y:{form}}}<extra></extra>"
    figure.add_scatter(x=table[level], y=table[quantity], mode="lines", line={"width": 2.5}, hovertemplate=hover)
    if inner:
        best = float(plan.curve(level, [1e7], approximate=True)[quantity].iloc[0])
        units = counted(plan.sites, plan.site_noun) if plan.sites else counted(plan.clusters or 0, plan.cluster_noun)
        figure.add_hline(
            best,
            line={"color": theme.NEUTRAL, "dash": "dot", "width": 1},
            annotation={"text": f"best with {theme.label(units)}: {best:{form}}"},
            annotation_position="bottom left",
        )
    size, value = getattr(plan, level), getattr(plan, quantity)
    corner = "top right" if plan.power is None else "bottom right"
    return theme.mark(figure, size, value, name="Plan", text=[f" {size:,.6g}: {value:{form}}"], textposition=corner)


def plot_tradeoff(plan: Plan) -> Figure:
    """Contours of margin or power over more units and larger units, with the plan and its cost marked.

    Parameters
    ----------
    plan
        A result of `plan` that has clusters or sites.

    Returns
    -------
    plotly.graph_objects.Figure
        The numbers behind it are those of `Plan.grid`.

    Examples
    --------
    >>> import testsize as ts
    >>> figure = ts.plot_tradeoff(ts.plan("mean", sd=1, margin=0.1, icc=0.2, row_cost=1, cluster_cost=12))
    """
    from testsize.planning.exploring import levels

    table, (outer, inner) = plan.grid(approximate=True), levels(plan)[:2]
    form = FORMS[quantity := quantity_of(plan)]
    figure = theme.figure(
        xaxis=_log_axis(title_in(plan, outer), table[outer]), yaxis=_log_axis(title_in(plan, inner), table[inner])
    )

    def contour(column: str, value: float, name: str, line: dict[str, Any], labelled: bool = False) -> None:
        cells = table.pivot_table(column, inner, outer)
        level = {"coloring": "none", "start": value, "end": value, "size": 1}
        figure.add_contour(
            x=cells.columns,
            y=cells.index,
            z=cells,
            name=name,
            line=line,
            contours=level | {"showlabels": labelled, "labelformat": form, "labelfont": {"color": theme.NEUTRAL}},
            showscale=False,
            showlegend=not labelled,
            hovertemplate=f"%{{x:,}} x %{{y:,}}: {column} %{{z:{',.0f' if column == 'cost' else form}}}<extra></extra>",
        )

    value = getattr(plan, quantity)
    others = [float(f"{value * factor:.2g}") for factor in MARGIN_FACTORS] if plan.power is None else POWERS
    for other in others:
        if abs(other - value) > 0.04 * value:  # or its label would lie on the plan's line
            contour(quantity, other, "", {"color": theme.colour(0, 0.55), "width": 1}, labelled=True)
    contour(quantity, value, f"{quantity.capitalize()} {value:{form}}", {"color": theme.colour(0), "width": 3})
    if plan.cost:
        contour("cost", plan.cost, "Same cost", {"color": theme.colour(2), "width": 2, "dash": "dash"})
    return theme.mark(figure, getattr(plan, outer), getattr(plan, inner), name="Plan")


def plot_assurance(assurance: Assurance) -> Figure:
    """The share of simulated studies that reach each margin.

    Parameters
    ----------
    assurance
        A result of `Plan.assure`, or the `assurance` of a plan that was just simulated. A saved plan's will not do.

    Returns
    -------
    plotly.graph_objects.Figure
        The cumulative distribution of the studies' margins.

    Examples
    --------
    >>> import testsize as ts
    >>> figure = ts.plot_assurance(ts.plan("accuracy", expected=0.90, margin=0.02).assure(200, rng=0))
    """
    if assurance.margins is None:
        raise InputError("A saved plan does not hold its simulated margins. Call assure() on it.")
    shares = np.linspace(0, 0.995, MOST_POINTS)
    figure = theme.figure(
        xaxis_title="Margin", yaxis={"title": "Studies that reach it", "tickformat": ".0%", "range": [0, 1.02]}
    )
    figure.add_scatter(
        x=np.quantile(assurance.margins, shares),
        y=shares * (1 - assurance.undefined_share),
        mode="lines",
        line={"width": 2.5},
        hovertemplate="%{y:.0%} reach %{x:.3g}<extra></extra>",
    )
    return figure
