"""A report's verdict, and the checks behind it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from testsize.display.document import Block, filled_table, remarks
from testsize.display.phrases import telling_margin
from testsize.evaluation.gates.result import REFUTED, SHOWN, UNDECIDED, Check, Gate, Stopping, verdict_of
from testsize.evaluation.projection import POWER
from testsize.evaluation.report import Report
from testsize.intervals.result import Undefined
from testsize.intervals.sites.result import NewSite
from testsize.support.messages import Message
from testsize.support.wording import counted, level_text, listed, percent, rounded

MOST_IN_SUMMARY, MOST_IN_FULL = 8, 200  # checks


def _by_requirement(gate: Gate) -> dict[str, list[Check]]:
    found: dict[str, list[Check]] = {}
    for check in gate.checks:
        found.setdefault(check.requirement, []).append(check)
    return found


def verdict_sentence(report: Report) -> str:
    """What opens the headline, with a space after it; or nothing, without a gate."""
    if (gate := report.gate) is None:
        return ""
    verdicts = {name: verdict_of(checks) for name, checks in _by_requirement(gate).items()}
    clauses = [
        f"{listed(names, most=3)} {'is' if len(names) == 1 else 'are'} {verdict}"
        for verdict in ([SHOWN] if report.passed else [REFUTED, UNDECIDED])
        if (names := [name for name, own in verdicts.items() if own == verdict])
    ]
    return f"{_stop_or_go_on(report.stopping)}{'Passed' if report.passed else 'Not passed'}: {'; '.join(clauses)}. "


def _stop_or_go_on(stopping: Stopping | None) -> str:
    if stopping is None:
        return ""
    if stopping.decision == "stop":
        return f"Stop labelling, after batch {stopping.batch} of {stopping.batches}. "
    return f"Go on: label batch {stopping.batch + 1} of {stopping.batches} ({counted(stopping.labels_next, 'row')}). "


def _on_stopping(stopping: Stopping) -> list[str]:
    notes = [f"This look used {stopping.labels_used:,} of the {counted(stopping.labels_in_all, 'label')} planned."]
    if stopping.repeated:
        why = "it settled the test" if stopping.decision == "stop" else "the next batch has no labels yet"
        notes.append(f"This repeats the look at batch {stopping.batch}, since {why}.")
    if stopping.batch < stopping.batches:
        notes.append(
            "Only the gate's limits allow for the several looks. A test that stops early tends to overstate the "
            "effect, so report those limits, and not the ordinary intervals below."
        )
    return notes


def gate_summary(report: Report) -> Iterator[Block]:
    """Every check if they are few. Otherwise the worst of each requirement, and the first failures."""
    if (gate := report.gate) is None:
        return
    checks = list(gate.checks)
    if len(checks) > MOST_IN_SUMMARY:
        ordered = _failures_first(checks)
        worst = {check.requirement: check for check in reversed(ordered)}.values()
        others = [check for check in ordered if check.verdict != SHOWN][:MOST_IN_SUMMARY]
        checks = [check for check in ordered if check in worst or check in others]
    yield from _blocks(report, gate, checks)


def every_check(report: Report) -> Iterator[Block]:
    """Nothing, if the summary has them all."""
    if (gate := report.gate) and len(gate.checks) > MOST_IN_SUMMARY:
        many = len(gate.checks) > MOST_IN_FULL
        yield from _blocks(report, gate, _failures_first(gate.checks)[:MOST_IN_FULL] if many else gate.checks)


def _failures_first(checks: Sequence[Check]) -> list[Check]:
    return sorted(checks, key=lambda check: (REFUTED, UNDECIDED, SHOWN).index(check.verdict))


def _blocks(report: Report, gate: Gate, checks: Sequence[Check]) -> Iterator[Block]:
    levels = dict.fromkeys(level_text(check.confidence_level) for check in gate.checks)
    caption = f"Each limit is one-sided, at {listed(levels, last='or')}."
    if any(check.group for check in checks):
        caption += " The limit that could refute is adjusted for the number of groups."
    if report.baseline is not None:
        caption += f" The baseline, {report.baseline!r}, need not pass."
    if len(checks) < len(gate.checks):
        verdicts = Counter(check.verdict for check in gate.checks)
        tally = listed(f"{count:,} {verdict}" for verdict, count in verdicts.items())
        caption += f" These are {len(checks)} of {len(gate.checks):,} checks ({tally}), failures first."
    several = len({check.model for check in gate.checks}) > 1
    rows = [
        [
            check.requirement + " (planned)" * check.planned,
            check.model if several else "",
            check.group or "",
            *(_number(check, value) for value in (check.estimate, check.low, check.high)),
            level_text(check.confidence_level) * (len(levels) > 1),
            check.verdict,
        ]
        for check in checks
    ]
    columns = ["Requirement", "Model", "Group", "Estimate", "Lower limit", "Upper limit", "Level", "Verdict"]
    yield filled_table(columns, rows, caption, text_columns=3)
    yield from remarks(_notes(report, checks, several))


def _number(check: Check, value: float | None) -> str:
    """With the digits to show on which side of the bound each limit lies."""
    if value is None or check.low is None or check.high is None:
        return "" if value is None else f"{value:.3g}"
    return rounded(value, telling_margin((check.high - check.low) / 2, check.low, check.high, check.bound, most=1000))


def _notes(report: Report, checks: Sequence[Check], several: bool) -> list[str]:
    notes = _on_stopping(report.stopping) if report.stopping else []
    for check in checks:
        name = check.requirement + f" for {check.model!r}" * several + (f" ({check.group})" if check.group else "")
        if check.verdict == UNDECIDED and not (report.stopping or isinstance(check.result, Undefined)):
            notes.append(f"{name}: {_what_is_needed(check, report)}")
        notes += [Message(f"{check.requirement if not check.group else name}: ", note) for note in check.notes]
    if any(check.more_clusters for check in checks):
        notes.append(
            f"Such a size gives {percent(POWER)} power if the estimate is the true value. Adding data until a gate "
            "passes would pass bad models too, so test afresh, or make a plan with looks beforehand."
        )
    return list(dict.fromkeys(notes))


def _what_is_needed(check: Check, report: Report) -> str:
    if isinstance(check.result, NewSite):
        return f"{report.nouns.sites} may differ by more than the bound allows, and more data will not change that."
    if check.more_clusters is None or check.estimate is None:
        return "the estimate is at the bound, so no amount of data is likely to settle it."
    more = counted(float(f"{check.more_clusters:.2g}"), f"more {check.result.study.unit_noun}")
    if check.side * (check.estimate - check.bound) > 0:
        return f"showing it would take about {more} than these {check.clusters:,}."
    return f"the estimate misses the bound, and about {more} than these {check.clusters:,} would refute it."


def gate_methods(report: Report) -> list[str]:
    if (gate := report.gate) is None:
        return []
    names = [f"{name}{' (prespecified)' * checks[0].planned}" for name, checks in _by_requirement(gate).items()]
    levels = dict.fromkeys(level_text(check.confidence_level) for check in gate.checks)
    sentences = [
        f"The gate required {listed(names, most=len(names))}, with each bound to be met by a one-sided "
        f"{listed(levels, last='or')} confidence limit. All had to be met, so none was adjusted for the others."
    ]
    if stopping := report.stopping:
        sentences.append(
            f"The test set was labelled in a prespecified random order, and this was look {stopping.batch} of "
            f"{stopping.batches}, with its level from Lan and DeMets's O'Brien-Fleming spending function"
            f"{', made stricter for the number of units' * (stopping.batch < stopping.batches)}."
        )
    return sentences
