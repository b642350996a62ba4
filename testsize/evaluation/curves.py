"""Curves with pointwise cluster-aware bands. Each is a few hundred points at most, however many rows there are."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from scipy.special import expit

from testsize.evaluation.folds import first_repeat, ranks_alike
from testsize.inputs.outcomes import Binary, RowScores, Sample
from testsize.intervals.estimation import attempt, estimate
from testsize.intervals.settings import Settings
from testsize.intervals.study import Study
from testsize.metrics import METRICS, Metric, cells, classification
from testsize.metrics.statistic import Statistic
from testsize.metrics.totals import OfRates
from testsize.metrics.units import Units
from testsize.support.arrays import UNBOUNDED, Floats, Ints
from testsize.support.errors import UndefinedMetricError
from testsize.support.results import Result

if TYPE_CHECKING:
    import pandas as pd

LINE_POINTS, BAND_POINTS, HISTOGRAM_BINS = 300, 24, 50
MOST_CURVES = 6
COLUMNS = ("x", "y", "low", "high", "threshold", "treat_all")


@dataclass(frozen=True)
class Curve:
    """One line's points.

    Attributes
    ----------
    x, y, x_is, y_is
        The points, and what each axis shows in words.
    low, high
        The pointwise band. It is given at up to 24 of the points, and is NaN at the others.
    threshold
        At each point, the threshold at which rows are called positive.
    treat_all
        On a decision curve, the net benefit of calling every row positive.
    """

    x_is: str
    y_is: str
    x: Floats
    y: Floats
    low: Floats
    high: Floats
    threshold: Floats | None = None
    treat_all: Floats | None = None


@dataclass(frozen=True)
class Curves(Result):
    """A report's curves as numbers. `curves["roc"]` is the first model's ROC curve.

    Attributes
    ----------
    curves
        Each `Curve`, by model and then by name: "roc", "precision_recall", "calibration" or "decision".
    confidence_level
        The level of their bands.

    Examples
    --------
    >>> import testsize as ts
    >>> curves = ts.evaluate(ts.example(), y="y", pred="p", cluster="donor", decision_thresholds=[0.1, 0.3]).curves
    >>> curves["decision"].y.round(2).tolist()
    [0.22, 0.13]
    """

    confidence_level: float
    curves: Mapping[str, Mapping[str, Curve]]

    def __getitem__(self, name: str) -> Curve:
        """The first model's "roc", "precision_recall", "calibration" or "decision" curve."""
        return next(iter(self.curves.values()))[name]

    def to_frame(self) -> pd.DataFrame:
        """One row for each point of each curve."""
        import pandas as pd

        frames = [
            pd.DataFrame({"model": model, "curve": name} | {key: getattr(curve, key) for key in COLUMNS})
            for model, curves in self.curves.items()
            for name, curve in curves.items()
        ] or [pd.DataFrame(columns=["model", "curve", *COLUMNS])]
        return pd.concat([frame.astype(dict.fromkeys(COLUMNS, float)) for frame in frames], ignore_index=True)


def curve_names(study: Study) -> list[str]:
    """The curves that every model has. They are of pooled rows, and many models' would be slow and unreadable."""
    if len(study.samples) > MOST_CURVES or study.unit == "per_cluster":
        return []
    names = [name for name in study.samples[0].curves if all(name in sample.curves for sample in study.samples)]
    if "roc" in names and not all(ranks_alike(sample, study) for sample in study.samples):
        return [name for name in names if name not in ("roc", "precision_recall")]
    return names


def curve_of(name: str, study: Study, model: int, level: float, thresholds: Sequence[float] = ()) -> Curve:
    """`thresholds` are the decision curve's. Bands are two-sided and by the default method, for any design."""
    study = first_repeat(study)
    settings, sample = Settings(level, design_effect=False), study.samples[model]
    if not isinstance(sample, Binary):
        return _mean_outcome(study, model, settings)
    if name == "decision":
        return _decision(study, sample, settings, np.array(thresholds) if thresholds else _useful_thresholds(study))
    return {"roc": _roc, "precision_recall": _precision_recall, "calibration": _calibration}[name](
        study, sample, settings
    )


