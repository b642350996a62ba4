"""Do a leaderboard's ranks hold together, how wide are they, and how fast? And do ratios and cluster means cover?

python -m benchmarks.leaderboard ranks|metrics|more|speed [--runs N] [--seed N] [--only PATTERN]
"""

import argparse
import re
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats
from scipy.special import ndtri

import testsize as ts
from benchmarks.measures import Cell


@dataclass(frozen=True)
class Field:
    """Models answer the same items. A cluster has a difficulty, and suits some models and families better."""

    truths: tuple[float, ...]  # each model's accuracy, its mean score or, for the AUC, its separation
    clusters: int
    size: int = 1
    kind: str = "marks"
    size_cv: float = 0.0
    families: int = 0  # the models of a family mostly agree
    samples: int = 1

    def draw(self, rng):
        sizes = np.full(self.clusters, self.size)
        if self.size_cv:
            sizes = 1 + rng.poisson(rng.gamma(self.size_cv**-2, (self.size - 1) * self.size_cv**2, self.clusters))
        cluster, models = np.repeat(np.arange(self.clusters), sizes), len(self.truths)

        def effects(count):
            return 0.5 * rng.normal(size=(count, self.clusters))[:, cluster] + 0.75**0.5 * rng.normal(
                size=(count, len(cluster))
            )

        own = effects(models)
        if self.families:
            own = 0.3 * own + 0.91**0.5 * effects(self.families)[np.arange(models) % self.families]
        latent, truths = 0.5**0.5 * (effects(1) + own), np.array(self.truths)[:, None]
        if self.samples > 1:
            latent = 0.8 * latent + 0.6 * rng.normal(size=(self.samples, *latent.shape))
        if self.kind == "auc":
            y = effects(1)[0] > 0.5
            return latent + truths * y, y, cluster
        if self.kind == "unlike":  # the same means, from nearly normal scores to skewed ones
            spreads = np.linspace(0.2, 0.9, models)[:, None]
            return truths * np.exp(spreads * latent - spreads**2 / 2), None, cluster
        return (latent < ndtri(truths)) * 1.0 if self.kind == "marks" else truths * np.exp(0.7 * latent), None, cluster

    def report(self, scores, y, cluster):
        *_, models, items = scores.shape
        long = {
            "score": scores.ravel(),
            "model": np.resize(np.repeat(np.arange(models), items), scores.size),
            "item": np.resize(np.arange(items), scores.size),
            "cluster": np.resize(cluster, scores.size),
        }
        columns = {"y": "score"}
        if y is not None:
            long["y"], columns = np.resize(y, scores.size), {"y": "y", "pred": "score", "metrics": "auc"}
        return ts.evaluate(long, model="model", item="item", cluster="cluster", **columns)


def spaced(first, last, count):
    return tuple(np.linspace(first, last, count))


FIELDS = {
    "6 tied, 300 items": Field((0.7,) * 6, 300),
    "6 tied, 10 clusters of 20": Field((0.7,) * 6, 10, 20),
    "12 tied, 15 unequal clusters": Field((0.7,) * 12, 15, 20, size_cv=1.0),
    "12 tied in 3 families, 40 x 10": Field((0.7,) * 12, 40, 10, families=3),
    "8 tied at 0.97, 60 x 5": Field((0.97,) * 8, 60, 5),
    "6 tied, 50 x 4, 5 samples": Field((0.6,) * 6, 50, 4, samples=5),
    "3 ties of 3, 100 x 8": Field((0.6, 0.68, 0.76) * 3, 100, 8),
    "10 spread out, 200 x 5": Field(spaced(0.55, 0.8, 10), 200, 5),
    "6 spread out, 20 x 30": Field(spaced(0.45, 0.85, 6), 20, 30),
    "6 tied skewed scores, 30 x 6": Field((1.0,) * 6, 30, 6, "scores"),
    "6 spread skewed scores, 80 x 6": Field(spaced(1, 1.6, 6), 80, 6, "scores"),
    "5 tied AUCs, 40 x 10": Field((1.2,) * 5, 40, 10, "auc"),
    "5 tied, unlike in skew, 40 x 5": Field((1.0,) * 5, 40, 5, "unlike"),
    "16 tied in 2 families, 8 x 40": Field((0.65,) * 16, 8, 40, families=2),
    "2 ties of 6, 70 unequal clusters": Field((0.5, 0.62) * 6, 70, 12, size_cv=0.7),
}


