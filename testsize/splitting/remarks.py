"""What a reader should know about a finished split."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from testsize.splitting.columns.keys import MISSING
from testsize.splitting.designs.balance import FEW_LEVELS, Cut
from testsize.splitting.designs.design import Design
from testsize.splitting.sizes import Size, in_words
from testsize.splitting.tally import absence_warnings, absent_levels
from testsize.support.arrays import Flags
from testsize.support.messages import Message, Option
from testsize.support.wording import counted, listed, percent, plural

MANY_EXCLUDED = 0.2  # of all the rows
# Why rows are excluded, and the option that avoids it.
CAUSES = {
    "spanning": (
        "their {0.cluster} spans a cutoff",
        Message(
            "If the model will serve units that it has seen, use ",
            Option("spanning", "both"),
            ". For new ones at any time, leave out ",
            Option("time"),
            ".",
        ),
    ),
    "time": ("their date is too coarse to place", "Complete those dates, or cut at the start of their month or year."),
    "gap": ("they fall in the gap", Message("A shorter ", Option("gap"), " keeps more.")),
    "buffer": (
        "they lie in the buffer",
        Message("A larger ", Option("block_size"), " or a smaller ", Option("buffer"), " keeps more."),
    ),
}


def drawbacks_of(design: Design, parts: Mapping[str, Flags], size: Size | None, cuts: Sequence[Cut]) -> list[str]:
    """What the user must hear before the size of the test set."""
    found = [remark for _, remark in design.outer_levels]
    if "excluded" in parts and (excluded := parts["excluded"]).mean() >= MANY_EXCLUDED:
        (cause, _), *others = _lost(cuts).most_common()
        reason, way_out = CAUSES[cause]
        found.append(
            Message(
                f"{excluded.mean():.0%} of the rows are excluded ({excluded.sum():,} of {len(excluded):,}), "
                f"{'mostly ' * bool(others)}because {reason.format(design.census.nouns)}. ",
                way_out,
            )
        )
    if design.whole and size and "rows" in size.counts and not design.time:
        used = ~parts["excluded"] if "excluded" in parts else np.ones(len(design.units), dtype=bool)
        trained, units = (int(np.count_nonzero(np.bincount(design.units[rows]))) for rows in (parts["train"], used))
        if trained / units < parts["train"].sum() / used.sum() / 2:
            found.append(_few_to_train_on(design, size, trained, units))
    return found


def _few_to_train_on(design: Design, size: Size, trained: int, units: int) -> str:
    kind = "sites" if design.claim == "new_sites" else "clusters"
    total = design.census(np.ones(len(design.units), dtype=bool))[kind]
    count = max(1, round(total * size.counts["rows"] / len(design.units)))
    units_are = plural(design.census.nouns.for_kind(kind))
    way_out = Message(f"To hold out that share of the {units_are} instead, use ", Option(f"test_{kind}", count), ".")
    if size.at_least:
        way_out = Message("Another ", Option("rng"), " may leave more, and so may a plan for a wider margin.")
    return Message(
        f"Only {trained:,} of the {counted(units, design.unit_noun)} ({design.kept}) {'is' if trained == 1 else 'are'} "
        "left to train on, because the size counts rows and they differ in size. ",
        way_out,
    )


def _lost(cuts: Sequence[Cut]) -> Counter[str]:
    return sum((Counter(cut.lost) for cut in cuts), Counter())


def why_inexact(design: Design) -> str:
    """Why a partition may not have the size asked for."""
    if design.time:
        return f"a cutoff can only fall between two values of {design.time.name!r}."
    classes = "every class must be on both sides"
    if not design.whole:
        return f"{classes}."
    sizes = np.bincount(design.units)
    spread = counted(sizes.max(), "row") if np.ptp(sizes) == 0 else f"{sizes.min():,} to {sizes.max():,} rows"
    reason = f"the {len(sizes):,} units that stay whole have {spread} each" + f", and {classes}" * bool(design.strata)
    return f"{reason}. {design.links}".strip()


def notes_on(design: Design, parts: Mapping[str, Flags], size: Size | None, cuts: Sequence[Cut]) -> list[str]:
    notes, nouns = list(design.notes), design.census.nouns
    if size and size.plan:
        reached = design.census(parts["test"])
        notes.append(
            f"The plan needs {in_words(size.counts, nouns)}. "
            f"The test set has {in_words({kind: reached[kind] for kind in size.counts}, nouns)}."
        )
    if "excluded" in parts:
        causes = (
            f"{counted(count, 'row')} because {CAUSES[cause][0].format(nouns)}"
            for cause, count in _lost(cuts).most_common()
        )
        notes.append(f"Excluded: {listed(causes)}.")
    for each in design.balanced:
        if each.banded:
            notes.append(f"{each.name!r} is a measurement, so it was balanced in bands with equal numbers of rows.")
        if each.levels.label(-1) == MISSING:
            gaps = counted(np.bincount(each.levels.codes)[-1], "missing value")
            notes.append(f"{each.name!r} has {gaps}, balanced as a level of their own.")
    return notes


def warnings_on(design: Design, parts: Mapping[str, Flags], size: Size | None, test: Cut) -> list[str]:
    used = ~parts["excluded"] if "excluded" in parts else np.ones(len(test.held), dtype=bool)
    warnings = _forced(design, test) + _sites(design, parts)
    classes = [each for each in design.strata if not each.banded]
    for name in ("test", "validation", "train"):
        if name in parts:
            absent = absent_levels(classes, parts[name], used)
            warnings += absence_warnings(absent, "training" if name == "train" else name)
    clusters, nouns = design.census.clusters, design.census.nouns
    if design.claim == "new_sites" and len(design.whole) == 1:
        clusters = None  # they are the sites, which have their own warning
    if clusters and clusters.count(test.held) == 1:
        warnings.append(f"The test set is a single {nouns.cluster}, which cannot show how {nouns.clusters} differ.")
    elif clusters and design.events and clusters.count(test.held & design.events.rows) == 1:
        warnings.append(
            f"All test events are in one {nouns.cluster}. An interval for AUC or sensitivity needs at least two."
        )
    if size and size.plan and "clusters" not in size.counts and clusters and clusters.count(used) < used.sum():
        warnings.append(
            Message(
                f"The plan takes rows to be independent, but they share {nouns.clusters}, so the margin will probably "
                "be wider than planned. Plan again with ",
                Option("cluster_size"),
                " and ",
                Option("icc"),
                ", or with a pilot.",
            )
        )
    if not design.time:
        return warnings + _imbalance(design, test)
    if unplaced := test.lost.get("time"):
        warnings.append(
            f"Excluded for a {design.time.name!r} too coarse to place on one side of the cutoff: "
            f"{counted(unplaced, 'row')}. {CAUSES['time'][1]}"
        )
    if design.rule.given("stratify"):
        warnings.append(
            Message(
                "Time alone decides a future split, so the columns in ",
                Option("stratify"),
                " are counted but not balanced.",
            )
        )
    if design.whole and design.spanning == "both":
        both = np.intersect1d(design.units[test.held], design.units[test.rest])
        if len(both):
            warnings.append(
                f"The test set shares {counted(len(both), design.unit_noun)} with development, so it supports no "
                f"claim about new {plural(design.unit_noun)}."
            )
    return warnings


def _forced(design: Design, test: Cut) -> list[str]:
    sides = []
    for held, side in ((False, "out of"), (True, "in")):
        if names := [design.unit_name(row) for row in test.stuck if test.held[row] == held]:
            sides.append(f"{listed(names, most=4)} {side} the test set")
    if not sides:
        return []
    return [
        f"The requested size{' and balance keep' if design.balanced else ' keeps'} {', and '.join(sides)}: no equally "
        "good split was found that does otherwise. That part of the draw was not random, so the test set may "
        f"misrepresent large units. {design.links}".strip()
    ]


def _sites(design: Design, parts: Mapping[str, Flags]) -> list[str]:
    if not design.sites:
        return []
    tested, trained = design.sites.present(parts["test"]), design.sites.present(parts["train"])
    nouns = design.census.nouns
    if design.claim == "new_sites" and tested.sum() == 1:
        return [f"The test set has one {nouns.site}, which cannot show how performance varies between {nouns.sites}."]
    lacking = {"test": np.flatnonzero(~tested), "training": np.flatnonzero(~trained)} if design.shares_sites else {}
    return [
        f"The claim is about the same {nouns.sites}, but the {side} set has no rows from {design.sites.name} "
        f"{design.sites.named(codes)}, where there are too few units to share out."
        for side, codes in lacking.items()
        if len(codes)
    ]


def _imbalance(design: Design, test: Cut) -> list[str]:
    """The worst miss of each stratum, when its share is off by over a quarter and over a row."""
    share, warnings = test.held.mean(), []
    for each in design.balanced:
        totals, held = np.bincount(each.levels.codes), each.counts(test.held)
        miss = np.where((held > 0) & (np.abs(held - share * totals) > 1), np.abs(held / totals - share), 0)
        if len(totals) <= FEW_LEVELS and miss.max() > share / 4:
            worst = int(miss.argmax())
            warnings.append(
                f"Whole units could not balance {each.name!r}: the test set has {percent(round(share, 3))} of all "
                f"rows but {percent(round(held[worst] / totals[worst], 3))} of those where it is "
                f"{each.levels.label(worst)!r}."
            )
    return warnings
