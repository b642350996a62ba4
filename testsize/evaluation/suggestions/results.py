"""Guesses at what was measured: the outcome, its follow-up, and the predictions."""

from collections.abc import Callable

from testsize.evaluation.suggestions.design import AREAS, FACILITIES, SUBGROUPS, TRAITS
from testsize.evaluation.suggestions.profiles import Profile, sole
from testsize.splitting.audits.verdict import FEW_VALUES
from testsize.splitting.columns.names import ID

TRUTH = "outcome label labels target truth true gt gold actual observed"
EVENTS = (
    "event died death dead deceased mortality expire expired relapse relapsed recurrence progression readmitted "
    "readmission churn churned fraud"
)
# These are an outcome only alone: not so marital_status, social_class or case_id.
CONDITIONS = "status class case diagnosis disease response responder subtype"
OF_CONDITIONS = "is vital os pfs dfs survival control"
MARKS = "correct acc accuracy match dice dsc iou bleu rouge wer passed resolved"
PREDICTED = "pred preds prediction predictions predicted prob probs proba probability yhat ypred hat logit logits"
SCORES = "p risk score output model"
NOT_RESULTS = f"{ID} date time pval pvalue gene"
DURATIONS = "time follow followup fu futime duration survival surv tte days weeks months years"
OF_DURATIONS = "up to event os pfs dfs rfs overall in of"


def outcome_and_predictions(columns: list[Profile], is_long: bool) -> dict[str, list[Profile]]:
    usable = [each for each in columns if not (each.has(NOT_RESULTS) or _is_p_value(each))]
    predictions = _predictions(usable)
    others = [each for each in usable if each not in predictions and not _describes_a_person_or_place(each)]
    marks = _varying([each for each in others if each.has(MARKS)])
    outcome = _outcome(others, predictions, has_marks=bool(marks))
    if not (outcome and predictions):  # then each row may hold its own score
        bare = [each for each in predictions if is_long and each.has("score")]
        if scores := marks or bare:
            scores = sorted(scores, key=lambda each: len(each.words))
            return {"y": scores, "pred": [], "scores": scores}
    if outcome and not predictions:
        predictions = sole([each for each in others if each.is_only("value") and each.is_share])
    found = {"y": outcome, "pred": predictions}
    for y in outcome:
        found["class_pred"] = _class_columns(y, predictions)
        found["follow_up"] = _follow_up(y, columns)
        found["pred"] = [each for each in predictions if each not in found["class_pred"]]
    return found


def _varying(columns: list[Profile]) -> list[Profile]:
    return [each for each in columns if not each.is_date and each.distinct > 1]


def _is_p_value(column: Profile) -> bool:
    return column.has("p") and column.has("value val adj")


def _describes_a_person_or_place(column: Profile) -> bool:
    return column.is_only(f"{TRAITS} {SUBGROUPS} {FACILITIES} {AREAS} male female", f"is {TRUTH}")


def _predictions(columns: list[Profile]) -> list[Profile]:
    """Probabilities come first. A name such as sofa_score or risk_group is more often a predictor's."""
    found = [
        each
        for each in columns
        if each.has(PREDICTED)
        or (each.has(SCORES) and not each.has(MARKS) and each.is_share)
        or (each.is_numeric and each.is_only("p risk score", "y model"))
    ]
    return sorted(_varying(found), key=lambda each: (not each.is_share, len(each.words)))


def _outcome(columns: list[Profile], predictions: list[Profile], has_marks: bool) -> list[Profile]:
    """The one column that fits the most telling description that any fits."""
    placed = any(each.words == ["x"] and each.is_numeric for each in columns)
    predicted = {word for each in predictions for word in each.words} - {*PREDICTED.split(), *SCORES.split()}
    descriptions: list[Callable[[Profile], bool]] = [
        lambda each: each.is_only("y", "true test") and not (placed and each.distinct > FEW_VALUES),
        lambda each: each.is_only(TRUTH, "ground class value"),
        lambda each: not has_marks and each.has(TRUTH) and each.distinct <= FEW_VALUES,
        lambda each: bool(each.words) and set(each.words) <= predicted and not has_marks,  # sepsis and sepsis_risk
        lambda each: (
            (each.has(EVENTS) and each.distinct <= 3)
            or (each.is_only(CONDITIONS, OF_CONDITIONS) and each.distinct <= FEW_VALUES)
        ),
        lambda each: not has_marks and each.has(TRUTH) and bool(predictions),
    ]
    for fits in descriptions:
        if found := _varying([each for each in columns if fits(each)]):
            return sole(found)
    return []


def _class_columns(y: Profile, predictions: list[Profile]) -> list[Profile]:
    if not 2 < y.distinct <= len(predictions):
        return []
    labels = sorted(y.cells.dropna().unique(), key=None if y.is_numeric else str)
    found = [sole([each for each in predictions if each.is_share and _is_for(each, label)]) for label in labels]
    return [each for (each,) in found] if all(found) else []


def _is_for(column: Profile, label: object) -> bool:
    """True of p_basal and basal_prob for the label "Basal"."""
    name, own = ("".join(filter(str.isalnum, str(each).casefold())) for each in (column.name, label))
    return any(rest in f"{PREDICTED} {SCORES}".split() for rest in (name.removesuffix(own), name.removeprefix(own)))


def _follow_up(y: Profile, columns: list[Profile]) -> list[Profile]:
    if y.distinct > 3 or not y.has(f"{EVENTS} status"):
        return []
    times = [each for each in columns if each.is_only(DURATIONS, f"{OF_DURATIONS} {EVENTS}") and each.is_numeric]
    return sole([each for each in times if each is not y and each.distinct > FEW_VALUES and each.cells.min() >= 0])
