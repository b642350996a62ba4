"""How well a time to an event is evaluated and planned for, and how fast.

python -m benchmarks.survival coverage [--studies 1000] [--seed 1] [--set held_out]
python -m benchmarks.survival plans [--plans 100] [--seed 1]
python -m benchmarks.survival delivered [--studies 300] [--seed 1]
python -m benchmarks.survival speed
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

import testsize as ts
from benchmarks.cohorts import HORIZON, SENSITIVITY, Cohort
from benchmarks.measures import Cell
from benchmarks.truths import THRESHOLD
from testsize.intervals.estimation import attempt, estimate, estimate_difference
from testsize.intervals.settings import Settings
from testsize.metrics import METRICS

LEAST_COVERAGE = 0.925
STUDIED = (
    *("auc", "harrell_c", "uno_c", "brier", "scaled_brier", "oe_ratio", "calibration_slope", "calibration_intercept"),
    *("sensitivity", "specificity", "ppv", "npv", "net_benefit"),
)
AT_SENSITIVITY = "specificity at_sensitivity"
FURTHER = ("ici", "e90", AT_SENSITIVITY)
# The method was settled on the first set alone.
COHORTS = {
    "development": {
        "200 rows, no censoring": Cohort(200, censored=0, risk=0.15),
        "300 rows, 70% lost": Cohort(300, censored=0.7),
        "300 rows, 90% lost, staggered": Cohort(300, censored=0.9, staggered=True, risk=0.2),
        "6 x 150, unequal follow-up": Cohort(6, 150, censored=0.6, censoring_sd=0.5),
        "12 x 50, competing, ties": Cohort(12, 50, censored=0.5, competing=0.3, steps=12, size_cv=0.6),
        "40 x 15, 80% lost": Cohort(40, 15, censored=0.8, censoring_sd=0.3, shape=1.5),
        "300 x 2, rare, strong": Cohort(300, 2, risk=0.05, effect=1.5, censored=0.5),
        "4 sites, 120 x 4": Cohort(120, 4, sites=4, censored=0.6),
        "30 small sites": Cohort(450, sites=30, censored=0.6),
    },
    "held_out": {
        "150 rows, 40% lost": Cohort(150, censored=0.4, risk=0.35, effect=1.0),
        "400 rows, no censoring, rare": Cohort(400, censored=0, risk=0.06, effect=1.1),
        "500 rows, 85% lost, ties": Cohort(500, censored=0.85, steps=24, risk=0.25),
        "6 x 200, 80% lost": Cohort(6, 200, censored=0.8, censoring_sd=0.3, size_cv=0.4),
        "6 x 60, competing": Cohort(6, 60, censored=0.4, competing=0.25, frailty=0.4),
        "10 x 100, staggered": Cohort(10, 100, censored=0.6, staggered=True, censoring_sd=0.4, shape=0.7),
        "25 x 30, competing, ties": Cohort(25, 30, censored=0.75, competing=0.4, steps=6, size_cv=0.8),
        "100 x 6, strong": Cohort(100, 6, effect=1.8, risk=0.15, censored=0.6, frailty=0.5, shape=2),
        "300 x 2, 80% lost": Cohort(300, 2, censored=0.8, frailty=0.7, competing=0.1),
        "6 sites, 600 rows": Cohort(600, sites=6, censored=0.65, competing=0.15),
    },
}


def study_of(cohort, rows, **threshold):
    """Both models' checked rows, through the public call."""
    named = {"cluster": "cluster" if cohort.size > 1 else None, "site": "site" if cohort.sites else None}
    given = {role: rows[name] for role, name in named.items() if name}
    given |= {"follow_up": rows["time"], "horizon": HORIZON, "pos_label": 1, "censored": 0}
    given |= threshold or {"threshold": THRESHOLD}
    return ts.compare("harrell_c", rows["status"], rows["p"], rows["p2"], **given).study


