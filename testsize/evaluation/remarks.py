"""What a report says in words about its claims and its data."""

from collections.abc import Mapping, Sequence
from typing import Any

from testsize.evaluation.findings import OVERALL, Finding
from testsize.evaluation.folds import procedure_statements
from testsize.inputs.outcomes import Binary, TimeToEvent
from testsize.intervals.result import Interval
from testsize.intervals.study import Study
from testsize.support.messages import Message, Option
from testsize.support.nouns import Nouns
from testsize.support.wording import counted, percent, plural

POOLED_GAP = 0.03  # between pooled and within-site AUC, from which it is pointed out


def unit_name(columns: Mapping[str, Any]) -> str:
    """The independent unit, as it reads after "each"."""
    blocks = [f"{columns['block']} of {columns['time']!r}"] if columns.get("block") else []
    own = [" + ".join(map(repr, columns[role])) for role in ("cluster", "crossed") if columns.get(role)]
    return " and each ".join(own + blocks) or " + ".join(map(repr, columns.get("item", ()))) or "row"


def statements(study: Study, columns: Mapping[str, Any]) -> dict[str, str]:
    """Each claim that the study supports, and what its intervals are about."""
    found = _fixed_statements(study, columns)
    return found if study.samples[0].folds is None else procedure_statements(found, study)


def _fixed_statements(study: Study, columns: Mapping[str, Any]) -> dict[str, str]:
    unit, nouns, value = unit_name(columns), study.nouns, "this fixed model's value on new"
    if study.site is None and study.cluster is None:
        return {"new_rows": f"{value} {plural(nouns.row)} like these, taking every {nouns.row} to be independent"}
    if study.site is None:
        return {"new_clusters": f"{value} {nouns.clusters} like these, with each {unit} as one unit"}
    sites = f"{counted(len(study.site), nouns.site)} ({columns['site']!r})"
    return {
        "these_sites": f"{value} data from these same {sites}, with each {unit} as one unit",
        "average_site": f"the mean of each {nouns.site}'s own value, over all like these {len(study.site):,}",
        "new_site": f"the value at one further {nouns.site} like these (a prediction interval)",
    }


def data_notes(study: Study, columns: Mapping[str, Any], unit: str, chose_metrics: bool) -> list[str]:
    sample, notes = study.samples[0], [note for note in study.notes if note not in study.warnings]
    nouns = study.nouns
    if isinstance(sample, TimeToEvent):
        notes.append(f"The risk of the event by the horizon was {sample.risk_by_horizon:.1%}, allowing for censoring.")
    if unit == "cluster":
        notes.append(
            f"All {nouns.clusters} count equally: a row's weight is one over its {nouns.cluster}'s number of rows."
        )
    elif unit == "cluster_mean":
        notes.append(f"Each {nouns.cluster}'s predictions were averaged, so a row here is one {nouns.cluster}.")
    elif study.pools_rows and not columns.get("sample_weight") and (columns["cluster"] or not columns["item"]):
        where = f" Between {nouns.sites}, each counts once." if study.site is not None else ""
        notes.append(f"Rows count equally, so {nouns.clusters} with more rows count for more.{where}")
    if study.outcome_is_the_clusters:
        notes.append(
            Message(
                f"The outcome is constant within every {nouns.cluster}. If you would act on one prediction for each, ",
                Option("unit", "cluster_mean"),
                " evaluates their average.",
            )
        )
    if columns.get("sample_weight"):
        notes.append(f"Rows are weighted by {columns['sample_weight']!r}; counts are of rows, unweighted.")
    if isinstance(sample, Binary) and sample.operating_point and (study.site or study.subgroups):
        notes.append(
            Message(
                f"Each {nouns.site} and subgroup has its own threshold here. To judge one threshold in all, give ",
                Option("threshold"),
                ".",
            )
        )
    if sample.prevalence is not None:
        notes.append(f"Results are for a prevalence of {percent(sample.prevalence)}, overall and in each part.")
    if isinstance(sample, Binary) and sample.prediction == "scores" and not chose_metrics:
        notes.append(
            "The predictions are scores, not probabilities, so there is no calibration or proper score."
            + (
                Message(" Give ", Option("threshold"), " for sensitivity and the like.")
                if sample.threshold is None
                else ""
            )
        )
    return notes


def site_notes(model: str, findings: Sequence[Finding], nouns: Nouns) -> list[str]:
    aucs = {
        each.claim: each.result for each in findings if (each.model, each.table, each.metric) == (model, OVERALL, "auc")
    }
    pooled, within = aucs.get("these_sites"), aucs.get("average_site")
    if (
        isinstance(pooled, Interval)
        and "within_folds" not in pooled.steps
        and isinstance(within, Interval)
        and abs(pooled.estimate - within.estimate) > POOLED_GAP
    ):
        return [
            f"The pooled AUC of {model!r} is {pooled.estimate:.2f}, but within one {nouns.site} it averages "
            f"{within.estimate:.2f}. The pooled value also compares rows from different {nouns.sites}, and gives "
            "more weight to large ones."
        ]
    return []
