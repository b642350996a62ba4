"""Every keyword of `evaluate` that the page can give, as an input."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from testsize.inputs.tables import MODEL_FILE
from testsize.metrics import METRICS
from ui.columns import OF_RESULTS, Input, choice, column, columns, flag, number, text
from ui.form import Form
from ui.source import Source

LENGTHS = {name: name.capitalize() for name in ("day", "week", "month", "quarter", "year")}
METHODS = {
    None: "Recommended",
    "bootstrap": "Cluster bootstrap",
    "percentile": "Percentile bootstrap",
    "bca": "BCa bootstrap",
    "wald": "Wald",
    "delong": "DeLong (AUC)",
    "wilson": "Wilson (proportions)",
    "exact": "Exact (proportions)",
    "corrected_t": "Corrected t (cross-validation)",
}


def typed_list(label: str, help: str, blank: str, split: Callable[[str], list[Any]]) -> Input:
    def draw(form: Form, source: Source, keyword: str, start: Any) -> list[Any]:
        found = split(form.text(keyword, label, help, blank) or "")
        form.given.pop(keyword, None)
        form.given |= {keyword: found} if found else {}
        return found

    return draw


def _phrases(typed: str, mark: str = ";") -> list[Any]:
    return [each.strip() for each in typed.split(mark) if each.strip()]


def _numbers(typed: str) -> list[Any]:
    """Any word that is no number is kept, so that it gets the library's message."""
    words: list[Any] = [word.rstrip(",;") for word in typed.split()]
    for place, word in enumerate(words):
        with suppress(ValueError):
            words[place] = float(word) if word[-1:].isdigit() else word
    return words


def _dismissible(label: str, help: str, without: str, dismissed: str) -> Input:
    """A column, or none; or False, which says that a column that seems to have this role means something else."""

    def draw(form: Form, source: Source, keyword: str, start: Any) -> Any:
        options: dict[Any, str] = {None: without, False: dismissed} | {name: name for name in source.outline.columns}
        found = form.choice(keyword, label, help, options, next(iter(start or ()), None))
        form.given |= {keyword: False} if found is False else {}
        return found

    return draw


def _metrics(form: Form, source: Source, keyword: str, start: Any) -> list[str]:
    names = [name for name, metric in METRICS.items() if not (metric.of_scores or metric.of_ratios)]
    names = [name for name in names if "follow_up" in form.given or not METRICS[name].needs_follow_up]
    return form.some_of(keyword, "Metrics", "The first is the headline.", names, blank="All that suit")


def _bounds(form: Form, source: Source, keyword: str, start: Any) -> None:
    ends = Form(f"{form.scope}.bounds")
    low = ends.number("low", "Lowest possible score", "A range keeps the limits inside it.", step=1.0, blank="None")
    high = ends.number("high", "Highest possible score", "A range keeps the limits inside it.", step=1.0, blank="None")
    ends.stand_together_for(["low", "high"], keyword)
    form.given |= {keyword: (low, high)} if ends.given else {}


def model_names(form: Form, source: Source) -> list[str]:
    """The models that the inputs so far describe, as the report will name them."""
    if named := form.given.get("model") or [MODEL_FILE] * bool(source.uploads[1:]):
        return source.ids(named)
    systems = form.given.get("pred", form.given.get("y"))
    return [name for name in systems if isinstance(name, str)] if isinstance(systems, list) else []


def _baseline(form: Form, source: Source, keyword: str, start: Any) -> Any:
    help = "The model that the others are compared with."
    return form.one_of(keyword, "Baseline", help, model_names(form, source), blank="The last")


