"""The steps that can shape a default interval, each in a few words and in a phrase with its source."""

from collections.abc import Iterable
from enum import Enum, auto
from typing import NamedTuple


class Part(Enum):
    """Where a step's phrase goes in a methods paragraph."""

    ERROR = auto()  # after "Standard errors came from"
    LIMITS = auto()  # after "The interval used"
    ALLOWANCE = auto()  # after "It allowed for"
    ALSO = auto()  # a sentence of its own
    SITES = auto()  # a sentence of its own, on the average over sites


class Step(NamedTuple):
    brief: str
    part: Part
    phrase: str  # in which {unit}, {units}, {site} and {sites} stand for the user's words


_DF = "with degrees of freedom from the effective number of {units} (Kish 1965; Satterthwaite 1946)"
STEPS = {
    "jackknife": Step("jackknife", Part.ERROR, "a leave-one-{unit}-out jackknife, " + _DF),
    "bootstrap": Step("bootstrap", Part.ERROR, "{resamples} bootstrap resamples of {units}, " + _DF),
    "censoring": Step("allowing for censoring", Part.ALLOWANCE, "the sampling error of the censoring weights"),
    "two_way": Step("two-way", Part.ALSO, "the variance was two-way cluster-robust (Cameron, Gelbach and Miller 2011)"),
    "serial": Step("enlarged for drift", Part.ALLOWANCE, "serial correlation between blocks of time"),
    "row_variance": Step(
        "raised towards the rows' variance",
        Part.ALSO,
        "the variance was raised towards that between rows, since the {units} agreed more closely than chance allows",
    ),
    "t": Step("t interval", Part.LIMITS, "t limits"),
    "score": Step("score interval", Part.LIMITS, "score limits (after Wilson 1927)"),
    "wilson": Step("Wilson", Part.LIMITS, "Wilson's (1927) limits for a proportion"),
    "effective_size": Step(
        "on the effective size", Part.ALLOWANCE, "the effective sample size (Korn and Graubard 1998)"
    ),
    "beta_binomial": Step("allowing for beta-binomial skewness", Part.ALLOWANCE, "beta-binomial skewness"),
    "tango": Step(
        "allowing for few disagreements",
        Part.ALLOWANCE,
        "few disagreements between models (Tango 1998; Agresti and Min 2005)",
    ),
    "skewness": Step("allowing for skewness", Part.ALLOWANCE, "a skewed estimate (Johnson 1978)"),
    "heavy_tails": Step("allowing for heavy tails", Part.ALLOWANCE, "heavy tails (Pan and Wall 2002)"),
    "jackknife_bias": Step("allowing for bias", Part.ALLOWANCE, "the jackknife estimate of bias"),
    "zero_count": Step(
        "no tighter than for a perfect score", Part.ALLOWANCE, "Wilson's bound for a sample with no errors"
    ),
    "unsampled": Step(
        "allowing for an unsampled heavy row",
        Part.ALLOWANCE,
        "a heavily weighted row that the sample may have missed (Fay and Feuer 1997)",
    ),
    "noise_bias": Step(
        "allowing for noise in the curve",
        Part.ALSO,
        "the calibration curve was a logistic restricted cubic spline with 4 knots (Austin and Steyerberg 2019), and "
        "the limits allowed for its sampling noise",
    ),
    "chosen_threshold": Step(
        "allowing for the chosen threshold",
        Part.ALLOWANCE,
        "the choice of the threshold on the test rows (Woodruff 1952; Linnet 1987)",
    ),
    "transformed": Step("transformed", Part.LIMITS, "a transformation from an equivalent metric"),
    "mover": Step("combined by MOVER", Part.LIMITS, "MOVER (Zou and Donner 2008)"),
    "within_folds": Step("within folds", Part.ALSO, "values were computed within each fold and then averaged"),
    "pooled_folds": Step(
        "allowing for pooled folds",
        Part.ALSO,
        "the folds were too small for values of their own, so their scores were pooled, and the limits were extended "
        "to those of scores adjusted to a common training prevalence",
    ),
    "worst_dependence": Step(
        "widened for the folds' dependence",
        Part.ALSO,
        "the variance was doubled for dependence between folds, and the limits allowed for the gain from training on "
        "all the data",
    ),
    "measured_dependence": Step(
        "with the folds' dependence measured",
        Part.ALSO,
        "the limits allowed for the models' instability and for the gain from the last training fold, both measured "
        "by fitting again without pairs of folds",
    ),
    "repeats": Step("averaged over repeats", Part.ALSO, "estimates and limits were averaged over the repeats"),
    "average_site": Step(
        "mean of the sites' own values",
        Part.SITES,
        "the value for the average {site} was the mean of each {site}'s own, with {sites} as the units",
    ),
    "own_intervals": Step("widened", Part.ALLOWANCE, "the width of each {site}'s own interval"),
    "dependent_sites": Step(
        "with the variance doubled",
        Part.SITES,
        "the variance between {sites} was doubled, because each trained the others' models",
    ),
    "lognormal": Step("as for a lognormal mean", Part.ALLOWANCE, "a lognormal spread between {sites} (Land 1972)"),
    "site_bias": Step("less their bias", Part.SITES, "each {site}'s value was first corrected by its jackknife bias"),
    "small_sites": Step(
        "small ones counting less", Part.SITES, "very small {sites} were weighted by their information"
    ),
    "one_stage": Step(
        "from a one-stage model",
        Part.SITES,
        "{sites} too small to fit alone entered by one scoring step from a one-stage logistic model of all {sites}",
    ),
}


def in_order(steps: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted(set(steps), key=list(STEPS).index))


def description(steps: Iterable[str], clustered: bool) -> str:
    """The steps in a few words, such as "cluster jackknife, Wilson on the effective size"."""
    words = ", ".join(STEPS[step].brief for step in steps).replace("Wilson, on", "Wilson on")
    return "cluster " * (clustered and not words.startswith("Wilson")) + words
