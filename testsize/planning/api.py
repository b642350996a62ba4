"""`plan`."""

from collections.abc import Mapping, Sequence
from typing import Any

from testsize.planning.answer import answer
from testsize.planning.result import Plan

PerModel = float | Sequence[float] | None


def plan(
    metric: str | None = None,
    *,
    margin: float | None = None,
    bound: float | None = None,
    power: float | None = None,
    noninferiority: float | None = None,
    targets: Sequence[Mapping[str, Any]] | None = None,
    share: float | None = None,
    expected: PerModel = None,
    prevalence: float | None = None,
    auc: PerModel = None,
    risks: Any = None,
    sensitivity: PerModel = None,
    specificity: PerModel = None,
    threshold: float | None = None,
    sd: PerModel = None,
    skewness: float | None = None,
    bounds: Sequence[float | None] | None = None,
    r2: PerModel = None,
    outcome_sd: float | None = None,
    outcome_mean: float | None = None,
    disagreement: float | None = None,
    correlation: float | None = None,
    paired: bool | None = None,
    pilot: Any = None,
    rows: int | None = None,
    clusters: int | None = None,
    cluster_size: float | None = None,
    cluster_size_cv: float | None = None,
    icc: float | None = None,
    cluster_label: bool | None = None,
    sites: int | None = None,
    clusters_per_site: float | None = None,
    site_size_cv: float | None = None,
    site_icc: float | None = None,
    row_cost: float | None = None,
    cluster_cost: float | None = None,
    site_cost: float | None = None,
    available_rows: int | None = None,
    available_clusters: int | None = None,
    available_sites: int | None = None,
    candidates: int | None = None,
    assurance: float | None = None,
    n_simulations: int | None = None,
    rng: Any = None,
    n_jobs: int | None = None,
    confidence_level: float | None = None,
    alternative: str | None = None,
    method: str | None = None,
) -> Plan:
    """Size a test set for the interval that `interval` or `compare` will give. What is left out is solved for.

    An argument that would change nothing is refused, as are assumptions that contradict each other.

    Parameters
    ----------
    metric
        A name such as "auc". With a pilot, it is the pilot's.
    margin
        Half the width of the interval. About half of all studies of the planned size reach it; see `assurance`.
    bound, power
        Show that the metric beats `bound`, one-sided, with this chance. With a size and `power` alone, the answer is
        the best bound that can be shown or, for two models, the smallest difference that can be detected.
    noninferiority
        Show that the first model is not worse than the second by this much.
    targets, share
        Several targets, as dicts of these arguments and perhaps a "name". What they leave out comes from the call.
        `share` is the part of the test set (of its clusters, if any) that is in a target's subgroup.
    expected
        The metric's true value, or two models' values. `auc`, `sensitivity`, `specificity`, `sd` and `r2` may be
        pairs too.
    prevalence, auc, risks
        The share of rows that are events; and the predictions, by their AUC or their distribution:
        "beta(1.33, 1.75)", "logit_normal(-1.75, 1.5)", a SciPy distribution, or a list of predicted risks.
    sensitivity, specificity, threshold
        A classifier's rates, or the risk at which rows are called positive.
    sd, skewness, bounds
        Of one row's loss or score. `bounds` is as in `interval`.
    r2, outcome_sd, outcome_mean
        For a continuous outcome.
    disagreement, correlation, paired
        For two models: the share of the rows that count on which just one is right, or the correlation of their
        estimates. With neither, the plan shows the range and takes its harsh end. `paired=False` gives each model
        a test set of its own.
    pilot
        A result of `interval` or `compare`. It supplies the variance, the clustering and the sizes left open.
    rows, clusters, cluster_size, sites, clusters_per_site
        Give any; the one left open is solved for. Sites make the claim one about new sites.
    icc, site_icc
        How alike the contributions to the metric are, for two rows in one cluster and for two clusters at one site.
    cluster_size_cv, site_size_cv, cluster_label
        The sizes' SD over their mean; and whether the outcome belongs to the cluster, as for a donor's cells.
    row_cost, cluster_cost, site_cost
        With more than one size left open, the answer is the cheapest design.
    available_rows, available_clusters, available_sites, candidates
        The data at hand, for a verdict on what is left for development; and how many models you will pick from.
    assurance, n_simulations, rng, n_jobs
        Reach `margin` with this chance, by simulation. `n_simulations` (1,000; at most 100,000) alone checks a plan.
    confidence_level, alternative
        0.95; and "two-sided", except for `bound` and `noninferiority`.
    method
        "auto", or a textbook formula: "wald", "wilson", "exact", "riley", "binormal", "newcombe", "hanley_mcneil",
        "obuchowski" or "delong".

    Examples
    --------
    >>> import testsize as ts
    >>> ts.plan("accuracy", expected=0.90, margin=0.02).rows
    868
    >>> round(ts.plan("auc", expected=0.80, prevalence=0.2, rows=500).margin, 3)
    0.048
    """
    return answer(locals())
