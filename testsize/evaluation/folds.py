"""What changes in a report when its predictions are out-of-fold."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from testsize.evaluation.findings import OVERALL, Finding
from testsize.inputs.outcomes import Sample
from testsize.intervals.design import finite_deviations
from testsize.intervals.inference import can_refit
from testsize.intervals.result import Interval
from testsize.intervals.sites.result import ABOUT_OTHER_SITES
from testsize.intervals.study import Study
from testsize.metrics import METRICS, Metric
from testsize.metrics.estimands import statistic_of
from testsize.support.errors import InputError, UndefinedMetricError
from testsize.support.messages import Option
from testsize.support.wording import counted, rounded

DRAWS = 20_000
SAME_AUC = 0.02


class RefittedFolds(str):
    """The name of a column of folds, with predictions from models that each lack a second fold too."""

    refits: Sequence[Sequence[Any]] = ()  # for each such fold, each model's


@dataclass(frozen=True)
class Optimism:
    """How much the best of several models is flattered by being chosen on the folds that score it.

    Attributes
    ----------
    model, metric
        The best model, and the metric by which it is best.
    amount, if_equal
        The optimism if the models truly differ as they seem to, and if they are all equally good.
    """

    model: str
    metric: str
    amount: float
    if_equal: float

    def __str__(self) -> str:
        if_equal = rounded(self.if_equal, self.if_equal)
        amount = f"about {rounded(self.amount, self.if_equal)}" if self.amount > self.if_equal / 20 else "nearly 0"
        return (
            f"{self.model!r} has the best {self.metric}, but choosing it by these same folds gives it an optimism of "
            f"{amount}, or {if_equal} if the models are equally good. Its interval does not allow for that. To "
            "measure the choice too, cross-validate one search over all the models."
        )


def procedure_statements(statements: Mapping[str, str], study: Study) -> dict[str, str]:
    """A fixed model's statements, reworded for a procedure."""
    assert study.scored is not None and study.scored.folded is not None
    amount = counted(study.design.units.count, study.unit_noun)
    others = f"other {study.nouns.sites}"
    trained = others if study.scored.folded.by_site else f"{amount} like these"
    lead = f"a procedure trained on {trained}, not a fixed model: "
    first, *about_sites = statements
    found = {claim: f"{statements[claim]}, for a procedure trained on {others}" for claim in about_sites}
    return {first: lead + statements[first].replace("this fixed model's", "its"), **found}


def site_claim(claim: str | None, study: Study) -> str | None:
    """Folds that leave out sites are about other sites, and no other folds are."""
    if study.site is None or study.scored is None or study.scored.folded is None:
        return claim
    if study.scored.folded.by_site:
        return claim or "average_site"
    if claim in ABOUT_OTHER_SITES:
        raise InputError(
            Option("claim", claim),
            " needs folds that leave out whole sites, and here each model was trained on the sites that it predicted. "
            "Cross-validate again with ",
            Option("folds", "site"),
            ", or leave out ",
            Option("claim"),
            ".",
        )
    return claim


def optimism(metric: Metric, study: Study, findings: Sequence[Finding]) -> Optimism | None:
    """The mean error of whichever model comes first, when the estimates are drawn again from their joint spread."""
    found = [
        each for each in findings if (each.table, each.metric, each.claim) == (OVERALL, metric.name, findings[0].claim)
    ]
    results = [each.result for each in found if isinstance(each.result, Interval)]
    units = study.design.units
    if study.samples[0].folds is None or not metric.good_side or not can_refit(metric, units.count):
        return None
    if not 1 < len(results) == len(study.samples):
        return None
    deviations = np.array([finite_deviations(statistic_of(metric, sample, units)) for sample in study.samples])
    deviations *= np.sqrt([[each.fold_factor or 1.0] for each in results])
    errors = np.random.default_rng(0).multivariate_normal(
        np.zeros(len(results)), deviations @ deviations.T, DRAWS // 2, method="eigh", check_valid="ignore"
    )
    errors, leads = np.r_[errors, -errors], metric.good_side * np.array([each.estimate for each in results])
    amount, if_equal = errors[np.arange(DRAWS), (leads + errors).argmax(axis=1)].mean(), errors.max(axis=1).mean()
    if not if_equal > 1e-6 * results[0].se:
        return None
    return Optimism(found[int(leads.argmax())].model, metric.title, max(float(amount), 0.0), float(if_equal))


def first_repeat(study: Study) -> Study:
    """For curves, which draw one set of predictions."""
    if study.samples[0].folds is None:
        return study
    return study.with_samples(*(replace(each, folds=each.folds and each.folds.alone()) for each in study.samples))


def ranks_alike(sample: Sample, study: Study) -> bool:
    """Whether a curve through all the folds' scores has about the AUC that the folds have on their own."""
    if sample.folds is None:
        return True
    try:
        own, pooled = (statistic_of(METRICS["auc"], each, study.design.units) for each in (sample, sample.unfolded))
    except UndefinedMetricError:
        return True
    return math.isclose(own.estimate, pooled.estimate, abs_tol=SAME_AUC)
