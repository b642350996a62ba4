"""Every metric, declared once. A new metric is one more entry in METRICS."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

from testsize.inputs.options import choice
from testsize.inputs.outcomes import Binary, Continuous, Multiclass, Ratios, RowScores, Sample, TimeToEvent
from testsize.metrics import classification, horizon, losses
from testsize.metrics.classification import Builder
from testsize.metrics.expected import of_amounts, of_calls, of_risks
from testsize.metrics.expected.contribution import Planner
from testsize.metrics.losses import POSITIVE
from testsize.metrics.macro import Macro, MacroOfCalls
from testsize.metrics.ratio import Ratio
from testsize.metrics.statistic import Statistic
from testsize.metrics.units import Units
from testsize.support.arrays import UNBOUNDED
from testsize.support.errors import InputError

UNIT = (0.0, 1.0)


@dataclass(frozen=True)
class Metric:
    """What the rest of the package knows about a metric."""

    name: str
    title: str  # as it reads inside a sentence
    build: Mapping[type[Sample], Builder]  # its value under cluster weights, by kind of outcome
    needs: str = "calls"  # of a classifier: "calls", "scores", "probabilities" or, for a user's own, "anything"
    acts_on_risk: bool = False  # its threshold is a risk, so raw scores will not do
    range: tuple[float, float] = UNIT
    better: str | None = "higher"  # or "lower"; None where the best value is `ideal`, or unknown
    ideal: float | None = None
    proportion: bool = False
    among_calls: bool = False  # a proportion of rows that the prediction selects
    reported: tuple[type[Sample], ...] | None = None  # the kinds of outcome whose default report holds it; None for all
    planning: Planner | None = None  # its variance from assumptions; without one, a plan needs a pilot
    ranks_rows: bool = False  # so that its scores must all be on one model's scale
    declared: bool = True  # False for a user's own metric

    def __post_init__(self) -> None:
        """Whatever is declared for a binary outcome holds at the horizon of a time to an event."""
        if Binary in self.build and TimeToEvent not in self.build:
            at_horizon = horizon.at_horizon(self.build[Binary])
            object.__setattr__(self, "build", {**self.build, TimeToEvent: at_horizon})

    @property
    def of_scores(self) -> bool:
        """Whether it takes one score a row, in place of an outcome and a prediction."""
        return RowScores in self.build

    @property
    def good_side(self) -> int:
        """1 if higher is better, -1 if lower is, and otherwise 0."""
        return {"higher": 1, "lower": -1, None: 0}[self.better]

    @property
    def needs_follow_up(self) -> bool:
        return list(self.build) == [TimeToEvent]

    @property
    def of_ratios(self) -> bool:
        """Whether it takes a numerator and a denominator a row."""
        return Ratios in self.build

    @property
    def of_calibration(self) -> bool:
        return self.ideal is not None or self.name in ("ici", "e90")

    @property
    def is_row_mean(self) -> bool:
        """Whether it is the mean of something that each row has on its own."""
        return self.name in ("mean", "accuracy", "brier", "log_loss", "mse", "mae", "net_benefit")

    @property
    def takes_threshold(self) -> bool:
        return self.needs == "calls" and Binary in self.build

    @property
    def counts_disagreements(self) -> bool:
        """Whether two models are each right or wrong on the same rows."""
        return self.proportion and not self.among_calls


# Ranking and calibration load numba, so they are imported when first built.
def _auc(sample: Binary, units: Units) -> Statistic:
    from testsize.metrics.ranking import Auc

    return Auc(sample, units)


def _average_precision(sample: Binary, units: Units) -> Statistic:
    from testsize.metrics.ranking import AveragePrecision

    return AveragePrecision(sample, units)


def _concordance(sample: TimeToEvent, units: Units, *, weighted: bool) -> Statistic:
    from testsize.metrics.concordance import Concordance

    return Concordance(sample, units, weighted=weighted)


def _logistic(sample: Binary, units: Units, *, free: bool, slope: bool) -> Statistic:
    from testsize.metrics.calibration import Calibration

    return Calibration(sample, units, free=free, slope=slope)


def _distance(sample: Binary, units: Units, *, tail: bool) -> Statistic:
    from testsize.metrics.smoothing import E90, Ici

    return (E90 if tail else Ici)(sample, units)


_DECLARED = [
    Metric("auc", "AUC", {Binary: _auc}, needs="scores", ranks_rows=True, planning=of_risks.auc),
    Metric(
        "harrell_c",
        "Harrell C index",
        {TimeToEvent: partial(_concordance, weighted=False)},
        needs="scores",
        ranks_rows=True,
    ),
    Metric(
        "uno_c", "Uno C index", {TimeToEvent: partial(_concordance, weighted=True)}, needs="scores", ranks_rows=True
    ),
    Metric("macro_auc", "macro AUC", {Multiclass: partial(Macro, _auc)}, needs="scores", ranks_rows=True),
    Metric(
        "average_precision",
        "average precision",
        {Binary: _average_precision},
        needs="scores",
        reported=(Binary,),
        ranks_rows=True,
        planning=of_risks.average_precision,
    ),
    Metric(
        "brier",
        "Brier score",
        {Binary: losses.brier},
        needs="probabilities",
        better="lower",
        planning=partial(of_risks.risk_loss, squared=True),
    ),
    Metric(
        "scaled_brier",
        "scaled Brier score",
        {Binary: losses.scaled_brier},
        needs="probabilities",
        range=losses.BELOW_ONE,
        planning=of_risks.scaled_brier,
    ),
    Metric(
        "log_loss",
        "log loss",
        {Binary: losses.log_loss, Multiclass: losses.log_loss},
        needs="probabilities",
        range=POSITIVE,
        better="lower",
        reported=(Binary, Multiclass),
        planning=partial(of_risks.risk_loss, squared=False),
    ),
    Metric("r2", "R²", {Continuous: losses.r2}, range=(UNBOUNDED[0], 1.0), planning=of_amounts.r2),
    Metric(
        "mse",
        "MSE",
        {Continuous: losses.mse},
        range=POSITIVE,
        better="lower",
        planning=partial(of_amounts.error, squared=True),
    ),
    Metric(
        "rmse",
        "RMSE",
        {Continuous: losses.Rmse},
        range=POSITIVE,
        better="lower",
        planning=partial(of_amounts.error, squared=True, root=True),
    ),
    Metric(
        "mae",
        "MAE",
        {Continuous: losses.mae},
        range=POSITIVE,
        better="lower",
        planning=partial(of_amounts.error, squared=False),
    ),
    Metric(
        "calibration_slope",
        "calibration slope",
        {Binary: partial(_logistic, free=True, slope=True), Continuous: partial(losses.Line, slope=True)},
        needs="probabilities",
        range=UNBOUNDED,
        better=None,
        ideal=1.0,
        planning=partial(of_risks.calibration, free=True, slope=True),
    ),
    Metric(
        "calibration_intercept",
        "calibration intercept",
        {Binary: partial(_logistic, free=False, slope=False), Continuous: losses.mean_error},
        needs="probabilities",
        range=UNBOUNDED,
        better=None,
        ideal=0.0,
        planning=partial(of_risks.calibration, free=False, slope=False),
    ),
    Metric(
        "calibration_intercept_joint",
        "intercept of the slope model",
        {Binary: partial(_logistic, free=True, slope=False), Continuous: partial(losses.Line, slope=False)},
        needs="probabilities",
        range=UNBOUNDED,
        better=None,
        ideal=0.0,
        reported=(),
        planning=partial(of_risks.calibration, free=True, slope=False),
    ),
    Metric(
        "oe_ratio",
        "O/E ratio",
        {Binary: losses.ObservedOverExpected, Continuous: losses.ObservedOverExpected, TimeToEvent: horizon.oe_ratio},
        needs="probabilities",
        range=POSITIVE,
        better=None,
        ideal=1.0,
        reported=(Binary, TimeToEvent),
        planning=of_risks.oe_ratio,
    ),
    Metric("ici", "ICI", {Binary: partial(_distance, tail=False)}, needs="probabilities", better="lower"),
    Metric("e90", "E90", {Binary: partial(_distance, tail=True)}, needs="probabilities", better="lower"),
    Metric(
        "accuracy",
        "accuracy",
        {Binary: classification.accuracy, Multiclass: classification.accuracy},
        proportion=True,
        planning=of_calls.accuracy,
    ),
    Metric(
        "sensitivity",
        "sensitivity",
        {Binary: classification.sensitivity},
        proportion=True,
        planning=partial(of_calls.class_rate, positive=True),
    ),
    Metric(
        "specificity",
        "specificity",
        {Binary: classification.specificity},
        proportion=True,
        planning=partial(of_calls.class_rate, positive=False),
    ),
    Metric(
        "ppv",
        "PPV",
        {Binary: classification.ppv},
        proportion=True,
        among_calls=True,
        planning=partial(of_calls.predictive_value, positive=True),
    ),
    Metric(
        "npv",
        "NPV",
        {Binary: classification.npv},
        proportion=True,
        among_calls=True,
        planning=partial(of_calls.predictive_value, positive=False),
    ),
    Metric("f1", "F1", {Binary: classification.f1}, planning=of_calls.f1),
    Metric(
        "balanced_accuracy",
        "balanced accuracy",
        {Binary: classification.balanced_accuracy, Multiclass: partial(MacroOfCalls, classification.sensitivity)},
        planning=of_calls.balanced_accuracy,
    ),
    Metric("mcc", "MCC", {Binary: classification.mcc}, range=(-1.0, 1.0), planning=of_calls.mcc),
    Metric(
        "net_benefit",
        "net benefit",
        {Binary: classification.net_benefit},
        acts_on_risk=True,
        range=(UNBOUNDED[0], 1.0),
        planning=of_calls.net_benefit,
    ),
    Metric("macro_precision", "macro precision", {Multiclass: partial(MacroOfCalls, classification.ppv)}),
    Metric("macro_recall", "macro recall", {Multiclass: partial(MacroOfCalls, classification.sensitivity)}),
    Metric("macro_f1", "macro F1", {Multiclass: partial(MacroOfCalls, classification.f1)}),
    Metric("mean", "mean", {RowScores: losses.mean}, range=UNBOUNDED, better=None, planning=of_amounts.mean),
    Metric("ratio", "ratio", {Ratios: Ratio}, range=POSITIVE, better=None, planning=of_amounts.ratio),
]
METRICS = {metric.name: metric for metric in _DECLARED}
ALIASES = {"recall": "sensitivity", "precision": "ppv"}
# Other tools' names, whose nearest spelling here may be another metric.
_ELSEWHERE = {
    **dict.fromkeys(("roc_auc", "auroc", "c_statistic"), "auc"),
    **dict.fromkeys(("c_index", "concordance"), "harrell_c"),
    **dict.fromkeys(("ipa", "brier_skill"), "scaled_brier"),
    **dict.fromkeys(("pr_auc", "auprc"), "average_precision"),
    **{f"{name}_macro": f"macro_{name}" for name in ("precision", "recall", "f1")},
}


def canonical_name(name: str, given_as: str = "metric") -> str:
    """The name under which a metric is declared, from that name in any letter case or an alias."""
    if isinstance(name, str) and (name := name.strip().lower()) in _ELSEWHERE:
        raise InputError(f"There is no metric {name!r}. Did you mean {_ELSEWHERE[name]!r}?")
    spelled = choice(given_as, name, [*METRICS, *ALIASES])
    return ALIASES.get(spelled, spelled)


def metric_named(name: str, given_as: str = "metric") -> Metric:
    return METRICS[canonical_name(name, given_as)]
