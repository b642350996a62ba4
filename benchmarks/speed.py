"""Time each feature beside its peer, in one run, through the API, the command line and the app.

    python -m benchmarks.speed [SECTION ...] [--seed 0]

It needs the peers in benchmarks/requirements.txt and idle cores, and exits non-zero when a target is missed.
Each figure is the best of a few runs. Slow peers do a tenth of the resamples, and their time is scaled up.
"""

import argparse
import compileall
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
import tracemalloc
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats
from scipy.special import logit
from sklearn.metrics import roc_auc_score

import testsize as ts
from benchmarks.scenarios import Amounts, CellTypes, Risks
from testsize.evaluation import curves
from testsize.inputs.outcomes import Binary
from testsize.metrics import METRICS

RESAMPLES, PEER_RESAMPLES = 2000, 200
COMMAND = [str(Path(sys.executable).with_name("testsize"))]
missed = []


def best(work, runs=5):
    times = []
    for _ in range(runs):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return min(times)


def line(name, seconds, figure="", met=True):
    print(f"  {name:62}{1000 * seconds:11,.2f} ms  {figure}{'' if met else '  MISSED'}", flush=True)
    if not met:
        missed.append(name)


def faster(name, ours, theirs, target):
    line(name, ours, f"{theirs / ours:,.0f} times faster (target {target:,})", theirs / ours >= target)


def within(name, seconds, target):
    line(name, seconds, f"(target {1000 * target:,.0f})", seconds <= target)


def rows_of(rng, rows, clusters=None, *, ties=False, base=-1.0, text=False):
    """Shuffled rows in unequal clusters."""
    table = Risks(clusters or rows, rows / (clusters or rows), 0.7 if clusters else 0, base=base).draw(rng)
    order = rng.permutation(len(table["y"]))
    y, p, p2, cluster = (table[name][order] for name in ("y", "p", "p2", "cluster"))
    ids = pd.Series(cluster).map("donor-{:06}".format).astype("str") if text else cluster
    return {
        "y": y.astype(int),
        "p": p.round(2).clip(0.01, 0.99) if ties else p,
        "p2": p2,
        "id": ids if clusters else None,
    }


def bootstraps(rng):
    import statsmodels.api as sm

    def ours(metric, table):
        return best(
            lambda: ts.interval(metric, table["y"], table["p"], cluster=table["id"], method="bootstrap", rng=1), 9
        )

    for rows, clusters, target in (
        (10**3, None, 600),
        (10**4, None, 350),
        (10**5, None, 250),
        (10**5, 100, 3000),
        (10**5, 20_000, 600),
    ):
        for kind, options in (("", {}), (", ties and 4% events", {"ties": True, "base": -3.8})):
            table = rows_of(rng, rows, clusters, **options)
            peer = partial(stats.bootstrap, (table["y"], table["p"]), roc_auc_score, paired=True, vectorized=False)
            theirs = (
                best(partial(peer, n_resamples=PEER_RESAMPLES, method="percentile", batch=20), 2)
                * RESAMPLES
                / PEER_RESAMPLES
            )
            faster(
                f"AUC, {rows:,} rows{f' in {clusters:,} clusters' if clusters else ''}{kind}",
                ours("auc", table),
                theirs,
                target,
            )

    table = rows_of(rng, 10_000, 100)
    design, members = sm.add_constant(logit(table["p"])), [np.flatnonzero(table["id"] == unit) for unit in range(100)]
    start = sm.Logit(table["y"], design).fit(disp=0).params

    def loop():
        for _ in range(PEER_RESAMPLES):
            drawn = np.concatenate([members[unit] for unit in rng.integers(0, 100, 100)])
            sm.Logit(table["y"][drawn], design[drawn]).fit(start_params=start, disp=0)

    faster(
        "Slope, 10,000 rows in 100 clusters, against Logit",
        ours("calibration_slope", table),
        best(loop, 2) * RESAMPLES / PEER_RESAMPLES,
        300,
    )


