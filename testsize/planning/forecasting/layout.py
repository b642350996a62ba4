"""A test set's shape, and how far it lets an estimate stray."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

from testsize.metrics.expected.contribution import Contribution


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

    def part(self, share: float) -> "Layout":
        """A subgroup of whole clusters, spread over the sites."""
        clusters = self.clusters * share
        return Layout(clusters, self.cluster_size, self.sites and min(self.sites, clusters))


class Whole(NamedTuple):
    """A layout in whole numbers, without the levels that play no part."""

    rows: int
    clusters: int | None
    sites: int | None


@dataclass(frozen=True)
class Clustering:
    """How alike the rows' contributions are, and how unequal the units."""

    icc: float = 0.0  # of two rows in one cluster, which includes what they share through the site
    size_cv: float = 0.0
    site_icc: float = 0.0  # of two rows at one site, in different clusters
    site_cv: float = 0.0  # of the clusters that a site has
    information_icc: float = 0.0  # of the rows' information, such as being an event
    strata: int = 1  # fixed sites, which each cost a degree of freedom

    def unit_cv2(self, layout: Layout) -> float:
        """The squared coefficient of variation of the independent units' sizes."""
        if layout.sites is None:
            return self.size_cv**2
        return self.site_cv**2 + self.size_cv**2 * layout.sites / layout.clusters

    def unit_size(self, layout: Layout) -> float:
        """The size of the unit that a random row is in."""
        return layout.rows / layout.units * (1 + self.unit_cv2(layout))

    def design_effect(self, layout: Layout) -> float:
        size = layout.cluster_size * (1 + self.size_cv**2)
        return 1 + (size - 1) * self.icc + (self.unit_size(layout) - size) * self.site_icc

    def information_cv2(self, layout: Layout, unevenness: float) -> float:
        effect = replace(self, icc=self.information_icc, site_icc=min(self.site_icc, self.information_icc))
        within = unevenness * effect.design_effect(layout) / self.unit_size(layout) if unevenness else 0.0
        return (1 + self.unit_cv2(layout)) * (1 + within) - 1


class Scatter(NamedTuple):
    """The estimate's sampling distribution, and what the jackknife will make of it."""

    se: float
    design_effect: float
    skew: float
    df: float  # of the t value
    se_df: float  # a chi-square with these degrees of freedom varies as much as the jackknife's variance does
    typical: float  # the median of the jackknife's standard error, over `se`
    seen_skew: float  # what a sample shows of `skew`
    skew_noise: float


def scatter(row: Contribution, clustering: Clustering, layout: Layout) -> Scatter:
    rows, units, effect = layout.rows, layout.units, clustering.design_effect(layout)
    se = math.sqrt((row.variance + row.second_order * effect / rows) * effect / rows)
    sizes, uneven = clustering.unit_cv2(layout), clustering.information_cv2(layout, row.unevenness)
    count = (units + uneven) / (1 + uneven)  # the effective number of units, if their information is gamma
    df = max(count - 1 - (clustering.strata - 1) * count / units, 1.0)

    # A unit's mean keeps this much of a row's skewness, as it does in the beta-binomial distribution.
    alike = min(effect / clustering.unit_size(layout), 1.0)
    kept = math.sqrt(alike) * (1 + max(1 - 1 / effect, 0) * (1 - alike) / (1 + alike))
    kurtosis = max(3 + (row.kurtosis - 3) * kept**2, 1.5)
    skew = row.skewness * kept * math.sqrt((1 + sizes) / units)
    se_df = 1 + 2 * max(units - 2, 0) / ((kurtosis - 1) * (1 + sizes) ** 2)
    leverage = (1 + 1 / max(count - 1, 1)) * (1 - 1 / max(units, 2)) * units / (units + sizes)
    typical = math.sqrt(leverage * (1 - 2 / (9 * se_df)) ** 3)
    noise = math.sqrt(6 * max(units - 2, 0) / ((units + 1) * (units + 3) * units)) * (1 + sizes)
    seen = skew / (1 + 2 / se_df + skew**2)
    return Scatter(se, effect, max(min(skew, 1.5), -1.5), df, se_df, typical, seen, min(noise, 0.5))
