"""What a plan asks, in plain words."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from testsize.metrics import METRICS
from testsize.support.wording import capitalised

Answer = str | float | bool
Answers = Mapping[str, Any]  # each an Answer, of the type that its question takes
PILOTS = "The pilot's"


@dataclass(frozen=True)
class Question:
    label: str  # {unit} stands for the donor, passage or other cluster
    help: str
    start: Answer | None = None  # none for an input that another plan shows empty, since it must not fill itself
    step: float = 0.01  # an int for whole numbers
    options: Mapping[str, str] | None = None
    blank: str = ""  # what leaving it empty means, if it may be left empty

    def worded(self, unit: str) -> "Question":
        words = {"unit": unit, "Unit": unit.capitalize()}
        return replace(self, label=self.label.format(**words), help=self.help.format(**words))


class Typical(NamedTuple):
    """What planning for a metric needs to be told, and the values that its inputs start on."""

    needs: tuple[str, ...] = ("expected", "prevalence")
    expected: float = 0.85
    other: float = 0.8  # a bound to beat, or a second model
    margin: float = 0.05


_BY_RISKS = ("auc", "prevalence")
TYPICAL = {
    "accuracy": Typical(("expected",), 0.9, 0.85, 0.02),
    "auc": Typical(expected=0.8, other=0.75),
    "harrell_c": Typical(expected=0.75, other=0.7, margin=0.03),
    "uno_c": Typical(expected=0.75, other=0.7, margin=0.03),
    "sensitivity": Typical(),
    "specificity": Typical(),
    "ppv": Typical(("expected", "prevalence", "sensitivity")),
    "npv": Typical(("expected", "prevalence", "specificity"), 0.98, 0.95, 0.01),
    "f1": Typical(),
    "balanced_accuracy": Typical(),
    "mcc": Typical(expected=0.6, other=0.5),
    "average_precision": Typical(expected=0.7, other=0.6),
    "brier": Typical(expected=0.12, other=0.14, margin=0.02),
    "scaled_brier": Typical(expected=0.2, other=0.1),
    "log_loss": Typical(expected=0.38, other=0.43),
    "calibration_slope": Typical(_BY_RISKS, margin=0.15),
    "calibration_intercept": Typical(_BY_RISKS, other=-0.3, margin=0.2),
    "oe_ratio": Typical(_BY_RISKS, margin=0.1),
    "net_benefit": Typical((*_BY_RISKS, "threshold"), other=0.0, margin=0.02),
    "r2": Typical(("expected",), 0.5, 0.4),
    "rmse": Typical(("expected",), 1.0, 1.1),
    "mse": Typical(("expected",), 1.0, 1.2, 0.1),
    "mae": Typical(("expected",), 1.0, 1.1),
    "mean": Typical(("expected", "sd"), 0.7, 0.65, 0.02),
    "ratio": Typical(("expected", "sd"), 0.12, 0.1, 0.01),
}
_ALSO_CALLED = {"sensitivity": "Sensitivity (recall)", "ppv": "PPV (precision)", "mean": "Mean score or loss"}
_ALSO_CALLED["ratio"] = "Ratio of totals, such as a word error rate"
# Any other metric that can be planned is offered too, from its expected value and the prevalence.
TYPICAL |= {
    name: Typical() for name, each in METRICS.items() if name not in TYPICAL and each.planning and each.ideal is None
}
TITLES = {name: _ALSO_CALLED.get(name) or capitalised(METRICS[name].title) for name in TYPICAL}
OTHER_RATE = {"sensitivity": "at_specificity", "specificity": "at_sensitivity"}  # may fix the threshold
CRITERIA = {"auc": 0.05, "calibration_slope": 0.15, "oe_ratio": 0.1, "net_benefit": None}
ERRORS = {"mse": "squared", "rmse": "squared", "mae": "absolute"}
COSTS = ("site_cost", "cluster_cost", "row_cost")
SIMULATION = {"n_simulations": 1000, "rng": 0}  # what these mean when left empty, in a link too
UNITS = ("donor", "patient", "household", "passage", "document", "user", "cluster")
METHODS = {
    "auto": "Recommended",
    "wald": "Wald, the textbook formula",
    "wilson": "Wilson (proportions)",
    "exact": "Exact (proportions)",
    "riley": "Riley et al. (risk models)",
    "binormal": "Binormal (AUC)",
    "newcombe": "Newcombe (AUC)",
    "hanley_mcneil": "Hanley and McNeil (AUC)",
    "obuchowski": "Obuchowski (AUC)",
    "delong": "DeLong (AUC, from a pilot)",
}

QUESTIONS = {
    "question": Question(
        "What must you decide?",
        "The decision sets the precision, and the precision sets the size.",
        "estimate",
        options={
            "estimate": "How good the model is",
            "bound": "Whether it beats a bound",
            "compare": "Which of two models is better",
            "validate": "Whether a risk model is valid, on several criteria",
        },
    ),
    "who": Question(
        "Who is the model for?",
        "Rows from one donor or site are alike, so they count for less.",
        "rows",
        options={
            "rows": "New patients or items, with one row each",
            "clusters": "New donors or groups, with several rows each",
            "sites": "New sites, such as other hospitals",
        },
    ),
    "basis": Question(
        "Assumptions come from",
        "A pilot is a small table of real results. It is the safer way.",
        "stated",
        options={"stated": "My own figures", "pilot": "A pilot table"},
    ),
    "solve": Question("Work out", "Fix the precision to get a size, or fix the size to get the precision.", "size"),
    "metric": Question("Metric", "The measure that the decision rests on.", "accuracy", options=TITLES),
    "aim": Question(
        "Show that A is",
        "Not being worse is enough when A is cheaper or safer.",
        "better",
        options={"better": "Different from B", "not_worse": "Not worse than B"},
    ),
    "unit": Question("Each group is a", "Changes the wording only.", "donor", options={name: name for name in UNITS}),
    "margin": Question("Margin (±)", "Half the interval's width: 0.02 is plus or minus 2 points."),
    "bound": Question("Bound to beat", "The worst value that you could accept."),
    "power": Question("Power", "The chance that the study shows it, if you expect rightly.", 0.8, 0.05),
    "looks": Question(
        "Label in batches", "Test after each of this many, and stop once it is settled.", step=1, blank="All at once"
    ),
    "noninferiority": Question("Tolerated loss", "How much worse A may be and still be accepted.", 0.03),
    "expected": Question("Expected value", "Your best guess at the metric: 0.9 is 90%."),
    "expected_b": Question("Expected for B", "Your best guess at the metric for the second model."),
    "prevalence": Question("Prevalence", "The share of rows that have the outcome: 0.2 is 20%."),
    "auc": Question("Expected AUC", "How well the model ranks: 0.5 is chance and 1 is perfect.", 0.8),
    "sensitivity": Question("Sensitivity", "The share of true cases that the model flags.", 0.7),
    "specificity": Question("Specificity", "The share of non-cases that the model clears.", 0.9),
    "threshold": Question("Risk threshold", "The predicted risk from which you would act.", 0.2),
    "at_sensitivity": Question(
        "At a sensitivity of", "The test set will choose the threshold that reaches it.", blank="A set threshold"
    ),
    "at_specificity": Question(
        "At a specificity of", "The test set will choose the threshold that reaches it.", blank="A set threshold"
    ),
    "censoring": Question(
        "Censored before the horizon",
        "For a time to an event: the share of rows whose follow-up ends early, with no event.",
        step=0.05,
        blank="Not a time to an event",
    ),
    "competing": Question(
        "Risk of a competing event", "By the horizon, of anything that rules the event out.", step=0.05, blank="None"
    ),
    "sd": Question("SD of a row's score", "How far one row's score typically lies from the mean.", 0.2),
    "disagreement": Question(
        "Disagreement", "Of the rows that the metric counts, the share that just one model gets right.", blank="Unknown"
    ),
    "correlation": Question("Correlation", "How alike the two models' results are, from 0 to 1.", blank="Unknown"),
    "paired": Question("Both models see the same rows", "Sharing the rows takes far fewer of them.", True),
    "rows": Question("Test rows", "The rows that you can test on.", 500, 50),
    "clusters": Question("Test {unit}s", "The {unit}s that you can test on.", 100, 5),
    "sites": Question("Test sites", "The sites that you can test at.", 10, 1),
    "cluster_size": Question("Rows per {unit}", "The average number of samples, cells or questions.", 4, 1.0),
    "icc": Question(
        "{Unit} likeness (ICC)", "0 if the model errs on a {unit}'s rows independently, 1 if on all or none.", 0.3, 0.05
    ),
    "clusters_per_site": Question("{Unit}s per site", "The average number that one site gives.", 50, 5.0),
    "site_icc": Question(
        "Site likeness (ICC)", "0 if the model does equally well at all; 0.01 already matters.", 0.01, 0.005
    ),
    "cluster_size_cv": Question(
        "Spread of {unit} sizes", "Their SD over their mean: 0.5 is fairly uneven.", step=0.1, blank="Equal"
    ),
    "site_size_cv": Question(
        "Spread of site sizes", "Their SD over their mean: 0.5 is fairly uneven.", step=0.1, blank="Equal"
    ),
    "cluster_label": Question(
        "A {unit}'s rows share one outcome", "As when cells carry their donor's diagnosis.", False
    ),
    "available_rows": Question("Rows in all", "For training and test together.", step=100, blank="Unknown"),
    "available_clusters": Question("{Unit}s in all", "For training and test together.", step=10, blank="Unknown"),
    "available_sites": Question("Sites in all", "For training and test together.", step=1, blank="Unknown"),
    "share": Question(
        "Subgroup's share", "The part of the test set that is in the subgroup: 0.3 is 30%.", step=0.05, blank="None"
    ),
    "margin_subgroup": Question("Subgroup's AUC ±", "The margin for the AUC within that subgroup.", 0.1),
    "confidence_level": Question("Confidence level", "How often such intervals hold the truth.", 0.95),
    "candidates": Question(
        "Models to pick from", "Shows how much picking the best would flatter it.", step=1, blank="One"
    ),
    "assurance": Question(
        "Assurance",
        "Enlarges the plan until this share of simulated studies reach the margin, as 0.9.",
        step=0.05,
        blank="About half",
    ),
    "n_simulations": Question("Studies to simulate", "More are steadier and slower.", step=500, blank="1,000"),
    "rng": Question("Seed", "The same seed gives the same studies.", step=1, blank="0"),
    "site_cost": Question("Cost of a site", "Setting it up, in any currency.", step=500.0, blank="Unknown"),
    "cluster_cost": Question("Cost of a {unit}", "Recruiting one, without its rows.", step=10.0, blank="Unknown"),
    "row_cost": Question("Cost of a row", "Measuring and labelling one.", step=1.0, blank="Unknown"),
    "method": Question("Formula", "The named formulas are for matching other tools.", "auto", options=METHODS),
    "better": Question(
        "A better score is",
        "The direction that the study must show.",
        "greater",
        options={"greater": "Higher", "less": "Lower"},
    ),
} | {
    f"margin_{name}": Question(
        f"{TITLES[name]} ±", f"The margin for the {METRICS[name].title}. Empty leaves it out.", start, blank="Left out"
    )
    for name, start in CRITERIA.items()
}
