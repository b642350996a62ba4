"""The `interval` or `compare` call that a plan was sized for."""

import math

from testsize.planning.forecasting import textbook
from testsize.planning.layout import Whole
from testsize.planning.questions import Question


def sized_for(question: Question, whole: Whole) -> str:
    forecast, goal, stated = question.forecast, question.goal, question.options
    if question.stated.looks:
        return _in_batches(question, whole)
    options = ["cluster=site"] if whole.sites else ["cluster=cluster"] if whole.clusters else []
    if options == ["cluster=cluster"] and question.pilot and (block := question.pilot.block):
        options = ["time=time", f'block="{block}"']
    if question.followed:
        options = [*question.followed.in_a_call("follow_up"), *options]
    if forecast.clustering.strata > 1:
        options.append("site=site")
    if question.threshold is not None:
        options.append(f"threshold={question.threshold!r}")
    if forecast.metric.takes_threshold and (point := stated["operating_point"]):
        options.append(f"at_{point.rate}={point.level!r}")
    if forecast.metric.of_scores and any(map(math.isfinite, stated["bounds"] or ())):
        ends = (f'float("{end}")' if math.isinf(end) else f"{end:g}" for end in stated["bounds"])
        options.append(f"bounds=({', '.join(ends)})")
    if question.pilot:
        options += [
            f"{name}={stated[name]}" for name in ("clip", "prevalence", "sample_weight", "unit") if stated[name]
        ]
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

    outcome, values = ([], "scores") if forecast.metric.of_scores else (["y"], "pred")
    if forecast.metric.of_ratios:
        outcome, values = [], "numerators"
        options.insert(0, "denominator=denominators" if forecast.models and forecast.paired else "denominators")
    if not forecast.models:
        return written("interval", *outcome, values)
    if forecast.paired:
        return written("compare", *outcome, f"{values}_a", f"{values}_b")
    return "\n".join(written("interval", *(f"{column}_{model}" for column in (*outcome, values))) for model in "ab")


def _in_batches(question: Question, whole: Whole) -> str:
    """The manifest carries the metric, the threshold, the bound and each look's level."""
    forecast, unit = question.forecast, '"site"' if whole.sites else '"cluster"' if whole.clusters else "None"
    columns = '["a", "b"]' if forecast.models else '"score"' if forecast.metric.of_scores else '"pred"'
    scored = f"y={columns}" if forecast.metric.of_scores else f'y="y", pred={columns}'
    if question.followed:
        scored = ", ".join([scored, *question.followed.in_a_call('"follow_up"')])
    method = "" if forecast.method == "auto" else f', method="{textbook.METHODS[forecast.method][1]}"'
    if forecast.metric.takes_threshold and (point := question.options["operating_point"]):
        method += f", at_{point.rate}={point.level!r}"
    kept = f"{'site' if whole.sites else 'cluster'}={unit}"
    return (
        f'parts = ts.split(table, test=plan, {kept}, id="id", manifest="lock.json")\n'
        f'ts.evaluate(table[parts.test], {scored}, cluster={unit}{method}, manifest="lock.json")  # after each batch'
    )
