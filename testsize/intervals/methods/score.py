"""The default method, for one model or a difference: a summary of the sampling distribution, and its limits."""

import math
from functools import partial

from testsize.intervals import record
from testsize.intervals.design import Spread
from testsize.intervals.inference import Inference, Solution
from testsize.intervals.limits import limits, p_value, working_df
from testsize.metrics.estimands import Paired
from testsize.metrics.horizon import has_estimated_weights
from testsize.support.errors import UndefinedMetricError
from testsize.support.messages import Message, Option


def solve(inference: Inference, spread: Spread, bootstrap_se: float | None = None) -> Solution:
    """On the jackknife's standard error, or on the bootstrap's in its place."""
    statistic, study = inference.statistic, inference.study
    if not math.isfinite(spread.se):
        raise UndefinedMetricError(
            "it has no value without one of the units. It needs more.", estimate=statistic.estimate
        )
    summary, se, method = inference.summary(spread), spread.se, "jackknife"
    steps = {"row_variance"} if summary.se > se * (1 + 1e-9) and study.clustered else set()
    if bootstrap_se is not None:
        summary, se, method = summary.scaled(bootstrap_se / se if se > 0 else 1.0), bootstrap_se, "bootstrap"
    low, high, shaped = limits(summary, inference.settings.tail)
    df, steps = working_df(summary), steps | shaped
    binomial = bootstrap_se is None and inference.is_binomial and not spread.drifts
    if binomial and len(summary.parts) < 2:
        df, method = math.inf, "wilson"
    else:
        happened = {
            method: True,
            "censoring": has_estimated_weights(statistic),
            "two_way": len(inference.statistics) > 1,
            "serial": spread.drifts,
            "effective_size": "wilson" in steps and not binomial,
        }
        steps |= {step for step, did in happened.items() if did}
    ordered = record.in_order(steps)
    test = partial(p_value, summary) if isinstance(statistic, Paired) else None
    words = record.description(ordered, study.clustered)
    return Solution(
        (low, high), se, df, method, words, test, steps=ordered, notes=_notes(inference, steps), summary=summary
    )


def _notes(inference: Inference, steps: set[str]) -> list[str]:
    notes, nouns = [], inference.study.nouns
    if "row_variance" in steps:
        notes.append(
            f"The {nouns.clusters} agree more closely than chance allows, so the variation between rows is used too."
        )
    if inference.study.clustered:
        information = inference.statistic.information
        if (share := information.max() / information.sum()) > 0.5 + 1e-9 and len(information) > 2:
            notes.append(
                Message(
                    f"The {nouns.cluster} {inference.study.unit_label(int(information.argmax()))!r} holds {share:.0%} "
                    "of the information, and so dominates the result. ",
                    Option("unit", "cluster"),
                    f" weights {nouns.clusters} equally.",
                )
            )
    return notes
