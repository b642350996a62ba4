"""How often intervals from cross-validation cover the performance of the model that is fitted to all the data.

    python -m benchmarks.cross_validation STORE [--set development|confirmation|held_out]

The fits take about 15 minutes, and are kept in the folder STORE. Replaying them takes about 10 more.
"""

from __future__ import annotations

import argparse
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.fits import CONFIRMATION, DEVELOPMENT, FOLDS, HELD_OUT, Cell, fitted
from benchmarks.learners import LEARNERS, Array
from testsize.inputs.outcomes import Binary, Continuous
from testsize.intervals.estimation import attempt, estimate, estimate_difference
from testsize.intervals.preparation.columns import prepare
from testsize.intervals.preparation.given import Columns
from testsize.intervals.settings import CORRECTED_T, Settings
from testsize.intervals.study import Study
from testsize.metrics import METRICS

TARGET = 0.925
PAIRS = ((0, 1), (1, 2), (2, 0))
SETS = {"development": (DEVELOPMENT, 400), "confirmation": (CONFIRMATION, 1000), "held_out": (HELD_OUT, 500)}
SETTINGS = Settings(design_effect=False)


def study_of(fits: dict[str, Array], run: int) -> Study:
    """What `cross_validate` would make of a run's predictions."""
    y, fold = fits["y"][run], fits["fold"][run].astype(int)
    shifted = np.take_along_axis(fits["pred"][run], (fold[None, :, None] + np.arange(FOLDS)) % FOLDS, axis=2)
    own, *refits = shifted.transpose(2, 0, 1).astype(float)
    given = Columns(
        ("y", y),
        dict(zip(LEARNERS, own, strict=True)),
        ("cluster", fits["cluster"]),
        fold=("fold", fold),
        refits=[list(models) for models in refits],
    )
    return prepare(given, [Binary if y.dtype == bool else Continuous], {})


def replay(cell: Cell, fits: dict[str, Array], metrics: list[str], runs: int) -> Iterator[tuple[object, ...]]:
    names = list(LEARNERS)
    for run in range(runs):
        refitted = study_of(fits, run)
        saved = refitted.with_samples(
            *(replace(each, folds=each.folds and each.folds.alone()) for each in refitted.samples)
        )
        routes = {"refits": (refitted, SETTINGS), "saved": (saved, SETTINGS)}
        routes[CORRECTED_T] = saved, replace(SETTINGS, method=CORRECTED_T)
        for route, (study, settings) in routes.items():
            for name in metrics:
                metric, truths = METRICS[name], fits[name][run]
                for model, learner in enumerate(names):
                    found = attempt(estimate, metric, study, settings, model)
                    yield cell, name, learner, route, found.low, found.high, truths[model]
                for a, b in PAIRS:
                    found = attempt(estimate_difference, metric, study, settings, (a, b))
                    yield cell, name, f"{names[a]} - {names[b]}", route, found.low, found.high, truths[a] - truths[b]


def measure(
    cell: Cell, runs: int, store: Path, metrics: list[str] | None = None, most: int | None = None
) -> pd.DataFrame:
    """Coverage and mean width, by metric, learner and route. A run with no interval counts as a miss."""
    fits = fitted(cell, runs, store)
    metrics = [name for name in metrics or ("auc", "accuracy", "brier", "mse") if name in fits]
    columns = ["cell", "metric", "learner", "route", "low", "high", "truth"]
    found = pd.DataFrame(replay(cell, fits, metrics, most or runs), columns=columns).astype(
        {"cell": str, "low": float, "high": float}
    )
    found = found.assign(
        coverage=found["truth"].between(found["low"], found["high"]), width=found["high"] - found["low"]
    )
    return found.groupby(columns[:4], sort=False)[["coverage", "width"]].mean().unstack("route")


def summary(cells: pd.DataFrame) -> pd.DataFrame:
    """By metric, and then over all: the mean and least coverage, the cases under target, and the relative width."""
    kinds = [f"{metric} difference" if " - " in learner else metric for _, metric, learner in cells.index]
    rows = {}
    for kind, own in [*cells.groupby(np.array(kinds), sort=False), ("all", cells)]:
        for route in own["coverage"]:
            coverage, widths = own["coverage", route], own["width", route] / own["width", CORRECTED_T]
            rows[route, kind] = len(own), coverage.mean(), coverage.min(), (coverage < TARGET).sum(), widths.mean()
    return pd.DataFrame(rows, index=["cases", "mean", "least", "under", "width"]).T.sort_index(
        level=0, sort_remaining=False
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store", type=Path)
    parser.add_argument("--set", choices=SETS, default="confirmation")
    parser.add_argument("--metrics", nargs="+", help="sensitivity, f1, mae and r2 have true values too")
    parser.add_argument("--runs", type=int, help="replay only so many runs of each cell")
    given = parser.parse_args()
    cells, runs = SETS[given.set]
    found = pd.concat(measure(cell, runs, given.store, given.metrics, given.runs) for cell in cells)
    found.to_csv(given.store / "coverage.csv")
    print(summary(found).round(3).to_string())
    print(found[found["coverage"].drop(columns=CORRECTED_T).min(axis=1) < TARGET]["coverage"].round(3).to_string())


if __name__ == "__main__":
    main()
