"""A plan in words: its answer, assumptions, cautions, methods paragraph, and the call that it was sized for."""

from __future__ import annotations

import math
from typing import Any

from testsize import __version__
from testsize.planning import calculators, textbook
from testsize.planning.layout import Layout, Whole
from testsize.planning.problem import Question
from testsize.planning.result import Budget
from testsize.wording import counted, listed, percent

FEW_EVENTS = 10
FEW_CASES = 100
FEW_UNITS = 10
_STATED = (
    *("expected", "prevalence", "auc", "risks", "sensitivity", "specificity", "threshold", "sd", "skewness", "bounds"),
    *("r2", "outcome_sd", "outcome_mean", "disagreement", "correlation", "share"),
)
_NAMES = {
    "auc": "AUC",
    "sd": "SD of a row's score",
    "r2": "R²",
    "outcome_sd": "outcome SD",
    "outcome_mean": "outcome mean",
    "share": "subgroup's share",
    "risks": "predictions",
}


def size_text(whole: Whole, events: int | None) -> str:
    rows = counted(whole.rows, "row") + ("" if events is None else f" (about {counted(events, 'event')})")
    clusters = f" from {counted(whole.clusters, 'cluster')}" if whole.clusters else ""
    return rows + clusters + (f" at {counted(whole.sites, 'site')}" if whole.sites else "")


def subject(question: Question) -> str:
    forecast = question.forecast
    subgroup = "" if forecast.share == 1 else f" in a subgroup of {percent(forecast.share)}"
    return f"the {'difference in ' if forecast.models else ''}{forecast.metric.title}{subgroup}"


def aim(question: Question, margin: float | None, power: float | None) -> str:
    """What the study is to do, after "to"."""
    goal, what = question.goal, subject(question)
    if goal.null is None:
        if margin is None:
            return f"estimate {what}"
        if goal.two_sided:
            return f"estimate {what} to ± {margin:.3g} (width {2 * margin:.3g})"
        return f"put {'a lower' if goal.side > 0 else 'an upper'} limit on {what} within {margin:.3g} of its estimate"
    chance = "" if power is None else f" with {math.floor(1000 * power + 0.01) / 10:g}% power"
    if question.kind == "bound":
        return f"show{chance} that {what} is {'above' if goal.side > 0 else 'below'} {goal.null:.4g}"
    what = what.replace("the difference in ", "")
    if question.kind == "noninferiority":
        return f"show{chance} that the first model's {what} is not worse by {abs(goal.null):g} or more"
    return f"detect{chance} a difference of {abs(question.forecast.row.value):.3g} in {what}"


def level_text(question: Question) -> str:
    return f"{'two' if question.goal.two_sided else 'one'}-sided {percent(question.confidence_level)}"


def summary(question: Question, size: str, margin: float, power: float | None, others: int, sized: bool) -> str:
    goal, each = question.goal, "" if question.forecast.paired else " for each model"
    if sized:
        text = f"Test on {size}{each} to {aim(question, goal.margin, goal.power)}"
    else:
        text = f"With {size}{each}, expect to {aim(question, margin, power)}"
    binds = f" It is the hardest of {others + 1} targets." if others else ""
    return f"{text}, at {level_text(question)} confidence.{binds}"


def _number(value: Any) -> str:
    if isinstance(value, list | tuple):
        return " and ".join(map(_number, value))
    return value if isinstance(value, str) else f"{value:,.4g}" if abs(value) < 1e4 else f"{value:,.0f}"


def assumptions(question: Question, layout: Layout, whole: Whole) -> dict[str, str]:
    assumed, forecast, clustering = question.assumed, question.forecast, question.forecast.clustering
    found = {}
    if question.pilot is not None:
        found["pilot"] = question.pilot.description
        found[f"expected {subject(question)[4:]}"] = _number(forecast.row.value)
    for name in _STATED:
        given = assumed.given.get(name) if name in assumed.used else None
        if name == "risks" and isinstance(given, list):
            given = f"{len(given):,} stated risks"
        taken = assumed.stated.get(name)
        if name == "expected" and given is not None:
            found[f"expected {forecast.metric.title}"] = _number(given)
        elif given is not None or taken:
            both = name == "risks" and given is not None
            found[_NAMES.get(name, name)] = f"{given}, from {taken}" if both else taken or _number(given)
    if "errors" in assumed.stated:
        found["errors"] = assumed.stated["errors"]
    if question.guessed:
        found[question.guessed[0]] = (
            f"not given, so taken as {question.guessed[1][1]:.3g}, the least favourable value considered"
        )
    if whole.clusters:
        found["rows per cluster"] = _with_cv(layout.cluster_size, clustering.size_cv)
        found["ICC of a row's contribution"] = f"{clustering.icc:.3g}"
        if assumed.given.get("cluster_label"):
            found["outcome"] = "the same for all of a cluster's rows"
    if layout.sites:
        per_site = layout.clusters / layout.sites
        found[f"{'clusters' if whole.clusters else 'rows'} per site"] = _with_cv(per_site, clustering.site_cv)
        found["ICC between clusters at a site" if whole.clusters else "ICC at a site"] = f"{clustering.site_icc:.3g}"
    if not (whole.clusters or whole.sites):
        found["rows"] = "independent"
    return found


