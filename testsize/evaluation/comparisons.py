"""Several models against a baseline."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from testsize.evaluation.findings import Finding, Slice
from testsize.evaluation.slices import ModelOnStudy
from testsize.inputs.options import choice
from testsize.intervals.estimation import attempt, estimate_difference, noninferiority_side
from testsize.intervals.multiplicity import holm
from testsize.intervals.result import Comparison, Undefined
from testsize.intervals.settings import BINOMIAL_METHODS, Settings
from testsize.metrics import Metric, canonical_name
from testsize.support.errors import InputError
from testsize.support.messages import Message, Option
from testsize.support.progress import tracked


def checked_baseline(baseline: str | None, names: Sequence[str], noninferiority: object) -> str | None:
    if len(names) > 1:
        return names[-1] if baseline is None else choice("baseline", baseline, names)
    if baseline is not None or noninferiority is not None:
        raise InputError(
            Option("baseline"),
            " and ",
            Option("noninferiority"),
            " are for comparing models. Give two or more predictions.",
        )
    return None


def checked_margins(
    noninferiority: float | Mapping[str, float] | None, metrics: Sequence[Metric], settings: Settings
) -> dict[str, tuple[float, str]]:
    """Each metric's non-inferiority margin and good direction."""
    if noninferiority is None:
        return {}
    by_name = {metric.name: metric for metric in metrics}
    given = noninferiority if isinstance(noninferiority, Mapping) else {metrics[0].name: noninferiority}
    margins = {
        choice(
            Message("The metric in ", Option("noninferiority")),
            name if name in by_name else canonical_name(name),
            by_name,
        ): margin
        for name, margin in given.items()
    }
    return {
        name: (margin, noninferiority_side(by_name[name], margin, settings.alternative))
        for name, margin in margins.items()
    }


def against_baseline(
    models: Sequence[ModelOnStudy], baseline: str, margins: Mapping[str, tuple[float, str]]
) -> list[Finding]:
    """Each other model minus the baseline. Holm's adjustment runs over the models, within each metric."""
    base = next(model for model in models if model.name == baseline)
    study, settings, whole = base.study, base.settings, Slice.of(base.study)
    found: dict[str, list[Finding]] = {model.name: [] for model in models if model is not base}
    method = "auto" if settings.method in BINOMIAL_METHODS else settings.method
    for metric in tracked(base.metrics, len(base.metrics), "Comparisons"):
        margin, side = margins.get(metric.name, (None, settings.alternative))
        own = replace(settings, method=method, alternative=side, design_effect=False)
        others = [model for model in models if model is not base]
        results = [
            attempt(estimate_difference, metric, study, own, (each.place, base.place), margin) for each in others
        ]
        for model, result in zip(others, _holm(results), strict=True):
            found[model.name].append(model.finding(whole, metric, result, minus_model=baseline))
    return [finding for findings in found.values() for finding in findings]


def _holm(results: list[Comparison | Undefined]) -> list[Comparison | Undefined]:
    tested = [each for each in results if isinstance(each, Comparison)]
    if len(tested) < 2:
        return results
    own, of_zero = (
        iter(holm(np.array([getattr(each, name) for each in tested])).tolist())
        for name in ("p_value", "p_no_difference")
    )
    return [
        replace(each, p_adjusted=next(own), p_no_difference=next(of_zero)) if isinstance(each, Comparison) else each
        for each in results
    ]
