"""A calibrated model's distribution of risks, on a grid for quadrature."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from scipy.special import expit, log_expit, logit, ndtri

from testsize.inputs.options import number
from testsize.support.arrays import Floats, dot
from testsize.support.errors import InputError
from testsize.support.messages import Message, Option

NODES = 481
MOST_RISKS = 2000  # a longer list, or another distribution, is kept as this many of its quantiles
_FAMILY = re.compile(r"\s*(beta|logit[_-]normal)\s*\(([^,]+),([^,]+)\)\s*", re.IGNORECASE)
_FORMS = 'Give "beta(1.33, 1.75)", "logit_normal(-1.75, 1.5)", a SciPy distribution, or a list of predicted risks.'


@dataclass(frozen=True, eq=False)
class Risks:
    """A calibrated model's log odds, in rising order, with the share of rows at each."""

    log_odds: Floats
    weight: Floats
    step: float = 0.0  # between the nodes of a continuous distribution

    @cached_property
    def risk(self) -> Floats:
        return np.asarray(expit(self.log_odds))

    @cached_property
    def joint(self) -> Floats:
        """The share of all rows at each node that are non-events, and events."""
        return np.array([self.weight * expit(-self.log_odds), self.weight * self.risk])

    @cached_property
    def prevalence(self) -> float:
        return float(self.joint[1].sum())

    @cached_property
    def below(self) -> Floats:
        """The share of each class that scores under each node, with ties as halves."""
        return np.asarray((self.joint.cumsum(axis=1) - self.joint / 2) / self.joint.sum(axis=1, keepdims=True))

    @cached_property
    def auc(self) -> float:
        return dot(self.joint[1], self.below[0]) / self.prevalence

    def accuracies(self, threshold: float) -> tuple[float, float]:
        """Sensitivity and specificity."""
        gap = self.log_odds - logit(threshold)
        called = np.clip(gap / self.step + 0.5, 0, 1) if self.step else 1.0 * (gap >= 0)
        return dot(self.joint[1], called) / self.prevalence, 1 - dot(self.joint[0], called) / (1 - self.prevalence)


@lru_cache(maxsize=64)
def binormal_risks(auc: float, prevalence: float) -> Risks:
    """Log odds that are normal in each class. Calibration fixes their means and their common variance."""
    variance = 2 * float(ndtri(auc)) ** 2
    reach = variance / 2 + 8 * math.sqrt(variance)
    offsets = np.linspace(-reach, reach, NODES)
    density = np.exp(-((offsets - variance / 2) ** 2) / (2 * variance))
    return _on_grid(offsets + logit(prevalence), prevalence * density + (1 - prevalence) * density[::-1])


def _on_grid(log_odds: Floats, density: Floats) -> Risks:
    return Risks(log_odds, density / density.sum(), float(log_odds[1] - log_odds[0]))


def plain_risks(risks: Any) -> str | list[float]:
    """`risks` as text or a list, which JSON can hold and which gives the same plan again."""
    if isinstance(risks, str):
        return risks
    if hasattr(risks, "ppf"):
        if getattr(getattr(risks, "dist", None), "name", "") == "beta" and tuple(risks.support()) == (0, 1):
            shapes = dict(zip("ab", risks.args, strict=False)) | risks.kwds
            return f"beta({float(shapes['a'])!r}, {float(shapes['b'])!r})"
        risks = risks.ppf((np.arange(MOST_RISKS) + 0.5) / MOST_RISKS)
    try:
        values = np.asarray(risks, dtype=float)
    except (TypeError, ValueError):
        raise InputError(Option("risks"), f" cannot be read as numbers. {_FORMS}") from None
    if values.ndim != 1 or len(values) < 10:
        raise InputError(Option("risks"), f" must describe a distribution, which takes at least 10 values. {_FORMS}")
    if outside := len(values) - int(np.count_nonzero((values > 0) & (values < 1))):
        raise InputError(
            Option("risks"), f" must lie between 0 and 1, and {outside:,} of {len(values):,} do not. {_FORMS}"
        )
    if len(values) > MOST_RISKS:
        values = np.quantile(values, (np.arange(MOST_RISKS) + 0.5) / MOST_RISKS)
    return [float(value) for value in np.sort(values)]


@lru_cache(maxsize=16)
def read_risks(risks: str | tuple[float, ...]) -> Risks:
    if not isinstance(risks, str):
        values, counts = np.unique(risks, return_counts=True)
        return Risks(logit(values), counts / counts.sum())
    try:
        family, *texts = (_FAMILY.findall(risks) or [()])[0]
        first, second = map(float, texts)
    except ValueError:
        raise InputError(Option("risks"), f" cannot be read from {risks!r}. {_FORMS}") from None
    if family.lower() != "beta":
        mean, sd = (
            number(Message("The mean in ", Option("risks")), first, -20, 20),
            number(Message("The SD in ", Option("risks")), second, 1e-3, 20),
        )
        z = np.linspace(-8, 8, NODES)
        return _on_grid(mean + sd * z, np.exp(-z * z / 2))
    a, b = (
        number(Message("Each shape in ", Option("risks")), shape, 0.05, 1e6, closed=True) for shape in (first, second)
    )
    mode, sd = math.log(a / b), math.sqrt(1 / a + 1 / b)
    log_odds = np.linspace(mode - 6 * sd - 12 / a, mode + 6 * sd + 12 / b, NODES)
    log_density = a * log_expit(log_odds) + b * log_expit(-log_odds)
    return _on_grid(log_odds, np.exp(log_density - log_density.max()))
