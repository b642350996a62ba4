"""From a specification to a plan: pose the questions, and solve for what is open."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from testsize.metrics import canonical_name
from testsize.planning.arguments import OF_THE_ROWS, PER_TARGET, TESTS
from testsize.planning.layout import Layout, Sizes
from testsize.planning.questions import PlannedStudy, Question, question_of
from testsize.planning.reporting import report
from testsize.planning.result import PlanRecord
from testsize.planning.solving import assurance, detectable
from testsize.planning.solving.sizing import solve
from testsize.planning.specification import Specification
from testsize.planning.words import prose
from testsize.support.errors import InputError
from testsize.support.messages import Option
from testsize.support.wording import listed

# These count only for some metrics and designs, and then a question's basis names them.
CONDITIONAL = {*OF_THE_ROWS, "expected", "paired", "cluster_label"}


def answer(asked: Specification, like: PlannedStudy | None = None) -> PlanRecord:
    """For a quick look, the corrections of a plan that it is `like` stand in for a simulation of its own."""
    arguments = _with_pilots_metric(asked.plain(), asked.pilot)
    stated, own = Specification(**arguments, pilot=asked.pilot), _of_each_target(arguments)
    each = [Specification(**_unnamed(given), pilot=asked.pilot) for given in own] if stated.targets else [stated]
    sizes = _sizes(stated, each)
    questions = _named([question_of(target, sizes) for target in each], own)
    _refuse_unused(arguments, own, questions, sizes)
    if like and len(like.questions) == len(questions):
        questions = [new.corrected_as(old, like.layout) for new, old in zip(questions, like.questions, strict=True)]
    runs = None
    if stated.assurance or stated.n_simulations is not None:
        runs = assurance.checked_runs(arguments.get("n_simulations", 1000), asked.rng, asked.n_jobs, stated.assurance)
        arguments["rng"] = runs.seed
    elif asked.rng is not None or asked.n_jobs is not None:
        raise InputError(
            Option("rng"),
            " and ",
            Option("n_jobs"),
            " are for simulation. Give ",
            Option("assurance"),
            " or ",
            Option("n_simulations"),
            ", or leave them out.",
        )

    if free := sizes.free():
        _check_targets(questions, sizes)
        goals = [question.goal for question in questions]
        if runs and runs.assurance:
            goals = assurance.assured_goals(questions, sizes, stated.costs(), runs)
        layout, solved_for = solve(goals, sizes, stated.costs()), free[0]
    elif stated.assurance:
        raise InputError(
            Option("assurance"),
            " solves for a size, but every size was given. To check it, give ",
            Option("n_simulations"),
            ".",
        )
    else:
        layout = sizes.layout()
        questions, solved_for = _at_fixed_size(questions, sizes, layout, listed_as_targets=bool(stated.targets))
        goals = [question.goal for question in questions]
    place = 0
    if len(questions) > 1:
        place = max(range(len(goals)), key=lambda at: goals[at].gap(layout) if questions[at].has_target else -math.inf)
    study = PlannedStudy(questions, questions[place], sizes, layout, stated.costs())
    assured = assurance.assure(study.binding, layout, runs) if runs else None
    return report(study, goals, stated, arguments, solved_for, assured)


def _with_pilots_metric(arguments: dict[str, Any], pilot: Any) -> dict[str, Any]:
    if pilot is not None:
        from testsize.planning.pilot import pilot_metric

        own = pilot_metric(pilot)
        if "targets" not in arguments and canonical_name(arguments.setdefault("metric", own)) != own:
            raise InputError(
                f"The pilot is for {own}, not {arguments['metric']}. Give a pilot of the same metric, or list the "
                "metrics in ",
                Option("targets"),
                ".",
            )
    return arguments


def _of_each_target(arguments: Mapping[str, Any]) -> list[dict[str, Any]]:
    found = []
    for target in arguments.get("targets", [{}]):
        # A target that asks its own kind of question does not inherit the other kind.
        other = TESTS if "margin" in target else ("margin",) if target.keys() & TESTS else ()
        found.append({name: value for name, value in arguments.items() if name not in other} | target)
        if "metric" not in found[-1]:
            raise InputError("Name the ", Option("metric"), ' to plan for, such as "accuracy" or "auc".')
    return found


def _unnamed(given: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in given.items() if name != "name"}


def _sizes(stated: Specification, each: list[Specification]) -> Sizes:
    """A pilot's own sizes fill what is open, from the bottom, unless they are being solved for."""
    sizes, pilot, first = stated.sizes(each), stated.pilot, each[0]
    if pilot is None:
        return sizes
    # Power that comes with a number of units but nothing to beat asks what could be shown.
    aimless = (first.margin, first.bound, first.noninferiority) == (None,) * 3 and not isinstance(first.expected, list)
    measuring = aimless and bool(sizes.rows or sizes.clusters or sizes.sites)
    solving = any(target.margin or target.power for target in each) and not measuring
    if solving and (stated.cluster_cost, stated.site_cost) != (None, None):
        return sizes
    if "cluster_size" in sizes.free() and (len(sizes.free()) > solving or sizes.rows):
        sizes = sizes.fixing(cluster_size=pilot.rows / pilot.clusters)
    if "clusters_per_site" in sizes.free() and len(sizes.free()) > solving and pilot.study.site is not None:
        sizes = sizes.fixing(clusters_per_site=pilot.clusters / len(pilot.study.site))
    return sizes


