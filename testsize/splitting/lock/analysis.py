"""An analysis as the log holds it, and how it differs from those of earlier looks.

Every keyword of `evaluate` is logged and compared unless it is listed here as an exception, so a new one is covered
before anyone thinks of the lock.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Integral
from typing import Any

import pandas as pd

from testsize.inputs.cells import ConventionOptions
from testsize.inputs.columns import column_of, names_in
from testsize.intervals.request import Options
from testsize.intervals.settings import Settings
from testsize.splitting.lock.fingerprint import column_digest, digest, standard
from testsize.splitting.lock.log import Entry
from testsize.support.results import plain

# These change no result: the rows are checked against the manifest, and those dropped as missing are counted.
UNLOGGED = ("table", "manifest", "part", "partition", "nan_policy", "n_jobs")
DEFAULTS = {"unit": "row", "pos_label": 1} | {
    name: getattr(Settings, name) for name in ("confidence_level", "alternative", "method", "n_resamples")
}
# These never name a column, even where one happens to be called "row" or "auc".
LITERAL = {*DEFAULTS, "metrics", "claim", "outcome", "labels", "block", "bounds", "rng", "noninferiority"}
LITERAL |= {"threshold", "pred_kind", "require", "period", "reference", *ConventionOptions.__annotations__}
LITERAL |= {"horizon", "censored", "better"}
# None means that the option played no part, or for rng that no seed was picked.
WHEN_USED = ("threshold", "baseline", "rng")
# `evaluate` fills these in from the data, so they have a value though the user chose none.
INFERRED = ("outcome", "claim", "baseline")


@dataclass(frozen=True)
class Analysis:
    """`columns` has a digest of each column that `options` names. An earlier release may have logged less."""

    options: dict[str, Any]
    columns: dict[str, str]
    dropped: int | None = None
    # A function is known by what it gives for each model, since its code would not show a changed global variable.
    own_metrics: dict[str, list[str]] = field(default_factory=dict)
    batches: Sequence[str] = ()  # a digest of each batch's outcomes so far; `columns` then has those of the first

    @classmethod
    def of(
        cls,
        keywords: Mapping[str, Any],
        table: pd.DataFrame,
        keys: Sequence[tuple[str, ...]],
        dropped: int,
        own_metrics: Mapping[str, Sequence[float | None]],
    ) -> "Analysis":
        given = {name: value for name, value in keywords.items() if name not in UNLOGGED}
        options = {name: None for name in Options.__annotations__ if name not in UNLOGGED} | given
        options |= {name: default for name, default in DEFAULTS.items() if options[name] is None}
        if not isinstance(options["rng"], Integral):
            options["rng"] = None
        columns = {
            str(name): column_digest(keys, column_of(table, name, option))
            for option, value in options.items()
            for name in _leaves(value)
            if option not in LITERAL and has_column(table, name)
        }
        own = {name: [digest(standard(str(value))) for value in values] for name, values in own_metrics.items()}
        return cls(plain(options), columns, dropped, own)

    @classmethod
    def logged(cls, entry: Entry) -> "Analysis":
        if "analysis" in entry:
            recorded = entry.get("columns", {}), entry.get("dropped"), entry.get("own_metrics", {})
            return cls(entry["analysis"], *recorded, entry.get("stage", {}).get("batches", ()))
        y, predictions = entry.get("y"), list(entry["predictions"])
        options = {"y": predictions, "pred": None} if y is None else {"y": y, "pred": predictions}
        options |= {name: entry.get(name) for name in ("cluster", "metrics", "threshold")}
        return cls(options, entry["predictions"] | ({} if y is None else {str(y): entry["outcome"]}))

    def to_entry(self) -> Entry:
        """The short keys come first, and are all that version 0.1.0 reads."""
        return {
            "y": self.outcome,
            "outcome": None if self.outcome is None else self.columns[str(self.outcome)],
            "predictions": {str(name): self.columns[str(name)] for name in _leaves(self.models)},
            "cluster": self.names("cluster"),
            "metrics": self.names("metrics"),
            "threshold": self.options["threshold"],
            "analysis": self.options,
            "columns": self.columns,
            "dropped": self.dropped,
            "own_metrics": self.own_metrics,
        }

    def names(self, option: str) -> list[Any]:
        return names_in(self.options.get(option))

    @property
    def outcome(self) -> Any:
        """The outcome's column. Without predictions there is none, and `y` holds each system's scores."""
        return self.names("y")[0] if self.names("pred") else None

    @property
    def models(self) -> list[Any]:
        return self.names("pred") or self.names("y")

    def chosen(self, option: str) -> bool:
        """Whether the user gave this option anything but its default."""
        return option not in INFERRED and self._spelled(option) != _spelled(DEFAULTS.get(option))

    def changes_since(self, earlier: Sequence["Analysis"]) -> list[str]:
        """What differs from the first look that recorded it. Metrics are for the manifest to fix."""
        if not earlier:
            return []
        changes = ["pred"] if self._has_new_model(earlier) else []
        for option in dict.fromkeys(name for each in [*earlier, self] for name in each.options):
            users = [each for each in earlier if each._uses(option)]
            if option not in ("pred", "metrics") and users and self._uses(option) and self._differs(users[0], option):
                changes.append(option)
        relabelled = (
            own != theirs for each in earlier for own, theirs in zip(self.batches, each.batches, strict=False)
        )
        if not {"y", "pred"} & set(changes) and any(relabelled):
            changes.append("y")
        # Counts and values of one's own metrics are expected to move as batches are added.
        earlier = [each for each in earlier if len(each.batches) == len(self.batches)]
        counts = [each.dropped for each in [*earlier, self] if each.dropped is not None]
        if self.dropped is not None and self.dropped != counts[0]:
            changes.append("rows")
        if not changes:
            known = {key: value for each in reversed(earlier) for key, value in each._own_values().items()}
            changes += ["metrics"] * any(known.get(key, value) != value for key, value in self._own_values().items())
        return changes

    def _uses(self, option: str) -> bool:
        return option in self.options and not (option in WHEN_USED and self.options[option] is None)

    def _has_new_model(self, earlier: Sequence["Analysis"]) -> bool:
        """A look may return to some of the first look's models, under any name."""
        if not set(_leaves(earlier[0]._contents(earlier[0].models))).issuperset(_leaves(self._contents(self.models))):
            return True
        # Only a full record says which class each column of probabilities was for.
        full = next((each for each in earlier if each.dropped is not None), self)
        tables = [[each._contents(model) for model in each.models if isinstance(model, dict)] for each in (full, self)]
        return bool(tables[0]) and any(model not in tables[0] for model in tables[1])

    def _differs(self, other: "Analysis", option: str) -> bool:
        pair = (self, other)
        values = [each.outcome if option == "y" else each.options[option] for each in pair]
        if option not in LITERAL and all(
            str(name) in each.columns for each, value in zip(pair, values, strict=True) for name in _leaves(value)
        ):
            # Columns count by their contents, in any order and under any name.
            own, theirs = (each._contents(names_in(value)) for each, value in zip(pair, values, strict=True))
            return sorted(map(str, own)) != sorted(map(str, theirs))
        shared = {str(name) for name in _leaves(values[0])} & self.columns.keys() & other.columns.keys()
        edited = option not in LITERAL and any(self.columns[name] != other.columns[name] for name in shared)
        return edited or self._spelled(option) != other._spelled(option)

    def _spelled(self, option: str) -> Any:
        return _spelled(self.options[option])

    def _contents(self, value: Any) -> Any:
        """`value` with a digest in place of each column's name."""
        if isinstance(value, dict):
            return {spelled_label(key): self._contents(value[key]) for key in sorted(value)}
        return [self._contents(item) for item in value] if isinstance(value, list) else self.columns[str(value)]

    def _own_values(self) -> dict[tuple[str, str], str]:
        return {
            (name, str(self._contents(model))): value
            for name, values in self.own_metrics.items()
            for model, value in zip(self.models, values, strict=False)
        }


def has_column(table: pd.DataFrame, name: Any) -> bool:
    is_name = isinstance(name, str | int) and not isinstance(name, bool)
    return is_name and (name in table.columns or name in table.index.names)


def spelled_label(label: Any) -> str:
    """One spelling for 1, 1.0, "1" and True, as the command line gives only text."""
    return standard(str(label)).casefold()


def _spelled(value: Any) -> Any:
    """One form for an option: a lone value is a list of one, and None, False and nothing are alike."""
    if isinstance(value, dict):
        return {key: _spelled(item) for key, item in value.items()} or []
    items = [] if value is False else names_in(value)
    return [item if isinstance(item, float) and not item.is_integer() else spelled_label(item) for item in items]


def _leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, Mapping | list | tuple):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _leaves(item)
    elif value is not None:
        yield value
