"""How much a sample that looks perfect could have missed. Intervals and plans share these bounds."""

from __future__ import annotations

LONGEST_RUN = 20


def unseen_share(size: float, z: float) -> float:
    """The largest share of rows that a sample of this size could plausibly miss altogether (Wilson's bound for 0)."""
    return z * z / (size + z * z)


def cautious_size(rows: float, typical: float, share: float = 1.0) -> float:
    """What `rows` in clusters of a `typical` size are worth when nothing shows how alike they are.

    A small cluster may be copies of one row, and a large one may fail in a run of about LONGEST_RUN rows. Where only a
    `share` of a cluster's rows count, so much less of the run does.
    """
    run = max(LONGEST_RUN * share, 1.0)
    return rows * (typical + run - 1) / (typical * run)


def placement_spreads(auc: float) -> tuple[float, float]:
    """Hanley and McNeil's variances of a non-event's and an event's placement, as shares of auc (1 - auc)."""
    return (1 - auc) / (2 - auc), auc / (1 + auc)


def perfect_auc_limit(non_events: float, events: float, z: float) -> float:
    """The AUC that lies z of its own standard errors below 1, by Newcombe's (2006) variance."""
    auc = 0.5
    for _ in range(20):
        spread = 1 + ((events + non_events) / 2 - 1) * sum(placement_spreads(auc))
        auc = 1 / (1 + z * z * spread / (events * non_events))
    return auc
