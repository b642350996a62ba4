"""The test set beside the data that there are."""

import math

from testsize.intervals.dependence import WORST_FACTOR
from testsize.planning.goal import Goal
from testsize.planning.layout import Layout, Whole
from testsize.planning.result import Budget
from testsize.planning.specification import Specification
from testsize.support.errors import InputError
from testsize.support.messages import Option
from testsize.support.nouns import Nouns

MOST_SHARE = 0.5  # a test set that takes more leaves the model with less data than its test


def budget_of(stated: Specification, goal: Goal, layout: Layout, whole: Whole) -> Budget | None:
    stock, sets, nouns = {}, goal.forecast.test_sets, stated.nouns
    for unit, available in (
        ("sites", stated.available_sites),
        ("clusters", stated.available_clusters),
        ("rows", stated.available_rows),
    ):
        if available:
            if getattr(whole, unit) is None:
                raise InputError(
                    Option(f"available_{unit}"),
                    f" was given, but this plan has no {unit}. Give ",
                    Option("available_rows"),
                    ".",
                )
            stock[unit] = getattr(whole, unit) * sets, available
    if not stock:
        return None
    unit = max(stock, key=lambda unit: stock[unit][0] / stock[unit][1])
    needed, available = stock[unit]
    share, left = needed / available, max(available - needed, 0)
    rows_left = stock["rows"][1] - stock["rows"][0] if "rows" in stock else round(left * sets * whole.rows / needed)

    def bought_by(part: float) -> tuple[float | None, float | None]:
        """The margin and the power that this part of the data would give."""
        counts = (layout.units if unit == "sites" else layout.clusters) * part / share
        scale = math.floor(counts + 1e-9) / counts * part / share
        sites = layout.sites and (
            layout.sites * scale if unit == "sites" else min(layout.sites, layout.clusters * scale)
        )
        other = Layout(round(layout.clusters * scale, 6), layout.cluster_size, sites and round(sites))
        usable = other.subgroup(goal.forecast.share).units >= 2
        return (goal.margin_at(other), goal.power_at(other)) if usable else (None, None)

    half, everything = bought_by(MOST_SHARE), bought_by(1.0) if share > 1 else (None, None)
    # Every row is scored once, and the dependence between folds adds to the variance.
    scoring_all = bought_by(sets)[0] if share > MOST_SHARE else None
    crossed = None if scoring_all is None else (scoring_all, scoring_all * math.sqrt(WORST_FACTOR))
    if crossed and whole.sites:  # between sites, the dependence is always taken at its worst
        crossed = crossed[1], crossed[1]
    have, subject = f"the {nouns.counted(available, unit)} available", "test set" if sets == 1 else "two test sets"
    if share <= MOST_SHARE:
        takes = f"The {subject} take{'s' * (sets == 1)} {share:.0%} of {have}"
        verdict = f"{takes}, which leaves {nouns.counted(left, unit)} for development."
    else:
        takes = f"{share:.0%} of {have}, and leave {left:,} for development" if left else f"{needed:,}, of {have}"
        folds = f" by {nouns.site}" if whole.sites else f" by {nouns.cluster}" if whole.clusters else ""
        gives = (
            ""
            if crossed is None
            else f", for a margin of about {' to '.join(dict.fromkeys(f'{end:.2g}' for end in crossed))}"
        )
        verdict = (
            f"There are not enough data: the {subject} would take {takes}. Half of them would give {_gives(*half)}. "
            f"Accept that, or use all the data in nested cross-validation{folds}{gives}, and test the final model "
            "later on external data."
        )
    return Budget(
        unit=unit,
        available=available,
        test_share=share,
        left=left,
        rows_left=max(rows_left, 0),
        enough=share <= MOST_SHARE,
        affordable_margin=half[0],
        affordable_power=half[1],
        best_margin=everything[0],
        best_power=everything[1],
        cross_validation_margin=crossed,
        verdict=verdict,
    )


def shortfall(budget: Budget, nouns: Nouns) -> str:
    """What a plan must say first when it needs more than there is."""
    return (
        f"This cannot be done with the {nouns.counted(budget.available, budget.unit)} available: all of them would "
        f"give {_gives(budget.best_margin, budget.best_power)}."
    )


def _gives(margin: float | None, power: float | None) -> str:
    if margin is None:
        return "too few for an interval"
    return f"a margin of {margin:.2g}" + ("" if power is None else f" and a power of {power:.0%}")
