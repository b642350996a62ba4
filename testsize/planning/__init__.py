"""Sizing a test set. Plans that need no simulation load neither numba, pandas nor scipy.stats."""

from testsize.planning.api import Plan, plan
from testsize.planning.calculators import chance_of_dividing, chance_of_few_events, one_case_shift, selection_optimism
from testsize.planning.result import Assurance, Budget, PilotSummary, Scenario, Target
from testsize.planning.saved import load_plan
from testsize.planning.solving.sizing import UnreachableError

__all__ = [
    "Assurance",
    "Budget",
    "PilotSummary",
    "Plan",
    "Scenario",
    "Target",
    "UnreachableError",
    "chance_of_dividing",
    "chance_of_few_events",
    "load_plan",
    "one_case_shift",
    "plan",
    "selection_optimism",
]
