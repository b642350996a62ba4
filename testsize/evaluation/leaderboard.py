"""Models in order of the main metric, with intervals for their ranks that hold together (Mogstad et al. 2024)."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from testsize.evaluation.findings import Entry
from testsize.evaluation.projection import more_units
from testsize.inputs.options import choice
from testsize.intervals.pairs import Difference, all_pairs
from testsize.intervals.settings import Settings
from testsize.intervals.study import Study
from testsize.metrics import Metric
from testsize.support.errors import InputError
from testsize.support.messages import Option

TIE_DIGITS = 12  # estimates that are equal on paper tie, whatever order their rows were added in


@dataclass(frozen=True)
class Standing:
    """One model's place on a leaderboard.

    Attributes
    ----------
    model, estimate, low, high
        The model, and its own interval for the main metric.
    rank
        Its place by the estimates. Equal estimates share the better rank.
    rank_low, rank_high
        The best and worst that its true rank may be. These limits hold for all the models together.
    more_clusters
        About how many more independent units would separate it from the next model with 80% power, if the true gap is
        the one seen. It is 0 once they are separated, and None for a tie and for the last.
    """

    model: str
    estimate: float
    low: float | None
    high: float | None
    rank: int
    rank_low: int
    rank_high: int
    more_clusters: int | None


@dataclass(frozen=True)
class Pair:
    """A model minus one that it leads. The limits and the adjusted p-value hold for all pairs together."""

    model: str
    minus: str
    estimate: float
    low: float
    high: float
    se: float
    df: float
    clusters: int
    p_value: float
    p_adjusted: float
    separated: bool


@dataclass(frozen=True)
class Leaderboard:
    metric: str
    best: str | float  # "highest", "lowest", or the value to be nearest to
    assumed: bool  # whether that was taken for granted, as nothing said which way is good
    joint: bool  # whether the adjustment is by the differences' joint distribution, and not Bonferroni's
    unranked: tuple[str, ...]  # models for which the metric is undefined
    ranking: tuple[Standing, ...]
    pairs: tuple[Pair, ...]

    def to_dict(self) -> dict[str, Any]:
        """Its part of a report's JSON."""

        def listed(records: Sequence[Any]) -> list[dict[str, Any]]:  # `plain` is too slow for thousands of pairs
            return [{name: _finite(value) for name, value in vars(each).items()} for each in records]

        how = {"metric": self.metric, "best": self.best, "joint": self.joint, "unranked": list(self.unranked)}
        return {"ranked_by": how, "ranking": listed(self.ranking), "pairs": listed(self.pairs)}

    def rows(self, claim: str, confidence_level: float) -> list[dict[str, Any]]:
        """Its part of a report's table: each rank, and each pair."""
        shared = {"claim": claim, "metric": self.metric, "confidence_level": confidence_level, "note": ""}
        ranks = [
            {"model": each.model, "table": "rank", "group": ""}
            | {"estimate": each.rank, "low": each.rank_low, "high": each.rank_high}
            for each in self.ranking
        ]
        pairs = [
            {"table": "pair", "group": f"minus {each.minus}"}
            | {name: _finite(value) for name, value in vars(each).items() if name not in ("minus", "separated")}
            for each in self.pairs
        ]
        return [shared | row for row in (*ranks, *pairs)]


def _finite(value: Any) -> Any:
    return None if isinstance(value, float) and not math.isfinite(value) else value


def with_direction(metrics: Sequence[Metric], better: str | None) -> list[Metric]:
    """The metrics, of which those with no good direction of their own take the stated one."""
    if better is None:
        return list(metrics)
    choice("better", better, ("higher", "lower"))
    open_ended = [metric for metric in metrics if metric.better is None and metric.ideal is None]
    if not open_ended and metrics[0].better != better:
        own = f"{metrics[0].better} is better" if metrics[0].better else f"the best value is {metrics[0].ideal:g}"
        raise InputError(
            f"For {metrics[0].name}, {own}. ",
            Option("better"),
            " is for a mean, a ratio or your own metric; leave it out.",
        )
    return [replace(metric, better=better) if metric in open_ended[:1] else metric for metric in metrics]


def leaderboard(metric: Metric, results: Mapping[str, Entry], study: Study, settings: Settings) -> Leaderboard | None:
    """`results` holds each of the study's models' own interval. None unless two have an estimate."""
    names, entries = list(results), list(results.values())
    best = _best(metric, settings)
    shortfalls = {
        place: _shortfall(each.estimate, best) for place, each in enumerate(entries) if each.estimate is not None
    }
    if len(shortfalls) < 2:
        return None
    order = sorted(shortfalls, key=lambda place: (shortfalls[place], names[place]))
    differences, tail, joint = all_pairs(metric, study, settings, order)
    alpha, units = 1 - settings.confidence_level, study.design.units.count
    pairs = {each[:2]: _named(each, names, units, alpha) for each in differences}
    separated = [places for places, pair in pairs.items() if pair.separated]
    beats, beaten = (Counter(places[side] for places in separated) for side in (0, 1))

    def standing(place: int, following: int | None) -> Standing:
        own, more = entries[place], None
        if following is not None and shortfalls[place] < shortfalls[following]:
            more = _more_needed(pairs[place, following], shortfalls[following] - shortfalls[place], tail)
        rank = 1 + sum(other < shortfalls[place] for other in shortfalls.values())
        assert own.estimate is not None
        return Standing(
            names[place], own.estimate, own.low, own.high, rank, 1 + beaten[place], len(order) - beats[place], more
        )

    unranked = tuple(name for place, name in enumerate(names) if place not in shortfalls)
    assumed = metric.better is None and metric.ideal is None and settings.alternative == "two-sided"
    ranking = tuple(map(standing, order, [*order[1:], None]))
    return Leaderboard(metric.name, best, assumed, joint, unranked, ranking, tuple(pairs.values()))


def _best(metric: Metric, settings: Settings) -> str | float:
    """Where nothing says which way is good, scores are taken to be merits, and ratios errors or costs."""
    if metric.ideal is not None:
        return metric.ideal
    usual = "lower" if metric.of_ratios else "higher"
    better = metric.better or {"greater": "higher", "less": "lower"}.get(settings.alternative, usual)
    return {"higher": "highest", "lower": "lowest"}[better]


def _shortfall(estimate: float, best: str | float) -> float:
    value = (-estimate if best == "highest" else estimate) if isinstance(best, str) else abs(estimate - best)
    return float(f"{value:.{TIE_DIGITS}g}")


def _named(found: Difference, names: Sequence[str], units: int, alpha: float) -> Pair:
    first, second, estimate, low, high, se, df, p_value, p_adjusted = found
    return Pair(
        names[first], names[second], estimate, low, high, se, df, units, p_value, p_adjusted, p_adjusted < alpha
    )


def _more_needed(pair: Pair, gap: float, tail: float) -> int | None:
    if pair.separated:
        return 0
    return None if math.isnan(pair.se) else more_units(pair, pair.estimate - math.copysign(gap, pair.estimate), tail)
