"""A look at a locked test set: logged, and judged against the manifest and the earlier looks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from typing import Any

from testsize.inputs.columns import as_table, names_in
from testsize.splitting.lock.analysis import Analysis
from testsize.splitting.lock.batches import Stage
from testsize.splitting.lock.log import append_look
from testsize.splitting.lock.manifest import Manifest, open_manifest
from testsize.splitting.lock.prespecified import departures, is_two_sided
from testsize.support.messages import Message, Option
from testsize.support.results import plain
from testsize.support.wording import counted, listed, percent

CHANCE_EXCESS = 0.1  # a plan states the median margin, so a little wider is no cause for a warning
# These add results and leave each model's own as they were, so they are exploratory but do not spend the test set.
ADDITIONS = ("by", "simultaneous", "subgroup_margin", "baseline", "require", "period", "reference")
IN_WORDS = {
    "pred": "different predictions",
    "y": "a different outcome",
    "rows": "different rows",
    "further_thresholds": "different thresholds",
    "metrics": "a different definition of your own metric",
}


@dataclass(frozen=True)
class Look:
    """One evaluation of a locked test set.

    Attributes
    ----------
    number
        Its place in the log, from 1.
    development_data
        True from the first look with other predictions or another analysis than before.
    not_prespecified
        The metrics and options that depart from the manifest or from the first look, and "rows" if some were left out.
    not_reported
        The prespecified metrics that this look left out.
    planned_metric, planned_margin, reached_margin
        The plan's metric, the margin that it planned, and the one that this look reached. They are None without a plan.
    notes, warnings
        The same in words.
    """

    number: int
    development_data: bool
    not_prespecified: tuple[str, ...]
    not_reported: tuple[str, ...]
    planned_metric: str | None
    planned_margin: float | None
    reached_margin: float | None
    notes: tuple[str, ...]
    warnings: tuple[str, ...]


def record_look(
    manifest: Manifest | str | PathLike[str],
    table: Any,
    keywords: Mapping[str, Any],
    *,
    margins: Mapping[str, float | None],
    own_metrics: Mapping[str, Sequence[float | None]] | None = None,
    dropped: int = 0,
    stage: Stage | None = None,
    stop: bool = False,
) -> Look:
    """Check that `table` is the locked test set, add this evaluation to the log, and say how it stands.

    `keywords` holds every keyword of `evaluate`, with those that the data settle filled in: `metrics` has their
    names, and `threshold` is None when no metric used one. `margins` holds the half-width reached for each metric
    and, under a name such as "auc difference", for a comparison of two models. `own_metrics` has each model's estimate
    of the user's own metrics, and `dropped` counts the rows left out for missing values. For a test set in
    batches, `stage` says which of them were scored, and `stop` whether that settled it.
    """
    manifest = open_manifest(manifest)
    assert manifest.log is not None
    table = as_table(table)
    keys = manifest.checked_keys(table)
    comparable = table if stage is None else stage.only_labelled(table, keywords, 1)
    analysis = Analysis.of(keywords, comparable, keys, dropped, own_metrics or {})
    departed = departures(manifest, analysis, table)
    entry = {"rows": manifest.fingerprint["rows"], "manifest": manifest.digest, **analysis.to_entry()}
    if stage is not None:
        entry["stage"] = {"number": stage.number, "stop": stop, "batches": stage.digests(table, keywords, keys)}
    entries, others = append_look(manifest.log, plain(entry | {"not_prespecified": list(departed)}))

    looks = [Analysis.logged(each) for each in entries]
    changes = [_changes(manifest, looks[:number]) for number in range(1, len(looks) + 1)]
    spent = _spent(changes)
    metrics = analysis.names("metrics")
    warnings = [*spent.values(), *_on_the_log(entries, others)]
    if changes[-1] and len(looks) not in spent:
        warnings.append(
            Message("This look departs from the first, with ", _in_words(changes[-1]), ", so it is exploratory.")
        )
    doubted = bool(warnings or departed.keys() - metrics)
    warnings += dict.fromkeys(departed.values())
    if omitted := [name for name in manifest.metrics if name not in metrics or name in analysis.own_metrics]:
        warnings.append(f"Prespecified but not reported here: {listed(omitted, most=30)}.")

    rows = [] if "rows" in departed else [f"These are exactly the {counted(len(keys), 'locked test row')}."]
    notes = [" ".join([*rows, f"This is look {len(looks)}."])]
    if stage is not None:
        notes = [f"These are the locked test rows up to batch {stage.number}. This is entry {len(looks)} in the log."]
    if len(looks) > 1 and not doubted:
        notes.append(_on_earlier_looks(analysis, looks[0]))
    plan = manifest.plan or {}
    # A plan for two models is for their difference, which one model's margin says nothing about.
    measured = plan.get("metric") if plan.get("difference") is None else f"{plan['metric']} difference"
    planned, reached = plan.get("margin"), plain(margins.get(measured or ""))
    if planned and stage is None:
        verdict, missed = _against_plan(plan, analysis.options, measured, reached)
        (warnings if missed else notes).append(verdict)
    return Look(
        number=len(looks),
        development_data=bool(spent),
        not_prespecified=tuple(dict.fromkeys([*departed, *changes[-1]])),
        not_reported=tuple(omitted),
        planned_metric=measured,
        planned_margin=planned,
        reached_margin=reached,
        notes=tuple(notes),
        warnings=tuple(warnings),
    )


def _changes(manifest: Manifest, looks: Sequence[Analysis]) -> list[str]:
    """How the last of these looks differs from the others. To return to the split's own clusters is no new choice."""
    *earlier, last = looks
    own = set(names_in(manifest.rule.get("cluster")))
    changes = last.changes_since(earlier)
    if "cluster" in changes and own and set(last.names("cluster")) == own:
        default_claim = last.options.get("claim") == "new_clusters"
        return [name for name in changes if name != "cluster" and not (name == "claim" and default_claim)]
    return changes


