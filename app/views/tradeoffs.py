"""Trade-offs: what another size, design or assumption would do to the plan."""

from functools import partial

from ui import drawing, pins, planning, tradeoffs

drawing.heading("Trade-offs", "What would another size, design or guess do to your plan?")
planned, results = planning.plan_page("tradeoffs")
views = {
    "Size": tradeoffs.size,
    "Cheapest design": tradeoffs.design,
    "Too few sites or donors": tradeoffs.floor,
    "If a guess is wrong": tradeoffs.sensitivity,
    "Pinned": pins.side_by_side,
}
with results:
    pins.offer_pin(planned)
    drawing.tabs("tradeoffs.tab", {name: partial(view, planned) for name, view in views.items()})
