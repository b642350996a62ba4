"""The default method, for one model or a difference. docs/methods.md gives the reasons."""

import math
from dataclasses import replace

from testsize.errors import UndefinedMetricError
from testsize.intervals.design import Spread
from testsize.intervals.methods import recipe
from testsize.intervals.methods.limits import Difference, clustered_step, critical
from testsize.intervals.problem import Problem, Solution
from testsize.metrics.estimands import Paired


def solve(problem: Problem, spread: Spread, bootstrap_se: float | None = None) -> Solution:
    """On the jackknife's standard error, or on the bootstrap's in its place."""
    statistic, study, notes = problem.statistic, problem.study, []
    if not math.isfinite(spread.se):
        raise UndefinedMetricError("it has no value without one of the units. It needs more.", statistic.estimate)
    se = spread.se if bootstrap_se is None else bootstrap_se
    inflation = se / spread.se if spread.se > 0 else 1.0
    suspect = study.clustered and se < 1e-9 * max(abs(statistic.estimate), 1)
    if suspect and se < 1e-7 * (se_rows := problem.with_rows_as_units[0]):
        spread, inflation = replace(spread, se=se_rows, pooled_se=None, skew=0.0), 1.0
        notes.append("The clusters agree exactly, so the interval rests on the variation between rows.")
    if spread.dominant is not None and study.clustered:
        share = statistic.information[spread.dominant] / statistic.information.sum()
        notes.append(
            f"Cluster {study.unit_label(spread.dominant)!r} holds {share:.0%} of the information, "
            'so the result is mostly its own. unit="cluster" weights clusters equally.'
        )
    method = "jackknife" if bootstrap_se is None else "bootstrap"
    source = "two-way " * (len(problem.statistics) > 1) + "cluster " * study.clustered + method
    if isinstance(statistic, Paired):
        pivot = _difference(problem, statistic, spread.times(inflation))
        shape = "paired score interval" if pivot.step > pivot.se / 100 else "paired t"
        limits = pivot.limits(problem.settings.tail)
        return Solution(limits, se, spread.df, method, f"{source}, {shape}", pivot.p_value, notes=notes)
    limits = problem.default_limits(problem.statistics, problem.design, spread, inflation)
    if all(map(recipe.is_plain, problem.statistics)):
        return Solution(limits, se, math.inf, "wilson" if bootstrap_se is None else method, "Wilson")
    return Solution(limits, se, spread.df, method, f"{source}, {recipe.describe(statistic)}", notes=notes)


def _difference(problem: Problem, statistic: Paired, spread: Spread) -> Difference:
    step = statistic.smallest_step()
    if step and problem.study.clustered and problem.metric.needs != "scores":
        se_rows = problem.with_rows_as_units[0]
        typical = max(units.typical_size for units in problem.design.groupings)
        effect = (spread.se / se_rows) ** 2 if se_rows else 1.0
        step = clustered_step(step, effect, typical, (se_rows / step) ** 2)
    # As standard errors, hidden rows enter the p-value just as they do the limits.
    below, above = (reach and reach / critical(problem.settings.tail, spread.df) for reach in problem.hidden_reach)
    skew = spread.skew * (1 - statistic.agreeing) ** 2
    return Difference(statistic.estimate, spread.working_se, spread.df, step, skew, statistic.span(), (below, above))
