"""Published planning formulas, by name, to reproduce other tools."""

import math
from dataclasses import replace

from scipy.special import betaincinv, ndtri

from testsize.intervals import limits as engine
from testsize.intervals.summary import Pair, proportion
from testsize.metrics import Metric
from testsize.metrics.expected.contribution import Calls, Contribution
from testsize.planning.forecasting.sampling import Sampling
from testsize.planning.layout import Layout
from testsize.support.errors import InputError
from testsize.support.messages import Option
from testsize.support.wording import listed

# What each is called in a methods paragraph, and the method of `interval` that comes nearest to it.
METHODS = {
    "auto": ("", "auto"),
    "wald": ("the Wald formula", "wald"),
    "wilson": ("Wilson's score interval", "wilson"),
    "exact": ("the Clopper-Pearson interval", "exact"),
    "riley": ("the criteria of Riley et al. (2021, doi:10.1002/sim.9025)", "wald"),
    "binormal": ("the binormal variance", "delong"),
    "newcombe": ("Newcombe's (2006) variance", "delong"),
    "hanley_mcneil": ("Hanley and McNeil's (1982) variance", "delong"),
    "obuchowski": ("Obuchowski's variance", "delong"),
    "delong": ("DeLong's variance", "delong"),
}
RILEY_METRICS = ("oe_ratio", "calibration_slope", "calibration_intercept", "auc", "net_benefit", "r2")


def source_of(method: str, row: Contribution) -> str:
    """What the method is called in a methods paragraph."""
    if method == "riley" and "r2" in row.basis:
        return "the criteria of Archer et al. (2021, doi:10.1002/sim.8766)"
    return METHODS[method][0]


def check_method(method: str, metric: Metric, row: Contribution, *, compared: bool, pilot: bool) -> None:
    suited = ["auto", "wald"]
    if row.is_proportion and not compared:
        suited += ["wilson", "exact"]
    if metric.name in RILEY_METRICS and not pilot:
        suited.append("riley")
    if metric.name == "auc":
        suited += ["delong", "obuchowski"] if pilot else ["binormal", "newcombe", "hanley_mcneil", "obuchowski"]
    if method not in suited or (method == "obuchowski" and pilot != compared):
        others = listed((Option("method", name) for name in suited if name != method), last="or", most=10)
        raise InputError(
            Option("method", method), f" has no formula for this plan for {metric.name}. Use ", others, "."
        )


def limits(
    method: str, metric: Metric, row: Contribution, estimate: float, sampling: Sampling, layout: Layout, tail: float
) -> Pair:
    """Those that the named method plans for."""
    z = engine.critical(tail)
    if method in ("wilson", "exact"):
        size = layout.rows * row.parts[0].share / sampling.design_effect
        if layout.clustered:  # Korn and Graubard's effective size
            size *= (z / engine.critical(tail, layout.units - 1)) ** 2
        if method == "wilson":
            return engine.limits(proportion(estimate, size), tail)[:2]
        hits, misses = estimate * size, (1 - estimate) * size
        return float(betaincinv(hits, misses + 1, tail)), float(betaincinv(hits + 1, misses, 1 - tail))
    if method == "riley" and metric.name == "oe_ratio":
        ratio = math.exp(min(z * sampling.se / estimate, 100))
        return estimate / ratio, estimate * ratio
    t_test = method == "wald" and row.tail and not metric.takes_threshold and not layout.clustered
    half = (engine.critical(tail, layout.rows - 1) if t_test else z) * sampling.se
    return estimate - half, estimate + half


def restated(method: str, metric: Metric, row: Contribution, prevalence: float | None) -> Contribution:
    """`row` with the named method's variance."""
    if row.growth is not None or method == "binormal":  # the large-sample variance alone
        return replace(row, second_order=0.0)
    if metric.name == "auc" and prevalence and method in ("riley", "newcombe", "hanley_mcneil", "obuchowski"):
        return _auc(method, row, prevalence)
    if method == "riley" and metric.name == "calibration_slope":  # Archer et al. divide by one row fewer
        return replace(row, second_order=row.variance)
    if method != "riley" or prevalence is None:
        return row
    if metric.name == "oe_ratio":
        return replace(row, variance=row.value**2 * (1 - prevalence) / prevalence)
    return (
        replace(row, variance=_standardised_net_benefit(row.model) * prevalence**2)
        if isinstance(row.model, Calls)
        else row
    )


def _auc(method: str, row: Contribution, prevalence: float) -> Contribution:
    auc, pairs = row.value, prevalence * (1 - prevalence)
    if method == "obuchowski":
        return replace(row, variance=obuchowski(auc, prevalence), second_order=0.0)
    spread = auc * (1 - auc)
    of_non_events, of_events = spread * (1 - auc) / (2 - auc), spread * auc / (1 + auc)
    weight = prevalence if method == "hanley_mcneil" else 0.5
    variance = (weight * of_non_events + (1 - weight) * of_events) / pairs
    return replace(row, variance=variance, second_order=(spread - of_non_events - of_events) / pairs)


def obuchowski(auc: float, prevalence: float) -> float:
    """Rows times the variance of an AUC, in Obuchowski's approximation, with its published constants."""
    square = (1.414 * float(ndtri(auc))) ** 2
    return 0.0099 * math.exp(-square / 2) * ((5 * square + 8) / prevalence + (square + 8) / (1 - prevalence))


def _standardised_net_benefit(calls: Calls) -> float:
    sensitivity, specificity, prevalence = calls.sensitivity, calls.specificity, calls.prevalence
    weight = (1 - prevalence) / prevalence * calls.threshold / (1 - calls.threshold)
    false_positives = specificity * (1 - specificity) + (1 - specificity) ** 2 / prevalence
    return sensitivity * (1 - sensitivity) / prevalence + weight**2 * false_positives / (1 - prevalence)
