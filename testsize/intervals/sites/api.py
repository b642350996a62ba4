"""`new_site`."""

from dataclasses import replace
from typing import Any, Unpack

from testsize.inputs.options import choice, whole_number
from testsize.intervals.estimation import naming
from testsize.intervals.methods.classical import has_delong
from testsize.intervals.preparation.columns import prepare
from testsize.intervals.preparation.given import Columns
from testsize.intervals.preparation.suitability import check_suits
from testsize.intervals.request import MetricLike, Options, declaration, predictions_for, settings_from
from testsize.intervals.sites import pooling
from testsize.intervals.sites.result import NewSite
from testsize.support.errors import InputError
from testsize.support.messages import Option


def new_site(
    metric: MetricLike,
    y: Any,
    pred: Any = None,
    *,
    site: Any,
    cluster: Any = None,
    sample_weight: Any = None,
    follow_up: Any = None,
    censoring_by: Any = None,
    partition: Any = None,
    part: Any = None,
    min_events: int | None = None,
    **options: Unpack[Options],
) -> NewSite:
    """Where the metric will lie at one further site like these, with each site's own result and their average.

    Parameters
    ----------
    metric, y, pred
        The metric, the outcomes and the predictions, as in `interval`.
    site
        Each row's site.
    cluster
        Each row's independent unit within its site, if that is not the row itself.
    min_events
        A site with fewer events or non-events than this is named and not averaged. By default no site is left out for
        this reason, but REML asks for 5.
    method
        "auto" averages over the unknown between-site SD. For k sites, "reml" is the usual meta-analysis with Hartung
        and Knapp's adjustment and k - 1 degrees of freedom, and "reml_riley" has k - 2. Both cover too rarely with few
        sites.
    sample_weight, follow_up, censoring_by, partition, part, **options
        As in `interval`.

    Returns
    -------
    NewSite
        The prediction interval as `low` and `high`, the `average` site's interval, `between_sd`, and the `sites`.

    References
    ----------
    Higgins, Thompson and Spiegelhalter (2009), JRSS A 172, 137-159. Hartung and Knapp (2001), Statistics in
    Medicine 20, 1771-1782.

    Examples
    --------
    >>> import testsize as ts
    >>> table = ts.example()
    >>> found = ts.new_site("auc", table["y"], table["p"], site=table["hospital"], cluster=table["donor"])
    >>> [site.name for site in found.sites]
    ['East', 'North', 'South', 'West']
    """
    declared, method = declaration(metric, options), choice("method", options.get("method", "auto"), pooling.METHODS)
    if site is None:
        raise InputError("A claim about a new site needs each row's site. Give ", Option("site"), ".")
    given = Columns.of(
        ("y", y),
        predictions_for(declared, {"pred": pred}),
        cluster=cluster,
        site=site,
        sample_weight=sample_weight,
        partition=partition,
        part=part,
        follow_up=follow_up,
        censoring_by=censoring_by,
    )
    if min_events is None:
        min_events = 0 if method == "auto" else pooling.REML_EVENTS
    settings = settings_from({**options, "method": "auto"})
    study = prepare(given, list(declared.build), options)
    with naming(declared):
        check_suits(declared, study.samples[0])
    studies = pooling.by_site(study)
    textbook = "delong" if has_delong(declared) and follow_up is None else "wald"
    own = pooling.own_results(declared, studies, settings if method == "auto" else replace(settings, method=textbook))
    found = pooling.predict_new_site(
        declared, studies, own, settings, method=method, min_events=whole_number("min_events", min_events, 0)
    )
    return replace(found, notes=(*study.notes, *found.notes), scored=study.scored)
