"""A report's methods paragraph."""

from collections.abc import Iterator

from testsize.display.document import Block, Notes, Paragraph
from testsize.display.pages.evaluation import leaderboard
from testsize.display.pages.evaluation.entries import size_of
from testsize.display.pages.evaluation.gate import gate_methods
from testsize.display.pages.evaluation.monitoring import monitoring_methods
from testsize.display.pages.evaluation.notes import Shown, said_once
from testsize.display.pages.evaluation.steps import how_intervals_were_made
from testsize.display.pages.evaluation.time_to_event import estimators
from testsize.display.phrases import title_of
from testsize.evaluation.remarks import unit_name
from testsize.evaluation.report import Report
from testsize.intervals.result import Comparison, Interval, Undefined
from testsize.support.wording import listed, percent, plural

UNITS = {
    "cluster": "All {0.clusters} were weighted equally.",
    "cluster_mean": "Predictions were averaged within each {0.cluster}.",
    "per_cluster": "Each metric was computed within each {0.cluster} where it is defined, and then averaged.",
}


def methods(report: Report) -> str:
    """How the report's numbers were made, in words to paste into a paper."""
    return " ".join(
        [
            *_what_was_estimated(report),
            *estimators(report),
            _level_and_unit(report),
            *how_intervals_were_made(report),
            *_what_was_compared(report),
            *gate_methods(report),
            *monitoring_methods(report),
            _software(report),
        ]
    )


def methods_blocks(report: Report) -> Iterator[Block]:
    """The paragraph, and the detail that it leaves out."""
    yield Paragraph(methods(report))
    pooled = (Shown(found, model) for model, results in report.models.items() for found in results.pooled.values())
    shown = [each for each in pooled if isinstance(each.result, Interval)]
    if len(used := said_once(((f"{each.result.description}.", each) for each in shown), shown)) > 1:
        yield Paragraph("The intervals over all rows were made as follows. The JSON form has the steps of every other.")
        yield Notes(used)


def _what_was_estimated(report: Report) -> Iterator[str]:
    titles = [title_of(name) for name in report.metrics]
    what = listed(titles) if len(titles) <= 4 else f"{titles[0]} and {len(titles) - 1} other metrics"
    folded = report.scored and report.scored.folded
    how = f"by {folded.design}" if folded else "with the predictions held fixed"
    yield f"The {what} {'was' if len(titles) == 1 else 'were'} estimated on {size_of(report)}, {how}."
    if folded:
        yield "The results describe the procedure when trained on this much data, and are not an external test."
    if report.dropped:
        yield f"Rows with missing values ({report.dropped:,}) were left out."
    if report.study.long_table and report.study.long_table.most_samples > 1:
        yield str(report.study.long_table)
    if (point := report.operating_point) is not None:
        yield f"Each model's threshold was the one that reached a {point.rate} of {point.level:g}."
    elif report.threshold is not None:
        yield f"A row was called positive when its prediction was at least {report.threshold:g}."
    if report.unit != "row":
        yield UNITS[report.unit].format(report.nouns)
    if "sample_weight" in report.columns:
        yield "Rows were weighted by their sampling weights."
    if report.prevalence is not None:
        yield f"The classes were reweighted to a prevalence of {percent(report.prevalence)}, taken as known."


def _level_and_unit(report: Report) -> str:
    sided = "two-sided" if report.settings.alternative == "two-sided" else "one-sided"
    noun, within = report.study.unit_noun, f", within {report.nouns.sites}" * bool(report.sites)
    units = f"{plural(noun)} as the independent units"
    if noun == "cluster" or report.study.crossed is not None:  # only the columns' names say what they are
        units = f"each {unit_name(report.columns)} as an independent unit"
    return f"Confidence intervals are {sided} at {percent(report.confidence_level)}, and treat {units}{within}."


def _what_was_compared(report: Report) -> Iterator[str]:
    if any(not isinstance(each.result, Undefined) for each in report.findings if each.claim == "new_site"):
        yield (
            f"The prediction interval for a new {report.nouns.site} comes from a normal random-effects model, averaged "
            f"over a half-Cauchy prior on the standard deviation between {report.nouns.sites}."
        )
    yield from leaderboard.methods(report)
    if leaderboard.compares(report):
        holm = ", and p-values were adjusted over models by Holm's method" * (len(report.comparisons) > 1)
        over_metrics = ", with no adjustment over metrics" * (len(report.metrics) > 1)
        yield f"Models were compared in pairs on the same rows{over_metrics}{holm}."
        for name, found in next(iter(report.comparisons.values())).items():
            if isinstance(found, Comparison) and found.noninferiority is not None:
                margin = f"{found.noninferiority:g}"
                yield f"Non-inferiority in {title_of(name)} was tested one-sided, with a margin of {margin}."
    if report.subgroups and report.simultaneous:
        yield "Subgroup intervals hold together within each column and metric (Bonferroni)."
    elif report.subgroups:
        yield "Subgroup intervals are not adjusted for multiplicity."


def _software(report: Report) -> str:
    own, *libraries = (f"{name} {version}" for name, version in report.versions.items())
    seed = "" if report.seed is None else f", and the random seed {report.seed}"
    return f"The analysis used {own} with {listed(libraries)}{seed}."
