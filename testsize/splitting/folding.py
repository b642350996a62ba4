"""The options of `split` that ask for folds, and the folds that follow."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any

import pandas as pd

from testsize.inputs.options import is_given, whole_number
from testsize.splitting.designs.design import Design
from testsize.splitting.folds import Folds, InnerFolds
from testsize.splitting.tally import absent_levels
from testsize.support.arrays import Flags
from testsize.support.errors import InputError
from testsize.support.messages import Message, Option
from testsize.support.wording import listed

MOST_FOLDS, MOST_REPEATS = 100, 100
BY_SITE = "site"
NEED_TEST_SET = (
    *("test_rows", "test_clusters", "test_sites", "cutoff", "manifest", "metrics", "threshold"),
    *("validation", "validation_rows", "validation_clusters", "validation_cutoff"),
)


@dataclass(frozen=True)
class Folding:
    count: int | None  # None to leave out one site at a time
    repeats: int
    inner: int | None
    has_test: bool

    @classmethod
    def among(cls, options: Mapping[str, Any]) -> "Folding | None":
        """What the options ask for, or None if they ask for no folds."""
        folds, repeats, inner = options["folds"], options["repeats"], options["inner_folds"]
        has_test = not (isinstance(test := options["test"], Real) and test == 0 and not isinstance(test, bool))
        if folds is None:
            if not has_test or repeats is not None or inner is not None:
                given = [Option(name) for name in ("repeats", "inner_folds") if options[name] is not None]
                asked = given[0] if given else Option("test", 0)
                raise InputError(
                    asked, " is for cross-validation. Give ", Option("folds"), " too, as in ", Option("folds", 5), "."
                )
            return None
        if not has_test and (strays := [name for name in NEED_TEST_SET if is_given(options[name])]):
            raise InputError(
                "With ",
                Option("test", 0),
                " nothing is held out or locked, so leave out ",
                listed(map(Option, strays)),
                ".",
            )
        if isinstance(folds, str):
            if folds != BY_SITE:
                raise InputError(
                    Option("folds"), f' must be a number, or "site" to leave out one site at a time, not {folds!r}.'
                )
            if not options["site"] or options["claim"] not in (None, "new_sites"):
                raise InputError(
                    Option("folds", "site"),
                    " is for a claim about new sites. Give ",
                    Option("site"),
                    ", and no other ",
                    Option("claim"),
                    ".",
                )
            if repeats not in (None, 1):
                raise InputError(
                    "Each site is one fold, so every repeat would be the same. Leave out ", Option("repeats"), "."
                )
        return cls(
            None if isinstance(folds, str) else whole_number("folds", folds, 2, MOST_FOLDS),
            1 if repeats is None else whole_number("repeats", repeats, 1, MOST_REPEATS),
            None if inner is None else whole_number("inner_folds", inner, 2, MOST_FOLDS),
            has_test,
        )

    def outer_folds(self, design: Design, development: Flags, table: pd.DataFrame, named: Collection[str]) -> Folds:
        count = self.count or design.census(development)["sites"]
        if not 2 <= count <= MOST_FOLDS:
            raise InputError(
                f"Leaving out one site at a time needs 2 to {MOST_FOLDS} sites, and there are {count:,}. "
                + (
                    Message("Use ", Option("claim", "new_sites"), " and a number of folds.")
                    if count > 1
                    else "Hold out fewer, or add more."
                )
            )
        cuts = design.method.folds(development, count, self.repeats, beside_test=self.has_test)
        return Folds.of(cuts, development, table, named, self.repeats)

    def inner_folds(self, design: Design, cv: Folds, table: pd.DataFrame, named: Collection[str]) -> InnerFolds | None:
        if self.inner is None:
            return None
        trainings = [*(cut.rest for cut in cv.cuts), cv.development]
        try:
            return InnerFolds(
                [Folds.of(design.method.folds(rows, self.inner), rows, table, named) for rows in trainings]
            )
        except InputError as error:
            raise InputError(
                Option("inner_folds"), " does not fit in an outer fold's training rows: ", error.message
            ) from None


def fold_warnings(design: Design, cv: Folds) -> list[str]:
    classes, warnings = [each for each in design.strata[:1] if not each.banded], []
    repeats = cv.by_repeat()
    lacking = [
        f"{number}" + f" of repeat {repeat}" * (cv.repeats > 1)
        for repeat, cuts in enumerate(repeats, start=1)
        for number, cut in enumerate(cuts, start=1)
        if absent_levels(classes, cut.held, cv.development)
    ]
    if lacking:
        warnings.append(
            f"Some class of {classes[0].name!r} is missing from fold{'s' * (len(lacking) > 1)} {listed(lacking)}, "
            "where scores such as AUC may be undefined. Use fewer folds."
        )
    if (distinct := len({frozenset(cut.held.tobytes() for cut in cuts) for cuts in repeats})) < cv.repeats:
        warnings.append(
            f"The {cv.repeats} repeats divide the rows in only {distinct} way{'s' * (distinct > 1)}, because no other "
            "was found that is as even. Ask for fewer repeats."
        )
    return warnings
