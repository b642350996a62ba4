"""`cross_validate`: from estimators and their data to a report."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from numbers import Integral
from typing import Any

from testsize.evaluation.report import Report
from testsize.inputs.options import seed, workers
from testsize.inputs.roles.table import ROLES
from testsize.intervals.request import MetricLike, metrics_in
from testsize.intervals.settings import CORRECTED_T
from testsize.support.errors import InputError
from testsize.support.messages import Option
from testsize.support.wording import listed, quoted

NOT_OFFERED = {keyword for role in ROLES for keyword in role.keywords} | {"part", "manifest", "period", "labels"}


def cross_validate(
    estimator: Any,
    X: Any,
    y: Any,
    *,
    cluster: Any = None,
    site: Any = None,
    by: Any = None,
    sample_weight: Any = None,
    folds: Any = 5,
    repeats: int | None = None,
    refits: bool = True,
    params: Mapping[str, Any] | None = None,
    metrics: MetricLike | Sequence[MetricLike] | None = None,
    rng: Any = None,
    n_jobs: int | None = None,
    **options: Any,
) -> Report:
    """Cross-validate scikit-learn estimators, with intervals for the model that each gives on all the rows.

    Parameters
    ----------
    estimator
        An estimator, pipeline or search; or a dict or list of them, to compare on the same folds. A search's inner
        folds keep clusters whole.
    X, y
        The features, in any form that the estimator takes, and one outcome a row.
    cluster, site, by, sample_weight
        Values for each row, as in `interval`. `by` is a column of subgroups, or a table of them. The weights are for
        the metrics alone.
    folds, repeats
        A number of folds and of times to draw them, or "site" to leave out one site at a time. `folds` may also be a
        `Split`, a splitter, or each row's fold.
    refits
        Whether to measure the dependence between 3 to 10 folds, which takes up to three times the fits. Otherwise it
        is taken at its worst.
    params
        Passed to `fit`. Those with a value for each row are cut down to the training rows.
    rng, n_jobs
        The seed of the folds and of every unset `random_state`, and the number of joblib's workers.
    metrics, **options
        As in `evaluate`. The options include `require`, `baseline` and `threshold`.

    Returns
    -------
    Report
        With the out-of-fold `predictions` as a table and, for several estimators, the `optimism` of the best.

    References
    ----------
    Nadeau and Bengio (2003), Machine Learning 52, 239-281. Bates, Hastie and Tibshirani (2024), JASA 119, 1434-1445.

    Examples
    --------
    >>> import testsize as ts
    >>> from sklearn.linear_model import LogisticRegression
    >>> table = ts.example()
    >>> report = ts.cross_validate(LogisticRegression(), table[["p"]], table["y"], cluster=table["donor"], rng=0)
    >>> round(report["auc"].estimate, 1), list(report.predictions)
    (0.8, ['y', 'donor', 'fold', 'LogisticRegression'])
    """
    try:
        import sklearn
    except ImportError:
        raise ImportError('cross_validate needs scikit-learn. Run: pip install "testsize[sklearn]"') from None
    from testsize.evaluation.refitting import fitting, schedule
    from testsize.evaluation.refitting.layout import Layout, given_folds
    from testsize.evaluation.refitting.scoring import Scoring

    if strays := sorted(NOT_OFFERED.intersection(options)):
        raise InputError(
            "cross_validate does not take ",
            listed(map(Option, strays)),
            ". Give saved predictions to evaluate, with ",
            Option("fold"),
            ".",
        )
    rng, n_jobs, estimators = seed(rng), workers(n_jobs), _named(estimator)
    layout = Layout.of(X, {"y": y, "cluster": cluster, "site": site, "by": by, "sample_weight": sample_weight})
    wanted = metrics_in(metrics)
    scoring = Scoring(estimators, layout, wanted, options)
    outcomes, study = scoring.y, scoring.rehearsed
    units = study.cluster or (None if isinstance(folds, Integral) else study.site)
    groups = None if units is None else units.codes
    if isinstance(folds, str | Integral | float | None):
        each_folds = layout.draw_folds(folds, repeats, rng, options)
    elif repeats is None:
        each_folds = given_folds(folds, X, outcomes, groups)
    else:
        raise InputError(
            Option("repeats"), " is for folds that are drawn here. Give a number of folds, or leave it out."
        )
    for codes in each_folds:
        scoring.check_folds(codes)

    seeded = {name: fitting.seeded(each, rng) for name, each in estimators.items()}
    fitter = fitting.Fitter(
        seeded, scoring.responses, X, outcomes, scoring.classes, groups, params or {}, sklearn.get_config()
    )
    predictions = schedule.predict(fitter, each_folds, n_jobs, refits=refits and options.get("method") != CORRECTED_T)
    report = scoring.report(each_folds, predictions, rng)
    notes = list(report.notes)
    if study.clustered and (by_row := [name for name, each in estimators.items() if fitting.tunes_by_row(each)]):
        notes.append(
            f"The inner folds of {quoted(by_row)} divide rows and not {study.nouns.clusters}, which favours overfitted "
            "settings. The intervals still hold. Give cv a number, or a splitter that takes groups."
        )
    return replace(report, notes=tuple(notes), versions={**report.versions, "scikit-learn": sklearn.__version__})


def _named(estimator: Any) -> dict[str, Any]:
    found: dict[str, Any] = {}
    if isinstance(estimator, Mapping):
        found = {str(name): each for name, each in estimator.items()}
    for each in () if found else estimator if isinstance(estimator, list | tuple) else [estimator]:
        name = type(each).__name__
        found[f"{name} {len(found) + 1}" if name in found else name] = each
    if not found or not all(hasattr(each, "fit") and hasattr(each, "get_params") for each in found.values()):
        raise InputError(
            Option("estimator"), " must be a scikit-learn estimator, pipeline or search, or a dict or list of them."
        )
    if classes := [each.__name__ for each in found.values() if isinstance(each, type)]:
        raise InputError(Option("estimator"), f" must be an instance, such as {classes[0]}().")
    return found
