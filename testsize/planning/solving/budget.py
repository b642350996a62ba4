"""The test set beside the data that there are."""

import math

from testsize.errors import InputError
from testsize.inputs.options import whole_number
from testsize.metrics.expected.assumed import Assumed
from testsize.planning.forecasting.layout import Layout, Whole
from testsize.planning.result import Budget
from testsize.planning.solving.sizing import Goal
from testsize.wording import counted

MOST_SHARE = 0.5  # a test set that takes more leaves the model with less data than its test


def budget_of(given: Assumed, goal: Goal, layout: Layout, whole: Whole) -> Budget | None:
    stock = {}
    for unit, needed in (("sites", whole.sites), ("clusters", whole.clusters), ("rows", whole.rows)):
        if (name := f"available_{unit}") in given:
            if needed is None:
                raise InputError(f"{name} was given, but this plan has no {unit}. Give available_rows.")
            stock[unit] = needed, whole_number(name, given.raw(name), 2)
    if not stock:
        return None
    unit = max(stock, key=lambda unit: stock[unit][0] / stock[unit][1])
    needed, available = stock[unit]
    share, left = needed / available, max(available - needed, 0)
    rows_left = max(stock["rows"][1] - whole.rows, 0) if "rows" in stock else round(left * whole.rows / needed)

    scale = MOST_SHARE / share
    sites = layout.sites and (layout.sites if unit != "sites" else math.floor(layout.sites * scale + 1e-9))
    clusters = (
        math.floor(layout.clusters * scale + 1e-9) if unit != "sites" else layout.clusters * (sites or 0) / needed
    )
    half = Layout(clusters, layout.cluster_size, sites and min(sites, clusters))
    usable = half.units * goal.forecast.share >= 2 and half.sites != 0
    margin, power = (goal.margin_at(half), goal.power_at(half)) if usable else (None, None)

    have = f"the {counted(available, unit[:-1])} available"
    if share <= MOST_SHARE:
        verdict = f"The test set takes {share:.0%} of {have}, which leaves {counted(left, unit[:-1])} for development."
    else:
        takes = f"{share:.0%} of {have}, and leave {left:,} for development" if left else f"{needed:,}, of {have}"
        buys = "too few for an interval" if margin is None else f"a margin of {margin:.2g}"
        buys += "" if power is None else f" and a power of {power:.0%}"
        folds = " by site" if whole.sites else " by cluster" if whole.clusters else ""
        verdict = (
            f"There are not enough data: the test set would take {takes}. Half of them would give {buys}. "
            f"Accept that, or use all the data in nested cross-validation{folds}, and test the final model later on "
            "external data."
        )
    return Budget(
        unit=unit,
        available=available,
        test_share=share,
        left=left,
        rows_left=rows_left,
        enough=share <= MOST_SHARE,
        affordable_margin=margin,
        affordable_power=power,
        verdict=verdict,
    )
