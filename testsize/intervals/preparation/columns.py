"""From users' columns and options to a Study. Every table and array passes through here once."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from testsize.inputs.cells import Conventions
from testsize.inputs.groups import Groups, as_groups, check_nested, outer_level
from testsize.inputs.options import choice
from testsize.inputs.outcomes import OUTCOMES, Multiclass, Sample, TimeToEvent, Untyped
from testsize.inputs.outcomes.kinds import kind_of
from testsize.inputs.outcomes.reading import Reading
from testsize.inputs.roles.partitions import Selection
from testsize.inputs.roles.times import BLOCKS
from testsize.inputs.values import Values
from testsize.intervals.preparation import folds
from testsize.intervals.preparation.given import Columns, Named, Read, id_columns, own_name, read_given
from testsize.intervals.preparation.items import Widened, refuse_lost_models, widened
from testsize.intervals.preparation.missing import usable_rows
from testsize.intervals.preparation.reweighting import UNITS, reweighted
from testsize.intervals.study import Scored, Study
from testsize.metrics import METRICS
from testsize.support.errors import InputError
from testsize.support.messages import Message, Option
from testsize.support.nouns import Nouns, noun_in
from testsize.support.wording import counted, listed


def prepare(given: Columns, possible: Collection[type[Sample]], options: Mapping[str, Any]) -> Study:
    """A study whose outcome is one of the `possible` kinds, if the data allow. `options` are those of `interval`."""
    nan_policy = choice("nan_policy", options.get("nan_policy", "raise"), ("raise", "omit"))
    unit, reading = choice("unit", options.get("unit", "row"), UNITS), Reading.among(options)
    folds.check_options(given)
    read, selection = read_given(given, Conventions.among(options), raw=Untyped in possible and not given.follow_up)
    warnings = [selection.warning] if selection.warning else []
    models = read["model"]
    read, dropped = usable_rows(read, nan_policy, reading.notes, warnings)
    refuse_lost_models(models, read["model"])
    wide = widened(read, possible, reading, nan_policy, warnings) if given.item else None
    if wide:
        read, dropped = wide.read, dropped + wide.dropped
    study_of = partial(_study, given, possible, options, unit, reading, selection, dropped, warnings, wide)
    if given.fold is None:
        return study_of(read)
    scores = not (given.predictions and next(iter(possible)).has_outcome)
    return folds.out_of_fold(given, read, study_of, scores=scores)


def _study(
    given: Columns,
    possible: Collection[type[Sample]],
    options: Mapping[str, Any],
    unit: str,
    reading: Reading,
    selection: Selection,
    dropped: int,
    warnings: list[str],
    wide: Widened | None,
    read: Read,
) -> Study:
    cluster, crossed, site = _groupings(given, read, options.get("block"), warnings)
    (y,), predictions = read["y"], read["pred"]
    if unit == "cluster_mean":
        predictions = [pred.as_printed() for pred in predictions]
    if given.follow_up:
        y = replace(y, name=own_name(*given.y))
        groups = as_groups([part.groups for part in read["censoring_by"]]) if given.censoring_by else site
        reading = replace(reading, follow_up=read["follow_up"][0], censoring_by=groups)
    elif given.censoring_by:
        raise InputError(
            Option("censoring_by"),
            " is for a time to an event. Give ",
            Option("follow_up"),
            " and ",
            Option("horizon"),
            ", or leave it out.",
        )
    kind = _kind(y, predictions, possible, reading)
    samples = wide.scores if wide and wide.scores else kind.read(y, predictions, reading)
    warnings += reading.warnings
    study = Study(
        tuple(samples),
        cluster,
        crossed,
        site,
        subgroups={values.name: values.groups for values in read["by"]},
        period=_periods(given, read, options.get("block")),
        dropped=dropped,
        notes=(*warnings, *reading.notes),
        warnings=tuple(warnings),
        long_table=wide.record if wide else None,
        nouns=_nouns(given, read, options.get("block"), wide),
        scored=Scored(
            wide.record.rows if wide else len(y),
            selection.total,
            selection.partition,
            selection.part,
            own_name(*given.y),
            samples[0].positive,
            samples[0].follow_up,
        ),
    )
    return reweighted(study, read["weight"][0].floats() if read["weight"] else None, unit, options.get("prevalence"))


def _nouns(given: Columns, read: Read, block: str | None, wide: Widened | None) -> Nouns:
    """Without a cluster, the units are blocks of time or a long table's items, if there are any."""
    clusters, sites, items = (_own_names(pair) for pair in (given.cluster, given.site, given.item))
    item = noun_in(items) or "item"
    nouns = Nouns.of(clusters or ([block] if block else [item] * bool(read["cluster"])), sites)
    return nouns._replace(row=item) if wide and wide.record.items == len(read["y"][0]) else nouns


def _own_names(ids: Named | None) -> list[str]:
    return [own_name(*column) for column in id_columns(*ids)] if ids else []