def _named(questions: list[Question], own: list[dict[str, Any]]) -> list[Question]:
    if len(questions) == 1 and "name" not in own[0]:
        return questions
    names = [
        str(given.get("name", prose.subject(question).removeprefix("the ")))
        for question, given in zip(questions, own, strict=True)
    ]
    return [
        replace(question, name=name if names.count(name) == 1 else f"{name} ({place + 1})")
        for place, (question, name) in enumerate(zip(questions, names, strict=True))
    ]


def _refuse_unused(
    arguments: Mapping[str, Any], own: list[dict[str, Any]], questions: list[Question], sizes: Sizes
) -> None:
    idle = [name for name in arguments if name in CONDITIONAL or name in PER_TARGET]
    has_use = {"cluster_cost": sizes.clustered, "cluster_noun": sizes.clustered, "site_noun": sizes.sited}
    unused = [name for name, used in has_use.items() if name in arguments and not used]
    for target, given, question in zip(arguments.get("targets", [{}]), own, questions, strict=True):
        used = given.keys() - (CONDITIONAL - question.basis.keys())
        idle = [name for name in idle if name in target or name not in used]
        unused += [name for name in target if name not in used]
    unused = idle + unused
    if questions[0].pilot and (fixed := [name for name in unused if name in OF_THE_ROWS]):
        raise InputError(
            "A plan from a pilot is for rows like the pilot's, read as they were, so ",
            listed(map(Option, fixed)),
            " cannot be set here. Make a pilot that fits, or plan from assumptions.",
        )
    if unused:
        metrics = listed(dict.fromkeys(question.forecast.metric.name for question in questions))
        raise InputError(
            listed(map(Option, dict.fromkeys(unused))),
            f" would change nothing in this plan for {metrics}. Leave {'it' if len(unused) == 1 else 'them'} out.",
        )


def _check_targets(questions: list[Question], sizes: Sizes) -> None:
    for question in questions:
        goal, size = question.goal, listed(map(Option, sizes.free()))
        if question.kind == "superiority" and question.forecast.row.value == 0:
            raise InputError(
                f"The two models' {question.name} is expected to be equal. Give two different values in ",
                Option("expected"),
                ", or ",
                Option("noninferiority"),
                "; or give ",
                size,
                ", for the smallest difference that can be detected.",
            )
        if not question.has_target:
            wanted = "margin" if question.kind == "estimate" else "bound" if goal.power else "power"
            raise InputError(f"Too much is left open for {question.name}. Give ", Option(wanted), ", or ", size, ".")


def _at_fixed_size(
    questions: list[Question], sizes: Sizes, layout: Layout, *, listed_as_targets: bool
) -> tuple[list[Question], str]:
    for question in questions:
        if layout.subgroup(question.forecast.share).units < 2:
            raise InputError(
                Option("share"), f" leaves {question.name} with fewer than two independent units. Give a larger size."
            )
    first, goal = questions[0], questions[0].goal
    if listed_as_targets or (goal.margin is None and goal.power is None):
        return questions, "margin" if goal.null is None else "power"
    if first.stated.looks:
        raise InputError(
            "With ",
            Option("looks"),
            ", give the size or ",
            Option("power"),
            ", and the plan finds the other. Leave one out.",
        )
    if first.kind == "superiority":
        return [detectable.smallest_difference(first, sizes, layout)], "difference"
    if first.kind == "bound" and goal.null is None:
        return [detectable.best_bound(first, layout)], "bound"
    target = "margin" if goal.margin else "power"
    raise InputError(
        "The size and ", Option(target), " were both given, so nothing is left to solve for. Leave one out."
    )
