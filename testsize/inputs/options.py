"""Checks on single options."""

import difflib
import math
import sys
from collections.abc import Collection
from numbers import Real
from typing import Any

import numpy as np

from testsize.support.arrays import UNBOUNDED
from testsize.support.errors import InputError
from testsize.support.messages import Option, as_subject
from testsize.support.wording import quoted

ALTERNATIVES = {"two-sided": 0, "greater": 1, "less": -1}  # 1 where the lower limit matters, and -1 for the upper


def is_given(value: Any) -> bool:
    """Whether an option says anything. The command line gives False or an empty list for one that was left out."""
    return not (value is None or value is False or (isinstance(value, list | tuple) and not value))


def number(name: str, value: Any, low: float = -math.inf, high: float = math.inf, *, closed: bool = False) -> float:
    """A finite number between `low` and `high`, which are allowed themselves when `closed`."""
    if (
        isinstance(value, bool)
        or not isinstance(value, Real)
        or not (abs(value) <= sys.float_info.max if isinstance(value, int) else math.isfinite(value))
    ):
        raise InputError(as_subject(name), f" must be a finite number, not {value!r:.60}.")
    found = float(value)
    if low < found < high or (closed and low <= found <= high):
        return found
    limits = [
        f"{word} {limit:,.12g}"
        for word, limit in zip(("at least", "at most") if closed else ("above", "below"), (low, high), strict=True)
        if math.isfinite(limit)
    ]
    hint = f" For {found:g}%, give {found / 100:g}." if high == 1 and max(1, 100 * low) < found <= 100 else ""
    raise InputError(as_subject(name), f" must be {' and '.join(limits)}, not {found:,.12g}.{hint}")


def whole_number(name: str, value: Any, low: int = 1, high: float = math.inf) -> int:
    """A whole number from `low` to `high`."""
    found = number(name, value, low, high, closed=True)
    if not found.is_integer():
        raise InputError(as_subject(name), f" must be a whole number, not {value!r}.")
    return int(value)


def choice(name: str, value: Any, choices: Collection[str]) -> str:
    """One of `choices`."""
    if isinstance(value, str) and value in choices:
        return value
    options = quoted(choices, last="or", most=40)
    raise InputError(as_subject(name), f" must be {options}, not {value!r}.{closest(value, choices)}")


def closest(value: object, choices: Collection[object]) -> str:
    """A "Did you mean" sentence, or nothing."""
    spellings = {str(item).strip().casefold(): item for item in choices}
    near = difflib.get_close_matches(str(value).strip().casefold(), spellings, n=1)
    return f" Did you mean {spellings[near[0]]!r}?" if near else ""


def workers(n_jobs: Any) -> int | None:
    if n_jobs is not None and whole_number("n_jobs", n_jobs, -1024, 1024) == 0:
        raise InputError(Option("n_jobs"), " must not be 0. Give a number of workers, or -1 for every core.")
    return None if n_jobs is None else int(n_jobs)


def seed(rng: Any) -> int:
    """A whole number that a result can record, from a seed, a NumPy generator or None (a fresh seed)."""
    if rng is None or isinstance(rng, np.random.Generator | np.random.BitGenerator | np.random.SeedSequence):
        return int(np.random.default_rng(rng).integers(2**32))
    return whole_number("rng", rng, 0, 2**63 - 1)


def checked_bounds(bounds: Any) -> tuple[float, float]:
    """A range, in which None stands for an open end or for both."""
    if bounds is None:
        return UNBOUNDED
    if isinstance(bounds, list | tuple | np.ndarray) and len(bounds) == 2:
        low, high = (open_end if end is None else end for end, open_end in zip(bounds, UNBOUNDED, strict=True))
        if isinstance(low, Real) and isinstance(high, Real) and low < high:
            return float(low), float(high)
    raise InputError(
        Option("bounds"),
        " must be two numbers, low then high, as in ",
        Option("bounds", (0, 1)),
        f". Either may be infinite. It cannot be {bounds!r}.",
    )
