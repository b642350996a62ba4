"""From arguments to a Plan: pose the questions, and solve for what is open."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from testsize.errors import InputError
from testsize.metrics import canonical_name
from testsize.metrics.expected.assumed import Assumed
from testsize.planning.arguments import OF_THE_ROWS, plain_arguments, stated_costs, stated_sizes
from testsize.planning.forecasting.layout import Layout
from testsize.planning.problem import Problem, Question, question_of
from testsize.planning.reporting import each_target, report
from testsize.planning.result import Assurance, Plan
from testsize.planning.solving import detectable
from testsize.planning.solving.sizing import Sizes, solve
from testsize.planning.words import prose
from testsize.wording import listed

TESTS = ("power", "bound", "noninferiority")


def answer(call: Mapping[str, Any]) -> Plan:
    pilot = call["pilot"]
    arguments = plain_arguments({name: call[name] for name in call if name not in ("pilot", "rng", "n_jobs")})
    if arguments.get("cluster_label") is False:
        del arguments["cluster_label"]
    given, each = _targets(arguments, pilot)
    sizes = _sizes(given, each, pilot)
    costs = stated_costs(given, sizes)
    questions = _named([question_of(assumed, sizes, pilot) for assumed in each])
    runs = None
    if "assurance" in given or "n_simulations" in given:
        from testsize.planning.simulation.assurance import checked_runs

        runs = checked_runs(given.raw("n_simulations", 1000), call["rng"], call["n_jobs"], given.get("assurance", 0, 1))
        arguments["rng"] = runs.seed
    elif call["rng"] is not None or call["n_jobs"] is not None:
        raise InputError("rng and n_jobs are for simulation. Give assurance or n_simulations, or leave them out.")
    given.used |= {"available_rows", "available_clusters", "available_sites", "candidates", "targets"}
    _refuse_unused(arguments, given, each, pilot is not None)

    found: Assurance | None = None
    if sizes.free():
        _check_targets(questions, sizes)
        if runs and runs.assurance:
            from testsize.planning.simulation.assurance import solve_assured

            layout, solved_for, goals = solve_assured(questions, sizes, costs, runs)
        else:
            goals = [question.goal for question in questions]
            layout, solved_for = solve(goals, sizes, costs)
    else:
        if runs and runs.assurance:
            raise InputError("assurance solves for a size, but every size was given. To check it, give n_simulations.")
        layout = sizes.layout()
        questions, solved_for = _at_fixed_size(questions, sizes, layout)
        goals = [question.goal for question in questions]
    place = 0
    if len(questions) > 1:
        place = max(range(len(goals)), key=lambda at: goals[at].gap(layout) if questions[at].has_target else -math.inf)
    problem = Problem(questions, questions[place], sizes, layout, costs)
    if runs:
        from testsize.planning.simulation.assurance import assure

        found = assure(problem.binding, layout, runs)
    targets = each_target(problem, goals, solved_for) if "targets" in arguments else ()
    return report(problem, given, arguments, solved_for, targets, found, pilot)


def _targets(arguments: dict[str, Any], pilot: Any) -> tuple[Assumed, list[Assumed]]:
    """The call's arguments, and each target's."""
    if pilot is not None:
        from testsize.planning.pilots.measuring import pilot_metric

        own = pilot_metric(pilot)
        if "targets" not in arguments and canonical_name(arguments.setdefault("metric", own)) != own:
            raise InputError(
                f"The pilot is for {own}, not {arguments['metric']}. Give a pilot of the same metric, "
                "or list the metrics in targets."
            )
    given, each = Assumed("", arguments), []
    for target in arguments.get("targets", [{}]):
        # A target that asks its own kind of question does not inherit the other kind.
        other = TESTS if "margin" in target else ("margin",) if target.keys() & TESTS else ()
        merged = {name: value for name, value in arguments.items() if name not in other} | target
        if "metric" not in merged:
            raise InputError('Name the metric to plan for, such as "accuracy" or "auc".')
        each.append(Assumed(canonical_name(merged["metric"]), merged))
        if len(each) > 1:
            each[-1].borrow_risks(each[0])
    return given, each


def _sizes(given: Assumed, each: list[Assumed], pilot: Any) -> Sizes:
    linked = [any(name in assumed for assumed in each) for name in ("icc", "site_icc")]
    sizes = stated_sizes(given, pilot is not None and pilot.study.clustered, *linked)
    if pilot is None:
        return sizes
    # The pilot's own sizes fill what is open, from the bottom, unless they are being solved for.
    solving = any("margin" in assumed or "power" in assumed for assumed in each) and not _measures(each, sizes)
    if solving and any(name in given for name in ("cluster_cost", "site_cost")):
        return sizes
    if "cluster_size" in sizes.free() and (len(sizes.free()) > solving or sizes.rows):
        sizes = sizes.fixing(cluster_size=pilot.rows / pilot.clusters)
    if "clusters_per_site" in sizes.free() and len(sizes.free()) > solving and pilot.study.site is not None:
        sizes = sizes.fixing(clusters_per_site=pilot.clusters / len(pilot.study.site))
    return sizes


def _measures(each: list[Assumed], sizes: Sizes) -> bool:
    """Whether power comes with a number of units but nothing to beat, and so asks what could be shown."""
    first = each[0]
    aimless = not any(name in first for name in ("margin", *TESTS[1:]))
    return (
        aimless
        and not isinstance(first.given.get("expected"), list)
        and bool(sizes.rows or sizes.clusters or sizes.sites)
    )


def _named(questions: list[Question]) -> list[Question]:
    if len(questions) == 1:
        return questions
    names = [
        question.name if "name" in question.assumed else prose.subject(question).removeprefix("the ")
        for question in questions
    ]
    return [
        replace(question, name=name if names.count(name) == 1 else f"{name} ({place + 1})")
        for place, (question, name) in enumerate(zip(questions, names, strict=True))
    ]


def _refuse_unused(arguments: Mapping[str, Any], given: Assumed, each: list[Assumed], piloted: bool) -> None:
    targets = arguments.get("targets", [{}])
    used = given.used.union(
        *((assumed.used & assumed.given.keys()) - target.keys() for assumed, target in zip(each, targets, strict=True))
    )
    unused = [name for name in arguments if name not in used and name != "rng"]
    unused += [
        name for assumed, target in zip(each, targets, strict=True) for name in target if name not in assumed.used
    ]
    if piloted and (fixed := [name for name in unused if name in OF_THE_ROWS]):
        raise InputError(
            f"A plan from a pilot is for rows like the pilot's, read as they were, so {listed(fixed)} cannot be set "
            "here. Make a pilot that fits, or plan from assumptions."
        )
    if unused:
        metrics = listed(dict.fromkeys(assumed.metric for assumed in each))
        raise InputError(
            f"{listed(dict.fromkeys(unused))} would change nothing in this plan for {metrics}. "
            f"Leave {'it' if len(unused) == 1 else 'them'} out."
        )


def _check_targets(questions: list[Question], sizes: Sizes) -> None:
    for question in questions:
        goal, size = question.goal, listed(sizes.free())
        if question.kind == "superiority" and question.forecast.row.value == 0:
            raise InputError(
                f"The two models' {question.name} is expected to be equal. Give two different values in expected, "
                f"or noninferiority; or give {size}, for the smallest difference that can be detected."
            )
        if not question.has_target:
            wanted = "margin" if question.kind == "estimate" else "bound" if goal.power else "power"
            raise InputError(f"Too much is left open for {question.name}. Give {wanted}, or {size}.")


def _at_fixed_size(questions: list[Question], sizes: Sizes, layout: Layout) -> tuple[list[Question], str]:
    for question in questions:
        if layout.part(question.forecast.share).units < 2:
            raise InputError(f"share leaves {question.name} with fewer than two independent units. Give a larger size.")
    first, goal = questions[0], questions[0].goal
    if len(questions) > 1 or "targets" in first.assumed or (goal.margin is None and goal.power is None):
        return questions, "margin" if goal.null is None else "power"
    if first.kind == "superiority":
        return [detectable.smallest_difference(first, sizes, layout)], "difference"
    if first.kind == "bound" and goal.null is None:
        return [detectable.best_bound(first, layout)], "bound"
    target = "margin" if goal.margin else "power"
    raise InputError(f"The size and {target} were both given, so nothing is left to solve for. Leave one out.")