def by_textbook(scores, cluster):
    """Each model's best and worst rank by Bonferroni's method, on paired t tests with the usual clustered variance."""
    scores, sizes = scores.reshape(-1, *scores.shape[-2:]).mean(axis=0), np.bincount(cluster)
    means, models, count = scores.mean(axis=1), len(scores), len(sizes)
    residuals = np.array([np.bincount(cluster, own) for own in scores]) - means[:, None] * sizes
    se = np.linalg.norm(residuals[:, None] - residuals, axis=2) * np.sqrt(count / (count - 1)) / len(cluster)
    beats = means[:, None] - means > stats.t.isf(0.05 / models / (models - 1), count - 1) * se
    return 1 + beats.sum(axis=0), models - beats.sum(axis=1)


def judged(best, worst, truths):
    """Whether all ranks are covered, and how many are possible. A tied model holds every rank of its tie."""
    ahead, level = (truths > truths[:, None]).sum(axis=1), (truths >= truths[:, None]).sum(axis=1)
    return (best <= 1 + ahead).all() and (worst >= level).all(), np.mean(worst - best + 1)


def studies_of(field, args):
    """Unless all models tie, ranks are nearly always covered, and fewer runs give their widths."""
    rng = np.random.default_rng(args.seed)
    return (field.draw(rng) for _ in range(args.runs if len(set(field.truths)) == 1 else args.runs // 5))


def ranks(args):
    print("| Models and clusters | Covered | Possible ranks | By Bonferroni | Runs wider | Textbook: covered | Ranks |")
    for name, field in FIELDS.items():
        if not re.search(args.only, name):
            continue
        truths, rows = np.array(field.truths), []
        for scores, y, cluster in studies_of(field, args):
            report = field.report(scores, y, cluster)
            ranking, pairs = sorted(report.ranking, key=lambda each: int(each.model)), report.leaderboard.pairs
            covered, width = judged(*np.array([(each.rank_low, each.rank_high) for each in ranking]).T, truths)
            bonferroni = len(truths) - 2 * sum(pair.p_value < 0.05 / len(pairs) for pair in pairs) / len(truths)
            textbook = judged(*by_textbook(scores, cluster), truths) if y is None else (np.nan, np.nan)
            rows.append([covered, width, bonferroni, width > bonferroni + 1e-9, *textbook])
        print(
            "| {} | {:.1%} | {:.2f} | {:.2f} | {:.0%} | {:.1%} | {:.2f} |".format(name, *np.mean(rows, axis=0)),
            flush=True,
        )


def transcripts(rng, speakers, each, rate, systems=1):
    """Word errors, whose rate varies by speaker and by utterance around a mean of `rate`."""
    speaker = np.repeat(np.arange(speakers), each)
    words = 1 + rng.poisson(rng.gamma(3, 4, len(speaker)))
    shared = rate * rng.gamma(4, 1 / 4, speakers)[speaker] * words
    return [rng.poisson(shared * rng.gamma(2, 1 / 2, len(speaker))) for _ in range(systems)], words, speaker


def ratio(rng, speakers, each, rate):
    (errors,), words, speaker = transcripts(rng, speakers, each, rate)
    return ts.interval("ratio", errors, words, cluster=speaker), rate


def ratio_difference(rng, speakers, each, rate):
    errors, words, speaker = transcripts(rng, speakers, each, rate, 2)
    return ts.compare("ratio", *errors, denominator=words, cluster=speaker), 0.0


def cost(rng, tasks):
    """The cost of a solved task: lognormal costs with a mean of 1, and 40% solved."""
    return ts.interval("ratio", rng.lognormal(-0.5, 1, tasks), rng.random(tasks) < 0.4), 2.5


def dice(rng, patients):
    """Lesions of 10 to 100 voxels, each moved so that a beta-binomial share overlaps. The mean Dice is 0.8."""
    sizes = rng.integers(10, 100, patients)
    found = rng.binomial(sizes, rng.beta(3.2, 0.8, patients))
    counts = np.c_[found, sizes - found, sizes - found].ravel()
    y, pred = (np.repeat(np.tile(cells, patients), counts) for cells in ([1, 1, 0], [1, 0, 1]))
    return ts.interval("f1", y, pred, cluster=np.repeat(np.arange(patients).repeat(3), counts), unit="per_cluster"), 0.8


def auc_a_query(rng, queries):
    y = np.tile(np.arange(12) < 3, queries)
    scores = rng.normal(size=len(y)) + y * rng.normal(1.5, 1, queries).repeat(12)
    found = ts.interval("auc", y, scores, cluster=np.arange(queries).repeat(12), unit="per_cluster")
    return found, stats.norm.cdf(1.5 / 3**0.5)


INTERVALS = {
    "Word error rate of 10%, 10 speakers x 20": lambda rng: ratio(rng, 10, 20, 0.1),
    "Word error rate of 10%, 60 speakers x 10": lambda rng: ratio(rng, 60, 10, 0.1),
    "Word error rate of 0.2%, 20 speakers x 5": lambda rng: ratio(rng, 20, 5, 0.002),
    "Difference of rates of 10%, 20 speakers x 10": lambda rng: ratio_difference(rng, 20, 10, 0.1),
    "Difference of rates of 0.2%, 20 speakers x 5": lambda rng: ratio_difference(rng, 20, 5, 0.002),
    "Cost of a solved task, 60 tasks": lambda rng: cost(rng, 60),
    "Mean Dice, 12 patients": lambda rng: dice(rng, 12),
    "Mean Dice, 50 patients": lambda rng: dice(rng, 50),
    "Mean AUC, 25 queries": lambda rng: auc_a_query(rng, 25),
}


def metrics(args):
    print("| Interval | Covered | Width over the true 95% range |")
    for name, study in INTERVALS.items():
        if re.search(args.only, name):
            rng = np.random.default_rng(args.seed)
            found, truths = zip(*(study(rng) for _ in range(args.runs)), strict=True)
            cell = Cell.of([(each.estimate, each.low, each.high) for each in found], np.array(truths))
            print(f"| {name} | {cell.coverage:.1f}% | {cell.width:.2f} |", flush=True)


def more(args):
    """How often the top two are separated at the size that a study showing the true gap asks for."""
    rng, truths, asked = np.random.default_rng(args.seed), (0.74, 0.7, 0.6, 0.5), []
    small = Field(truths, 100, 5)
    while len(asked) < 20:
        first, second, *_ = small.report(*small.draw(rng)).ranking
        if first.more_clusters and abs(first.estimate - second.estimate - 0.04) < 0.003:
            asked.append(first.more_clusters)
    large = Field(truths, 100 + int(np.median(asked)), 5)
    power = np.mean([large.report(*large.draw(rng)).ranking[0].rank_high == 1 for _ in range(args.runs)])
    print(f"From 100 clusters to {large.clusters}, the top two are separated in {power:.1%} of studies.")


TIMED = """
import sys, time
import testsize as ts
from benchmarks.measures import Cell
table = ts.read_table(sys.argv[1], ids=["model", "item", "cluster"], columns="score")
cluster = "cluster" if sys.argv[2] == "True" else None
assert len(ts.evaluate(table, y="score", model="model", item="item", cluster=cluster).to_dict()["ranking"]) == 100
print(time.process_time())
"""


def speed(args):
    """In a new process each time, so that starting Python and importing count too."""
    print("| 100 models on 15,000 items | CPU seconds | Wall seconds |")
    for kind, clustered in (("marks", True), ("marks", False), ("scores", True), ("scores", False)):
        scores, _, cluster = Field(spaced(0.4, 0.8, 100), 3000, 5, kind).draw(np.random.default_rng(args.seed))
        table = pd.DataFrame(
            {
                "model": np.repeat([f"model-{number}" for number in range(100)], 15_000),
                "item": np.tile([f"q{number}" for number in range(15_000)], 100),
                "cluster": np.tile([f"p{number}" for number in cluster], 100),
                "score": scores.ravel(),
            }
        )
        with tempfile.TemporaryDirectory() as folder:
            table.to_parquet(path := Path(folder) / "results.parquet")
            times = []
            for _ in range(3):
                started = time.perf_counter()
                used = float(subprocess.check_output([sys.executable, "-c", TIMED, str(path), str(clustered)]))
                times.append((used, time.perf_counter() - started))
        cpu, wall = np.median(times, axis=0)
        print(f"| {kind}, {'3,000 clusters' if clustered else 'independent'} | {cpu:.2f} | {wall:.2f} |", flush=True)


if __name__ == "__main__":
    studies = {each.__name__: each for each in (ranks, metrics, more, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", choices=studies)
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=16)
    parser.add_argument("--only", default="")
    arguments = parser.parse_args()
    studies[arguments.study](arguments)
