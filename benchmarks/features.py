"""Time every kind of report and command, on a small table and a large one, as a multiple of a plain report.

    python -m benchmarks.features [SECTION ...] [--seed 0]

The rows are shuffled and the clusters unequal. It needs idle cores, and exits non-zero when a target is missed.
"""

import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import softmax

import testsize as ts
from benchmarks.speed import COMMAND, best, line, main, rows_of, run

CLASSES = {code: f"p_class{code}" for code in range(4)}
TIME_TO_EVENT = {"y": "status", "follow_up": "years", "horizon": 1}
REPORTS = {
    "plain": {},
    "independent rows": {"cluster": None},
    "2 subgroups": {"by": "sex"},
    "20 subgroups": {"by": "band"},
    "20 subgroups of independent rows": {"by": "band", "cluster": None},
    "8 sites": {"site": "hospital"},
    "50 sites": {"site": "clinic"},
    "crossed with 20 raters": {"crossed": "band"},
    "3 models": {"pred": ["p", "p2", "p3"]},
    "weights": {"sample_weight": "weight"},
    "a stated prevalence": {"prevalence": 0.05},
    "4 thresholds": {"threshold": [0.2, 0.3, 0.4, 0.5]},
    "an operating point": {"at_sensitivity": 0.9},
    "a gate in 2 subgroups": {"by": "sex", "require": ["auc>=0.7", "sensitivity>=0.2 in every subgroup"]},
    "24 months": {"time": "date", "period": "month"},
    "5 folds": {"fold": "fold"},
    "4 classes": {"y": "class", "pred": CLASSES},
    "an amount": {"y": "amount"},
    "a time to an event": TIME_TO_EVENT,
}
TARGETS = {"20 subgroups": 4}  # times a plain report, on the large table


def table_of(rng, rows, clusters):
    table = pd.DataFrame(rows_of(rng, rows, clusters))
    rows, p, kind = len(table), table["p"], rng.integers(4, size=len(table))
    for name, count in (("sex", 2), ("hospital", 8), ("clinic", 50), ("fold", 5)):
        table[name] = rng.permutation(clusters)[table["id"]] % count
    event, lost = rng.exponential(-1 / np.log1p(-p)), rng.exponential(2, rows)
    table[list(CLASSES.values())] = softmax(rng.normal(size=(rows, 4)) + 1.5 * np.eye(4)[kind], axis=1)
    return table.assign(
        **{"class": kind},
        p3=np.sqrt(p * table["p2"]),
        band=rng.integers(20, size=rows),
        weight=rng.lognormal(0, 0.5, rows),
        date=np.datetime64("2023-01-01") + rng.integers(730, size=rows),
        amount=p + 0.2 * rng.standard_t(6, rows),
        years=np.minimum(event, lost),
        status=(event <= lost).astype(int),
    )


def reports(rng):
    tables, plain = (table_of(rng, 2000, 200), table_of(rng, 10**6, 1000)), None

    def report(table, options):
        return ts.evaluate(table, **{"y": "y", "pred": "p", "cluster": "id", "fold": False} | options)

    def page(table, options):
        return report(table, options).to_html()

    work = {name: partial(report, options=options) for name, options in REPORTS.items()}
    work |= {f"{name}, as HTML": partial(page, options=REPORTS[name]) for name in ("plain", "a time to an event")}
    for name, call in work.items():
        small, large = (best(partial(call, table), 2) for table in tables)
        plain, target = plain or large, TARGETS.get(name)
        figure = (
            f"{large / plain:4.1f} times plain{f' (target {target})' * bool(target)}; 2,000 rows {1000 * small:.0f} ms"
        )
        line(f"1,000,000 rows: {name}", large, figure, not target or large <= target * plain)


def ids(rng):
    """What 200,000 ids add to an interval on a million rows by being text."""
    table = rows_of(rng, 10**6, 200_000)
    texts = np.char.add("donor-", table["id"].astype(str))
    interval = partial(ts.interval, "auc", table["y"], table["p"])
    numbered = best(partial(interval, cluster=table["id"]), 9)
    line("AUC, with numbers for ids", numbered)
    for name, column in {
        "Arrow's text": pd.Series(texts, dtype="string[pyarrow]"),
        "categories": pd.Series(texts, dtype="category"),
        "Python's strings": pd.Series(texts, dtype=object),
        "NumPy's text": texts,
    }.items():
        added = best(partial(interval, cluster=column), 9) - numbered
        line(
            f"    added by {name}",
            added,
            f"{added / numbered:.2f} of the interval (target 0.33)",
            added <= numbered / 3,
        )


def commands(rng):
    table = table_of(rng, 10**6, 50_000)[["id", "y", "p", "p2", "sex", "hospital", "date"]].round({"p": 6, "p2": 6})
    table["id"] = table["id"].map("donor-{}".format)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        table.to_csv(folder / "long.csv", index=False)
        table.to_parquet(folder / "long.parquet")
        table[:100_000].to_json(folder / "medium.jsonl", orient="records", lines=True, date_format="iso")
        table[:50_000].to_excel(folder / "medium.xlsx", index=False)
        evaluate, split = "--y y --pred p --cluster id", "--y y --cluster id --test 0.2 --rng 0 --overwrite"
        for words in (
            f"evaluate long.parquet {evaluate}",
            f"evaluate long.csv {evaluate}",
            f"evaluate long.csv {evaluate} --save report.html",
            f"evaluate medium.jsonl {evaluate}",
            f"evaluate medium.xlsx {evaluate}",
            f"split long.parquet {split} -o parts.parquet",
            f"split long.csv {split} -o parts.csv",
            "audit parts.csv --y y --cluster id",
            "plan auc --expected 0.9 --margin 0.1 --prevalence 0.1 --cluster-size 20 --cluster-size-cv 0.5 --icc 0.1",
        ):
            arguments = [folder / word if Path(word).suffix[1:].isalpha() else word for word in words.split()]
            line(words.replace(evaluate, "").replace(split, "")[:60], best(partial(run, [*COMMAND, *arguments]), 2))


if __name__ == "__main__":
    sys.exit(main(__doc__, {"reports": reports, "ids": ids, "commands": commands}))
