"""`split`: one label a row, from a design that fits the intended claim."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from testsize.inputs.cells import Conventions
from testsize.inputs.columns import as_table, names_in
from testsize.inputs.options import number, seed
from testsize.inputs.roles.table import named_roles
from testsize.metrics import canonical_name
from testsize.splitting.columns.added import names_to_keep, note_on_renaming, notes_on_row_ids, row_ids
from testsize.splitting.columns.fates import horizon_for_plan
from testsize.splitting.columns.reading import read_named
from testsize.splitting.columns.units import Names, Together
from testsize.splitting.cutting import held_out
from testsize.splitting.designs.claims import Rule, claim_for_plan
from testsize.splitting.designs.design import Design
from testsize.splitting.folding import Folding, fold_warnings
from testsize.splitting.lock.batches import draw_batches
from testsize.splitting.lock.making import check_row_ids
from testsize.splitting.remarks import drawbacks_of, notes_on, warnings_on
from testsize.splitting.result import Split
from testsize.splitting.sizes import in_words
from testsize.splitting.tally import tally_levels, tally_parts
from testsize.support.errors import InputError
from testsize.support.results import Result, plain

DEFAULT_TEST = 0.2
TEST_SIZES = ("test", "test_rows", "test_clusters", "test_sites", "cutoff")
LABELS = ("train", "validation", "test", "excluded")


def split(
    table: Any,
    *,
    test: float | Result | Mapping[str, Any] | None = None,
    test_rows: int | None = None,
    test_clusters: int | None = None,
    test_sites: int | None = None,
    validation: float | None = None,
    validation_rows: int | None = None,
    validation_clusters: int | None = None,
    claim: str | None = None,
    cluster: Names = None,
    together: Together = None,
    site: Names = None,
    y: str | None = None,
    pos_label: Any = None,
    follow_up: str | None = None,
    horizon: float | None = None,
    censored: Any = None,
    stratify: Names = None,
    time: str | None = None,
    cutoff: Any = None,
    validation_cutoff: Any = None,
    gap: Any = None,
    spanning: str | None = None,
    coordinates: Sequence[str] | None = None,
    block_size: float | None = None,
    buffer: float | None = None,
    degrees: bool = False,
    folds: int | str | None = None,
    repeats: int | None = None,
    inner_folds: int | None = None,
    id: Names = None,
    metrics: Names = None,
    threshold: float | None = None,
    manifest: str | PathLike[str] | bool | None = None,
    rng: Any = None,
    decimal: str | None = None,
    date_format: str | None = None,
    na: str | None = None,
    lookalikes: str | None = None,
) -> Split:
    """Divide a table into training, optional validation, and test rows, keeping clusters whole.

    Parameters
    ----------
    table
        A pandas or polars table, or a dict of columns. The arguments below name its columns.
    test, test_rows, test_clusters, test_sites
        The test set's size, in one way: a share of the rows (0.2 by default), a plan to be met, or a count.
        `test=0` holds nothing out, and makes only folds.
    validation, validation_rows, validation_clusters
        The size of a validation set, if one is wanted. A share is of all the rows.
    claim
        "new_individuals", "new_clusters", "new_sites", "future" or "new_region". By default the named columns
        decide. Only "new_sites" has to be stated, since `site` alone means the same sites.
    cluster, together, site
        `cluster` is the id that stays whole, and several columns make one composite id. `together` keeps each of
        several ids whole. Each `site` gives its share of the test set or, for "new_sites", stays whole.
    y, pos_label, stratify
        The outcome, its event, and further columns to balance.
    follow_up, horizon, censored
        For a time to an event, as in `interval`. Events by the horizon are then counted, and balanced along with
        censored rows, competing events and rows still at risk. A plan supplies its own horizon, if it has one.
    time, cutoff, validation_cutoff, gap, spanning
        Hold out the rows from `cutoff` on, or from the cutoff that fits the size. Rows within `gap` before it are
        excluded. A cluster that spans it follows `spanning`: "train" (the default), "test", "exclude" or "both".
    coordinates, block_size, buffer, degrees
        Hold out square blocks, and exclude development rows within `buffer` of a held-out row. With `degrees`,
        the coordinates are longitude and latitude, and the sizes are in km.
    folds, repeats, inner_folds
        The number of folds of the development rows, or "site" to leave out one site at a time; how many times to draw
        them; and the number of folds for tuning within each. `Split.cv` and `Split.inner_cv` are for scikit-learn.
    id, metrics, threshold, manifest
        The column that identifies a row, the analysis to prespecify, and the file to write the lock to, or True to keep
        it in memory. Without `id`, a lock adds the column `row_id`, which holds the table's index.
    rng
        A seed. The same seed gives the same split in any row order. By default a fresh one is drawn and recorded.
    decimal, date_format, na, lookalikes
        How to read text that could mean two things, as in `read_table`.

    Returns
    -------
    Split
        Each row's `partition`, masks for the `development` and `test` rows, their counts, and any folds.

    Examples
    --------
    >>> import testsize as ts
    >>> families = {"family": [number for number in range(80) for _ in range(3)]}
    >>> held = ts.split(families, cluster="family", test=0.2, rng=0).parts["test"]
    >>> held.clusters, held.rows
    (16, 48)
    """
    options = dict(locals())
    given, conventions, rng = as_table(table), Conventions.among(options), seed(rng)
    if len(given) < 2:
        raise InputError(f"The table has {in_words({'rows': len(given)})}, and a split needs at least 2.")
    if isinstance(test, Result):
        options["test"] = test = test.to_dict()
    folding = Folding.among(options)
    options["claim"] = "new_sites" if folding and folding.count is None else claim_for_plan(test, options)
    options["horizon"] = horizon_for_plan(test, options)
    rule = Rule(**{each.name: options[each.name] for each in fields(Rule)})
    table = read_named(given, options, conventions)
    metrics = list(dict.fromkeys(canonical_name(name) for name in names_in(metrics)))
    threshold = None if threshold is None else number("threshold", threshold)
    if rule.given("id"):
        check_row_ids(table, names_in(id))

    design = Design(table, rule, conventions, rng)
    if all(options[name] is None for name in TEST_SIZES):
        options["test"] = DEFAULT_TEST
    cuts, size, warnings = held_out(design, options) if not folding or folding.has_test else ({}, None, [])

    trained = cuts.get("validation", cuts["test"]).rest if cuts else np.ones(len(table), dtype=bool)
    codes = np.where(trained, LABELS.index("train"), LABELS.index("excluded"))
    for name, cut in cuts.items():
        codes[cut.held] = LABELS.index(name)
    parts = {name: rows for code, name in enumerate(LABELS) if (rows := codes == code).any()}
    development = codes <= LABELS.index("validation")
    # Without y, the outcome is most likely among the strata, so the fingerprint covers those.
    locked = [*names_in(id), *names_in(cluster), *names_in(stratify if y is None else y), *names_in(follow_up)]
    cv = folding.outer_folds(design, development, given, locked) if folding else None
    plan = size.plan if size else None
    if plan and plan.get("threshold") is not None:
        if threshold not in (None, plan["threshold"]):
            warnings.append(f"The plan was sized for a threshold of {plan['threshold']:g}, not {threshold:g}.")
        threshold = plan["threshold"] if threshold is None else threshold
    fold_rows = {str(place): cut.held for place, cut in enumerate(cv.by_repeat()[0] if cv else [], start=1)}
    drawbacks = drawbacks_of(design, parts, size, list(cuts.values()))
    warnings = [*drawbacks, *warnings, *(warnings_on(design, parts, size, cuts["test"]) if cuts else ())]
    batch, batches = draw_batches(plan, table, design, codes == LABELS.index("test"), rng)
    row_id = None
    if cuts and not rule.given("id") and (manifest or metrics or options["threshold"] is not None or batches):
        row_id = row_ids(table)
        table, locked = table.assign(**{str(row_id.name): row_id.array}), [str(row_id.name), *locked]
    result = Split(
        claim=design.claim,
        statement=design.statement(cuts.get("test")),
        rule=_recorded(options, rule, planned=plan is not None),
        rng=None if design.time and not batches else rng,
        parts=tally_parts(parts, design.census, design.time),
        event=design.events.definition if design.events else None,
        levels=tally_levels(parts, design.strata),
        folds=list(tally_parts(fold_rows, design.census, design.time).values()),
        plan=plan,
        metrics=metrics or (_planned_metrics(plan) if plan else []),
        threshold=threshold,
        drawbacks=drawbacks,
        notes=notes_on(design, parts, size, list(cuts.values())) + notes_on_row_ids(row_id),
        warnings=warnings + (fold_warnings(design, cv) if cv else []),
        partition=pd.Series(pd.Index(LABELS).take(codes), index=table.index, name="partition"),
        batches=batches,
        nouns=design.census.nouns,
        batch=batch,
        row_id=row_id,
        renamed={},
        cv=cv,
        inner_cv=folding.inner_folds(design, cv, given, locked) if folding and cv else None,
        _locked=table[list(dict.fromkeys(locked))] if (rule.given("id") or row_id is not None) and cuts else None,
    )
    if renamed := names_to_keep(given.columns, result.to_frame().columns, in_use=named_roles(options)):
        result = replace(result, renamed=renamed, notes=[*result.notes, note_on_renaming(renamed)])
    if not isinstance(manifest, bool | None) and result.manifest:
        result.manifest.save(manifest)
    return result


def _planned_metrics(plan: Mapping[str, Any]) -> list[str]:
    return list(dict.fromkeys(canonical_name(each["metric"]) for each in [plan, *plan.get("targets", ())]))


def _recorded(options: Mapping[str, Any], rule: Rule, *, planned: bool) -> dict[str, Any]:
    """The options that were given, as keywords that repeat the split."""
    names = [name for name in options if name.startswith(("test", "validation")) or name.endswith(("folds", "repeats"))]
    names += [each.name for each in fields(Rule) if rule.given(each.name)]
    names += [each.name for each in fields(Conventions)]
    recorded = {name: plain(options[name]) for name in names if options[name] is not None}
    return recorded | {"test": "plan"} if planned else recorded