def _in_words(changes: Sequence[str]) -> str:
    return listed((IN_WORDS.get(name, Message("a different ", Option(name))) for name in changes), most=30)


def _spent(changes: Sequence[Sequence[str]]) -> dict[int, str]:
    """The first look that tried something new, if any did, with the warning that the test set is spent."""
    for number, changed in enumerate(changes, start=1):
        if set(changed) - set(ADDITIONS):
            return {
                number: Message(
                    f"The test set has become development data: look {number} used ",
                    _in_words(changed),
                    " after results had been seen. Choices made since may fit these rows, so results can be optimistic "
                    "and intervals may not hold. Report every look, or confirm the final model on new data.",
                )
            }
    return {}


def _on_the_log(entries: Sequence[Mapping[str, Any]], others: int) -> list[str]:
    warnings = []
    if entries[-1]["manifest"] != entries[0]["manifest"]:
        warnings.append("The manifest has changed since the first look, so what it now lists was not prespecified.")
    if others:
        warnings.append(
            f"The log also holds {counted(others, 'look')} at another test set. If that was a split of the same data, "
            "these rows are no longer untouched."
        )
    return warnings


def _on_earlier_looks(analysis: Analysis, first: Analysis) -> str:
    if unknown := [name for name in analysis.options if name not in first.options and analysis.chosen(name)]:
        return Message(
            "Earlier looks had the same predictions. The release that logged the first did not record ",
            listed(map(Option, unknown), last="or", most=30),
            ", so the log cannot show that this analysis is the same.",
        )
    return "Earlier looks had the same predictions and analysis, so the test set is still a fair test."


def _against_plan(
    plan: Mapping[str, Any], options: Mapping[str, Any], measured: str | None, reached: float | None
) -> tuple[str, bool]:
    """The sentence that sets the margin reached beside the plan's, and whether it falls clearly short."""
    level = plan.get("confidence_level")
    kind = ("" if is_two_sided(plan) else "one-sided ") + (f"{percent(level)} " if level else "")
    planned = f"The plan was for a {kind}margin of {plan['margin']:.3g} in {measured}"
    if reached is None:
        return f"{planned}, which this look does not give.", False
    verdict, excess = f"{planned}, and the margin reached is {reached:.3g}", reached / plan["margin"] - 1
    if is_two_sided(plan) != is_two_sided(options):
        return (
            f"{verdict}. They compare only if this interval is {'two' if is_two_sided(plan) else 'one'}-sided too.",
            False,
        )
    if level not in (None, options["confidence_level"]):
        return f"{verdict}. They compare only at one confidence level.", False
    return (f"{verdict}: {excess:.0%} wider." if excess >= 0.005 else f"{verdict}."), excess > CHANCE_EXCESS
