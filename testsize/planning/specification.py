"""What `plan` is asked: its arguments together, as assumptions, sizes, clustering and costs."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

from testsize.inputs.options import checked_bounds
from testsize.metrics.expected.assumptions import Assumptions
from testsize.planning.arguments import ASSUMED, PER_MODEL, plain_arguments
from testsize.planning.layout import Clustering, Costs, Sizes
from testsize.support.errors import InputError
from testsize.support.messages import Option
from testsize.support.nouns import PLAIN, Nouns
from testsize.support.wording import plain_number

PerModel = float | Sequence[float] | None


@dataclass(frozen=True)
class Specification:
    """The arguments of `plan`, which describes them."""

    metric: str | None = None
    _: KW_ONLY
    margin: float | None = None
    bound: float | None = None
    power: float | None = None
    noninferiority: float | None = None
    looks: int | None = None
    targets: Sequence[Mapping[str, Any]] | None = None
    share: float | None = None
    expected: PerModel = None
    prevalence: float | None = None
    auc: PerModel = None
    risks: Any = None
    sensitivity: PerModel = None
    specificity: PerModel = None
    threshold: float | None = None
    at_sensitivity: float | None = None
    at_specificity: float | None = None
    sd: PerModel = None
    skewness: float | None = None
    bounds: Sequence[float | None] | None = None
    r2: PerModel = None
    outcome_sd: float | None = None
    outcome_mean: float | None = None
    c_index: PerModel = None
    censoring: float | None = None
    competing: float | None = None
    horizon: float | None = None
    disagreement: float | None = None
    correlation: float | None = None
    paired: bool | None = None
    pilot: Any = None
    rows: int | None = None
    clusters: int | None = None
    cluster_size: float | None = None
    cluster_size_cv: float | None = None
    icc: float | None = None
    cluster_label: bool | None = None
    sites: int | None = None
    clusters_per_site: float | None = None
    site_size_cv: float | None = None
    site_icc: float | None = None
    cluster_noun: str | None = None
    site_noun: str | None = None
    row_cost: float | None = None
    cluster_cost: float | None = None
    site_cost: float | None = None
    available_rows: int | None = None
    available_clusters: int | None = None
    available_sites: int | None = None
    candidates: int | None = None
    assurance: float | None = None
    n_simulations: int | None = None
    rng: Any = None
    n_jobs: int | None = None
    confidence_level: float | None = None
    alternative: str | None = None
    method: str | None = None

    def plain(self) -> dict[str, Any]:
        """Those that describe the plan, checked, and in JSON's types."""
        given = plain_arguments(
            {name: value for name, value in vars(self).items() if name not in ("pilot", "rng", "n_jobs")}
        )
        return {name: value for name, value in given.items() if name != "cluster_label" or value}

    @property
    def compares(self) -> bool:
        links = self.noninferiority, self.disagreement, self.correlation, self.paired
        return links != (None,) * 4 or any(isinstance(getattr(self, name), list) for name in PER_MODEL)

    @property
    def nouns(self) -> Nouns:
        """Those that were given, or else the pilot's."""
        known = PLAIN if self.pilot is None else self.pilot.study.nouns
        return Nouns(self.cluster_noun or known.cluster, self.site_noun or known.site)

    def assumptions(self, metric: str, model: int = 0) -> Assumptions:
        given = {name: value for name in ASSUMED if (value := getattr(self, name)) is not None}
        for name, value in given.items():
            if isinstance(value, list):
                given[name] = (
                    value[model] if name in PER_MODEL else tuple(value) if name == "risks" else checked_bounds(value)
                )
        return Assumptions(metric, **given)

    def sizes(self, targets: Sequence[Specification]) -> Sizes:
        rows, clusters, sites = self.rows, self.clusters, self.sites
        size, per_site = (each and float(each) for each in (self.cluster_size, self.clusters_per_site))
        piloted = self.pilot is not None and self.pilot.study.clustered
        clustered = piloted or _any_given(clusters, size, self.cluster_size_cv, *(each.icc for each in targets))
        sited = _any_given(sites, per_site, self.site_size_cv, self.site_cost, *(each.site_icc for each in targets))
        if sites and per_site and clusters and abs(sites * per_site - clusters) >= 1:
            raise InputError(
                Option("sites"),
                " times ",
                Option("clusters_per_site"),
                f" is {sites * per_site:,g}, but ",
                Option("clusters"),
                f" is {clusters:,}. Leave one out.",
            )
        total = clusters or (sites and per_site and sites * per_site)
        size = size if clustered else 1.0
        if rows and total and size and abs(total * size - rows) >= 1:
            raise InputError(
                f"{total:,g} clusters with ",
                Option("cluster_size", plain_number(size)),
                f" are not {rows:,} rows. Leave that out, or ",
                Option("rows"),
                ".",
            )
        if rows and total and rows < total:
            raise InputError(
                Option("rows"), f" ({rows:,}) cannot be fewer than ", Option("clusters"), f" ({total:,g})."
            )
        total = total or (rows and rows / (size or 1))
        if total and total < max(sites or 2, 2 * (per_site or 0)):
            raise InputError(
                f"These sizes make {total:.3g} clusters, too few for {'the sites' if sited else 'an interval'}. "
                "An interval needs at least two independent units, and each site a cluster."
            )
        return Sizes(rows, clusters, size, sites, per_site, clustered, sited, self.nouns)

    def clustering(self, sizes: Sizes, known: Clustering | None = None) -> Clustering:
        """`known` is a pilot's, whose parts stand unless they are given. Its ICC is NaN if it has no clusters."""
        known = known or Clustering(math.nan)
        site_icc = site_cv = 0.0
        if sizes.sited:
            if self.site_icc is None and known.strata == 1:
                raise InputError(
                    "A plan with sites needs ",
                    Option("site_icc"),
                    ": how alike the contributions of two clusters at one site are. Give it, or a pilot with ",
                    Option("site"),
                    ". For a claim about these same sites, leave ",
                    Option("sites"),
                    " out.",
                )
            site_icc, site_cv = _either(self.site_icc, known.site_icc), _either(self.site_size_cv, known.site_cv)
        strata = 1 if sizes.sited else known.strata
        if not sizes.clustered:
            return Clustering(site_icc, 0.0, site_icc, site_cv, site_icc, strata=strata)
        icc = _either(self.icc, min(known.icc + site_icc - known.site_icc, 1.0))
        if math.isnan(icc) and sizes.cluster_size != 1:
            raise InputError(
                "Rows in one cluster are alike, so a clustered plan needs ",
                Option("icc"),
                " or a clustered ",
                Option("pilot"),
                ". The ICC belongs to a row's contribution to the metric, not to the outcome, so a pilot is the safer "
                "way; ",
                Option("icc", 1),
                " is the worst case.",
            )
        icc = site_icc if math.isnan(icc) else icc
        if site_icc > icc + 1e-12:
            raise InputError(
                Option("site_icc"),
                f" ({site_icc:g}) cannot exceed ",
                Option("icc"),
                f" ({icc:g}): rows in a cluster also share a site.",
            )
        if self.cluster_size_cv and sizes.cluster_size == 1:
            raise InputError(
                "Clusters with a mean of one row cannot vary in size. Leave out ", Option("cluster_size_cv"), "."
            )
        size_cv, one_label = _either(self.cluster_size_cv, known.size_cv), self.cluster_label or known.one_label
        information_icc = 1.0 if one_label else icc if math.isnan(known.icc) else known.information_icc
        # For lognormal sizes, the mean over the harmonic mean is 1 + cv^2.
        weighting = known.weighting and (known.weighting if self.cluster_size_cv is None else 1 + size_cv**2)
        return Clustering(icc, size_cv, site_icc, site_cv, information_icc, one_label, strata, weighting)

    def costs(self) -> Costs | None:
        given = self.row_cost, self.cluster_cost, self.site_cost
        if not _any_given(*given):
            return None
        row, cluster, site = (_either(cost, 0.0) for cost in given)
        stock = {"rows": self.available_rows, "clusters": self.available_clusters, "sites": self.available_sites}
        return Costs(row, cluster, site, tuple((level, count) for level, count in stock.items() if count))


def _any_given(*values: float | None) -> bool:
    return any(value is not None for value in values)


def _either(given: float | None, otherwise: float) -> float:
    return otherwise if given is None else float(given)