def defaults(rng):
    import confidenceinterval

    for clusters in (None, 10, 100):
        table = rows_of(rng, 1000, clusters)
        calls = {
            name: partial(ts.interval, name, table["y"], table["p"], cluster=table["id"])
            for name, metric in METRICS.items()
            if Binary in metric.build
        }
        times = {name: best(call, 30) for name, call in calls.items()}
        slowest = max(times, key=times.get)
        within(f"1,000 rows in {clusters or 1000:,} clusters: the slowest ({slowest})", times[slowest], 0.002)
        if clusters is None:
            theirs = best(partial(confidenceinterval.roc_auc_score, table["y"], table["p"]), 10)
            faster("AUC, 1,000 rows, against confidenceinterval", times["auc"], theirs, 3)
    for kind, options in (("", {}), (", ties", {"ties": True}), (", text ids", {"text": True})):
        for clusters in (1000, 200_000):
            table = rows_of(rng, 10**6, clusters, **options)
            ours = best(partial(ts.interval, "auc", table["y"], table["p"], cluster=table["id"]), 9)
            name = f"AUC, 1,000,000 rows in {clusters:,} clusters{kind}"
            faster(name, ours, best(partial(confidenceinterval.roc_auc_score, table["y"], table["p"]), 1), 10)
            ratio = ours / best(partial(np.argsort, table["p"]), 9)
            line("    against one np.argsort", ours, f"{ratio:.1f} times as long (target 3)", ratio <= 3)
    for clusters in (None, 1000, 200_000):
        table = rows_of(rng, 10**6, clusters, text=bool(clusters))
        report = partial(
            ts.evaluate,
            {name: column for name, column in table.items() if column is not None},
            y="y",
            pred="p",
            cluster=clusters and "id",
        )
        within(f"Full report, 1,000,000 rows in {clusters or 10**6:,} clusters", best(report, 3), 2)


def cliffs(rng):
    """Everything else, as a multiple of the AUC on the same rows."""
    for clusters in (100, 40_000):
        table, amounts, cells = (
            rows_of(rng, 200_000, clusters),
            *(kind(clusters, 200_000 / clusters, 0.7).draw(rng) for kind in (Amounts, CellTypes)),
        )
        columns = {
            "binary": table,
            "continuous": amounts | {"id": amounts["cluster"]},
            "multiclass": cells | {"id": cells["cluster"]},
        }
        work = {}
        for name, metric in METRICS.items():
            for kind in {each.kind for each in metric.build} & set(columns) - (
                {"continuous"} if name == "oe_ratio" else set()
            ):
                y, p, ids = (columns[kind][key] for key in ("y", "p", "id"))
                work[f"{name}, {kind}"] = partial(ts.interval, name, y, p, cluster=ids)
                if kind == "binary":
                    work[f"{name}, compared"] = partial(ts.compare, name, y, p, table["p2"], cluster=ids)
        report = ts.evaluate(table, y="y", pred="p", cluster="id", metrics="auc")
        for band in curves.curve_names(report.study):
            work[f"{band} band"] = partial(curves.curve_of, band, report.study, 0, 0.95)
        times = {name: best(call, 3) for name, call in work.items()}
        line(f"AUC, 200,000 rows in {clusters:,} clusters", times["auc, binary"])
        for name in sorted(times, key=times.get, reverse=True)[:8]:
            line(f"    {name}", times[name], f"{times[name] / times['auc, binary']:.1f} times the AUC")


