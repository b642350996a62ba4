"""Several thresholds in one report."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from testsize.evaluation.curves import MOST_CURVES, curve_names
from testsize.evaluation.findings import THRESHOLD, Finding, Slice
from testsize.evaluation.slices import ModelOnStudy
from testsize.inputs.options import number
from testsize.inputs.outcomes import Binary
from testsize.intervals.estimation import attempt, estimate
from testsize.intervals.study import Study
from testsize.support.errors import InputError
from testsize.support.messages import Option
from testsize.support.wording import counted

MOST_THRESHOLDS = 200


def listed_thresholds(given: Any, name: str) -> list[Any]:
    """An option that takes one threshold or several, as a list without repeats."""
    found = [] if given is None else list(dict.fromkeys(given)) if np.ndim(given) == 1 else [given]
    if len(found) > MOST_THRESHOLDS or (given is not None and not found):
        raise InputError(
            Option(name), f" takes 1 to {MOST_THRESHOLDS} thresholds, not {counted(len(found), 'threshold')}."
        )
    return found


def checked_risks(given: Any, study: Study) -> tuple[float, ...]:
    """The decision curve's thresholds, in order."""
    risks = sorted(
        number("decision_thresholds", each, 0, 1) for each in listed_thresholds(given, "decision_thresholds")
    )
    if risks and not all("decision" in sample.curves for sample in study.samples):
        raise InputError(
            Option("decision_thresholds"), " is for predicted risks of an outcome with both classes. Leave it out."
        )
    if risks and not curve_names(study):
        raise InputError(
            f"Decision curves are for the pooled rows of up to {MOST_CURVES} models. Leave out ",
            Option("decision_thresholds"),
            ", and for net_benefit at those risks give them as ",
            Option("threshold"),
            ".",
        )
    return tuple(risks)


def by_thresholds(model: ModelOnStudy, thresholds: Sequence[Any]) -> Iterator[Finding]:
    """The metrics of predicted classes at each threshold, if there are several."""
    if len(thresholds) < 2:
        return
    metrics, sample = [metric for metric in model.metrics if metric.takes_threshold], model.study.samples[model.place]
    if not metrics or not isinstance(sample, Binary) or sample.prediction == "labels":
        raise InputError(
            "Several thresholds need scores, and a metric such as sensitivity. Give ",
            Option("threshold"),
            " one value.",
        )
    settings = replace(model.settings, design_effect=False)
    for threshold in thresholds:
        called = sample.read_at(threshold, model.name)
        study, part = model.study.with_samples(called), Slice.of(model.study, THRESHOLD, f"{called.threshold:.12g}")
        for metric in metrics:
            yield model.finding(part, metric, attempt(estimate, metric, study, settings))
