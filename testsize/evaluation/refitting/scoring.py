"""What the estimators must predict, and the report on what they did."""

import inspect
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import is_classifier

from testsize.evaluation.columns import NamedClasses
from testsize.evaluation.comparisons import checked_baseline
from testsize.evaluation.evaluate import evaluate
from testsize.evaluation.folds import RefittedFolds, site_claim
from testsize.evaluation.refitting.fitting import response_of
from testsize.evaluation.refitting.layout import Layout, unused
from testsize.evaluation.refitting.schedule import Predictions
from testsize.evaluation.report import Report
from testsize.evaluation.request import possible_outcomes
from testsize.inputs.outcomes import Binary
from testsize.inputs.outcomes.operating import THRESHOLD_OPTIONS
from testsize.inputs.roles.spellings import places_of
from testsize.intervals.methods.out_of_fold import check_method
from testsize.intervals.preparation.columns import prepare
from testsize.intervals.preparation.given import Columns
from testsize.intervals.request import MetricLike, settings_from
from testsize.intervals.study import Study
from testsize.metrics import metric_named
from testsize.support.arrays import Ints
from testsize.support.errors import InputError
from testsize.support.messages import Option


@dataclass(frozen=True, eq=False)
class Scoring:
    estimators: Mapping[str, Any]
    layout: Layout
    metrics: Sequence[MetricLike]
    given: Mapping[str, Any]  # the other options of `evaluate`

    @cached_property
    def y(self) -> NDArray[Any]:
        y = np.asarray(self.layout.column("y"))
        if missing := int(pd.isna(y).sum()):
            raise InputError(
                Option("y"), f" is missing in {missing:,} of the rows, which cannot be trained on. Remove them first."
            )
        return y

    @cached_property
    def classes(self) -> NDArray[Any] | None:
        return np.unique(self.y) if any(map(is_classifier, self.estimators.values())) else None

    @cached_property
    def responses(self) -> dict[str, str]:
        """The method that each estimator predicts with."""
        calls_only = bool(self.metrics) and all(map(_needs_only_calls, self.metrics))
        calls_only &= not self._gives(*THRESHOLD_OPTIONS, "decision_thresholds", "require")
        return {name: response_of(each, calls_only=calls_only) for name, each in self.estimators.items()}

    @cached_property
    def options(self) -> dict[str, Any]:
        """The given options, with what the estimators settle."""
        if self.classes is None and len(np.unique(self.y)) > 2:
            return {"outcome": "continuous", **self.given}
        if self._is_binary and set(self.responses.values()) == {"decision_function"}:
            return {**self.given, "pred_kind": "scores"} | (
                {} if self._gives(*THRESHOLD_OPTIONS) else {"threshold": 0.0}
            )
        return dict(self.given)

    @property
    def _is_binary(self) -> bool:
        return self.classes is not None and (len(self.classes) <= 2 or self._gives("pos_label"))

    def _gives(self, *options: str) -> bool:
        return any(self.given.get(option) is not None for option in options)

    @cached_property
    def rehearsed(self) -> Study:
        """The study of made-up predictions, so that bad input is refused before any model is fitted."""
        checked_baseline(self.options.get("baseline"), list(self.estimators), self.options.get("noninferiority"))
        return self._rehearsal(None)

    def check_folds(self, folds: Ints) -> None:
        site_claim(self.options.get("claim"), self._rehearsal(folds + 1))

    def _rehearsal(self, folds: Ints | None) -> Study:
        layout, y, others = self.layout, self.layout.column("y"), inspect.signature(evaluate).parameters
        shared: Any = {
            name: value for name, value in self.options.items() if name not in (*others, "threshold", "bounds")
        }
        check_method(settings_from(shared))
        pred: Any = np.linspace(0.01, 0.99, len(y))
        if self.classes is not None and set(self.responses.values()) == {"predict"}:
            pred = y
        elif self.classes is not None and not self._is_binary:
            pred = {label: np.full(len(y), 1 / len(self.classes)) for label in self.classes.tolist()}
        given = Columns.of(
            (y.name, y),
            {"the predictions": pred},
            cluster=[layout.table[name] for name in layout.names.get("cluster", ())] or None,
            site=layout.column("site"),
            # A weight of 0 would drop its row, and every row needs its group for the folds.
            sample_weight=None if folds is None else layout.column("sample_weight"),
            fold=folds,
        )
        given = replace(given, subgroups=[(name, layout.table[name]) for name in layout.names.get("by", ())])
        return prepare(given, possible_outcomes(self.metrics), shared | {"nan_policy": "raise", "unit": "row"})

    def report(self, repeats: Sequence[Ints], predictions: Predictions, seed: int) -> Report:
        layout = self.layout
        table = pd.concat([layout.table] * len(repeats)).assign(fold=np.concatenate(repeats) + 1)
        if len(repeats) > 1:
            table["repeat"] = np.repeat(np.arange(1, len(repeats) + 1), len(layout.table))
        models: list[Any] = []
        for name in self.estimators:
            values, model = self._stacked([each[name] for each in predictions.repeats]), unused(name, table)
            if isinstance(values, dict):
                models.append(NamedClasses(model, {label: unused(f"{model}: {label}", table) for label in values}))
                table = table.assign(**{column: values[label] for label, column in models[-1].items()})
            else:
                models.append(model)
                table[model] = values
        fold = RefittedFolds("fold")  # the table has each row once a repeat, and only the first repeat's are read
        fold.refits = [[self._stacked([own] * len(repeats)) for own in each.values()] for each in predictions.refits]
        report = evaluate(
            table.reset_index(drop=True),
            y=layout.names["y"][0],
            pred=models,
            cluster=layout.names.get("cluster"),
            site=layout.one("site"),
            by=layout.names.get("by"),
            sample_weight=layout.one("sample_weight"),
            metrics=self.metrics,
            fold=fold,
            repeat="repeat" if len(repeats) > 1 else False,
            rng=seed,
            **self.options,
        )
        return replace(report, predictions=table, seed=seed, columns={**report.columns, "fold": "fold"})

    def _stacked(self, parts: Sequence[NDArray[Any]]) -> Any:
        """One column, or a dict of one for each class."""
        values, sample = np.concatenate(parts), self.rehearsed.samples[0]
        if values.ndim == 1 or self.classes is None:
            return values
        if isinstance(sample, Binary):
            return values[:, places_of([sample.positive], self.classes.tolist())[0]]
        return dict(zip(self.classes.tolist(), values.T, strict=True))


def _needs_only_calls(metric: MetricLike) -> bool:
    return not callable(metric) and (declared := metric_named(metric)).needs == "calls" and not declared.acts_on_risk