class _Point(NamedTuple):
    """What a curve needs of an interval, which would itself keep arrays as long as the table."""

    estimate: float | None
    low: float | None
    high: float | None


def _point(metric: Metric, study: Study, settings: Settings) -> _Point:
    found = attempt(estimate, metric, study, settings)
    return _Point(found.estimate, found.low, found.high)


def _band(count: int, places: Ints, found: Sequence[_Point]) -> tuple[Floats, Floats]:
    band = np.full((2, count), np.nan)
    band[:, places] = np.array([[entry.low for entry in found], [entry.high for entry in found]], dtype=float)
    return band[0], band[1]


def _cut_offs(sample: Binary) -> tuple[Floats, Floats, Floats, Floats]:
    """At each distinct score, downwards: the score, sensitivity, the false positive rate and precision."""
    from testsize.metrics.ranking import Ranking  # it loads numba, which a report on scores does without

    ranking = sample.keep(Ranking)
    last, weight = np.flatnonzero(~ranking.tied), np.broadcast_to(ranking.weight, len(sample))
    # Each class is summed alone, so that a step in one leaves no rounding error in the other.
    hits, alarms = (np.cumsum(weight * rows)[last] for rows in (ranking.event, ~ranking.event))
    return sample.pred[ranking.order[last]], hits / ranking.events, alarms / ranking.non_events, hits / (hits + alarms)


def _spaced(distance: Floats) -> tuple[Ints, Ints]:
    """The places of a line's points, evenly spaced along a rising `distance`; and those among them with a band."""
    line, band = (
        np.searchsorted(distance, np.linspace(distance[0], distance[-1], count)).clip(max=len(distance) - 1)
        for count in (LINE_POINTS, BAND_POINTS)
    )
    line = np.union1d(line, band)
    return line, np.searchsorted(line, np.unique(band))


def _height(axes: Sequence[classification.Builder], x: Floats, y: Floats, sample: Binary, units: Units) -> Statistic:
    """The height of a curve at a fixed x. A threshold's x is uncertain too, and moves the height along the curve."""
    height, position = (build(sample, units) for build in axes)

    def moved(up: Any, across: Any) -> Any:
        # A secant on one side alone would turn each step of the curve into a spike in its band.
        error = across - position.estimate
        left, right = (np.clip(position.estimate + side * abs(error), x[0], x[-1]) for side in (-1, 1))
        return up - error * (np.interp(right, x, y) - np.interp(left, x, y)) / np.maximum(right - left, 1e-12)

    return OfRates([height, position], moved, (0.0, 1.0))


def _heights(
    study: Study, sample: Binary, settings: Settings, cuts: Floats, x: Floats, y: Floats, *axes: classification.Builder
) -> list[_Point]:
    """At each cut, the interval for the curve through `x` and `y`, whose metrics on y and on x are `axes`."""
    distinct = np.r_[np.diff(x) > 0, True]
    metric = Metric("height", "height", {Binary: partial(_height, axes, x[distinct], y[distinct])})
    return [_point(metric, study.with_samples(sample.at(cut)), settings) for cut in cuts]


def _roc(study: Study, sample: Binary, settings: Settings) -> Curve:
    cuts, sensitivity, alarms, _ = _cut_offs(sample.at_horizon)
    line, band = _spaced(sensitivity + alarms)
    cuts, x, y, band = np.r_[np.inf, cuts[line]], np.r_[0, alarms[line]], np.r_[0, sensitivity[line]], band + 1
    corners = np.r_[0, band]
    axes = classification.sensitivity, classification.false_alarms
    found = _heights(study, sample, settings, cuts[band], x[corners], y[corners], *axes)
    return Curve("1 - specificity", "sensitivity", x, y, *_band(len(x), band, found), cuts)


def _precision_recall(study: Study, sample: Binary, settings: Settings) -> Curve:
    cuts, recall, _, precision = _cut_offs(sample.at_horizon)
    line, band = _spaced(recall)
    cuts, x, y = cuts[line], recall[line], precision[line]
    band = band[x[band] > 0]
    axes = classification.ppv, classification.sensitivity
    found = _heights(study, sample, settings, cuts[band], x[band], y[band], *axes)
    return Curve("sensitivity", "ppv", x, y, *_band(len(x), band, found), cuts)


