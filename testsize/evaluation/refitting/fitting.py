"""One fit of one estimator, and its predictions for the rows that it did not see."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import sklearn
from numpy.typing import NDArray
from sklearn.base import clone, is_classifier
from sklearn.utils import _safe_indexing, get_tags
from sklearn.utils.validation import has_fit_parameter

from testsize.support.arrays import Ints
from testsize.support.errors import InputError

INNER_FOLDS = 5  # scikit-learn's own default
RESPONSES = ("predict_proba", "decision_function", "predict")


class Job(NamedTuple):
    model: str
    held: Ints
    where: str  # the folds that are held out, in words


@dataclass(frozen=True, eq=False)
class Fitter:
    """Everything that the jobs share. Dask needs it to be hashable."""

    estimators: Mapping[str, Any]
    responses: Mapping[str, str]  # the method that each predicts with
    X: Any
    y: NDArray[Any]
    classes: NDArray[Any] | None
    groups: Ints | None
    params: Mapping[str, Any]
    config: Mapping[str, Any]  # scikit-learn's, which a worker does not inherit

    def __call__(self, job: Job) -> NDArray[Any]:
        """The predictions, which are a column for each of `classes` unless they are labels or amounts."""
        try:
            with sklearn.config_context(**self.config):
                return self._predictions(job)
        except Exception as error:
            raise InputError(
                f"{job.model!r} failed without ", job.where, f". {type(error).__name__}: {error}"
            ) from error

    def _predictions(self, job: Job) -> NDArray[Any]:
        train, estimator = np.delete(np.arange(len(self.y)), job.held), clone(self.estimators[job.model])
        X, X_held, y = _safe_indexing(self.X, train), _safe_indexing(self.X, job.held), self.y[train]
        if get_tags(estimator).input_tags.pairwise:  # a kernel's columns are rows too
            X, X_held = _safe_indexing(X, train, axis=1), _safe_indexing(X_held, train, axis=1)
        params = {name: self._for_rows(value, train) for name, value in self.params.items()}
        if self.groups is not None:
            inner = {name: _inner_folds(cv, X, y, self.groups[train]) for name, cv in inner_splitters(estimator)}
            estimator.set_params(**inner)
            if not inner and has_fit_parameter(estimator, "groups"):
                params["groups"] = self.groups[train]
        estimator.fit(X, y, **params)
        response = self.responses[job.model]
        found = np.asarray(getattr(estimator, response)(X_held))
        if found.dtype.kind == "f" and not np.isfinite(found).all():
            raise ValueError("some of its predictions are missing or infinite.")
        if response == "predict" or self.classes is None:
            return found.reshape(len(job.held))
        scores = np.column_stack([-found, found]) if found.ndim == 1 else found
        # A class that the training rows lack has no chance, or the lowest score.
        table = np.full((len(job.held), len(self.classes)), 0.0 if response == "predict_proba" else scores.min() - 1)
        table[:, np.searchsorted(self.classes, estimator.classes_)] = scores
        return table

    def _for_rows(self, value: Any, rows: Ints) -> Any:
        by_row = np.ndim(value) > 0 and np.shape(value)[0] == len(self.y)
        return _safe_indexing(value, rows) if by_row else value


def seeded(estimator: Any, seed: int) -> Any:
    """A copy whose every unset `random_state` is set, so that a result can be repeated."""
    unset = [name for name, value in estimator.get_params().items() if name.endswith("random_state") and value is None]
    return clone(estimator).set_params(**dict.fromkeys(unset, seed % 2**32))


def response_of(estimator: Any, *, calls_only: bool) -> str:
    """Probabilities, or else scores; or its own calls, where nothing else is needed or it has a threshold."""
    parts = [estimator, *estimator.get_params().values()]
    if (
        calls_only
        or not is_classifier(estimator)
        or any("ThresholdClassifier" in type(each).__name__ for each in parts)
    ):
        return "predict"
    return next(name for name in RESPONSES if name == "predict" or hasattr(estimator, name))


def inner_splitters(estimator: Any) -> Iterator[tuple[str, Any]]:
    """The outermost `cv` parameters of a search, or of a pipeline's steps, with their values."""
    params, found = estimator.get_params(), list[str]()
    for name in sorted((name for name in params if name.rpartition("__")[2] == "cv"), key=len):
        path = name.removesuffix("cv")
        owner = params[path.removesuffix("__")] if path else estimator
        takes_splits = "cv_object" in getattr(owner, "_parameter_constraints", {}).get("cv", ["cv_object"])
        if takes_splits and not isinstance(params[name], str) and not any(map(path.startswith, found)):
            found.append(path)
            yield name, params[name]


def tunes_by_row(estimator: Any) -> bool:
    return any(ignores_groups(cv) for _, cv in inner_splitters(estimator))


def ignores_groups(cv: Any) -> bool:
    """Whether it is one of scikit-learn's splitters that divide rows."""
    return type(cv).__module__.startswith("sklearn.") and "Group" not in type(cv).__name__


def _inner_folds(cv: Any, X: Any, y: NDArray[Any], groups: Ints) -> Any:
    """A number of folds means folds of whole groups, which are dealt out in order of their mean outcome."""
    if hasattr(cv, "split"):
        return list(cv.split(X, y, None if ignores_groups(cv) else groups))
    if cv is not None and not isinstance(cv, int | np.integer):
        return cv
    own, ranks = (np.unique(each, return_inverse=True)[1] for each in (groups, y))
    sizes = np.bincount(own)
    count, place = min(cv or INNER_FOLDS, len(sizes)), np.empty_like(sizes)
    place[np.lexsort([sizes, np.bincount(own, ranks) / sizes])] = np.arange(len(sizes))
    fold = place[own] % count
    return [(np.flatnonzero(fold != each), np.flatnonzero(fold == each)) for each in range(count)]
