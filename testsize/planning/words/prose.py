"""A plan in words: its answer, assumptions and methods paragraph."""

from __future__ import annotations

import math
from typing import Any

from testsize import __version__
from testsize.planning.arguments import OF_THE_ROWS
from testsize.planning.forecasting import textbook
from testsize.planning.layout import Layout, Whole
from testsize.planning.questions import Question
from testsize.support.nouns import Nouns
from testsize.support.wording import counted, listed, percent

_NAMES = {
    "auc": "AUC",
    "sd": "SD of a row's score",
    "r2": "R²",
    "outcome_sd": "outcome SD",
    "outcome_mean": "outcome mean",
    "at_sensitivity": "sensitivity for which the threshold is chosen",
    "at_specificity": "specificity for which the threshold is chosen",
    "rates": "sensitivity and specificity",
    "share": "subgroup's share",
    "risks": "predictions",
    "c_index": "C index",
    "censoring": "share censored before the horizon",
    "competing": "risk of a competing event",
    "at_risk": "still at risk at the horizon",
    "cohort": "predictions",
}

# An assumption's name is a key in JSON, and so is the same whatever the units are called. These are their titles.
_OF_UNITS = {
    "rows per cluster": "rows per {0.cluster}",
    "clusters per site": "{0.clusters} per {0.site}",
    "rows per site": "rows per {0.site}",
    "ICC between clusters at a site": "ICC between {0.clusters} at one {0.site}",
    "ICC at a site": "ICC at one {0.site}",
}


def assumption_title(name: str, nouns: Nouns) -> str:
    """Where targets differ in an assumption, its name ends with a target's, in brackets."""
    own, bracket, target = name.partition(" (")
    return _OF_UNITS[own].format(nouns) + bracket + target if own in _OF_UNITS else name


def size_text(whole: Whole, events: int | None, nouns: Nouns) -> str:
    rows = counted(whole.rows, "row") + ("" if events is None else f" (about {counted(events, 'event')})")
    clusters = f" from {counted(whole.clusters, nouns.cluster)}" if whole.clusters else ""
    return rows + clusters + (f" at {counted(whole.sites, nouns.site)}" if whole.sites else "")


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


def headline(
    question: Question,
    size: str,
    margin: float,
    power: float | None,
    sized: bool,
    lacking: str | None,
    labels: int | None,
) -> str:
    """`lacking` says that there are not enough data, and so comes first. So do `labels`, which are the work."""
    goal, each = question.goal, "" if question.forecast.paired else " for each model"
    if labels is not None:
        size = f"about {counted(labels, 'flagged row')} among {size}"
    if looks := question.stated.looks:
        size = f"up to {size.removeprefix('about ')}, in {looks} batches,".removesuffix("" if sized else ",")
    if sized:
        verb = "It would take" if lacking else "Label" if labels else "Test on"
        text = f"{verb} {size}{each} to {aim(question, goal.margin, goal.power)}"
    else:
        text = f"With {size}{each}, expect to {aim(question, margin, power)}"
    return f"{lacking or ''} {text}, at {level_text(question)} confidence.".lstrip()


def _number(value: Any) -> str:
    if isinstance(value, list | tuple):
        return " and ".join(map(_number, value))
    if value is None:
        return "none"
    return value if isinstance(value, str) else f"{value:,.4g}" if abs(value) < 1e4 else f"{value:,.0f}"


def assumptions(question: Question, layout: Layout, whole: Whole) -> dict[str, str]:
    stated, forecast, clustering = question.stated, question.forecast, question.forecast.clustering
    found = {}
    if question.pilot is not None:
        found["pilot"] = question.pilot.description(stated.nouns)
        if followed := question.followed:
            found |= {"horizon": _number(followed.horizon), _NAMES["censoring"]: f"{followed.censoring:.2g}"}
        found[f"expected {subject(question)[4:]}"] = _number(forecast.row.value)
    for name in ("expected", *OF_THE_ROWS, "at_risk", "cohort", "rates", "errors", "share"):
        given = getattr(stated, name, None) if name in question.basis or name == "share" else None
        if name == "risks" and isinstance(given, list):
            given = f"{len(given):,} stated risks"
        taken = question.basis.get(name)
        if name == "expected" and given is not None:
            found[f"expected {forecast.metric.title}"] = _number(given)
        elif name == "prevalence" and given is not None and question.followed:
            found["risk by the horizon"] = _number(given)
        elif given is not None or taken:
            both = name == "risks" and given is not None
            found[_NAMES.get(name, name)] = f"{given}, from {taken}" if both else taken or _number(given)
    if question.guessed:
        found[question.guessed.name] = (
            f"not given, so taken as {question.guessed.harshest:.3g}, the least favourable value considered"
        )
    if whole.clusters:
        found["rows per cluster"] = _with_cv(layout.cluster_size, clustering.size_cv * (layout.cluster_size > 1))
        if clustering.weighting:
            found["weights"] = f"the same for every {stated.nouns.cluster}"
        found["ICC of a row's contribution"] = f"{clustering.icc:.3g}"
        if stated.cluster_label:
            found["outcome"] = f"the same for all of one {stated.nouns.cluster}'s rows"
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
    assumed = "; ".join(
        f"{assumption_title(name, binding.stated.nouns)}: {value.split(';')[0]}" for name, value in stated.items()
    )
    own = "the interval that will be reported"
    own += "" if "rows" in stated else ", with its t value for the effective number of independent units"
    bases = listed(
        dict.fromkeys(textbook.source_of(each.forecast.method, each.forecast.row) or own for each in questions)
    )
    return " ".join(
        [
            f"The test set will hold {size}{'' if forecast.paired else ' for each model'}, to {purpose}.{binds}",
            f"The assumptions were as follows ({assumed}).",
            f"The calculation, in testsize {__version__}, was based on {bases}.",
            *extra,
        ]
    )
