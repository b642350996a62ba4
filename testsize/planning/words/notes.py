"""What a plan warns of."""

from __future__ import annotations

import math

from testsize.planning import calculators
from testsize.planning.layout import Layout, Whole
from testsize.planning.questions import Question
from testsize.planning.result import Budget
from testsize.support.messages import Message, Option
from testsize.support.wording import counted, plural

FEW_EVENTS = 10
FEW_CASES = 100
FEW_UNITS = 10


def notes(question: Question, layout: Layout, whole: Whole, budget: Budget | None, candidates: int | None) -> list[str]:
    forecast, found = question.forecast, list(question.cautions)
    part, spread = layout.subgroup(forecast.share), forecast.sampling(layout)
    clustered, nouns = part.clustered, question.stated.nouns
    unit = nouns.site if whole.sites else nouns.cluster
    if forecast.method != "auto" and clustered and forecast.method not in ("wilson", "exact"):
        found.append(
            Message(
                f"This formula makes no allowance for few {plural(unit)}. ",
                Option("method", "auto"),
                " does, and asks for more.",
            )
        )
    elif clustered and part.units < FEW_UNITS:
        found.append(f"With {counted(part.units, unit)}, the margin will vary widely from one study to another.")
    if correction := question.goal.correction:
        if (undefined := correction.undefined(layout)) >= 0.05:
            found.append(
                f"About {undefined:.0%} of such studies will have no interval. The margin is that of the rest."
            )
        if correction.need(layout) == 1 and correction.weight(layout) < 0.5:
            found.append(
                f"Few rows or {nouns.clusters} carry this metric, so the formulas may be well off, and this study "
                + (
                    Message(
                        "is too large to simulate while planning. Check it with ", Option("n_simulations", 1000), "."
                    )
                    if correction.populations
                    else "cannot be simulated from these assumptions. A pilot would be safer."
                )
            )
    if not forecast.paired:
        found.append("Each model gets a test set of its own. Their intervals' arms are added in quadrature.")
    if question.prevalence is not None:
        found += _on_events(question, part, min(question.prevalence, 1 - question.prevalence))
    if forecast.row.is_proportion:
        cases = max(part.rows * forecast.row.parts[0].share, 1)
        if cases < FEW_CASES:
            shift = 100 * calculators.one_case_shift(cases)
            found.append(
                f"Only about {cases:.0f} rows count towards it, so one of them moves it by {shift:.2g} points."
            )
    if budget and budget.test_share < 1 and whole.clusters and layout.cluster_size > 1:
        chance = calculators.chance_of_dividing(layout.cluster_size, budget.test_share)
        share = "nearly all" if chance > 0.99 else f"about {chance:.0%}"
        found.append(
            f"Split by {nouns.cluster}: a split by row would put {share} of the {nouns.clusters} on both sides."
        )
    if candidates is not None:
        se = (
            spread.se * math.sqrt(forecast.models[0].variance / forecast.row.variance) if forecast.models else spread.se
        )
        found.append(
            f"Picking the best of {counted(candidates, 'candidate')} on a set of this size could flatter it by "
            f"{calculators.selection_optimism(candidates, se):.2g} on average. Pick on other data than the test set."
        )
    return found


def _on_events(question: Question, layout: Layout, rarer: float) -> list[str]:
    by_cluster = question.forecast.clustering.information_icc == 1 and layout.cluster_size > 1
    count = round(layout.clusters if by_cluster else layout.rows)
    if count < 1 or count * rarer > 4 * FEW_EVENTS:
        return []
    few, none = (calculators.chance_of_few_events(count, rarer, limit) for limit in (FEW_EVENTS, 1))
    if few < 0.05:
        return []
    noun = (
        ("events" if rarer == question.prevalence else "non-events")
        if not by_cluster
        else f"{question.stated.nouns.clusters} of the rarer class"
    )
    return [
        f"The chance of fewer than {FEW_EVENTS} {noun} is {few:.0%}"
        + (f", and of none {none:.0%}" if none >= 0.005 else "")
        + ". A stratified split makes sure of their number."
    ]
