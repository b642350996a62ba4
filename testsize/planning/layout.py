"""A test set's shape: the sizes that were given, those that were chosen, and how alike its rows are."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

from testsize.support.nouns import PLAIN, Nouns

MOST = 10**10  # of rows, clusters or sites
MOST_WITHIN = 10**7  # of rows in a cluster, or clusters at a site


class Layout(NamedTuple):
    """Rows in clusters in sites. Independent rows are clusters of one, and no sites means that they play no part."""

    clusters: float  # in all
    cluster_size: float = 1.0
    sites: float | None = None

    @property
    def rows(self) -> float:
        return self.clusters * self.cluster_size

    @property
    def units(self) -> float:
        """The independent units."""
        return self.sites or self.clusters

    @property
    def clustered(self) -> bool:
        return self.rows > self.units

    def subgroup(self, share: float) -> Layout:
        """A share of the clusters, spread over the sites."""
        if share == 1:
            return self
        clusters = self.clusters * share
        return Layout(clusters, self.cluster_size, self.sites and min(self.sites, clusters))


class Whole(NamedTuple):
    """A layout in whole numbers, without the levels that play no part."""

    rows: int
    clusters: int | None
    sites: int | None


class Clustering(NamedTuple):
    """How alike the rows' contributions are, and how unequal the units."""

    icc: float = 0.0  # of two rows in one cluster, which includes what they share through the site
    size_cv: float = 0.0
    site_icc: float = 0.0  # of two rows at one site, in different clusters
    site_cv: float = 0.0  # of the clusters that a site has
    information_icc: float = 0.0  # of the rows' information, such as being an event
    one_label: bool = False  # whether the outcome belongs to the cluster
    strata: int = 1  # fixed sites, which each cost a degree of freedom
    weighting: float | None = None  # where clusters count equally: their mean size over their harmonic mean size

    def cluster_cv2(self, layout: Layout) -> float:
        """The squared coefficient of variation of the clusters' weights. Clusters of one row cannot differ."""
        return self.size_cv**2 if layout.cluster_size > 1 and self.weighting is None else 0.0

    def unit_cv2(self, layout: Layout) -> float:
        """The same for the independent units."""
        if not (self.site_cv or self.size_cv):
            return 0.0
        of_sites = self.site_cv**2 if layout.clusters > layout.units else 0.0
        return of_sites + self.cluster_cv2(layout) * layout.units / layout.clusters

    def unit_size(self, layout: Layout) -> float:
        """The size of the unit that a random row is in."""
        return layout.rows / layout.units * (1 + self.unit_cv2(layout))

    def weighting_effect(self, layout: Layout) -> float:
        """Kish's design effect for the weights that make clusters count equally."""
        return min(self.weighting or 1.0, layout.cluster_size)

    def design_effect(self, layout: Layout, icc: float | None = None) -> float:
        """For the rows' contributions, or for something else with this `icc`."""
        icc = self.icc if icc is None else icc
        within = (1 - icc) * self.weighting_effect(layout)
        if not icc:
            return within
        size = layout.cluster_size * (1 + self.cluster_cv2(layout))
        return within + size * icc + (self.unit_size(layout) - size) * min(self.site_icc, icc)

    def information_cv2(self, layout: Layout, of_rows: float) -> float:
        """The squared coefficient of variation of the units' information, from that of the rows'."""
        within = of_rows and of_rows * self.design_effect(layout, self.information_icc) / self.unit_size(layout)
        return (1 + self.unit_cv2(layout)) * (1 + within) - 1


class Sizes(NamedTuple):
    """The sizes that were given."""

    rows: int | None = None
    clusters: int | None = None
    cluster_size: float | None = 1.0
    sites: int | None = None
    clusters_per_site: float | None = None
    clustered: bool = False
    sited: bool = False
    nouns: Nouns = PLAIN

    def free(self) -> list[str]:
        """The sizes that are left to choose, from the top."""
        total = self._total() or self.rows
        if not self.sited:
            above = {"clusters" if self.clustered else "rows": total}
        else:
            sites = self.sites or (total and self.clusters_per_site)
            above = {"sites": sites, "clusters_per_site": total or self.clusters_per_site}
        known = above | {"cluster_size": self.cluster_size or (self.rows and self._total())}
        return [level for level, size in known.items() if not size]

    def fixing(self, **chosen: Any) -> Sizes:
        return self._replace(**chosen)

    def within(self, layout: Layout) -> Sizes:
        """With only the first of the free sizes left open, and the others as in `layout`."""
        inner = {"cluster_size": layout.cluster_size, "clusters_per_site": layout.clusters / layout.units}
        return self.fixing(**{level: inner[level] for level in self.free()[1:]})

    def _total(self) -> float | None:
        return self.clusters or (self.sites and self.clusters_per_site and self.sites * self.clusters_per_site)

    def layout(self, **chosen: float) -> Layout:
        sizes = self.fixing(**chosen)
        clusters = sizes._total() or (sizes.rows or 0) / (sizes.cluster_size or 1)
        size = sizes.cluster_size or (sizes.rows or 0) / clusters
        sites = (sizes.sites or clusters / (sizes.clusters_per_site or 1)) if sizes.sited else None
        return Layout(clusters, size, sites)

    def whole(self, layout: Layout) -> Whole:
        rows, clusters, sites = (math.ceil(size - 1e-7) for size in (layout.rows, layout.clusters, layout.sites or 0))
        return Whole(rows, clusters if self.clustered else None, sites or None)

    def span(self, level: str) -> tuple[int, int]:
        """The least and the most that a free size can be."""
        total = self._total() or (self.rows and self.rows / (self.cluster_size or 1))
        if level == "sites":
            return 2, int(total or MOST)
        return (1, MOST_WITHIN) if level in ("cluster_size", "clusters_per_site") else (2, MOST)


class Costs(NamedTuple):
    row: float = 0.0
    cluster: float = 0.0
    site: float = 0.0
    available: tuple[tuple[str, int], ...] = ()  # the rows, clusters or sites that there are, where that is known

    def share_taken(self, layout: Layout) -> float:
        """Of whatever is scarcest."""
        return max(((getattr(layout, level) or 0) / stock for level, stock in self.available), default=0.0)

    def of(self, layout: Layout) -> float:
        return self.row * layout.rows + self.cluster * layout.clusters + self.site * (layout.sites or 0)
