"""What a plan asks, in plain words. The page's form and its link both answer the same `interview`."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Protocol

from testsize.metrics import METRICS

Answers = dict[str, Any]
PILOTS = "The pilot's"


@dataclass(frozen=True)
class Question:
    label: str  # {unit} stands for the donor, passage or other cluster
    help: str
    start: Any = None
    step: float = 0.01  # an int for whole numbers
    options: Mapping[str, str] | None = None
    blank: str = ""  # what leaving it empty means, if it may be left empty

    def worded(self, unit: str) -> "Question":
        words = {"unit": unit, "Unit": unit.capitalize()}
        return replace(self, label=self.label.format(**words), help=self.help.format(**words))


class Ask(Protocol):
    def __call__(self, section: str, name: str, question: Question) -> Any: ...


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
    "sensitivity": Typical(),
    "specificity": Typical(),
    "ppv": Typical(("expected", "prevalence", "sensitivity")),
    "npv": Typical(("expected", "prevalence", "specificity"), 0.98, 0.95, 0.01),
    "f1": Typical(),
    "balanced_accuracy": Typical(),
    "mcc": Typical(expected=0.6, other=0.5),
    "average_precision": Typical(expected=0.7, other=0.6),
    "brier": Typical(expected=0.12, other=0.14, margin=0.02),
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
}
_ALSO_CALLED = {"sensitivity": "Sensitivity (recall)", "ppv": "PPV (precision)", "mean": "Mean score or loss"}
TITLES = {name: _ALSO_CALLED.get(name) or METRICS[name].title[0].upper() + METRICS[name].title[1:] for name in TYPICAL}
CRITERIA = {"auc": 0.05, "calibration_slope": 0.15, "oe_ratio": 0.1, "net_benefit": None}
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
    "noninferiority": Question("Tolerated loss", "How much worse A may be and still be accepted.", 0.03),
    "expected": Question("Expected value", "Your best guess at the metric: 0.9 is 90%."),
    "expected_b": Question("Expected for B", "Your best guess at the metric for the second model."),
    "prevalence": Question("Prevalence", "The share of rows that have the outcome: 0.2 is 20%.", 0.2),
    "auc": Question("Expected AUC", "How well the model ranks: 0.5 is chance and 1 is perfect.", 0.8),
    "sensitivity": Question("Sensitivity", "The share of true cases that the model flags.", 0.7),
    "specificity": Question("Specificity", "The share of non-cases that the model clears.", 0.9),
    "threshold": Question("Risk threshold", "The predicted risk from which you would act.", 0.2),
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
    "method": Question("Formula", "The named formulas are for matching other tools.", "auto", options=METHODS),
    "better": Question(
        "A better score is",
        "The direction that the study must show.",
        "greater",
        options={"greater": "Higher", "less": "Lower"},
    ),
}


def interview(ask: Ask) -> Answers:
    """Puts the questions that apply, in order. The answers leave out what was left blank."""
    answers: Answers = {}

    def put(section: str, name: str, base: Question | None = None, **changes: Any) -> Any:
        value = ask(section, name, replace(base or QUESTIONS[name], **changes))
        if value is not None:
            answers[name] = value
        return value

    put("top", "question")
    put("top", "who")
    put("goal", "basis")
    put("goal", "solve", options=_solvable(answers["who"]))
    if answers["who"] != "rows":
        put("more", "unit")
    (_ask_criteria if answers["question"] == "validate" else _ask_target)(put, answers)
    _ask_design(put, answers)
    put("more", "confidence_level")
    put("more", "candidates")
    put("more", "method")
    return answers


def _solvable(who: str) -> dict[str, str]:
    inner = {"clusters": {"cluster_size": "Rows per group"}, "sites": {"clusters_per_site": "Size of a site"}}
    return {"size": "The size I need", "precision": "What my size gives", **inner.get(who, {})}


def _ask_criteria(put: Any, answers: Answers) -> None:
    for metric, start in CRITERIA.items():
        label, help = f"{TITLES[metric]} ±", f"The margin for the {METRICS[metric].title}. Empty leaves it out."
        put("goal", f"margin_{metric}", Question(label, help, start, blank="Left out"))
    if answers["basis"] == "stated":
        put("model", "auc")
        put("model", "prevalence")
        if "margin_net_benefit" in answers:
            put("model", "threshold")
    if put("more", "share") is not None:
        put("more", "margin_subgroup")


def _ask_target(put: Any, answers: Answers) -> None:
    question, piloted, sized = answers["question"], answers["basis"] == "pilot", answers["solve"] != "precision"
    suited = {
        name: title for name, title in TITLES.items() if question != "compare" or "expected" in TYPICAL[name].needs
    }
    metric = put("goal", "metric", options=suited)
    typical = TYPICAL[metric]
    if question == "estimate" and sized:
        put("goal", "margin", start=typical.margin)
    if question == "bound":
        put("goal", "bound", start=typical.other)
    if question == "compare" and put("goal", "aim") == "not_worse":
        put("goal", "noninferiority")
    if metric == "mean" and (question == "bound" or answers.get("aim") == "not_worse"):
        put("goal", "better")
    if question != "estimate" and sized:
        put("goal", "power")

    if "expected" in typical.needs:
        starts = {"blank": PILOTS} if piloted else {"start": typical.expected}
        label = "Expected for A" if question == "compare" else "Expected value"
        if put("model", "expected", label=label, **starts) is not None and question == "compare":
            put("model", "expected_b", start=typical.other)
    if piloted:
        return
    for name in typical.needs:
        if name != "expected":
            put("model", name)
    if metric == "accuracy":
        put("model", "prevalence", start=None, blank="Optional")
    if question == "compare" and put("more", "paired"):
        put("model", "disagreement" if metric in ("accuracy", "sensitivity", "specificity") else "correlation")


def _ask_design(put: Any, answers: Answers) -> None:
    who, solve, piloted = answers["who"], answers["solve"], answers["basis"] == "pilot"
    measured = {"start": None, "blank": PILOTS} if piloted else {}
    # Beside margins, a size left open would be solved for, not taken from the pilot.
    sized = {} if (answers["question"], solve) == ("validate", "precision") else measured
    if solve != "size":
        put("design", who)
    if who == "sites":
        if solve != "clusters_per_site":
            put("design", "clusters_per_site")  # even with a pilot, since it is what makes the plan one for new sites
        put("design", "site_icc", **measured)
        put("more", "site_size_cv", **measured)
    if who != "rows":
        size = None if solve == "cluster_size" else put("design", "cluster_size", **sized)
        if size != 1:
            put("design", "icc", **measured)
            put("more", "cluster_size_cv", **measured)
            if not piloted:
                put("more", "cluster_label")
    put("design", f"available_{who}")


def arguments(answers: Mapping[str, Any]) -> dict[str, Any]:
    """The keywords for `plan`, apart from a pilot."""
    own = ("question", "who", "basis", "solve", "aim", "unit", "expected_b", "share", "better")
    defaults = {"paired": True, "cluster_label": False, "method": "auto"}
    found = {
        name: value
        for name, value in answers.items()
        if name not in own and not name.startswith("margin_") and defaults.get(name) != value
    }
    if "expected_b" in answers:
        found["expected"] = [answers["expected"], answers["expected_b"]]
    if "better" in answers:
        found["alternative"] = answers["better"]
    if answers["who"] == "sites" and answers.get("cluster_size") == 1 and answers["basis"] == "stated":
        del found["cluster_size"]  # rows lie directly in sites
    if answers["question"] == "validate":
        targets = [
            {"metric": name, "margin": answers[f"margin_{name}"]} for name in CRITERIA if f"margin_{name}" in answers
        ]
        if "share" in answers:
            targets.append({"metric": "auc", "margin": answers["margin_subgroup"], "share": answers["share"]})
        found = {"targets": targets, **found}
    return found
