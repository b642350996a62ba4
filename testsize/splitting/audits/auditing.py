"""`audit`: leaks and differences in any split, however it was made."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from testsize.inputs.cells import Conventions
from testsize.inputs.columns import as_table, column_of, names_in
from testsize.splitting.audits.comparing import Comparer, against_deployment
from testsize.splitting.audits.leaks import Leak, shared_ids, shared_records, time_order
from testsize.splitting.audits.roles import TEST, Roles, partition_column, read_roles
from testsize.splitting.audits.shifts import Shift
from testsize.splitting.audits.verdict import NO_UNIT, Unchecked, shared_groups, unchecked_columns, verdict_on
from testsize.splitting.columns.copies import find_matches
from testsize.splitting.columns.keys import content_codes
from testsize.splitting.columns.reading import read_named
from testsize.splitting.columns.strata import find_events, stratum
from testsize.splitting.columns.times import timeline
from testsize.splitting.columns.units import (
    Grouping,
    Names,
    Together,
    check_one_site_each,
    grouping,
    groupings,
    outer_levels,
)
from testsize.splitting.sizes import Census
from testsize.splitting.tally import Levels, Tally, absence_warnings, absent_levels, tally_levels, tally_parts
from testsize.support.errors import InputError
from testsize.support.messages import Message, Option
from testsize.support.nouns import Nouns
from testsize.support.results import UNLISTED, Result
from testsize.support.wording import quoted

SIGNS = ("id", "duplicate")
MOST_WAYS_OUT = 4


@dataclass(frozen=True)
class Audit(Result):
    """What an audit found. A split has `passed` only if it is both `ok` and `complete`.

    Attributes
    ----------
    ok, leaks
        Whether no leak was found, and a `Leak` for each kind that was.
    complete
        False when a leak that matters to every claim was not looked for.
    verdict
        The headline, in one or two sentences.
    checked, unchecked
        The leaks that were looked for, in words, and an `Unchecked` for each that was not.
    test
        The labels that were taken for the test set.
    parts, event, levels
        The counts, as in a `Split`.
    absent
        The classes and subgroups that the test set lacks, by column.
    development, deployment
        A `Shift` for each column, which compares the test set with those rows.
    warnings, notes
        Anything else that you should know, as sentences.

    Examples
    --------
    >>> import testsize as ts
    >>> table = ts.example()
    >>> found = ts.audit(table, partition=ts.split(table, cluster="donor", rng=0).partition, cluster="donor")
    >>> found.ok and found.complete
    True
    """

    ok: bool
    complete: bool
    verdict: str
    leaks: list[Leak]
    checked: list[str]
    unchecked: list[Unchecked]
    test: list[str]
    parts: dict[str, Tally]
    event: str | None
    levels: Levels
    absent: dict[str, list[str]]
    development: list[Shift]
    deployment: list[Shift] | None
    notes: list[str]
    warnings: list[str]
    nouns: Nouns = field(metadata=UNLISTED, repr=False)

    @property
    def passed(self) -> bool:
        """Whether all that matters was checked, and no leak was found."""
        return self.ok and self.complete


def audit(
    table: Any,
    *,
    partition: Any = None,
    test: Any = None,
    cluster: Names = None,
    together: Together = None,
    site: Names = None,
    id: Names = None,
    duplicates: Names = None,
    time: str | None = None,
    gap: Any = None,
    y: str | None = None,
    pos_label: Any = None,
    by: Names = None,
    covariates: Names = None,
    deployment: Any = None,
    decimal: str | None = None,
    date_format: str | None = None,
    na: str | None = None,
    lookalikes: str | None = None,
) -> Audit:
    """Look for leaks between partitions, and say how the test set differs from the rest.

    Parameters
    ----------
    table
        A pandas or polars table, or a dict of columns, with the rows of every partition.
    partition, test
        The column of labels, which is found by them unless named; or one label a row. `test` names the test set's
        label when it is not a usual one. Rows labelled "excluded" are counted but never leak.
    cluster, together, id
        Ids that must not be in two partitions, read as in `split`.
    site
        Sites are counted and compared, and may be on both sides. If they may not, name them in `together`.
    duplicates
        The columns in which equal rows are copies. By default all are compared, and matches that chance could
        explain give a warning rather than a leak.
    time, gap
        Check that training comes before validation, and both before the test, by more than `gap`.
    y, pos_label, by
        The outcome, its event, and subgroups that the test set should include.
    covariates, deployment
        The columns to compare (by default all others), and a sample of the rows the model is meant for.
    decimal, date_format, na, lookalikes
        How to read text that could mean two things, as in `read_table`.

    Returns
    -------
    Audit
        Its `verdict`, the `leaks` that were found, what was left `unchecked`, and how the partitions differ.

    Examples
    --------
    >>> import testsize as ts
    >>> table = {"donor": ["a", "a", "b", "c"], "partition": ["train", "test", "train", "test"]}
    >>> found = ts.audit(table, cluster="donor")
    >>> found.ok, found.leaks[0].examples
    (False, ['a'])
    """
    options = dict(locals())
    table, conventions = as_table(table), Conventions.among(options)
    partition = partition_column(table) if partition is None else partition
    roles = read_roles(table, partition, test)
    # The partition has been read, and covariates are read leniently when they are compared.
    table = read_named(table, options | {"partition": None, "covariates": None}, conventions)
    clusters, sites, ids = (grouping(table, *each) for each in ((cluster, "cluster"), (site, "site"), (id, "id")))
    if clusters and sites:
        check_one_site_each(clusters, sites)
    whole = [*filter(None, [clusters]), *groupings(table, together)]
    line = None if time is None else timeline(table, time, conventions)
    outcome = None if y is None else stratum(table, y, "y")
    strata = [*filter(None, [outcome]), *(stratum(table, name, "by") for name in names_in(by) if name != y)]
    events = find_events(outcome, [], pos_label)
    if gap is not None and line is None:
        raise InputError(Option("gap"), " needs ", Option("time"), ", the column of dates.")
    if TEST not in roles.roles and (line or deployment is not None):
        raise InputError(
            "To check ",
            Option("time"),
            " or ",
            Option("deployment"),
            f", say which of {quoted(roles.parts)} is the test set: give its label as ",
            Option("test"),
            ".",
        )

    found = [shared_ids(each, roles, "cluster") for each in whole] + [shared_ids(ids, roles, "id") if ids else None]
    checked = [f"{each.name!r} in two partitions" for each in [*whole, *filter(None, [ids])]] + ["duplicated rows"]
    content = table.drop(columns=_label_columns(table, partition, roles), errors="ignore")
    id_columns = [name for each in [*whole, *filter(None, [ids])] for name in each.columns]
    copies, undecided = _copies(content, roles, names_in(duplicates), id_columns, whole)
    leaks = [leak for leak in [*found, copies] if leak]
    settled = {*id_columns, *(each.name for each in strata), *names_in(covariates), *names_in(site), time}
    unchecked = [*unchecked_columns(content, roles, whole, settled, timed=bool(line)), *undecided]
    if not whole:
        unchecked.insert(0, NO_UNIT)
    if sites and not any(each.columns == sites.columns for each in whole):
        unchecked += shared_groups("site", sites, roles)
    for outer, remark in outer_levels(table, whole, site):
        unchecked[:0] = shared_groups("id", outer, roles, remark)
    # A sign of a leak is a warning. The rest are only things that the user has not asked about.
    warnings = [each.way_out for each in unchecked if each.kind in SIGNS][:MOST_WAYS_OUT]
    notes = [each.way_out for each in unchecked if each.kind not in SIGNS][:MOST_WAYS_OUT]
    if line:
        late, ties = time_order(line, line.span(gap), roles)
        leaks, warnings, checked = leaks + late, warnings + ties, [*checked, f"the order of {line.name!r}"]

    absent: dict[str, list[str]] = {}
    shifts: list[Shift] = []
    deployed: list[Shift] | None = None
    if TEST in roles.roles:
        tested, developed = roles.of_row == TEST, roles.of_row < TEST
        absent = absent_levels(strata, tested, developed)
        unseen = absent_levels([each for each in strata if not each.banded], developed, tested)
        named = [*(each.name for each in strata), *names_in(site)]
        others = names_in(covariates) or [name for name in content.columns if name not in {*id_columns, time}]
        comparer = Comparer(
            table, roles, list(dict.fromkeys(named + others)), outcome, events, names_in(site), conventions
        )
        shifts, skipped = comparer.against(table[developed])
        if skipped:
            notes.append(f"Not compared, since they hold dates, ids, free text or nothing: {quoted(skipped)}.")
        if deployment is not None:
            deployed, lacking = against_deployment(comparer, as_table(deployment), strata, absent)
            notes += [f"The deployment sample lacks {quoted(lacking, last='and')}."] if lacking else []
        warnings += absence_warnings(absent, "test") + absence_warnings(unseen, "development")
    else:
        notes.append(
            Message(
                "No label is a usual one for a test set, so only leaks were checked. Name it with ", Option("test"), "."
            )
        )
    parts, census = roles.parts, Census(whole[0] if whole else None, sites, events)
    return Audit(
        ok=not leaks,
        complete=not any(each.matters for each in unchecked),
        verdict=verdict_on(leaks, unchecked),
        leaks=leaks,
        checked=checked,
        unchecked=unchecked,
        test=roles.labels(TEST),
        parts=tally_parts(parts, census, line),
        event=events.definition if events else None,
        levels=tally_levels(parts, strata),
        absent=absent,
        development=shifts,
        deployment=deployed,
        notes=notes,
        warnings=warnings,
        nouns=census.nouns,
    )


def _label_columns(table: pd.DataFrame, partition: Any, roles: Roles) -> list[Any]:
    """The columns that describe the split rather than the row. They would make every copy look different."""
    named = [partition] if isinstance(partition, str | int) else []
    return named + [
        name
        for name, column in table.items()
        if name not in named and str(name).partition("_")[0] in ("partition", "fold") and _has_label(column, roles)
    ]


def _has_label(column: pd.Series, roles: Roles) -> bool:
    return column.name in ("partition", "fold") or bool(column.isin(list(roles.parts)).any())


def _copies(
    content: pd.DataFrame, roles: Roles, named: Sequence[str], ids: Sequence[str], whole: Sequence[Grouping]
) -> tuple[Leak | None, list[Unchecked]]:
    """The leak from duplicated rows, or the doubt that is left when equal rows may be a matter of chance."""
    if named:
        codes = content_codes([column_of(content, name, "duplicates") for name in named], len(content))
        return shared_records(codes, list(named), roles), []
    # A column filled in on one side only, as predictions are, would make every copy look different.
    known = content.notna().to_numpy()
    filled = np.all(
        [known[roles.sides == side].any(axis=0) for side in np.unique(roles.sides[roles.sides >= 0])], axis=0
    )
    matches = find_matches(content.iloc[:, np.flatnonzero(filled)], ids, whole[0].codes if whole else None)
    leak = shared_records(matches.codes, matches.columns, roles) if matches else None
    if not (matches and leak) or matches.copies:
        return leak, []
    if whole:
        return None, []  # rows that are equal in every column share a cluster, which is reported already
    way_out = Message(
        f"{leak.message} With so few distinct values that can be chance, so it is not counted as a leak. To decide, "
        "add a row id, or name the columns that make a copy in ",
        Option("duplicates"),
        ".",
    )
    return None, [Unchecked("duplicate", True, "whether rows that are equal are copies", way_out)]
