"""Does a plan from assumptions agree with many studies drawn under those assumptions? The designs are random and small.

Run `python -m benchmarks.small_plans`. Each design has 15 to 200 expected events, or 30 to 2,000 rows of a continuous
outcome. It exits non-zero unless 95% of the margins are within 10% and 95% of the powers within 4 points.
"""

import argparse
import sys
import time

import numpy as np

import testsize as ts

OF_RISKS = ("auc", "average_precision", "brier", "log_loss", "calibration_slope", "calibration_intercept", "oe_ratio")
OF_RATES = ("accuracy", "sensitivity", "specificity", "ppv", "npv", "f1", "balanced_accuracy", "mcc", "net_benefit")
OF_AMOUNTS = ("mse", "rmse", "mae", "r2", "mean")
MOST_ROWS = 4000


def between(random, low, high):
    """Evenly on the log scale."""
    return float(f"{np.exp(random.uniform(np.log(low), np.log(high))):.2g}")


def model(random):
    """The metric, what is assumed of it, and the rows."""
    metric = str(random.choice(OF_RISKS + OF_RATES + OF_AMOUNTS))
    if metric in OF_AMOUNTS:
        shape = {"sd": 1, "skewness": round(random.uniform(0, 2), 1)} if metric == "mean" else {}
        return {"metric": metric, "expected": 0.5, **shape}, between(random, 30, 2000)
    stated = {"metric": metric, "prevalence": between(random, 0.02, 0.5)}
    if metric in OF_RISKS:
        stated["auc"] = 1 - between(random, 0.03, 0.3)
    else:
        stated |= {"sensitivity": 1 - between(random, 0.05, 0.4), "specificity": 1 - between(random, 0.01, 0.3)}
    if metric in ("auc", "accuracy", "brier") and random.random() < 0.5:  # against a second model
        name = "auc" if metric in OF_RISKS else "specificity"
        stated |= {name: (stated[name], stated[name] - 0.1), "correlation": 0.2}
    threshold = {"threshold": 0.2} if metric == "net_benefit" else {}
    return stated | threshold, min(between(random, 15, 200) / stated["prevalence"], MOST_ROWS)


def design(random):
    stated, rows = model(random)
    kind, clusters, icc = random.random(), int(between(random, 8, 100)), between(random, 0.01, 0.3)
    if kind < 0.25:
        return stated | {"rows": int(rows)}
    stated |= {"clusters": clusters, "cluster_size": max(round(rows / clusters, 1), 2), "icc": icc}
    sites = {"sites": max(clusters // 5, 4), "site_icc": icc / 4} if kind > 0.85 else {}
    return stated | sites | {"cluster_size_cv": round(max(random.uniform(-0.5, 1), 0), 2)}


def agreement(stated, runs):
    """Simulated over planned margin, simulated less planned power, and the seconds that the plan took."""
    started = time.process_time()
    plan = ts.plan(**stated)
    seconds, studies = time.process_time() - started, plan.assure(runs, rng=0)
    ratio = studies.margin_median / plan.margin
    if plan.power is None:
        try:
            plan = ts.plan(**stated, power=0.8)
        except ts.UnreachableError:  # too many of its studies have no interval
            return ratio, np.nan, seconds
        studies = plan.assure(runs, rng=0)
    return ratio, studies.chance - plan.power, seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plans", type=int, default=150)
    parser.add_argument("--runs", type=int, default=1500)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    random, found = np.random.default_rng(args.seed), []
    ts.plan("calibration_slope", auc=0.8, prevalence=0.2, rows=50)  # load the libraries before timing
    for _ in range(args.plans):
        try:
            found.append(agreement(stated := design(random), args.runs))
        except ts.InputError as error:  # such as a correlation that two such models cannot have
            print(f"Left out {stated}: {error}", flush=True)
            continue
        if abs(found[-1][0] - 1) > 0.1 or abs(found[-1][1]) > 0.04:
            print(f"{found[-1][0]:.2f} {100 * found[-1][1]:+.1f}  {stated}", flush=True)
    ratios, gaps, seconds = np.array(found).T
    gaps = 100 * gaps[~np.isnan(gaps)]
    met = abs(ratios - 1) <= 0.1, abs(gaps) <= 4
    print(f"Margin {ratios.min():.2f} to {ratios.max():.2f} of the plan ({met[0].sum()} of {len(ratios)} within 10%).")
    print(f"Power {gaps.min():+.1f} to {gaps.max():+.1f} points ({met[1].sum()} of {len(gaps)} within 4).")
    print(f"A plan took a median of {np.median(seconds):.2f} s, and at most {seconds.max():.2f} s.")
    return bool(min(met[0].mean(), met[1].mean()) < 0.95)


if __name__ == "__main__":
    sys.exit(main())