def coverage(studies, seed, set, only, metrics):
    settings, cells = Settings(design_effect=False), []
    for name, cohort in COHORTS[set].items():
        if only and only not in name:
            continue
        rng, found, censored = np.random.default_rng(seed), np.full((studies, len(metrics), 2, 3), np.nan), []
        for place in range(studies):
            try:
                study = study_of(cohort, rows := cohort.draw(rng))
            except ts.InputError:
                continue
            censored.append(study.samples[0].follow_up.censored / len(study))
            for column, metric in enumerate(metrics):
                own = study_of(cohort, rows, at_sensitivity=SENSITIVITY) if metric == AT_SENSITIVITY else study
                for kind, find in enumerate((estimate, estimate_difference)):
                    result = attempt(find, METRICS[metric.split()[0]], own, settings)
                    found[place, column, kind] = result.estimate, result.low, result.high
        for column, metric in enumerate(metrics):
            first, second = cohort.truth(metric), cohort.truth(metric, "p2")
            for kind, true in enumerate((first, first - second)):
                defined = found[np.isfinite(found[:, column, kind, 1]), column, kind]
                cell = Cell.of(defined, true)
                cells.append(
                    {
                        "cohort": f"{name} ({np.mean(censored):.0%} censored)",
                        "metric": metric + " difference" * kind,
                        "coverage": cell.coverage / 100,
                        "width": cell.width,
                        "defined": len(defined) / studies,
                    }
                )
    table = pd.DataFrame(cells)
    for by in ("cohort", "metric"):
        summary = table.groupby(by, sort=False).agg(
            least=("coverage", "min"),
            mean=("coverage", "mean"),
            most=("coverage", "max"),
            width=("width", "median"),
            defined=("defined", "min"),
        )
        print(summary.round(3).to_string(), end="\n\n")
    print(table.nsmallest(12, "coverage").round(3).to_string(index=False))
    print(f"{(table.coverage >= LEAST_COVERAGE).sum()} of {len(table)} cells cover at least {LEAST_COVERAGE:.1%}")
    return table.coverage.min() >= LEAST_COVERAGE