def _useful_thresholds(study: Study) -> Floats:
    """Those at which any model still flags some rows."""
    highest = max(float(np.quantile(sample.pred, 0.99)) for sample in study.samples)
    return np.linspace(0, min(max(highest, 0.02), 0.9), BAND_POINTS + 1)[1:]


def _decision(study: Study, sample: Binary, settings: Settings, cuts: Floats) -> Curve:
    found = [_point(METRICS["net_benefit"], study.with_samples(sample.at(cut)), settings) for cut in cuts]
    benefit, share = np.array([entry.estimate for entry in found], dtype=float), prevalence(sample)
    everyone = cells.net_benefit(cuts, share, 1 - share)
    return Curve(
        "threshold", "net benefit", cuts, benefit, *_band(len(cuts), np.arange(len(cuts)), found), cuts, everyone
    )


def prevalence(sample: Sample) -> float:
    known = sample.at_horizon if isinstance(sample, Binary) else sample
    return float(np.average(known.y, weights=known.weight))


def _calibration(study: Study, sample: Binary, settings: Settings) -> Curve:
    """The spline that the ICI measures, from the lowest prediction to the highest."""
    from testsize.metrics.smoothing import FittedLogOdds, SplineFit

    try:
        fit = sample.at_horizon.keep(SplineFit)
    except UndefinedMetricError:
        return Curve("predicted risk", "observed risk", *np.empty((4, 0)))
    # Half by risk and half by rank, so that the points show both the whole range and where the rows are.
    risks = np.r_[sample.at_horizon.pred.min(), fit.predicted, sample.at_horizon.pred.max()]
    line, band = _spaced(np.maximum.accumulate(risks / risks[-1] + np.r_[0, fit.mass.cumsum() / fit.mass.sum(), 1]))
    x, own, found = risks[line], study.with_samples(sample), []
    for risk in x[band]:
        metric = Metric("height", "height", {Binary: partial(FittedLogOdds, risk=risk)}, "scores", range=UNBOUNDED)
        found.append(_point(metric, own, settings))
    return Curve("predicted risk", "observed risk", x, expit(fit.curve_at(x)[0]), *expit(_band(len(x), band, found)))


def _mean_outcome(study: Study, model: int, settings: Settings) -> Curve:
    """The mean outcome against the mean prediction, in overlapping tricube windows of ranked predictions.

    Both means share their weights, so a calibrated model lies on the diagonal however wide the windows are.
    """
    sample = study.samples[model]
    order = np.argsort(sample.pred)
    ordered = sample.pred[order]
    rank = (np.searchsorted(ordered, ordered, "left") + np.searchsorted(ordered, ordered, "right")) / (2 * len(order))
    reach = float(np.clip(1.3 * min(study.design.units.count * 10, len(order)) ** -0.2, 0.06, 0.4))
    places, found = [], []
    for centre in np.linspace(-reach / 3, 1 + reach / 3, BAND_POINTS):
        window = slice(*np.searchsorted(rank, [centre - reach * 0.999, centre + reach * 0.999]))
        if window.stop - window.start < 2:
            continue
        near = study.take(order[window])
        own = near.samples[model]
        weight = sample.weights[order[window]] * (1 - abs((rank[window] - centre) / reach) ** 3) ** 3
        place = float(np.average(own.pred, weights=weight))
        # The errors carry the uncertainty: the spread of predictions in a window is no part of it.
        scores = RowScores(own.y - own.pred + place, weight=weight / weight.mean(), folds=own.folds)
        places.append(place)
        found.append(_point(METRICS["mean"], near.with_samples(scores), settings))
    means = np.array([entry.estimate for entry in found], dtype=float)
    return Curve(
        "prediction", "mean outcome", np.array(places), means, *_band(len(means), np.arange(len(means)), found)
    )


def histogram(sample: Sample) -> tuple[Floats, Floats]:
    """The middles of bins of predictions, and the share of rows in each."""
    counts, edges = np.histogram(sample.pred, HISTOGRAM_BINS, weights=sample.weight)
    return (edges[1:] + edges[:-1]) / 2, counts / counts.sum()
