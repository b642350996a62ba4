"""From a solved problem to the Plan that users see."""

from __future__ import annotations

from typing import Any

from testsize.inputs.options import whole_number
from testsize.metrics.expected.assumed import Assumed
from testsize.planning.problem import Problem, question_of
from testsize.planning.result import Assurance, Plan, Scenario, Target
from testsize.planning.solving import detectable
from testsize.planning.solving.budget import budget_of
from testsize.planning.solving.sizing import Goal, least, solve
from testsize.planning.words import prose
from testsize.planning.words.calls import sized_for
from testsize.planning.words.notes import notes
from testsize.wording import counted, percent

SCENARIOS = 4


def each_target(problem: Problem, goals: list[Goal], solved_for: str) -> tuple[Target, ...]:
    layout, sizes, found = problem.layout, problem.sizes, []
    if len(sizes.free()) > 1:  # the cheapest design's inner sizes stand
        inner = {"cluster_size": layout.cluster_size, "clusters_per_site": layout.clusters / layout.units}
        sizes = sizes.fixing(**{level: inner[level] for level in sizes.free()[1:]})
    for question, goal in zip(problem.questions, goals, strict=True):
        own = None
        if sizes.free():
            own = sizes.whole(sizes.layout(**{solved_for: least([goal], sizes, solved_for) or 0}))
        found.append(
            Target(
                name=question.name,
                metric=question.forecast.metric.name,
                share=question.forecast.share,
                goal=prose.aim(question, question.goal.margin, question.goal.power),
                rows=own and own.rows,
                clusters=own and own.clusters,
                sites=own and own.sites,
                margin=goal.margin_at(layout),
                power=goal.power_at(layout),
                met=bool(own) or not question.has_target or goal.gap(layout) <= 0,
                binds=question is problem.binding,
            )
        )
    return tuple(found)


def _scenarios(problem: Problem, solved_for: str) -> tuple[Scenario, ...]:
    """The answer across the range of a link between two models that was not given."""
    question, sizes, found = problem.binding, problem.sizes, []
    if question.guessed is None:
        return ()
    name, (kindest, harshest) = question.guessed
    for step in range(SCENARIOS):
        value = round(kindest + (harshest - kindest) * step / (SCENARIOS - 1), 12)
        other, layout = question_of(question.assumed.changed(**{name: value}), sizes, None), problem.layout
        if sizes.free():
            layout = solve([other.goal], sizes, problem.costs)[0]
        elif solved_for == "difference" and step < SCENARIOS - 1:
            other = detectable.smallest_difference(other, sizes, layout)
        whole, goal = sizes.whole(layout), other.goal
        found.append(
            Scenario(
                assumption=name,
                value=value,
                rows=whole.rows,
                clusters=whole.clusters,
                margin=goal.margin_at(layout),
                power=goal.power_at(layout),
                difference=other.forecast.row.value,
            )
        )
    return tuple(found)


def report(
    problem: Problem,
    given: Assumed,
    arguments: dict[str, Any],
    solved_for: str,
    targets: tuple[Target, ...],
    assurance: Assurance | None,
    pilot: Any,
) -> Plan:
    question, layout, sizes = problem.binding, problem.layout, problem.sizes
    goal, forecast, whole = question.goal, question.forecast, sizes.whole(layout)
    margin, power, spread = goal.margin_at(layout), goal.power_at(layout), forecast.scatter(layout)
    prevalence = next((each.prevalence for each in problem.questions if each.forecast.share == 1), question.prevalence)
    events = None if prevalence is None else round(whole.rows * prevalence)
    size, stated = prose.size_text(whole, events), prose.assumptions(question, layout, whole)
    for other in problem.questions:
        if other is not question:
            for name, value in prose.assumptions(other, layout, whole).items():
                if stated.get(name, value) != value:
                    name = f"{name} ({other.name})"
                stated[name] = value
    budget = budget_of(given, goal, layout, whole)
    candidates = whole_number("candidates", given.raw("candidates"), 2, 10**9) if "candidates" in given else None

    extra = [f"The design effect was {spread.design_effect:.2f}."] if layout.rows > layout.units else []
    if not sizes.free():
        extra.append(f"This size is expected to {prose.aim(question, margin, power)}.")
    if assurance:
        extra.append(
            f"Of {counted(assurance.n_simulations, 'simulated study', 'simulated studies')} (seed {assurance.seed}), "
            f"{assurance.chance:.0%} met the target."
        )
    summary = prose.summary(question, size, margin, power, len(problem.questions) - 1, bool(sizes.free()))
    if "assurance" in arguments:
        summary = f"{summary} The margin is reached with {percent(arguments['assurance'])} assurance."
    thresholds = {each.threshold for each in problem.questions} - {None}
    return Plan(
        summary=summary,
        solved_for=solved_for,
        rows=whole.rows,
        events=events,
        clusters=whole.clusters,
        cluster_size=layout.cluster_size if whole.clusters else None,
        sites=whole.sites,
        clusters_per_site=layout.sites and layout.clusters / layout.sites,
        metric=forecast.metric.name,
        question=question.kind,
        expected=forecast.row.value,
        margin=margin,
        width=2 * margin if goal.two_sided else None,
        power=power,
        bound=goal.null,
        difference=forecast.row.value if forecast.models else None,
        confidence_level=question.confidence_level,
        alternative=question.alternative,
        method=forecast.method,
        se=spread.se,
        df=spread.df
        if forecast.method == "auto" and not (forecast.row.parts and layout.rows == layout.units)
        else None,
        design_effect=spread.design_effect,
        effective_size=layout.rows * forecast.share / spread.design_effect,
        icc=forecast.clustering.icc if whole.clusters else None,
        site_icc=forecast.clustering.site_icc if whole.sites else None,
        threshold=thresholds.pop() if len(thresholds) == 1 else None,
        cost=problem.cost_of(layout),
        binding=question.name if targets else None,
        targets=targets,
        scenarios=_scenarios(problem, solved_for),
        pilot=question.pilot.summary(goal, layout, whole, solved_for) if question.pilot else None,
        budget=budget,
        assurance=assurance,
        assumptions=stated,
        notes=tuple(notes(question, layout, whole, budget, candidates)),
        methods=prose.methods(list(problem.questions), question, size, stated, extra),
        call="\n".join(dict.fromkeys(sized_for(each, whole) for each in problem.questions)),
        arguments=arguments,
        pilot_result=pilot,
        problem=problem,
    )