def design(rng):
    """Random assumptions: rare and common events, weak and strong models, rows and clusters."""
    metric, risk = str(rng.choice(STUDIED)), float(rng.choice([0.05, 0.15, 0.3, 0.5]))
    censoring = float(rng.choice([0, 0.2, 0.4, 0.6] + [0.7] * (risk < 0.5)))
    stated = {"prevalence": risk, "censoring": censoring, "c_index": float(rng.choice([0.65, 0.72, 0.8, 0.9]))}
    stated |= {"competing": 0.1} if rng.random() < 0.3 and censoring < 0.7 else {}
    stated |= {"threshold": risk} if METRICS[metric].takes_threshold else {}
    rows = int(rng.choice([25, 60, 150]) / risk / (1 - censoring / 2))
    if rng.random() < 0.3:
        return metric, stated | {"rows": rows}
    clusters = int(rng.choice([10, 25, 60]))
    sizes = {"clusters": clusters, "cluster_size": max(2, rows // clusters), "cluster_size_cv": rng.choice([0, 0.6])}
    return metric, stated | sizes | {"icc": float(rng.choice([0.01, 0.05, 0.2]))}


def plans(plans, seed):
    """Each plan's margin, and its power against a bound, beside those of its own simulation."""
    rng, ratios, misses = np.random.default_rng(seed), [], []
    for _ in range(plans):
        metric, stated = design(rng)
        plan = ts.plan(metric, **stated)
        ratios.append(plan.assure(n_simulations=600, rng=1).margin_median / plan.margin)
        miss = 0.0
        if METRICS[metric].ideal is None:
            bound = ts.plan(metric, power=0.8, **stated).bound
            misses.append(miss := ts.plan(metric, bound=bound, **stated).assure(n_simulations=1500, rng=1).chance - 0.8)
        if abs(ratios[-1] - 1) > 0.1 or abs(miss) > 0.04:
            print(f"margin x{ratios[-1]:.2f}, power {100 * miss:+.0f}: {metric} {stated}", flush=True)
    off, missed = abs(np.array(ratios) - 1), abs(np.array(misses))
    print(f"margin within 10% in {np.sum(off <= 0.1)} of {len(off)} ({min(ratios):.2f} to {max(ratios):.2f})")
    print(
        f"power within 4 points in {np.sum(missed <= 0.04)} of {len(missed)} ({min(misses):+.3f} to {max(misses):+.3f})"
    )
    return min(np.mean(off <= 0.1), np.mean(missed <= 0.04)) >= 0.95 and off.max() <= 0.2 and missed.max() <= 0.08


def delivered(studies, seed):
    """Planned margins beside those of new studies from this file's cohorts, which share no code with the planner.

    The pilot is ten times the study's size, so that its own luck hardly shows.
    """
    rng, ratios, settings = np.random.default_rng(seed), {"pilot": [], "assumptions": []}, Settings(design_effect=False)
    for cohort in COHORTS["held_out"].values():
        if cohort.sites:
            continue
        rows = cohort.draw(rng, max(10 * cohort.clusters, 600))
        pilot, new = study_of(cohort, rows), [study_of(cohort, cohort.draw(rng)) for _ in range(studies)]
        pilot, counts = pilot.with_samples(pilot.samples[0]), pilot.samples[0].follow_up
        for name in ("auc", "harrell_c", "uno_c", "brier", "oe_ratio", "calibration_slope"):
            found = (attempt(estimate, METRICS[name], study, settings) for study in new)
            margin = np.median([each.margin for each in found if each.low is not None])
            size = {"clusters" if cohort.size > 1 else "rows": cohort.clusters}
            ratios["pilot"].append(margin / ts.plan(pilot=estimate(METRICS[name], pilot, settings), **size).margin)
            if cohort.size == 1:
                stated = {"c_index": cohort.truth("harrell_c"), "censoring": counts.censored / len(pilot)}
                risk = pilot.samples[0].risk_by_horizon
                ratios["assumptions"].append(margin / ts.plan(name, prevalence=risk, **stated, **size).margin)
    for source, own in ratios.items():
        within = np.sum(abs(np.array(own) - 1) <= 0.1)
        print(f"from {source}: within 10% in {within} of {len(own)} ({min(own):.2f} to {max(own):.2f})")
    return all(abs(ratio - 1) <= 0.2 for own in ratios.values() for ratio in own)


IN_R = """
suppressMessages(library(survival)); rows <- read.csv(commandArgs(TRUE)[1])
took <- system.time(found <- concordance(Surv(time, status) ~ p, rows, reverse = TRUE, ymax = 1, cluster = cluster))
cat(took[["user.self"]] + took[["sys.self"]], sprintf("%.12f", found$concordance), sqrt(found$var))
"""


def cpu_time(call, repeats=3):
    times = []
    for _ in range(repeats):
        start = time.process_time()
        found = call()
        times.append(time.process_time() - start)
    return min(times), found


def speed(seed):
    """A million shuffled rows, in CPU time. R gets the same rows, and its reading of them is not timed."""
    holds = True
    for clusters, steps in ((1000, 0), (1000, 1826), (200_000, 0), (20, 1826)):
        rng = np.random.default_rng(seed)
        rows = Cohort(clusters, 1_000_000 // clusters, censored=0.4).draw(rng)
        table = pd.DataFrame({name: rows[name] for name in ("time", "status", "p", "cluster")})
        table = table.sample(frac=1, random_state=seed, ignore_index=True)
        table["time"] = np.ceil(table.time * steps) / steps if steps else table.time
        own, found = cpu_time(
            lambda t=table: ts.interval("harrell_c", t.status, t.p, follow_up=t.time, horizon=1, cluster=t.cluster)
        )
        report, _ = cpu_time(
            lambda t=table: str(ts.evaluate(t, y="status", pred="p", follow_up="time", horizon=1, cluster="cluster")), 2
        )
        line = f"{clusters:>7,} clusters, {'days' if steps else 'no ties'}: C {own:.3f} s, report {report:.2f} s"
        holds &= report < 4
        if shutil.which("Rscript"):
            with tempfile.TemporaryDirectory() as folder:
                table.to_csv(path := Path(folder) / "rows.csv", index=False)
                printed = subprocess.run(["Rscript", "-e", IN_R, path], capture_output=True, text=True, check=True)
            peer, value, se = map(float, printed.stdout.split())
            line += f"; R {peer:.2f} s, {peer / own:.1f} times as long"
            line += f"; estimates differ by {abs(value - found.estimate):.0e}, SEs by {found.se / se - 1:+.1%}"
            holds &= peer / own >= 10
        print(line)
    return holds


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    jobs = parser.add_subparsers(required=True)
    for job in (coverage, plans, delivered, speed):
        own = jobs.add_parser(job.__name__)
        own.set_defaults(job=job)
        own.add_argument("--seed", type=int, default=1)
        if job is plans:
            own.add_argument("--plans", type=int, default=100)
        if job in (coverage, delivered):
            own.add_argument("--studies", type=int, default=1000 if job is coverage else 300)
        if job is coverage:
            own.add_argument("--set", choices=COHORTS, default="held_out")
            own.add_argument("--only", help="cohorts whose name holds this")
            own.add_argument("--metrics", nargs="+", default=STUDIED + FURTHER)
    arguments = vars(parser.parse_args())
    sys.exit(not arguments.pop("job")(**arguments))
