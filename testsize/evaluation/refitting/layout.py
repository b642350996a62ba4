"""The rows of a cross-validation as a table, and the folds that they are in."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
import pandas as pd

from testsize.evaluation.refitting.fitting import ignores_groups
from testsize.inputs.cells import Conventions
from testsize.inputs.columns import as_array, check_aligned
from testsize.intervals.preparation.given import id_columns, own_name
from testsize.intervals.sites.result import ABOUT_OTHER_SITES
from testsize.splitting import Split, split
from testsize.support.arrays import Ints
from testsize.support.errors import InputError
from testsize.support.messages import Option
from testsize.support.wording import counted


@dataclass(frozen=True)
class Layout:
    table: pd.DataFrame
    names: dict[str, list[str]]  # each role's columns

    @classmethod
    def of(cls, X: Any, roles: Mapping[str, Any]) -> "Layout":
        """Each column keeps its own name, unless another has taken it."""
        rows, columns, names = X.shape[0] if hasattr(X, "shape") else len(X), dict[str, Any](), dict[str, list[str]]()
        for role, given in roles.items():
            if isinstance(given, str):
                raise InputError(Option(role), f" must hold a value for each row, not a name. Pass table[{given!r}].")
            several = role in ("cluster", "by") and given is not None
            parts = [] if given is None else [(role, given)]
            if several:
                parts = list(given.items()) if isinstance(given, Mapping) else id_columns(role, given)
            check_aligned([("X", X), *parts])
            for name, values in parts:
                own = unused(own_name(name, values) if name == role else str(name), {*columns, "fold", "repeat"})
                columns[own], names[role] = as_array(values, name), [*names.get(role, ()), own]
                if len(columns[own]) != rows:
                    raise InputError(Option("X"), f" has {counted(rows, 'row')} but {name} has {len(columns[own]):,}.")
        return cls(pd.DataFrame(columns, index=X.index if isinstance(X, pd.DataFrame | pd.Series) else None), names)

    def one(self, role: str) -> str | None:
        return self.names[role][0] if role in self.names else None

    def column(self, role: str) -> Any:
        return self.table[self.names[role][0]] if role in self.names else None

    def draw_folds(self, folds: Any, repeats: int | None, seed: int, options: Mapping[str, Any]) -> list[Ints]:
        """The folds of `split`, with the same seed."""
        named = [name for role in ("y", "cluster", "site") for name in self.names.get(role, ())]
        row = unused("row", named)  # so that rows with one outcome are never taken for copies
        conventions: dict[str, Any] = {each.name: options.get(each.name) for each in fields(Conventions)}
        parts = split(
            self.table[named].assign(**{row: np.arange(len(self.table))}),
            test=0,
            folds=folds,
            repeats=repeats,
            cluster=self.names.get("cluster"),
            site=self.one("site"),
            y=self.one("y"),
            id=row,
            claim="new_sites" if options.get("claim") in ABOUT_OTHER_SITES and self.one("site") else None,
            rng=seed,
            **conventions,
        )
        return _of_splits(parts.cv.split() if parts.cv else (), len(self.table))


def unused(name: str, taken: Any) -> str:
    return unused(f"{name}_", taken) if name in taken else name


def given_folds(folds: Any, X: Any, y: Any, groups: Ints | None) -> list[Ints]:
    """Each row's fold in each repeat, from a split, a splitter, its pairs of rows or a column of labels."""
    if isinstance(folds, Split):
        if folds.cv is None:
            raise InputError(
                "That split has no folds. Make it again with ", Option("folds"), ", as in ", Option("folds", 5), "."
            )
        folds = folds.cv
    if hasattr(folds, "split"):
        if groups is None and "Group" in type(folds).__name__:
            raise InputError(
                f"{type(folds).__name__} needs groups. Give ", Option("cluster"), " or ", Option("site"), "."
            )
        return _of_splits(folds.split(X, y, None if ignores_groups(folds) else groups), len(y))
    folds = list(folds) if isinstance(folds, Iterator) else folds
    if isinstance(folds, list | tuple) and folds and isinstance(folds[0], list | tuple):
        return _of_splits(folds, len(y))
    check_aligned([("X", X), ("folds", folds)])
    codes = pd.factorize(as_array(folds, "folds"), sort=True)[0]
    if len(codes) != len(y) or codes.min() < 0:
        raise InputError(
            Option("folds"), ' must be a number, "site", a splitter, or a fold for each row with none missing.'
        )
    return [codes]


def _of_splits(splits: Iterable[tuple[Ints, Ints]], rows: int) -> list[Ints]:
    repeats, count = [np.full(rows, -1)], 0
    for train, held in splits:
        if repeats[-1].min() >= 0:
            repeats, count = [*repeats, np.full(rows, -1)], 0
        if (repeats[-1][held] >= 0).any() or not np.array_equal(np.sort(np.r_[train, held]), np.arange(rows)):
            break
        repeats[-1][held], count = count, count + 1
    else:
        if repeats[-1].min() >= 0:
            return repeats
    raise InputError(
        Option("folds"),
        " must hold each row out once, and train on all the others. With other folds, such as those in time or with a "
        "buffer, fit the models yourself and give their predictions to evaluate, with ",
        Option("fold"),
        ".",
    )
