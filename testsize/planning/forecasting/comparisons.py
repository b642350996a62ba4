"""The difference between two models, from what is assumed of each and of how they go together."""

import math
from dataclasses import replace
from typing import NamedTuple

from testsize.metrics import Metric
from testsize.metrics.expected.assumptions import basis_of
from testsize.metrics.expected.contribution import Contribution, slopes
from testsize.support.errors import InputError
from testsize.support.messages import Message, Option

# With nothing said of how the models go together, a plan shows the sizes between these correlations.
CORRELATIONS = (0.9, 0.0)


class Guess(NamedTuple):
    """The argument that links two models, and the values that it might have."""

    name: str
    kindest: float
    harshest: float


def disagreement_range(first: float, second: float) -> tuple[float, float]:
    return abs(first - second), min(first + second, 2 - (first + second))


def guess(metric: Metric, first: Contribution, second: Contribution) -> Guess:
    if metric.counts_disagreements and first.is_proportion:
        least, most = disagreement_range(first.value, second.value)
        return Guess("disagreement", least or most / 10, most)
    return Guess("correlation", *CORRELATIONS)


def unpaired(first: Contribution, second: Contribution) -> Contribution:
    variance = first.variance + second.variance
    shares = first.variance / variance, second.variance / variance
    return Contribution(
        first.value - second.value,
        variance,
        skewness=first.skewness * shares[0] ** 1.5 - second.skewness * shares[1] ** 1.5,
        kurtosis=max(first.kurtosis * shares[0] + second.kurtosis * shares[1], 3.0),
        second_order=first.second_order + second.second_order,
        information_cv2=(first.information_cv2 + second.information_cv2) / 2,
        tail=first.tail,
        near_threshold=first.near_threshold,
        basis=basis_of("paired") | second.basis | first.basis,
    )


def paired(
    metric: Metric, first: Contribution, second: Contribution, disagreement: float | None, correlation: float | None
) -> Contribution:
    """From one of `disagreement` and `correlation`."""
    if disagreement is not None and correlation is not None:
        raise InputError(
            Option("disagreement"), " and ", Option("correlation"), " say the same thing in two ways. Give one of them."
        )
    counted = metric.counts_disagreements and first.is_proportion
    if disagreement is not None and not counted:
        raise InputError(
            Option("disagreement"),
            f" is for accuracy, sensitivity and specificity at a set threshold. For {metric.name}, give ",
            Option("correlation"),
            ".",
        )
    kept, correlation = unpaired(first, second), correlation or 0.0
    kept = replace(
        kept,
        variance=kept.variance - 2 * correlation * math.sqrt(first.variance * second.variance),
        second_order=kept.second_order * (1 - correlation),
        basis=kept.basis | basis_of("disagreement", "correlation"),
    )
    if not counted:
        return kept
    value, share, (least, most) = kept.value, first.parts[0].share, disagreement_range(first.value, second.value)
    source = Message(Option("disagreement"), " is") if disagreement else Message(Option("correlation"), " makes it")
    disagreement = disagreement or kept.variance * share + value**2
    if not least - 1e-9 <= disagreement <= most + 1e-9:
        raise InputError(
            f"Models with {metric.title} {first.value:g} and {second.value:g} disagree on {least:.3g} to {most:.3g} of "
            "the rows that count, but ",
            source,
            f" {disagreement:.3g}. Correct it, or ",
            Option("expected"),
            ".",
        )
    variance, third = disagreement - value**2, value * (1 - 3 * disagreement + 2 * value**2)
    fourth = disagreement * (1 + 6 * value**2) - 4 * value**2 - 3 * value**4
    return replace(
        kept,
        variance=variance / share,
        skewness=third / (variance**1.5 * math.sqrt(share)),
        kurtosis=fourth / (variance**2 * share),
    )


def step_of(*models: Contribution) -> float:
    """How far one row can move a metric of counts, times the number of rows."""
    steps = [
        abs(slope) / part.share
        for model in models
        for slope, part in zip(slopes(model.combine, [part.rate for part in model.parts]), model.parts, strict=True)
    ]
    return max(steps, default=0.0)