def _kind(
    y: Values, predictions: Sequence[Values], possible: Collection[type[Sample]], reading: Reading
) -> type[Sample]:
    if reading.follow_up is not None:
        if TimeToEvent not in possible or not predictions:
            usable = listed([each.name for each in METRICS.values() if TimeToEvent in each.build], last="or", most=8)
            raise InputError(
                "With ",
                Option("follow_up"),
                ", give the status as ",
                Option("y"),
                " and a risk as ",
                Option("pred"),
                f", and use {usable}.",
            )
        if reading.outcome is not None:
            raise InputError(
                Option("follow_up"), " makes the outcome a time to an event. Leave out ", Option("outcome"), "."
            )
        reading.refuse_all_but(TimeToEvent.options)
        return TimeToEvent
    if not (possible := [each for each in possible if each is not TimeToEvent]):
        raise InputError(
            "This metric is for a time to an event. Give ",
            Option("follow_up"),
            " and ",
            Option("horizon"),
            "; or with none, use auc.",
        )
    if reading.horizon is not None:
        raise InputError(
            Option("horizon"),
            " needs each row's time to its event or its last contact. Give that as ",
            Option("follow_up"),
            ".",
        )
    kind = next(iter(possible))
    if kind in OUTCOMES.values() and predictions:
        kind = kind_of(y, predictions[0], possible, reading)
    if kind not in possible:
        suited = [metric.name for metric in METRICS.values() if kind in metric.build]
        way_out = f"For a {kind.kind} outcome use {listed(suited, last='or', most=10)}"
        if kind is Multiclass:
            way_out += Message(
                "; or take one class against the rest with ", Option("pos_label"), " and that class's prediction"
            )
        raise InputError(
            f"This metric is for a {listed([each.kind for each in possible], last='or')} outcome, but {y.name} is "
            f"{kind.kind}, with {counted(len(y.groups), 'distinct value')}. ",
            way_out,
            ".",
        )
    reading.refuse_all_but(kind.options)
    return kind


def _groupings(
    given: Columns, read: Read, block: str | None, warnings: list[str]
) -> tuple[Groups | None, Groups | None, Groups | None]:
    """The clusters, what crosses them, and the sites. Blocks of time are the clusters, or cross them."""
    cluster, crossed, site = (
        as_groups([part.groups for part in read[role]]) if read[role] else None
        for role in ("cluster", "crossed", "site")
    )
    levels = {part.name: part.groups for part in read["cluster"]}
    if cluster is not None and site is None and (advice := outer_level(levels, cluster)):
        if len(cluster) == len(cluster.codes):
            raise InputError("No two rows share a cluster. ", advice)
        warnings.append(advice)
    if block or (given.time and given.period is None):
        if given.time is None or block is None:
            raise InputError(
                Option("time"),
                " and ",
                Option("block"),
                " go together: give the dates and a length, such as ",
                Option("block", "month"),
                ". For results over time, evaluate with ",
                Option("period"),
                ". A time to an event is ",
                Option("follow_up"),
                ".",
            )
        if crossed is not None:
            raise InputError(
                "Two crossed groupings are the limit, and ",
                Option("time"),
                " makes a third. Leave out ",
                Option("crossed"),
                " or ",
                Option("time"),
                ".",
            )
        blocks = read["time"][0].blocks(block)
        cluster, crossed = (blocks, None) if cluster is None else (cluster, blocks)
    _check_groupings(given if block or not given.time else replace(given, time=None), cluster, crossed, site)
    return cluster, crossed, site


def _periods(given: Columns, read: Read, block: str | None) -> Groups | None:
    if given.period is None:
        return None
    period, lengths = choice("period", given.period, BLOCKS), list(BLOCKS)
    if given.time is None:
        raise InputError(Option("period"), " needs each row's date. Name that column with ", Option("time"), ".")
    if block is not None and lengths.index(block) >= lengths.index(period):
        raise InputError(
            f"Each {period} needs several blocks, to show how they vary. Give a shorter ",
            Option("block"),
            ", or leave it out.",
        )
    found: Groups = read["time"][0].blocks(period)
    return found


def _check_groupings(given: Columns, cluster: Groups | None, crossed: Groups | None, site: Groups | None) -> None:
    if crossed is not None and cluster is None:
        raise InputError(
            Option("crossed"),
            " adds a second grouping to ",
            Option("cluster"),
            ". With only one grouping, pass it as ",
            Option("cluster"),
            ".",
        )
    if (crossed is not None or given.time) and site is not None:
        raise InputError(
            Option("site"),
            " cannot be combined with ",
            Option("crossed"),
            " or ",
            Option("time"),
            ". Give the sites as ",
            Option("cluster"),
            " or ",
            Option("crossed"),
            " instead.",
        )
    first, second = (given.cluster or given.time), (given.crossed or given.time)
    for pair, groups in ((first, cluster), (second, crossed)):
        if pair and groups is not None and len(groups) < 2:
            raise InputError(
                f"{pair[0]} makes a single cluster ({groups.label(0)!r}), which says nothing of how clusters differ. "
                "Give at least two; or, for a claim about this one alone, use the units within it."
            )
    if first and given.site and cluster is not None and site is not None:
        of_clusters, of_sites = ([own_name(*part) for part in id_columns(*each)] for each in (first, given.site))
        if_one = Message(Option("crossed", of_sites[0]), " in place of ", Option("site"))
        check_nested(cluster, site, of_clusters, of_sites, if_one)
        if len(cluster) == len(site):
            raise InputError(
                f"Each {given.site[0]} holds one {first[0]}, so nothing varies within a site. Leave out ",
                Option("site"),
                " for a claim about new sites, or name a smaller independent unit as ",
                Option("cluster"),
                ".",
            )
