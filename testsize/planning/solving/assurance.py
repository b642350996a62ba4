"""The chance that a planned study meets its target, by simulation, and the size that makes it likely."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from testsize.inputs import options
from testsize.planning.forecasting import textbook
from testsize.planning.goal import Goal
from testsize.planning.layout import Costs, Layout, Sizes
from testsize.planning.questions import Question, populations_of
from testsize.planning.result import Assurance
from testsize.planning.simulation.quantiles import margins_of
from testsize.planning.solving.sizing import UnreachableError, solve
from testsize.planning.staged import Stage, StagedGoal
from testsize.planning.words import prose
from testsize.support.arrays import Flags, Floats
from testsize.support.errors import InputError
from testsize.support.messages import Message, Option
from testsize.support.parallel import run_jobs
from testsize.support.wording import percent

if TYPE_CHECKING:
    from testsize.planning.simulation.populations import Population

MOST_SIMULATIONS = 100_000
MOST_ROWS = 10**9  # over all the studies at one size
MOST_STUDY_ROWS = 10**7
BATCH, BATCH_ROWS = 100, 2_000_000  # the most studies and rows in one job
FREE_ROUNDS, MOST_ROUNDS = 4, 14


@dataclass(frozen=True)
class Runs:
    count: int
    seed: int
    n_jobs: int | None
    assurance: float | None = None
    done: dict[Any, Any] = field(default_factory=dict)  # a search's studies, so that none is made twice


def checked_runs(n_simulations: Any, rng: Any, n_jobs: int | None, assurance: float | None = None) -> Runs:
    count = options.whole_number("n_simulations", n_simulations, 20, MOST_SIMULATIONS)
    if assurance is not None and min(assurance, 1 - assurance) * count < 10 - 1e-9:
        needed = math.ceil(10 / min(assurance, 1 - assurance) - 1e-6)
        raise InputError(
            f"An assurance of {percent(assurance)} needs ", Option("n_simulations"), f" of at least {needed:,}."
        )
    return Runs(count, options.seed(rng), options.workers(n_jobs), assurance)


def _populations(question: Question, layout: Layout) -> tuple[Sequence[Population], str]:
    pilot, stated = question.pilot, question.stated
    if pilot is None:
        return populations_of(question.forecast), "the assumptions"
    if stated.expected is not None or question.forecast.row.value != pilot.by_row.estimate:
        raise InputError(
            "A pilot's rows can be simulated only at their own value. Leave out ", Option("expected"), ", or the pilot."
        )
    changed = (stated.icc, stated.cluster_size_cv, stated.cluster_label, layout.sites) != (None,) * 4
    if not changed and math.isclose(layout.cluster_size, pilot.cluster_size, rel_tol=0.02):
        return [pilot.population], "the pilot's " + ("clusters" if pilot.study.clustered else "rows")
    return [pilot.regrouped()], "the pilot's rows, regrouped at the planned sizes and ICC"


def simulated(question: Question, layout: Layout, runs: Runs, stage: Stage | None = None) -> tuple[Floats, float, str]:
    """Each study's estimate and limits; the true value; and where the studies came from."""
    from testsize.planning.simulation.trials import Trial

    forecast, part = question.forecast, layout.subgroup(question.forecast.share)
    if part.rows > MOST_STUDY_ROWS or part.rows * runs.count > MOST_ROWS:
        raise InputError(
            f"Simulating {runs.count:,} studies of {part.rows:,.0f} rows passes the limit of {MOST_STUDY_ROWS:,} rows "
            f"a study and {MOST_ROWS:,} in all. Lower ",
            Option("n_simulations"),
            ", or plan without simulation.",
        )
    if (key := (question.name, layout, stage)) not in runs.done:
        populations, origin = _populations(question, layout)
        method, size = textbook.METHODS[forecast.method][1], max(min(BATCH, int(BATCH_ROWS / part.rows)), 1)
        trial = Trial(forecast.metric, populations, part, forecast.clustering, question.goal.tail, runs.seed, method)
        trial = replace(trial, tail=stage.tail, labelled=round(stage.layout.units)) if stage else trial
        batches = [range(runs.count)[start : start + size] for start in range(0, runs.count, size)]
        limits = run_jobs(trial.limits, batches, runs.n_jobs, "Simulating studies")
        runs.done[key] = np.concatenate(limits), trial.truth, origin
    found: tuple[Floats, float, str] = runs.done[key]
    return found


