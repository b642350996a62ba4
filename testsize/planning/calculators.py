"""Small sums that a plan quotes where they matter."""

import math

import numpy as np
from scipy.special import bdtr, log_ndtr

from testsize.inputs.options import number, whole_number


def chance_of_dividing(cluster_size: float, test_share: float) -> float:
    """The chance that a split of rows, blind to clusters, puts one cluster on both sides.

    Parameters
    ----------
    cluster_size, test_share
        The cluster's number of rows m, and the share s of all rows that go to the test set.

    Returns
    -------
    float
        1 - s^m - (1 - s)^m.

    Examples
    --------
    >>> import testsize as ts
    >>> round(ts.chance_of_dividing(3, 0.2), 2), round(ts.chance_of_dividing(4, 0.25), 4)
    (0.48, 0.6797)
    """
    size, share = number("cluster_size", cluster_size, 1, closed=True), number("test_share", test_share, 0, 1)
    return max(1 - math.pow(share, size) - math.pow(1 - share, size), 0.0)


def chance_of_few_events(rows: int, prevalence: float, fewer_than: int = 1) -> float:
    """The chance that a test set of independent rows holds very few events: by default, none.

    Parameters
    ----------
    rows, prevalence
        The number of rows, and each one's chance of being an event.
    fewer_than
        The number of events that the test set fails to reach.

    Returns
    -------
    float
        The binomial distribution's lower tail.

    Examples
    --------
    >>> import testsize as ts
    >>> round(ts.chance_of_few_events(60, 0.02), 2)
    0.3
    """
    rows, most = whole_number("rows", rows), whole_number("fewer_than", fewer_than) - 1
    prevalence = number("prevalence", prevalence, 0, 1)
    return 1.0 if most >= rows else float(bdtr(most, rows, prevalence))


def one_case_shift(cases: float) -> float:
    """How far one case moves a rate among so many cases.

    Parameters
    ----------
    cases
        The rate's denominator, such as the number of events for a sensitivity.

    Returns
    -------
    float
        The change in the rate, on its scale of 0 to 1.

    Examples
    --------
    >>> import testsize as ts
    >>> ts.one_case_shift(20)
    0.05
    """
    return 1 / number("cases", cases, 1, closed=True)


def selection_optimism(candidates: int, se: float, correlation: float = 0.0) -> float:
    """How much the best of several equally good models is flattered by the set on which it was picked.

    Parameters
    ----------
    candidates
        The number of models.
    se, correlation
        One model's standard error on that set, and the correlation of two models' errors.

    Returns
    -------
    float
        The expected largest of so many equally correlated normal errors, in the metric's units.

    References
    ----------
    David HA, Nagaraja HN (2003). Order Statistics, 3rd edition. Wiley.

    Examples
    --------
    >>> import testsize as ts
    >>> round(ts.selection_optimism(10, se=0.02), 3)
    0.031
    """
    count = whole_number("candidates", candidates, 1, 10**9)
    spread = number("se", se, 0) * math.sqrt(1 - number("correlation", correlation, 0, 1, closed=True))
    z = np.linspace(-9, 11, 801)
    density = np.exp(-z * z / 2 + (count - 1) * log_ndtr(z))  # of the largest of `count` normal errors
    return spread * float(z @ density / density.sum()) if count > 1 else 0.0
