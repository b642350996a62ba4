"""The plan at other sizes."""

from functools import partial

import testsize as ts
from testsize.display.document import Block, Figure, Table
from testsize.display.figures.planning import quantity_of, title_in
from testsize.metrics import METRICS
from testsize.support.calls import Expression, python_call
from ui import drawing
from ui.plan.planned import Planned
from ui.tradeoffs.common import cell, levels, show_code


def size(planned: Planned) -> None:
    plan, (outer, _) = planned.plan, levels(planned.plan)
    sizes = sorted({max(round(getattr(plan, outer) * factor), 2) for factor in (0.5, 0.75, 1, 1.5, 2)})
    table = plan.curve(outer, sizes)
    shown = [name for name in ("sites", "clusters", "rows", "events", "margin", "power", "cost") if name in table]
    rows = [[cell(name, row[name]) for name in shown] for row in table.to_dict("records")]
    about = f"{quantity_of(plan).capitalize()} for the {plan.binding or METRICS[plan.metric].title} against size"
    blocks: list[Block] = [
        Figure(partial(ts.plot_plan, plan, outer), f"{about}, with your plan marked."),
        Table([title_in(plan, name) for name in shown], rows, "From half your size to double", text_columns=0),
    ]
    drawing.show(blocks)
    show_code(
        planned,
        f"print({python_call('plan.curve', outer, sizes)})",
        python_call("figure = ts.plot_plan", Expression("plan"), outer),
    )
