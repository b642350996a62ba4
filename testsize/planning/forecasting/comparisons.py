"""The difference between two models, from what is assumed of each and of how they go together."""

import math
from dataclasses import replace

from testsize.errors import InputError
from testsize.metrics import Metric
from testsize.metrics.expected.assumed import Assumed
from testsize.metrics.expected.contribution import Contribution, slopes

# With nothing said of how the models go together, a plan shows the sizes between these correlations.
CORRELATIONS = (0.9, 0.0)


def disagreement_range(first: float, second: float) -> tuple[float, float]:
    return abs(first - second), min(first + second, 2 - first - second)


def extremes(metric: Metric, first: float, second: float) -> tuple[str, tuple[float, float]]:
    """The argument that links the models, with its kindest and its harshest value."""
    if metric.counts_disagreements:
        least, most = disagreement_range(first, second)
        return "disagreement", (least or most / 10, most)
    return "correlation", CORRELATIONS


def difference(
    metric: Metric, first: Contribution, second: Contribution, assumed: Assumed, paired: bool
) -> Contribution:
    value, product = first.value - second.value, math.sqrt(first.variance * second.variance)
    kept = Contribution(
        value,
        first.variance + second.variance,
        kurtosis=max(first.kurtosis, 3.0),
        unevenness=first.unevenness,
        long_tailed=first.long_tailed,
    )
    if not paired:
        return replace(kept, second_order=first.second_order + second.second_order)
    if "disagreement" in assumed and "correlation" in assumed:
        raise InputError("disagreement and correlation say the same thing in two ways. Give one of them.")
    if "disagreement" in assumed and not metric.counts_disagreements:
        raise InputError(
            f"disagreement is for accuracy, sensitivity and specificity. For {metric.name}, give correlation."
        )
    if not metric.counts_disagreements:
        correlation = assumed.need("correlation", -1, 1)
        return replace(
            kept,
            variance=kept.variance - 2 * correlation * product,
            second_order=(first.second_order + second.second_order) * (1 - correlation),
        )
    share, (least, most) = first.parts[0].share, disagreement_range(first.value, second.value)
    if "disagreement" in assumed:
        disagreement, source = assumed.need("disagreement", 0, 1), "disagreement is"
    else:
        disagreement = (kept.variance - 2 * assumed.need("correlation", -1, 1) * product) * share + value**2
        source = "this correlation makes it"
    if not least - 1e-9 <= disagreement <= most + 1e-9:
        raise InputError(
            f"Models with {metric.title} {first.value:g} and {second.value:g} disagree on {least:.3g} to {most:.3g} "
            f"of the rows that count, but {source} {disagreement:.3g}. Correct it, or expected."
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