OPTIONS: dict[str, Input] = OF_RESULTS | {
    "pred": columns("Predictions", "Risks, scores or predicted labels. Pick several to compare models.", "Choose"),
    "denominator": columns("Denominator", "Such as each row's words. Pick one, or one for each system.", "Choose"),
    "model": columns("Model", "The column of the models' names, if each has its own rows. Or else the file's name."),
    "item": columns("Item", "The id of the question or case. A model's repeated samples of one item count once."),
    "site": column("Site", "The hospital or lab. Adds what to expect at a new site."),
    "claim": choice(
        "The headline is about",
        "The report gives each claim that the design supports.",
        {
            None: "What the design is for",
            "these_sites": "These same sites",
            "average_site": "The average site",
            "new_site": "One new site",
        },
    ),
    "by": columns("Subgroups", "Groups to report separately, such as sex."),
    "fold": _dismissible(
        "Cross-validation fold",
        "For out-of-fold predictions, which need wider intervals.",
        "Not cross-validated",
        "One model predicted every row",
    ),
    "repeat": _dismissible(
        "Repeat",
        "If each row is there once for each repeat of the cross-validation.",
        "Not repeated",
        "No column numbers repeats",
    ),
    "metrics": _metrics,
    "further": typed_list("Further thresholds", "Such as 0.1 0.2. Each gets its own rates.", "None", _numbers),
    **{
        f"at_{rate}": number(
            f"Or the threshold for this {rate}", "Chooses the threshold on these rows, and allows for that."
        )
        for rate in ("sensitivity", "specificity")
    },
    "decision_thresholds": typed_list(
        "Decision curve at these risks", "Those at which someone might act, such as 0.1 0.2.", "Automatic", _numbers
    ),
    "prevalence": number(
        "Report at this prevalence", "For a test set enriched with cases: their share in real use.", "As in the table"
    ),
    "outcome": choice(
        "Kind of outcome",
        "Needed only where the data leave it open.",
        {None: "Tell from the data", "binary": "Yes or no", "multiclass": "Classes", "continuous": "Numbers"},
    ),
    "labels": typed_list(
        "All the classes", "With commas between them.", "As in the table", partial(_phrases, mark=",")
    ),
    "clip": number("Clip risks by", "Keeps risks this far from 0 and 1, for log loss.", "No clipping", 0.001),
    "bounds": _bounds,
    "better": choice(
        "Which is better",
        "Orders a leaderboard, and words a comparison.",
        {None: "A higher score, or a lower ratio", "higher": "Higher", "lower": "Lower"},
    ),
    "baseline": _baseline,
    "noninferiority": number("Non-inferiority margin", "Tests that the headline is not worse by this."),
    "require": typed_list(
        "Require",
        "Such as: ppv>=0.8; auc difference>=-0.02; recall>=0.7 in every subgroup",
        "Such as auc>=0.7",
        _phrases,
    ),
    "time": column("Date", "For results by period, or for rows that resemble others from the same days."),
    "period": choice("Results for each", "Flags changes. Longer periods show smaller ones.", {None: "None"} | LENGTHS),
    "reference": text(
        "Reference period", "What the others are compared with: 2024Q1, or 2024-01/2024-06.", "The first"
    ),
    "block": choice("Rows are alike within a", "Rows further apart are unrelated.", {None: "None"} | LENGTHS),
    "confidence_level": number("Confidence level", "How often such intervals hold the truth.", "0.95"),
    "alternative": choice(
        "Limits",
        "One limit is enough to show that a bound is met.",
        {None: "Both limits", "greater": "Lower limit only", "less": "Upper limit only"},
    ),
    "method": choice("Method", "The named methods are for matching published results.", METHODS),
    "n_resamples": number("Resamples", "More are steadier and slower.", "2,000", 1000),
    "rng": number("Seed", "The same seed gives the same limits.", "", 1),
    "simultaneous": flag("Subgroup intervals hold together", "Widens them for the number of groups."),
    "subgroup_margin": number("Widest useful margin in a subgroup", "Above it, a group is too small.", "Automatic"),
    "unit": choice(
        "What counts equally",
        "By default a unit with more rows counts for more.",
        {
            None: "Each row",
            "cluster": "Each unit",
            "cluster_mean": "Each unit, with its predictions averaged",
            "per_cluster": "Each unit's own value of the metric, averaged",
        },
    ),
    "sample_weight": column("Sampling weights", "For rows that were sampled at different rates."),
    "censoring_by": columns(
        "Censoring differs by", "Groups that were followed for different lengths of time.", "The site, if any"
    ),
    "crossed": columns("Second grouping", "One that crosses the unit, such as the reader."),
}
