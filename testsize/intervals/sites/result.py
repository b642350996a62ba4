"""What `new_site` returns."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from testsize.intervals.result import Interval, Undefined
from testsize.support.results import Result

if TYPE_CHECKING:
    import pandas as pd

    from testsize.intervals.study import Scored

ABOUT_OTHER_SITES = ("average_site", "new_site")  # the claims that `NewSite` answers


@dataclass(frozen=True)
class Site:
    """One site's own result.

    Attributes
    ----------
    name, rows, events, clusters
        The site's label and its counts.
    result
        An `Interval`, or `Undefined`.
    left_out
        Why the site is not among those that are averaged, or None if it is.
    """

    name: str
    rows: int
    events: int | None
    clusters: int
    result: Interval | Undefined
    left_out: str | None = None


@dataclass(frozen=True, kw_only=True)
class NewSite(Result):
    """Where one further site's own value will lie: a prediction interval, which more sites do not shrink to a point.

    Attributes
    ----------
    metric, estimate
        The metric's name, and its value at the typical site.
    low, high, margin
        The prediction interval, and half its width.
    confidence_level, alternative, method
        The options that were used.
    between_sd, scale
        The SD of the sites' true values, and the scale that it is on, such as the logit.
    i_squared
        For the REML methods, the share of the variation that lies between sites.
    average
        An `Interval` for the mean of the sites' own values.
    sites, sites_used
        A `Site` for each site, and the number of them that were averaged.
    scored, notes
        As in an `Interval`.

    Examples
    --------
    >>> import testsize as ts
    >>> table = ts.example()
    >>> found = ts.new_site("auc", table["y"], table["p"], site=table["hospital"], cluster=table["donor"])
    >>> found.sites_used, found.low < found.average.low
    (4, True)
    """

    metric: str
    estimate: float
    low: float
    high: float
    margin: float
    confidence_level: float
    alternative: str
    method: str
    between_sd: float
    scale: str
    i_squared: float | None
    sites_used: int
    average: Interval
    sites: tuple[Site, ...]
    notes: tuple[str, ...]
    scored: Scored | None = None

    @property
    def site_noun(self) -> str:
        """What a site is called, such as "hospital"."""
        return self.average.study.nouns.cluster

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
