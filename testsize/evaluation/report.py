"""What `evaluate` returns."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from testsize.evaluation.confusion import Confusion
from testsize.evaluation.curves import Curves, curve_names, curve_of
from testsize.evaluation.findings import (
    REQUIREMENT,
    Entry,
    Finding,
    Influence,
    ModelResults,
    SliceResults,
    by_metric,
    grouped,
)
from testsize.evaluation.gates.result import SHOWN, Gate, Stopping
from testsize.evaluation.leaderboard import Leaderboard, Standing
from testsize.evaluation.trend import Monitoring
from testsize.inputs.outcomes import Multiclass
from testsize.intervals.result import Comparison, Undefined
from testsize.intervals.sites.result import ABOUT_OTHER_SITES, NewSite
from testsize.support.results import UNLISTED, Result, plain

if TYPE_CHECKING:
    import pandas as pd
    from plotly.graph_objects import Figure

    from testsize.evaluation.folds import Optimism
    from testsize.inputs.outcomes.history import FollowUp
    from testsize.inputs.outcomes.operating import OperatingPoint
    from testsize.intervals.settings import Settings
    from testsize.intervals.study import Scored, Study
    from testsize.splitting.lock.looks import Look
    from testsize.support.nouns import Nouns

SITE_CLAIMS = ("these_sites", *ABOUT_OTHER_SITES)
FRAME_FIELDS = (
    *("estimate", "low", "high", "se", "p_value", "p_adjusted", "rows", "events", "clusters"),
    *("numerator", "denominator", "design_effect", "df", "method", "confidence_level"),
)


@dataclass(frozen=True, kw_only=True)
class Report(Result):
    """What `evaluate` and `cross_validate` found. `report["auc"]` is the first model's interval for that metric.

    The report is one table of `findings`, and its properties are views of that table.

    Attributes
    ----------
    claim, statements
        The headline claim, and in words what each claim's intervals are about. It is "new_rows" or "new_clusters" or,
        with sites, one of "these_sites", "average_site" and "new_site".
    outcome, columns
        The kind of outcome, and which column played which part.
    rows, events, clusters, dropped, scored
        The counts, and what was scored, as in an `Interval`.
    follow_up
        For a time to an event, a `FollowUp`: what had become of the rows by the horizon.
    confidence_level, threshold, unit, prevalence, simultaneous, subgroup_margin, baseline
        The options of `evaluate` that were used.
    operating_point
        With `at_sensitivity` or `at_specificity`, that `rate` and its `level`. Each model then has its own threshold,
        and `threshold` is the first model's.
    gate
        A `Gate`, if bounds were required.
    look, stopping
        With a manifest, the `Look` that was logged; and a `Stopping` if the test set is labelled in batches.
    flagged_only
        Whether only the flagged rows had labels, which is enough for the PPV.
    monitoring
        A `Monitoring`, if `period` was given.
    optimism
        With several cross-validated models, the `Optimism` of the best.
    predictions
        From `cross_validate`, a table of the out-of-fold predictions.
    findings
        One record for each model, slice of the rows, metric and claim. `to_frame` gives them as a table.
    influential
        For each model, an `Influence` for each of the clusters that move its main metric most.
    notes, warnings
        What you should know about the results, as sentences.
    seed, versions
        The seed of any bootstrap, and the versions of testsize and its libraries.

    Examples
    --------
    >>> import testsize as ts
    >>> report = ts.evaluate(ts.example(), y="y", pred=["p", "p_simple"], cluster="donor", by="sex")
    >>> round(report["auc"].estimate, 2), report.comparisons["p"]["auc"].better
    (0.8, True)
    >>> [group.name for group in report.subgroups["sex"]]
    ['female', 'male']
    """

    claim: str
    statements: Mapping[str, str]
    outcome: str
    rows: int
    events: int | None
    follow_up: FollowUp | None
    clusters: int
    dropped: int
    scored: Scored | None
    columns: Mapping[str, Any]
    confidence_level: float
    threshold: float | None
    operating_point: OperatingPoint | None
    unit: str
    prevalence: float | None
    simultaneous: bool
    subgroup_margin: float | None
    baseline: str | None
    baseline_matters: bool = field(metadata=UNLISTED, repr=False)  # it was chosen, or a test is against it
    metrics_chosen: bool = field(metadata=UNLISTED, repr=False)  # by the user or a manifest, so that none is a detail
    leaderboard: Leaderboard | None = field(metadata=UNLISTED, repr=False)  # with two or more models
    look: Look | None
    gate: Gate | None = None
    stopping: Stopping | None = None
    flagged_only: bool = False
    monitoring: Monitoring | None = None
    notes: tuple[str, ...]
    warnings: tuple[str, ...]
    seed: int | None
    versions: Mapping[str, str]
    optimism: Optimism | None = None
    predictions: pd.DataFrame | None = field(default=None, metadata=UNLISTED, repr=False, compare=False)
    findings: tuple[Finding, ...] = field(metadata=UNLISTED, repr=False)
    influential: Mapping[str, tuple[Influence, ...]] = field(metadata=UNLISTED, repr=False)  # by model
    decision_thresholds: tuple[float, ...] = field(metadata=UNLISTED, repr=False)
    study: Study = field(metadata=UNLISTED, repr=False, compare=False)
    settings: Settings = field(metadata=UNLISTED, repr=False, compare=False)

    @cached_property
    def models(self) -> Mapping[str, ModelResults]:
        """A `ModelResults` for each model, by name."""
        own = grouped((each for each in self.findings if each.minus_model is None), "model")
        return {name: ModelResults.of(found, self.claim, self.influential[name]) for name, found in own.items()}

    @cached_property
    def comparisons(self) -> Mapping[str, Mapping[str, Comparison | Undefined]]:
        """Each other model minus the baseline: a `Comparison` by model and then by metric."""
        differences = grouped((each for each in self.findings if each.table == "difference"), "model")
        return {name: by_metric(found) for name, found in differences.items()}

    @property
    def passed(self) -> bool | None:
        """Whether every requirement is shown; None without a gate."""
        return None if self.gate is None else self.gate.verdict == SHOWN

    @property
    def ranking(self) -> tuple[Standing, ...]:
        """A `Standing` for each model by the main metric, best first. Empty with one model."""
        return self.leaderboard.ranking if self.leaderboard else ()

    @property
    def nouns(self) -> Nouns:
        """What the units are called, such as donors and hospitals."""
        return self.study.nouns

    @property
    def pooled_claim(self) -> str:
        """The claim that results over all the rows support. Any others are about other sites."""
        return next(iter(self.statements))

    @property
    def first(self) -> ModelResults:
        """The first model's `ModelResults`."""
        return next(iter(self.models.values()))

    @property
    def metrics(self) -> Mapping[str, Entry | NewSite]:
        """The first model's intervals for the headline claim, by metric."""
        return self.first.metrics

    @property
    def main_metric(self) -> str:
        """The name of the first metric, which leads the report and ranks the models."""
        return next(iter(self.metrics))

    @property
    def claims(self) -> Mapping[str, Mapping[str, Entry | NewSite]]:
        """The first model's intervals, by claim and then by metric."""
        return self.first.claims

    @property
    def sites(self) -> tuple[SliceResults, ...]:
        """The first model's `SliceResults` at each site."""
        return self.first.sites

    @property
    def subgroups(self) -> Mapping[str, tuple[SliceResults, ...]]:
        """The first model's `SliceResults` in each subgroup, by column."""
        return self.first.subgroups

    @property
    def classes(self) -> tuple[SliceResults, ...]:
        """The first model's `SliceResults` for each of several classes."""
        return self.first.classes

    @property
    def thresholds(self) -> tuple[SliceResults, ...]:
        """The first model's `SliceResults` at each threshold, if there are several."""
        return self.first.thresholds

    @cached_property
    def confusions(self) -> Mapping[str, Confusion]:
        """Each model's `Confusion`, if the outcome has several classes."""
        samples = zip(self.models, self.study.samples, strict=True)
        return {model: Confusion.of(sample) for model, sample in samples if isinstance(sample, Multiclass)}

    @property
    def confusion(self) -> Confusion | None:
        """The first model's `Confusion`, if the outcome has several classes."""
        return next(iter(self.confusions.values()), None)

    @cached_property
    def curves(self) -> Curves:
        """Every curve and its band as numbers. They are worked out when first asked for."""
        found = {
            model: {
                name: curve_of(name, self.study, place, self.confidence_level, self.decision_thresholds)
                for name in curve_names(self.study)
                if not self.flagged_only
            }
            for place, model in enumerate(self.models)
        }
        return Curves(self.confidence_level, found)

    @property
    def methods(self) -> str:
        """A paragraph for a paper's methods section."""
        return self._displayed("methods")  # type: ignore[no-any-return]

    def figures(self) -> dict[str, Figure]:
        """The report's plotly figures, by name."""
        return self._displayed("figures")  # type: ignore[no-any-return]

    def __getitem__(self, metric: str) -> Entry | NewSite:
        return self.metrics[metric]

    def to_dict(self) -> dict[str, Any]:
        found = super().to_dict() | {"models": plain(self.models), "comparisons": plain(self.comparisons)}
        for name, model in found["models"].items():
            model["curves"] = plain(self.curves.curves[name])
            model |= {"confusion": plain(self.confusions[name])} if self.confusions else {}
            for entries in (model["metrics"], model["claims"].get("new_site", {})):
                for entry in entries.values():  # these stand once, under "sites" and "average_site"
                    entry.pop("sites", None), entry.pop("average", None)
        first = next(iter(found["models"].values()))
        if len(self.models) == 1:
            del found["models"]
        found |= self.leaderboard.to_dict() if self.leaderboard else {}
        return {"passed": self.passed, "claim": self.claim, **first, **found}

    def to_frame(self) -> pd.DataFrame:
        """Every number in the report, one interval a row."""
        import pandas as pd

        rows = [
            {key: getattr(each, key) for key in ("model", "claim", "table", "group", "metric")}
            | {key: plain(getattr(each.result, key, None)) for key in FRAME_FIELDS}
            | {"note": plain(each.note)}
            | ({"p_value": None} if each.table == REQUIREMENT else {})
            | (_tests(each.result) if each.table == "difference" else {})
            for each in self.findings
        ]
        if self.leaderboard and len(self.ranking) > 2:
            rows += self.leaderboard.rows(self.pooled_claim, self.confidence_level)
        counts = dict.fromkeys(("rows", "events", "clusters", "numerator", "denominator"), "Int64")
        return pd.DataFrame(rows).astype(counts)

    def to_csv(self) -> str:
        """`to_frame` as text that is safe to open in a spreadsheet."""
        return self._rendered("csv")


def _tests(result: Any) -> dict[str, Any]:
    """A comparison's verdicts. A test of non-inferiority has its own columns, since it asks another question."""
    if not isinstance(result, Comparison):
        return {}
    found: dict[str, Any] = {"better": result.better, "not_worse": result.not_worse}
    if result.noninferiority is not None:
        found |= {"p_value": None, "p_adjusted": None, "noninferiority": result.noninferiority}
        found |= {"p_noninferiority": result.p_value, "p_noninferiority_adjusted": result.p_adjusted}
    return found
