"""Draw test sets from a scenario, and count how often one kind of interval holds the truth or one test rejects it."""

from collections import defaultdict
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit, ndtri

import testsize as ts
from benchmarks.populations import Real
from benchmarks.scenarios import Drift, enriched
from benchmarks.truths import THRESHOLD, truth

POPULATION_ROWS, POPULATION_COPIES = 300_000, 500  # at least, so that a true value errs by under 5% of a standard error


class Cell(NamedTuple):
    coverage: float  # a percentage
    width: float = np.nan  # the median interval's, over the range that holds the central 95% of the estimates

    @classmethod
    def of(cls, found, truths):
        """From each run's estimate and limits, and the truth or each run's own."""
        estimate, low, high = np.array(found, dtype=float).T
        spread = np.ptp(np.quantile(estimate - truths, [0.025, 0.975]))
        return cls(
            100 * float(np.mean((low <= truths) & (truths <= high))), np.nanmedian(high - low) / (spread or np.nan)
        )


def population(scenario, rng):
    if isinstance(scenario, Real):
        return scenario.whole
    return scenario.draw(rng, max(POPULATION_ROWS // len(scenario.draw(rng)["cluster"]), POPULATION_COPIES))


def options_for(table, threshold=THRESHOLD):
    options = {"cluster": table["cluster"], "crossed": table.get("crossed"), "sample_weight": table.get("weight")}
    return options | ({"threshold": threshold} if "y" in table and table["y"].dtype == bool else {})


def tally(runs, draw, find, truths):
    """How often `find(name, draw())` held each truth, and how wide it was."""
    results = defaultdict(list)
    for _ in range(runs):
        table = draw()
        for name in truths:
            try:
                found = find(name, table)
            except ts.UndefinedMetricError as error:
                found = ts.Undefined(name, str(error), error.estimate)
            if found.estimate is not None:
                results[name].append((found.estimate, found.low, found.high))
    return {name: Cell.of(found, truths[name]) for name, found in results.items()}


def single(scenario, metrics, runs, rng, **more):
    whole, threshold = population(scenario, rng), getattr(scenario, "threshold", THRESHOLD)

    def columns(metric, table):
        return (table["loss"],) if metric == "mean" else (table["y"], table["p"])

    def find(metric, table):
        return ts.interval(metric, *columns(metric, table), **options_for(table, threshold), **more)

    truths = {metric: truth(metric, *columns(metric, whole), threshold=threshold) for metric in metrics}
    return tally(runs, partial(scenario.draw, rng), find, truths)


def paired(scenario, metrics, runs, rng, verified=False):
    whole, threshold = population(scenario, rng), getattr(scenario, "threshold", THRESHOLD)
    truths = {
        metric: np.subtract(*(truth(metric, whole["y"], whole[model], threshold=threshold) for model in ("p", "p2")))
        for metric in metrics
    }

    def find(metric, table):
        return ts.compare(metric, table["y"], table["p"], table["p2"], **options_for(table, threshold))

    def draw():
        table = scenario.draw(rng)
        return enriched(table, table["p"] >= 0.1, rng, 0.05) if verified else table

    return tally(runs, draw, find, truths)


def weighted(scenario, metrics, runs, rng, how):
    whole = population(scenario, rng)
    weight = 1 / np.bincount(whole["cluster"])[whole["cluster"]] if how == "cluster" else None
    truths = {metric: truth(metric, whole["y"], whole["p"], weight) for metric in metrics}
    more = {
        "weights": {},
        "verified": {},
        "prevalence": {"sample_weight": None, "prevalence": whole["y"].mean()},
        "cluster": {"unit": "cluster"},
    }[how]

    def draw():
        table = scenario.draw(rng)
        if how == "verified":
            return enriched(table, table["p"] >= 0.1, rng, 0.05)
        return table if how == "cluster" else enriched(table, table["y"], rng, 0.15)

    return tally(
        runs,
        draw,
        lambda metric, table: ts.interval(metric, table["y"], table["p"], **options_for(table) | more),
        truths,
    )


def in_time(block, runs, rng):
    whole, dates = Drift().draw(rng, 1000), np.datetime64("2024-01-01") + Drift().draw(rng)["cluster"]
    truths = {
        metric: truth(metric, whole["y"], whole["p"]) for metric in ("auc", "brier", "calibration_intercept", "ppv")
    }

    def find(metric, table):
        return ts.interval(metric, table["y"], table["p"], time=dates, block=block, threshold=THRESHOLD)

    return tally(runs, partial(Drift().draw, rng), find, truths)


def like_sites(scenario, metrics, runs, rng):
    """Small sites that do not differ, so that their average is the pooled value and only bias can miss it."""
    whole = population(scenario, rng)

    def find(metric, table):
        return ts.new_site(
            metric, table["y"], table["p"], site=table["cluster"], threshold=options_for(table).get("threshold")
        ).average

    truths = {metric: truth(metric, whole["y"], whole["p"]) for metric in metrics}
    return tally(runs, partial(scenario.draw, rng), find, truths)


def subgroups(scenario, metrics, runs, rng):
    whole, truths = population(scenario, rng), {}
    for metric in metrics:
        inside, outside = (
            truth(metric, whole["y"][rows], whole["p"][rows]) for rows in (whole["group"], ~whole["group"])
        )
        truths |= {metric: inside, f"{metric} gap": inside - outside}

    def draw():
        table = scenario.draw(rng)
        cut = {"threshold": THRESHOLD} if table["y"].dtype == bool else {}
        return ts.evaluate(table, y="y", pred="p", cluster="cluster", by="group", metrics=metrics, **cut).subgroups[
            "group"
        ][1]

    return tally(
        runs, draw, lambda name, part: part.gaps[name[:-4]] if name.endswith(" gap") else part.metrics[name], truths
    )


def error_rates(rows, disagreement, runs, rng, size=1, top=1):
    """100 less the share of true hypotheses rejected at 5%, for two systems' scores of 0 or `top`."""

    def scores(wins, losses):
        # In clusters, each system's own errors vary by cluster with a CV of 0.7.
        rates = np.array([[wins], [losses]]) * (
            rng.gamma(2, 0.5, (2, rows // size)).repeat(size, axis=1) if size > 1 else 1
        )
        luck = rng.random(rows)
        won, lost, shared = luck < rates[0], luck > 1 - rates[1], rng.random(rows) < 0.9
        return top * (won | (shared & ~lost)), top * (lost | (shared & ~won))

    def kept(wins, losses, **options):
        found = (
            ts.compare("mean", *scores(wins, losses), cluster=np.arange(rows) // size, **options) for _ in range(runs)
        )
        return Cell(100 - 100 * float(np.mean([each.p_value < 0.05 for each in found])))

    half, greater = disagreement / 2, {"alternative": "greater"}
    return {
        "two-sided": kept(half, half),
        "one-sided": kept(half, half, **greater),
        "non-inferiority, all losses": kept(0, disagreement, noninferiority=top * disagreement, **greater),
        "non-inferiority, 3 to 1": kept(half / 2, 3 * half / 2, noninferiority=top * half, **greater),
    }


def new_sites(sites, sd, runs, rng, size=150):
    """Each site has its own true value, `sd` apart on the logit or log scale. So has the next site."""
    centres = {"auc": 0.78, "accuracy": 0.85, "mse": 2500.0}

    def own(metric, shift):
        return centres[metric] * np.exp(shift) if metric == "mse" else expit(logit(centres[metric]) + shift)

    averages = {metric: own(metric, sd * ndtri(np.linspace(0, 1, 20001)[1::2])).mean() for metric in centres}
    results, truths = defaultdict(list), defaultdict(list)
    for _ in range(runs):
        site = np.repeat(np.arange(sites), rng.integers(size // 3, size * 5 // 3, sites))
        y, noise = rng.random(len(site)) < 0.3, rng.normal(size=len(site))
        for metric in centres:
            *values, following = own(metric, rng.normal(0, sd, sites + 1))
            value = np.array(values)[site]
            if metric == "mse":
                columns = noise * np.sqrt(value), np.zeros(len(site))
            else:
                columns = y, noise + y * 2**0.5 * ndtri(value) if metric == "auc" else y ^ (rng.random(len(y)) > value)
            found = ts.new_site(metric, *columns, site=site)
            for name, own_found, value in (
                (metric, found, following),
                (f"{metric} average", found.average, averages[metric]),
            ):
                results[name].append((own_found.estimate, own_found.low, own_found.high))
                truths[name].append(value)
    return {name: Cell.of(found, np.array(truths[name])) for name, found in results.items()}