def growth(rng):
    """Tenfold steps. n log n allows about 12 times the time, and n allows 10 times the memory."""

    def report(rows, clusters):
        return partial(ts.evaluate, rows_of(rng, rows, clusters), y="y", pred="p", cluster="id")

    def resampled(rows, clusters, resamples):
        table = rows_of(rng, rows, clusters)
        return partial(
            ts.interval, "auc", table["y"], table["p"], cluster=table["id"], method="bootstrap", n_resamples=resamples
        )

    def classes(rows):
        y = rng.integers(200, size=rows)
        pred = np.where(rng.random(rows) < 0.8, y, rng.integers(200, size=rows))
        return partial(ts.interval, "macro_f1", y, pred, cluster=rng.integers(rows // 50, size=rows))

    steps = {
        "macro F1 over 200 classes, rows": {size: classes(size) for size in (20_000, 200_000, 2_000_000)},
        "report, rows": {size: report(size, 500) for size in (20_000, 200_000, 2_000_000)},
        "report on 500,000 rows, clusters": {size: report(500_000, size) for size in (100, 1000, 10_000, 100_000)},
        "bootstrap, rows": {size: resampled(size, size // 5, 2000) for size in (10_000, 100_000, 1_000_000)},
        "bootstrap on 20,000 rows, resamples": {
            size: resampled(20_000, 2000, size) for size in (1000, 10_000, 100_000)
        },
    }
    for name, calls in steps.items():
        previous = None
        for size, call in calls.items():
            seconds = best(call, 3)
            tracemalloc.start()
            call()
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
            change = f", time x {seconds / previous[0]:.1f}, memory x {peak / previous[1]:.1f}" if previous else ""
            line(f"{name} {size:,}", seconds, f"{peak / 1e6:,.0f} MB{change}")
            previous = seconds, peak


def run(arguments, **environment):
    """Seconds and peak bytes of one process."""
    started = time.perf_counter()
    process = subprocess.Popen(
        arguments, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, env=os.environ | environment
    )
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, arguments)
    return time.perf_counter() - started, usage.ru_maxrss * 1024


def write_large(path, rng):
    pd.DataFrame(rows_of(rng, 10**7, 1000, text=True)).to_parquet(path)


def commands(rng):
    compileall.compile_dir(Path(ts.__file__).parent, quiet=1)
    example = [*COMMAND, "evaluate", "--example"]
    for name, arguments, target in (
        ("import testsize", [sys.executable, "-c", "import testsize"], 0.15),
        ("testsize --help", [*COMMAND, "--help"], 0.3),
        (
            "testsize plan",
            [*COMMAND, "plan", "auc", "--expected", "0.8", "--prevalence", "0.2", "--margin", "0.05"],
            1,
        ),
        ("testsize evaluate --example", example, 2),
    ):
        within(name, best(partial(run, arguments)), target)
    with tempfile.TemporaryDirectory() as folder:
        within("    the first time ever", run(example, NUMBA_CACHE_DIR=folder)[0], 8)
        path = Path(folder, "large.parquet")
        # Another process makes the file, since a child's peak memory starts from its parent's.
        writer = multiprocessing.get_context("spawn").Process(target=write_large, args=(path, rng))
        writer.start()
        writer.join()
        large = [*COMMAND, "evaluate", path, "--y", "y", "--pred", "p", "--cluster", "id"]
        seconds, peak = min(run(large) for _ in range(2))  # the first may compile kernels that only long columns use
        line(
            "10,000,000 rows in 1,000 donors, from Parquet",
            seconds,
            f"{peak / 1e9:.2f} GB (targets 5,000 and 1.2)",
            seconds <= 5 and peak <= 1.2e9,
        )


def module(name, rng):
    if subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=False).returncode:
        missed.append(name)


SECTIONS = {
    "commands": commands,
    "bootstraps": bootstraps,
    "defaults": defaults,
    "cliffs": cliffs,
    "growth": growth,
    "planning": partial(module, "plan_speed"),
    "splitting": partial(module, "splitting"),
    "app": partial(module, "app_speed"),
}


def main(description, sections):
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=", ".join(sections))
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    for name in arguments.sections or sections:
        print(name, flush=True)
        sections[name](np.random.default_rng(arguments.seed))
    print(f"Missed: {'; '.join(name.strip() for name in missed)}" if missed else "Every target was met.")
    return int(bool(missed))


if __name__ == "__main__":
    sys.exit(main(__doc__, SECTIONS))
