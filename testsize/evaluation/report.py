"""What `evaluate` returns."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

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
from testsize.intervals.result import Comparison, Undefined
from testsize.intervals.sites.result import NewSite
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

SITE_CLAIMS = ("these_sites", "average_site", "new_site")
FRAME_FIELDS = (
    *("estimate", "low", "high", "se", "p_value", "p_adjusted", "rows", "events", "clusters"),
    *("numerator", "denominator", "design_effect", "df", "method", "confidence_level"),
)


@dataclass(frozen=True, kw_only=True)
class Report(Result):
    """Final results, as one tidy table of `findings`. `models` and `comparisons` are views of it.

    `metrics`, `claims`, `sites`, `subgroups` and `classes` are the first model's.
    """

    claim: str  # "new_rows" or "new_clusters"; with sites, one of "these_sites", "average_site" and "new_site"
    statements: Mapping[str, str]  # what each claim's intervals are about
    outcome: str
    rows: int
    events: int | None
    follow_up: FollowUp | None  # for a time to an event, what had become of the rows by the horizon
    clusters: int
    dropped: int
    scored: Scored | None
    columns: Mapping[str, Any]  # which column played which part
    confidence_level: float
    threshold: float | None
    operating_point: OperatingPoint | None  # for which each model has its own threshold; `threshold` is the first's
    unit: str
    prevalence: float | None
    simultaneous: bool
    subgroup_margin: float | None
    baseline: str | None
    baseline_matters: bool = field(metadata=UNLISTED, repr=False)  # it was chosen, or a test is against it
    leaderboard: Leaderboard | None = field(metadata=UNLISTED, repr=False)  # with two or more models
    look: Look | None
    gate: Gate | None = None
    stopping: Stopping | None = None  # for a test set that is labelled in batches
    flagged_only: bool = False  # whether only the flagged rows had labels, which is enough for the PPV
    monitoring: Monitoring | None = None
    notes: tuple[str, ...]
    warnings: tuple[str, ...]
    seed: int | None
    versions: Mapping[str, str]
    optimism: Optimism | None = None  # of the best of several cross-validated models
    predictions: pd.DataFrame | None = field(default=None, metadata=UNLISTED, repr=False, compare=False)
    findings: tuple[Finding, ...] = field(metadata=UNLISTED, repr=False)
    influential: Mapping[str, tuple[Influence, ...]] = field(metadata=UNLISTED, repr=False)  # by model
    decision_thresholds: tuple[float, ...] = field(metadata=UNLISTED, repr=False)
    study: Study = field(metadata=UNLISTED, repr=False, compare=False)
    settings: Settings = field(metadata=UNLISTED, repr=False, compare=False)

    @cached_property
    def models(self) -> Mapping[str, ModelResults]:
        own = grouped((each for each in self.findings if each.minus_model is None), "model")
        return {name: ModelResults.of(found, self.claim, self.influential[name]) for name, found in own.items()}

    @cached_property
    def comparisons(self) -> Mapping[str, Mapping[str, Comparison | Undefined]]:
        """Each other model minus the baseline."""
        differences = grouped((each for each in self.findings if each.table == "difference"), "model")
        return {name: by_metric(found) for name, found in differences.items()}

    @property
    def passed(self) -> bool | None:
        """Whether every requirement is shown; None without a gate."""
        return None if self.gate is None else self.gate.verdict == SHOWN

    @property
    def ranking(self) -> tuple[Standing, ...]:
        """The models by the main metric, best first. Empty with one model."""
        return self.leaderboard.ranking if self.leaderboard else ()

    @property
    def first(self) -> ModelResults:
        return next(iter(self.models.values()))

    @property
    def metrics(self) -> Mapping[str, Entry | NewSite]:
        return self.first.metrics

    @property
    def main_metric(self) -> str:
        return next(iter(self.metrics))

    @property
    def claims(self) -> Mapping[str, Mapping[str, Entry | NewSite]]:
        return self.first.claims

    @property
    def sites(self) -> tuple[SliceResults, ...]:
        return self.first.sites

    @property
    def subgroups(self) -> Mapping[str, tuple[SliceResults, ...]]:
        return self.first.subgroups

    @property
    def classes(self) -> tuple[SliceResults, ...]:
        return self.first.classes

    @property
    def thresholds(self) -> tuple[SliceResults, ...]:
        return self.first.thresholds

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
            | {"note": each.note}
            | ({"p_value": None} if each.table == REQUIREMENT else {})
            | (_tests(each.result) if each.table == "difference" else {})
            for each in self.findings
        ]
        if self.leaderboard and len(self.ranking) > 2:
            rows += self.leaderboard.rows(next(iter(self.statements)), self.confidence_level)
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
