"""Trade-offs: what another size, design or assumption would do to the plan."""

from ui import drawing
from ui.plan.frame import plan_page
from ui.tradeoffs.design import design
from ui.tradeoffs.floor import floor
from ui.tradeoffs.pins import side_by_side
from ui.tradeoffs.sensitivity import sensitivity
from ui.tradeoffs.size import size

drawing.heading("Trade-offs", "What would another size, design or guess do to your plan?")
views = {"Size": size, "Cheapest design": design, "Too few sites or donors": floor, "If a guess is wrong": sensitivity}
with plan_page("tradeoffs", [*views, "Pinned"], {"Cheapest design": "costs"}) as (planned, tab):
    if tab == "Pinned":
        side_by_side(planned)
    elif planned:
        views[tab](planned)
