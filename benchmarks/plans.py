"""Does a plan deliver? Realised margins and power beside the planned ones, for designs of 10 or more clusters.

Run `python -m benchmarks.plans`. It exits non-zero when a plan from a pilot misses the median margin by more than 10%
or the power by more than 3 points. The pilot is large, so that what is measured is the planner and not the pilot's
luck. Plans from assumptions, with the true ICC, are shown beside it.
"""

import argparse
import sys
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from joblib import Parallel, delayed
from scipy.stats import skew

import testsize as ts
from benchmarks.scenarios import Amounts, RareErrors, Risks

THRESHOLD, POWER = 0.3, 0.8
MARGIN_TOLERANCE, POWER_TOLERANCE = 0.10, 0.03
PILOT_ROWS = 3_000_000
BINARY = ("auc", "calibration_slope", "accuracy", "sensitivity", "brier", "log_loss")
RARE = ("auc", "calibration_slope", "accuracy", "brier", "log_loss")  # the threshold flags next to no events
CONTINUOUS = ("mse", "mae", "r2")


@dataclass(frozen=True)
class Scenario:
    name: str
    population: object
    metrics: tuple

    @property
    def clusters(self):
        return self.population.count

    def draw(self, rng, clusters):
        table = self.population.draw(rng, clusters // self.clusters)
        return table["y"], table["p"], table["cluster"]


SCENARIOS = [
    Scenario("150 rows", Risks(150), BINARY),
    Scenario("12 sites x 60", Risks(12, 60, cv=0.6), BINARY),
    Scenario("50 people x 4", Risks(50, 4, cv=0.4, between=0.6, missed=0.9), (*BINARY, "f1", "balanced_accuracy")),
    Scenario("40 donors, one label", Risks(40, 20, 0.5, base=-0.6, signal=1.8, between=0.8, one_label=True), BINARY),
    Scenario("15 x 100, 4% errors", RareErrors(15, 100, error=0.04), ("accuracy",)),
    Scenario("t(5) errors, 20 sites", Amounts(20, 25, 0.5, noise="t(5)", bias=0.4, noise_spread=0.2), CONTINUOUS),
    Scenario("700 rows, 5% events", Risks(700, base=-3.6, missed=0), (*BINARY, "calibration_intercept")),
    Scenario("250 rows, strong model", Risks(250, signal=4.5, missed=0), BINARY),
    Scenario("25 unequal sites", Risks(25, 40, cv=1.1, between=0.15), (*BINARY, "calibration_intercept")),
    Scenario("200 pairs", Risks(200, 2, between=0.7, missed=1.0), (*BINARY, "f1")),
    Scenario("60 x 10, 6% errors", RareErrors(60, 10, cv=0.5, error=0.06, icc=0.3), ("accuracy", "sensitivity")),
    Scenario("120 normal errors", Amounts(120), CONTINUOUS),
    Scenario("Laplace errors, 45 x 6", Amounts(45, 6, cv=0.3, noise="laplace", bias=0.6), CONTINUOUS),
    # Where assumptions say least: few clusters, and errors or events that gather in some of them.
    Scenario("hard: 10 unequal sites", Risks(10, 80, cv=1.0, between=0.2, missed=0.7), BINARY),
    Scenario("hard: 20 x 50, 2% events", Risks(20, 50, cv=0.5, base=-4.8, missed=0.7), RARE),
    Scenario("hard: 16 donors, one label", Risks(16, 30, 0.5, base=0, signal=3, between=0.9, one_label=True), BINARY),
    Scenario("hard: 10 x 150, 2% errors", RareErrors(10, 150, error=0.02, icc=0.15), ("accuracy", "sensitivity", "f1")),
]


def interval(metric, y, p, cluster, **options):
    if metric in ("accuracy", "sensitivity", "f1", "balanced_accuracy"):
        options["threshold"] = THRESHOLD
    return ts.interval(metric, y, p, cluster=cluster if cluster[-1] + 1 < len(y) else None, **options)


def assumptions(metric, pilot, planned, y, p, cluster):
    """What someone who knew the population would type."""
    sizes, stated = np.bincount(cluster), {"expected": pilot.estimate}
    if metric in ("brier", "log_loss", "mse", "mae"):
        loss = -np.log(np.where(y, p, 1 - p)) if metric == "log_loss" else abs(y - p) ** (1 if metric == "mae" else 2)
        stated |= {"sd": loss.std(), "skewness": skew(loss)}
    elif pilot.events is not None:
        stated["prevalence"] = y.mean()
    if metric.startswith("calibration"):
        stated |= {"auc": ts.interval("auc", y, p).estimate} | ({} if "slope" in metric else {"expected": None})
    if planned.clusters:
        stated |= {"cluster_size": sizes.mean(), "cluster_size_cv": sizes.std() / sizes.mean(), "icc": planned.icc}
        stated["cluster_label"] = bool(np.isin(np.bincount(cluster, y) / sizes, (0, 1)).all())
    return stated


def both_plans(metric, **stated):
    """The plan for the margin, and that for the best bound that can be shown."""
    try:
        return ts.plan(metric, **stated), ts.plan(metric, power=POWER, **stated)
    except ts.UnreachableError:  # with so few events, even a bound of 0 is missed too often
        return ts.plan(metric, **stated), ts.plan(metric, power=0.5, **stated)


def cell(scenario, metric, runs, seed):
    """Realised over planned margin, and realised minus planned power: from the pilot, then from assumptions."""
    rng, count = np.random.default_rng(seed), scenario.clusters
    rows = scenario.draw(rng, min(PILOT_ROWS // len(scenario.draw(rng, count)[0]), 3000) * count)
    pilot = interval(metric, *rows)
    size = {"rows" if pilot.clusters == pilot.rows else "clusters": count}
    plans = [both_plans(metric, pilot=pilot, **size)]
    if metric != "r2":  # whose assumptions cannot state long-tailed errors
        with suppress(ts.InputError):  # nor every miscalibrated model
            plans.append(both_plans(metric, **assumptions(metric, pilot, plans[0][0], *rows), **size))

    y, p, cluster = scenario.draw(rng, runs * count)
    truth, edges = interval(metric, y, p, cluster).estimate, np.searchsorted(cluster, np.arange(runs + 1) * count)
    alternative, margins, limits = plans[0][1].alternative, [], []
    for run in range(runs):
        part = slice(edges[run], edges[run + 1])
        study = y[part], p[part], cluster[part] - run * count
        try:
            found = interval(metric, *study, alternative=alternative)
            limits.append(found.low if alternative == "greater" else found.high)
            if run < runs / 5:
                margins.append(interval(metric, *study).margin)
        except ts.InputError:
            limits.append(np.nan)
    side, found = (1 if alternative == "greater" else -1), []
    for margin_plan, power_plan in plans:
        # The bound stands as far from the truth as the plan had it from the value that it expected.
        shown = side * (np.array(limits) - truth - power_plan.bound + power_plan.expected) > 0
        if power_plan.df is None:  # a plain proportion moves in steps, so its bound must stay where it is
            shown = side * (np.array(limits) - power_plan.bound) > 0
        found += [np.median(margins) / margin_plan.margin, shown.mean() - power_plan.power]
    return found + [np.nan] * (4 - len(found))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=4500)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--only", default="", help="part of a scenario's name")
    args = parser.parse_args()
    every = [(scenario, metric) for scenario in SCENARIOS for metric in scenario.metrics]
    cells = {place: each for place, each in enumerate(every) if args.only in each[0].name}
    work = (delayed(cell)(*each, args.runs, [args.seed, place]) for place, each in cells.items())
    print(f"{'':50}{'from a pilot':>18}{'from assumptions':>20}")
    print(f"{'':50}{'margin':>10}{'power':>8}{'margin':>12}{'power':>8}")
    found = []
    for (scenario, metric), row in zip(
        cells.values(), Parallel(args.jobs, "threading", return_as="generator")(work), strict=True
    ):
        found.append(row)
        numbers = f"{row[0]:10.2f}{100 * row[1]:+8.1f}{row[2]:12.2f}{100 * row[3]:+8.1f}"
        print(f"{scenario.name:28}{metric:22}{numbers}", flush=True)
    ratios, gaps = np.array(found)[:, ::2], np.array(found)[:, 1::2]
    met = abs(ratios - 1) <= MARGIN_TOLERANCE, abs(gaps) <= POWER_TOLERANCE
    for place, route in enumerate(("a pilot", "assumptions")):
        ratio, gap = ratios[:, place], 100 * gaps[:, place]
        print(
            f"From {route}, {np.isfinite(ratio).sum()} cells: margin {np.nanmin(ratio):.2f} to {np.nanmax(ratio):.2f} "
            f"of the plan ({met[0][:, place].sum()} within 10%); power {np.nanmin(gap):+.1f} to {np.nanmax(gap):+.1f} "
            f"points ({met[1][:, place].sum()} within 3)."
        )
    return not (met[0][:, 0].all() and met[1][:, 0].all())


if __name__ == "__main__":
    sys.exit(main())
