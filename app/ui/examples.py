"""The bundled tables, as each page offers them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import testsize as ts
from testsize.support.calls import python_call
from ui.recipe import Recipe
from ui.uploads import Upload


@dataclass(frozen=True)
class Example:
    title: str
    table: str  # its name for `ts.example`
    about: str
    starts: Mapping[str, Any] = field(default_factory=dict)  # for the inputs that no suggestion fills in

    @property
    def file_name(self) -> str:
        return "testsize_example.csv" if self.table == "cohort" else f"testsize_{self.table}.csv"

    def upload(self, key: str) -> Upload:
        return Upload(self.file_name, key, _as_csv(self.table))

    def recipe(self) -> Recipe:
        """The lines that make its file."""
        name = [] if self.table == "cohort" else [self.table]
        made = f'{python_call("ts.example", *name)}.to_csv("{self.file_name}", index=False)'
        return Recipe([made], [" ".join(["testsize example", *name, ">", self.file_name])])


@cache
def _as_csv(table: str) -> bytes:
    return ts.example(table).to_csv(index=False).encode()


_DONORS = "300 donors from 4 hospitals, with several aliquots each"
_RELAPSES = "900 patients from 6 hospitals, followed until a relapse"
PLAIN = {"cohort": Example("Risks for donors", "cohort", f"Two models' risks for {_DONORS}.")}
TO_EVALUATE = PLAIN | {
    "folds": Example("Cross-validation", "cross_validation", "Out-of-fold risks for 150 donors, in 5 folds."),
    "times": Example("Time to an event", "time_to_event", f"Risks by 5 years for {_RELAPSES}.", {"horizon": 5.0}),
    "leaderboard": Example("Leaderboard", "benchmark", "Five models' marks on 600 questions about 120 passages."),
    "gate": Example(
        "Pass or fail",
        "cohort",
        f"Two bounds that a model must be shown to meet, for {_DONORS}.",
        {"require": "auc>=0.7; specificity>=0.75 in every subgroup", "site": None},
    ),
    "classes": Example("Several classes", "classes", "Three subtypes' probabilities for 240 patients' slides."),
    "segmentation": Example(
        "Segmentation",
        "segmentation",
        "Two models' Dice on 80 patients' scans.",
        {"scores.y": ["dice", "dice_old"], "bounds.low": 0.0, "bounds.high": 1.0, "better": "higher", "by": []},
    ),
}
TO_SPLIT = {
    "cohort": Example("Donors", "cohort", f"{_DONORS}."),
    "folds": Example("Cross-validation", "cohort", f"Folds with no test set, for {_DONORS}.", {"page.size": "none"}),
    "times": Example("Time to an event", "time_to_event", f"{_RELAPSES}.", {"horizon": 5.0}),
}
