"""How an analysis departs from what the manifest fixed before any result was seen."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from testsize.inputs.cells import Column, Conventions
from testsize.inputs.columns import column_of, names_in, spelled_out
from testsize.inputs.outcomes import Binary, TimeToEvent
from testsize.inputs.roles.numbers import read_numbers
from testsize.intervals.sites.result import ABOUT_OTHER_SITES
from testsize.splitting.lock.analysis import Analysis, has_column, spelled_label
from testsize.splitting.lock.batches import labels_come_later
from testsize.splitting.lock.manifest import Manifest
from testsize.support.messages import Message, Option
from testsize.support.nouns import Nouns
from testsize.support.wording import counted, listed, percent, quoted


def departures(manifest: Manifest, analysis: Analysis, table: pd.DataFrame) -> dict[str, str]:
    """What was not prespecified, each with the sentence that says so."""
    extra = [name for name in analysis.names("metrics") if name not in manifest.metrics or name in analysis.own_metrics]
    sentences = {
        "threshold": _threshold(manifest, [analysis.options["threshold"], *analysis.names("further_thresholds")]),
        "outcome": _outcome(manifest, analysis.outcome),
        "follow_up": _outcome(manifest, analysis.options.get("follow_up")),
        "horizon": _horizon(manifest, analysis.options.get("horizon")),
        "pos_label": _event(manifest, analysis),
        "cluster": _unit(manifest, analysis, table),
        "claim": _claim(manifest, analysis, table),
        "rows": _rows_left_out(analysis, table),
        "confidence_level": _level(manifest.plan or {}, analysis.options),
    }
    found = dict.fromkeys(extra, f"Not prespecified, so exploratory: {listed(extra, most=30)}.")
    return found | {name: sentence for name, sentence in sentences.items() if sentence}


def _threshold(manifest: Manifest, used: list[float | None]) -> str | None:
    threshold = next((each for each in used if each not in (None, manifest.threshold)), None)
    if threshold is None:
        return None
    stated = "none" if manifest.threshold is None else f"{manifest.threshold:g}"
    return f"The threshold {threshold:g} was not prespecified: the manifest has {stated}."


def _outcome(manifest: Manifest, y: Any) -> str | None:
    if y is None or str(y) in manifest.fingerprint["columns"]:
        return None
    if labels_come_later(manifest.plan) and "events" not in manifest.parts["test"] and "y" not in manifest.rule:
        return None
    return f"The outcome {y!r} was not locked, so changes to it since the split cannot be detected."


def _horizon(manifest: Manifest, used: float | None) -> str | None:
    stated = manifest.rule.get("horizon", (manifest.plan or {}).get("horizon"))
    if used == stated:
        return None
    words = ["none" if each is None else str(each).removesuffix(".0") for each in (used, stated)]
    return f"The horizon ({words[0]}) was not prespecified: the manifest has {words[1]}."


def _event(manifest: Manifest, analysis: Analysis) -> str | None:
    rule, used = manifest.rule, analysis.options["pos_label"]
    same_outcome = names_in(rule.get("y", rule.get("stratify"))) == [analysis.outcome]
    has_events = analysis.options["outcome"] in (Binary.kind, TimeToEvent.kind)
    if not (same_outcome and "events" in manifest.parts["test"] and has_events):
        return None
    if spelled_label(stated := rule.get("pos_label", 1)) == spelled_label(used):
        return None
    return f"The split's event was {stated!r}, but this analysis takes {used!r} as the positive class."


def _unit(manifest: Manifest, analysis: Analysis, table: pd.DataFrame) -> str | None:
    """What had to stay whole in the split is not independent in the analysis either."""
    cluster = analysis.names("cluster")
    used = f"clusters by {quoted(cluster)}" if cluster else "takes rows to be independent"
    if manifest.claim == "new_region" and not (cluster or analysis.options.get("claim") in ABOUT_OTHER_SITES):
        return Message(
            f"The split held out whole blocks of space, but this analysis {used}. Give each row's block as ",
            Option("cluster"),
            ".",
        )
    sites = names_in(manifest.rule.get("site")) if manifest.claim == "new_sites" else None
    for whole in map(names_in, [manifest.rule.get("cluster"), *names_in(manifest.rule.get("together"))]):
        if whole and whole != sites and not _is_kept_whole(whole, analysis, table):
            return (
                f"The split kept each {quoted(whole)} whole, but this analysis {used}, so its intervals may be too "
                "narrow."
            )
    return None


def _claim(manifest: Manifest, analysis: Analysis, table: pd.DataFrame) -> str | None:
    sites = names_in(manifest.rule.get("site"))
    if manifest.claim != "new_sites" or _is_kept_whole(sites, analysis, table):
        return None
    return Message(
        f"The split was for a claim about new {Nouns.of(sites=sites).sites}, but these intervals are about the test "
        "set's own. Give "
        f"{quoted(sites)} as ",
        Option("cluster"),
        ", or as ",
        Option("site"),
        " with ",
        Option("claim", "new_site"),
        ".",
    )


def _is_kept_whole(names: Sequence[Any], analysis: Analysis, table: pd.DataFrame) -> bool:
    """Whether each group of an id lies within one of the units that the intervals rest on."""
    roles = ["cluster", "crossed", *["site"] * (analysis.options.get("claim") in ABOUT_OTHER_SITES)]
    if not all(has_column(table, name) for name in names):
        return False

    def groups(columns: Sequence[Any]) -> int:
        cells = pd.concat([spelled_out(column_of(table, name, "cluster")) for name in columns], axis=1)
        return len(cells.dropna().drop_duplicates())

    own = groups(names)
    return own == len(table) or any(groups([*names, *unit]) <= own for unit in map(analysis.names, roles) if unit)


def _rows_left_out(analysis: Analysis, table: pd.DataFrame) -> str | None:
    weights = [column_of(table, name, "sample_weight") for name in analysis.names("sample_weight")]
    counts = {"missing values": analysis.dropped, "a weight of 0": sum(_zeros(each, analysis) for each in weights)}
    if not any(counts.values()):
        return None
    causes = listed(f"{count:,} for {cause}" for cause, count in counts.items() if count)
    return (
        f"Of the {counted(len(table), 'locked test row')}, this analysis leaves out {causes}. The result is not that "
        "of the test set as it was locked."
    )


def _zeros(weights: pd.Series, analysis: Analysis) -> int:
    read = read_numbers(Column.of(str(weights.name), weights, Conventions.among(analysis.options)))
    return int(np.count_nonzero(read.numbers == 0))


def _level(plan: Mapping[str, Any], options: Mapping[str, Any]) -> str | None:
    """An interval that may miss on one side more often than the plan's."""
    if not plan.get("confidence_level") or _tail(options) <= _tail(plan) + 1e-9:
        return None
    return f"The plan was for {_level_in_words(plan)} intervals, but this analysis has {_level_in_words(options)} ones."


def is_two_sided(stated: Mapping[str, Any]) -> bool:
    return bool(stated.get("alternative", "two-sided") == "two-sided")


def _tail(stated: Mapping[str, Any]) -> float:
    return float(1 - stated["confidence_level"]) / (2 if is_two_sided(stated) else 1)


def _level_in_words(stated: Mapping[str, Any]) -> str:
    return f"{'two' if is_two_sided(stated) else 'one'}-sided {percent(stated['confidence_level'])}"