def _with_cv(mean: float, cv: float) -> str:
    return f"{_number(mean)} on average, with a coefficient of variation of {cv:.2g}" if cv > 0.005 else _number(mean)


def methods(questions: list[Question], binding: Question, size: str, stated: dict[str, str], extra: list[str]) -> str:
    """`extra` holds further sentences."""
    forecast = binding.forecast
    levels = [f"with a {level_text(each)} confidence interval" for each in questions]
    aims = [aim(each, each.goal.margin, each.goal.power) for each in questions]
    if len(set(levels)) == 1:
        purpose = f"{listed(aims, most=100)}, {levels[0]}"
    else:
        purpose = "; and to ".join(f"{text}, {level}" for text, level in zip(aims, levels, strict=True))
    binds = f" The target for {binding.name} was the hardest to meet." if len(questions) > 1 else ""
    assumed = "; ".join(f"{name}: {value.split(';')[0]}" for name, value in stated.items())
    own = "the interval that will be reported"
    own += "" if "rows" in stated else ", with its t value for the effective number of independent units"
    bases = listed(dict.fromkeys(textbook.METHODS[each.forecast.method][0] or own for each in questions))
    return " ".join(
        [
            f"The test set will hold {size}{'' if forecast.paired else ' for each model'}, to {purpose}.{binds}",
            f"The assumptions were as follows ({assumed}).",
            f"The calculation, in testsize {__version__}, was based on {bases}.",
            *extra,
        ]
    )


def call(question: Question, whole: Whole) -> str:
    forecast, goal, assumed = question.forecast, question.goal, question.assumed
    options = ["cluster=site"] if whole.sites else ["cluster=cluster"] if whole.clusters else []
    if forecast.clustering.strata > 1:
        options.append("site=site")
    stated = question.pilot.options if question.pilot else assumed.given
    if stated.get("threshold") is not None and forecast.metric.needs == "calls" and "binary" in forecast.metric.build:
        options.append(f"threshold={stated['threshold']!r}")
    if forecast.metric.name == "mean" and any(map(math.isfinite, stated.get("bounds", ()))):
        ends = (f'float("{end}")' if math.isinf(end) else f"{end:g}" for end in stated["bounds"])
        options.append(f"bounds=({', '.join(ends)})")
    if question.pilot:
        options += [f"{name}={stated[name]}" for name in ("clip", "prevalence", "sample_weight") if stated[name]]
    if question.kind == "noninferiority" and forecast.paired:
        options.append(f"noninferiority={abs(goal.null or 0):g}")
    if not goal.two_sided:
        options.append(f'alternative="{question.alternative}"')
    if question.confidence_level != 0.95:
        options.append(f"confidence_level={question.confidence_level:g}")
    if forecast.method != "auto":
        options.append(f'method="{textbook.METHODS[forecast.method][1]}"')

    def written(function: str, *columns: str) -> str:
        return f'ts.{function}("{forecast.metric.name}", {", ".join([*columns, *options])})'

    outcome, values = ([], "scores") if forecast.metric.name == "mean" else (["y"], "pred")
    if not forecast.models:
        return written("interval", *outcome, values)
    if forecast.paired:
        return written("compare", *outcome, f"{values}_a", f"{values}_b")
    return "\n".join(written("interval", *(f"{column}_{model}" for column in (*outcome, values))) for model in "ab")


def notes(question: Question, layout: Layout, whole: Whole, budget: Budget | None, candidates: int | None) -> list[str]:
    forecast, found = question.forecast, list(dict.fromkeys(question.assumed.cautions))
    part, spread = layout.part(forecast.share), forecast.scatter(layout)
    clustered = part.rows > part.units
    if forecast.method != "auto" and clustered and forecast.method not in ("wilson", "exact"):
        found.append('This formula makes no allowance for few clusters. method="auto" does, and asks for more.')
    elif clustered and part.units < FEW_UNITS:
        unit = "site" if whole.sites else "cluster"
        found.append(f"With {counted(part.units, unit)}, the margin will vary widely from one study to another.")
    if not forecast.paired:
        found.append("Each model gets a test set of its own. Their intervals' arms are added in quadrature.")
    if question.prevalence is not None:
        found += _on_events(question, part, min(question.prevalence, 1 - question.prevalence))
    if len(forecast.row.parts) == 1 and forecast.row.combine is float:
        cases = max(part.rows * forecast.row.parts[0].share, 1)
        if cases < FEW_CASES:
            shift = 100 * calculators.one_case_shift(cases)
            found.append(
                f"Only about {cases:.0f} rows count towards it, so one of them moves it by {shift:.2g} points."
            )
    if budget and budget.test_share < 1 and whole.clusters and layout.cluster_size > 1:
        chance = calculators.chance_of_dividing(layout.cluster_size, budget.test_share)
        share = "nearly all" if chance > 0.99 else f"about {chance:.0%}"
        found.append(f"Split by cluster: a split by row would put {share} of the clusters on both sides.")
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
        else "clusters of the rarer class"
    )
    return [
        f"The chance of fewer than {FEW_EVENTS} {noun} is {few:.0%}"
        + (f", and of none {none:.0%}" if none >= 0.005 else "")
        + ". A stratified split makes sure of their number."
    ]
