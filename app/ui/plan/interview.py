"""Which questions a plan asks, and the call that the answers make. The page's form and its link both answer them."""

from dataclasses import replace
from typing import Any, Protocol

from testsize.metrics import METRICS
from ui.plan.questions import (
    CRITERIA,
    ERRORS,
    OTHER_RATE,
    PILOTS,
    QUESTIONS,
    SIMULATION,
    TITLES,
    TYPICAL,
    Answers,
    Question,
)

_RISK = {"label": "Risk by the horizon", "help": "The share of rows that would have the event by then: 0.2 is 20%."}


class Ask(Protocol):
    def __call__(self, section: str, name: str, question: Question) -> Any: ...


def interview(ask: Ask) -> Answers:
    """Puts the questions that apply, in order. The answers leave out what was left blank."""
    answers: dict[str, Any] = {}

    def put(section: str, name: str, **changes: Any) -> Any:
        value = ask(section, name, replace(QUESTIONS[name], **changes) if changes else QUESTIONS[name])
        if value is not None:
            answers[name] = value
        return value

    put("top", "question")
    put("top", "who")
    put("goal", "basis")
    put("goal", "solve", options=_solvable(answers["who"]))
    if answers["who"] != "rows":
        put("design", "unit")
    (_ask_criteria if answers["question"] == "validate" else _ask_target)(put, answers)
    _ask_design(put, answers)
    put("more", "confidence_level")
    put("more", "candidates")
    put("more", "method")
    if answers["question"] in ("estimate", "validate") and answers["solve"] != "precision":
        put("assurance", "assurance")
    for name in SIMULATION:
        put("assurance", name)
    if answers["who"] == "sites":
        put("costs", "site_cost")
    if answers["who"] != "rows":
        put("costs", "cluster_cost")
        put("costs", "row_cost")
    return answers


def _solvable(who: str) -> dict[str, str]:
    inner = {"clusters": {"cluster_size": "Rows per group"}, "sites": {"clusters_per_site": "Size of a site"}}
    return {"size": "The size I need", "precision": "What my size gives", **inner.get(who, {})}


def _ask_follow_up(put: Any, required: bool = False) -> bool:
    """Whether the outcome is a time to an event. Unless the metric says so, the question is folded away."""
    censoring = put("model", "censoring", blank="") if required else put("follow_up", "censoring")
    if followed := required or censoring is not None:
        put("follow_up", "competing")
    return followed


def _ask_criteria(put: Any, answers: Answers) -> None:
    for metric in CRITERIA:
        put("goal", f"margin_{metric}")
    if answers["basis"] == "stated":
        followed = _ask_follow_up(put)
        put("model", "auc")
        put("model", "prevalence", **_RISK if followed else {})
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
    if (METRICS[metric].of_scores or METRICS[metric].of_ratios) and (
        question == "bound" or answers.get("aim") == "not_worse"
    ):
        put("goal", "better")
    if question != "estimate" and sized:
        put("goal", "power")
    if question != "estimate":
        put("looks", "looks")

    of_calls = METRICS[metric].takes_threshold
    can_follow = (of_calls and question != "compare") or (not of_calls and "prevalence" in typical.needs)
    followed = can_follow and not piloted and _ask_follow_up(put, METRICS[metric].needs_follow_up)
    if followed and of_calls:  # the rates then follow from the model and the threshold
        typical = typical._replace(needs=("auc", "prevalence", "threshold"))
    if "expected" in typical.needs:
        starts = {"blank": PILOTS} if piloted else {"start": typical.expected}
        label = "Expected for A" if question == "compare" else "Expected value"
        stated = put("model", "expected", label=label, **starts) is not None or not piloted
        if stated and question == "compare":
            put("model", "expected_b", start=typical.other)
    if piloted:
        return
    for name in typical.needs:
        if name != "expected":
            put("model", name, **_RISK if followed and name == "prevalence" else {})
    if metric == "accuracy" and not followed:
        put("model", "prevalence", blank="Optional")
    if metric in ERRORS:
        help = f"Of one row's {ERRORS[metric]} error. Longer tails than normal make it larger."
        put("more", "sd", label="SD of a row's loss", help=help, start=None, blank="Normal errors")
    chosen = metric in OTHER_RATE and not followed and put("more", OTHER_RATE[metric]) is not None
    if question == "compare" and put("more", "paired"):
        put("model", "disagreement" if METRICS[metric].counts_disagreements and not chosen else "correlation")


def _ask_design(put: Any, answers: Answers) -> None:
    who, solve, piloted = answers["who"], answers["solve"], answers["basis"] == "pilot"
    measured = {"start": None, "blank": PILOTS} if piloted else {}
    # Beside margins, a size left open would be solved for, not taken from the pilot.
    sized = measured | {"blank": ""} if (answers["question"], solve) == ("validate", "precision") else measured
    if solve != "size":
        put("design", who)
    if who == "sites":
        if solve != "clusters_per_site":
            put("design", "clusters_per_site")  # even with a pilot, since it is what makes the plan one for new sites
        put("design", "site_icc", **measured)
        put("more", "site_size_cv", **measured)
    if who != "rows":
        size = None if solve == "cluster_size" else put("design", "cluster_size", **sized)
        if size == 1:  # the likeness still says what a design with more rows would give
            put("design", "icc", **measured or {"blank": "Not needed"})
        else:
            put("design", "icc", **measured)
            put("more", "cluster_size_cv", **measured)
            if not piloted:
                put("more", "cluster_label")
    put("design", f"available_{who}")


def arguments(answers: Answers) -> dict[str, Any]:
    """The keywords for `plan`, apart from a pilot and the unit's word."""
    own = ("question", "who", "basis", "solve", "aim", "unit", "expected_b", "share", "better", *SIMULATION)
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
    if "assurance" in answers:
        found |= simulation(answers)
    single = answers.get("cluster_size") == 1 and not answers.keys() & {"icc", "cluster_cost"}
    if answers["who"] == "sites" and single and answers["basis"] == "stated":
        del found["cluster_size"]  # rows lie directly in sites
    if answers["question"] == "validate":
        targets = [
            {"metric": name, "margin": answers[f"margin_{name}"]} for name in CRITERIA if f"margin_{name}" in answers
        ]
        if "share" in answers:
            targets.append({"metric": "auc", "margin": answers["margin_subgroup"], "share": answers["share"]})
        found = {"targets": targets, **found}
    return found


def metrics_in(answers: Answers) -> list[str]:
    if "metric" in answers:
        return [answers["metric"]]
    return [*(name for name in CRITERIA if f"margin_{name}" in answers), *["auc"] * ("share" in answers)]


def simulation(answers: Answers) -> dict[str, Any]:
    return {name: answers.get(name, usual) for name, usual in SIMULATION.items()}
