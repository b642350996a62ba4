"""Out-of-fold predictions: repeats are matched row by row, and leaks are refused."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from testsize.inputs.groups import Groups, as_groups, numbered
from testsize.inputs.outcomes.folds import OutOfFold
from testsize.inputs.values import Values
from testsize.intervals.preparation.given import Columns, Read
from testsize.intervals.study import Folded, Study
from testsize.support.arrays import Ints
from testsize.support.errors import InputError
from testsize.support.messages import Message, Option
from testsize.support.wording import counted, quoted

MOST_REPEATS = 1000
# Pooling is biased by about one part in the number of folds. Ranking within folds is biased by about one part in a
# fold's clusters, as so many of its pairs lie inside one. With many folds of few clusters, the first is the smaller.
MANY_FOLDS, FEW_CLUSTERS = 10, 3
MOST_RANKED_FOLDS = 200


def check_options(given: Columns) -> None:
    if given.fold is None and given.repeat is not None:
        raise InputError(
            Option("repeat"),
            " numbers the repeats of a cross-validation. Give ",
            Option("fold"),
            " too, or leave it out.",
        )
    if given.fold is not None and (given.crossed or (given.time and given.cluster and not given.period)):
        raise InputError(
            "Folds can keep only one of two crossed groupings whole, so the other would leak. Leave out ",
            Option("crossed" if given.crossed else "time"),
            ", for a claim that holds it fixed.",
        )
    if given.repeat is not None and given.item is not None:
        raise InputError(
            Option("repeat"),
            " cannot be combined with ",
            Option("item"),
            ". Give each model's predictions a column of their own.",
        )
    if given.fold is not None and given.period is not None:
        raise InputError(
            Option("period"),
            " follows one fixed model over time, and ",
            Option("fold"),
            " is for several. Give one of them.",
        )


def out_of_fold(given: Columns, read: Read, study_of: Callable[[Read], Study], *, scores: bool) -> Study:
    """The first repeat's study, whose samples hold the others. With `scores`, `y` is each model's own."""
    models = len(given.predictions)
    reads = _by_repeat(read, scores) if given.repeat else [read]
    reads[1:] = [own | {"pred": own["pred"][:models]} for own in reads[1:]]
    studies = [study_of(own) for own in reads]
    folds = [_folds(given, own, study) for own, study in zip(reads, studies, strict=True)]
    first, models = studies[0], len(studies[0].samples) // (1 + len(given.refits))
    samples = []
    for model in range(models):
        own, *repeats = (replace(study.samples[model], folds=each) for study, each in zip(studies, folds, strict=True))
        refits = [replace(sample, folds=folds[0]) for sample in first.samples[models + model :: models]]
        samples.append(replace(own, folds=replace(folds[0], repeats=tuple(repeats), refits=tuple(refits))))
    by_site = first.site is not None and not any(len(first.site.mixed(each.codes)) for each in folds)
    record = Folded(folds[0].count, len(folds), bool(given.refits), by_site, first.nouns)
    scored = first.scored and replace(first.scored, rows=first.scored.rows * len(folds), folded=record)
    return replace(first, samples=tuple(samples), scored=scored)


def _by_repeat(read: Read, scores: bool) -> list[Read]:
    """Each repeat's rows, in one order. Rows that agree in all but their predictions can stand for each other."""
    repeat = _one(read["repeat"], "repeat")
    if len(repeat.groups) > MOST_REPEATS:
        raise InputError(f"{repeat.name} has {len(repeat.groups):,} repeats, and the limit is {MOST_REPEATS:,}.")
    own = {"pred", "fold", "repeat", *["y"] * scores}
    shared = [_groups(column) for role, columns in read.items() if role not in own for column in columns]
    kinds = np.zeros(len(repeat), dtype=np.int64)
    for groups in shared:
        kinds = numbered(kinds * len(groups) + groups.codes).codes
    members = repeat.groups.members()
    ordered = [rows[np.argsort(kinds[rows], kind="stable")] for rows in members.values()]
    for name, rows in zip(members, ordered, strict=True):
        if not np.array_equal(kinds[rows], kinds[ordered[0]]):
            raise InputError(
                f"Each repeat must predict the same rows once, but {repeat.name} {name!r} has "
                f"{counted(len(rows), 'row')} that are not the {len(ordered[0]):,} of {next(iter(members))!r}. "
                "Compare their ids and outcomes, and look for missing predictions."
            )
    return [{role: [column.take(rows) for column in columns] for role, columns in read.items()} for rows in ordered]


def _one(columns: Sequence[Values], role: str) -> Values:
    if len(columns) > 1:
        raise InputError(
            Option(role),
            f" must be one column, not {len(columns)}. For several repeats, put one's rows below another's, and number "
            "them with ",
            Option("repeat"),
            ".",
        )
    return columns[0]


def _groups(column: Any) -> Groups:
    return column.groups if isinstance(column, Values) else numbered(column.first)


def _folds(given: Columns, read: Read, study: Study) -> OutOfFold:
    column = _one(read["fold"], "fold")
    fold, averaged = column.groups, study.unit == "cluster_mean"
    if len(fold) < 2:
        raise InputError(
            f"{column.name} holds a single fold ({fold.label(0)!r}){' in a repeat' * bool(given.repeat)}. Give the "
            "rows of every fold; or, for one model's test set, leave out ",
            Option("fold"),
            ".",
        )
    codes, cluster = fold.codes, study.cluster
    if averaged and read["cluster"]:  # the study has only one row of each cluster left
        cluster = as_groups([part.groups for part in read["cluster"]])
    elif averaged:
        raise InputError(
            "With ", Option("fold"), ", ", Option("unit", "cluster_mean"), " needs ", Option("cluster"), "."
        )
    if cluster is not None:
        _refuse_leaks(cluster, fold, column.name, repeated=given.repeat is not None)
        codes = cluster.parent_codes(fold) if averaged else codes
    few_clusters = study.clustered and study.design.units.count < FEW_CLUSTERS * len(fold)
    pooled = len(fold) > (MANY_FOLDS if few_clusters and not study.outcome_is_the_clusters else MOST_RANKED_FOLDS)
    return OutOfFold(codes, len(fold), len(codes), pooled)


def _refuse_leaks(cluster: Groups, fold: Groups, name: str, *, repeated: bool) -> None:
    strays: Sequence[int] | Ints = cluster.mixed(fold.codes)
    if len(strays):
        places = sorted(fold.label(code) for code in np.unique(fold.codes[cluster.codes == strays[0]]))
        raise InputError(
            f"{counted(len(strays), 'cluster')} can be found in more than one fold of {name}: "
            f"{cluster.label(strays[0])!r} is in {quoted(places)}. That is a leak, since a model was trained on the "
            "cluster that it predicted. Cross-validate again with whole clusters in each fold, as a split makes them.",
            ""
            if repeated
            else Message(" If the rows are from several repeats, name that column with ", Option("repeat"), "."),
        )
