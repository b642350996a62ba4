"""Several models against a baseline."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from testsize.errors import InputError
from testsize.inputs.options import choice
from testsize.intervals.estimation import attempt, estimate_difference, noninferiority_side
from testsize.intervals.result import Comparison, Undefined
from testsize.intervals.settings import BINOMIAL_METHODS, Settings
from testsize.intervals.study import Study
from testsize.metrics import Metric, canonical_name
from testsize.progress import tracked


def checked_baseline(baseline: str | None, names: Sequence[str], noninferiority: object) -> str | None:
    if len(names) > 1:
        return names[-1] if baseline is None else choice("baseline", baseline, names)
    if baseline is not None or noninferiority is not None:
        raise InputError("baseline and noninferiority are for comparing models. Give two or more predictions.")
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
        choice("noninferiority's metric", name if name in by_name else canonical_name(name), by_name): margin
        for name, margin in given.items()
    }
    return {
        name: (margin, noninferiority_side(by_name[name], margin, settings.alternative))
        for name, margin in margins.items()
    }


def against_baseline(
    metrics: Sequence[Metric],
    study: Study,
    settings: Settings,
    names: Sequence[str],
    baseline: str,
    margins: Mapping[str, tuple[float, str]],
) -> dict[str, dict[str, Comparison | Undefined]]:
    """Each other model minus the baseline. Holm's adjustment runs over the models, within each metric."""
    found: dict[str, dict[str, Comparison | Undefined]] = {name: {} for name in names if name != baseline}
    method = "auto" if settings.method in BINOMIAL_METHODS else settings.method
    for metric in tracked(metrics, len(metrics), "Comparisons"):
        margin, side = margins.get(metric.name, (None, settings.alternative))
        own = replace(settings, method=method, alternative=side, design_effect=False)
        for name, row in found.items():
            models = names.index(name), names.index(baseline)
            row[metric.name] = attempt(estimate_difference, metric, study, own, models, margin)
        tested = {name: each for name, row in found.items() if isinstance(each := row[metric.name], Comparison)}
        if len(tested) > 1:
            from statsmodels.stats.multitest import multipletests

            adjusted = multipletests([each.p_value for each in tested.values()], method="holm")[1]
            for (name, each), p_value in zip(tested.items(), adjusted, strict=True):
                found[name][metric.name] = replace(each, p_adjusted=float(p_value))
    return found
