"""What a split and an audit have to say."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from testsize.display.document import Block, Document, Heading, Paragraph, Table, remarks
from testsize.display.phrases import column_title
from testsize.splitting import Audit, Shift, Split, Tally
from testsize.support.messages import Message, Option, joined
from testsize.support.wording import counted, listed

if TYPE_CHECKING:
    from testsize.splitting.tally import Levels

MOST_LEVELS = 12
MOST_SHIFTS = 15


def describe(result: Split | Audit) -> Document:
    return _split(result) if isinstance(result, Split) else _audit(result)


def size_in_words(split: Split) -> str:
    if "test" not in split.parts:
        repeats = f", drawn {split.cv.repeats} times" if split.cv and split.cv.repeats > 1 else ""
        return f"No test set: {counted(split.parts['train'].rows, 'row')} in {len(split.folds)} folds{repeats}."
    test = split.parts["test"]
    counts = {"clusters": test.clusters, "sites": test.sites, "events": test.events}
    holds = listed(split.nouns.counted(count, kind) for kind, count in counts.items() if count is not None)
    return f"Test set: {counted(test.rows, 'row')} ({test.share:.1%})" + (f", with {holds}." if holds else ".")


def _split(split: Split) -> Document:
    lead = joined(" ", [*split.drawbacks, size_in_words(split)])
    blocks: list[Block] = [Paragraph(lead, lead=True), Paragraph(split.statement)]
    blocks += remarks([each for each in split.warnings if each not in split.drawbacks], warning=True)
    if "test" in split.parts:
        blocks += [_parts("Partition", split.parts, split), *_levels(split.levels, split.parts)]
    if split.folds:
        folds = {str(number): fold for number, fold in enumerate(split.folds, start=1)}
        first = " in the first repeat" if split.cv and split.cv.repeats > 1 else ""
        blocks.append(_parts("Fold", folds, split, f"What each fold holds out{first}"))
    if split.batches:
        rows = [
            [str(number), f"{each.rows:,}", f"{each.units:,}"] for number, each in enumerate(split.batches, start=1)
        ]
        caption = (
            "Label the test rows in the order of the batch column, and evaluate with the manifest after each batch."
        )
        blocks.append(Table(["Batch", "Rows", "Independent units"], rows, caption))
    notes = list(split.notes)
    if "test" not in split.parts:
        notes.append(
            Message(
                "Predict each fold from a model built without it, and evaluate those predictions with ",
                Option("fold"),
                ". That measures a way of building a model, and the final model still needs a test on new data.",
            )
        )
    if split.rng is not None:
        notes.append(Message(f"The seed is {split.rng}. Give it as ", Option("rng"), " to repeat this split."))
    return Document("Split", blocks + remarks(notes))


def _audit(audit: Audit) -> Document:
    blocks: list[Block] = [Paragraph(audit.verdict, lead=True)]
    blocks += remarks([*(leak.message for leak in audit.leaks), *audit.warnings], warning=True)
    blocks += [Paragraph(f"Checked for {listed(audit.checked, most=20)}.")]
    blocks += [_parts("Partition", audit.parts, audit), *_levels(audit.levels, audit.parts)]
    if audit.development:
        blocks += [Heading("Test set against development"), _shifts(audit.development, "development")]
    if audit.deployment:
        blocks += [Heading("Test set against deployment"), _shifts(audit.deployment, "deployment")]
    notes = list(audit.notes)
    if audit.development:
        notes.append(
            "Differences are information, not leaks. SMD is the difference in standard deviations. Outside counts "
            "values beyond the training range, or at levels that training lacks."
        )
    return Document("Audit", blocks + remarks(notes))


def _parts(title: str, parts: Mapping[str, Tally], result: Split | Audit, caption: str = "") -> Table:
    headings = {"rows": "Rows", "share": "Share", "clusters": column_title(result.nouns.cluster)}
    headings |= {"sites": column_title(result.nouns.site), "events": f"Events ({result.event})"}
    headings |= {"first": "From", "last": "To"}
    example = next(iter(parts.values()))
    shown = [name for name in headings if getattr(example, name) is not None]
    rows = [[label, *(_cell(getattr(part, name)) for name in shown)] for label, part in parts.items()]
    return Table([title, *(headings[name] for name in shown)], rows, caption)


def _cell(value: float | str) -> str:
    return value if isinstance(value, str) else f"{value:,}" if isinstance(value, int) else f"{value:.1%}"


def _levels(levels: Levels, parts: Mapping[str, Tally]) -> list[Block]:
    rows = []
    for column, counts in levels.items():
        for level, found in list(counts.items())[:MOST_LEVELS]:
            cells = (f"{found[name]:,} ({found[name] / part.rows:.1%})" for name, part in parts.items())
            rows.append([column, level, *cells])
        if len(counts) > MOST_LEVELS:
            rows.append([column, f"and {len(counts) - MOST_LEVELS:,} more", *[""] * len(parts)])
    return [Table(["Column", "Level", *parts], rows, "Rows at each level", text_columns=2)] if rows else []


def _shifts(shifts: Sequence[Shift], other: str) -> Table:
    """The outcome or first column, and then the others from the most different down."""
    first, *rest = shifts
    shown = [first, *sorted(rest, key=_notability, reverse=True)][:MOST_SHIFTS]
    deployed = other == "deployment"
    rows = [
        [
            shift.column if shift.level is None else f"{shift.column} = {shift.level}",
            *(_average(value, shift) for value in (shift.test, shift.other)),
            "" if math.isnan(shift.difference) else f"{shift.difference:+z.2f}",
            f"{_share(shift.missing_test)} / {_share(shift.missing_other)}",
            f"{shift.outside_test:,}" + (f" / {shift.outside_other:,}" if deployed else ""),
        ]
        for shift in shown
    ]
    caption = f"Means or shares. Pairs are test / {other}."
    if len(shifts) > len(shown):
        caption += f" These {len(shown)} of {len(shifts):,} columns differ most; the JSON has all."
    return Table(["Column", "Test", other.capitalize(), "SMD", "Missing", "Outside"], rows, caption)


def _notability(shift: Shift) -> float:
    return (
        math.inf
        if math.isnan(shift.difference)
        else abs(shift.difference) + abs(shift.missing_test - shift.missing_other)
    )


def _average(value: float, shift: Shift) -> str:
    if math.isnan(value):
        return "none"
    return (
        f"{value:.1%}" if shift.level is not None else f"{value:,.0f}" if 1000 <= abs(value) < 1e12 else f"{value:.4g}"
    )


def _share(share: float) -> str:
    return "0" if share == 0 else "<0.1%" if share < 0.001 else f"{share:.1%}"
