"""From a solved study to the record that users see."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from testsize.planning.goal import Goal
from testsize.planning.questions import PlannedStudy, question_of
from testsize.planning.result import Assurance, PlanRecord, Scenario, Target
from testsize.planning.solving import detectable
from testsize.planning.solving.budget import budget_of, shortfall
from testsize.planning.solving.schedule import labels_for, schedule_of
from testsize.planning.solving.sizing import least, solve
from testsize.planning.specification import Specification
from testsize.planning.words import prose, stopping
from testsize.planning.words.calls import sized_for
from testsize.planning.words.notes import notes
from testsize.support.wording import counted, percent

SCENARIOS = 4


def _targets(study: PlannedStudy, goals: list[Goal]) -> tuple[Target, ...]:
    layout, sizes, found = study.layout, study.sizes.within(study.layout), []
    for question, goal in zip(study.questions, goals, strict=True):
        own = None
        for level in sizes.free():
            own = sizes.whole(sizes.layout(**{level: least([goal], sizes, level) or 0}))
        found.append(
            Target(
                name=question.name,
                metric=question.forecast.metric.name,
                share=question.forecast.share,
                goal=prose.aim(question, question.goal.margin, question.goal.power),
                rows=own and own.rows,
                clusters=own and own.clusters,
                sites=own and own.sites,
                margin=question.goal.margin_at(layout),
                power=question.goal.power_at(layout),
                met=bool(own) or not question.has_target or goal.gap(layout) <= 0,
                binds=question is study.binding,
            )
        )
    return tuple(found)


def _scenarios(study: PlannedStudy, solved_for: str) -> tuple[Scenario, ...]:
    """The answer across the range of a link between two models that was not given."""
    question, sizes, found = study.binding, study.sizes, []
    if question.guessed is None:
        return ()
    name, kindest, harshest = question.guessed
    for step in range(SCENARIOS):
        link: dict[str, Any] = {name: round(kindest + (harshest - kindest) * step / (SCENARIOS - 1), 12)}
        other, layout = question, study.layout
        if step < SCENARIOS - 1:
            other = question_of(replace(question.stated, **link), sizes).corrected_as(question, layout)
            if solved_for == "difference":
                other = detectable.smallest_difference(other, sizes, layout, held=True)
        if sizes.free():
            layout = solve([other.goal], sizes, study.costs)
        whole, goal = sizes.whole(layout), other.goal
        found.append(
            Scenario(
                assumption=name,
                value=link[name],
                rows=whole.rows,
                clusters=whole.clusters,
                margin=goal.margin_at(layout),
                power=goal.power_at(layout),
                difference=other.forecast.row.value,
            )
        )
    return tuple(found)


def report(
    study: PlannedStudy,
    goals: list[Goal],
    given: Specification,
    arguments: dict[str, Any],
    solved_for: str,
    assurance: Assurance | None,
) -> PlanRecord:
    """`goals` are those that the size was solved for, which assurance makes tighter than the questions'."""
    question, layout, sizes = study.binding, study.layout, study.sizes
    goal, forecast, whole, nouns = question.goal, question.forecast, sizes.whole(layout), given.nouns
    margin, power, spread = goal.margin_at(layout), goal.power_at(layout), forecast.sampling(layout)
    prevalence = next((each.prevalence for each in study.questions if each.forecast.share == 1), question.prevalence)
    events = None if prevalence is None else round(whole.rows * prevalence)
    size, stated = prose.size_text(whole, events, nouns), prose.assumptions(question, layout, whole)
    for other in study.questions:
        if other is not question:
            for name, value in prose.assumptions(other, layout, whole).items():
                if stated.get(name, value) != value:
                    name = f"{name} ({other.name})"
                stated[name] = value
    budget = budget_of(given, goal, layout, whole)

    extra = [f"The design effect was {spread.design_effect:.2f}."] if layout.clustered else []
    if goal.simulates(layout):
        extra.append("Since the study is small, the large-sample formulas were corrected by simulation.")
    if not sizes.free():
        extra.append(f"This size is expected to {prose.aim(question, margin, power)}.")
    looks, saving = schedule_of(study)
    if looks:
        extra.append(stopping.on_method(looks, nouns))
    if assurance:
        extra.append(
            f"Of {counted(assurance.n_simulations, 'simulated study', 'simulated studies')} (seed {assurance.seed}), "
            f"{assurance.chance:.0%} met the target."
        )
    lacking = shortfall(budget, nouns) if budget and budget.test_share > 1 else None
    labels = labels_for(study, layout.rows)
    summary = headline = prose.headline(question, size, margin, power, bool(sizes.free()), lacking, labels)
    if len(study.questions) > 1:
        summary = f"{summary} It is the hardest of {len(study.questions)} targets."
    if saving:
        summary = f"{summary} {stopping.on_saving(saving)}"
    if given.assurance:
        summary = f"{summary} The margin is reached with {percent(given.assurance)} assurance."
    thresholds = {each.threshold for each in study.questions} - {None}
    return PlanRecord(
        summary=summary,
        solved_for=solved_for,
        rows=whole.rows,
        labels=labels,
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
        simulated=goal.simulates(layout),
        se=spread.se,
        df=spread.df if forecast.method == "auto" and not (forecast.row.parts and not layout.clustered) else None,
        design_effect=spread.design_effect,
        effective_size=layout.rows * forecast.share / spread.design_effect,
        icc=forecast.clustering.icc if whole.clusters else None,
        site_icc=forecast.clustering.site_icc if whole.sites else None,
        censoring=followed.censoring if (followed := question.followed) else None,
        horizon=followed.horizon if followed else None,
        threshold=thresholds.pop() if len(thresholds) == 1 else None,
        cost=study.cost_of(layout),
        binding=question.name if given.targets else None,
        looks=looks,
        saving=saving,
        targets=_targets(study, goals) if given.targets else (),
        scenarios=_scenarios(study, solved_for),
        pilot=question.pilot.summary(goal, layout, whole, solved_for) if question.pilot else None,
        budget=budget,
        assurance=assurance,
        assumptions=stated,
        notes=tuple(notes(question, layout, whole, budget, given.candidates)),
        methods=prose.methods(list(study.questions), question, size, stated, extra),
        call="\n".join(dict.fromkeys(sized_for(each, whole) for each in study.questions)),
        arguments=arguments,
        cluster_noun=nouns.cluster,
        site_noun=nouns.site,
        headline=headline,
        pilot_result=given.pilot,
        study=study,
    )
