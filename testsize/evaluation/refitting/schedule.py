"""Which models are fitted, and their predictions put back in the order of the rows."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from testsize.evaluation.refitting.fitting import Fitter, Job
from testsize.support.arrays import Ints
from testsize.support.messages import Message, Option
from testsize.support.parallel import run_jobs
from testsize.support.wording import listed

# Two folds leave nothing to train on, and among many, one more changes too little to measure.
REFITTED_FOLDS = range(3, 11)
SHIFTS = (1, -1, 2, -2)  # a fold is also left out with those this far along, which for five is all the others

Key = tuple[str, int, frozenset[int]]  # a model, a repeat, and the folds that are left out


class Predictions(NamedTuple):
    """Each dict holds every model's predictions for all the rows."""

    repeats: list[dict[str, Any]]
    refits: list[dict[str, Any]]  # of the first repeat, for each shift


def predict(fitter: Fitter, repeats: Sequence[Ints], n_jobs: int | None, *, refits: bool) -> Predictions:
    """`repeats` holds each row's fold in each."""
    count = int(repeats[0].max()) + 1
    shifts = sorted({shift % count for shift in SHIFTS}) if refits and count in REFITTED_FOLDS else []
    jobs = dict(_jobs(list(fitter.estimators), repeats, shifts))
    found = dict(zip(jobs, run_jobs(fitter, list(jobs.values()), n_jobs, "Fits", prefer="processes"), strict=True))

    def gathered(model: str, repeat: int, shift: int) -> Any:
        folds = repeats[repeat]
        keys = [(model, repeat, lacking) for lacking in _left_out(folds, shift)]
        parts = [found[key][folds[jobs[key].held] == fold] for fold, key in enumerate(keys)]
        return np.concatenate(parts)[np.argsort(np.argsort(folds, kind="stable"))]

    return Predictions(
        [{model: gathered(model, repeat, 0) for model in fitter.estimators} for repeat in range(len(repeats))],
        [{model: gathered(model, 0, shift) for model in fitter.estimators} for shift in shifts],
    )


def _left_out(folds: Ints, shift: int) -> list[frozenset[int]]:
    """For each fold, itself and the one that is `shift` further along."""
    count = int(folds.max()) + 1
    return [frozenset({fold, (fold + shift) % count}) for fold in range(count)]


def _jobs(models: Sequence[str], repeats: Sequence[Ints], shifts: Sequence[int]) -> Iterator[tuple[Key, Job]]:
    for repeat, folds in enumerate(repeats):
        own_shifts = (0, *shifts) if repeat == 0 else (0,)
        for lacking in dict.fromkeys(each for shift in own_shifts for each in _left_out(folds, shift)):
            numbers = listed(str(fold + 1) for fold in sorted(lacking))
            where = (
                f"fold {numbers}"
                if len(lacking) == 1
                else Message(f"folds {numbers} (a fit that ", Option("refits", False), " avoids)")
            )
            where += f" in repeat {repeat + 1}" * (len(repeats) > 1)
            held = np.flatnonzero(np.isin(folds, list(lacking)))
            yield from (((model, repeat, lacking), Job(model, held, where)) for model in models)
