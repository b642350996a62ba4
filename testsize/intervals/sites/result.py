"""What `new_site` returns."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from testsize.intervals.result import Interval, Undefined
from testsize.support.results import Result

if TYPE_CHECKING:
    import pandas as pd

    from testsize.intervals.study import Scored


@dataclass(frozen=True)
class Site:
    """One site's own result."""

    name: str
    rows: int
    events: int | None
    clusters: int
    result: Interval | Undefined
    left_out: str | None = None  # why it is not among the sites that are averaged


@dataclass(frozen=True, kw_only=True)
class NewSite(Result):
    """Where one further site's own value will lie: a prediction interval, which more sites do not shrink to a point."""

    metric: str
    estimate: float  # the typical site's value
    low: float
    high: float
    margin: float
    confidence_level: float
    alternative: str
    method: str
    between_sd: float  # on `scale`
    scale: str
    i_squared: float | None  # REML's share of the variation that lies between sites
    sites_used: int
    average: Interval  # the mean of the sites' own values
    sites: tuple[Site, ...]
    notes: tuple[str, ...]
    scored: Scored | None = None

    def to_frame(self) -> pd.DataFrame:
        """Each site's own result."""
        import pandas as pd

        rows = [
            {"site": site.name, "rows": site.rows, "events": site.events, "clusters": site.clusters}
            | {name: getattr(site.result, name) for name in ("estimate", "low", "high")}
            | {"left_out": site.left_out}
            for site in self.sites
        ]
        return pd.DataFrame(rows)
