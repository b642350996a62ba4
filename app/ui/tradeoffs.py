"""What another size, design or assumption would do to a plan. Every number is the library's."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import streamlit as st

import testsize as ts
from testsize.display import theme
from testsize.display.document import Block, Figure, Paragraph, Table
from testsize.display.markdown import escaped
from testsize.metrics import METRICS
from ui import charts, drawing, plan_form
from ui.calls import Expression, python_call
from ui.form import Form
from ui.planning import Planned

TITLES = {
    "rows": "Rows",
    "events": "Events",
    "clusters": "Clusters",
    "sites": "Sites",
    "cluster_size": "Rows per cluster",
    "clusters_per_site": "Clusters per site",
    "margin": "Margin",
    "power": "Power",
    "cost": "Cost",
}
FORMS = {"margin": ".3g", "power": ".1%", "cluster_size": ",.6g", "clusters_per_site": ",.6g"}
NO_GROUPS = "This plan's rows are independent. Choose new donors or sites under “Who is the model for?” to see this."
INNER_SIZES = (1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 70, 100, 150, 200, 300, 500, 1000, 2000, 5000, 10_000)
POINTS = 9
USUAL_POWER = 0.8


class Tried(NamedTuple):
    """An assumption, its value in the plan, and the values to try."""

    title: str
    own: float
    values: list[Any]


def cell(name: str, value: Any) -> str:
    return "" if value is None else format(value, FORMS.get(name, ",.0f"))


def quantity_of(plan: ts.Plan) -> str:
    return "margin" if plan.power is None else "power"


def _levels(plan: ts.Plan) -> tuple[str, str]:
    """The independent unit, and the size within it."""
    return ("sites", "clusters_per_site") if plan.sites else ("clusters" if plan.clusters else "rows", "cluster_size")


def _title(plan: ts.Plan, name: str) -> str:
    return "Rows per site" if name == "clusters_per_site" and not plan.clusters else TITLES[name]


def _target(plan: ts.Plan) -> dict[str, Any]:
    """The changes that turn a plan of a given size into one that solves for the same precision."""
    if "targets" in plan.arguments or "margin" in plan.arguments or "power" in plan.arguments:
        return {}
    if plan.power is not None and not 0.5 <= plan.power <= 0.99:
        return {"power": USUAL_POWER}  # nobody would aim for the plan's own
    return {quantity_of(plan): float(f"{getattr(plan, quantity_of(plan)):.3g}")}


def _code(planned: Planned, *then: str) -> None:
    with st.expander("Methods and code"):
        drawing.reproduction(planned.plan.methods, planned.recipe(*then))


def size(planned: Planned) -> None:
    plan, (outer, _) = planned.plan, _levels(planned.plan)
    sizes = sorted({max(round(getattr(plan, outer) * factor), 2) for factor in (0.5, 0.75, 1, 1.5, 2)})
    table = plan.curve(outer, sizes)
    shown = [name for name in ("sites", "clusters", "rows", "events", "margin", "power") if name in table]
    rows = [[cell(name, row[name]) for name in shown] for row in table.to_dict("records")]
    about = f"{TITLES[quantity_of(plan)]} for the {plan.binding or METRICS[plan.metric].title} against size"
    blocks: list[Block] = [
        Figure(partial(ts.plot_plan, plan, outer), f"{about}, with your plan marked."),
        Table([TITLES[name] for name in shown], rows, "From half your size to double", text_columns=0),
    ]
    drawing.show(map(planned.block, blocks))
    _code(
        planned,
        f"print({python_call('plan.curve', outer, sizes)})",
        python_call("figure = ts.plot_plan", Expression("plan"), outer),
    )


def design(planned: Planned) -> None:
    plan = planned.plan
    if not (plan.clusters or plan.sites):
        st.info(NO_GROUPS)
        return
    form, free = Form("plan.costs"), [*_levels(plan)]
    with st.container(horizontal=True):
        if plan.sites:
            form.number("site_cost", "Cost of a site", "Setting it up, in any currency.", 5000, step=500.0)
        if plan.clusters:
            label = planned.worded("Cost of a cluster")
            form.number("cluster_cost", label, "Recruiting one, without its rows.", 200, step=10.0)
        form.number("row_cost", "Cost of a row", "Measuring and labelling one.", 5, step=1.0)
    label, help = planned.worded("Let the rows per cluster change too"), "Otherwise they stay as in your plan."
    if plan.sites and plan.clusters and Form("plan.design").flag("all_levels", label, help):
        free.append("cluster_size")
    with drawing.messages(form):
        work = partial(_cheapest, planned, form.given, free)
        own, cheapest = drawing.remembered("plan.cheapest", (planned, form.given, free), work)
        caption = (
            f"Designs on the thick line have the same {quantity_of(plan)}, and those on the dashed line the same cost. "
            "The cheapest is where they touch."
        )
        figure = Figure(partial(_contour, own.plan, cheapest.plan), caption)
        drawing.show([planned.block(figure), _designs(own, cheapest)])
        chosen = {name: getattr(cheapest.plan, name) for name in free[1:]}
        if planned.answers["solve"] == "size" and cheapest.plan.cost != own.plan.cost:
            st.button(
                "Use the cheapest design", on_click=plan_form.load, args=(planned.answers | chosen,), type="primary"
            )
        _code(cheapest, "print(plan)", "figure = ts.plot_tradeoff(plan)")


def _inner_sizes(plan: ts.Plan) -> dict[str, Any]:
    """Spelled out, since a pilot fills in only those that nothing else could be solving for."""
    names = [name for name in ("cluster_size", "clusters_per_site") if name != plan.solved_for]
    return {name: getattr(plan, name) for name in names}


def _site_likeness(plan: ts.Plan) -> dict[str, Any]:
    """A pilot's, spelled out for each target. With the sites' sizes open, nothing else says that they are new ones."""
    if not plan.sites or "site_icc" in plan.arguments:
        return {}
    if not plan.targets:
        return {"site_icc": plan.site_icc}
    fixed = {"sites": plan.sites, "clusters_per_site": plan.clusters_per_site, "cluster_size": plan.cluster_size}
    targets = plan.arguments["targets"]
    return {"targets": [each | {"site_icc": plan.replan(targets=[each], **fixed).site_icc} for each in targets]}


def _cheapest(planned: Planned, costs: dict[str, Any], free: list[str]) -> tuple[Planned, Planned]:
    priced = costs | _inner_sizes(planned.plan) | _site_likeness(planned.plan)
    return planned.changed(**priced), planned.changed(**priced | dict.fromkeys(free) | _target(planned.plan))


def _designs(own: Planned, cheapest: Planned) -> Table:
    rows = [
        [own.worded(_title(own.plan, name)), *(cell(name, getattr(each.plan, name)) for each in (own, cheapest))]
        for name in ("sites", "clusters_per_site", "clusters", "cluster_size", "rows", quantity_of(own.plan), "cost")
    ]
    return Table(["", "Your plan", "Cheapest"], [row for row in rows if row[1]])


def _contour(own: ts.Plan, cheapest: ts.Plan) -> Any:
    outer, inner = _levels(own)
    figure = ts.plot_tradeoff(cheapest).update_traces(name="Cheapest", selector={"name": "Plan"})
    if own.sites and own.cluster_size != cheapest.cluster_size:
        return figure  # the visitor's plan lies on another surface
    return charts.mark(figure, getattr(own, outer), getattr(own, inner), theme.colour(3), "Your plan", "diamond")


def floor(planned: Planned) -> None:
    plan, (outer, inner) = planned.plan, _levels(planned.plan)
    if outer == "rows":
        st.info(NO_GROUPS)
        return
    form, label = Form(f"plan.floor.{outer}"), planned.worded(f"What if you had only this many {outer}?")
    help = "Shows whether making each of them larger can make up for it."
    few = int(form.number(outer, label, help, 4 if plan.sites else 20, step=1) or 0)
    changes = _inner_sizes(plan) | {outer: few, inner: None} | _target(plan)
    with drawing.messages(form):
        try:
            st.success(escaped(planned.changed(**changes).sentence))
        except ts.UnreachableError as error:
            st.warning(escaped(planned.worded(str(error))))
        units, each = getattr(plan, outer), getattr(plan, inner)
        counts = sorted({few, round((few * units) ** 0.5), units})
        sizes = sorted({each, *(size for size in INNER_SIZES if size >= min(each / 10, 10))})
        caption = f"Each line flattens at a floor that only more {outer} can move. The point is your plan."
        drawing.show([planned.block(Figure(partial(_floors, planned, counts, sizes), caption))])
        _code(planned, python_call("floors = plan.grid", counts, sizes), "print(floors)")


def _floors(planned: Planned, counts: list[int], sizes: list[float]) -> Any:
    plan, (outer, inner), quantity = planned.plan, _levels(planned.plan), quantity_of(planned.plan)
    table, names = plan.grid(counts, sizes), {count: planned.worded(f"{count:,} {outer}") for count in counts}
    curves = {name: table[table[outer] == count] for count, name in names.items()}
    own = {names[getattr(plan, outer)]: (getattr(plan, inner), getattr(plan, quantity))}
    titles = _title(plan, inner), TITLES[quantity]
    figure = charts.lines(curves, inner, quantity, titles, points=own, level=_aimed_at(plan), log=True)
    top = 2.5 * max(table.groupby(outer)["margin"].min().max(), plan.margin)  # the floors, not the steep start
    return figure.update_yaxes(range=[0, min(top, 1.05 * table["margin"].max()) if quantity == "margin" else 1.02])


def _aimed_at(plan: ts.Plan) -> float | None:
    stated = zip(plan.targets, plan.arguments.get("targets", ()), strict=True)
    binding = next((given for target, given in stated if target.binds), plan.arguments)
    found: float | None = binding.get(quantity_of(plan))
    return found


def sensitivity(planned: Planned) -> None:
    plan, ranges = planned.plan, _ranges(planned)
    st.write("Each figure changes one assumption and plans again. Where a line is steep, a wrong guess is costly.")
    with st.container(key="figures"):
        for name, tried in ranges.items():
            table = drawing.remembered(f"plan.varied.{name}", planned, partial(plan.vary, name, tried.values))
            with st.container():
                drawing.show([planned.block(_response(plan, tried, table))])
    _code(planned, *(f"print({python_call('plan.vary', name, tried.values)})" for name, tried in ranges.items()))


def _response(plan: ts.Plan, tried: Tried, table: pd.DataFrame) -> Block:
    up = plan.solved_for if plan.solved_for in TITLES else quantity_of(plan)
    table = table.assign(at=[each[0] if isinstance(each, list) else each for each in tried.values])
    made, failed = table[table["error"].isna()], table["error"].dropna().tolist()
    refused = f" {len(failed)} of {len(table)} values gave no plan: {failed[0]}" if failed else ""
    if made.empty:
        return Paragraph(f"{tried.title}.{refused}")
    ends = ", ".join(f"{cell(up, row[up])} at {row['at']:g}" for row in made.iloc[[0, -1]].to_dict("records"))
    point = {"": (tried.own, getattr(plan, up))}
    draw = partial(charts.lines, {"": made}, "at", up, (tried.title, _title(plan, up)), points=point, height=250)
    return Figure(draw, f"{_title(plan, up)}: {ends}.{refused}")


def _ranges(planned: Planned) -> dict[str, Tried]:
    plan, given, found = planned.plan, planned.plan.arguments, {}

    def around(value: float, low: float, high: float) -> list[float]:
        digits = 3 + (high - low < 0.05 * abs(value))
        rounded = [float(f"{each:.{digits}g}") for each in np.linspace(low, high, POINTS)]
        return sorted({value, *(min(max(each, low), high) for each in rounded)})

    if plan.icc is not None and plan.cluster_size != 1:
        values = around(plan.icc, plan.site_icc or 0.0, min(max(3 * plan.icc, 0.1), 1.0))
        found["icc"] = Tried("Cluster likeness (ICC)", plan.icc, values)
    if plan.site_icc is not None:
        values = around(plan.site_icc, 0.0, min(max(4 * plan.site_icc, 0.02), plan.icc or 1.0))
        found["site_icc"] = Tried("Site likeness (ICC)", plan.site_icc, values)
    if (share := given.get("prevalence")) is not None:
        found["prevalence"] = Tried("Prevalence", share, around(share, share / 2, min(2 * share, (1 + share) / 2)))
    name = "auc" if "auc" in given else "expected"
    stated = given.get(name, None if plan.difference is not None or plan.targets else plan.expected)
    if stated is not None:
        value, *second = stated if isinstance(stated, list) else [stated]
        low, high = METRICS["auc" if name == "auc" else plan.metric].range
        reach = min(0.1 if high == 1 else abs(value) / 2 or 1.0, 0.8 * (high - value), 0.8 * (value - low))
        if name == "expected" and plan.bound is not None:  # the size has no limit as the value nears what it must beat
            reach = min(reach, 0.5 * abs(plan.expected - plan.bound))
        tried: list[Any] = [[each, *second] if second else each for each in around(value, value - reach, value + reach)]
        title = f"Expected {METRICS['auc' if name == 'auc' else plan.metric].title}{' of A' * bool(second)}"
        found[name] = Tried(title, value, tried)
    return found