def _clears(found: Floats, goal: Goal) -> Flags:
    assert goal.null is not None
    return np.asarray(found[:, 1] > goal.null if goal.side > 0 else found[:, 2] < goal.null)


def assure(question: Question, layout: Layout, runs: Runs) -> Assurance:
    goal, (found, truth, origin) = question.goal, simulated(question, layout, runs)
    margins, defined = margins_of(found, goal.margin_side), ~np.isnan(found[:, 0])
    wanted = goal.margin or goal.margin_at(layout)
    met, average_rows = margins <= wanted if goal.null is None else _clears(found, goal), None
    if isinstance(goal, StagedGoal):  # the margins and the coverage stay those of the whole test set
        stages = goal.stages(layout)
        shown = np.array([_clears(simulated(question, layout, runs, stage)[0], goal) for stage in stages])
        met, rows = np.asarray(shown.any(axis=0)), np.array([stage.layout.rows for stage in stages])
        average_rows = float(np.where(met, rows[shown.argmax(axis=0)], layout.rows).mean())
    covered = ((found[:, 1] <= truth) | (goal.margin_side < 0)) & ((truth <= found[:, 2]) | (goal.margin_side > 0))
    if not defined.any():
        raise InputError(f"None of the simulated studies had an interval for {question.name}. Plan a larger one.")
    chance, (low, median, high) = float(met.mean()), np.quantile(margins[defined], [0.1, 0.5, 0.9]).tolist()
    return Assurance(
        chance=chance,
        chance_se=math.sqrt(chance * (1 - chance) / runs.count),
        target=prose.aim(question, wanted, None),
        margin_low=low,
        margin_median=median,
        margin_high=high,
        coverage=float(covered[defined].mean()),
        undefined_share=float((~defined).mean()),
        average_rows=average_rows,
        n_simulations=runs.count,
        seed=runs.seed,
        source=origin,
        margins=margins[defined],
    )


def assured_goals(questions: list[Question], sizes: Sizes, costs: Costs | None, runs: Runs) -> list[Goal]:
    """Aim the formulas at a tighter margin until the simulated studies reach the real one often enough.

    Each target with a margin gets the assurance on its own. A target with a power keeps that power.
    """
    goals = [each.goal.by_formula() if each.goal.margin else each.goal for each in questions]
    wanted = {place: goal.margin for place, goal in enumerate(goals) if goal.margin is not None}
    if not wanted or runs.assurance is None:
        raise InputError(
            Option("assurance"),
            " is the chance of reaching a margin. For a test that chance is ",
            Option("power"),
            "; give it alone.",
        )
    passed: list[tuple[Layout, list[Goal]]] = []
    for attempt in range(MOST_ROUNDS):
        try:
            layout = solve(goals, sizes, costs)
        except UnreachableError as error:
            if not attempt:
                raise
            raise UnreachableError(
                Message(
                    f"The margin is within reach, but not with {percent(runs.assurance)} assurance, which needs a "
                    "typical margin that is smaller. ",
                    error.message,
                ),
                error.level,
                error.fewest,
                error.best_margin,
            ) from None
        tighter, ratios = list(goals), []
        for place, margin in wanted.items():
            margins = margins_of(simulated(questions[place], layout, runs)[0], goals[place].margin_side)
            ratios.append(min(float(np.quantile(margins, runs.assurance, method="higher")) / margin, 1.5))
            aim = goals[place].margin_at(layout) / ratios[-1]
            if attempt >= FREE_ROUNDS:  # from here on the size only grows, so the search ends
                aim = min(aim * (1 - 0.002 * (attempt - FREE_ROUNDS)), goals[place].margin or aim)
            tighter[place] = replace(goals[place], margin=aim)
        if max(ratios) <= 1:
            passed.append((layout, goals))
        if passed and (attempt >= FREE_ROUNDS or 0.995 < max(ratios) <= 1):
            return min(passed, key=lambda found: costs.of(found[0]) if costs else found[0].rows)[1]
        goals = tighter
    raise UnreachableError(
        Message(f"No size was found with {percent(runs.assurance)} assurance. Give a lower ", Option("assurance"), ".")
    )
