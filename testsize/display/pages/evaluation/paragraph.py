"""A report's methods paragraph."""

from testsize.display.phrases import size_text, title_of
from testsize.evaluation.remarks import unit_name
from testsize.evaluation.report import Report
from testsize.intervals.result import Comparison, Interval
from testsize.intervals.settings import OWN_METHODS
from testsize.wording import listed, percent


def methods(report: Report) -> str:
    """How the report's numbers were made, in words to paste into a paper."""
    sided = "two-sided" if report.settings.alternative == "two-sided" else "one-sided"
    within = ", within sites" if report.sites else ""
    sentences = [
        f"Performance was estimated on {size_text(report.rows, report.events, report.clusters)}, with the predictions "
        f"held fixed. Intervals are {sided} at {percent(report.confidence_level)}, and take each "
        f"{unit_name(report.columns)} as the independent unit{within}.",
        *_interval_methods(report),
    ]
    if report.threshold is not None:
        sentences.append(f"A row was called positive when its prediction was at least {report.threshold:g}.")
    if report.unit != "row":
        sentences.append(
            "Clusters were weighted equally."
            if report.unit == "cluster"
            else "Predictions were averaged within clusters."
        )
    if "sample_weight" in report.columns:
        sentences.append("Rows were weighted by their sampling weights.")
    if report.prevalence is not None:
        sentences.append(
            f"The classes were reweighted to a prevalence of {percent(report.prevalence)}, taken as known."
        )
    if report.dropped:
        sentences.append(f"Rows with missing values ({report.dropped:,}) were left out.")
    if report.sites:
        sentences.append(
            "The average site is the unweighted mean of the sites' own values, corrected for small-sample bias, "
            "with a t interval over sites. The "
            "prediction interval for a new site comes from a normal random-effects model, averaged over a half-Cauchy "
            "prior on the between-site standard deviation."
        )
    if report.comparisons:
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
    versions = [f"{name} {version}" for name, version in report.versions.items()]
    seed = "no random numbers were used" if report.seed is None else f"the seed was {report.seed}"
    return " ".join([*sentences, f"The analysis used {versions[0]} with {listed(versions[1:])}; {seed}."])


def _interval_methods(report: Report) -> list[str]:
    found = [entry for entry in report.first.pooled.values() if isinstance(entry, Interval)]
    if report.settings.method not in OWN_METHODS:
        return [f"The method was: {listed(dict.fromkeys(entry.description for entry in found))}."]
    used = " ".join(entry.description for entry in found)
    unit = "cluster" if report.study.clustered else "row"
    source = f"a leave-one-{unit}-out jackknife"
    if resampled := [title_of(entry.metric) for entry in found if entry.method == "bootstrap"]:
        draws = f"{report.settings.n_resamples:,} bootstrap resamples of {unit}s"
        source = draws if len(resampled) == len(found) else f"{source} (for {listed(resampled)}, from {draws})"
    if "time" in report.columns:
        source += ", enlarged for any correlation between neighbouring blocks of time"
    if report.study.crossed is not None:
        source += " on each grouping, combined as in a two-way cluster-robust variance"
    wilson = "Wilson's interval"
    if "effective size" in used:
        wilson += " on the effective sample size"
    if "beta-binomial" in used:
        wilson += ", extended to a beta-binomial posterior bound where that was wider"
    optional = {
        ", t": "Intervals used the t distribution, on the logit or log scale for bounded metrics"
        + (", lengthened on the side of a long tail." if "skew" in used else "."),
        "Wilson": f"Proportions used {wilson}.",
        "its parts": "Functions of several proportions combined those intervals by Zou and Donner's MOVER.",
    }
    first = f"Standard errors came from {source}, with degrees of freedom from the effective number of {unit}s."
    return [first] * (used.replace("Wilson", "").strip() != "") + [
        text for sign, text in optional.items() if sign in used
    ]
