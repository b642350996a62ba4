"""Trade-offs: what another size, design or assumption would do to the plan."""

from functools import partial

from ui import drawing
from ui.plan.planned import plan_page
from ui.tradeoffs import pins
from ui.tradeoffs.design import design
from ui.tradeoffs.floor import floor
from ui.tradeoffs.sensitivity import sensitivity
from ui.tradeoffs.size import size

drawing.heading("Trade-offs", "What would another size, design or guess do to your plan?")
planned, results = plan_page("tradeoffs")
views = {
    "Size": size,
    "Cheapest design": design,
    "Too few sites or donors": floor,
    "If a guess is wrong": sensitivity,
    "Pinned": pins.side_by_side,
}
with results:
    pins.offer_pin(planned)
    drawing.tabs("tradeoffs.tab", {name: partial(view, planned) for name, view in views.items()})
