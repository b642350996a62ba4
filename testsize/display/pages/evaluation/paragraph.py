"""A report's methods paragraph."""

from collections.abc import Callable, Collection

from testsize.display.pages.evaluation import leaderboard
from testsize.display.pages.evaluation.gate import gate_methods
from testsize.display.pages.evaluation.monitoring import monitoring_methods
from testsize.display.pages.evaluation.time_to_event import estimators
from testsize.display.phrases import size_text, title_of
from testsize.evaluation.remarks import unit_name
from testsize.evaluation.report import Report
from testsize.inputs.outcomes import Binary
from testsize.intervals.record import STEPS
from testsize.intervals.result import Comparison, Interval
from testsize.metrics import METRICS
from testsize.support.wording import listed, percent

UNITS = {
    "cluster": "Clusters were weighted equally.",
    "cluster_mean": "Predictions were averaged within clusters.",
    "per_cluster": "Each metric was computed within each cluster where it is defined, and those values were averaged.",
}

DIFFERENCE = "the difference in "
FAMILIES: dict[str, Callable[[str], bool]] = {
    "calibration metrics": lambda name: METRICS[name].of_calibration,
    "threshold metrics": lambda name: Binary in METRICS[name].build and METRICS[name].needs == "calls",
}

Named = tuple[str, str]  # the words before a metric's title, and the metric's name


def methods(report: Report) -> str:
    """How the report's numbers were made, in words to paste into a paper."""
    sided = "two-sided" if report.settings.alternative == "two-sided" else "one-sided"
    within = ", within sites" if report.sites else ""
    folded = report.scored and report.scored.folded
    how = f"by {folded.design}" if folded else "with the predictions held fixed"
    sentences = [
        f"Performance was estimated on {size_text(report.rows, report.events, report.clusters)}, {how}. "
        f"Intervals are {sided} at {percent(report.confidence_level)}, and take each "
        f"{unit_name(report.columns)} as the independent unit{within}.",
        *estimators(report),
        *_interval_methods(report),
    ]
    if (point := report.operating_point) is not None:
        sentences.append(f"Each model's threshold was the one that reached a {point.rate} of {point.level:g}.")
    elif report.threshold is not None:
        sentences.append(f"A row was called positive when its prediction was at least {report.threshold:g}.")
    if report.unit != "row":
        sentences.append(UNITS[report.unit])
    if report.study.long_table and report.study.long_table.most_samples > 1:
        sentences.append(str(report.study.long_table))
    if "sample_weight" in report.columns:
        sentences.append("Rows were weighted by their sampling weights.")
    if report.prevalence is not None:
        sentences.append(
            f"The classes were reweighted to a prevalence of {percent(report.prevalence)}, taken as known."
        )
    if report.dropped:
        sentences.append(f"Rows with missing values ({report.dropped:,}) were left out.")
    if folded:
        sentences.append("The results describe the procedure when trained on this much data, and are no external test.")
    if report.sites and (not folded or folded.by_site):
        sentences.append(
            "The prediction interval for a new site comes from a normal random-effects model, averaged over a "
            "half-Cauchy prior on the between-site standard deviation."
        )
    sentences += leaderboard.methods(report)
    if report.comparisons and (report.baseline_matters or not leaderboard.shown(report)):
        holm = ", and p-values were adjusted over models by Holm's method" if len(report.comparisons) > 1 else ""
        sentences.append(f"Models were compared in pairs on the same rows, with no adjustment over metrics{holm}.")
        sentences += [
            f"Non-inferiority in {title_of(name)} was tested one-sided, with a margin of {found.noninferiority:g}."
            for name, found in next(iter(report.comparisons.values())).items()
            if isinstance(found, Comparison) and found.noninferiority is not None
        ]
    if report.subgroups:
        joint = (
            "hold together within each column and metric (Bonferroni)"
            if report.simultaneous
            else "are not adjusted for multiplicity"
        )
        sentences.append(f"Subgroup intervals {joint}.")
    sentences += [*gate_methods(report), *monitoring_methods(report)]
    versions = [f"{name} {version}" for name, version in report.versions.items()]
    other = " other" * bool((board := leaderboard.shown(report)) and board.joint)
    seed = f"no{other} random numbers were used" if report.seed is None else f"the seed was {report.seed}"
    return " ".join([*sentences, f"The analysis used {versions[0]} with {listed(versions[1:])}; {seed}."])


def _interval_methods(report: Report) -> list[str]:
    """One sentence for each step that the results record, naming the metrics if it acted on only some."""
    found = [each.result for each in report.findings if isinstance(each.result, Interval)]
    everything = dict.fromkeys(map(_name, found))
    named = dict.fromkeys(entry.description for entry in found if not entry.steps)
    sentences = [f"Intervals were by these methods: {'; '.join(named)}."] if named else []
    words = {"unit": "cluster" if report.study.clustered else "row", "resamples": f"{report.settings.n_resamples:,}"}
    for name, step in STEPS.items():
        if acted := dict.fromkeys(_name(entry) for entry in found if name in entry.steps):
            sentences.append(f"{step.sentence.format(**words)}{_scope(acted, everything)}.")
    return sentences


def _name(entry: Interval) -> Named:
    kind = DIFFERENCE if isinstance(entry, Comparison) else "the average " if entry.unit == "site" else ""
    return kind, entry.metric


def _scope(acted: Collection[Named], everything: Collection[Named]) -> str:
    """The shorter way to say which results a step acted on."""
    rest = [name for name in everything if name not in acted]
    if not rest:
        return ""
    return min(f", for {_together(acted, everything)}", f", except for {_together(rest, everything)}", key=len)


def _together(names: Collection[Named], everything: Collection[Named]) -> str:
    kinds = {kind: _titles(kind, names, everything) for kind, _ in names}
    if len(kinds) == 2 and kinds.get("") == kinds.get(DIFFERENCE, False):
        return f"{kinds['']}, and for differences in the same"
    return "; and ".join(kind + titles for kind, titles in kinds.items())


def _titles(kind: str, names: Collection[Named], everything: Collection[Named]) -> str:
    """One kind's metrics in prose. A family with several results, all of them named, goes by its own name."""
    titles = [title_of(metric) for own, metric in names if own == kind]
    for family, belongs in FAMILIES.items():
        members = [title_of(name) for own, name in everything if own == kind and name in METRICS and belongs(name)]
        if len(members) > 2 and set(members) <= set(titles):
            titles = [*(title for title in titles if title not in members), family]
    return listed(titles, most=len(titles))
